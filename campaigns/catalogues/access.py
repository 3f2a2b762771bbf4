from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from accounts.access import Visitor, access_owned
from accounts.models import Project
from campaigns.access import campaigns_of
from campaigns.models import Campaign, CatalogueCampaign
from listings.models import Catalogue


def campaigns_across(catalogue: Catalogue) -> QuerySet[CatalogueCampaign]:
    return _shown().filter(catalogue=catalogue)


def opened_across(project: Project) -> QuerySet[CatalogueCampaign]:
    """Those with results in some language."""
    opened = campaigns_of(project).exclude(state=Campaign.State.DRAFT)
    return CatalogueCampaign.objects.filter(pk__in=opened.values("catalogue_campaigns"))


def grouped_campaigns(campaigns: QuerySet[Campaign]) -> list[Campaign | CatalogueCampaign]:
    """For lists, in which one campaign in a catalogue's languages takes one row."""
    found = campaigns.prefetch_related("tasks", "catalogue_campaigns")
    rows = list(dict.fromkeys(next(iter(one.catalogue_campaigns.all()), one) for one in found))
    members = CatalogueCampaign.members_among(Campaign.objects.prefetch_related("tasks"))
    groups = [row for row in rows if isinstance(row, CatalogueCampaign)]
    prefetch_related_objects(groups, "catalogue", Prefetch("campaigns", members, to_attr="members"))
    return rows


def access_catalogue_campaign(user: Visitor, group_id: int, *, viewers: bool = False) -> CatalogueCampaign:
    return access_owned(user, _shown(), group_id, via="catalogue__project", viewers=viewers)


def _shown() -> QuerySet[CatalogueCampaign]:
    """One is gone once the campaigns of all its languages are."""
    published = Campaign.objects.filter(published=True)
    return CatalogueCampaign.objects.filter(pk__in=published.values("catalogue_campaigns"))
