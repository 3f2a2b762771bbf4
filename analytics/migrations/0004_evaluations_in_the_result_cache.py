"""Evaluations move to the worker's cache, where they are computed again. Unfinished jobs get their question."""

from typing import Any

from django.db import migrations


def hand_questions_to_jobs(apps: Any, editor: object) -> None:
    evaluations = apps.get_model("analytics", "Evaluation").objects
    for job in apps.get_model("worker", "Job").objects.filter(kind="meta_evaluation").exclude(state="done"):
        rows = evaluations.filter(pk=job.arguments["evaluation_id"]).values_list("campaign", "criterion")
        # Without a row, its campaign was deleted.
        campaign_id, criterion = rows.first() or (0, "")
        job.arguments = {"campaign_id": campaign_id, "criterion_name": criterion}
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    replaces = [("meta", "0002_one_result_cache")]

    dependencies = [("analytics", "0003_tables_of_former_apps"), ("worker", "0002_results")]

    operations = [migrations.RunPython(hand_questions_to_jobs), migrations.DeleteModel("Evaluation")]
