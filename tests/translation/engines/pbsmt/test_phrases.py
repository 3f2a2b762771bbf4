"""Extraction and scoring, against their definitions written out in plain Python."""

import math
from collections import Counter, defaultdict
from itertools import combinations_with_replacement, product
from statistics import mean
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.translation.engines.pbsmt.toy import encoded
from translation.engines.pbsmt.align.symmetrisation import Links
from translation.engines.pbsmt.features import MAX_PHRASE
from translation.engines.pbsmt.phrases import scoring
from translation.engines.pbsmt.phrases.extraction import extract_phrases


@st.composite
def aligned_pairs(draw):
    f, e = draw(st.text("abc", min_size=1, max_size=9)), draw(st.text("XYZ", min_size=1, max_size=9))
    links = st.tuples(st.integers(0, len(f) - 1), st.integers(0, len(e) - 1))
    return f, e, draw(st.sets(links, min_size=1, max_size=6))


corpora = st.lists(aligned_pairs(), min_size=1, max_size=4).map(lambda pairs: [*pairs, ("a", "X", {(0, 0)})])


def consistent_spans(f, e, links):
    spans = (combinations_with_replacement(range(len(side)), 2) for side in (f, e))
    for (low, high), (first, last) in product(*spans):
        inside = [(low <= i <= high, first <= j <= last) for i, j in links]
        short = high - low < MAX_PHRASE and last - first < MAX_PHRASE
        if short and (True, True) in inside and all(a == b for a, b in inside):
            yield low, high, first, last


def orientation(links, in_order, crossed):
    return {(True, False): 0, (False, True): 1}.get((in_order in links, crossed in links), 2)


def occurrences_of(corpus):
    """For each pair of phrases: its inner links and two orientations, each time it occurs."""
    found = defaultdict(list)
    for f, e, links in corpus:
        closed = links | {(-1, -1), (len(f), len(e))}
        for low, high, first, last in consistent_spans(f, e, links):
            inner = frozenset((i - low, j - first) for i, j in links if low <= i <= high)
            before = orientation(closed, (low - 1, first - 1), (high + 1, first - 1))
            after = orientation(closed, (high + 1, last + 1), (low - 1, last + 1))
            found[f[low : high + 1], e[first : last + 1]].append((inner, before, after))
    return found


def lexical_weight(corpus, f, e, inner):
    together = Counter()
    for source, target, links in corpus:
        together.update((source[i], target[j]) for i, j in links)
        together.update((None, word) for j, word in enumerate(target) if j not in {b for _, b in links})
        together.update((word, None) for i, word in enumerate(source) if i not in {a for a, _ in links})

    def w(word, given):
        return together[given, word] / sum(n for (other, _), n in together.items() if other == given)

    return math.prod(
        mean(w(word, given) for given in [f[i] for i, b in inner if b == j] or [None])
        for j, word in enumerate(e)
    )


def scored(corpus):
    fs, es, alignments = zip(*corpus, strict=True)
    source, target = encoded(fs)[1], encoded(es)[1]
    positions = sorted(
        (source.starts[s] + i, target.starts[s] + j) for s, a in enumerate(alignments) for i, j in a
    )
    links = Links(*np.array(positions).T.copy())

    def phrases(occurrences):
        spans = occurrences[["source", "source_length", "target", "target_length"]].tolist()
        return [("".join(fs)[i : i + n], "".join(es)[j : j + m]) for i, n, j, m in spans]

    counts = Counter(phrases(extract_phrases(source, target, links)))
    pairs = scoring.score_phrases(source, target, links)
    rows = zip(phrases(pairs.example), np.exp(pairs.scores).tolist(), strict=True)
    return {pair: (counts[pair], scores) for pair, scores in rows}


@given(corpora)
def test_every_consistent_pair_is_counted_and_scored_as_defined(corpus):
    with patch.object(scoring, "discounts", np.zeros_like):  # without smoothing
        expected, found = occurrences_of(corpus), scored(corpus)
    mirrored = [(e, f, {(j, i) for i, j in links}) for f, e, links in corpus]
    assert {pair: count for pair, (count, _) in found.items()} == {
        p: len(seen) for p, seen in expected.items()
    }
    for (f, e), seen in list(expected.items())[::5]:
        scores = found[f, e][1]
        given_e = len(seen) / sum(len(other) for pair, other in expected.items() if pair[1] == e)
        given_f = len(seen) / sum(len(other) for pair, other in expected.items() if pair[0] == f)
        turns = [
            (sum(one[side] == turn for one in seen) + 0.5) / (len(seen) + 1.5)
            for side, turn in product((1, 2), range(3))
        ]
        inners = Counter(inner for inner, _, _ in seen)
        lexical = [
            (lexical_weight(mirrored, e, f, {(j, i) for i, j in inner}), lexical_weight(corpus, f, e, inner))
            for inner, count in inners.items()
            if count == max(inners.values())
        ]
        assert any(scores == pytest.approx([given_e, a, given_f, b, *turns], rel=1e-4) for a, b in lexical)


def test_smoothing_trusts_a_pair_seen_once_less_than_one_seen_often():
    found = scored([("a", "X", {(0, 0)})] * 10 + [("b", "Y", {(0, 0)})])
    # With the discounts 1.5 and 0.5, of which each pair gets half back.
    assert found["a", "X"][1][2] == pytest.approx((10 - 1.5 + 0.75) / 10)
    assert found["b", "Y"][1][2] == pytest.approx(1 - 0.5 + 0.25)
