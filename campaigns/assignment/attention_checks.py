"""Attention checks: screens with a known answer, with a damaged translation, or shown a second time."""

import random
import re
from collections.abc import Sequence
from copy import deepcopy
from html import escape
from itertools import groupby

from campaigns.models import DocumentPage, Example, Screen
from core.differences import WORD
from core.markup import cleaned, visible_text
from core.parts import StoredText

# A repeat comes at least this many screens after its original, where the block is long enough.
REPEAT_GAP = 5


def with_checks(
    screens: Sequence[Screen], rate: float, examples: Sequence[Example], rng: random.Random
) -> list[Screen]:
    """The block with `rate` checks for each screen or page of work. `examples` are those not yet seen."""
    block = [list(own) for _, own in groupby(screens, lambda screen: (screen.page or screen).token)]
    work = [shown for shown in block if any(screen.kind == Screen.Kind.WORK for screen in shown)]
    texts = [text for screen in screens if screen.kind == Screen.Kind.WORK for text in screen.texts]
    unseen = rng.sample(examples, len(examples))
    count = int(rate * len(work) + rng.random())
    kinds = rng.sample([Screen.Kind.KNOWN, Screen.Kind.DEGRADED, Screen.Kind.REPEAT], 3)
    for number, original in enumerate(rng.sample(work, min(count, len(work)))):
        kind, check = kinds[number % 3], None
        if kind == Screen.Kind.KNOWN and unseen:
            check = [example_screen(unseen.pop(), Screen.Kind.KNOWN)]
        elif kind != Screen.Kind.REPEAT:
            check = _copies(original, texts, rng)
        earliest = 0
        if not check or all(screen.kind == Screen.Kind.REPEAT for screen in check):
            check = _copies(original, [], rng)
            earliest = min(block.index(original) + REPEAT_GAP, len(block))
        block.insert(rng.randint(earliest, len(block)), check)
    return [screen for shown in block for screen in shown]


def example_screen(example: Example, kind: str) -> Screen:
    return Screen(
        task_id=example.task_id,
        listing_id=example.listing_id,
        kind=kind,
        example=example,
        texts=example.texts,
    )


def _copies(originals: Sequence[Screen], other_texts: Sequence[str], rng: random.Random) -> list[Screen]:
    """Of one screen, or of a page's. They are damaged with words of `other_texts`, or else only repeated."""
    shown = originals[0].page
    page = shown and DocumentPage(rows=deepcopy(shown.rows), is_whole=shown.is_whole)
    return [_copy(screen, page, other_texts, rng) for screen in originals if screen.kind == Screen.Kind.WORK]


def _copy(
    original: Screen, page: DocumentPage | None, other_texts: Sequence[str], rng: random.Random
) -> Screen:
    order = rng.sample(range(len(original.texts)), len(original.texts))
    candidate_ids = [original.candidate_ids[position] for position in order]
    screen = Screen(
        listing_id=original.listing_id, page=page, kind=Screen.Kind.REPEAT, candidate_ids=candidate_ids
    )
    asked = (
        page.rows_for(screen.listing_id)
        if page
        else [{"texts": [StoredText(text, "") for text in original.texts]}]
    )
    for row in page.rows if page and page.is_whole else asked:
        row["texts"] = row["texts"] and [StoredText(*row["texts"][position]) for position in order]
    if other_texts and order:
        # A single translation is shown damaged. In a comparison, its damaged copy replaces another one.
        source, *others = rng.sample(range(len(order)), len(order))
        damaged = [degrade(row["texts"][source], other_texts, rng) for row in asked]
        if any(damaged):
            position = others[0] if others else source
            screen.kind, screen.degraded_position = Screen.Kind.DEGRADED, position
            candidate_ids[position] = candidate_ids[source]
            for row, text in zip(asked, damaged, strict=True):
                row["texts"][position] = text or row["texts"][source]
    screen.texts = page.texts_for(screen.listing_id) if page else [text for text, _ in asked[0]["texts"]]
    return screen


def degrade(text: StoredText, other_texts: Sequence[str], rng: random.Random) -> StoredText | None:
    """Half of the words, in a row, replaced by words of other translations. The length gives nothing away."""
    # Tags stand at the odd places, and stay.
    chunks = re.split(r"(<[^>]*>)", cleaned(text.html)) if text.html else [text.visible]
    tokens: list[str] = []
    words = []
    for at, chunk in enumerate(chunks):
        for token in [chunk] if at % 2 else WORD.findall(chunk):
            if not (at % 2 or token.isspace()):
                words.append(len(tokens))
            tokens.append(token)
    own = {token.casefold() for token in WORD.findall(text.visible)}
    foreign = [
        word
        for other in other_texts
        for word in WORD.findall(other)
        if word.strip() and word.casefold() not in own
    ]
    if not words or not foreign:
        return None
    length = (len(words) + 1) // 2
    start, offset = rng.randint(0, len(words) - length), rng.randrange(len(foreign))
    for step, index in enumerate(words[start : start + length]):
        word = foreign[(offset + step) % len(foreign)]
        tokens[index] = escape(word, quote=False) if text.html else word
    written = "".join(tokens)
    return StoredText(visible_text(written), written) if text.html else StoredText(written, "")
