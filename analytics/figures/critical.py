"""Tables of the listings with a critical error."""

from collections.abc import Callable

from analytics.figures import INTERVAL, JudgedTopic
from analytics.stats.critical_result import CriticalErrors
from core.tables import Cell, CellsByColumn, Table, count, interval, number, probability, words


def critical_tables(topic: JudgedTopic, found: CriticalErrors, url_of: Callable[..., str]) -> list[Table]:
    """`url_of(system=NAME)` lists a system's critical errors."""
    shares = _shares_table(topic, found, url_of)
    return [shares, _pairs_table(topic, found)] if found.pairs else [shares]


def _shares_table(topic: JudgedTopic, found: CriticalErrors, url_of: Callable[..., str]) -> Table:
    units = f"{found.unit.capitalize()}s"
    rows: list[CellsByColumn] = [
        {
            words("System"): topic.system(one.system),
            f"{units} judged": count(one.judged),
            "With a critical error": count(
                one.critical, url=url_of(system=one.system) if one.critical else ""
            ),
            "Share": number(one.share, ".1%"),
            INTERVAL: interval(one.low, one.high, ".1%"),
        }
        for one in found.systems
    ]
    notes = ["Sorted by share, lowest first. One annotator's mark or flag is enough."]
    if topic.rules.identical_listings:
        notes.append(
            f"{units} on which all systems wrote the same were not judged, and may have such errors too."
        )
    return Table.of("critical-errors", f"{units} with a critical error", rows, notes)


def _pairs_table(topic: JudgedTopic, found: CriticalErrors) -> Table:
    rows: list[CellsByColumn] = [
        {
            words("A"): topic.system(pair.a),
            words("B"): topic.system(pair.b),
            "Only A has one": count(pair.only_a),
            "Only B has one": count(pair.only_b),
            "Holm p": probability(pair.p_holm),
            words("Verdict"): Cell(f"{pair.worse} has more" if pair.worse else "No difference shown"),
        }
        for pair in found.pairs
    ]
    note = f"Sorted by name. It counts the {found.unit}s on which both were judged."
    return Table.of("critical-pairs", "Critical errors, pair by pair", rows, [note])
