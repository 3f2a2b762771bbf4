"""What a lead is told to do next."""

import random
import re
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest
from django.urls import reverse
from statsmodels.stats.proportion import proportion_confint

from analytics.stats.release.evidence import evidence_on
from analytics.stats.release.rule import decide
from analytics.stats.release.standard import Evidence, Standard
from analytics.stats.variance import Significance, Uncertainty
from core.criteria import Criterion
from core.wording import duration
from exchange.uploads import confirm
from releases import drafts
from releases.decisions import decision_of
from releases.forms import ProgrammeForm
from releases.models import Programme
from releases.naming import named_runs
from releases.rulings import rule_on
from tests import make
from tests.analytics.reading import words_of
from tests.jobs import run_queued
from tests.releases import shop
from tests.releases.shop import text


def evidence(lead, variance, **more):
    spread = Significance(variance, 50)
    return Evidence(lead, Uncertainty(these=spread, general=spread, effective_annotators=2), 50, **more)


def test_errors_come_before_the_doubt_about_the_scores_that_they_cause():
    found = {"de": evidence(10, 4), "fr": evidence(10, 200, new_critical=5, confirmed_wrong=5, changed=50)}
    german, french = decide({"New": found}, Standard(10, 0.04))["New"].languages.values()
    assert german.decision == french.decision == "not_shown" and french.low < -10
    assert (german.must_fix, french.must_fix) == (False, True)
    assert french.why == (
        "People confirmed a new wrong number or unit in 5 listings. Fix those first. "
        "Its scores too may be worse by 10 or more."
    )
    assert "waits on fr," in german.why and "Fix" not in german.why


def decided_in_german(tolerance, own, **others):
    return decide({"New": {"de": own, **others}}, Standard(10, tolerance))["New"].languages["de"]


@pytest.mark.parametrize(
    ("lead", "fixed", "tolerance", "once_fixed", "alone"),
    [
        (10, 6, 0.04, "it would pass", "it would pass"),
        (10, 0, 0.04, "it would pass", "you would have to allow 6.9 in 100, or judge about 90 listings"),
        (10, 0, 0.02, "you would still have to allow 3.6 in 100", "you would have to allow 6.9 in 100"),
        (-3.6, 6, 0.04, "it would pass", "it would be blocked"),
    ],
)
def test_a_language_that_others_hold_back_is_told_what_would_help(lead, fixed, tolerance, once_fixed, alone):
    held = decided_in_german(
        tolerance, evidence(lead, 4, mended_critical=fixed), fr=evidence(10, 4, new_critical=7)
    )
    assert held.decision == "not_shown" and held.why.startswith("It waits on fr,")
    assert f"With only those errors fixed, {once_fixed}. Without fr, {alone}" in held.why


def test_each_way_on_that_a_held_language_is_told_holds():
    rng, tried = random.Random(1), Counter()
    for _ in range(300):
        own, italian = (
            evidence(
                10,
                4,
                new_critical=rng.choice([0, 0, 3]),
                mended_critical=rng.randrange(3, 7) * rng.randrange(2),
            )
            for _ in "ab"
        )
        others = (
            {"it": italian} if italian.new_critical <= italian.mended_critical and rng.random() < 0.5 else {}
        )
        tolerance = rng.choice([0.01, 0.02, 0.04])
        why = decided_in_german(tolerance, own, fr=evidence(10, 4, new_critical=7), **others).why
        for way, french in (("With only those errors fixed", {"fr": evidence(10, 4)}), ("Without fr", {})):
            if told := re.search(rf"{way}, (?:it would pass|you would .*?allow ([\d.]+) in 100)", why):
                assert (decided_in_german(tolerance, own, **others, **french).decision == "ship") == (
                    not told[1]
                )
                if told[1]:
                    assert decided_in_german(float(told[1]) / 100, own, **others, **french).decision == "ship"
                tried[way, bool(told[1])] += 1
    assert len(tried) == 4


@pytest.mark.parametrize(("changed", "is_sure"), [(500, True), (50, False)])
def test_corrected_outputs_may_leave_too_few_that_changed(changed, is_sure):
    why = decided_in_german(
        0.04, evidence(10, 4, changed=50), fr=evidence(10, 4, new_critical=15, changed=changed)
    ).why
    assert (
        "With only those errors fixed, it would pass" in why
        and ("still differ from the baseline's" in why) != is_sure
    )


