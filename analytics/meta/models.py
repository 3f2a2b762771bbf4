from django.db import models

from campaigns.models import Campaign
from worker.models import Job


class Evaluation(models.Model):
    """The latest meta-evaluation of one criterion. It can always be computed again."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="+", db_index=False)
    criterion = models.CharField(max_length=100)
    # JSON, as text because PostgreSQL's own type would reorder the systems and the ranks. Blank at first.
    result = models.TextField(blank=True)
    # What it was computed from: a digest of everything but the judgments, and the number of those.
    basis = models.CharField(max_length=64, blank=True)
    judgments = models.PositiveBigIntegerField(default=0)
    computed_at = models.DateTimeField(null=True)
    # The latest job, and the basis for which it was queued.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    job_basis = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("campaign", "criterion", name="criterion_evaluated_once")]

    def __str__(self) -> str:
        return self.criterion
