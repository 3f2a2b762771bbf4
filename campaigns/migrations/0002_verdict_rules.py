import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0001_initial"),
        ("translation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="baseline",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="translation.run",
            ),
        ),
        migrations.AddField(
            model_name="campaign",
            name="baseline_named_late",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="differing_listings",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="campaign",
            name="identical_listings",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="campaign",
            name="judge_identical",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="campaign",
            name="looks_taken",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="campaign",
            name="these_annotators",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="screen",
            name="look",
            field=models.PositiveSmallIntegerField(null=True),
        ),
    ]
