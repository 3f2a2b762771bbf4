"""A new draft with another campaign's settings."""

from django.db import transaction

from accounts.models import Project
from campaigns.access import examples_of, pinned_runs, require_sample
from campaigns.design.drafts import DRAFT_SETTINGS, OPEN_SETTINGS, Tasks, create_campaign
from campaigns.models import Campaign
from campaigns.team import crowd
from core.errors import Refusal
from core.wording import numbered_if_taken


def free_name(project: Project, name: str) -> str:
    """The name, numbered if a campaign has it already."""
    return numbered_if_taken(name, set(project.campaigns.values_list("name", flat=True)))


def require_copyable(campaign: Campaign) -> None:
    require_sample(campaign, "settings to copy")
    if campaign.imported:
        raise Refusal("Imported judgments have no settings to copy. Start a new campaign on their set.")


def tasks_of(campaign: Campaign) -> Tasks:
    return {task.protocol: task.options for task in campaign.tasks.all()}


@transaction.atomic
def copy_campaign(campaign: Campaign) -> Campaign:
    """With its systems, tasks and examples, but no annotator, link or judgment."""
    require_copyable(campaign)
    settings = {name: getattr(campaign, name) for name in (*OPEN_SETTINGS, *DRAFT_SETTINGS, *crowd.SETTINGS)}
    settings["name"] = free_name(campaign.project, campaign.name)
    made = create_campaign(campaign.listing_set, pinned_runs(campaign), tasks_of(campaign), **settings)
    new_tasks = {task.protocol: task for task in made.tasks.all()}
    for example in examples_of(campaign):
        example.pk, example.task = None, new_tasks[example.task.protocol]
        example.save(force_insert=True)
    return made