@pytest.mark.parametrize("gains", [(8, 22), (15, 15)])
def test_annotators_who_disagree_are_named_as_the_cause_of_doubt(gains):
    rng, criterion = random.Random(1), Criterion("score", "Score", "score", False, 0, 100)
    rows = [
        (f"A{n % 2}", n, system, 50 + gain + rng.gauss(0, 8))
        for n in range(120)
        for system, gain in (("Old", 0), ("New", gains[n % 2]))
    ]
    frame = pd.DataFrame(rows, columns=["annotator", "listing", "system", "value"])
    found = evidence_on("New", "Old", frame, criterion, pd.Series(False, frame.index))
    assert ("Its annotators disagree" in decided_in_german(None, found).why) == (gains[0] != gains[1])


@pytest.mark.parametrize(
    ("errors", "told"),
    [
        ({"new_critical": 6}, "A proven rise in critical errors blocks, however small."),
        ({"confirmed_wrong": 20, "changed": 50}, "That is past what you allow."),
    ],
)
def test_errors_that_block_say_by_which_rule(errors, told):
    (one,) = decide({"New": {"de": evidence(10, 4, **errors)}}, Standard(10, 0.3))["New"].languages.values()
    assert one.decision == "blocked" and one.why.endswith(told)


@pytest.mark.parametrize("new", [0, 7, 30, 50])
def test_the_worst_rise_is_near_wilsons_bound_where_nothing_is_fixed(new):
    found = decide({"New": {"de": evidence(10, 4, new_critical=new)}}, Standard(10, 0.01))["New"]
    _, high = proportion_confint(min(new + 0.5, 50), 50, 0.1, "wilson")
    assert found.worst_rise == pytest.approx(100 * high, abs=0.11)


def test_two_languages_never_wait_on_each_other():
    why = decided_in_german(0.04, evidence(10, 4, new_critical=1), fr=evidence(10, 4, new_critical=1)).why
    assert "waits" not in why and "At this rate" in why
    one, two = (evidence(10, 4, new_critical=count) for count in (1, 2))
    assert "It waits on it, since" in decided_in_german(0.04, one, fr=one, it=two).why


def test_a_size_for_the_remaining_languages_says_that_fewer_changed():
    clean = evidence(10, 4, changed=50)
    why = decided_in_german(0.01, clean, it=clean, fr=evidence(10, 4, new_critical=7, changed=50)).why
    assert why.endswith("or judge about 370 listings in all (only 100 changed).")
    # The allowance holds even if the 7 corrected outputs equal the baseline's.
    allowed = float(re.search(r"still have to allow ([\d.]+)", why)[1]) / 100
    assert decided_in_german(allowed, clean, it=clean, fr=replace(clean, listings=43)).decision == "ship"


def test_no_other_language_is_blamed_where_none_has_a_rise():
    found = {
        "de": evidence(10, 4, mended_critical=3),
        "fr": evidence(10, 4, new_critical=12, mended_critical=13),
    }
    why = decide({"New": found}, Standard(10, 0.04))["New"].languages["de"].why
    assert "takes about 135 listings" in why and why.endswith("By itself it would pass.") and "Fix" not in why


def test_scores_past_the_margin_are_named_and_drawn_within_the_bar(admin, in_german, as_lead):
    shop.add(in_german, "New", text("schlecht", wrong=lambda n: n < 8))
    shop.save_programme(admin, in_german, margin=5)
    page = as_lead.get(shop.decided(admin, in_german).get_absolute_url())
    assert "Its scores in German seem worse by more than the margin too." in words_of(page)
    low, point = map(int, re.search(r'class="reach" d="M(\d+) 10H(\d+)"', page.text).groups())
    assert low == 5 < point


def test_no_sample_is_advised_in_a_language_that_waits_on_anothers_errors():
    found = {"de": evidence(0, 100), "fr": evidence(10, 4, new_critical=5)}
    german = decide({"New": found}, Standard(10, 0.04))["New"].languages["de"]
    assert german.why.startswith("It may be worse by 10 or more. It waits on fr,")
    assert "sample" not in german.why


