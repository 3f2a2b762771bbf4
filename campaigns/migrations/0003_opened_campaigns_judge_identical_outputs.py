from typing import Any

from django.db import migrations


def keep_their_samples(apps: Any, schema_editor: Any) -> None:
    apps.get_model("campaigns", "Campaign").objects.exclude(state="draft").update(judge_identical=True)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0002_verdict_rules")]

    operations = [migrations.RunPython(keep_their_samples)]
