"""The page, the API, the export in `analyze`, and the export imported again all give one verdict."""

import io
import json
import random

import pandas as pd
import pytest
from django.urls import reverse

from analytics.planning.estimates import estimate_saved
from campaigns.lifecycle import close_campaign
from campaigns.models import Campaign
from campaigns.team.annotators import add_annotators, edit_annotator, exclude
from core.errors import Refusal
from evalsite.cli import main
from tests.analytics.opinions import THREE, drafted, judge
from tests.analytics.reading import details_url, exported, figures, imported, results_url, table, words_of
from tests.analytics.stats.observations import leaves


def analysed(tmp_path, capsys, content, *flags, suffix="csv"):
    (file := tmp_path / f"export.{suffix}").write_bytes(content)
    assert main(["analyze", str(file), "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("seed", range(9))
def test_any_campaigns_export_gives_its_verdict(api, as_lead, lead, project, tmp_path, capsys, seed):
    rng = random.Random(seed)
    stopping, format = ("fixed", "sequential", "winner")[seed % 3], rng.choice(["csv", "jsonl"])
    task = ("ranking", "adequacy_fluency", "direct_assessment")[seed // 3]
    campaign = drafted(
        project,
        36,
        [task],
        identical=rng.choice([0, 6]),
        per_document=rng.choice([0, 2]),
        baseline=rng.choice(["", "=1+1"]) if stopping != "winner" else "",
        these_annotators=rng.random() < 0.5,
        judge_identical=rng.random() < 0.3,
        stopping=stopping,
        difference=0.2,
    )
    judge(campaign, noise=0.1, seed=seed)
    if rng.random() < 0.3:
        exclude(lead, campaign.annotators.first(), "Too quick")
    if campaign.is_running and rng.random() < 0.7:
        close_campaign(None, campaign)

    content, shown = exported(as_lead, campaign, format), figures(api, campaign)
    printed = analysed(tmp_path, capsys, content, suffix=format)["criteria"]
    copy = imported(api, project, tmp_path / f"export.{format}")
    again, told = figures(api, copy), api.get(reverse("api:results", args=[campaign.pk])).json()["verdicts"]
    for name, result in shown.items():
        assert printed[name]["verdict"] == told[name]
        assert result["verdict"][0] in words_of(as_lead.get(details_url(campaign)))
        for key in ("pairs", "counts", "caveats"):
            expected = pytest.approx(leaves(result[key]))
            assert leaves(printed[name][key]) == expected and leaves(again[name][key]) == expected
        alpha = result["agreement"]["alpha"]["low"]
        assert (
            printed[name]["agreement"].get("alpha_low") == alpha == again[name]["agreement"]["alpha"]["low"]
        )
    assert as_lead.get(results_url(copy)).status_code == 200
    second = analysed(tmp_path, capsys, exported(as_lead, copy))["criteria"]
    assert all(leaves(second[n]["pairs"]) == pytest.approx(leaves(printed[n]["pairs"])) for n in printed)


def test_a_sequential_campaign_has_one_verdict_and_its_chart(api, as_lead, project, tmp_path, capsys):
    systems = {"Good": 0.7, "Bad": 0.45}
    campaign = judge(
        drafted(project, 60, ["direct_assessment"], systems, stopping="sequential", difference=5)
    )
    results = api.get(reverse("api:results", args=[campaign.pk])).json()
    (pair,) = results["analysis"]["criteria"][0]["pairs"]
    (stored,) = campaign.looks.last().result["pairs"]
    assert (campaign.state, pair["better"], pair["look"]) == ("closed", "Good", stored["look"])
    assert stored["look"] < 5 and pair["difference"] == pytest.approx(abs(stored["difference"]))
    (verdict,) = results["verdicts"].values()
    assert verdict.startswith("Good is better than Bad by")
    assert api.get(reverse("api:looks", args=[campaign.pk])).json()["departures"] == []
    (name,) = (name for name in results["charts"] if name.endswith("intervals"))
    assert b"Good" in as_lead.get(results_url(campaign, f"files/{name}.svg")).content
    looks, pairs = (table(as_lead, campaign, n) for n in ("looks", name.replace("intervals", "pairs")))
    assert looks["First better by"]["Good"] == pytest.approx(pairs["First better by"]["Good"])


def test_there_is_no_verdict_before_the_first_look(as_lead, project):
    campaign = drafted(project, 200, ["adequacy"], stopping="sequential", difference=0.5)
    page = words_of(as_lead.get(results_url(judge(campaign, 2, blocks=1))))
    assert "There is no verdict before the first interim look. " in page
    assert "Interim look 1 of 5 comes at 40 listings" in page
    assert "is better" not in page


def test_joined_exports_with_different_rules_say_so(as_lead, project, tmp_path, capsys):
    first, second = (
        exported(as_lead, judge(drafted(project, 6, ["adequacy"], name=name, these_annotators=name == "One")))
        for name in ("One", "Two")
    )
    found = analysed(tmp_path, capsys, first + second.split(b"\n", 1)[1])
    assert not found["rules"]["these_annotators"] and "different rules" in str(found["problems"])


def test_the_export_carries_the_listings_fields(as_lead, project, tmp_path, capsys):
    content = exported(as_lead, judge(drafted(project, 6, ["adequacy"])))
    rows = pd.read_csv(io.BytesIO(content)).drop_duplicates("listing").set_index("listing")
    assert rows["field:sku"].to_dict() == {f"L{n}": f"S{n}" for n in range(6)}
    for column, labels in (("shelf", [f"shelf {n}" for n in range(6)]), ("field:group", ["a", "b"])):
        sliced = analysed(tmp_path, capsys, content, "--by", column)["criteria"]["adequacy"]["slices"]
        assert [part["label"] for part in sliced["slices"]] == labels


def test_a_baseline_can_be_named_on_the_site_and_in_analyze(api, as_lead, project, tmp_path, capsys):
    systems = {"Production": 0.3} | dict.fromkeys("ABCD", 0.7)
    campaign = judge(drafted(project, 30, ["direct_assessment"], systems))
    close_campaign(None, campaign)
    assert "No system is shown to be the best" in words_of(as_lead.get(results_url(campaign)))
    headline, content = (
        "All 4 other systems are better than the baseline, Production.",
        exported(as_lead, campaign),
    )
    (result,) = analysed(tmp_path, capsys, content, "--baseline", "Production")["criteria"].values()
    assert result["verdict"].startswith(headline) and len(result["pairs"]) == 4
    assert main(["analyze", str(tmp_path / "export.csv"), "--baseline", "Prod"]) == 1
    assert "Choose one of: A, B, C, D, Production" in capsys.readouterr().err

    url, production = reverse("campaigns:settings", args=[campaign.pk]), campaign.campaign_runs.first().run_id
    as_lead.post(url, {"name": "Named", "check_rate": 0, "baseline": production})
    assert headline in words_of(as_lead.get(results_url(campaign)))
    page = words_of(as_lead.get(details_url(campaign)))
    assert headline in page and "Production, named after judging had begun" in page
    one = reverse("api:campaign", args=[campaign.pk])
    assert api.patch(one, {"these_annotators": True}, format="json").status_code == 400
    assert api.patch(one, {"baseline": 10**6}, format="json").status_code == 400
    assert api.patch(one, {"baseline": None}, format="json").json()["baseline"] is None
    assert headline not in words_of(as_lead.get(results_url(campaign)))


def test_one_person_cannot_pass_for_unnamed_annotators(project):
    campaign = drafted(project, 2, ["ranking"])
    with pytest.raises(Refusal, match="stands for unnamed annotators"):
        add_annotators(campaign, names=["annotator"])
    with pytest.raises(Refusal, match="stands for unnamed annotators"):
        edit_annotator(*add_annotators(campaign, 1), "annotator", "")


def test_the_report_says_when_these_annotators_are_the_audience(as_lead, project):
    campaign = judge(drafted(project, 12, ["ranking"], these_annotators=True))
    report = words_of(as_lead.get(results_url(campaign, "files/report.html")))
    assert report.index("These 3 annotators were chosen as the audience") < report.index("Appendix")


def test_the_report_opens_with_the_answer_and_names_nobody_unless_asked(as_lead, lead, project):
    questions = "Your name?\nNative speaker? | Yes | No"
    campaign = judge(
        drafted(project, 12, ["direct_assessment"], questionnaire=questions, annotators_per_listing=3), 4
    )
    for annotator in campaign.annotators.all():
        answers = {"Your name?": f"Typed {annotator.pk}", "Native speaker?": "Yes"}
        campaign.annotators.filter(pk=annotator.pk).update(
            name=f"Secret {annotator.pk}", questionnaire_answers=answers
        )
    exclude(lead, campaign.annotators.first(), "Fell asleep")
    plain, named = (
        as_lead.get(results_url(campaign, f"files/report.html{query}")) for query in ("", "?names=true")
    )
    for word in ("Secret", "Typed", "Fell asleep"):
        assert word in named.text and word not in plain.text
    text = words_of(plain)
    assert "We excluded 1 annotator." in text and "Native speaker?" in text
    assert text.index(next(iter(THREE))) < text.index("Appendix") < text.index("Agreement")
    assert "<table" not in plain.text[: plain.text.index(">Appendix<")]


@pytest.mark.parametrize(
    ("audience", "limit"), [(False, "One person cannot show"), (True, "chosen as the audience")]
)
def test_a_reports_bare_headlines_say_whom_they_speak_for(as_lead, api, project, audience, limit):
    rows = "".join(f"ann,L{n},A,{4 + n % 2},5,{4 + n % 2}\nann,L{n},B,1,{1 + n % 2},2\n" for n in range(9))
    campaign = imported(api, project, "annotator,listing,system,adequacy,fluency,style\n" + rows)
    Campaign.objects.filter(pk=campaign.pk).update(these_annotators=audience)
    report = words_of(as_lead.get(results_url(campaign, "files/report.html")))
    assert report[: report.index("Appendix")].count(limit) == 3


@pytest.mark.parametrize(("per_document", "told"), [(0, False), (1, False), (4, True), (12, False)])
def test_the_plan_says_when_documents_lower_its_chance(project, per_document, told):
    plan = estimate_saved(
        drafted(project, 12, ["ranking"], per_document=per_document, whole_documents=False)
    ).plan
    assert any("come from 3 documents" in caution for caution in plan.cautions) == told
    assert any("documents" in caution for caution in plan.cautions) == told