def test_a_size_that_is_advised_is_well_above_what_was_judged():
    skewed = Uncertainty(these=Significance(4, 50), general=Significance(200, 50), effective_annotators=2)
    (one,) = decide({"New": {"de": Evidence(10, skewed, 50)}}, Standard(10, None))["New"].languages.values()
    assert "about 100 listings" in one.why


def test_wrong_sizes_are_named_and_lead_to_corrected_outputs(admin, project, as_lead, same_as_the_command):
    programme = shop.programme(admin, shop.catalogue(project), critical_margin=10)
    shop.add(programme, "New", text("gut"), fr=text("gut", wrong=lambda n: n < 5))
    release = shop.decided(admin, programme)
    assert "waits on French" in decision_of(release).verdicts[0].result.why
    response = as_lead.get(release.get_absolute_url())
    page = words_of(response)
    assert "New does not ship: first fix 5 listings with a confirmed wrong number or unit in French." in page
    assert "margin either" not in page and "scores too" not in page
    assert "Judge corrected outputs" in page and "Try again" not in page  # a lead cannot upload
    assert "Upload corrected outputs" in words_of(make.browser_of(admin).get(release.get_absolute_url()))
    boxes = re.findall(r'<input type="checkbox" name="language"[^>]*>', response.text)
    assert ["checked" in one for one in boxes] == [False, False]
    same_as_the_command(release)

    rule_on(admin, release, "ship", "New", languages=["de"], reason="German is fine")
    page = words_of(as_lead.get(programme.get_absolute_url()))
    assert "Baseline: New in German; Production in French." in page
    assert "On Shop" in words_of(as_lead.get(drafts.new_draft(admin, programme).get_absolute_url()))


def test_scores_that_miss_the_margin_are_named_beside_the_errors(admin, project):
    programme = shop.programme(admin, shop.catalogue(project, ["de"], 6))
    shop.add(programme, "New", lambda n: text("schlecht" if n % 2 else "gut", wrong=lambda n: True)(n))
    (candidate,) = decision_of(shop.decided(admin, programme)).candidates
    assert candidate.advice == (
        "First fix 6 listings with a confirmed wrong number or unit in German. "
        "Its scores in German are not proven to be within the margin either."
    )


def test_outputs_that_were_corrected_in_one_language_have_one_name(project):
    german, french = shop.catalogue(project, size=1)
    runs = {"de": german.runs.get(), "fr": make.run(french, "Production", text("gut"))}
    assert named_runs(runs) == "Production (run 2 in French)"


@pytest.mark.parametrize(
    ("count", "told"), [(1.04, "1 hour"), (0.4, "24 minutes"), (0.995, "1 hour"), (21, "21 hours")]
)
def test_durations_read_as_people_say_them(count, told):
    assert duration(count) == told


@pytest.mark.parametrize("source", ["title_en", "title"])
def test_the_first_spreadsheet_comes_back_with_corrected_outputs(admin, project, source):
    def sheet(word):
        header = ["sku", source, "production_de", "candidate_de", "production_fr", "candidate_fr"]
        rows = [[f"L{n}", shop.source(n), *[text("alt")(n), text(word)(n)] * 2] for n in range(16)]
        return [("fixed.csv", shop.table_file([header, *rows]))]

    programme = shop.programme(admin, sets := shop.catalogue(project))
    _, upload = drafts.from_files(admin, programme, sheet("gut"), sets, new_products=False)
    confirm(admin, upload)
    run_queued()
    for one in sets:
        (run,) = one.runs.filter(system__name="candidate")
        assert [output.text for output in run.outputs.order_by("listing")] == list(
            map(text("gut"), range(16))
        )


@pytest.mark.parametrize(
    ("lead", "new", "mended", "why"),
    [
        # The bound is 1.676 standard errors of 2 below the lead: t with 50 degrees of freedom, one-sided.
        (20, 0, 0, "It is better, likely by 16.6 or more."),
        (1, 0, 0, "At worst it is likely to lose 2.35, within the margin of 10."),
        (20, 2, 9, "It is better, likely by 16.6 or more. It fixes more critical errors than it adds."),
        (
            20,
            1,
            0,
            "It is better, likely by 16.6 or more. Its new critical errors are within what you allow.",
        ),
    ],
)
def test_a_candidate_that_ships_is_told_why(lead, new, mended, why):
    found = {"de": evidence(lead, 4, new_critical=new, mended_critical=mended)}
    (one,) = decide({"New": found}, Standard(10, 0.2))["New"].languages.values()
    assert (one.decision, one.why) == ("ship", why)


