"""What the checks find only in a candidate or only in the baseline, and what people said of it."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Exists, OuterRef, Q

from campaigns.findings.confirming import identity_of, outcomes_in
from checking.findings import FACTUAL, in_context
from checking.status import RunStatus, kept_checked
from releases.changes import change_of
from releases.models import Comparison
from translation.models import Run

# Once confirmed, these are critical errors.
CRITICAL_CHECKS = ("number", "unit")
# For one candidate in one language, people confirm at most so many, and as many of the baseline's.
MOST_FINDINGS = 200


@dataclass(frozen=True)
class OwnFindings:
    """Those of one run that the other lacks. Each is a row of `in_context`, and the gravest come first."""

    found: list[Any] = field(default_factory=list)
    unanswered: list[Any] = field(default_factory=list)
    confirmed: list[Any] = field(default_factory=list)
    rejected: list[Any] = field(default_factory=list)

    @property
    def standing(self) -> list[Any]:
        rejected = {each.pk for each in self.rejected}
        return [each for each in self.found if each.pk not in rejected]

    @property
    def wrong_products(self) -> set[str | int]:
        """Those with a confirmed wrong number or unit."""
        return products_with(critical(self.confirmed))


@dataclass(frozen=True)
class Findings:
    """On the listings that changed."""

    new: OwnFindings = field(default_factory=OwnFindings)  # the candidate's
    gone: OwnFindings = field(default_factory=OwnFindings)  # the baseline's

    @property
    def mended(self) -> int:
        return len(self.gone.wrong_products - self.new.wrong_products)


def unchecked(one: Comparison) -> list[RunStatus]:
    """Its runs that the checks have yet to read. A job is queued for them."""
    ids = (one.baseline_id, one.candidate_id) if one.changed else ()
    runs = kept_checked(one.listing_set).runs if ids else []
    return [status for status in runs if status.run.pk in ids and not status.is_checked]


def findings_of(one: Comparison) -> Findings:
    if not one.candidate or not one.changed or unchecked(one):
        return Findings()
    changed, outcomes = change_of(one.baseline, one.candidate).listing_ids, outcomes_in(one.listing_set)

    def own(run: Run, other: Run) -> OwnFindings:
        found = _only_in(run, other, changed)
        # People may be asked about only the first, which must stand for the rest.
        random.Random(one.release.seed).shuffle(found)
        found.sort(key=lambda each: (each.kind not in CRITICAL_CHECKS, each.kind not in FACTUAL))
        said = [(each, outcomes.get(identity_of(each))) for each in found]
        # A tie between people settles nothing, so it must not clear a run.
        unanswered, confirmed, rejected = (
            [each for each, answer in said if answer in answers]
            for answers in ((None, "disputed"), ("confirmed",), ("rejected",))
        )
        return OwnFindings(found, unanswered, confirmed, rejected)

    return Findings(own(one.candidate, one.baseline), own(one.baseline, one.candidate))


def _only_in(run: Run, other: Run, listing_ids: set[int]) -> list[Any]:
    alike = other.findings.filter(
        # A false alarm about a number must not hide that the other run gets that number wrong.
        ~Q(kind__in=CRITICAL_CHECKS) | Q(wording=OuterRef("wording")),
        listing=OuterRef("listing"),
        subject=OuterRef("subject"),
    )
    found = in_context(run.findings.exclude(Exists(alike)))
    return [each for each in found.iterator() if each.listing_id in listing_ids]


def to_confirm(one: Comparison, findings: Findings) -> list[Any]:
    """The baseline's wrong numbers and units matter only where the candidate's could pass the tolerance."""
    doubtful = products_with(critical(findings.new.standing))
    before = (
        findings.gone.unanswered if len(doubtful) >= one.release.critical_margin / 100 * one.changed else []
    )
    return findings.new.unanswered[:MOST_FINDINGS] + critical(before)[:MOST_FINDINGS]


def critical(findings: Iterable[Any]) -> list[Any]:
    return [each for each in findings if each.kind in CRITICAL_CHECKS]


def lesser(findings: Iterable[Any]) -> list[Any]:
    return [each for each in findings if each.kind not in CRITICAL_CHECKS]


def wrong_numbers(findings: Findings) -> dict[str, int]:
    """Products with a wrong number or unit, under the names that `Evidence` has for them."""
    from analytics.stats.release.standard import share_between

    sides = findings.new, findings.gone
    wrong, before = findings.new.wrong_products, findings.gone.wrong_products
    unanswered = products_with(critical(findings.new.unanswered)) - wrong
    unanswered_before = products_with(critical(findings.gone.unanswered)) - before
    (yes, no), answers_before = ((len(critical(own.confirmed)), len(critical(own.rejected))) for own in sides)
    least, most = (round(share * len(unanswered_before)) for share in share_between(*answers_before))
    # A product that is wrong in both has got neither better nor worse.
    return {
        "confirmed_wrong": len(wrong - before),
        "likely_wrong": round((yes / (yes + no) if no else 1) * len(unanswered)),
        "least_wrong_before": findings.mended + least,
        "most_wrong_before": findings.mended + most,
    }


def products_with(findings: Iterable[Any]) -> set[str | int]:
    """Or documents, or else listings."""
    return {each.listing.document or each.listing_id for each in findings}
