"""The engines' small shop as listing sets, and models trained on it."""

import io
from types import SimpleNamespace

import pytest
from PIL import Image

from listings.picture_files import prepare_picture
from listings.pictures import store_picture
from listings.sets import publish_set
from tests import make
from tests.jobs import run_queued
from tests.translation.engines.shop import COLOURS, PAINTS, TINY, titles
from training.lifecycle import start_training
from training.plans import TrainingPlan
from translation.engines import get_engine

QUICK = {"pbsmt": {"tuning_rounds": 1}, "nmt_t": {**TINY, "epochs": 8}}
QUICK["nmt_m"] = {**TINY, "epochs": 12, "picture_size": 8}

needs_neural = pytest.mark.skipif(
    not get_engine("nmt_m").installed, reason="the neural extra is not installed"
)


def painted(colour):
    buffer = io.BytesIO()
    Image.new("RGB", (64, 48), PAINTS[colour]).save(buffer, "PNG")
    return buffer.getvalue()


def shop_set(project, name, pairs, *, colourless=False):
    """With `colourless`, only a listing's picture says its colour."""
    sources = [" ".join(w for w in p.source.split() if not (colourless and w in COLOURS)) for p in pairs]
    made = make.listing_set(project, sources, references=[pair.target for pair in pairs], name=name)
    for colour in COLOURS if colourless else ():
        positions = [n for n, pair in enumerate(pairs) if colour in pair.source.split()]
        picture = store_picture(project, prepare_picture(painted(colour), colour))
        made.listings.filter(position__in=positions).update(picture=picture)
    publish_set(made)
    return made


def shop_sets(project, **options):
    pairs = titles()
    parts = {"test": pairs[:20], "dev": pairs[20:30], "train": pairs[30:]}
    return SimpleNamespace(**{name: shop_set(project, name, part, **options) for name, part in parts.items()})


def monolingual_set(project, texts, **options):
    made = make.listing_set(project, texts, name="German only", target="", **options)
    made.source_language = "de"
    made.save()
    return made


def ask_for(sets, engine="pbsmt", **choices):
    choices = {"training_sets": [sets.train], "dev_set": sets.dev, "options": QUICK[engine], **choices}
    return start_training(None, sets.train.project, TrainingPlan(engine, **choices))


def trained(sets, engine="pbsmt", **choices):
    model = ask_for(sets, engine, **choices)
    run_queued()
    model.refresh_from_db()
    assert model.ready, model.job.log
    return model


def finished(job):
    run_queued()
    job.refresh_from_db()
    assert job.state == "done", job.error + job.log
    return job.result


def outputs_of(run):
    return list(run.outputs.order_by("listing__position").values_list("text", flat=True))


def references_of(listing_set):
    return [references[0] for references in listing_set.listings.values_list("references", flat=True)]
