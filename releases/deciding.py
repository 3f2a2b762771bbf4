"""Closing a release's work and deciding, once."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils import timezone

from accounts.audit import record as log
from campaigns.lifecycle import close_campaign
from checking.findings import label_of
from core.errors import Refusal
from releases import regressions
from releases.access import known_errors_of
from releases.findings import Findings, findings_of, wrong_numbers
from releases.letters import tell_lead
from releases.models import Comparison, KnownError, Record, Release
from releases.results import CRITICAL_ERROR, ComparisonResult
from releases.scores import ScorePair, is_complete, pairs_of
from web.languages import language_name


def close_work(release: Release) -> None:
    for one in release.comparisons.select_related("sample", "confirming"):
        for campaign in one.campaigns:
            with suppress(Refusal):  # it has closed already, or never opened
                close_campaign(None, campaign)


def decide_release(release: Release) -> None:
    import pandas as pd

    from analytics.quality.assessment import QualityQuestion, count_flagged
    from analytics.stats.release import record
    from analytics.stats.release.rule import decide

    close_work(release)
    work = [(one, pairs_of(one), findings_of(one)) for one in release.comparisons.all()]
    frame = pd.DataFrame(rows := [row for own in work for row in _rows(*own)], columns=record.COLUMNS)
    evidence = record.evidence_in(frame)
    decisions = decide(
        evidence, record.standard_in(frame.assign(**{record.UNIT: release.unit})), language_name
    )
    for one, pairs, findings in work:
        decided = decisions[one.name].languages[one.tag]
        known, back = regressions.hold_against_list(one, findings)
        errors = Counter(label_of(each.kind) for each in findings.new.confirmed)
        result = ComparisonResult(
            **asdict(decided),
            worst_rise=decisions[one.name].worst_rise,
            sd=evidence[one.name][one.tag].sd,
            confirmed_wrong=evidence[one.name][one.tag].confirmed_wrong,
            confirmed_mended=findings.mended,
            flagged_annotators=count_flagged(one.sample, QualityQuestion().compute(one.sample))
            if one.sample
            else 0,
            new_findings=len(findings.new.found),
            errors=dict(errors + Counter({CRITICAL_ERROR: decided.new_critical})),
            known_errors=known,
            known_back=len(back),
            regressions=tuple(regressions.worst(one, pairs, findings, back)),
        )
        one.result = asdict(result)
    listed = set(known_errors_of(release.programme).values_list("tag", "source", "text"))
    found: dict[tuple[str, str, str], KnownError] = {}
    for one, pairs, findings in work:
        for error in regressions.errors_to_list(one, pairs, findings):
            found.setdefault((error.tag, error.source, error.text), error)
    with transaction.atomic():
        judging = Release.objects.filter(pk=release.pk, state=Release.State.JUDGING)
        if judging.update(state=Release.State.DECIDED, decided_at=timezone.now()):
            Record.objects.create(
                release=release, rows=[[row[name] for name in record.COLUMNS] for row in rows]
            )
            Comparison.objects.bulk_update([one for one, _, _ in work], ["result"])
            KnownError.objects.bulk_create(error for key, error in found.items() if key not in listed)
            log(None, release.programme.project, "decided", release.title)
            tell_lead(release)
    release.refresh_from_db()


def _rows(one: Comparison, pairs: list[ScorePair], findings: Findings) -> list[dict[str, Any]]:
    """In the columns of `analytics.stats.release.record`."""
    from analytics.stats.release.record import BASELINE, CANDIDATE

    release, criterion = one.release, one.release.criterion
    shared = {
        "language": one.tag,
        "candidate": one.name,
        "baseline": one.baseline_name,
        **dict.fromkeys(("side", "system", "annotator", "listing", "document"), ""),
        **dict.fromkeys(("score", "critical")),
        "changed": one.changed if one.candidate else None,
        "complete": int(is_complete(one, pairs, findings)),
        **wrong_numbers(findings),
        "margin": release.margin,
        "critical_margin": release.critical_margin,
        "together": int(release.together),
        "these_annotators": int(release.these_annotators),
        "minimum": criterion.minimum,
        "maximum": criterion.maximum,
        "lower_is_better": int(criterion.lower_is_better),
        "simulated": int(release.simulated),
    }
    return [
        shared
        | {"annotator": f"{one.tag} {pair.annotator}", "listing": pair.key, "document": pair.document}
        | {"side": side, "system": system, "score": score, "critical": int(is_critical)}
        for pair in pairs
        for side, system, score, is_critical in (
            (BASELINE, one.baseline_name, pair.before, pair.critical_before),
            (CANDIDATE, one.name, pair.after, pair.critical_after),
        )
    ] or [shared]
