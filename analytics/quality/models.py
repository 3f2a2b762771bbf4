from django.db import models

from campaigns.models import Campaign


class Assessment(models.Model):
    """The last assessment of a campaign's annotators. It can always be made again."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    version = models.CharField(max_length=50)
    # An analytics.stats.quality.QualityReport that knows annotators by id, so it holds no names.
    report = models.JSONField()
    made_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.version
