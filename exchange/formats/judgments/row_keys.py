"""Who judged which listing, in a table with a header."""

import pandas as pd

from exchange.formats.files import Problem
from exchange.formats.flags import flag
from exchange.formats.judgments import base, names
from exchange.formats.judgments.cells import Cells, within_documents
from exchange.formats.judgments.roles import TEXTS, JudgmentRole

_NAMES = (JudgmentRole.DOCUMENT, JudgmentRole.GROUP, JudgmentRole.SCREEN)


def find_keys(cells: Cells) -> None:
    """Claim the columns that `row_keys` reads. Call it before guessing other columns from their contents."""
    for role in (JudgmentRole.ANNOTATOR, JudgmentRole.LISTING, *_NAMES, JudgmentRole.CRITERION, *TEXTS):
        cells.column(role)
    if (listing := cells.having(JudgmentRole.LISTING)) is not None and not cells.has(JudgmentRole.DOCUMENT):
        find_product(cells, listing)
    _drop_row_numbers(cells)
    cells.languages()


def find_product(cells: Cells, listing: int) -> None:
    """Where a product has several texts, each is a listing, and the product is their document."""
    product, part = cells.free(*names.PRODUCT), cells.free(*names.PART)
    if product is not None and cells.varies(product, within=listing):
        cells.give(product, JudgmentRole.DOCUMENT)
    elif part is not None and listing not in cells.chosen and _names_parts(cells, part, listing):
        cells.give(listing, JudgmentRole.DOCUMENT)
        cells.give(part, JudgmentRole.LISTING)


def _names_parts(cells: Cells, column: int, listing: int) -> bool:
    """Whether a column such as "field" names a product's parts, and not each annotator's field of work."""
    annotator = cells.having(JudgmentRole.ANNOTATOR)
    return cells.varies(column, within=listing) and (annotator is None or cells.varies(column, annotator))


def _drop_row_numbers(cells: Cells) -> None:
    """Ignore a column "id" that differs in every row while the source texts repeat: it only counts rows."""
    listing, source = cells.column(JudgmentRole.LISTING), cells.column(JudgmentRole.SOURCE)
    if listing is None or source is None or listing in cells.chosen or listing != cells.table.find("id"):
        return
    if cells.frame[listing].is_unique and cells.frame[source].nunique() * 2 <= len(cells.frame):
        cells.give(listing, JudgmentRole.IGNORE)


def row_keys(cells: Cells) -> pd.DataFrame:
    """`annotator`, `listing` and `screen`, and the `document`, `group` and texts if the table has them."""
    rows = pd.DataFrame(index=cells.frame.index)
    for role in (*_NAMES, *TEXTS):
        if cells.column(role) is not None:
            rows[role.value] = cells.verbatim(role) if role in TEXTS else cells.text(role)
    rows = rows.assign(annotator=cells.annotators(), screen=cells.text(JudgmentRole.SCREEN))
    report_lacking(cells, JudgmentRole.ANNOTATOR)
    if "document" in rows:
        outputs = [rows["annotator"], cells.text(JudgmentRole.SYSTEM), cells.text(JudgmentRole.LISTING)]
        rows["document"] = same_documents(rows["document"], outputs, cells.problems)
    if (listing := cells.column(JudgmentRole.LISTING)) is not None:
        rows["listing"] = within_documents(cells.key(listing), rows.get("document", cells.text(None)))
        if "source" in rows:
            _report_several_sources(rows, cells)
    elif "source" in rows:
        rows["listing"] = numbered(cells.key(JudgmentRole.SOURCE))
    elif "document" in rows:
        cells.key(JudgmentRole.DOCUMENT)  # refuses a row without one
        rows["listing"] = rows["document"]
    else:
        report_lacking(cells, JudgmentRole.LISTING, "each row is about a text of its own")
        rows["listing"] = "row " + cells.frame.index.astype(str)
    return rows


def numbered(sources: pd.Series) -> pd.Series:
    """Ids for listings that are known only by their source text: 1, 2, 3 in the texts' alphabetical order."""
    return pd.Series((pd.factorize(sources, sort=True)[0] + 1).astype(str), sources.index, dtype=object)


def report_lacking(cells: Cells, role: JudgmentRole, outcome: str = "") -> None:
    if not cells.has(role):
        outcome = outcome or f"all rows count as one {role}'s"
        remedy = f"If one does, give it that role{flag(f'--role COLUMN={role}')}."
        cells.report(f"No column names the {role.label}, so {outcome}. {remedy}")


def same_documents(document: pd.Series, outputs: list[pd.Series], problems: list[Problem]) -> pd.Series:
    """Spellings that differ only in case are one document, unless someone judged an output under both."""
    folded = document.map({name: name.casefold() for name in document.unique()})
    if folded.nunique() == document.nunique():
        return document
    is_twice = document.groupby([folded, *outputs]).transform("nunique") > 1
    same = document.where(folded.isin(folded[is_twice]), document.groupby(folded).transform("first"))
    if (changed := same != document).any():
        row = changed.idxmax()
        problems.append(Problem(int(row), f"“{document[row]}” is taken for the document “{same[row]}”."))
    return same


def _report_several_sources(rows: pd.DataFrame, cells: Cells) -> None:
    firsts = base.listing_texts(rows).set_index("listing")["source"]
    if (other := rows["source"].ne("") & rows["source"].ne(rows["listing"].map(firsts))).any():
        message = (
            f"The id “{rows['listing'][other.idxmax()]}” has several source texts, and keeps the first. "
            f"If they differ, give the role “{JudgmentRole.LISTING.label}” or “document” to another column."
        )
        cells.problems.append(Problem(int(other.idxmax()), message))
