from django.db import migrations, models
from django.db.models import F, Q


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0009_seen_listings")]

    operations = [
        migrations.RemoveIndex("need", "free_needs"),
        migrations.RemoveConstraint("need", "need_made_once"),
        migrations.RemoveConstraint("need", "never_over_quota"),
        migrations.RemoveIndex("assignment", "annotators_past"),
        migrations.RemoveConstraint("assignment", "listing_judged_once_by_each"),
        migrations.RenameModel("Need", "Quota"),
        migrations.RenameField("quota", "quota", "places"),
        migrations.RenameField("assignment", "need", "quota"),
        migrations.AlterField(
            "quota",
            "task",
            models.ForeignKey("campaigns.task", models.CASCADE, related_name="quotas", db_index=False),
        ),
        migrations.AddConstraint(
            "quota", models.UniqueConstraint("task", "listing", "round", "arm", name="quota_made_once")
        ),
        migrations.AddConstraint(
            "quota", models.CheckConstraint(condition=Q(taken__lte=F("places")), name="never_over_quota")
        ),
        migrations.AddIndex(
            "quota",
            models.Index(
                fields=["task", "round", "arm", "wave", "turn", "order"],
                condition=Q(taken__lt=F("places")),
                name="free_quotas",
            ),
        ),
        migrations.AddIndex(
            "assignment",
            models.Index(fields=["annotator", "task", "state", "round", "quota"], name="annotators_past"),
        ),
        migrations.AddConstraint(
            "assignment", models.UniqueConstraint("quota", "annotator", name="listing_judged_once_by_each")
        ),
        migrations.RenameModel("Pin", "CampaignRun"),
        migrations.AlterField(
            "campaignrun",
            "campaign",
            models.ForeignKey("campaigns.campaign", models.CASCADE, related_name="campaign_runs"),
        ),
    ]
