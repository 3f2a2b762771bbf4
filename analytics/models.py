from django.db import models
from django.urls import reverse

from accounts.access import still_leads
from accounts.links import new_secret
from accounts.models import User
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


class SharedLink(models.Model):
    """Opens one campaign's report to anyone who has it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="shared_links")
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    secret = models.CharField(max_length=32, unique=True, default=new_secret)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"link to {self.campaign}"

    @property
    def path(self) -> str:
        return reverse("analytics:shared", args=[self.secret])

    @property
    def has_authority(self) -> bool:
        """It works only while its maker leads the project, or they could go on reading after they left."""
        return still_leads(self.created_by, self.campaign.project_id)
