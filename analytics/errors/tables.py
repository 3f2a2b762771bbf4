"""The Errors tab's tables. Each count opens what it counts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse

from analytics.errors.counts import COMMENT, ERROR, FLAG, ErrorCounts
from analytics.marked_text import NO_CATEGORY, gravest_first
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from core.tables import Cell, CellsByColumn, Column, LazyRows, Table, count, words

SHARED = "A translation that several systems share counts for each. So does each annotator's mark on it."


def remarks_url(campaign: Campaign, **selection: str) -> str:
    """The keywords are fields of `counts.RemarkSelection`."""
    return f"{reverse('errors:remarks', args=[campaign.pk])}?{urlencode(selection)}"


def error_tables(campaign: Campaign, counts: ErrorCounts) -> list[Table]:
    if not any(one.errors or one.flags or one.comments for one in counts.systems):
        return []
    colours = {run.name: run.system.colour for run in pinned_runs(campaign)}
    tables = _Tables(campaign, counts, colours)
    has_categories = any(cell.category != NO_CATEGORY for cell in counts.cells)
    return [tables.by_severity(), tables.by_category()] if has_categories else [tables.by_severity()]


@dataclass(frozen=True)
class _Tables:
    campaign: Campaign
    counts: ErrorCounts
    colours: Mapping[str, int]

    def linked(self, number: int, **selection: str) -> Cell:
        return count(number, url=remarks_url(self.campaign, **selection) if number else "")

    def by_severity(self) -> Table:
        systems, errors = self.counts.systems, Counter[tuple[str, str]]()
        for cell in self.counts.cells:
            errors[cell.system, cell.severity] += cell.errors
        severities = sorted({severity for _, severity in errors}, key=gravest_first)
        rows: list[CellsByColumn] = []
        for one in systems:
            name, row = one.system, dict[Column | str, Cell]()
            row[words("System")] = Cell(name, colour=self.colours.get(name))
            if any(other.searched for other in systems):
                row["Judgments"] = count(one.searched)
                for severity in severities:
                    row[Column(severity)] = self.linked(
                        errors[name, severity], system=name, severity=severity
                    )
                row["All errors"] = self.linked(one.errors, system=name, kind=ERROR)
            if any(other.flags for other in systems):
                row["Flagged as critical"] = self.linked(one.flags, system=name, kind=FLAG)
            if any(other.comments for other in systems):
                row["Comments"] = self.linked(one.comments, system=name, kind=COMMENT)
            rows.append(row)
        notes = [SHARED]
        if self.campaign.earlier_shares:
            notes.append("These count all rounds, so a system that was added later has had fewer judgments.")
        return Table.of("errors", "Errors by system", rows, notes)

    def by_category(self) -> Table:
        names = [one.system for one in self.counts.systems if one.searched]
        errors = {(cell.category, cell.severity, cell.system): cell.errors for cell in self.counts.cells}
        most = max(errors.values())

        def row_of(kind: tuple[str, str]) -> list[Cell]:
            category, severity = kind
            row = [
                Cell(category, url=remarks_url(self.campaign, category=category)),
                Cell(severity, url=remarks_url(self.campaign, category=category, severity=severity)),
            ]
            for name in names:
                number = errors.get((category, severity, name), 0)
                cell = self.linked(number, system=name, category=category, severity=severity)
                row.append(Cell(cell.text, cell.values, shade=round(4 * number / most), url=cell.url))
            return row

        kinds = list(dict.fromkeys((cell.category, cell.severity) for cell in self.counts.cells))
        columns = [words("Category"), words("Severity"), *map(Column, names)]
        return Table("error-categories", "Errors by category", columns, LazyRows(kinds, row_of))
