"""A project to try everything on. Its texts are model-written, and its pictures drawn by the code here."""

from collections.abc import Iterator
from typing import NamedTuple

from django.urls import reverse

from accounts.models import Project
from campaigns.models import Annotator, Campaign
from releases.models import Release

DEMO_PROJECT, PRODUCTS_NAME = "Evalsite demo", "Demo products"


class TourStop(NamedTuple):
    label: str
    about: str
    url: str
    # An annotator's page has no way back, so it opens beside the site.
    opens_beside: bool = False


def demo_project() -> Project:
    return Project.objects.filter(name=DEMO_PROJECT).first() or Project.objects.create(name=DEMO_PROJECT)


def demo_annotator(project: Project) -> Annotator | None:
    """A link to annotate with: for products while any are left, and as little used as can be."""
    campaigns = project.campaigns.filter(state=Campaign.State.OPEN, simulated=False)
    working = Annotator.objects.filter(campaign__in=campaigns, revoked=False, stop="")
    return working.order_by("-campaign__whole_documents", "answer_count", "id").first()


def simulated_campaign(project: Project) -> Campaign | None:
    return project.campaigns.filter(simulated=True, published=True, listing_set__catalogue=None).first()


def tour_of(project: Project) -> Iterator[TourStop]:
    """What the demo's first page offers, as far as nobody has deleted it."""
    if project.name != DEMO_PROJECT:
        return
    if annotator := demo_annotator(project):
        about = "As an annotator sees it, with its pictures. One key answers."
        yield TourStop("Judge a product", about, annotator.path, opens_beside=True)
    if products := project.sets.filter(name=PRODUCTS_NAME, published=True).first():
        about = "A size 42 became 44. Automatic checks found it."
        yield TourStop("See a wrong size caught", about, reverse("findings:checks", args=[products.pk]))
    if campaign := simulated_campaign(project):
        about = "Which system is better, and how sure that is."
        yield TourStop("Read a verdict", about, reverse("analytics:results", args=[campaign.pk]))
    if release := Release.objects.filter(programme__project=project, simulated=True, number=2).first():
        about = "A candidate that reads better, and must not ship."
        yield TourStop("Read a release decision", about, release.get_absolute_url())
