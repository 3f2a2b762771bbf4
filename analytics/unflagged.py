"""What the checks hold against a campaign's systems, above all a winner that no annotator has flagged."""

from collections import Counter
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from django.db.models import Q

from analytics.stats.results import CriterionResult
from campaigns.access import pinned_runs
from campaigns.findings.doubts import doubts_of
from campaigns.models import Campaign
from campaigns.records import COUNTED, wholes_of
from checking.findings import FACTUAL, QUANTITIES
from checking.status import kept_checked
from core.wording import listed
from exchange.judgments.remarks import critical_remarks
from translation.models import Run


class Unflagged(NamedTuple):
    run_id: int  # the winner's
    sentence: str
    in_brief: str


def unflagged_findings(campaign: Campaign, result: CriterionResult) -> str:
    found = unflagged_of(campaign, result)
    return found.sentence if found else ""


def unflagged_of(campaign: Campaign, result: CriterionResult) -> Unflagged | None:
    """Of the first winner that has more of them than its rival."""
    # A system that only these annotators favour is announced too.
    victories = [(won, p.other_than(won)) for p in result.pairs if (won := p.better or p.favoured)]
    if not victories:
        return None
    listing_set, pinned = campaign.listing_set, {run.name: run for run in pinned_runs(campaign)}
    runs = {name: run.pk for name, run in pinned.items()}
    doubts = _doubts(campaign, runs.values())
    flagged = cache(lambda: _flagged(campaign))

    @cache
    def untranslated_by(name: str) -> set[int]:
        if pinned[name].output_count >= listing_set.listing_count:
            return set()
        rest = listing_set.listings.exclude(pk__in=pinned[name].outputs.values("listing"))
        return set(rest.values_list("pk", flat=True))

    def found_beside(name: str, other: str) -> dict[int, set[str]]:
        """A system that translates only titles cannot get a description wrong."""
        return {pk: checks for pk, checks in doubts[runs[name]].items() if pk not in untranslated_by(other)}

    for winner, rival in victories:
        if not {runs.get(winner), runs.get(rival)} <= doubts.keys():
            continue
        own, theirs = found_beside(winner, rival), len(found_beside(rival, winner))
        if len(own) <= theirs:
            continue
        if (unflagged := sum((listing, runs[winner]) not in flagged() for listing in own)) > theirs:
            checks = listed([check for check in FACTUAL if any(check in one for one in own.values())], "or")
            which = "them" if unflagged == len(own) else f"{unflagged:,} of {winner}'s"
            found = f"found a wrong {checks} in {len(own):,} of {winner}'s outputs"
            return Unflagged(
                runs[winner],
                f"But the automatic checks {found} and in {theirs:,} of {rival}'s, and no annotator of this "
                f"campaign flagged {which}.",
                f"Automatic checks {found}, and in {theirs:,} of {rival}'s.",
            )
    return None


def wrong_numbers_of(campaign: Campaign) -> Counter[Run]:
    """How many outputs have a wrong number or unit, for each of its runs that has any."""
    runs = {run.pk: run for run in pinned_runs(campaign)}
    doubts = _doubts(campaign, runs)
    return Counter(
        run
        for pk, run in runs.items()
        for checks in doubts.get(pk, {}).values()
        if checks.intersection(QUANTITIES)
    )


def _doubts(campaign: Campaign, run_ids: Collection[int]) -> dict[int, dict[int, set[str]]]:
    """`doubts_of` these runs, without the listings that the set has gained since the campaign drew on it."""
    listings = campaign.listing_set.listings
    later = set(listings.filter(position__gte=campaign.set_size).values_list("pk", flat=True))
    return {
        run: {listing: checks for listing, checks in found.items() if listing not in later}
        for run, found in doubts_of(kept_checked(campaign.listing_set), run_ids).items()
    }


def _flagged(campaign: Campaign) -> set[tuple[int, int]]:
    """Each listing and run with a critical error. A flag on a whole product covers its parts."""
    remarks = list(critical_remarks(campaign, Q(status=COUNTED)))
    if not remarks:
        return set()
    writers = campaign.candidates.only("run_ids").in_bulk({pk for one in remarks for pk in one.critical})
    wholes = {task.pk: wholes_of(campaign, task.criteria[0].name) for task in campaign.tasks.all()}
    return {
        (listing, run)
        for one in remarks
        for listing in wholes[one.task].get(one.listing, [one.listing])
        for candidate in one.critical
        for run in writers[candidate].run_ids
    }
