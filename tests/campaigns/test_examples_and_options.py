import pytest
from django.urls import reverse

from campaigns.design.drafts import edit_campaign
from campaigns.examples import add_example
from tests import study

SCALE = "Appeal: Would you click? | No | Mabye | Yes"
SPAN = {"errors": [{"start": 0, "end": 5, "severity": "minor", "category": ""}], "score": 70}


@pytest.mark.parametrize(
    ("protocol", "answer", "change", "kept"),
    [
        ("ranking", {"ranks": [1, 2, 3]}, {"highlight": False}, True),
        ("ranking", {"ranks": [1, 2, 3]}, {"ties": False}, True),
        ("ranking", {"ranks": [1, 1, 3]}, {"ties": False}, False),
        ("direct_assessment", {"score": 70}, {"reference": True}, True),
        ("error_spans", SPAN, {"categories": "Style | 1 | 5"}, True),
        ("error_spans", SPAN, {"mqm": True}, False),
        ("custom_scale", {"appeal": 2}, {"questions": SCALE.replace("Mabye", "Maybe")}, True),
        ("custom_scale", {"appeal": 1}, {"questions": "Appeal: Would you click? | Yes | Mabye | No"}, False),
        ("custom_scale", {"appeal": 3}, {"questions": SCALE.replace("No", "Never | No")}, False),
    ],
)
def test_a_new_option_keeps_every_answer_that_still_means_the_same(project, protocol, answer, change, kept):
    campaign = study.draft(project, 2, {protocol: {"questions": SCALE} if protocol == "custom_scale" else {}})
    example = add_example(campaign.tasks.get(), answer=answer)
    edit_campaign(campaign, tasks={protocol: change})
    example.refresh_from_db()
    assert example.answer == (answer if kept else None)


def test_the_lead_is_told_of_answers_that_no_longer_fit(project, api, as_lead):
    campaign = study.draft(project, 2, ["ranking"])
    for ranks in ([1, 1, 3], [1, 2, 3]):
        add_example(campaign.tasks.get(), answer={"ranks": ranks})
    assert "lacks your answer" not in as_lead.get(campaign.get_absolute_url()).text
    change = {"tasks": [{"protocol": "ranking", "options": {"ties": False}}]}
    reply = api.patch(reverse("api:campaign", args=[campaign.pk]), change, format="json")
    assert reply.json()["unanswered_examples"] == 1
    assert "1 example lacks your answer" in as_lead.get(campaign.get_absolute_url()).text
