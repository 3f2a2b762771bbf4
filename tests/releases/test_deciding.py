import numpy as np
import pytest
from django.urls import reverse

from campaigns.design.sample import sampled_listings
from campaigns.growth import why_it_cannot_grow
from campaigns.lifecycle import close_campaign, delete_campaign, pause_campaign
from campaigns.models import Mark, Screen
from campaigns.team.annotators import exclude
from core.errors import Refusal
from evalsite.cli import main
from listings.sets import delete_set
from people import roster
from people.workload import open_work
from releases import drafts, findings
from releases.access import known_errors_of
from releases.decisions import decision_of
from releases.history import history_of
from releases.planning import plan_of
from releases.programmes import delete_programme, save_programme
from releases.regressions import dismiss
from releases.rulings import rule_on
from releases.status import hitches_of
from tests import make, study
from tests.analytics.reading import words_of
from tests.releases import shop
from tests.releases.shop import text
from translation.runs import delete_run
from translation.systems import edit_system


def test_a_release_asks_only_about_what_changed_and_decides_by_itself(admin, programme, same_as_the_command):
    shop.add(programme, "=New", text("gut", changes=lambda n: n % 4))
    release = shop.started(admin, programme)
    assert all(open_work(person) for person in programme.project.people.all())
    assert shop.judge(release, ["de"]).state == "judging"
    assert shop.outcomes(shop.judge(release)) == {("=New", "de"): "ship", ("=New", "fr"): "ship"}
    assert set(Screen.objects.values_list("listing__position", flat=True)) == {n for n in range(16) if n % 4}
    assert set(programme.project.campaigns.values_list("state", flat=True)) == {"closed"}
    for verdict in decision_of(release).verdicts:
        marks = Mark.objects.filter(candidate__campaign=verdict.comparison.sample)
        new, old = (
            np.mean([one.value for one in marks.filter(candidate__text__endswith=word)])
            for word in ("gut", "alt")
        )
        assert (verdict.result.difference, verdict.share_changed) == (pytest.approx(new - old), 0.75)
    path = same_as_the_command(release)
    assert main(["decide", str(path), "--baseline", "Production", "--margin", "20"]) == 0
    assert main(["decide", str(path), "--critical-margin", "1"]) == 4
    path.write_text(path.read_text("utf-8-sig").replace(",de 1,L", ",de 9,L", 1), "utf-8")
    assert main(["decide", str(path)]) == 1


@pytest.mark.parametrize("flagging", [True, False])
def test_a_candidate_that_is_better_on_average_but_changes_sizes_is_blocked(
    admin, programme, as_lead, flagging, same_as_the_command
):
    shop.add(programme, "New", text("gut"), fr=text("gut", wrong=lambda n: n % 2))
    release = shop.decided(admin, programme, flagging=flagging)
    german, french = decision_of(release).verdicts
    assert french.decision == "blocked" and french.result.difference > 15
    assert (french.result.listings, french.result.new_critical) == (16, 8 if flagging else 0)
    assert (german.comparison.confirming, french.comparison.confirming.planned_listings) == (None, 8)
    page = as_lead.get(reverse("releases:regressions", args=[release.pk])).text
    assert [n for n in range(16) if f"<mark>{n + 520}</mark>" in page] == list(range(1, 16, 2))
    assert "New is blocked in French." in as_lead.get(release.get_absolute_url()).text
    same_as_the_command(release)


@pytest.mark.parametrize(("right", "outcome"), [(False, "not_shown"), (True, "ship")])
def test_findings_that_nobody_was_asked_about_count_like_those_that_people_answered(
    admin, in_german, monkeypatch, same_as_the_command, right, outcome
):
    monkeypatch.setattr(findings, "MOST_FINDINGS", 2)
    monkeypatch.setattr(shop, "has_wrong_size", lambda screen: not right)
    shop.add(in_german, "New", text("gut", wrong=lambda n: n % 2))
    (verdict,) = decision_of(release := shop.decided(admin, in_german, flagging=False)).verdicts
    assert verdict.decision == outcome and ("About 8 listings" in verdict.result.why) != right
    same_as_the_command(release)


