"""WMT's ranking CSV: a row for each pair of a ranking, with `A+B` for systems that wrote the same text."""

from collections.abc import Iterator
from itertools import combinations, count, groupby, takewhile

import pandas as pd

from core.criteria import Criterion
from core.errors import Refusal
from core.tables.spreadsheet import SheetValue
from exchange.formats.files import Problem
from exchange.formats.judgments import base, names
from exchange.formats.judgments.base import JudgmentFile, left_out
from exchange.formats.judgments.cells import Cells, by_language_pair, within_documents
from exchange.formats.judgments.export_frames import counted_rows, plain_csv
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.row_keys import report_lacking
from exchange.formats.judgments.source import JudgmentSource

HEADER = (
    *("srclang", "trglang", "srcIndex", "segmentId", "judgeID"),
    *("system1Id", "system1rank", "system2Id", "system2rank", "rankingID"),
)
# The format has no other way to hold a plus sign in a name, or a ranking of one text.
PLUS_IN_NAME = "\N{FULLWIDTH PLUS SIGN}"
ALL_IDENTICAL = "(identical outputs)"


def recognises(source: JudgmentSource) -> bool:
    return source.table.find("system1Id", "system1rank") is not None


def read(source: JudgmentSource) -> JudgmentFile:
    cells, problems = source.cells, source.cells.problems
    more = takewhile(lambda n: source.table.find(f"system{n}Id") is not None, count(3))  # until WMT14, five
    slots = [(cells.require(f"system{n}Id"), cells.require(f"system{n}rank")) for n in (1, 2, *more)]
    listing = cells.required(JudgmentRole.LISTING, "srcIndex", *names.LISTING)
    languages, document = cells.languages(), cells.text(cells.column(JudgmentRole.DOCUMENT)).replace("-1", "")
    rows = pd.DataFrame(
        {
            "annotator": cells.annotators(),
            "listing": within_documents(cells.key(listing), document),
            "screen": cells.text(cells.column(JudgmentRole.SCREEN)),
            "criterion": "ranking",
        }
    )
    if document.ne("").any():
        rows["document"] = document
    pair = by_language_pair(rows, *languages)
    worded = [column for column in cells.rest() if not cells.is_numeric(column)]
    fields = cells.fields(worded, ("segmentId", "slot"))
    rows = rows.assign(**fields)

    entries = pd.concat(
        rows.assign(
            candidate=cells.key(system) if slot < 2 else cells.text(system),
            value=cells.numbers(rank),
            slot=slot,
        )
        for slot, (system, rank) in enumerate(slots)
    ).sort_index(kind="stable")
    entries = entries[entries["candidate"] != ""]
    unranked = entries.index[~(entries["value"] >= 0)].unique()
    if len(slots) == 2:
        problems += left_out(unranked, "with an unranked output")
        entries = _screens(entries.drop(unranked), problems)
    else:
        problems += left_out(entries.index[~(entries["value"] >= 0)], "without a rank", "output")
        entries = entries.assign(screen=entries.index, position=entries["slot"])[entries["value"] >= 0]
    report_lacking(cells, JudgmentRole.ANNOTATOR)
    frame = _one_row_per_system(entries, cells)
    criteria = list(map(base.rank_criterion, frame["criterion"].unique()))
    return JudgmentFile(frame, criteria, problems, *pair, fields)


def _screens(entries: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """Put the pairs together into rankings, with each output's position in the written order.

    `entries` has two rows for each pair, one after the other.
    """
    texts = pd.factorize(entries["candidate"])[0].reshape(-1, 2)
    pairs = entries.iloc[::2][["annotator", "listing", "screen"]].assign(
        low=texts.min(axis=1, initial=len(entries)), high=texts.max(axis=1, initial=0)
    )
    # Without a rankingID, the same pair again starts the annotator's next ranking of the listing.
    pairs["visit"] = pairs.groupby(list(pairs), sort=False).cumcount()
    screen = pairs.groupby(["annotator", "listing", "screen", "visit"], sort=False).ngroup()
    entries = entries.assign(screen=screen.to_numpy().repeat(2))

    output = entries.groupby(["screen", "candidate"], sort=False)
    position = output["slot"].transform("sum")  # how many outputs it was written after
    ranking = entries.assign(position=position.to_numpy()).groupby("screen", sort=False)
    size = ranking["candidate"].transform("nunique")
    fits = (
        (output["value"].transform("nunique") == 1)
        & (output["value"].transform("size") == size - 1)
        & (ranking["position"].transform("nunique") == size)
    )
    whole = fits.groupby(entries["screen"].to_numpy()).transform("all").to_numpy(bool)
    if not whole.all():
        message = (
            f"{(~whole).sum() // 2:,} rows do not add up to whole rankings in one order, so each counts as a "
            "ranking of two. Only the shares of each rank depend on this."
        )
        problems.append(Problem(int(entries.index[~whole][0]), message))
    entries["screen"] = entries["screen"].where(whole, -entries.index)
    entries["position"] = position.where(whole, entries["slot"].to_numpy()).to_numpy()
    return entries.drop_duplicates(["screen", "candidate"])


def _one_row_per_system(entries: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    systems = {text: _systems(text) for text in entries["candidate"].unique()}
    candidates = {text: "+".join(sorted(named)) for text, named in systems.items()}
    written = entries["candidate"]
    frame = entries.assign(system=written.map(systems), candidate=written.map(candidates)).explode("system")
    if (twice := frame.duplicated(["screen", "system"])).any():
        row, system = frame.index[twice][0], frame["system"][twice].iloc[0]
        raise Refusal(f"{cells.where(row)}: “{system}” is in one ranking twice. Correct the systems' names.")
    is_nobodys = (frame["annotator"] == ALL_IDENTICAL).to_numpy()
    frame.loc[is_nobodys, ["annotator", "candidate"]] = ["", ALL_IDENTICAL]
    return frame


def _systems(text: str) -> list[str]:
    parts = [part.strip() for part in text.split("+")]
    return [part.replace(PLUS_IN_NAME, "+") for part in (parts if all(parts) else [text])]


def write(observations: pd.DataFrame, criterion: Criterion, languages: tuple[str, str]) -> Iterator[bytes]:
    """The file's bytes, in chunks, with identical outputs collapsed and each pair in alphabetical order."""
    rows = counted_rows(observations, criterion)
    return plain_csv(_lines(rows, 1 if criterion.lower_is_better else -1, languages))


def _lines(rows: pd.DataFrame, sign: int, languages: tuple[str, str]) -> Iterator[tuple[SheetValue, ...]]:
    yield HEADER
    keys = ["annotator", "listing", "screen"]
    records = rows.sort_values([*keys, "system"])[[*keys, "system", "candidate", "value"]].to_numpy()
    for number, ((annotator, listing, _), ranking) in enumerate(groupby(records, lambda r: tuple(r[:3])), 1):
        texts: dict[str, list[tuple[str, float]]] = {}
        for *_, system, candidate, value in ranking:
            texts.setdefault(candidate, []).append((system.replace("+", PLUS_IN_NAME), sign * value))
        ranked = [("+".join(system for system, _ in text), text[0][1]) for text in texts.values()]
        if len(ranked) == 1:
            annotator, ranked = ALL_IDENTICAL, next(iter(texts.values()))
        ranked = [(name, 1 + sum(other < value for _, other in ranked)) for name, value in ranked]
        for first, second in combinations(ranked, 2):
            yield *languages, listing, listing, annotator, *first, *second, number
