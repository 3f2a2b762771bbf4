"""Who judged which listing, in a table with a header."""

import pandas as pd

from exchange.formats.files import Problem
from exchange.formats.judgments import base, names
from exchange.formats.judgments.cells import Cells, within_documents
from exchange.formats.judgments.roles import JudgmentRole

_TEXTS = (JudgmentRole.SOURCE, JudgmentRole.REFERENCE, JudgmentRole.TRANSLATION)
_NAMES = (JudgmentRole.DOCUMENT, JudgmentRole.GROUP, JudgmentRole.SCREEN)


def find_keys(cells: Cells) -> None:
    """Give out the roles that `row_keys` reads, before other columns are sorted by what they hold."""
    for role in (JudgmentRole.ANNOTATOR, JudgmentRole.LISTING, *_NAMES, JudgmentRole.CRITERION, *_TEXTS):
        cells.column(role)
    listing = cells.column(JudgmentRole.LISTING)
    if listing is not None and cells.column(JudgmentRole.DOCUMENT) is None:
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
    """A "field" that changes only with the annotator is their field of work."""
    annotator = cells.having(JudgmentRole.ANNOTATOR)
    return cells.varies(column, within=listing) and (annotator is None or cells.varies(column, annotator))


def _drop_row_numbers(cells: Cells) -> None:
    """An "id" that no two rows share numbers the rows, if the source texts show that listings recur."""
    listing, source = cells.column(JudgmentRole.LISTING), cells.column(JudgmentRole.SOURCE)
    if listing is None or source is None or listing in cells.chosen or listing != cells.table.find("id"):
        return
    if cells.frame[listing].is_unique and cells.frame[source].nunique() * 2 <= len(cells.frame):
        cells.give(listing, JudgmentRole.IGNORE)


def row_keys(cells: Cells, problems: list[Problem]) -> pd.DataFrame:
    """`annotator`, `listing` and `screen`, and the `document`, `group` and texts if the table has them."""
    columns = {role: column for role in (*_NAMES, *_TEXTS) if (column := cells.column(role)) is not None}
    rows = pd.DataFrame(
        {
            role.value: cells.verbatim(column) if role in _TEXTS else cells.text(column)
            for role, column in columns.items()
        },
        cells.frame.index,
    ).assign(annotator=cells.annotators(), screen=cells.text(columns.get(JudgmentRole.SCREEN)))
    if cells.column(JudgmentRole.ANNOTATOR) is None:
        problems.append(lacking(JudgmentRole.ANNOTATOR))
    if JudgmentRole.DOCUMENT in columns:
        outputs = [
            rows["annotator"],
            *(cells.text(cells.having(role)) for role in (JudgmentRole.SYSTEM, JudgmentRole.LISTING)),
        ]
        rows["document"] = same_documents(rows["document"], outputs, problems)
    if (listing := cells.column(JudgmentRole.LISTING)) is not None:
        rows["listing"] = within_documents(cells.key(listing), rows.get("document", cells.text(None)))
        problems += _several_sources(rows)
    elif JudgmentRole.SOURCE in columns:
        rows["listing"] = (pd.factorize(cells.key(columns[JudgmentRole.SOURCE]), sort=True)[0] + 1).astype(
            str
        )
    elif JudgmentRole.DOCUMENT in columns:
        cells.key(columns[JudgmentRole.DOCUMENT])
        rows["listing"] = rows["document"]
    else:
        problems.append(lacking(JudgmentRole.LISTING))
        rows["listing"] = "row " + cells.frame.index.astype(str)
    return rows


def lacking(role: JudgmentRole) -> Problem:
    so = (
        "each row is a listing of its own"
        if role == JudgmentRole.LISTING
        else f"all rows count as one {role}'s"
    )
    remedy = f"If one does, give it that role (--role COLUMN={role})."
    return Problem(None, f"No column names the {role}, so {so}. {remedy}")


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


def _several_sources(rows: pd.DataFrame) -> list[Problem]:
    if "source" not in rows:
        return []
    firsts = base.listing_texts(rows).set_index("listing")["source"]
    other = rows["source"].ne("") & rows["source"].ne(rows["listing"].map(firsts))
    if not other.any():
        return []
    message = (
        f"The listing “{rows['listing'][other.idxmax()]}” has several source texts, and keeps the first. "
        "If they are different listings, give the role of the listing or the document to another column."
    )
    return [Problem(int(other.idxmax()), message)]
