"""The tables that release 1.0.0 made in two apps of their own, so that its sites and backups are still known."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [("meta", "0001_initial"), ("planning", "0001_initial")]

    # Only migrations of 1.0.0: its backups are restored at their own schema, which includes this one.
    dependencies = [
        ("analytics", "0001_initial"),
        ("campaigns", "0001_initial"),
        ("worker", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("criterion", models.CharField(max_length=100)),
                ("result", models.TextField(blank=True)),
                ("basis", models.CharField(blank=True, max_length=64)),
                ("judgments", models.PositiveBigIntegerField(default=0)),
                ("computed_at", models.DateTimeField(null=True)),
                ("job_basis", models.CharField(blank=True, max_length=64)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="campaigns.campaign",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="worker.job",
                    ),
                ),
            ],
            options={
                "db_table": "meta_evaluation",
                "constraints": [
                    models.UniqueConstraint(
                        models.F("campaign"), models.F("criterion"), name="criterion_evaluated_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StoredLook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("result", models.JSONField()),
                ("fixed_listings", models.PositiveIntegerField()),
                ("listing_ids", models.JSONField()),
                ("last_screen_id", models.BigIntegerField()),
                ("excluded_ids", models.JSONField()),
                ("taken_at", models.DateTimeField(auto_now_add=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="looks",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "db_table": "planning_storedlook",
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(models.F("campaign"), models.F("number"), name="look_taken_once")
                ],
            },
        ),
    ]
