"""Setting a campaign up, and changing what may still change."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction

from campaigns.access import require_sample
from campaigns.design.expected_answers import keep_answers_that_fit
from campaigns.models import Arm, Campaign, CampaignRun, Candidate, Quota, Task
from campaigns.protocols import PROTOCOLS, configure
from campaigns.protocols.base import Protocol
from campaigns.protocols.confirmation import CONFIRMATION, Confirmation
from core.errors import Refusal
from core.limits import MOST_RUNS
from core.plans import LOOKS, require_possible
from listings.models import ListingSet
from scoring.run_scores import UPLOADED
from translation.metrics import load
from translation.models import Run

# What is judged, and by how many, is fixed at opening. These settings may change until the campaign closes.
OPEN_SETTINGS = ("name", "baseline", "instructions", "language", "check_rate")
DRAFT_SETTINGS = (
    "sample_size", "seed", "annotators_per_listing", "overlap", "picture_arms", "show_context", "stopping",
    "deciding_task", "difference", "spread_from", "these_annotators", "judge_identical", "consent",
    "questionnaire", "pass_mark", "judge_seen", "whole_documents", "judged_parts", "compare_wholes",
    "assisted_by",
)  # fmt: skip
MOST_ASSISTING = 8
FEWEST_FOR_LOOKS = 10
TOO_FEW_FOR_LOOKS = f"Stopping early takes {LOOKS} looks, so its sample must be at least {FEWEST_FOR_LOOKS}."

# Protocol name to options, in the order that annotators meet them.
Tasks = Mapping[str, Mapping[str, Any]]


def protocol_of(task: Task) -> Protocol:
    # Only findings can start a confirmation, so it is not among those that a lead chooses from.
    kind = Confirmation if task.protocol == CONFIRMATION else PROTOCOLS[task.protocol]
    return kind(task.options)


def arms_of(campaign: Campaign) -> list[str]:
    return Arm.values if campaign.picture_arms else [""]


def deciding_protocol(campaign: Campaign, names: Sequence[str]) -> str:
    """Of the protocols of a campaign's tasks, the one that it is planned for and, if it stops early, by."""
    if campaign.deciding_task in names:
        return campaign.deciding_task
    return next((name for name in names if name in PROTOCOLS and PROTOCOLS[name].screen_size), names[0])


def deciding_task_of(campaign: Campaign) -> Task:
    tasks = {task.protocol: task for task in campaign.tasks.all()}
    return tasks[deciding_protocol(campaign, list(tasks))]


@transaction.atomic
def create_campaign(listing_set: ListingSet, runs: Sequence[Run], tasks: Tasks, **settings: Any) -> Campaign:
    """A draft. `settings` are fields of Campaign."""
    settings.setdefault("whole_documents", listing_set.document_count > 0)
    campaign = Campaign(project=listing_set.project, listing_set=listing_set, **settings)
    campaign.name = campaign.name or listing_set.name
    _save_draft(campaign, runs, tasks)
    return campaign


@transaction.atomic
def edit_campaign(
    campaign: Campaign, runs: Sequence[Run] | None = None, tasks: Tasks | None = None, **settings: Any
) -> None:
    """Change the given things, and leave the rest."""
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update())
    changed = {name: value for name, value in settings.items() if value != getattr(campaign, name)}
    is_draft = campaign.state == Campaign.State.DRAFT
    if not is_draft and (runs is not None or tasks is not None or set(changed) - set(OPEN_SETTINGS)):
        raise Refusal(
            "Once a campaign has opened, only its name, baseline, instructions, language and check rate can "
            f"change. Extend it for more {campaign.unit}s, more annotators on each, or another system."
        )
    if changed.keys() & {"baseline", "check_rate"}:
        require_sample(campaign, "baseline or attention checks")
    if not is_draft and "baseline" in changed:
        if campaign.stopping != Campaign.Stopping.FIXED:
            raise Refusal(
                "A sequential plan decides only the pairs that it began with, so its baseline is fixed."
            )
        _check_baseline(changed["baseline"], [entry.run for entry in campaign.campaign_runs.all()])
        changed |= {"baseline_named_late": True, "revision": campaign.revision + 1}
    for name, value in changed.items():
        setattr(campaign, name, value)
    if not is_draft:
        campaign.save(update_fields=list(changed))
        return
    # An opening that was interrupted may have left work that was planned for the old settings.
    Quota.objects.filter(task__campaign=campaign).delete()
    Candidate.objects.filter(campaign=campaign).delete()
    campaign.revision += 1
    _save_draft(
        campaign,
        [entry.run for entry in campaign.campaign_runs.all()] if runs is None else runs,
        {task.protocol: task.options for task in campaign.tasks.all()} if tasks is None else tasks,
    )


def _save_draft(campaign: Campaign, runs: Sequence[Run], tasks: Tasks) -> None:
    protocols = {name: configure(name, options) for name, options in tasks.items()}
    runs = list(set(runs)) if any(protocol.screen_size for protocol in protocols.values()) else []
    campaign.picture_arms |= any(protocol.studies_pictures for protocol in protocols.values())
    settle_documents(campaign, list(protocols.values()))
    _check(campaign, runs, list(protocols.values()))
    _check_plan(campaign, runs, protocols)
    campaign.save()
    campaign.campaign_runs.all().delete()
    CampaignRun.objects.bulk_create(CampaignRun(campaign=campaign, run=run) for run in runs)
    campaign.tasks.exclude(protocol__in=protocols).delete()
    for position, (name, protocol) in enumerate(protocols.items()):
        values = {
            "position": position,
            "options": protocol.options,
            "label": protocol.label,
            "stored_criteria": [asdict(criterion) for criterion in protocol.criteria()],
        }
        for task in campaign.tasks.filter(protocol=name):
            if task.options != protocol.options:
                keep_answers_that_fit(task, protocol)
        campaign.tasks.update_or_create(protocol=name, defaults=values)


