"""What the checks' findings count for in a decision, and when people see them."""

import pytest
from django.urls import reverse

from campaigns.lifecycle import close_campaign, delete_campaign
from campaigns.team.annotators import exclude
from people.workload import open_work
from releases import findings, scheduler
from releases.access import known_errors_of
from releases.decisions import decision_of
from releases.programmes import save_programme
from tests.analytics.reading import words_of
from tests.releases import shop
from tests.releases.shop import text

# How an output gives the size of listing n. The checks flag all but the first, and people accept the second.
SIZES = {
    ".": lambda n: f"{n + 20} cm",
    "w": lambda n: "so hoch wie ein Tisch",
    "x": lambda n: f"{n + 520} cm",
    "y": lambda n: f"{n + 720} cm",
}


def against(admin, programme, baseline, candidate):
    """Each has a key of `SIZES` for every listing."""
    for name, sizes, word in (("Old", baseline, "alt"), ("New", candidate, "gut")):
        shop.add(programme, name, lambda n, own=sizes, end=word: f"roter Stuhl {SIZES[own[n]](n)} {end}")
    save_programme(admin, programme, baseline="Old")
    return shop.started(admin, programme, "New")


def verdict_on(release):
    (verdict,) = decision_of(shop.judge(release, flagging=False)).verdicts
    return verdict


def kinds_of_work(person):
    return ["findings" if work.campaign.confirms_findings else "sample" for work in open_work(person)]


@pytest.mark.parametrize(
    ("baseline", "candidate", "outcome"),
    [
        pytest.param("w." * 8, ".x" * 8, "blocked", id="false alarms elsewhere"),
        pytest.param("w." * 8, "x." * 8, "blocked", id="false alarms about the same numbers"),
        pytest.param("y" * 10 + "." * 6, "x" * 16, "blocked", id="listings where both are wrong"),
        pytest.param("x." * 8, ".x" * 8, "ship", id="as many mended"),
    ],
)
def test_only_wrong_numbers_that_it_really_mends_make_up_for_new_ones(
    admin, in_german, same_as_the_command, baseline, candidate, outcome
):
    release = against(admin, in_german, baseline, candidate)
    verdict = verdict_on(release)
    assert verdict.decision == outcome
    assert verdict.result.confirmed_mended == (8 if outcome == "ship" else 0)
    assert known_errors_of(in_german).count() == sum(size in "xy" for size in baseline + candidate)
    same_as_the_command(release)


@pytest.mark.parametrize(("baseline", "outcome"), [("w.", "not_shown"), ("x.", "ship")])
def test_the_baselines_unanswered_findings_count_only_as_far_as_its_answered_ones_show(
    admin, in_german, monkeypatch, baseline, outcome
):
    monkeypatch.setattr(findings, "MOST_FINDINGS", 4)
    assert verdict_on(against(admin, in_german, baseline * 8, ".x" * 8)).decision == outcome


def test_a_confirmed_error_that_does_not_block_is_told_and_listed(admin, in_german, as_lead, monkeypatch):
    shop.add(in_german, "New", lambda n: f"roter Stuhl {n + 20} cm {'x' * 80 if n < 2 else ''} gut")
    release = shop.judge(shop.started(admin, in_german), flagging=False, kinds=["sample"])
    monkeypatch.setattr(shop, "has_wrong_size", lambda _: True)  # so every finding is confirmed
    shop.judge(release, kinds=["confirming"])
    page = words_of(as_lead.get(release.get_absolute_url()))
    assert "New can ship" in page and "length (2) and repetition (2). Of what the checks" in page
    listed = as_lead.get(reverse("releases:regressions", args=[release.pk])).text
    assert listed.count("the limit is 80.") == 2 and "the 10 others that lost most" in listed


def test_findings_that_nobody_answered_neither_clear_nor_block(admin, in_german):
    shop.add(in_german, "Earlier", text("gut", wrong=lambda n: n % 2))
    shop.decided(admin, in_german)
    release = shop.judge(against(admin, in_german, "w." * 8, ".x" * 8), flagging=False, kinds=["sample"])
    close_campaign(admin, only_the_baselines := release.comparisons.get().confirming)
    delete_campaign(admin, only_the_baselines)
    assert verdict_on(release).decision == "not_shown"


def test_nobody_is_asked_about_the_baseline_where_that_could_change_nothing(admin, in_german):
    verdict = verdict_on(against(admin, in_german, "w." * 8, ".x" + "." * 14))
    assert (verdict.decision, verdict.comparison.confirming.planned_listings) == ("ship", 1)


def test_the_baselines_findings_are_asked_once_for_all_candidates(admin, project):
    programme = shop.programme(admin, shop.catalogue(project, ["de"], 4))
    shop.add(programme, "Old", text("alt", wrong=lambda n: n < 2))
    save_programme(admin, programme, baseline="Old")
    for name, word in (("A", "gut"), ("B", "gleich")):
        shop.add(programme, name, text(word, wrong=lambda n: n >= 2))
    release = shop.decided(admin, programme, "A", "B")
    assert [one.confirming.candidates.count() for one in release.comparisons.all()] == [4, 2]
    assert [len(findings.findings_of(one).gone.confirmed) for one in release.comparisons.all()] == [2, 2]


def test_findings_wait_until_their_people_can_judge_nothing_more_blind(admin, project):
    programme = shop.programme(admin, shop.catalogue(project, shop.TAGS[:3], 8))
    both = project.people.get(name="de 0")
    programme.languages.get(tag="fr").people.add(both)
    shop.add(programme, "New", text("gut", wrong=lambda n: n == 3))
    release = shop.started(admin, programme)
    assert kinds_of_work(both) == ["sample", "sample"]
    shop.judge(release, ["de"], kinds=["sample"])
    assert kinds_of_work(both) == ["sample"]
    shop.judge(release, ["fr"], kinds=["sample"])
    assert [bool(one.confirming) for one in release.comparisons.all()] == [True, True, False]
    exclude(admin, release.comparisons.get(tag="de").sample.annotators.last(), "Careless")
    assert kinds_of_work(both) == ["findings", "findings"]


def test_a_judged_sample_without_findings_waits_for_no_other(admin, project):
    programme = shop.programme(admin, shop.catalogue(project), together=False)
    programme.languages.get(tag="fr").people.add(project.people.get(name="de 0"))
    shop.add(programme, "New", text("gut"))
    scheduler.decide_now(admin, release := shop.judge(shop.started(admin, programme), ["de"]))
    shop.settle()
    assert list(shop.outcomes(release).values()) == ["ship", "not_shown"]


def test_the_lead_hears_whom_findings_wait_for_and_who_gets_no_mail(admin, in_german, as_lead, settings):
    shop.add(in_german, "New", text("gut", wrong=lambda n: n < 4))
    release = shop.judge(shop.started(admin, in_german), kinds=["sample"])
    page = words_of(as_lead.get(release.get_absolute_url()))
    assert (
        "4 findings of the checks wait for de 0 and de 1 to confirm. No e-mail goes to de 0 and de 1" in page
    )
    assert "German 16 of 16" in page and "German findings 0 of 4" in page
    assert "Tell them" in as_lead.get(in_german.project.get_absolute_url()).text
    settings.SENDS_MAIL = True
    in_german.project.people.filter(name="de 1").update(address="")
    assert "No e-mail goes to de 1, so" in words_of(as_lead.get(release.get_absolute_url()))
