"""Writing a campaign's candidates and quotas, in short transactions. Writing them again changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import F, Sum

from campaigns.assignment.quotas import raise_quotas
from campaigns.design.drafts import protocol_of
from campaigns.design.sample import Sample, current_sample
from campaigns.design.stretches import scaled
from campaigns.design.workload import entries, quotas_for, screens_for
from campaigns.models import Campaign, Candidate, Quota, Task
from core.errors import Refusal
from listings.models import Listing
from listings.sets import CHUNK
from worker.attempts import Attempt
from worker.bulk import renew_plans
from worker.jobs import enqueue
from worker.models import LIVE, Job

# A request prepares this many listings, which annotators can begin on. A job prepares the rest.
IN_A_REQUEST = 2000


@dataclass
class QuotaTally:
    """What has been written so far."""

    total: int
    done: int = 0
    listings: Counter[Task] = field(default_factory=Counter)
    places: Counter[Task] = field(default_factory=Counter)
    screens: Counter[Task] = field(default_factory=Counter)
    # Sums of `Quota.length`: the first two over all places, and the third once for each listing or stretch.
    length: Counter[Task] = field(default_factory=Counter)
    squared_length: Counter[Task] = field(default_factory=Counter)
    sample_length: Counter[Task] = field(default_factory=Counter)
    sample_size: Counter[Task] = field(default_factory=Counter)

    def add(self, task: Task, quotas: list[Quota], screens: int, size: int) -> None:
        """`quotas` are those of one listing or stretch."""
        places = sum(quota.places for quota in quotas)
        self.listings[task] += 1
        self.places[task] += places
        self.screens[task] += places * screens
        self.length[task] += places * quotas[0].length
        self.squared_length[task] += places * quotas[0].length ** 2
        self.sample_length[task] += quotas[0].length
        self.sample_size[task] += size

    @property
    def complete(self) -> bool:
        return self.done >= self.total


def write_quotas(campaign: Campaign, sample: Sample, lock: Callable[[], object]) -> Iterator[QuotaTally]:
    """Yields after each transaction. `lock` begins it, and raises if the campaign has changed meanwhile."""
    protocols = {task: protocol_of(task) for task in campaign.tasks.all()}
    by_sample: dict[tuple[int, ...], list[Task]] = defaultdict(list)
    for task, protocol in protocols.items():
        by_sample[tuple(sample.of(protocol))].append(task)
    tally = QuotaTally(max(map(len, by_sample)))
    for start in range(0, max(1, tally.total), chunk := scaled(campaign, CHUNK)):
        candidates, quotas = [], []
        for ids, tasks in by_sample.items():
            for entry in next(entries(campaign, ids, None, sample.stretches, start), []):
                candidates += entry.candidates
                for task in tasks:
                    if (screens := screens_for(campaign, protocols[task], entry)) is not None:
                        quotas += (wanted := quotas_for(campaign, task, entry, len(ids)))
                        tally.add(task, wanted, screens, sample.size_of([entry.listing.pk]))
        with transaction.atomic():
            lock()
            if campaign.extended_at:
                _raise_quotas(campaign, quotas)
            Candidate.objects.bulk_create(candidates, ignore_conflicts=True)
            Quota.objects.bulk_create(quotas, ignore_conflicts=True)
        tally.done = min(start + chunk, tally.total)
        yield tally


def _raise_quotas(campaign: Campaign, quotas: list[Quota]) -> None:
    wanted = {_identity(quota): quota.places for quota in quotas}
    stored = Quota.objects.filter(
        task__in={quota.task_id for quota in quotas}, listing__in={quota.listing_id for quota in quotas}
    )
    higher = {
        quota.pk: wanted[_identity(quota)]
        for quota in stored
        if wanted.get(_identity(quota), 0) > quota.places
    }
    raise_quotas(campaign, higher)


def _identity(quota: Quota) -> tuple[int, int, int, str]:
    return quota.task_id, quota.listing_id, quota.round, quota.arm


def save_counts(campaign: Campaign, sample: Sample, tally: QuotaTally) -> None:
    """The tasks' totals, which shares follow from. They are estimates until all is written."""
    for task in campaign.tasks.all():
        scale = max(1.0, len(sample.of(protocol_of(task))) / max(1, tally.done))
        totals = {
            "place_count": round(tally.places[task] * scale),
            "length": round(tally.length[task] * scale),
        }
        if tally.complete and campaign.extended_at:
            # Growing never lowers a quota, so the stored ones may have more places than were tallied.
            totals = task.quotas.filter(round=F("task__round")).aggregate(
                place_count=Sum("places", default=0), length=Sum(F("places") * F("length"), default=0)
            )
        Task.objects.filter(pk=task.pk).update(
            screen_count=round(tally.screens[task] * scale),
            unit_length=tally.sample_length[task] / max(1, tally.sample_size[task]) or 1,
            last_length=tally.squared_length[task] / max(1, tally.length[task]) or 1,
            **totals,
        )


def lock_preparing(campaign: Campaign) -> None:
    running = [Campaign.State.OPEN, Campaign.State.PAUSED]
    unchanged = Campaign.objects.filter(pk=campaign.pk, state__in=running, extended_at=campaign.extended_at)
    if not unchanged.filter(preparing=True).update(preparing=True):
        raise Refusal(f"{campaign} has been closed or changed meanwhile. Look at it again.")


def finish_preparing(campaign: Campaign, sample: Sample, tally: QuotaTally) -> None:
    renew_plans(Quota, Candidate, Listing)
    with transaction.atomic():
        lock_preparing(campaign)
        save_counts(campaign, sample, tally)
        Campaign.objects.filter(pk=campaign.pk).update(preparing=False, revision=F("revision") + 1)
    campaign.refresh_from_db()


def queue_preparation(campaign: Campaign) -> Job:
    label, arguments = f"Prepare {campaign}", {"campaign_id": campaign.pk}
    return enqueue("prepare_campaign", campaign.project, label, arguments, key=_key(campaign))


def preparation_of(campaign: Campaign) -> Job | None:
    """The job that is writing the rest of its quotas, if one is."""
    return Job.objects.filter(key=_key(campaign), state__in=LIVE).first() if campaign.preparing else None


def _key(campaign: Campaign) -> str:
    return f"prepare campaign {campaign.pk}"


def prepare_job(attempt: Attempt, campaign_id: int) -> dict[str, str] | None:
    campaign = Campaign.objects.filter(pk=campaign_id, published=True).first()
    if campaign is None:
        return None
    result = {"url": campaign.get_absolute_url()}
    if not (campaign.preparing and campaign.is_running):
        return result
    sample = current_sample(campaign)
    for tally in write_quotas(campaign, sample, lambda: lock_preparing(campaign)):
        message = f"Preparing {campaign.quota_word} {tally.done:,} of {tally.total:,}"
        attempt.progress(tally.done, tally.total, message)
    finish_preparing(campaign, sample, tally)
    return result
