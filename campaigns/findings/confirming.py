"""Campaigns that only confirm findings. Each finding is a candidate of its own, and so gets a screen."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from accounts.audit import record
from accounts.models import User
from campaigns.access import pinned_runs
from campaigns.copies import free_name
from campaigns.models import Campaign, CampaignRun, Candidate, Mark, Quota
from campaigns.protocols.confirmation import CONFIRMATION, CONFIRMED, Confirmation
from campaigns.records import COUNTED, status_of
from campaigns.team.annotators import add_annotators
from checking.findings import FindingSelection
from core.errors import Refusal
from listings.models import ListingSet
from translation.models import Run
from worker.results import digest

# They are all written in one request and one transaction, which must stay short.
MOST_FINDINGS = 2_000
OUTCOMES = ("confirmed", "rejected", "disputed", "open")


def _as_asked(finding: Any) -> dict[str, Any]:
    """For `Candidate.finding`."""
    return {
        "check": finding.kind,
        "wording": finding.wording,
        "source_spans": finding.source_spans,
        "output_spans": finding.output_spans,
    }


def identity_of(finding: Any) -> str:
    """Of a row of `FindingSelection.in_context`. It stays after checking again, and for the same text."""
    return digest([finding.listing_id, finding.text, finding.html, _as_asked(finding)])


def start_confirming(user: User, selection: FindingSelection, annotators: int = 1) -> Campaign:
    """An open campaign. There is nothing to plan, so it is never a draft."""
    selection.require_checked()
    listing_set = selection.status.settings.listing_set
    findings = list(selection.in_context[: MOST_FINDINGS + 1])
    if not findings:
        raise Refusal("There are no such findings to confirm.")
    if len(findings) > MOST_FINDINGS:
        raise Refusal(f"A campaign confirms at most {MOST_FINDINGS:,} findings. Choose one system or check.")
    return open_confirming(user, listing_set, findings, f"Findings in {listing_set}", annotators)


def open_confirming(
    user: User | None, listing_set: ListingSet, findings: Sequence[Any], name: str, annotators: int = 0
) -> Campaign:
    """`findings` are rows of `FindingSelection.in_context`."""
    campaign = Campaign(
        project=listing_set.project,
        listing_set=listing_set,
        name=free_name(listing_set.project, name[:200]),
        confirms_findings=True,
        overlap=False,
        state=Campaign.State.OPEN,
        opened_at=timezone.now(),
        opened_by=user,
    )
    candidates = _candidates(campaign, findings)
    listing_ids = list(dict.fromkeys(one.listing_id for one in candidates))
    random.Random(campaign.seed).shuffle(listing_ids)
    campaign.planned_listings = len(listing_ids)
    run_ids, protocol = {one.run_id for one in findings}, Confirmation({})
    with transaction.atomic():
        unchanged = ListingSet.objects.filter(
            pk=listing_set.pk, published=True, revision=listing_set.revision
        )
        runs = Run.objects.filter(pk__in=run_ids, published=True).select_for_update(no_key=True)
        if not unchanged.update(frozen=True) or len(runs) < len(run_ids):
            raise Refusal(f"{listing_set} was changed just now. Look at its findings again.")
        campaign.save()
        CampaignRun.objects.bulk_create(CampaignRun(campaign=campaign, run=run) for run in runs)
        task = campaign.tasks.create(
            position=0,
            protocol=CONFIRMATION,
            label=protocol.label,
            stored_criteria=[asdict(criterion) for criterion in protocol.criteria()],
            place_count=len(listing_ids),
            length=len(listing_ids),
            screen_count=len(candidates),
        )
        Candidate.objects.bulk_create(candidates)
        Quota.objects.bulk_create(
            Quota(task=task, listing_id=pk, places=1, order=order) for order, pk in enumerate(listing_ids)
        )
        if annotators:
            add_annotators(campaign, annotators)
        record(user, campaign.project, "opened", f"campaign {campaign}")
    return campaign


def _candidates(campaign: Campaign, findings: Iterable[Any]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    numbers = Counter[int]()
    for one in findings:
        if (identity := identity_of(one)) not in found:
            found[identity] = Candidate(
                campaign=campaign,
                listing_id=one.listing_id,
                number=numbers[one.listing_id],
                text=one.text,
                html=one.html,
                run_ids=[],
                finding=_as_asked(one) | {"identity": identity},
            )
            numbers[one.listing_id] += 1
        found[identity].run_ids.append(one.run_id)
    return list(found.values())


def outcomes_of(candidates: QuerySet[Candidate]) -> dict[str, str]:
    """By identity, what most of the answers that count say. Findings without any are absent."""
    marks = Mark.objects.filter(candidate__in=candidates).annotate(status=status_of("judgment__"))
    votes = marks.filter(status=COUNTED).values_list("candidate").order_by()
    leads: dict[str, int] = defaultdict(int)
    counted = list(votes.annotate(yes=Count("id", filter=Q(value=CONFIRMED)), all=Count("id")))
    findings: dict[int, Any] = dict(candidates.values_list("id", "finding")) if counted else {}
    for pk, yes, everyone in counted:
        leads[findings[pk]["identity"]] += yes - (everyone - yes)
    return {
        identity: "disputed" if not lead else "confirmed" if lead > 0 else "rejected"
        for identity, lead in leads.items()
    }


def outcomes_in(listing_set: ListingSet) -> dict[str, str]:
    """Of all the campaigns that confirm the set's findings."""
    campaigns = list(listing_set.campaigns.filter(published=True, confirms_findings=True))
    return outcomes_of(Candidate.objects.filter(campaign__in=campaigns)) if campaigns else {}


@dataclass(frozen=True)
class Confirmations:
    run: Run
    check: str
    confirmed: int
    rejected: int
    disputed: int
    open: int


def require_confirming(campaign: Campaign) -> None:
    if not campaign.confirms_findings:
        raise Refusal(f"{campaign} does not confirm findings. See its results instead.")


def confirmations_of(campaign: Campaign) -> list[Confirmations]:
    """By system and check."""
    require_confirming(campaign)
    outcomes = outcomes_of(campaign.candidates.all())
    counts: dict[int, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    asked: Iterable[Any] = campaign.candidates.values_list("finding", "run_ids")
    for finding, run_ids in asked:
        for pk in run_ids:
            counts[pk][finding["check"]][outcomes.get(finding["identity"], "open")] += 1
    return [
        Confirmations(run, check, *(own[outcome] for outcome in OUTCOMES))
        for run in pinned_runs(campaign)
        for check, own in sorted(counts[run.pk].items())
    ]
