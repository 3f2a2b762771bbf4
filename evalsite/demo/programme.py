"""The demo's programme: three simulated releases, through the same steps as real ones."""

import random
import time
from collections.abc import Mapping

from django.db import transaction

from accounts.models import Project
from campaigns.models import Screen
from campaigns.protocols.confirmation import CONFIRMATION
from campaigns.simulation import simulate_block
from checking.status import kept_checked
from core.errors import Refusal
from core.progress import Progress, silent
from evalsite.demo.sample_sets import SampleRows, add_example_run, start_sample_set
from evalsite.demo.shop_titles import LANGUAGES, STYLES, ShopTitle, source_title, translated_title
from listings.models import Listing, ListingSet
from listings.sets import publish_set
from releases import drafts, scheduler
from releases.decisions import decision_of
from releases.models import Programme, Release, Ruling
from releases.programmes import save_programme
from releases.rulings import rule_on
from releases.status import comparisons_of
from web.languages import language_name
from worker.execution import run_job

NAME = "Demo marketplace"
PRODUCTS, TEAM = 40, 3
# Wider than usual, since so few products could not rule out a small rise in critical errors.
CRITICAL_MARGIN = 5
CHECKING_SECONDS = 120


def build_programme(pictured: ListingSet, rows: SampleRows, progress: Progress) -> None:
    """On the pictures of a set that has these rows. It goes on from wherever it was stopped."""
    project, rows = pictured.project, rows[:PRODUCTS]
    programme = project.programmes.filter(name=NAME).first() or _set_up(project, pictured, rows)
    titles = {
        (position, title.text): title
        for position, row in enumerate(rows)
        for system in STYLES
        for language in LANGUAGES
        for title in [translated_title(system, language, row["product"], row["colour"], position)]
    }
    for number, system in enumerate(candidates := list(STYLES)[1:], 1):
        progress(number, len(candidates) + 1, "Simulating releases")
        release = programme.releases.filter(number=number).first()
        if not release and programme.releases.count() == number - 1:
            release = drafts.new_draft(None, programme, simulated=True, seed=number)
        if release and release.simulated and release.state in (Release.State.DRAFT, Release.State.JUDGING):
            _simulate(release, system, titles)


@transaction.atomic
def _set_up(project: Project, pictured: ListingSet, rows: SampleRows) -> Programme:
    catalogue, teams = project.catalogues.create(name=NAME), {}
    pictures = list(pictured.listings.values_list("picture", flat=True))
    for language in LANGUAGES:
        listing_set = start_sample_set(project, f"{NAME} ({language})", language, catalogue=catalogue)
        Listing.objects.bulk_create(
            Listing(
                listing_set=listing_set,
                position=position,
                key=f"{position + 1:04}",
                source=source_title(row["product"], row["colour"], position),
                picture_id=picture,
            )
            for position, (row, picture) in enumerate(zip(rows, pictures, strict=False))
        )
        for system in STYLES:
            texts = [
                translated_title(system, language, row["product"], row["colour"], position).text
                for position, row in enumerate(rows)
            ]
            add_example_run(listing_set, system, texts)
        publish_set(listing_set)
        names = (f"Simulated {language_name(language)} {n + 1}" for n in range(TEAM))
        teams[listing_set] = [
            project.people.get_or_create(name=name, defaults={"languages": [language]})[0] for name in names
        ]
    programme = Programme(project=project, name=NAME)
    return save_programme(None, programme, teams, next(iter(STYLES)), critical_margin=CRITICAL_MARGIN)


def _check(listing_set: ListingSet) -> None:
    """In this process, unless a worker was quicker."""
    limit = time.monotonic() + CHECKING_SECONDS
    while (job := kept_checked(listing_set).job) and job.is_live and time.monotonic() < limit:
        run_job(job.pk)
        time.sleep(0.05)
    if job:
        raise Refusal(f"The outputs for {listing_set} could not be checked. {job.error}")


def _simulate(release: Release, system: str, titles: Mapping[tuple[int, str], ShopTitle]) -> None:
    for listing_set in drafts.current_sets(release.programme):
        _check(listing_set)
    if release.state == Release.State.DRAFT:
        drafts.start(None, release, candidates=[system])
    scheduler.advance(release, silent)
    rng = random.Random(release.seed)

    def shown(screen: Screen) -> ShopTitle:
        return titles[screen.listing.position, screen.texts[0]]

    def opinion(screen: Screen) -> list[float]:
        if screen.task.protocol == CONFIRMATION:
            return [0 if shown(screen).has_wrong_size else 1]
        return [shown(screen).quality + rng.gauss(0, 0.06)]

    def flags(screen: Screen) -> list[int]:
        return [0] if shown(screen).has_wrong_size and screen.task.protocol != CONFIRMATION else []

    def seconds() -> float:
        return round(rng.lognormvariate(2, 0.4), 1)

    for _ in ("the samples", "the findings"):
        for campaign in (campaign for one in comparisons_of(release) for campaign in one.campaigns):
            for annotator in campaign.annotators.all() if campaign.is_running else ():
                with transaction.atomic():
                    while simulate_block(annotator, opinion, seconds, flags):
                        pass
        scheduler.advance(release, silent)
    if decision_of(release).outcome == "ship":
        rule_on(None, release, Ruling.Action.SHIP, system)
