from django.db.models import QuerySet
from django.http import Http404

from accounts.access import Visitor, access_owned
from accounts.models import Project
from campaigns.models import Annotator, Arm, Campaign, Example, Screen
from campaigns.prepared import prepared
from core.errors import Refusal
from listings.models import FurtherPicture, Listing
from translation.models import Run
from worker.models import Job


def campaigns_of(project: Project) -> QuerySet[Campaign]:
    return project.campaigns.filter(published=True).select_related("listing_set")


def own_campaigns(project: Project) -> QuerySet[Campaign]:
    """Without those that a release runs by itself."""
    return campaigns_of(project).filter(release_samples=None, release_findings=None)


def pinned_runs(campaign: Campaign) -> list[Run]:
    return [entry.run for entry in campaign.campaign_runs.select_related("run__system")]


def pinned_run_ids(campaign: Campaign) -> list[int]:
    return list(campaign.campaign_runs.values_list("run_id", flat=True))


def system_names(campaign: Campaign) -> list[str]:
    return [run.name for run in pinned_runs(campaign)]


def require_systems(campaign: Campaign, *names: str) -> None:
    """An empty name stands for no system, and passes."""
    systems = system_names(campaign)
    for name in names:
        if name and name not in systems:
            raise Refusal(f"{campaign} has no system “{name}”. Choose one of: {', '.join(systems)}.")


def examples_of(campaign: Campaign) -> QuerySet[Example]:
    return Example.objects.filter(task__campaign=campaign).select_related("task", "listing")


def access_campaign(user: Visitor, campaign_id: int, *, viewers: bool = False) -> Campaign:
    visible = Campaign.objects.filter(published=True).select_related("listing_set")
    return access_owned(user, visible, campaign_id, viewers=viewers)


def require_sample(campaign: Campaign, lacking: str = "verdict") -> None:
    """Call before anything that takes a campaign's listings for a sample of its set."""
    if campaign.confirms_findings:
        raise Refusal(
            f"{campaign} only confirms findings, which are no random sample, so it has no {lacking}. "
            "Its results are the confirmations."
        )


def access_annotator(user: Visitor, annotator_id: int) -> Annotator:
    visible = Annotator.objects.filter(campaign__published=True)
    return access_owned(user, visible, annotator_id, via="campaign__project")


def access_example(user: Visitor, example_id: int) -> Example:
    visible = Example.objects.filter(task__campaign__published=True).select_related("listing")
    return access_owned(user, visible, example_id, via="task__campaign__project")


def annotator_of_link(secret: str) -> Annotator:
    """The link is an annotator's only credential."""
    for annotator in _with_link(secret):
        return annotator
    raise Http404


def picture_of_link(secret: str, listing_id: int, number: int) -> str:
    """The stored name of a listing's picture of this number, if this link has been shown the listing."""
    for name, set_id, position, document, part in _picture_given(secret, listing_id):
        if number == 1:
            return name
        found = _of_product(set_id, position, document, number) if part else _of_listing(listing_id, number)
        for (further,) in found:
            return further
    raise Http404


def _holder(secret: str) -> QuerySet[Annotator]:
    return Annotator.objects.filter(secret=secret, revoked=False, campaign__published=True).order_by()


@prepared
def _with_link(secret: str) -> QuerySet[Annotator]:
    return _holder(secret).select_related("campaign")


@prepared
def _picture_given(secret: str, listing_id: int) -> QuerySet[Screen, tuple[str, int, int, str, str]]:
    annotator = _holder(secret).exclude(arm=Arm.WITHOUT_PICTURE).values("pk")[:1]
    names = "picture__file", "listing_set", "position", "document", "part"
    given = Screen.objects.filter(annotator=annotator, listing=listing_id, listing__picture__isnull=False)
    return given.order_by().values_list(*(f"listing__{name}" for name in names))[:1]


@prepared
def _of_listing(listing_id: int, number: int) -> QuerySet[FurtherPicture, tuple[str]]:
    found = FurtherPicture.objects.filter(listing=listing_id, number=number, picture__isnull=False)
    return found.values_list("picture__file")


@prepared
def _of_product(set_id: int, position: int, product: str, number: int) -> QuerySet[Listing, tuple[str]]:
    """They belong to its first part, which is at this position or just before."""
    parts = Listing.objects.filter(listing_set=set_id, position__lte=position, document=product)
    found = parts.filter(further_pictures__number=number, further_pictures__picture__isnull=False)
    return found.order_by("-position").values_list("further_pictures__picture__file")[:1]


def campaign_of_open_link(secret: str) -> Campaign:
    try:
        return Campaign.objects.get(crowd_secret=secret, published=True)
    except Campaign.DoesNotExist:
        raise Http404 from None


def job_inputs(job: Job) -> None:
    """For `worker.retries`."""
    if not Campaign.objects.filter(pk=job.arguments["campaign_id"], published=True).exists():
        raise Refusal("The campaign has been deleted.")
