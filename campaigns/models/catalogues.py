from django.db import models
from django.urls import reverse
from django.utils.functional import cached_property  # unlike Python's, a prefetch can fill it

from campaigns.models.design import Campaign
from listings.models import Catalogue


class CatalogueCampaign(models.Model):
    """Campaigns that one form made, one for each language. Each is an ordinary campaign besides."""

    catalogue = models.ForeignKey(Catalogue, models.CASCADE, related_name="campaigns")
    name = models.CharField(max_length=200)
    campaigns = models.ManyToManyField(Campaign, related_name="catalogue_campaigns")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaigns:catalogue_campaign", args=[self.pk])

    @staticmethod
    def members_among(campaigns: models.QuerySet[Campaign]) -> models.QuerySet[Campaign]:
        """In the order of the catalogue's languages."""
        return campaigns.filter(published=True).select_related("listing_set").order_by("listing_set_id")

    @cached_property
    def members(self) -> list[Campaign]:
        return list(self.members_among(self.campaigns.all()))

    @property
    def simulated(self) -> bool:
        return any(campaign.simulated for campaign in self.members)

    @property
    def states(self) -> list[str]:
        return list(dict.fromkeys(campaign.state for campaign in self.members))
