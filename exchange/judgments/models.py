from django.db import models
from django.urls import reverse

from accounts.models import Project
from campaigns.models import Campaign
from worker.models import Job


class JudgmentUpload(models.Model):
    """A file of judgments on its way in. It is kept only until it is imported, discarded or expired."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="judgment_uploads")
    # For the campaign and its set.
    name = models.CharField(max_length=200)
    file = models.FileField(max_length=200, blank=True)
    file_name = models.CharField(max_length=255)
    texts = models.FileField(max_length=200, blank=True)
    texts_name = models.CharField(max_length=255, blank=True)

    # How to read it. Blank: as it is recognised.
    format = models.CharField(max_length=30, blank=True)
    encoding = models.CharField(max_length=30, blank=True)
    sheet = models.CharField(max_length=100, blank=True)
    score_columns = models.JSONField(default=list, blank=True)
    # Names of criteria and metrics. Null until somebody chooses: then only error rates are.
    lower_is_better = models.JSONField(null=True, blank=True)
    source_language = models.CharField(max_length=35, blank=True)
    target_language = models.CharField(max_length=35, blank=True)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Set in the transaction that publishes it.
    campaign = models.OneToOneField(Campaign, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("judgments:preview", args=[self.pk])

    @property
    def state(self) -> str:
        if self.campaign_id:
            return "imported"
        return "importing" if self.job and self.job.is_live else "waiting"