def test_deleting_the_findings_campaign_does_not_let_wrong_sizes_ship(admin, in_german):
    shop.add(in_german, "New", text("gut", wrong=lambda n: n % 2))
    release = shop.judge(shop.started(admin, in_german), flagging=False, kinds=["sample"])
    close_campaign(admin, confirming := release.comparisons.get().confirming)
    delete_campaign(admin, confirming)
    assert shop.outcomes(shop.judge(release, flagging=False)) == {("New", "de"): "not_shown"}


def test_each_candidate_and_language_has_its_own_sample_and_verdict(admin, project, same_as_the_command):
    programme = shop.programme(admin, shop.catalogue(project), together=False)
    shop.add(programme, "A", text("gut"), fr=text("schlecht", changes=lambda n: n < 8))
    shop.add(programme, "B", text("alt"), de=text("gut"))
    shop.add(programme, "C", text("gut"), fr=None)
    release = shop.decided(admin, programme)
    assert list(shop.outcomes(release).values()) == ["ship", "blocked", "ship", "ship", "ship", "not_shown"]
    assert [one.result.listings for one in decision_of(release).verdicts] == [16, 8, 16, 0, 16, 0]
    assert decision_of(release).candidates[0].sentence == "A can ship in German, and is blocked in French."
    same_as_the_command(release)
    rule_on(admin, release, "ship", "A")
    assert shop.baselines(programme) == {"de": "A", "fr": "Production"}
    with pytest.raises(Refusal, match="the baseline is now A"):
        rule_on(admin, release, "ship", "B")


def test_of_a_product_only_the_parts_that_changed_are_asked_about(admin, project, same_as_the_command):
    products = make.products(project, 12)
    (old,) = study.translated_products(products, {"Production": "alt"})
    texts = [one.html or one.text for one in old.outputs.order_by("listing__position")]
    make.run(products, "New", lambda n: texts[n].replace("alt", "gut") if n % 6 == 0 else texts[n])
    release = shop.decided(admin, shop.programme(admin, [products], protocol="adequacy", margin=1))
    assert set(Screen.objects.values_list("listing__key", flat=True)) == {f"P{n}" for n in range(0, 12, 2)}
    (verdict,) = decision_of(release).verdicts
    assert (verdict.share_changed, verdict.result.listings, verdict.result.difference) == (
        0.5,
        6,
        pytest.approx(1),
    )
    assert "6 products" in verdict.result.why
    same_as_the_command(release)


def test_last_month_sizes_a_fresh_sample_and_a_second_try_is_shown_as_one(admin, project, as_lead):
    programme = shop.programme(admin, shop.catalogue(project, ["de"], 60))
    cautious = plan_of(programme).languages["de"].listings
    shop.add(programme, "New", text("schlecht", changes=lambda n: n < 40))
    first = shop.decided(admin, programme)
    assert plan_of(programme).languages["de"].listings == 30 < cautious
    shop.add(programme, "Renamed", text("schlecht", changes=lambda n: n < 40))
    second = shop.decided(admin, programme, "Renamed")
    assert [decision_of(one).verdicts[0].result.listings for one in (first, second)] == [cautious, 30]
    assert (
        "This is try 2 for its outputs in German, after release 1"
        in as_lead.get(second.get_absolute_url()).text
    )
    assert "This is try" not in as_lead.get(first.get_absolute_url()).text
    form = as_lead.post(reverse("releases:new_release", args=[programme.pk]), {"again": "New"}, follow=True)
    assert "New has not changed in German since its last try, but is judged again" in form.text
    third = programme.releases.first()
    as_lead.post(third.get_absolute_url(), {"candidates": "New", "listings": 31})
    shop.settle()
    samples = [set(sampled_listings(one.comparisons.get().sample)) for one in (second, third)]
    assert len(samples[1]) == 31 and not samples[0] <= samples[1]


