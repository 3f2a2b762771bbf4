from typing import Any

from django.db import migrations
from django.db.models import Q


def note_who_finished(apps: Any, editor: object) -> None:
    """A page fetches ahead, so only someone who was given nothing more has answered their last screen."""
    annotators = apps.get_model("campaigns", "Annotator").objects
    for annotator in annotators.filter(started_at__isnull=False, failed_test=False):
        screens = annotator.screens.exclude(kind="tie")
        waiting = screens.filter(Q(assignment=None) | Q(assignment__state="held"), answer_key="")
        judged = screens.filter(kind="work", skipped=False).exclude(answer_key="")
        if judged.exists() and not waiting.exists() and screens.latest("id").answer_key:
            annotators.filter(pk=annotator.pk).update(stop="finished")


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0004_annotators_stop_and_clock")]

    operations = [migrations.RunPython(note_who_finished)]
