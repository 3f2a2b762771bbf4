from django.db import models

from campaigns.models import Campaign


class StoredLook(models.Model):
    """One look of a sequential plan. It is taken once and never changed."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="looks")
    number = models.PositiveSmallIntegerField()
    # An analytics.stats.sequential.looks.Look. It knows systems by their runs' ids, since names can change.
    result = models.JSONField()
    # The size of the fixed plan that savings are counted against.
    fixed_listings = models.PositiveIntegerField()
    # The annotators who were excluded at the time. `Screen.look` says which answers the look saw.
    excluded_ids = models.JSONField()
    taken_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("campaign", "number", name="look_taken_once")]

    def __str__(self) -> str:
        return f"look {self.number}"