def test_shipping_and_overruling_have_a_way_back_and_leave_the_decision(admin, programme, as_lead):
    shop.add(programme, "New", text("gut"), fr=text("schlecht"))
    release = shop.decided(admin, programme)
    url = reverse("releases:rule", args=[release.pk])
    assert "Say why" in as_lead.post(url, {"action": "ship", "candidate": "New"}).text
    assert "together" in as_lead.post(url, {"action": "ship", "candidate": "New", "language": "de"}).text
    assert set(shop.baselines(programme).values()) == {"Production"}
    page = as_lead.post(
        url, {"action": "ship", "candidate": "New", "reason": "The <old> contract ends"}, follow=True
    ).text
    assert (
        "The &lt;old&gt; contract ends" in page
        and "It is worse, by" in page
        and "was made the baseline" in page
    )
    assert set(shop.baselines(programme).values()) == {"New"}
    page = as_lead.post(url, {"action": "undo", "candidate": "New"}, follow=True).text
    assert "contract ends" in page and "New is blocked in French." in page
    assert "at most 1 time in 20," in page
    assert set(shop.baselines(programme).values()) == {"Production"}
    rule_on(admin, release, "ship", "New", reason="After all")
    shop.add(programme, "New", text("gleich"))
    assert "New (run 2)</option>" in as_lead.get(drafts.new_draft(admin, programme).get_absolute_url()).text
    second = shop.started(admin, programme)
    assert {(one.baseline.name, one.candidate.name) for one in second.comparisons.all()} == {
        ("New", "New (run 2)")
    }
    assert {(one.baseline_name, one.name) for one in second.comparisons.all()} == {("New (run 1)", "New")}
    with pytest.raises(Refusal, match="A later release"):
        rule_on(admin, release, "undo", "New")


def test_an_overruling_takes_the_ticked_languages_even_if_they_ship_together(admin, programme, as_lead):
    shop.add(programme, "New", text("gut"), fr=text("gut", wrong=lambda n: n % 2))
    release = shop.decided(admin, programme, flagging=False)
    page = words_of(as_lead.get(release.get_absolute_url()))
    assert "Wrong numbers or units: 8 new" in page and "To keep the baseline, do nothing" in page

    def overrule(*tags):
        values = {"action": "ship", "candidate": "New", "reason": "Fair", "ticked": "", "language": tags}
        return as_lead.post(reverse("releases:rule", args=[release.pk]), values, follow=True).text

    assert "Tick at least one" in overrule()
    page = overrule("de")
    assert "New was made the baseline in German, and is blocked in French." in page
    assert "do nothing" not in page and "shop is unchanged" in page
    assert shop.baselines(programme) == {"de": "New", "fr": "Production"}
    assert list(release.rulings.values_list("languages", "overrules")) == [(["de"], True)]
    assert "was made the baseline in German and French, as a lead has ruled." in overrule("fr")
    assert "blocked overruled" in words_of(as_lead.get(programme.get_absolute_url()))


def test_shipping_leaves_out_a_language_that_was_held_back(admin, programme):
    shop.add(programme, "New", text("gut", changes=lambda n: n < 8))
    rule_on(admin, release := shop.decided(admin, programme), "hold", "New", ["fr"], "Wait for legal")
    rule_on(admin, release, "ship", "New")
    assert shop.baselines(programme) == {"de": "New", "fr": "Production"}


def test_later_candidates_are_held_against_known_errors(admin, programme):
    shop.add(programme, "A", text("gut", wrong=lambda n: n < 3))
    shop.decided(admin, programme)
    assert known_errors_of(programme).count() == 6
    dismiss(admin, known_errors_of(programme).get(tag="de", key="L0"), dismissed=True)
    shop.add(programme, "B", text("gleich", wrong=lambda n: n in (0, 1, 9)))
    results = [one.result for one in decision_of(shop.decided(admin, programme)).verdicts]
    assert [(one.known_errors, one.known_back) for one in results] == [(2, 1), (3, 2)]
    recurring = history_of(programme).recurring
    assert [(one.releases, one.count) for one in recurring] == [(2, 6)] * 4


def test_nothing_that_happens_later_changes_a_decision(admin, in_german, api, as_lead, same_as_the_command):
    shop.add(in_german, "New", text("gut", wrong=lambda n: n == 3))
    release = shop.decided(admin, in_german)
    url, one = reverse("api:release", args=[release.pk]), release.comparisons.first()
    before = api.get(url).json()["candidates"]
    exclude(admin, one.sample.annotators.first(), "Careless")
    page = as_lead.get(release.get_absolute_url()).text
    assert "excluded since" in page and "while the work ran" not in page
    roster.erase(admin, in_german.project.people.last())
    edit_system(admin, one.candidate.system, "Other", "")
    save_programme(admin, in_german, margin=1, together=False)
    assert api.get(url).json()["candidates"] == before
    for campaign in in_german.project.campaigns.all():
        delete_campaign(admin, campaign)
    shop.settle()
    assert as_lead.get(release.get_absolute_url()).status_code == 200
    same_as_the_command(release)
    for delete, thing in (
        (delete_run, one.candidate),
        (delete_run, one.baseline),
        (delete_set, one.listing_set),
    ):
        with pytest.raises(Refusal, match="the programme Shop"):
            delete(admin, thing)
    delete_programme(admin, in_german)
    delete_set(admin, one.listing_set)
    shop.settle()
    assert in_german.project.sets.count() == 0


