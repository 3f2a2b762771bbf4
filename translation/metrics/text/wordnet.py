"""English synonyms from WordNet's index and exception files, looked up as Meteor 1.5 does."""

import os
import re
from functools import cached_property, lru_cache
from pathlib import Path

from core.errors import Refusal

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
FILES = [name for part in PARTS_OF_SPEECH for name in (f"index.{part}", f"{part}.exc")]
SYSTEM_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0",
    "/usr/local/share/wordnet",
    "/usr/local/WordNet-3.0",
)
# WordNet's rules of detachment, in Meteor's order. The first that gives a lemma wins.
SUFFIXES = (
    ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"), ("men", "man"),
    ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ("er", ""), ("est", ""), ("er", "e"), ("est", "e"),
)  # fmt: skip
MISSING = (
    "WordNet was not found, so {label} matches no synonyms. Install it (Debian: wordnet-base) "
    "or name its folder in WNSEARCHDIR."
)


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def name(self) -> str:
        """For signatures, with the version that the licence at the top of an index gives."""
        with (self.folder / "index.noun").open("rb") as index:
            found = re.search(rb"WordNet (\d+\.\d+)", index.read(4096))
        return f"wordnet-{found[1].decode() if found else 'unknown'}"

    def synsets(self, word: str) -> frozenset[str]:
        """Those of the word and of its base forms, in every part of speech."""
        found = set()
        for form in (word, *self._base_forms(word)):
            for part, index in self._indexes.items():
                if form in index:
                    found |= {part + offset for offset in re.findall(r"\b\d{8}\b", index[form])}
        return frozenset(found)

    def _base_forms(self, word: str) -> list[str]:
        if word in self._exceptions:
            return self._exceptions[word]
        if word.endswith("ss") or len(word) <= 2:
            return []
        for suffix, ending in SUFFIXES:
            form = word.removesuffix(suffix) + ending
            if word.endswith(suffix) and any(form in index for index in self._indexes.values()):
                return [form]
        return []

    @cached_property
    def _indexes(self) -> dict[str, dict[str, str]]:
        return {part: dict(self._entries(f"index.{part}")) for part in PARTS_OF_SPEECH}

    @cached_property
    def _exceptions(self) -> dict[str, list[str]]:
        forms: dict[str, list[str]] = {}
        for part in PARTS_OF_SPEECH:
            for word, rest in self._entries(f"{part}.exc"):
                forms.setdefault(word, []).extend(rest.split())
        return forms

    def _entries(self, name: str) -> list[tuple[str, str]]:
        """Each line's first word and the rest. The licence's lines start with a space."""
        lines = (self.folder / name).read_text("utf-8-sig", "replace").splitlines()
        return [(word, rest) for word, _, rest in (line.partition(" ") for line in lines) if word]


def find_wordnet(folder: Path | None) -> WordNet | None:
    """WordNet from the folder given, else from its own WNSEARCHDIR, else the system's, if there is one."""
    named = folder or os.environ.get("WNSEARCHDIR")
    for root in map(Path, [named] if named else SYSTEM_FOLDERS):
        for candidate in (root, root / "dict"):
            if all((candidate / name).is_file() for name in FILES):
                return _shared(candidate)
    if named:
        missing = next(name for name in FILES if not (Path(named) / name).is_file())
        raise Refusal(f"{named} has no file {missing}. Name the folder of WordNet's index.* and *.exc files.")
    return None


@lru_cache(maxsize=2)
def _shared(folder: Path) -> WordNet:
    return WordNet(folder)
