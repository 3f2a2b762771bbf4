"""Numbers and names within a sentence."""

import itertools
from collections.abc import Container, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(hours: float) -> str:
    if (minutes := max(1, round(60 * hours))) < 60:
        return counted(minutes, "minute")
    figure = f"{hours:,.1f}".removesuffix(".0")
    return f"{figure} {'hour' if figure == '1' else 'hours'}"


def megabytes(size: int) -> str:
    return f"{size / 1_000_000:,.0f} MB"


def numbered_if_taken(name: str, taken: Container[str]) -> str:
    numbered = (name if n == 1 else f"{name[:190]} {n}" for n in itertools.count(1))
    return next(one for one in numbered if one not in taken)


def better_end(lower_is_better: bool) -> str:
    return f"{'lower' if lower_is_better else 'higher'} is better"


ARROWS = "↑ higher is better, ↓ lower is better."


def with_arrow(label: str, lower_is_better: bool) -> str:
    return f"{label} {'↓' if lower_is_better else '↑'}"


def listed(names: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
