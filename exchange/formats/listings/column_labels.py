"""The part, language and system that a column's name states, as in `DeepL description_fr`."""

import re
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.languages import base_language
from core.parts import TITLE
from exchange.formats.listings import vocabulary
from exchange.formats.listings.base import ColumnLabel
from exchange.formats.listings.languages import ALL_CODES, CODES, REGIONS, fits, normalised
from exchange.formats.listings.part_names import ITEM_SPECIFIC, NAMED_PARTS, may_be_a_part, part_named
from exchange.formats.listings.vocabulary import ColumnName, without_role
from exchange.formats.table import column_key

Offsets = tuple[int, int]

_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_EMPTY_BRACKETS = re.compile(r"[(\[][\W_]*[)\]]")
_FULL_WIDTH_BRACKETS = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")
_SITE = "(?:site|website|shop|store|market|marketplace|markt)"
_EDGES = " _-.:/|,*"
_BEFORE_ANY_CODE = {*NAMED_PARTS, *vocabulary.SOURCES, *vocabulary.REFERENCES, *vocabulary.TRANSLATIONS}
_SOURCES = {*vocabulary.SOURCES, "default"}
HUMAN = {*vocabulary.REFERENCES, *vocabulary.TRANSLATIONS, "translated"}
# Beside "title" or "description", these name another text of the product, and no system.
_KINDS = {"meta", "seo", "short", "long", "sub", "alt", "page", "image", "category", "brand", "variant"}
_KINDS |= {
    "color",
    "colour",
    "size",
    "material",
    "option",
    "supplier",
    "manufacturer",
    "seller",
    "store",
    "shop",
}


@dataclass(frozen=True)
class _Name:
    """A column's name without its language."""

    stem: str
    tag: str

    @classmethod
    def parse(cls, header: str, source: str) -> "_Name":
        text = without_role(header)
        found = list(languages_in(text))
        # In `title_de_gemma-2-9b-it`, what follows the part's language belongs to the system's name.
        for at, ((start, _), tag) in enumerate(found[:-1]):
            if column_key(text[:start]) in NAMED_PARTS and base_language(tag) != base_language(source):
                found = found[: at + 1] if any(map(str.isdigit, text[start:])) else found
        # `opus-mt-en-de` names the source language too.
        spans = [span for span, tag in found[:-1] if base_language(tag) == base_language(source)]
        stem = _without(text, [*spans, *(span for span, _ in found[-1:])])
        return cls(stem, found[-1][1] if found else "")

    def around(self, parts: Container[str]) -> tuple[str, str] | None:
        """The longest key of a part at either end of the name, and the rest."""
        words = _words(self.stem)
        for length in range(min(len(words), 8), 0, -1):
            for run in (words[-length:], words[:length]):
                start, end = run[0][0], run[-1][1]
                if (key := column_key(self.stem[start:end])) in parts:
                    return key, _without(self.stem, [(start, end)])
        return None


def _words(text: str) -> list[Offsets]:
    spans: list[Offsets] = []
    for word in _WORD.finditer(text):
        humps = [hump.start() for hump in _HUMP.finditer(text, word.start(), word.end())]
        spans += pairwise([word.start(), *humps, word.end()])
    return spans


def languages_in(text: str) -> Iterator[tuple[Offsets, str]]:
    spans = _words(text)
    words = [text[start:end].casefold() for start, end in spans]
    taken = -1
    for at, word in enumerate(words):
        is_code = at > 0 and words[at - 1] in _BEFORE_ANY_CODE and word in ALL_CODES - {"id", "no"}
        if at == taken or not (language := word if is_code else CODES.get(word)):
            continue
        after = "".join(words[at + 1 : at + 2])
        is_written_as_tag = len(after) == 2 and text.startswith(
            (f"{word}-{after.upper()}", f"{word}_{after.upper()}"), spans[at][0]
        )
        if after in REGIONS or after == language or (is_written_as_tag and after != "mt"):
            taken = at + 1
            region = "gb" if after == "uk" else after
            yield (spans[at][0], spans[taken][1]), normalised(f"{language}-{region}")
        else:
            yield spans[at], language


def with_language(name: str, country: str, tag: str) -> str:
    """`Title (en)` for `Title (UK site)`, and `Title (nl-BE)` for `Title BE (Dutch)`."""
    market = rf"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))(?i:{country}(?:[ _-]{_SITE})?)(?![^\W_])"
    name = re.sub(market, " ", name, count=1)
    spans = [span for span, own in languages_in(name) if own == base_language(tag)]
    return f"{_without(name, spans)} ({tag})"