@pytest.mark.parametrize(("allowed", "word"), [(30, "gut"), (30, "schlecht"), (1, "gut")])
def test_a_candidate_that_ships_under_a_loosened_limit_says_so(admin, in_german, as_lead, allowed, word):
    shop.add(in_german, "New", text(word))
    release = shop.decided(admin, in_german)
    type(release).objects.update(critical_margin=allowed)
    page = words_of(as_lead.get(release.get_absolute_url()))
    assert ("in 100, which is more than usual" in page) == (allowed > 1 and word == "gut")


@pytest.mark.parametrize("seconds", [0.4, 8])
def test_a_decision_says_if_it_rests_on_flagged_annotators(admin, in_german, as_lead, seconds):
    shop.add(in_german, "New", text("gut"))
    release = shop.judge(shop.started(admin, in_german), seconds=seconds)
    page = words_of(as_lead.get(release.get_absolute_url()))
    assert "New can ship" in page
    assert ("flagged for doubtful answers: 2 in German" in page) == (seconds < 1)


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (["ES vendor", "ES live"], "ES live"),
        (["Oliver", "es_prod"], "es_prod"),
        (["New", "Gold"], "New"),
        (["DeepL", "pre-prod"], "DeepL"),
        (["Old vendor", "Production"], "Production"),
    ],
)
def test_the_baseline_that_is_offered_first_goes_by_its_name(project, names, first):
    listing_set = make.listing_set(project, 2)
    for name in names:
        make.run(listing_set, name, ["Tisch", name])
    assert ProgrammeForm(None, Programme(project=project), [listing_set]).baseline_name() == first


@pytest.mark.parametrize("together", [True, False])
def test_a_split_decision_names_the_languages_that_ship(admin, project, as_lead, together):
    programme = shop.programme(admin, shop.catalogue(project), together=together)
    shop.add(programme, "New", text("gut"), fr=text("schlecht"))
    page = words_of(as_lead.get(shop.decided(admin, programme).get_absolute_url()))
    assert ("so it ships in none" in page) == together
    assert ("Make it the baseline in German" in page) != together
    assert ("Release 1 ship in part" in words_of(as_lead.get(programme.get_absolute_url()))) != together


def test_a_languages_results_count_the_losers_critical_errors_too(admin, project, as_lead):
    (titles,) = shop.catalogue(project, ["de"], 30)
    titles.runs.all().delete()
    make.run(titles, "Production", text("alt", wrong=lambda n: n == 0))
    shop.add(programme := shop.programme(admin, [titles]), "New", text("schlecht", wrong=lambda n: 0 < n < 5))
    sample = shop.decided(admin, programme).comparisons.get().sample
    page = words_of(as_lead.get(reverse("analytics:results", args=[sample.pk])))
    assert "Production has critical errors in 1 of 30 listings, and New in 4." in page


@pytest.mark.parametrize(
    ("allowed", "decision", "told"),
    [
        (19.4, "ship", "under 19.4 in 100, and the limit is 19.4."),
        (19.399, "ship", "under 19.399 in 100, and the limit is 19.399."),
        (19.3, "not_shown", "up to 19.4 in 100, but the limit is 19.3."),
    ],
)
def test_the_worst_likely_rise_is_the_least_that_lets_it_ship(
    admin, project, as_lead, allowed, decision, told
):
    programme = shop.programme(admin, shop.catalogue(project), critical_margin=allowed)
    shop.add(programme, "New", text("gut", changes=lambda n: n < 8))
    release = shop.decided(admin, programme)
    assert decision_of(release).outcome == decision
    sample = release.comparisons.first().sample
    assert "difference counts only what changed" in words_of(as_lead.get(sample.get_absolute_url()))
    (given,) = make.api_of(admin).get(f"/api/v1/releases/{release.pk}/").json()["candidates"].values()
    assert f"{given['worst_rise']} in 100" in told
    assert "As for German." in words_of(as_lead.get(release.get_absolute_url())) or decision == "ship"
    assert told in words_of(as_lead.get(release.get_absolute_url()))
