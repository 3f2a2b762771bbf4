"""People and metrics side by side: Table 3 of Calixto et al. (2017)."""

from collections.abc import Sequence

from analytics.figures import Finding
from analytics.figures.systems import human_columns
from analytics.tables import MISSING, Cell, Table, words


def summary_table(findings: Sequence[Finding]) -> Table | None:
    judged = [finding for finding in findings if finding.result.systems]
    if not judged:
        return None
    names = dict.fromkeys(system.name for finding in judged for system in finding.result.systems)
    columns = [column for finding in judged for column in human_columns(finding)]
    rows = [
        [judged[0].system(name), *(cells.get(name, Cell(MISSING)) for _, cells in columns)] for name in names
    ]
    notes = [f"{f.label} is mean ± SD, {f.direction}." for f in judged if not f.ranking]
    notes.append("Arrows point to the better end. Bold marks the best figure, which is not a verdict.")
    return Table("systems", "All systems", [words("System"), *(column for column, _ in columns)], rows, notes)
