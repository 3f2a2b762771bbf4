from typing import Any

from django.db import migrations, models


def keep_their_samples(apps: Any, schema_editor: Any) -> None:
    """A campaign that has opened on a model's outputs drew its sample from all listings."""
    begun = apps.get_model("campaigns", "Campaign").objects.exclude(state="draft")
    begun.filter(pins__run__origin__isnull=False).update(judge_seen=True)


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0008_sets_gain_listings"), ("training", "0004_seen_listings")]

    operations = [
        migrations.AddField("campaign", "judge_seen", models.BooleanField(db_default=False, default=False)),
        migrations.AddField(
            "campaign", "seen_listings", models.PositiveIntegerField(db_default=0, default=0)
        ),
        migrations.RunPython(keep_their_samples, migrations.RunPython.noop),
    ]
