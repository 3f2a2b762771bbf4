"""Users' names, made short enough for a chart."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
# Where a shared start is cut off, so much of its last word stays: "step-1000", not "…000".
_LAST_WORD = re.compile(r"[^\s._/:]*$")
SHORTEST = 5


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def label(text: str, most: int = 24) -> str:
    """One text, cut in the middle. For names that the reader must tell apart, use `labels`."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def labels(names: Iterable[str], most: int = 24) -> dict[str, str]:
    """A different label for each name. Long names lose what they share, and keep what tells them apart."""
    lines = {name: one_line(name) for name in names}
    short = _shortened(sorted({line for line in lines.values() if len(line) > most}), most, label)
    found = {name: short.get(line, line) for name, line in lines.items()}
    uses = Counter(found.values())
    for number, (name, text) in enumerate(list(found.items()), 1):
        if uses[text] > 1:
            while (numbered := f"{label(text, most - 4)} #{number}") in found.values():
                number += len(found)
            found[name] = numbered
    return found


def _beginning(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _shortened(lines: Sequence[str], most: int, cut: Callable[[str, int], str]) -> dict[str, str]:
    cores = _without_shared_ends(lines, most)
    alike = defaultdict(list)
    for line in lines:
        alike[cut(cores[line], most)].append(line)
    found: dict[str, str] = {}
    for text, group in alike.items():
        start = text[: most // 3].rstrip("…")
        if 1 < len(group) < len(lines) and most - len(start) >= SHORTEST:
            # They differ in what the cut took out, so they are shortened again among themselves.
            again = _shortened(group, most - len(start), _beginning)
            found |= {line: start + again[line] for line in group}
        else:
            found |= dict.fromkeys(group, text)
    return found


def _without_shared_ends(lines: Sequence[str], most: int) -> dict[str, str]:
    if len(lines) < 2:
        return {line: line for line in lines}
    start = _shared_start(lines, most // 3)
    end = _shared_start([line[start:][::-1] for line in lines], most // 3)
    return {
        line: ("…" if start else "") + line[start : len(line) - end] + ("…" if end else "") for line in lines
    }


def _shared_start(lines: Sequence[str], spare: int) -> int:
    """How much of a shared start to drop. Up to `spare` characters of a word that it splits are kept."""
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*lines, strict=False))
    shared = "".join(letters[0] for letters in same)
    word = _LAST_WORD.search(shared)
    dropped = len(shared) - min(spare, len(word[0]) if word else 0)
    return dropped if dropped > 2 else 0
