"""`evalsite decide`: whether candidates can replace the baseline, from a file of judgments."""

import json
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace

import pandas as pd

from analytics.stats.critical import MARKED
from analytics.stats.release import record
from analytics.stats.release.evidence import UNJUDGED, evidence_on
from analytics.stats.release.rule import CandidateDecision, decide
from analytics.stats.release.standard import Evidence, Standard
from core.criteria import Criterion
from core.errors import Refusal
from core.outcomes import EXIT_CODES, USUAL_TOLERANCE, best, in_words
from evalsite.commands import _judgment_file
from evalsite.commands._release_record import read_record
from exchange.formats.judgments import names
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.table import column_key
from web.languages import language_name

CRITICAL = {column_key(name) for name in ("critical", "critical error", "critical errors", "is critical")}
YES, NO = {"1", "1.0", "true", "yes", "y", "x"}, {"", "0", "0.0", "false", "no", "n"}
NO_LANGUAGE = "und"
NOT_ASKED = "The file does not say which outputs have a critical error, so only the scores decide."

# The decisions, notes on them, and how the file was read.
Decided = tuple[dict[str, CandidateDecision], list[str], list[str]]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="judgments, with a column of languages, or a release's export")
    add("--baseline", metavar="SYSTEM", help="the system in production; the others are candidates")
    add("--margin", metavar="D", type=float, help="the loss that is tolerated, in points")
    add(
        "--critical-margin",
        metavar="N",
        type=float,
        help=f"the tolerated rise in critical errors, per 100 changed listings, products or documents "
        f"(default: {100 * USUAL_TOLERANCE:g})",
    )
    add("--criterion", metavar="NAME", help="the score that decides; by default the file's first")
    add("--separately", action="store_true", help="each language may ship by itself")
    add("--these-annotators", action="store_true", help="the decision need not hold for other annotators")
    add("--json", action="store_true", help="print JSON instead of a report")
    _judgment_file.add_arguments(parser)


def run(arguments: Namespace) -> int:
    for given, most in ((arguments.margin, math.inf), (arguments.critical_margin, 100)):
        if given is not None and not 0 < given < most:
            raise Refusal("--margin must be above 0, and --critical-margin between 0 and 100.")
    rows = read_record(arguments)
    decisions, notes, reading = _of_file(arguments) if rows is None else _of_record(rows, arguments)
    if arguments.json:
        candidates = {name: asdict(one) for name, one in decisions.items()}
        print(json.dumps({"candidates": candidates, "notes": notes}, indent=1, allow_nan=False))
    else:
        for line in (*_as_text(decisions), *notes, *reading):
            print("".join(letter if letter.isprintable() else " " for letter in line))
    return EXIT_CODES[best([one.decision for one in decisions.values()])]


def _with_flags(standard: Standard, arguments: Namespace) -> Standard:
    if arguments.critical_margin and standard.tolerance is not None:
        standard = replace(standard, tolerance=arguments.critical_margin / 100)
    return replace(
        standard,
        margin=arguments.margin or standard.margin,
        together=standard.together and not arguments.separately,
        these_annotators=standard.these_annotators or arguments.these_annotators,
    )


def _of_record(rows: pd.DataFrame, arguments: Namespace) -> Decided:
    if arguments.baseline not in (None, *(baselines := rows["baseline"].unique())):
        raise Refusal(f"The baseline of {arguments.file} is {', '.join(baselines)}. Leave out --baseline.")
    standard = _with_flags(own := record.standard_in(rows), arguments)
    notes = [_judgment_file.SIMULATED] if rows["simulated"].any() else []
    notes += [] if standard == own else ["These are not the rules by which the release was decided."]
    return decide(record.evidence_in(rows), standard, language_name), notes, []


def _of_file(arguments: Namespace) -> Decided:
    found, critical = _read(arguments)
    if arguments.baseline is None or arguments.margin is None:
        raise Refusal("Give --baseline and --margin. Only a release's export states its own.")
    if not found.rules.final:
        raise Refusal(
            f"{arguments.file} is of a campaign that is unfinished, was extended or could stop early. "
            "A release decision takes one look at a sample of fixed size."
        )
    tolerance = None if critical is None else USUAL_TOLERANCE
    standard = Standard(arguments.margin, tolerance, these_annotators=found.rules.these_annotators)
    flags = pd.Series(False, found.observations.index) if critical is None else critical
    notes = [NOT_ASKED] if critical is None else []
    notes += [_judgment_file.SIMULATED] if found.simulated else []
    notes += map(str, found.problems)
    decisions = decide(_evidence(found, flags, arguments), _with_flags(standard, arguments), language_name)
    return decisions, notes, list(_judgment_file.how_it_was_read(found, arguments))


