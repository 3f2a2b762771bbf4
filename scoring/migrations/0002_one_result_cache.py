"""Reports move to the worker's cache. None is carried over, since some describe runs that have been deleted.

The runs' own scores stay, so a table is quick to compute again. Unfinished jobs get their question.
"""

from typing import Any

from django.db import migrations


def hand_questions_to_jobs(apps: Any, editor: object) -> None:
    reports = apps.get_model("scoring", "Report").objects
    jobs = apps.get_model("worker", "Job").objects.filter(kind__in=["score_table", "invented_words"])
    for job in jobs.exclude(state="done"):
        rows = reports.filter(pk=job.arguments["report_id"]).values_list("listing_set", "question")
        # Without a row, its set was deleted.
        set_id, question = rows.first() or (0, {})
        job.arguments = {"set_id": set_id, "question": question}
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("scoring", "0001_initial"), ("worker", "0002_results")]

    operations = [migrations.RunPython(hand_questions_to_jobs), migrations.DeleteModel("Report")]
