from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0005_finished_annotators")]

    operations = [
        migrations.RemoveIndex("need", "free_needs"),
        migrations.RemoveIndex("assignment", "annotators_past"),
        migrations.RemoveConstraint("need", "need_made_once"),
        migrations.RemoveConstraint("candidate", "candidate_made_once"),
        migrations.RenameField("need", "round", "turn"),
        *(
            migrations.AddField(model, "round", models.PositiveSmallIntegerField(default=1))
            for model in ("pin", "task", "candidate", "need", "assignment")
        ),
        migrations.AddField("campaign", "deciding_task", models.CharField(blank=True, max_length=50)),
        migrations.AddField("campaign", "extended_at", models.DateTimeField(null=True)),
        migrations.AddField("campaign", "added_listings", models.PositiveIntegerField(default=0)),
        migrations.AddField("campaign", "earlier_shares", models.JSONField(default=list)),
        migrations.AddField("campaign", "preparing", models.BooleanField(default=False)),
        migrations.AddConstraint(
            "candidate",
            models.UniqueConstraint("campaign", "listing", "round", "number", name="candidate_made_once"),
        ),
        migrations.AddConstraint(
            "need", models.UniqueConstraint("task", "listing", "round", "arm", name="need_made_once")
        ),
        migrations.AddIndex(
            "need",
            models.Index(
                fields=["task", "round", "arm", "wave", "turn", "order"],
                condition=models.Q(taken__lt=models.F("quota")),
                name="free_needs",
            ),
        ),
        migrations.AddIndex(
            "assignment",
            models.Index(fields=["annotator", "task", "state", "round", "need"], name="annotators_past"),
        ),
    ]
