"""Making a campaign in each language, and opening, pausing and closing them together."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import transaction

from accounts.audit import record
from accounts.models import User
from campaigns import lifecycle
from campaigns.access import system_names
from campaigns.assignment.preparation import IN_A_REQUEST
from campaigns.copies import free_name
from campaigns.design.drafts import Tasks, create_campaign
from campaigns.models import Annotator, Campaign, CatalogueCampaign
from campaigns.models.design import random_seed
from campaigns.team.annotators import add_annotators
from core.errors import Refusal
from core.wording import listed, numbered_if_taken
from listings.models import Catalogue, ListingSet
from translation.access import latest_runs
from web.languages import language_name
from worker.attempts import Attempt
from worker.jobs import enqueue
from worker.models import LIVE, Job

USUAL_TEAM = 3
# For each move: its function, and the states of the campaigns that it applies to.
MOVES: dict[str, tuple[Callable[[User | None, Campaign], None], tuple[str, ...]]] = {
    "open": (partial(lifecycle.open_campaign, wait=False), (Campaign.State.DRAFT, Campaign.State.PAUSED)),
    "pause": (lifecycle.pause_campaign, (Campaign.State.OPEN,)),
    "close": (lifecycle.close_campaign, (Campaign.State.OPEN, Campaign.State.PAUSED)),
}


def language_of(listing_set: ListingSet) -> str:
    return language_name(listing_set.target_language) or listing_set.name


def systems_by_language(catalogue: Catalogue) -> dict[ListingSet, list[str]]:
    return {one: [run.name for run in latest_runs(one)] for one in catalogue.published_sets}


def usual_languages(systems: Mapping[ListingSet, Collection[str]]) -> list[ListingSet]:
    """Those in which systems can be compared, or else those that have the most."""
    fewest = min(2, max(map(len, systems.values())))
    return [listing_set for listing_set, names in systems.items() if len(names) >= fewest]


def free_group_name(catalogue: Catalogue, name: str) -> str:
    return numbered_if_taken(name, set(catalogue.campaigns.values_list("name", flat=True)))


def start_campaigns(
    user: User,
    catalogue: Catalogue,
    teams: Mapping[ListingSet, int],
    systems: Collection[str],
    tasks: Tasks,
    *,
    open: bool = True,
    **settings: Any,
) -> CatalogueCampaign:
    """In every language of `teams`, with so many annotators each, or in none.

    A language that lacks one of the `systems` is judged without it. `settings` are those of
    `create_campaign`, but `baseline` is a system's name.
    """
    if not teams:
        raise Refusal("Choose at least one language.")
    known = {name for names in systems_by_language(catalogue).values() for name in names}
    if unknown := [name for name in systems if name not in known]:
        raise Refusal(f"{catalogue} has no system “{unknown[0]}”. Choose from: {', '.join(sorted(known))}.")
    parts = {part for listing_set in catalogue.published_sets for part in listing_set.parts}
    if unknown := [part for part in settings.get("judged_parts", ()) if part not in parts]:
        raise Refusal(f"{catalogue} has no part “{unknown[0]}”. Choose from: {', '.join(sorted(parts))}.")
    # One seed draws the same products in each language.
    settings.setdefault("seed", random_seed())
    with transaction.atomic():
        name = settings.pop("name", "") or free_group_name(catalogue, catalogue.name)
        group = catalogue.campaigns.create(name=name)
        for listing_set, team in teams.items():
            with _naming(listing_set):
                campaign = _draft(group, listing_set, systems, tasks, **settings)
                if team:
                    add_annotators(campaign, team)
            group.campaigns.add(campaign)
    if open:
        if are_large(group.members):
            _queue_opening(user, group, or_discard=True)
        else:
            _open_or_discard(user, group)
    return group


def _draft(
    group: CatalogueCampaign,
    listing_set: ListingSet,
    systems: Collection[str],
    tasks: Tasks,
    baseline: str = "",
    judged_parts: Sequence[str] = (),
    **settings: Any,
) -> Campaign:
    runs = {run.name: run for run in latest_runs(listing_set) if run.name in systems}
    if baseline and baseline not in runs:
        raise Refusal(f"The baseline, {baseline}, is not among its chosen systems.")
    parts = [part for part in judged_parts if part in listing_set.parts]
    if judged_parts and not parts:
        raise Refusal("It has none of the chosen parts.")
    name = free_name(listing_set.project, f"{group.name[:150]} ({language_of(listing_set)[:40]})")
    settings |= {"name": name, "baseline": runs.get(baseline), "judged_parts": parts}
    return create_campaign(listing_set, list(runs.values()), tasks, **settings)


@contextmanager
def _naming(listing_set: ListingSet) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(
            f"{language_of(listing_set)}: {refusal} No campaign was made in any language."
        ) from None


def are_large(campaigns: Iterable[Campaign]) -> bool:
    """Drawing a sample reads the whole set, and all languages share one request."""
    drafts = [campaign for campaign in campaigns if campaign.state == Campaign.State.DRAFT]
    return sum(campaign.listing_set.listing_count for campaign in drafts) > IN_A_REQUEST


def _queue_opening(user: User, group: CatalogueCampaign, *, or_discard: bool) -> None:
    arguments = {"group_id": group.pk, "or_discard": or_discard}
    enqueue("open_languages", group.catalogue.project, f"Open {group}", arguments, user=user, key=_key(group))


def opening_of(group: CatalogueCampaign) -> Job | None:
    """The job that is opening its languages, if one is."""
    return Job.objects.filter(key=_key(group), state__in=LIVE).first()


def _key(group: CatalogueCampaign) -> str:
    return f"open languages {group.pk}"


def opening_job(attempt: Attempt, group_id: int, or_discard: bool) -> dict[str, str]:
    """Drafts that the lead saved stay, whatever happens."""
    group, user = _group_of(attempt.job), attempt.job.created_by
    attempt.progress(0, 1, "Drawing the samples")
    if or_discard:
        _open_or_discard(user, group)
    else:
        _move(user, group, "open")
    return {"url": group.get_absolute_url()}


def job_inputs(job: Job) -> None:
    """For `worker.retries`."""
    _group_of(job)


def _group_of(job: Job) -> CatalogueCampaign:
    if group := CatalogueCampaign.objects.filter(pk=job.arguments["group_id"]).first():
        return group
    raise Refusal("Start the campaign again from its catalogue.")


def _open_or_discard(user: User | None, group: CatalogueCampaign) -> None:
    """Opening takes many transactions, so it is undone by hand."""
    try:
        for campaign in group.members:
            if campaign.state == Campaign.State.DRAFT:
                with _naming(campaign.listing_set):
                    lifecycle.open_campaign(user, campaign, wait=False)
    except Refusal:
        if Annotator.objects.filter(campaign__in=group.members, answer_count__gt=0).exists():
            raise Refusal(f"{group} has judgments already. Open its other languages on its page.") from None
        group.campaigns.update(published=False)
        for campaign in group.members:
            if campaign.opened_at:
                record(user, campaign.project, "deleted", f"campaign {campaign}, as another could not open")
            lifecycle.purge_campaign(campaign.pk)
        group.delete()
        raise


def move_campaigns(user: User, group: CatalogueCampaign, move: str) -> None:
    """Open, pause or close those that can be. One that refuses does not hold up the others."""
    if not any(campaign.state in MOVES[move][1] for campaign in group.members):
        raise Refusal(f"{group} has no language to {move}.")
    if opening_of(group):
        raise Refusal(f"{group} is being opened. Try again in a moment.")
    if move == "open" and are_large(group.members):
        _queue_opening(user, group, or_discard=False)
    else:
        _move(user, group, move)


def _move(user: User | None, group: CatalogueCampaign, move: str) -> None:
    act, states = MOVES[move]
    campaigns, faults = [campaign for campaign in group.members if campaign.state in states], []
    for campaign in campaigns:
        try:
            act(user, campaign)
        except Refusal as refusal:
            faults.append(f"{language_of(campaign.listing_set)}: {refusal}")
    if faults:
        others = " It worked in the other languages." if len(faults) < len(campaigns) else ""
        raise Refusal(" ".join(faults) + others)


def missing_systems(group: CatalogueCampaign) -> list[str]:
    """A sentence for each language that is judged without some of the others' systems."""
    own = {campaign: system_names(campaign) for campaign in group.members}
    everywhere = dict.fromkeys(name for names in own.values() for name in names)
    return [
        f"{language_of(campaign.listing_set)} is judged without {listed(lacking)}."
        for campaign, names in own.items()
        if (lacking := [name for name in everywhere if name not in names])
    ]
