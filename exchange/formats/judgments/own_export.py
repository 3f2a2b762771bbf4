"""Evalsite's own export, as CSV or JSON Lines: one row per judgment, criterion and system."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from core.criteria import UNITS, Criterion
from core.errors import Refusal
from core.plans import LOOKS
from core.wording import counted, listed
from exchange.formats.files import Problem
from exchange.formats.judgments import base
from exchange.formats.judgments.base import JudgmentFile, left_out
from exchange.formats.judgments.cells import Cells, joined
from exchange.formats.judgments.own_rules import read_predictors, read_rounds, read_rules
from exchange.formats.judgments.roles import TEXTS
from exchange.formats.judgments.source import JudgmentSource
from exchange.formats.judgments.spans import kept_details
from exchange.formats.judgments.units import PART, apart_from_first_listings
from exchange.formats.judgments.weights import CRITICAL, Weigher

KEYS = ("annotator", "listing", "system", "screen", "candidate", "group", "document")
FIELD = "field:"  # before the name of a listing's field
IMPORTED = ("", "imported")  # the protocols whose `position` is the order in a file, not on a screen


def recognises(source: JudgmentSource) -> bool:
    return all(source.table.find(name) is not None for name in ("criterion", "kind", "best", "status"))


def read(source: JudgmentSource) -> JudgmentFile:
    cells = Cells(source.table)
    for name in ("annotator", "listing", "value"):
        source.table.require(name)
    status, value = cells.key(cells.require("status")).str.lower(), cells.numbers(cells.take("value"))
    kept = status.isin(["counted", "repeat"]) & value.notna()
    for word, rows in status[~kept].groupby(status[~kept]):
        why = "without a value" if word == "counted" else f"marked “{word[:40]}”"
        cells.problems += left_out(rows.index, why)
    simulated = cells.text(cells.take("simulated")).str.lower().isin(["true", "wahr", "1"]).any()
    cells.frame = cells.frame[kept]

    _report_campaigns(cells)
    frame = pd.DataFrame({name: cells.text(cells.take(name)) for name in KEYS}).assign(
        source=cells.verbatim(cells.take("source")),
        translation=cells.verbatim(cells.take("translation")),
        criterion=_criterion_names(cells),
        kind=cells.word(cells.require("kind"), "score", "rank"),
        best=cells.word(cells.require("best"), "low", "high"),
        minimum=cells.numbers(cells.take("minimum")),
        maximum=cells.numbers(cells.take("maximum")),
        value=value[kept],
        repeat=status[kept] == "repeat",
        seconds=cells.numbers(cells.take("seconds")),
        details=kept_details(cells),
        annotator_comment=cells.verbatim(cells.take("comment")),
        flagged_critical=cells.word(cells.take("flagged"), "", CRITICAL) == CRITICAL,
        seen_at_look=cells.numbers(cells.take("seen_at_look")).clip(1, LOOKS + 1),
    )
    if source.table.find(PART) is not None and (unit := cells.take("unit")) is not None:
        frame["unit"], frame[PART] = cells.word(unit, "", *UNITS), cells.text(cells.take(PART))
    is_imported = cells.text(cells.take("protocol")).isin(IMPORTED)
    frame["position"] = cells.numbers(cells.take("position")).where(is_imported)
    frame["candidate"] = frame["candidate"].mask(frame["candidate"] == "", frame["system"])
    rules, mixed = read_rules(cells, frame["criterion"])
    if rules.pool:
        frame = frame.assign(**read_predictors(cells, frame["criterion"]))
    rounds, shares = read_rounds(cells)
    if rounds is not None:
        frame["judged_in_round"] = rounds
        # Joined campaigns have shares of their own, which one set of rules cannot hold.
        rules = replace(rules, earlier_shares=(1.0,) * len(shares) if mixed else shares)
    criteria = [_criterion(name, part, cells) for name, part in frame.groupby("criterion", sort=False)]
    # Sequential stopping applies to a campaign's first criterion, so that one must come first again.
    criteria.sort(key=lambda criterion: not rules.looks_at(criterion.name))
    frame["listing"] = apart_from_first_listings(frame, criteria)
    penalties = _reweigh(frame, criteria, source.weigher)
    fields = _fields(cells, reserved=[*frame, *base.REQUIRED, *base.OPTIONAL, *TEXTS])
    return JudgmentFile(
        frame.assign(**fields),
        criteria,
        cells.problems + mixed,
        fields=fields,
        texts=frame,
        penalties=penalties,
        simulated=bool(simulated),
        could_flag=source.table.find("flagged") is not None and not is_imported.any(),
        rules=rules,
    )


def _report_campaigns(cells: Cells) -> None:
    """Report several campaigns in one file, at a row of the rarest name, which may be only a typing error."""
    campaign = cells.text(cells.table.find("campaign"))
    if len(sizes := campaign.value_counts()) > 1:
        named = [f"“{str(name)[:40]}” ({counted(size, 'row')})" for name, size in sizes.tail(5).items()]
        message = (
            f"The file joins {len(sizes):,} campaigns, whose criteria are kept apart: {listed(named)}. "
            "To pool them, write one name throughout the column “campaign”."
        )
        cells.problems.append(Problem(int((campaign == sizes.index[-1]).idxmax()), message))


def _reweigh(frame: pd.DataFrame, criteria: list[Criterion], weigher: Weigher) -> tuple[str, ...]:
    """Recompute the penalties in `frame` with the chosen weights, and return their criteria's names.

    An export does not state its weights, so this is done only where the standard ones give its values.
    """
    penalties = []
    for criterion in criteria:
        part = frame[frame["criterion"] == criterion.name]
        is_open_ended = criterion.kind == "score" and criterion.maximum is None
        if not (criterion.lower_is_better and is_open_ended) or part["details"].eq("").any():
            continue
        errors, standard = [json.loads(text).get("errors", ()) for text in part["details"]], Weigher({})
        is_sum = np.allclose(list(map(standard.penalty, errors)), part["value"])
        if is_sum and any(errors) and all(each.weight is not None for each in standard.used()):
            penalties.append(criterion.name)
            frame.loc[part.index, "value"] = list(map(weigher.penalty, errors))
    return tuple(penalties)


def _fields(cells: Cells, reserved: list[str]) -> dict[str, pd.Series]:
    """The listings' fields. One with a `reserved` name, such as "group", keeps its prefix."""
    named = {}
    for column, heading in enumerate(cells.table.columns):
        if heading.lower().startswith(FIELD):
            name = heading[len(FIELD) :]
            named[heading if name in reserved else name] = cells.verbatim(column)
    return named


