"""Filling the demo project. Each part is hidden until it is whole, and is made only if it is missing."""

import random
from collections.abc import Callable
from typing import Any

from rapidfuzz.fuzz import ratio

from accounts.models import Project
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, open_campaign, purge_campaign
from campaigns.models import Campaign, Screen
from campaigns.simulation import simulate_block
from campaigns.team.annotators import add_annotators
from core.progress import Progress
from evalsite.demo import simulated_campaign
from evalsite.demo.products import build_products
from evalsite.demo.programme import build_programme
from evalsite.demo.sample_sets import add_example_run, read_rows, start_sample_set
from listings.models import Listing, ListingSet
from listings.picture_files import prepare_picture
from listings.pictures import store_picture
from listings.sets import publish_set, purge_set
from studies.product_drawings import draw_product
from translation.access import latest_runs
from worker.attempts import Attempt

SET_NAME, TITLES = "Demo shop", "listings.tsv"
# Nobody should take these texts for an engine's work, so they have no engine's name.
SYSTEMS = ("Example A", "Example B", "Example C")
TASKS: dict[str, dict[str, Any]] = {"adequacy": {}, "ranking": {}}
SIMULATED_ANNOTATORS = 9


def demo_job(attempt: Attempt) -> dict[str, str]:
    build_demo(attempt.job.project, attempt.progress)
    return {"url": attempt.job.project.get_absolute_url()}


def build_demo(project: Project, progress: Progress) -> None:
    listing_set = project.sets.filter(name=SET_NAME, published=True).first() or _make_set(project, progress)
    if not listing_set.campaigns.filter(simulated=False, published=True).exists():
        campaign = create_campaign(
            listing_set, latest_runs(listing_set), TASKS, name="Try annotating", seed=1, sample_size=15
        )
        add_annotators(campaign, 3)
        open_campaign(None, campaign)
    build_products(project)
    build_programme(listing_set, read_rows(TITLES), progress)
    if not simulated_campaign(project):
        _simulate(listing_set, progress)


def _make_set(project: Project, progress: Progress) -> ListingSet:
    for unfinished in project.sets.filter(name=SET_NAME, published=False):
        purge_set(unfinished.pk)
    rows = read_rows(TITLES)
    listing_set = start_sample_set(project, SET_NAME, "de", field_names=["category"])
    listings = []
    for position, row in enumerate(rows):
        progress(position, 3 * len(rows), "Drawing the pictures")
        picture = prepare_picture(draw_product(row["product"], row["colour"], position), row["title"])
        listings.append(
            Listing(
                listing_set=listing_set,
                position=position,
                key=f"{position + 1:04}",
                source=row["title"],
                references=[row["reference"]],
                picture=store_picture(project, picture),
                fields={"category": row["product"]},
            )
        )
    Listing.objects.bulk_create(listings)
    for system in SYSTEMS:
        add_example_run(listing_set, system, [row[system] for row in rows])
    publish_set(listing_set)
    return listing_set


def _simulate(listing_set: ListingSet, progress: Progress) -> None:
    for unfinished in listing_set.campaigns.filter(simulated=True, published=False):
        purge_campaign(unfinished.pk)
    settings = {
        "name": "Simulated study",
        "seed": 2,
        "annotators_per_listing": 3,
        "simulated": True,
        "published": False,
    }
    campaign = create_campaign(listing_set, latest_runs(listing_set), TASKS, **settings)
    working = add_annotators(campaign, names=[f"Simulated {n + 1}" for n in range(SIMULATED_ANNOTATORS)])
    open_campaign(None, campaign)
    rng = random.Random(0)
    opinions = {annotator: _opinion(rng.gauss(0, 0.06), rng) for annotator in working}
    screens = sum(task.screen_count for task in campaign.tasks.all())
    while working:
        annotator = working.pop(0)
        if simulate_block(annotator, opinions[annotator], lambda: round(rng.lognormvariate(1.8, 0.4), 1)):
            working.append(annotator)
        answered = sum(other.answer_count for other in opinions)
        progress(screens + 2 * answered, 3 * screens, "Simulating annotators")
    close_campaign(None, campaign)
    Campaign.objects.filter(pk=campaign.pk).update(published=True)


def _opinion(leniency: float, rng: random.Random) -> Callable[[Screen], list[float]]:
    """A simulated annotator likes a text that is close to the reference, give or take."""

    def opinion(screen: Screen) -> list[float]:
        reference = screen.listing.references[0]
        return [ratio(text, reference) / 55 - 0.8 + leniency + rng.gauss(0, 0.14) for text in screen.texts]

    return opinion
