"""The table that release 1.0.0 made in an app of its own, so that its sites and backups are still known."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [("judgments", "0001_initial")]

    dependencies = [
        ("accounts", "0001_initial"),
        ("campaigns", "0001_initial"),
        ("exchange", "0001_initial"),
        ("worker", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="JudgmentUpload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="")),
                ("file_name", models.CharField(max_length=255)),
                ("texts", models.FileField(blank=True, max_length=200, upload_to="")),
                ("texts_name", models.CharField(blank=True, max_length=255)),
                ("format", models.CharField(blank=True, max_length=30)),
                ("encoding", models.CharField(blank=True, max_length=30)),
                ("sheet", models.CharField(blank=True, max_length=100)),
                ("score_columns", models.JSONField(blank=True, default=list)),
                ("lower_is_better", models.JSONField(blank=True, null=True)),
                ("source_language", models.CharField(blank=True, max_length=35)),
                ("target_language", models.CharField(blank=True, max_length=35)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "campaign",
                    models.OneToOneField(
                        null=True,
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
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgment_uploads",
                        to="accounts.project",
                    ),
                ),
            ],
            options={
                "db_table": "judgments_judgmentupload",
                "ordering": ["-id"],
            },
        ),
    ]
