"""What the lead is told about a campaign that has just been opened."""

import pytest
from django.urls import reverse

from campaigns.design.drafts import create_campaign
from campaigns.team.annotators import add_annotators
from tests import make, study
from tests.analytics.reading import results_url, words_of


@pytest.mark.parametrize("team", [0, 1])
def test_the_lead_is_told_to_send_links_only_if_there_are_some(project, as_lead, team):
    titles = make.listing_set(project, 3)
    campaign = create_campaign(titles, study.graded_runs(titles), {"ranking": {}})
    if team:
        add_annotators(campaign, team)
    pages = [
        as_lead.get(results_url(campaign)),
        as_lead.post(reverse("campaigns:open", args=[campaign.pk]), follow=True),
        as_lead.get(results_url(campaign)),
    ]
    for page in map(words_of, pages):
        assert ("Send each" in page, "Add annotators next." in page) == (bool(team), not team)
        assert "annotators are left" not in page


def test_trying_the_screens_says_that_identical_outputs_are_shown_once(project, as_lead):
    campaign = study.of_documents(project, [2], ["ranking"])
    assert "Identical outputs are shown once" in as_lead.get(reverse("annotate:try", args=[campaign.pk])).text
