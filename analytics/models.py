from django.db import models

from campaigns.models import Campaign


class StoredResult(models.Model):
    """The latest answer to one question about a campaign. It can always be computed again."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="stored_results", db_index=False)
    # A digest of the question, and of the versions of the code that shape its answer.
    key = models.CharField(max_length=64)
    # What it was computed from: everything but the judgments, and the number of those.
    revision = models.CharField(max_length=64)
    judgments = models.PositiveBigIntegerField()
    data = models.JSONField()
    computed_at = models.DateTimeField()
    seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint("campaign", "key", name="result_stored_once")]

    def __str__(self) -> str:
        return self.key
