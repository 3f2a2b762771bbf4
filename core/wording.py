"""Numbers and names within a sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def better_end(lower_is_better: bool) -> str:
    return f"{'lower' if lower_is_better else 'higher'} is better"


def with_arrow(label: str, lower_is_better: bool) -> str:
    return f"{label} {'↓' if lower_is_better else '↑'}"


def listed(names: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