def _read(arguments: Namespace) -> tuple[JudgmentFile, pd.Series | None]:
    """With each observation's critical flag, if the file has such flags."""
    found = _judgment_file.read(arguments)
    column = next((one.name for one in found.columns if column_key(one.name) in CRITICAL), None)
    if column is None:
        unflagged = pd.Series(False, found.observations.index) if found.could_flag else None
        return found, found.observations.get(MARKED, unflagged)
    if column not in found.fields:  # its zeros and ones were taken for scores
        arguments.role.append((column, JudgmentRole.FIELD))
        found = _judgment_file.read(arguments)
    # A column that is empty throughout is not kept.
    words = found.observations.reindex(columns=[column], fill_value="")[column].str.strip().str.lower()
    if unknown := set(words) - YES - NO:
        raise Refusal(f"“{column}” holds “{min(unknown)[:40]}”. Write 1 for a critical error, and else 0.")
    return found, words.isin(YES)


def _evidence(found: JudgmentFile, flags: pd.Series, arguments: Namespace) -> dict[str, dict[str, Evidence]]:
    frame, baseline = found.observations, arguments.baseline
    systems = sorted(filter(None, frame["system"].unique()))
    if baseline not in systems or len(systems) < 2:
        raise Refusal(
            f"{arguments.file} needs “{baseline}” and another system. It has: {', '.join(systems)}."
        )
    asked = frame.get("criterion_in_any_language", frame["criterion"])
    scores = {one.name: one for one in found.criteria if one.kind == "score" and not one.about_listing}
    offered = list(asked[frame["criterion"].isin(scores)].unique())
    if (name := arguments.criterion or next(iter(offered), None)) not in offered:
        raise Refusal(
            f"A release is decided by a score. {arguments.file} has: {', '.join(offered) or 'none'}."
        )
    languages = _languages(found)
    judged: dict[str, tuple[pd.DataFrame, Criterion]] = {
        str(tag): (own, scores[own["criterion"].iloc[0]])
        for tag, own in frame[asked == name].groupby(languages)
    }

    def on(candidate: str, tag: str) -> Evidence:
        if tag not in judged:
            return UNJUDGED
        own, criterion = judged[tag]
        # Unchanged listings would dilute a loss, and the margin is for those that changed.
        own = own[~own["listing"].isin(_unchanged(found, own, candidate, baseline))]
        return evidence_on(candidate, baseline, own, criterion, flags[own.index]) if len(own) else UNJUDGED

    return {one: {tag: on(one, tag) for tag in languages.unique()} for one in systems if one != baseline}


def _unchanged(found: JudgmentFile, frame: pd.DataFrame, candidate: str, baseline: str) -> set[str]:
    """The listings for which the file shows that both wrote the same."""
    same: set[str] = set()
    # Texts are kept by listing alone, so they tell nothing where a listing comes in several languages.
    has_one_language = _languages(found).groupby(found.observations["listing"]).nunique().max() == 1
    for rows, column in (
        (frame, "candidate"),
        *([(found.outputs, "translation")] if has_one_language else []),
    ):
        new, old = (rows.loc[rows["system"] == name, ["listing", column]] for name in (candidate, baseline))
        same.update(new.merge(old)["listing"])
    return same


def _languages(found: JudgmentFile) -> pd.Series:
    """Where no listing comes in two languages, their column has been read as a field."""
    keys = {column_key(name) for name in names.LANGUAGE}
    for column in ("judged_language", *(name for name in found.fields if column_key(name) in keys)):
        if column in found.observations:
            return found.observations[column].replace("", NO_LANGUAGE)
    return pd.Series(found.target_language or NO_LANGUAGE, found.observations.index)


def _as_text(decisions: dict[str, CandidateDecision]) -> Iterator[str]:
    for name, one in decisions.items():
        yield f"{name}: {in_words(one.decision)}"
        for tag, own in one.languages.items():
            lead = (
                ""
                if own.difference is None
                else f"Difference {own.difference:+.3g}, from {own.listings:,} judged. "
            )
            yield f"  {tag}: {in_words(own.decision)}. {lead}{own.why}"
        if one.worst_rise:
            yield f"  Critical errors at worst rise by {one.worst_rise:g} in 100."
        yield ""
