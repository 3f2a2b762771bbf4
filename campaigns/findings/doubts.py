"""The outputs in which the checks found a wrong number, unit or term, unless annotators rejected that."""

from collections.abc import Collection

from django.db.models import QuerySet

from campaigns.findings.confirming import identity_of, outcomes_in
from campaigns.models import Candidate
from checking.findings import FACTUAL, in_context
from checking.models import StoredFinding
from checking.status import SetStatus
from listings.models import ListingSet


def doubts_of(status: SetStatus, run_ids: Collection[int]) -> dict[int, dict[int, set[str]]]:
    """The checks, by run's and listing's id. A run that has never been checked to the end is absent."""
    runs = [one for one in status.runs if one.run.pk in run_ids and one.last.basis]
    checks = [check for check in FACTUAL if check not in status.settings.off]
    found = StoredFinding.objects.filter(run__in=[one.run for one in runs], kind__in=checks)
    # Any change of the glossary has the run checked again. Its wrong sizes must not vanish meanwhile.
    found = found.exclude(run__in=[one.run for one in runs if not one.is_checked], kind="term")
    rejected = _rejected(status.settings.listing_set, found) if runs else set()
    doubts: dict[int, dict[int, set[str]]] = {one.run.pk: {} for one in runs}
    for pk, run, listing, check in found.values_list("pk", "run", "listing", "kind"):
        if pk not in rejected:
            doubts[run].setdefault(listing, set()).add(check)
    return doubts


def _rejected(listing_set: ListingSet, found: QuerySet[StoredFinding]) -> set[int]:
    identities = {identity for identity, outcome in outcomes_in(listing_set).items() if outcome == "rejected"}
    if not identities:
        return set()
    asked = Candidate.objects.filter(campaign__listing_set=listing_set, campaign__confirms_findings=True)
    answered = in_context(found.filter(listing__in=asked.values("listing")))
    return {each.pk for each in answered if identity_of(each) in identities}
