"""How far annotators agree with each other and with themselves."""

from collections.abc import Sequence
from dataclasses import replace

from analytics.figures import INTERVAL, JudgedTopic
from core.tables import MISSING, Cell, CellsByColumn, Column, Table, count, interval, number, words, written
from core.wording import counted

BY_NAME = "Sorted by name."


def agreement_sentence(topic: JudgedTopic) -> str:
    found = topic.result.agreement
    alpha, observed = found.alpha, found.observed.value
    if alpha.value is None:
        opening = "agreement cannot be measured" if observed is None else f"{observed:.0%} of answers agree"
        return f"{topic.label}: {opening}. {alpha.reason}"
    spread = "" if alpha.low is None else f" ({INTERVAL.label} {interval(alpha.low, alpha.high).text})"
    sentence = f"{topic.label}: Krippendorff's alpha is {written(alpha.value)}{spread}"
    sentence += ", where 0 is chance and 1 is full agreement."
    if observed is None:
        return sentence
    sentence += f" Two annotators give the same answer {observed:.0%} of the time"
    if found.cohen_kappa.value is not None:
        sentence += f", for a Cohen's kappa of {written(found.cohen_kappa.value)} ({found.band})"
    return f"{sentence}."


def agreement_table(topics: Sequence[JudgedTopic]) -> Table | None:
    topics = [one for one in topics if one.result.agreement.units or one.result.agreement.repeats]
    if not topics:
        return None
    rows: list[CellsByColumn] = []
    notes = ["In the order of the tasks.", "Weighted κ is quadratic."]
    if any(topic.result.agreement.band for topic in topics):
        notes.append("Cohen's κ is the mean over pairs of annotators, weighted by their overlap.")
        notes.append("Its band (Landis and Koch) is a convention, not a test.")
    for topic in topics:
        found, alpha = topic.result.agreement, topic.result.agreement.alpha
        rows.append(
            {
                words("Criterion"): Cell(topic.label),
                "Krippendorff's α": number(alpha.value),
                replace(INTERVAL, label=f"{INTERVAL.label} of α"): interval(alpha.low, alpha.high),
                "Cohen's κ": number(found.cohen_kappa.value),
                words("Band"): Cell(found.band or MISSING),
                "Weighted κ": number(found.weighted_kappa.value),
                "WMT's κ": number(found.wmt_kappa.value, ".3f"),
                "Same answer": number(found.observed.value, ".1%"),
                "Same on a repeat": number(found.self_agreement.value, ".1%"),
                "WMT's κ on repeats": number(found.wmt_self.kappa if found.wmt_self else None, ".3f"),
                "Judged by several": count(found.units, url=topic.behind(overlap=1)),
            }
        )
        notes += [f"α is {found.alpha_distance} for {topic.label}.", *found.notes, alpha.reason or ""]
    return Table.of("agreement", "Agreement between annotators", rows, [*filter(None, dict.fromkeys(notes))])


def kappa_tables(topic: JudgedTopic, *, names: bool) -> list[Table]:
    """Each pair of annotators, each annotator against the rest, and the answers that agreement is about."""
    found = topic.result.agreement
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
    pairwise = Table("kappas", "Cohen's κ for each pair", columns, kappas, [*notes, empty])
    named = [
        *([] if found.cohen_kappa.value is None else [pairwise]),
        Table("overlaps", f"{found.unit} that both judged", columns, overlaps, notes),
        _against_the_rest(topic),
    ]
    prevalence = "The more one answer prevails, the lower κ is for the same observed agreement."
    columns = [words("Answer"), Column("Number"), Column("Share")]
    notes = ["In the order of the answers.", prevalence]
    answers = Table("labels", "all answers given", columns, labels, notes)
    return [topic.titled(table) for table in (*(named if names else []), answers)]


def _shaded(kappa: float | None) -> Cell:
    return Cell(written(kappa), (kappa,), shade=0 if kappa is None else max(0, min(4, int(5 * kappa))))


def _against_the_rest(topic: JudgedTopic) -> Table:
    rows: list[CellsByColumn] = [
        {
            words("Annotator"): Cell(one.name),
            "Judgments": count(one.judgments, url=topic.behind(annotator=one.name)),
            "Overlap": count(one.overlap),
            "Cohen's κ": number(one.kappa),
            "Weighted κ": number(one.weighted_kappa),
            "Same answer": number(one.observed, ".1%"),
            "Offset": number(one.offset, "+.2f"),
        }
        for one in topic.result.agreement.annotators
    ]
    notes = [BY_NAME]
    if not topic.ranking:
        notes.append("The offset is their answer minus the others' on the same outputs.")
    return Table.of("annotators", "each annotator against the rest", rows, notes)
