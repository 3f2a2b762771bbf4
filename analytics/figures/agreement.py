"""How far annotators agree with each other and with themselves."""

from collections.abc import Sequence

from analytics.figures import Finding
from analytics.stats.results import Figure
from core.tables import MISSING, Cell, Column, Table, count, interval, number, words, written
from core.wording import counted

BY_NAME = "Sorted by name."


def agreement_sentence(finding: Finding) -> str:
    found = finding.result.agreement
    alpha, observed = found.alpha, found.observed.value
    if alpha.value is None:
        opening = "agreement cannot be measured" if observed is None else f"{observed:.0%} of answers agree"
        return f"{finding.label}: {opening}. {alpha.reason}"
    spread = "" if alpha.low is None else f" (95% interval {interval(alpha.low, alpha.high).text})"
    sentence = f"{finding.label}: Krippendorff's alpha is {written(alpha.value)}{spread}"
    sentence += ", where 0 is chance and 1 is full agreement."
    if observed is None:
        return sentence
    sentence += f" Two annotators give the same answer {observed:.0%} of the time"
    if found.cohen_kappa.value is not None:
        sentence += f", for a Cohen's kappa of {written(found.cohen_kappa.value)} ({found.band})"
    return f"{sentence}."


def agreement_table(findings: Sequence[Finding]) -> Table | None:
    findings = [f for f in findings if f.result.agreement.units or f.result.agreement.repeats]
    if not findings:
        return None
    columns = [
        words("Criterion"),
        Column("Krippendorff's α"),
        Column("95% interval of α", parts=("low", "high")),
    ]
    columns += [Column("Cohen's κ"), words("Band"), Column("Weighted κ"), Column("WMT's κ")]
    columns += map(Column, ("Same answer", "Same on a repeat", "WMT's κ on repeats", "Judged by several"))
    rows, notes = [], ["In the order of the tasks.", "Weighted κ is quadratic."]
    if any(finding.result.agreement.band for finding in findings):
        notes.append("Cohen's κ is the mean over pairs of annotators, weighted by their overlap.")
        notes.append("Its band (Landis and Koch) is a convention, not a test.")
    for finding in findings:
        found = finding.result.agreement
        rows.append(
            [
                Cell(finding.label),
                number(found.alpha.value),
                interval(found.alpha.low, found.alpha.high),
                number(found.cohen_kappa.value),
                Cell(found.band or MISSING),
                number(found.weighted_kappa.value),
                number(found.wmt_kappa.value, ".3f"),
                number(found.observed.value, ".1%"),
                number(found.self_agreement.value, ".1%"),
                number(found.wmt_self.kappa if found.wmt_self else None, ".3f"),
                count(found.units, url=finding.behind(overlap=1)),
            ]
        )
        notes += [f"α is {found.alpha_distance} for {finding.label}.", *found.notes, *_reasons(found.alpha)]
    notes = list(dict.fromkeys(notes))
    return Table("agreement", "Agreement between annotators", columns, rows, notes).without_empty_columns()


def _reasons(*figures: Figure) -> list[str]:
    return [figure.reason for figure in figures if figure.reason]


def kappa_tables(finding: Finding, *, names: bool) -> list[Table]:
    """Each pair of annotators, each annotator against the rest, and the answers that agreement is about."""
    found = finding.result.agreement
    if not found.annotator_pairs:
        return []
    matrix = found.matrix
    columns = [words("Annotator"), *map(Column, matrix.annotators)]
    notes = [BY_NAME]
    if matrix.omitted:
        notes.append(f"Only the busiest are shown; {counted(matrix.omitted, 'annotator')} left out.")
    kappas = [
        [Cell(name), *map(_shaded, row)] for name, row in zip(matrix.annotators, matrix.kappas, strict=True)
    ]
    overlaps = [
        [Cell(name), *(count(n if n and x != y else None) for x, n in enumerate(row))]
        for y, (name, row) in enumerate(zip(matrix.annotators, matrix.overlaps, strict=True))
    ]
    empty = "There is no κ where two annotators share nothing, or both always gave one and the same answer."
    total = sum(label.count for label in found.labels)
    labels = [
        [Cell(one.label), count(one.count), number(one.count / total, ".1%")] for one in found.labels if total
    ]
    slug, label = finding.slug, finding.label
    pairwise = Table(f"{slug}-kappas", f"{label}: Cohen's κ for each pair", columns, kappas, [*notes, empty])
    named = [
        *([] if found.cohen_kappa.value is None else [pairwise]),
        Table(f"{slug}-overlaps", f"{label}: {found.unit} that both judged", columns, overlaps, notes),
        _against_the_rest(finding),
    ]
    return [
        *(named if names else []),
        Table(
            f"{slug}-labels",
            f"{label}: the answers that agreement is measured on",
            [words("Answer"), Column("Number"), Column("Share")],
            labels,
            [
                "In the order of the answers.",
                "The more one answer prevails, the lower κ is for the same observed agreement.",
            ],
        ),
    ]


def _shaded(kappa: float | None) -> Cell:
    return Cell(written(kappa), (kappa,), shade=0 if kappa is None else max(0, min(4, int(5 * kappa))))


def _against_the_rest(finding: Finding) -> Table:
    columns = [words("Annotator")]
    columns += map(Column, ("Judgments", "Overlap", "Cohen's κ", "Weighted κ", "Same answer", "Offset"))
    rows = [
        [
            Cell(one.name),
            count(one.judgments, url=finding.behind(annotator=one.name)),
            count(one.overlap),
            number(one.kappa),
            number(one.weighted_kappa),
            number(one.observed, ".1%"),
            number(one.offset, "+.2f"),
        ]
        for one in finding.result.agreement.annotators
    ]
    notes = [BY_NAME]
    if not finding.ranking:
        notes.append("The offset is their answer minus the others' on the same outputs.")
    title = f"{finding.label}: each annotator against the rest"
    return Table(f"{finding.slug}-annotators", title, columns, rows, notes).without_empty_columns()
