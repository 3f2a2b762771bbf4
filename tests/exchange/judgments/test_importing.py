import json
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone

from campaigns.models import Campaign, Mark
from core.errors import Refusal
from exchange.judgments import import_job
from exchange.judgments.exports import export_response
from exchange.uploads import expire_uploads
from tests import make
from tests.analytics.reading import as_file, figures, imported, results_url, uploaded, words_of
from tests.exchange.formats.judgments.samples import SAMPLES
from tests.jobs import run_queued

SCORES = "rater,item,system,score,TER,group\n" + "".join(
    f"{rater},{item},{system},{score + item % 2},{10 * score},{rater}s\n"
    for rater in ("ann", "bo")
    for item in (1, 2, 3)
    for system, score in (("A", 1), ("<b>", 3))
)
TEXTS = "item,source,kind,A,<b>\n1,chair,x,Stuhl,Sessel\n2,table,x,Tisch,Tafel\n3,=1+1,y,eins,zwei\n"


def test_a_file_is_previewed_turned_round_and_imported_through_the_pages(as_lead, project):
    files = {"file": as_file(SCORES, "spring.csv"), "texts": as_file(TEXTS, "texts.csv")}
    url = as_lead.post(reverse("judgments:upload", args=[project.pk]), files).url
    assert "<b> has the best mean and A the worst" in words_of(as_lead.get(url))
    choices = {
        "name": "Spring",
        "directions": "",
        "lower_is_better": ["score", "TER"],
        "target_language": "German",
    }
    assert "A has the best mean" in words_of(as_lead.post(url, choices, follow=True))
    for _ in range(2):
        assert "Importing Spring" in words_of(as_lead.post(url, choices | {"confirm": ""}, follow=True))
    stored = project.uploads.get().files.first().file.name
    run_queued()
    campaign = project.campaigns.get()
    assert as_lead.get(url).url == results_url(campaign) and default_storage.exists(stored)
    assert (campaign.state, campaign.listing_set.target_language, campaign.listing_set.field_names) == (
        "closed",
        "de",
        ["kind"],
    )
    assert "A is ahead by 2.00 points" in words_of(as_lead.get(results_url(campaign)))
    assert "Sessel ann: 4 bo: 4" in words_of(as_lead.get(results_url(campaign, "listings/")))
    assert "anns 3 6" in words_of(as_lead.get(results_url(campaign, "slices/?by=group")))
    scores = campaign.listing_set.runs.get(system__name="<b>").scores.get(uploaded=True)
    assert (scores.label, scores.higher_is_better, scores.sentences.tolist()) == ("TER", False, [30, 30, 30])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SCORES.replace("bo,2,A,1,", "bo,2,A,one,"), "“one”"),
        (SCORES.replace("ann", "a" * 201), "over 200 characters"),
        (SCORES.replace("bo,2,A,1,", "bo,2,A,1e99,"), "1e+99"),
        ("just a note\n", "judgments.csv"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_stores_nothing(api, project, content, cause):
    url = uploaded(api, project, content)
    assert cause in api.get(url + "preview/").json()["error"]
    api.post(url + "confirm/")
    run_queued()
    assert cause in project.jobs.get().error and not project.sets.exists()


@pytest.mark.parametrize("fault", [RuntimeError, KeyboardInterrupt])
def test_an_import_that_breaks_off_shows_nothing_and_can_be_done_again(api, project, monkeypatch, fault):
    make.run(make.listing_set(project, 1), "A", ["Stuhl"])
    url, write = uploaded(api, project, SCORES, TEXTS), import_job.Writer.write_judgments

    def write_and_fail(writer):
        write(writer)
        raise fault

    api.post(url + "confirm/")
    with monkeypatch.context() as patch:
        patch.setattr(import_job.Writer, "write_judgments", write_and_fail)
        if fault is RuntimeError:
            run_queued()
            assert (project.sets.count(), project.systems.count(), Mark.objects.count()) == (1, 1, 0)
        else:  # the worker dies, and the sweeper queues the job again
            with pytest.raises(fault):
                run_queued()
            project.jobs.update(state="queued")
    assert not Campaign.objects.filter(published=True).exists()
    api.post(url + "confirm/")
    run_queued()
    assert (project.sets.count(), project.systems.count(), Mark.objects.count()) == (2, 2, 12)
    assert api.patch(url, {"name": "Late"}, format="json").status_code == 400


def test_an_upload_that_nobody_confirms_expires(api, project):
    uploaded(api, project, SCORES)
    stored = project.uploads.get().files.first().file.name
    expire_uploads()
    assert default_storage.exists(stored)
    project.uploads.update(created_at=timezone.now() - timedelta(days=8))
    expire_uploads()
    assert not default_storage.exists(stored) and not project.uploads.exists()


@pytest.fixture
def public(data, api, project):
    """A public set's results from the site, and a function that checks figures against the published."""

    def load(folder, file):
        path = data / "judgments" / folder
        expected = json.loads((path / "expected.json").read_text())

        def check(start, found):
            (entry,) = (entry for entry in expected["published"] if entry["what"].startswith(start))
            values = entry["values"] | {key: entry["recomputed"][key] for key in entry["not_reproduced"]}
            assert {key: found[key] for key in values} == pytest.approx(
                values, abs=entry["tolerance"] + 1e-12
            )

        return figures(api, imported(api, project, path / file)), check

    return load


def by_system(result, figure):
    return {system["name"]: figure(system) for system in result["systems"]}


def test_conll14s_expected_wins_and_head_to_head_rates(public):
    results, check = public("conll14-gec-ranking", "judgments.xml.gz")
    (result,) = results.values()
    check("Expected Wins", by_system(result, lambda system: system["expected_wins"]["value"]))
    check("head-to-head", {f"{pair['a']} beats {pair['b']}": pair["rate"] for pair in result["pairs"]})


def test_wmt15s_counts_and_kappas(public):
    results, check = public("wmt15-ranking", "fre-eng.collapsed.csv.gz")
    for kind, figure in (("inter", "wmt_as_written"), ("intra", "wmt_self")):
        found = results["ranking"]["agreement"][figure]
        named = {"pA": found["observed"], "pE": found["chance"], "agree": found["agreeing"]}
        check(f"fre-eng collapsed {kind}-annotator", found | named)


def test_wmt21s_z_scores(public):
    results, check = public("wmt21-direct-assessment", "xh-zu.csv.gz")
    (result,) = results.values()
    check("xh-zu z mean", by_system(result, lambda system: system["z"]))
    check("xh-zu raw mean", by_system(result, lambda system: system["score"]))


def test_the_mqm_scores(public):
    results, check = public("mqm-ted-ende", "errors.csv.gz")
    check("mean MQM penalty", by_system(*results.values(), lambda system: system["score"]))


def test_orts_means(public):
    results, check = public("ort-likert", "documents.csv.gz")
    check("document-level", by_system(results["overall"], lambda system: system["summary"]["mean"]))


@pytest.mark.parametrize(
    ("sample", "format"),
    [("mqm", "appraise-scores"), ("wmt-ranking", "appraise-scores"), ("mqm", "wmt-ranking")],
)
def test_a_criterion_that_a_format_cannot_hold_is_not_exported(lead, project, sample, format):
    campaign = imported(make.api_of(lead), project, SAMPLES[sample])
    with pytest.raises(Refusal, match=r"this campaign has none\. Export CSV instead"):
        export_response(lead, campaign, format)
