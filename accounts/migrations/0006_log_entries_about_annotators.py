"""Release 1.0.0 kept an annotator's number only in the words of the log's entry."""

import re
from typing import Any

from django.db import migrations, models


def note_annotators(apps: Any, editor: object) -> None:
    log = apps.get_model("accounts", "LogEntry").objects
    for pk, subject in list(log.filter(subject__startswith="annotator no. ").values_list("pk", "subject")):
        if found := re.match(r"annotator no\. (\d+) of campaign ", subject):
            log.filter(pk=pk).update(annotator_number=int(found[1]))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_viewers_and_sign_on")]

    operations = [
        migrations.AddField("logentry", "annotator_number", models.BigIntegerField(null=True)),
        migrations.RunPython(note_annotators, migrations.RunPython.noop),
    ]
