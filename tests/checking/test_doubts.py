"""What findings mean for a verdict and for approved edits."""

import pytest

from analytics.overview import AllFigures
from analytics.results.dashboard import dashboard_of
from analytics.results.languages import OneLanguage
from analytics.stored_results import answer
from campaigns.edits import approve_waiting, edits_of
from campaigns.findings.confirming import start_confirming
from campaigns.lifecycle import close_campaign
from checking.findings import FindingSelection
from checking.glossary import save_entry
from checking.models import GlossaryEntry
from checking.status import check_arrivals, status_of
from core.errors import Refusal
from scoring.models import EditedRun
from tests import make, study
from tests.analytics import marking
from tests.analytics.test_edits import approve, set_of
from tests.checking.shop import boots
from tests.jobs import run_queued
from translation.models import Run


def in_brief(lead, campaign):
    """The report's first page and a catalogue's table of languages say the same."""
    language = OneLanguage(campaign, answer(campaign, AllFigures()))
    (verdict,) = dashboard_of(lead, campaign, language.found.value).verdicts
    assert language.verdict(verdict.topic) == verdict.in_brief
    return verdict.in_brief


def test_a_brief_verdict_names_wrong_sizes_that_nobody_rejected_even_while_checking_again(project, lead):
    titles, *runs = boots(project, 12, (1, 5, 7))
    campaign = marking.answer_all(
        study.opened_on(titles, runs, ["direct_assessment"]),
        lambda s: {"answer": {"score": 90 if "Lederst" in s.texts[0] else 50 + s.listing.position}},
    )
    close_campaign(None, campaign)
    assert "wrong number in 3 of Stylish's outputs" in in_brief(lead, campaign)
    confirming = start_confirming(lead, FindingSelection(status_of(titles)))
    study.simulate(confirming.annotators.get(), lambda screen: [float(screen.listing.key == "L1")])
    save_entry(lead, GlossaryEntry(project=project, term="Acme", do_not_translate=True))
    assert "wrong number in 2 of Stylish's outputs" in in_brief(lead, campaign)


def test_a_wrong_size_counts_only_where_the_rival_translated_too(project, lead):
    titles, production, stylish = boots(project, 12, (1, 5, 7))
    production.outputs.filter(listing__position=1).delete()
    Run.objects.filter(pk=production.pk).update(output_count=11)
    campaign = marking.answer_all(
        study.opened_on(titles, [production, stylish], ["direct_assessment"]),
        lambda s: {"answer": {"score": 90 if "Lederst" in s.texts[0] else 50 + s.listing.position}},
    )
    close_campaign(None, campaign)
    assert "wrong number in 2 of Stylish's outputs" in in_brief(lead, campaign)


def test_approving_all_leaves_an_accepted_wrong_size_to_the_lead(project, lead):
    titles, _, stylish = boots(project, 3, (1,))
    campaign = study.opened_on(titles, [stylish], ["post_editing"])
    marking.answer_all(campaign, lambda screen: {"answer": {"text": screen.texts[0]}})
    save_entry(lead, GlossaryEntry(project=project, term="Acme", do_not_translate=True))
    with pytest.raises(Refusal, match="have not read these outputs yet"):
        approve_waiting(campaign, edits_of(campaign))
    run_queued()
    approve_waiting(campaign, edits_of(campaign))
    assert [one.approved for one in edits_of(campaign)] == [True, False, True]


@pytest.fixture
def products(project):
    """Beta lost a tag. Both wrote the same colour."""
    made = make.products(project, 1, sources={"description": "<p>of <b>oak</b></p>", "Colour": "red"})
    outputs = {"Alpha": ["<p>aus <b>Eiche</b></p>", "rot"], "Beta": ["<p>von <b>Eiche</p>", "rot"]}
    runs = [make.run(made, name, texts) for name, texts in outputs.items()]
    check_arrivals(), run_queued()
    return made, runs


def test_references_have_no_broken_markup_and_count_for_each_system_that_wrote_them(products, api):
    campaign = study.opened_on(*products, ["post_editing"])
    approve(api, marking.answer_all(campaign, lambda screen: {"answer": {"text": screen.texts[0]}}))
    made = set_of(api, campaign, "references")
    assert made.listings.first().references_html == ["<p>aus <b>Eiche</b></p>", ""]
    assert dict(EditedRun.objects.values_list("name", "listings")) == {"Alpha": 2, "Beta": 2}
