"""A pair's verdict in a few words, and the notes that keep a table of them from being misread."""

from collections.abc import Sequence

from analytics.stats.decisions import MARGIN_CONFIDENCE
from analytics.stats.pair_result import PairResult

CANNOT_TELL, TOO_MANY_PAIRS, TOO_CLOSE = "cannot tell", "not after correction", "too close to matter"
NOTES = {
    CANNOT_TELL: "“Cannot tell” does not mean that there is no difference: see the interval.",
    TOO_MANY_PAIRS: "An interval by itself can exclude a draw, yet not after correction for the number of "
    "pairs: among many, some do that by chance.",
    TOO_CLOSE: f"A pair that is too close to matter has its {MARGIN_CONFIDENCE} interval, which had to lie "
    "inside the margin.",
}
STANDINGS = (
    "An interval says how sure a system's distance from the average system is. It decides nothing: two "
    "systems can overlap and be told apart, or stand apart and not be."
)


def outcome(pair: PairResult, a: str, b: str) -> str:
    """For a table that calls the pair's systems `a` and `b`."""
    if pair.better:
        return f"{a if pair.better == pair.a else b} is better"
    if pair.state == "within":
        return TOO_CLOSE
    if pair.favoured:
        who = "one annotator favours" if pair.few_annotators else "only these annotators favour"
        return f"{who} {a if pair.favoured == pair.a else b}"
    if pair.state == "dropped":
        return "not compared to the end"
    if pair.low is None or pair.high is None:
        return "not tested"
    return TOO_MANY_PAIRS if pair.excludes_a_draw else CANNOT_TELL


def outcome_notes(pairs: Sequence[PairResult]) -> list[str]:
    outcomes = {outcome(pair, "", "") for pair in pairs}
    notes = [note for told, note in NOTES.items() if told in outcomes]
    if favoured := [pair for pair in pairs if pair.only_favoured]:
        notes.append(
            "Where only these annotators favour a system, it is not shown that others would. The interval "
            "here is for annotators in general, and so wider than their own."
        )
        if any(pair.excludes_a_draw and not pair.few_annotators for pair in favoured):
            notes.append(NOTES[TOO_MANY_PAIRS])
    return list(dict.fromkeys(notes))
