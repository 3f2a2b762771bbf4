"""TMX translation memories: each unit holds one text in any number of languages."""

from collections import Counter

from core.errors import Refusal
from core.languages import base_language
from exchange.formats.files import Problem
from exchange.formats.listings.base import Layout, ListingFormat, Role, Source, text_of
from exchange.formats.listings.languages import DEFAULT_SOURCE, DEFAULT_TARGET, normalised

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ROLES = {"id": Role.ID, "source": Role.SOURCE, "reference": Role.REFERENCE}


def read(source: Source) -> Layout:
    units = list(source.root.iter("tu"))
    texts = [
        {
            normalised(tuv.get(_LANG) or tuv.get("lang", "")): text_of(tuv.find("seg"))
            for tuv in unit.iter("tuv")
        }
        for unit in units
    ]
    tags = [tag for tag, _ in Counter(tag for unit in texts for tag in unit).most_common()]
    declared = next((normalised(header.get("srclang", "")) for header in source.root.iter("header")), "")
    tags.sort(key=lambda tag: tag != declared)

    chosen_source, chosen_target = source.choices.source_language, source.choices.target_language
    others = [tag for tag in tags if tag != normalised(chosen_target)]
    sources = _matching(others, chosen_source or next(iter(others), ""))
    if units and not sources:
        raise Refusal(
            f"{source.file.name} has no text in “{chosen_source}”. Choose the source language from: "
            f"{', '.join(tags) or 'none'}."
        )
    others = [tag for tag in tags if tag not in sources[:1]]
    targets = _matching(others, chosen_target or next(iter(others), ""))
    # From en-US into en-GB, neither variant may stand in for the other.
    sources = [tag for tag in sources if tag not in targets[:1]]

    problems = []
    if others and not targets:
        found = ", ".join(others)
        problems.append(Problem(None, f"The file has no references in “{chosen_target}”, only in {found}."))
    records = [
        {"id": unit.get("tuid", str(number)), "source": _text(own, sources), "reference": _text(own, targets)}
        for number, (unit, own) in enumerate(zip(units, texts, strict=True), 1)
    ]
    return Layout(
        FORMAT.label,
        source.table(_ROLES, records),
        list(_ROLES.values()),
        chosen_source or next(iter(sources), "") or DEFAULT_SOURCE,
        chosen_target or next(iter(targets), "") or DEFAULT_TARGET,
        problems=problems,
    )


def _matching(tags: list[str], wanted: str) -> list[str]:
    """The tags of this language, the exact one first."""
    matching = [tag for tag in tags if base_language(tag) == base_language(wanted)]
    return sorted(matching, key=lambda tag: tag != normalised(wanted))


def _text(texts: dict[str, str], tags: list[str]) -> str:
    return next((texts[tag] for tag in tags if texts.get(tag)), "")


FORMAT = ListingFormat("tmx", "TMX", lambda source: source.has_root("tmx"), read)
