"""Words in plain Latin letters, for where no font has their script."""

import unicodedata
from collections.abc import Iterable

# Controls, joiners and combining marks have no spelling of their own.
_SILENT = ("Cc", "Cf", "Mn", "Mc", "Me")


def romanised(text: str) -> str:
    """ASCII. A character without a known spelling is given by its code point."""
    from anyascii import anyascii

    def spelt(character: str) -> str:
        kind = unicodedata.category(character)
        known = "" if kind == "Cc" else anyascii(character)
        return known if known or kind in _SILENT else f"U+{ord(character):04X}"

    return "".join(map(spelt, text))


def tags_of(foreign: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """What to put after each foreign word, so that no two words look alike: nothing, or "#1" and so on."""
    alike: dict[str, list[str]] = {}
    for word in sorted(set(foreign)):
        alike.setdefault(romanised(word), []).append(word)
    taken = {"", *others}
    return {
        word: f"#{number}" if len(words) > 1 or spelling in taken else ""
        for spelling, words in alike.items()
        for number, word in enumerate(words, 1)
    }
