"""Which system a model's runs belong to."""

from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from tests import make
from tests.training.helpers import finished
from training.lifecycle import free_name
from training.models import TrainedModel
from training.translate_job import start_translation
from translation.models import Run
from translation.runs import delete_run
from translation.systems import edit_system


def translated(model, listing_set):
    return Run.objects.get(pk=finished(start_translation(None, model, listing_set))["run"])


def test_a_model_keeps_its_system_and_joins_no_other(pbsmt, sets, admin, project):
    uploaded = make.run(sets.dev, pbsmt.name, lambda n: "Stuhl")
    first = translated(pbsmt, sets.dev)
    assert (first.name, first.system.type, uploaded.system.runs.count()) == ("PBSMT 2", "SMT", 1)

    edit_system(admin, first.system, "Ours", "SMT")
    assert translated(pbsmt, sets.dev).name == "Ours (run 2)"

    TrainedModel.objects.update(system=None)  # as 1.0.0 stored it
    migration = import_module("training.migrations.0003_find_model_systems")
    migration.find_systems(apps, SimpleNamespace(connection=connection))
    assert TrainedModel.objects.get().system == first.system

    for run in first.system.runs.all():
        delete_run(admin, run)
    assert free_name(project, "Ours") == "Ours"
    taken_over = make.run(sets.dev, "Ours", lambda n: "Stuhl")
    assert translated(pbsmt, sets.dev).system != taken_over.system
