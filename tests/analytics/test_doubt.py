import random

from django.urls import reverse

from campaigns.lifecycle import close_campaign
from tests import study
from tests.analytics.reading import words_of


def test_the_doubt_about_other_annotators_follows_the_sentence_that_it_is_about(project, as_lead):
    campaign = study.opened(
        project, 45, ["direct_assessment"], systems={"Alpha": "gut", "Beta": "mittel"}, annotators=3
    )
    rng = random.Random(0)
    for annotator, lead in zip(campaign.annotators.all(), (0.3, 0.15, -0.03), strict=True):

        def opinion(screen, lead=lead):
            return [0.5 + (lead if screen.texts[0].endswith("gut") else 0) + rng.gauss(0, 0.02)]

        study.simulate(annotator, opinion)
    close_campaign(None, campaign)
    response = as_lead.get(reverse("analytics:results", args=[campaign.pk]))
    assert "annotators favour Alpha over Beta" in words_of(response)
    assert "Bars are 95% intervals for other annotators too" in words_of(response)
    above, caveats = response.text.split('<div class="caveats">')
    assert "It is not shown that others would." in above and "that others would" not in caveats