def test_a_release_that_cannot_finish_says_why_and_can_be_decided_without_shipping(
    admin, programme, as_lead, same_as_the_command
):
    shop.add(programme, "New", text("gut"))
    release = shop.started(admin, programme)
    german = release.comparisons.get(tag="de").sample
    pause_campaign(admin, german)
    assert [one.cure for one in hitches_of(release)] == ["Resume it"]
    for person in programme.project.people.filter(name__startswith="fr"):
        roster.erase(admin, person)
    for page in (release, programme.project):
        assert "paused" in as_lead.get(page.get_absolute_url()).text
    assert "Nobody is left to judge French." in as_lead.get(release.get_absolute_url()).text
    as_lead.post(reverse("releases:decide_now", args=[release.pk]))
    shop.settle()
    assert set(shop.outcomes(release).values()) == {"not_shown"}
    same_as_the_command(release)
    with pytest.raises(Refusal, match="Nobody judges French"):
        shop.started(admin, programme, "New")


def test_a_sample_that_is_closed_after_a_look_cannot_ship(admin, project, as_lead):
    programme = shop.programme(admin, shop.catalogue(project, ["de"], 30), people=3)
    shop.add(programme, "New", text("gut"))
    release = shop.started(admin, programme)
    campaign = release.comparisons.get().sample
    for annotator in campaign.annotators.all()[:2]:
        study.simulate(annotator, lambda screen: [shop.QUALITY[screen.texts[0].split()[-1]]])
    assert "fixed size" in why_it_cannot_grow(campaign)
    exclude(admin, campaign.annotators.first(), "Too strict")
    close_campaign(admin, campaign)
    shop.settle()
    assert "excluded an annotator while the work ran" in as_lead.get(release.get_absolute_url()).text
    (verdict,) = decision_of(release).verdicts
    assert (verdict.decision, verdict.result.listings) == ("not_shown", 10)
    assert "as planned" in verdict.result.why


def test_the_overview_shows_running_work_the_decision_and_what_waits(admin, programme, as_lead):
    def overview():
        return as_lead.get(programme.project.get_absolute_url()).text

    shop.add(programme, "New", text("gut"))
    drafts.new_draft(admin, programme)
    assert "Waiting for you" in overview() and "Start it" in overview()
    release = shop.judge(shop.started(admin, programme), ["de"])
    assert "50% is judged" in overview() and "Waiting for you" not in overview()
    assert release.title in as_lead.get(release.comparisons.first().sample.get_absolute_url()).text
    tab = reverse("campaigns:list", args=[programme.project_id])
    catalogue = reverse(
        "campaigns:catalogue_campaigns", args=[drafts.current_sets(programme)[0].catalogue_id]
    )
    pages = [as_lead.get(url).text for url in (tab, catalogue, f"{tab}?all")]
    assert [release.title in page for page in pages] == [False, False, True]
    assert "Also show the 2 that releases made" in pages[0]
    shop.judge(release)
    assert "New can ship" in overview() and "Make it the baseline" in overview()
    rule_on(admin, release, "hold", "New", reason="Not before the sales")
    assert "New is held back" in overview() and "Waiting for you" not in overview()


def test_each_person_gets_one_mail_and_the_lead_the_decision(admin, programme, settings, mailoutbox):
    settings.SENDS_MAIL, settings.PUBLIC_URL, admin.email = True, "https://site.example", "lead@example.org"
    admin.save()
    shop.add(programme, "New", text("gut"))
    release = shop.started(admin, programme)
    assert sorted(one.to[0] for one in mailoutbox) == sorted(
        one.address for one in programme.project.people.all()
    )
    assert not any("New" in one.body or "Production" in one.body for one in mailoutbox)
    shop.judge(release)
    (letter,) = mailoutbox[4:]
    assert letter.to == [admin.email] and "New can ship in German and French." in letter.body
