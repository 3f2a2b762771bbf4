"""Every phrase pair that is consistent with a word alignment, with its orientations."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import int64

from core.progress import Progress, silent
from translation.engines.pbsmt.align.symmetrisation import Links
from translation.engines.pbsmt.compiled import chunks, helper, in_parallel, kernel
from translation.engines.pbsmt.features import DISCONTINUOUS, MAX_PHRASE, MONOTONE, SWAP
from translation.engines.pbsmt.vocabulary import Text

CHUNK = 2000

OCCURRENCE = np.dtype(
    [
        ("inner_links", np.int64),  # one bit for each pair of a source and a target word
        ("source", np.int32),  # the first word's position in the whole text
        ("target", np.int32),
        ("source_length", np.int8),
        ("target_length", np.int8),
        ("previous", np.int8),  # the orientation towards the phrase before, in target order
        ("next", np.int8),
    ]
)


class Span(NamedTuple):
    """Positions in a sentence, counted from 1."""

    first: int
    last: int


def extract_phrases(source: Text, target: Text, links: Links, progress: Progress = silent) -> np.ndarray:
    """An OCCURRENCE for each time a phrase pair is seen."""
    parts = chunks(len(source.lengths), CHUNK)
    return np.concatenate(list(in_parallel(partial(_extract_part, source, target, links), parts, progress)))


def _extract_part(source: Text, target: Text, links: Links, part: range) -> np.ndarray:
    source_starts, target_starts = (text.starts[part.start : part.stop + 1] for text in (source, target))
    linked = np.zeros((np.diff(source_starts).max() + 2, np.diff(target_starts).max() + 2), bool)
    link_starts = np.searchsorted(links.source, source_starts)
    out = np.empty(MAX_PHRASE * (source_starts[-1] - source_starts[0]), OCCURRENCE)
    while (count := _extract(source_starts, target_starts, links, link_starts, linked, out)) > len(out):
        out = np.empty(count, OCCURRENCE)
    return out[:count].copy()


@kernel
def _extract(
    source_starts: np.ndarray,
    target_starts: np.ndarray,
    links: Links,
    link_starts: np.ndarray,
    linked: np.ndarray,
    out: np.ndarray,
) -> int:
    """Count the occurrences, and write those for which there is room."""
    count = 0
    for sentence in range(len(source_starts) - 1):
        before_f, before_e = source_starts[sentence] - 1, target_starts[sentence] - 1
        n, m = source_starts[sentence + 1] - before_f - 1, target_starts[sentence + 1] - before_e - 1
        for i in range(n + 2):
            for j in range(m + 2):
                # Virtual links before both starts and after both ends.
                linked[i, j] = (i == 0 and j == 0) or (i == n + 1 and j == m + 1)
        for link in range(link_starts[sentence], link_starts[sentence + 1]):
            linked[links.source[link] - before_f, links.target[link] - before_e] = True
        for first in range(1, m + 1):
            for last in range(first, min(first + MAX_PHRASE, m + 1)):
                e = Span(first, last)
                tight = _linked_span(linked, n, e)
                if not 0 <= tight.last - tight.first < MAX_PHRASE or _leaks(linked, m, tight, e):
                    continue
                loose = _with_unaligned_edges(linked, n, m, tight)
                for start in range(loose.first, tight.first + 1):
                    for end in range(tight.last, min(loose.last + 1, start + MAX_PHRASE)):
                        if count < len(out):
                            _describe(out[count], linked, Span(start, end), e)
                            out[count].source, out[count].target = before_f + start, before_e + first
                        count += 1
    return count


@helper
def _any_link(linked: np.ndarray, i: int, first: int, last: int) -> bool:
    found = False
    for j in range(first, last + 1):
        found |= linked[i, j]
    return found


@helper
def _linked_span(linked: np.ndarray, n: int, e: Span) -> Span:
    """The least source span that holds every word linked to the target span; reversed if there is none."""
    first, last = n + 1, 0
    for i in range(1, n + 1):
        if _any_link(linked, i, e.first, e.last):
            first, last = min(first, i), i
    return Span(first, last)


@helper
def _leaks(linked: np.ndarray, m: int, f: Span, e: Span) -> bool:
    """Whether a word of the source span is linked to one outside the target span."""
    leaks = False
    for i in range(f.first, f.last + 1):
        leaks |= _any_link(linked, i, int64(1), e.first - 1) | _any_link(linked, i, e.last + 1, m)
    return leaks


@helper
def _with_unaligned_edges(linked: np.ndarray, n: int, m: int, f: Span) -> Span:
    first, last = f
    while first > 1 and not _any_link(linked, first - 1, int64(1), m):
        first -= 1
    while last < n and not _any_link(linked, last + 1, int64(1), m):
        last += 1
    return Span(first, last)


@helper
def _describe(occurrence: np.record, linked: np.ndarray, f: Span, e: Span) -> None:
    occurrence.source_length, occurrence.target_length = f.last - f.first + 1, e.last - e.first + 1
    occurrence.previous = _orientation(linked[f.first - 1, e.first - 1], linked[f.last + 1, e.first - 1])
    occurrence.next = _orientation(linked[f.last + 1, e.last + 1], linked[f.first - 1, e.last + 1])
    inner_links = 0
    for i in range(f.first, f.last + 1):
        for j in range(e.first, e.last + 1):
            inner_links = inner_links << 1 | linked[i, j]
    occurrence.inner_links = inner_links


@helper
def _orientation(in_order: bool, crossed: bool) -> int:
    if in_order == crossed:
        return DISCONTINUOUS
    return MONOTONE if in_order else SWAP
