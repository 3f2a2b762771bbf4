from django.db.models import Prefetch, QuerySet, prefetch_related_objects

from accounts.access import Visitor, access_owned
from campaigns.models import Campaign, CatalogueCampaign
from listings.models import Catalogue


def campaigns_across(catalogue: Catalogue) -> QuerySet[CatalogueCampaign]:
    return _shown().filter(catalogue=catalogue)


def grouped_campaigns(
    campaigns: QuerySet[Campaign], *, drafts: bool = True
) -> list[Campaign | CatalogueCampaign]:
    """For lists, in which one campaign in a catalogue's languages takes one row."""
    hidden = [] if drafts else [Campaign.State.DRAFT]
    found = campaigns.exclude(state__in=hidden).prefetch_related("tasks", "catalogue_campaigns")
    rows = list(dict.fromkeys(next(iter(one.catalogue_campaigns.all()), one) for one in found))
    members = CatalogueCampaign.members_among(
        Campaign.objects.exclude(state__in=hidden).prefetch_related("tasks")
    )
    groups = [row for row in rows if isinstance(row, CatalogueCampaign)]
    prefetch_related_objects(groups, "catalogue", Prefetch("campaigns", members, to_attr="members"))
    return rows


def access_catalogue_campaign(user: Visitor, group_id: int, *, viewers: bool = False) -> CatalogueCampaign:
    return access_owned(user, _shown(), group_id, via="catalogue__project", viewers=viewers)


def _shown() -> QuerySet[CatalogueCampaign]:
    """One is gone once the campaigns of all its languages are."""
    published = Campaign.objects.filter(published=True)
    return CatalogueCampaign.objects.filter(pk__in=published.values("catalogue_campaigns"))
