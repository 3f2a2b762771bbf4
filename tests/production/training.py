"""Real jobs for the fault tests, asked for and checked inside the site."""

from django.core.files.storage import default_storage

from accounts.models import Project
from listings.models import ListingSet
from tests import make
from tests.jobs import run_queued
from tests.translation.engines.shop import titles
from training.lifecycle import start_training
from training.models import TrainedModel
from training.plans import TrainingPlan
from training.translate_job import start_translation
from translation.models import Run

# Translating saves its work every 256 listings.
LISTINGS = 1500


def add_sets(listings=LISTINGS):
    project, pairs = Project.objects.first(), titles()
    for name, part in {"train": pairs[:120], "dev": pairs[120:]}.items():
        make.listing_set(project, [p.source for p in part], references=[p.target for p in part], name=name)
    make.listing_set(project, [f"{pairs[n % 180].source} {n}" for n in range(listings)], name="test")


def train():
    sets = {each.name: each for each in ListingSet.objects.all()}
    plan = TrainingPlan("pbsmt", [sets["train"]], dev_set=sets["dev"], options={"tuning_rounds": 2})
    return start_training(None, Project.objects.first(), plan).job.pk


def translate(training_job):
    return start_translation(
        None, TrainedModel.objects.get(job=training_job), ListingSet.objects.get(name="test")
    ).pk


def add_trained_model():
    add_sets(20)
    training_job = train()
    run_queued()
    translate(training_job)
    run_queued()


def model_of(training_job):
    model = TrainedModel.objects.get(job=training_job)
    assert default_storage.exists(model.archive.name)
    return {"checksums": model.record["files"], "dev_bleu": model.record["dev_bleu"]}


def runs_of(training_job):
    """The outputs of each run that the model has begun, hidden or not."""
    runs = Run.objects.filter(origin__model__job=training_job)
    return [list(run.outputs.order_by("listing__position").values_list("text", flat=True)) for run in runs]