def settle_documents(campaign: Campaign, protocols: Sequence[Protocol]) -> None:
    """Make the settings about documents fit the set and the tasks."""
    listing_set, chosen = campaign.listing_set, campaign.judged_parts
    if unknown := [part for part in chosen if part not in listing_set.parts]:
        known = f"Choose from: {', '.join(listing_set.parts)}." if listing_set.parts else "It has no parts."
        raise Refusal(f"{listing_set} has no part “{unknown[0]}”. {known}")
    campaign.judged_parts = [part for part in listing_set.parts if part in chosen]
    campaign.whole_documents |= bool(listing_set.parts)
    campaign.compare_wholes &= campaign.whole_documents and any(one.screen_size > 1 for one in protocols)


def _check(campaign: Campaign, runs: Sequence[Run], protocols: Sequence[Protocol]) -> None:
    listing_set = campaign.listing_set
    if not protocols:
        raise Refusal("Choose at least one task.")
    if any(run.listing_set_id != listing_set.pk or not run.published for run in runs):
        raise Refusal(f"Choose only systems that have translated {listing_set}.")
    require_few_enough(len(runs))
    for protocol in protocols:
        if len(runs) < min(2, protocol.screen_size):
            wanted = "two systems" if protocol.screen_size > 1 else "one system"
            raise Refusal(
                f"{protocol.label} needs at least {wanted}. Choose or add more, or choose another task."
            )
        if protocol.shows_reference and not listing_set.reference_count:
            raise Refusal(f"{protocol.label} is set to show the reference, but {listing_set} has none.")
    names = Counter(criterion.name for protocol in protocols for criterion in protocol.criteria())
    if twice := [name for name, count in names.items() if count > 1]:
        raise Refusal(f"Two tasks have a question called {twice[0]}. Give your own question another name.")
    if campaign.picture_arms and not listing_set.picture_count:
        raise Refusal(f"{listing_set} has no pictures, so their effect cannot be studied.")


def require_few_enough(runs: int) -> None:
    """A set of release 1.0.0, or of imported judgments, may have more."""
    if runs > MOST_RUNS:
        raise Refusal(f"A campaign judges at most {MOST_RUNS} systems, not {runs:,}. Choose fewer.")


def _check_plan(campaign: Campaign, runs: Sequence[Run], protocols: Mapping[str, Protocol]) -> None:
    deciding = protocols[name := deciding_protocol(campaign, list(protocols))]
    if campaign.deciding_task and (campaign.deciding_task != name or not deciding.screen_size):
        raise Refusal("The task that decides must be one of the campaign's, and must show translations.")
    if campaign.difference is not None and not 0 < campaign.difference < 1e6:
        raise Refusal("The difference that matters must be above 0.")
    first = deciding.criteria()[0]
    if campaign.difference is not None:
        require_possible(campaign.difference, ranked=first.kind == "rank", scale=first.span)
    _check_baseline(campaign.baseline, runs)
    if campaign.spread_from and campaign.spread_from.project_id != campaign.project_id:
        raise Refusal("Base the plan on a campaign of this project.")
    if campaign.stopping != Campaign.Stopping.FIXED:
        _check_stopping(campaign, runs)
    if campaign.assisted_by:
        _check_assistance(campaign, runs, deciding)


def _check_assistance(campaign: Campaign, runs: Sequence[Run], deciding: Protocol) -> None:
    """Whether the metrics have scores is asked at opening."""
    names = (name if name.startswith(UPLOADED) else load(name).name for name in campaign.assisted_by)
    campaign.assisted_by = list(dict.fromkeys(names))
    if len(campaign.assisted_by) > MOST_ASSISTING:
        raise Refusal(f"At most {MOST_ASSISTING} metrics can assist a campaign. More would add only noise.")
    if len(runs) < 2:
        raise Refusal("Metrics assist a comparison, so choose two or more systems, or no metric.")
    if (first := deciding.criteria()[0]).kind != "score" or first.about_listing:
        raise Refusal(
            f"Metrics cannot assist {deciding.label}, since they correct only scores of translations. "
            "Plan for a task with a scale, or choose no metric."
        )


def _check_baseline(baseline: Run | None, runs: Sequence[Run]) -> None:
    if baseline and (baseline not in runs or len(runs) < 2):
        raise Refusal("The baseline must be one of two or more systems that the campaign judges.")


def _check_stopping(campaign: Campaign, runs: Sequence[Run]) -> None:
    if campaign.difference is None or len(runs) < 2:
        raise Refusal("To stop early, compare two or more systems and say what difference would matter.")
    if campaign.baseline and campaign.stopping == Campaign.Stopping.WINNER:
        raise Refusal(
            "Finding the winner takes every pair of systems. Remove the baseline, or change when to stop."
        )
    size = campaign.listing_set.size
    if min(campaign.sample_size or size, size) < FEWEST_FOR_LOOKS:
        raise Refusal(TOO_FEW_FOR_LOOKS)