def _criterion_names(cells: Cells) -> pd.Series:
    """Tasks, or campaigns in a joined file, that ask the same question are kept apart."""
    name = cells.key(cells.require("criterion"))
    for owner in (cells.text(cells.take("campaign")), cells.text(cells.take("task"))):
        shared = owner.groupby(name).transform("nunique") > 1
        if shared.any():
            name = name.mask(shared, joined(owner, name, separator=": "))
    return name


def _criterion(name: str, part: pd.DataFrame, cells: Cells) -> Criterion:
    first = part.iloc[0]
    if (other := (part["kind"] != first["kind"]) | (part["best"] != first["best"])).any():
        raise Refusal(
            f"{cells.where(other.idxmax())}: “{name}” changes its kind or direction. Export it again."
        )
    if (outside := (part["value"] < part["minimum"]) | (part["value"] > part["maximum"])).any():
        raise Refusal(f"{cells.where(outside.idxmax())}: the value is outside its scale. Correct it.")
    minimum, maximum = (None if pd.isna(end) else float(end) for end in (first["minimum"], first["maximum"]))
    return Criterion(
        name,
        name,
        kind=first["kind"],
        lower_is_better=first["best"] == "low",
        minimum=minimum,
        maximum=maximum,
        standardise=(minimum, maximum) == (0, 100),
        about_listing=bool(part["system"].eq("").all()),
        unit=first.get("unit", ""),
        in_documents=not first.get("unit") and bool(part["document"].ne("").any()),
    )
