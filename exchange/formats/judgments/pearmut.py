"""Pearmut's export: for each campaign, the log of everything that its users submitted."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from core.errors import Refusal
from core.text import storable
from exchange.formats.files import Problem
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile, Source
from exchange.formats.table import column_key
from exchange.formats.text import decode, read_bytes

RESET = "__RESET__"
COLUMNS = [
    "campaign",
    "annotator",
    "screen",
    "listing",
    "source",
    "system",
    "translation",
    "question",
    "value",
]

_START = re.compile(rb'[^{"\[,]{0,20}\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\[\s*[{\]]')
_PICTURE = re.compile(r"<img\b[^<>]*>\s*(?:<br\s*/?>)?", re.IGNORECASE)


def recognises(source: Source) -> bool:
    return bool(_START.match(source.start))


def read(source: Source) -> JudgmentFile:
    rows, skipped = [], Counter[str]()
    for campaign, log in _campaigns(source).items():
        number = 0
        try:
            current: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {}
            for number, entry in enumerate(log, 1):
                user = _text(entry["user_id"])
                if entry["annotation"] == RESET:
                    current = {key: kept for key, kept in current.items() if key[0] != user}
                else:
                    current[user, str(entry["item_i"])] = number, entry
            skipped["entries that were answered again or reset"] += len(log) - len(current)
            for (user, _), (number, entry) in current.items():
                rows += [(_text(campaign), user, *row) for row in _answers(entry, number, skipped)]
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            raise Refusal(
                f"{source.name}, campaign “{_text(campaign)}”, entry {number} is not Pearmut's: "
                "it needs a user_id, an item_i, and an item with a matching annotation of numbers. "
                "Export it again."
            ) from None
    frame = pd.DataFrame(rows, columns=COLUMNS)
    frame["listing"] = _listing_ids(frame)
    frame["screen"] = frame.groupby(["campaign", "screen"], sort=False).ngroup()
    shared = frame.groupby("question")["campaign"].transform("nunique") > 1
    frame["criterion"] = frame["question"].mask(shared, frame["campaign"] + " " + frame["question"])
    criteria = tuple(
        base.rank_criterion(name)
        if column_key(part["question"].iloc[0]) in names.RANK
        else base.score_criterion(name, part["value"])
        for name, part in frame.groupby("criterion", sort=False)
    )
    return JudgmentFile(
        base.observations(frame),
        criteria,
        listings=base.listing_texts(frame),
        outputs=base.output_texts(frame),
        problems=tuple(
            Problem(None, f"Left out {what}: {count:,}.") for what, count in skipped.items() if count
        ),
    )


def _campaigns(source: Source) -> dict[str, Any]:
    text = decode(read_bytes(source.path, source.name), source.name, source.encoding).text
    try:
        campaigns = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{source.name} is not valid JSON: {error}. Export it from Pearmut again.") from None
    if not isinstance(campaigns, dict):
        raise Refusal(f"{source.name} is not a Pearmut export, which lists the entries of each campaign.")
    return campaigns


def _answers(entry: dict[str, Any], number: int, skipped: Counter[str]) -> Iterator[tuple[Any, ...]]:
    for index, (item, annotation) in enumerate(zip(entry["item"], entry["annotation"], strict=True)):
        if item.get("validation"):
            skipped["tutorial items and attention checks"] += 1
            continue
        source = _PICTURE.sub("", _text(item.get("src"))).strip()
        listing = _text(item.get("item_id")) or ("" if source else f"{entry['item_i']}.{index}")
        for system, answer in annotation.items():
            output = f"{number}.{index}", listing, source, _text(system), _text(item["tgt"].get(system))
            given = {"score": answer.get("score"), **(answer.get("sliders") or {})}
            values = {_text(question): float(value) for question, value in given.items() if value is not None}
            if not all(map(math.isfinite, values.values())):
                raise ValueError("not a number")
            skipped["outputs without a score"] += not values
            yield from ((*output, question, value) for question, value in values.items())


def _listing_ids(frame: pd.DataFrame) -> list[str]:
    """A listing is an item id with its source text: the id may be missing, or name a whole document."""
    keys = list(zip(frame["listing"], frame["source"], strict=True))
    sources, seen, ids = Counter(id for id, _ in set(keys)), Counter[str](), {}
    for id, source in sorted(set(keys)):
        seen[id] += 1
        ids[id, source] = id if id and sources[id] == 1 else f"{id}#{seen[id]}"
    return [ids[key] for key in keys]


def _text(value: object) -> str:
    return "" if value is None else storable(str(value))