def _without(text: str, spans: Sequence[Offsets]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = f"{text[:start].rstrip(_EDGES)} {text[end:].lstrip(_EDGES)}"
    text = " ".join(_EMPTY_BRACKETS.sub(" ", text.translate(_FULL_WIDTH_BRACKETS)).split()).strip(_EDGES)
    if text.startswith(("(", "[")) and text.endswith((")", "]")):
        return text[1:-1].strip()
    return text.lstrip(")] ") if "(" in text or "[" in text else text.strip(")] ")


def is_human(rest: str) -> bool:
    """Whether what stands beside a part's name makes the column a reference, as `ref 2` does."""
    return column_key(rest).rstrip("0123456789") in HUMAN


def outputs_by_part(columns: Sequence[str], words: Container[str]) -> dict[str, int]:
    """The columns such as `output description`, where `words` are those that mark an output."""
    found = {at: named for at, name in enumerate(columns) if (named := _Name(name, "").around(NAMED_PARTS))}
    return {NAMED_PARTS[key]: at for at, (key, rest) in reversed(found.items()) if rest.casefold() in words}


def split_name(name: str, source: str, parts: Mapping[str, str]) -> tuple[str, str, str]:
    """("DeepL", "title", "it") for `DeepL title_it`. `parts` are the names to know, by their keys."""
    parsed = _Name.parse(name, source)
    key, rest = parsed.around(parts) or ("", parsed.stem)
    return rest, parts.get(key, ""), parsed.tag


def names_a_kind(rest: str) -> bool:
    return column_key(rest) in _KINDS


def read_labels(
    headers: Mapping[str, str], source: str, main: str = TITLE, variants: Container[str] = ()
) -> dict[str, ColumnLabel]:
    """Labels for the columns of texts that name a part or a language. `main` is the part if none is named.

    `headers` has the name that each column is read as.
    A label's language is empty for the source texts, and for translations that do not name theirs.
    """
    names = {header: _Name.parse(name, source) for header, name in headers.items()}
    parts = _parts(names, source)
    labels = {}
    for header, name in names.items():
        is_source_side = not name.tag or (fits(name.tag, source) and name.tag not in variants)
        tag = "" if is_source_side else name.tag
        key, rest = name.around(parts) or ("", name.stem)
        part, rest_key = parts.get(key, main), column_key(rest)
        if rest_key in _KINDS or (key == "" and not (tag and may_be_a_part(rest))):
            continue
        if is_source_side and (not rest or rest_key in _SOURCES):
            labels[header] = ColumnLabel(part, is_source=True)
        elif not rest or is_human(rest):
            labels[header] = ColumnLabel(part, tag, names_part=bool(key))
        elif tag or not name.tag:
            labels[header] = ColumnLabel(part, tag, rest, names_part=bool(key))
    return labels


def names_an_engine(name: str) -> bool:
    parsed = ColumnName.parse(name, {})
    return parsed.names_an_engine or parsed.base in vocabulary.OUTPUTS


def _parts(names: Mapping[str, _Name], source: str) -> dict[str, str]:
    """By their keys. Any column is a part if another has its name in another language."""
    parts = dict(NAMED_PARTS)
    others = {name for name in names.values() if name.tag and not fits(name.tag, source)}
    stems = {column_key(name.stem) for name in others} | _beside_systems(names.values(), others)
    for header, name in names.items():
        key = column_key(name.stem)
        if not key or key in parts or key in _SOURCES or is_human(name.stem):
            continue
        if ITEM_SPECIFIC.match(header):
            if name not in others:
                parts[key] = part_named(name.stem)
                parts.setdefault(column_key(parts[key]), parts[key])
        elif name not in others and may_be_a_part(name.stem) and not names_an_engine(name.stem):
            rest = (name.around(NAMED_PARTS) or ("", ""))[1]
            is_translated = key in stems or any(stem.endswith(key) and name.tag for stem in stems)
            # "Alpha title" beside "Alpha title_fr" is a system's, but "Outlet title_en" is a part.
            is_system = rest and (names_an_engine(rest) or not (name.tag or column_key(rest) in _KINDS))
            if is_translated and not is_system and not ITEM_SPECIFIC.search(name.stem):
                parts[key] = part_named(name.stem)
    return parts


def _beside_systems(names: Collection[_Name], translations: Container[_Name]) -> set[str]:
    """The key `colour`, if `Colour DE (live)` names a system that `Title DE (live)` names too."""
    systems = set()
    for name in names:
        part, rest = name.around(NAMED_PARTS) or ("", name.stem)
        if rest and not names_a_kind(rest) and (name in translations or (part and names_an_engine(rest))):
            systems.add(column_key(rest))
    found = set()
    for name in names:
        if name in translations or names_an_engine(name.stem):
            # The name as a whole may be among `systems`.
            rest = (name.around(systems - {column_key(name.stem)}) or ("", ""))[1]
            found.add(column_key(rest))
    return found
