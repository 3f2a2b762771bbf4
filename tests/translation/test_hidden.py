import pytest

from listings.models import ListingSet
from translation.models import Run, System
from translation.runs import start_run
from worker import jobs
from worker.models import Job

# What jobs of release 1.0.0 had saved when they stopped, given their hidden set and run.
SAVED = {
    "import_listings": lambda made, run: {
        "set_id": made,
        "run_ids": [run.pk],
        "new_system_ids": [run.system_id],
    },
    "import_outputs": lambda made, run: {"run_ids": [run.pk], "new_system_ids": [run.system_id]},
    "import_judgments": lambda made, run: {
        "campaign_id": 0,
        "set_id": made,
        "new_system_ids": [run.system_id],
    },
    "change_roles": lambda made, run: {"run_ids": [run.pk]},
    "translate_set": lambda made, run: {"run": run.pk},
    "back_translate": lambda made, run: {"sets": [made]},
    "split_set": lambda made, run: {"sets": [made]},
    "write_catalogue": lambda made, run: {"sets": [made]},
}


@pytest.mark.parametrize("kind", SAVED)
def test_what_a_job_of_the_first_release_left_hidden_is_removed(project, kind):
    made = project.sets.create(name="Hidden")
    run = start_run(made, "New")
    saved = SAVED[kind](made.pk, run)
    job = jobs.enqueue(kind, project, "Stopped", {})
    Job.objects.filter(pk=job.pk).update(saved=saved)

    jobs.cancel(job)

    assert not Run.objects.exists()
    assert ListingSet.objects.exists() == saved.keys().isdisjoint({"set_id", "sets"})
    assert System.objects.exists() == ("new_system_ids" not in saved)
