"""Handing a release's work to its people: the random samples, and after them the findings."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from campaigns.copies import free_name
from campaigns.design.drafts import create_campaign
from campaigns.design.sample import ALL_SEEN, Sample, shuffled_set
from campaigns.findings.confirming import identity_of, open_confirming
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.models import Campaign, Candidate
from core.errors import Refusal
from people.engagements import assign
from releases.changes import change_of, digest_of
from releases.drafts import tries_before
from releases.findings import findings_of, to_confirm, unchecked
from releases.models import Comparison, Language, Release
from releases.status import is_done
from translation.models import Run
from worker.results import digest


def open_sample(one: Comparison) -> None:
    """It can be called again after an interruption."""
    if one.candidate and one.changed:
        one.digest = digest_of(one.candidate)
        one.earlier_tries = tries_before(one)
        campaign = one.sample or _draft(one, one.candidate)
        if campaign.state == Campaign.State.DRAFT:
            sample = _draw(one, one.candidate, campaign)
            campaign.sample_size = sample.size_of(sample.compared)
            campaign.save(update_fields=["sample_size"])
            # With no user, so that the lead is told about the release and not about each of its campaigns.
            open_campaign(None, campaign, sample=sample)
    with transaction.atomic():
        _hold(one)
        if one.sample:
            _staff(one, one.sample)
        one.is_sampled = True
        one.save(update_fields=["is_sampled", "sample_size", "digest", "earlier_tries"])


def _hold(one: Comparison) -> None:
    """Cancelling waits for this transaction, and so finds what it writes."""
    if not Release.objects.filter(pk=one.release_id, state=Release.State.JUDGING).update(problem=""):
        raise Refusal("The release has been cancelled.")


def _name(one: Comparison, work: str) -> str:
    """Annotators read it, so it names no system."""
    release = one.release
    names = list(dict.fromkeys(release.comparisons.values_list("name", flat=True)))
    part = f", part {names.index(one.name) + 1}" if names[1:] else ""
    return f"{release.programme.name[:100]}, release {release.number}: {one.language}{work}{part}"


@transaction.atomic
def _draft(one: Comparison, candidate: Run) -> Campaign:
    _hold(one)
    release = one.release
    one.sample = create_campaign(
        one.listing_set,
        [one.baseline, candidate],
        {release.protocol: {}},
        name=free_name(one.listing_set.project, _name(one, "")),
        seed=int(digest([release.seed, one.name, one.tag])[:7], 16),
        baseline=one.baseline,
        overlap=False,
        these_annotators=release.these_annotators,
        instructions=release.programme.instructions,
        simulated=release.simulated,
    )
    one.save(update_fields=["sample"])
    return one.sample


def _draw(one: Comparison, candidate: Run, campaign: Campaign) -> Sample:
    """Of a product or document, the parts that did not change are only shown."""
    changed, sample = change_of(one.baseline, candidate).listing_ids, shuffled_set(campaign)
    stretches = {pk: own.without(set(own.asked) - changed) for pk, own in sample.stretches.items()}
    ids = [pk for pk in sample.compared if (stretches[pk].asked if stretches else pk in changed)]
    if not ids:
        raise Refusal(f"{one.language}: {ALL_SEEN}")
    sample = replace(sample, stretches=stretches)
    differing = len(sample.listings_in(ids))
    units = set(list(dict.fromkeys(sample.documents.get(pk, pk) for pk in ids))[: one.sample_size])
    one.sample_size = len(units)
    return replace(
        sample,
        compared=[pk for pk in ids if sample.documents.get(pk, pk) in units],
        identical=sample.identical + sample.differing - differing,
        differing=differing,
    )


def _staff(one: Comparison, campaign: Campaign) -> None:
    """With nobody left, the campaign says that it lacks annotators."""
    language = Language.objects.filter(programme=one.release.programme, tag=one.tag).first()
    deadline = one.release.deadline
    if language and (team := language.team) and campaign.is_running:
        is_ahead = deadline and deadline >= timezone.localdate()
        assign(None, {campaign: team}, deadline if is_ahead else None, telling=False)


def _blind_work(one: Comparison) -> list[Campaign]:
    """The samples that its findings would tell of: those in its language, and its people's in any other."""
    people = Language.objects.filter(programme=one.release.programme_id, tag=one.tag).values("people")
    theirs = Q(tag=one.tag) | Q(sample__annotators__engagement__person__in=people)
    samples = one.release.comparisons.filter(theirs).values("sample")
    return list(Campaign.objects.filter(pk__in=samples, published=True))


def are_findings_due(one: Comparison) -> bool:
    """Once all the release's samples are drawn. Whoever has seen a finding is no longer blind."""
    return not one.is_checked and not unchecked(one) and all(map(is_done, _blind_work(one)))


def _to_ask(one: Comparison) -> list[Any]:
    """Not those that were answered before, nor the baseline's that another candidate has brought up."""
    others = one.release.comparisons.filter(tag=one.tag, confirming__published=True).values("confirming")
    asked = {
        each.finding["identity"] for each in Candidate.objects.filter(campaign__in=others) if each.finding
    }
    found = to_confirm(one, findings_of(one))
    return [each for each in found if each.run_id != one.baseline_id or identity_of(each) not in asked]


def open_findings(one: Comparison) -> None:
    unanswered = _to_ask(one)
    # Otherwise an exclusion would hand their listings out again.
    for campaign in _blind_work(one) if unanswered else ():
        with suppress(Refusal):  # it has closed already
            close_campaign(None, campaign)
    with transaction.atomic():
        _hold(one)
        if unanswered:
            one.confirming = open_confirming(None, one.listing_set, unanswered, _name(one, " findings"))
            Campaign.objects.filter(pk=one.confirming.pk).update(simulated=one.release.simulated)
            _staff(one, one.confirming)
        one.is_checked = True
        one.save(update_fields=["is_checked", "confirming"])
