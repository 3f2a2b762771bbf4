"""Hidden checks: screens with a known answer, with a damaged translation, or shown a second time."""

import random
from collections.abc import Sequence

from campaigns.models import Example, Screen
from core.differences import WORD

Kind = Screen.Kind
# A repeat comes at least this many screens after its original, where the block is long enough.
REPEAT_GAP = 5


def with_checks(
    screens: Sequence[Screen], rate: float, examples: Sequence[Example], rng: random.Random
) -> list[Screen]:
    """The block with `rate` checks for each screen of work. `examples` are those not yet seen."""
    block = list(screens)
    work = [screen for screen in screens if screen.kind == Kind.WORK]
    unseen = rng.sample(examples, len(examples))
    count = int(rate * len(work) + rng.random())
    kinds = rng.sample([Kind.KNOWN, Kind.DEGRADED, Kind.REPEAT], 3)
    for number, original in enumerate(rng.sample(work, min(count, len(work)))):
        kind, check = kinds[number % 3], None
        if kind == Kind.KNOWN and unseen:
            check = example_screen(unseen.pop(), Kind.KNOWN)
        elif kind != Kind.REPEAT:
            check = _degraded(original, [text for screen in work for text in screen.texts], rng)
        earliest = 0
        if check is None:
            check = _copy(original, Kind.REPEAT, rng)
            earliest = min(block.index(original) + REPEAT_GAP, len(block))
        block.insert(rng.randint(earliest, len(block)), check)
    return block


def example_screen(example: Example, kind: str) -> Screen:
    return Screen(
        task_id=example.task_id,
        listing_id=example.listing_id,
        kind=kind,
        example=example,
        texts=example.texts,
    )


def _copy(original: Screen, kind: str, rng: random.Random) -> Screen:
    order = rng.sample(range(len(original.texts)), len(original.texts))
    return Screen(
        listing_id=original.listing_id,
        kind=kind,
        candidate_ids=[original.candidate_ids[position] for position in order],
        texts=[original.texts[position] for position in order],
    )


def _degraded(original: Screen, other_texts: Sequence[str], rng: random.Random) -> Screen | None:
    """Alone, a damaged translation; in a comparison, it takes another's place beside its own original."""
    if not original.texts:
        return None
    screen = _copy(original, Kind.DEGRADED, rng)
    source, *others = rng.sample(range(len(screen.texts)), len(screen.texts))
    damaged = degrade(screen.texts[source], other_texts, rng)
    if damaged is None:
        return None
    screen.degraded_position = position = others[0] if others else source
    screen.texts[position], screen.candidate_ids[position] = damaged, screen.candidate_ids[source]
    return screen


def degrade(text: str, other_texts: Sequence[str], rng: random.Random) -> str | None:
    """Half of the words, in a row, replaced by words of other translations. The length gives nothing away."""
    tokens = WORD.findall(text)
    words = [index for index, token in enumerate(tokens) if not token.isspace()]
    own = {token.casefold() for token in tokens}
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
        tokens[index] = foreign[(offset + step) % len(foreign)]
    return "".join(tokens)
