"""What the checks hold against a campaign's systems, above all a winner that no annotator has flagged."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from django.db.models import Q

from analytics.stats.results import CriterionResult
from campaigns.access import pinned_runs
from campaigns.findings.doubts import Doubts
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
    victories = [(won, p.b if won == p.a else p.a) for p in result.pairs if (won := p.better or p.favoured)]
    if not victories:
        return None
    listing_set, pinned = campaign.listing_set, {run.name: run for run in pinned_runs(campaign)}
    status, runs = kept_checked(listing_set), {name: run.pk for name, run in pinned.items()}
    doubts, known = Doubts(status), {one.run.pk for one in status.runs if one.last.basis}
    later = _added_later(campaign)
    flagged = cache(lambda: _flagged(campaign))

    @cache
    def found_in(name: str) -> dict[int, set[str]]:
        """The checks, by listing."""
        found: dict[int, set[str]] = {}
        for listing, check in doubts.of(runs[name]):
            if listing not in later:
                found.setdefault(listing, set()).add(check)
        return found

    @cache
    def untranslated_by(name: str) -> set[int]:
        if pinned[name].output_count >= listing_set.listing_count:
            return set()
        rest = listing_set.listings.exclude(pk__in=pinned[name].outputs.values("listing"))
        return set(rest.values_list("pk", flat=True))

    def found_beside(name: str, other: str) -> dict[int, set[str]]:
        """A system that translates only titles cannot get a description wrong."""
        return {pk: checks for pk, checks in found_in(name).items() if pk not in untranslated_by(other)}

    for winner, rival in victories:
        if not {runs.get(winner), runs.get(rival)} <= known:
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
    doubts, later = Doubts(kept_checked(campaign.listing_set)), _added_later(campaign)
    wrong = {
        run: {listing for listing, check in doubts.of(run.pk) if check in QUANTITIES} - later
        for run in pinned_runs(campaign)
    }
    return Counter({run: len(listings) for run, listings in wrong.items() if listings})


def _added_later(campaign: Campaign) -> set[int]:
    later = campaign.listing_set.listings.filter(position__gte=campaign.set_size)
    return set(later.values_list("pk", flat=True))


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
