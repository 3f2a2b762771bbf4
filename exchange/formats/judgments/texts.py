"""The second file, which gives the texts that a file of judgments lacks.

It has a row per listing, with a column for each system, or a row per listing and system.
"""

import pandas as pd

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.judgments.cells import Cells, joined
from exchange.formats.judgments.source import JudgmentSource

MOST_FIELD_VALUES = 200


def add_texts(found: JudgmentFile, source: JudgmentSource) -> None:
    cells, judged = source.cells, found.observations
    systems = [system for system in judged["system"].unique() if system]
    listing = _listings(cells, judged["listing"])
    rows = pd.DataFrame({"listing": listing})
    # An exact name comes first: a system may well be called "ref" or "mt".
    wide = {name: source.table.columns.index(name) for name in systems if name in source.table.columns}
    cells.taken.update(wide.values())
    rows["source"] = cells.verbatim(cells.take(*names.SOURCE))
    rows["reference"] = cells.verbatim(cells.take(*names.REFERENCE))
    system, translation = cells.take(*names.SYSTEM), cells.take(*names.TRANSLATION)
    for name in systems:
        if name not in wide and (column := cells.take(name)) is not None:
            wide[name] = column
    parts = [rows.assign(system=name, translation=cells.verbatim(column)) for name, column in wide.items()]
    if translation is not None:
        if system is None and len(systems) > 1:
            raise Refusal(f"{source.name} does not say whose translations it holds. Add a column “system”.")
        owner = cells.text(system, systems[0] if systems else "")
        parts.append(rows.assign(system=owner, translation=cells.verbatim(translation)))
    listings = base.listing_texts(pd.concat([rows, found.listings]))
    outputs = base.output_texts(pd.concat([*parts, found.outputs]))
    if listings.empty and outputs.empty:
        raise Refusal(
            f"{source.name} has no texts. Name their columns “source”, “reference” and “translation”."
        )

    fields = {
        name: judged["listing"].map(values.groupby(listing).first()).fillna("")
        for name, values in cells.fields(cells.rest(), (*judged, *base.OPTIONAL)).items()
        if values.nunique() <= MOST_FIELD_VALUES and values.groupby(listing).nunique().max() == 1
    }
    lacking = judged["listing"][~judged["listing"].isin(listing)].unique()
    if len(lacking):
        message = f"{source.name} lacks {len(lacking):,} of the judged ids, such as “{lacking[0]}”."
        found.problems.append(Problem(None, message))
    judged_output = outputs["listing"].isin(judged["listing"]) & outputs["system"].isin(systems)
    found.observations, found.fields = judged.assign(**fields), (*found.fields, *fields)
    found.listings = listings[listings["listing"].isin(judged["listing"])].reset_index(drop=True)
    found.outputs = outputs[judged_output].reset_index(drop=True)


def _listings(cells: Cells, judged: pd.Series) -> pd.Series:
    """The rows' ids, as `id` or as `document#id`, whichever matches more of the judged listings."""
    plain = cells.key(cells.require(*names.LISTING))
    qualified = joined(cells.text(cells.take(*names.DOCUMENT)), plain, separator="#")
    listing = max(plain, qualified, key=lambda ids: ids.isin(judged).sum())
    if len(judged) and not listing.isin(judged).any():
        raise Refusal(
            f"{cells.table.name} has none of the judged ids, such as “{judged.iloc[0]}”. "
            "Give both files the same ids."
        )
    return listing
