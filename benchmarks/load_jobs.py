"""The jobs of benchmarks.load_busy, asked for inside the site. The texts are made-up words."""

import random
import time
from itertools import accumulate

from django.core.files.base import ContentFile

from accounts.models import Project
from analytics.meta.status import METRICS
from campaigns.models import Campaign
from exchange.models import Upload
from exchange.uploads import confirm, start_upload
from listings.models import ListingSet
from scoring.models import RunScores
from scoring.settings import change_setup
from scoring.tables import table_of
from tests import make, study
from training.lifecycle import start_training
from training.plans import TrainingPlan
from worker import jobs
from worker.models import LIVE, Job, Result

WORDS = ["".join(random.Random(n).choices("abdefghiklmnorstu", k=6)) for n in range(5000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_chance = random.Random(0)
_large: dict[str, bytes] = {}


def _titles(count: int) -> list[str]:
    return [" ".join(_chance.choices(WORDS, cum_weights=ZIPF, k=12)) for _ in range(count)]


def _table(count: int) -> bytes:
    rows = map(",".join, zip(_titles(count), _titles(count), _titles(count), strict=True))
    return "\n".join(["source (en),reference (de),output: A", *rows]).encode()


def prepare(listings: int) -> None:
    project = Project.objects.get()
    make.listing_set(project, _titles(listings // 5), references=_titles(listings // 5), name="Training")
    references = _titles(listings)
    scored = make.listing_set(project, _titles(listings), references=references, name="Scored")
    for system in "AB":
        make.run(scored, system, [" ".join(_chance.sample(text.split(), 10)) for text in references])
    _large["table"] = _table(listings)
    study.opened(project, 200, stopping="sequential", difference=3)
    study.judged(project, 4)


def training() -> int:
    plan = TrainingPlan("nmt_t", [ListingSet.objects.get(name="Training")])
    return start_training(None, Project.objects.get(), plan).job.pk


def scoring() -> int:
    scored = ListingSet.objects.get(name="Scored")
    RunScores.objects.filter(run__listing_set=scored).delete()
    Result.objects.filter(kind="score_table", job__arguments__set_id=scored.pk).delete()
    return table_of(change_setup(scored, metrics=list(METRICS))).job.pk


def _import(table: bytes) -> int:
    upload = start_upload(None, Project.objects.get(), Upload.Kind.LISTINGS, [("t.csv", ContentFile(table))])
    return confirm(None, upload, name="Imported", listings=table.count(b"\n")).pk


def large_import() -> int:
    return _import(_large["table"])


def small_import() -> int:
    return _import(_table(2))


def look() -> int:
    campaign = Campaign.objects.get(stopping="sequential")
    return jobs.enqueue("take_looks", campaign.project, "Look", {"campaign_id": campaign.pk}).pk


def results() -> int:
    campaign = Campaign.objects.latest("id")
    arguments = {"campaign_id": campaign.pk, "kind": "analytics.overview.AllFigures", "question": {}}
    return jobs.enqueue("results", campaign.project, "Results", arguments).pk


def cancel(pk: int) -> float:
    """Returns when it was asked for."""
    asked = time.time()
    jobs.cancel(Job.objects.get(pk=pk))
    return asked


def seconds_to_end(pk: int, since: float | None) -> float:
    job = Job.objects.get(pk=pk)
    return job.ended_at.timestamp() - (since or job.created_at.timestamp())


def is_idle() -> bool:
    return not Job.objects.filter(state__in=LIVE).exists()
