import io
import json
import re
from collections import Counter
from html import unescape

import pandas as pd
import pytest
from django.db import connection
from django.urls import reverse

from analytics import stored_results
from campaigns.design.candidates import as_shown
from campaigns.models import CatalogueCampaign, Judgment
from campaigns.team.annotators import erase, exclude
from core.tables.spreadsheet import unescape as unescape_formula
from evalsite.cli import main
from exchange.formats.files import InputFile
from exchange.formats.judgments import read_judgments
from exchange.judgments.remarks import remarks_of
from tests import make, study
from tests.analytics import marking
from tests.analytics.reading import exported, figures, imported, results_url, words_of
from tests.jobs import run_queued

TWO = {"Alpha": "gut", "Beta": "schlecht"}
WARNING = (
    "Stylish is ahead of Production, but has more critical errors: in 6 of 52 listings (12%, 95% interval 4 "
    "to 23), against 0 of 52 (0%, 0 to 7). That is more than chance explains."
)


def counts(api, campaign):
    url = reverse("api:errors", args=[campaign.pk])
    if api.get(url).status_code == 202:
        run_queued()
    found = api.get(url).json()
    cells = {(cell["system"], cell["category"], cell["severity"]): cell["errors"] for cell in found["cells"]}
    return cells, {one["system"]: (one["flags"], one["comments"]) for one in found["systems"]}


def remarks(api, campaign, **selection):
    return api.get(reverse("api:remarks", args=[campaign.pk]), selection).json()["results"]


def penalties(api, campaign):
    (result,) = (one for name, one in figures(api, campaign).items() if name in ("penalty", "mqm"))
    return {system["name"]: system["summary"]["mean"] for system in result["systems"]}


def test_six_wrong_sizes_stand_beside_the_winner_everywhere(project, api, as_admin, tmp_path, capsys):
    campaign = marking.wrong_sizes(project)
    verdict = figures(api, campaign)["direct_assessment"]["verdict"]
    assert verdict[0].startswith("Stylish is better than Production") and verdict[2] == WARNING
    assert (
        WARNING in api.get(reverse("api:results", args=[campaign.pk])).json()["verdicts"]["direct_assessment"]
    )
    for page in ("details/", "files/report.html"):
        words = words_of(as_admin.get(results_url(campaign, page)))
        assert words.index(WARNING) < words.index("Listings with a critical error")
    assert [one["key"] for one in remarks(api, campaign, kind="critical", system="Stylish")] == [
        listing.key for listing in campaign.listings if listing.position in marking.WRONG
    ]
    for format in ("csv", "jsonl", "appraise-scores"):
        (file := tmp_path / f"judgments.{format}").write_bytes(exported(as_admin, campaign, format))
        main(["analyze", str(file), "--json"])
        (result,) = json.loads(capsys.readouterr().out)["criteria"].values()
        assert result["critical"]["warning"] == WARNING and WARNING in result["verdict"]
    main(["analyze", str(file)])
    assert WARNING in " ".join(" ".join(capsys.readouterr().out.splitlines()[:7]).split())


def test_a_flag_in_a_ranking_is_for_its_translation_and_survives_export_and_import(project, api, as_admin):
    campaign = marking.on_texts(project, marking.SOURCES, marking.OUTPUTS, ["ranking"])

    def answer_of(screen):
        flagged = [at for at, text in enumerate(screen.texts) if "Eiche" in text]
        return {
            "answer": {"ranks": [1] * len(screen.texts)},
            "critical": flagged,
            "comment": "Hm" if flagged else "",
        }

    marking.answer_all(campaign, answer_of)
    again = imported(api, project, exported(as_admin, campaign))
    for one in (campaign, again):
        assert counts(api, one) == ({}, {"Alpha": (0, 1), "Beta": (1, 1), "Gamma": (1, 1)})
        found = figures(api, one)["ranking"]["critical"]
        assert {s["system"]: s["critical"] for s in found["systems"]} == {"Alpha": 0, "Beta": 1, "Gamma": 1}
    assert exported(as_admin, campaign, "mqm").decode().count("Flagged as critical\tNeutral") == 2


def test_each_cell_opens_exactly_what_it_counts(project, as_lead):
    campaign = marking.marked(project)
    page = as_lead.get(reverse("errors:errors", args=[campaign.pk])).content.decode()
    cells = re.findall(r'<td[^>]*><a href="([^"]+)">(\d+)</a>', page)
    assert len(cells) == 20
    for url, number in cells:
        assert as_lead.get(unescape(url)).content.count(b"<article") == int(number)


def test_marks_show_in_their_text_and_never_as_word_differences(project, api, as_lead):
    campaign = marking.marked(project)
    (found,) = remarks(api, campaign, severity="critical")
    assert (found["error"]["words"], found["annotator"]) == ("Größe 43", "Annotator 1")
    listed = as_lead.get(reverse("errors:remarks", args=[campaign.pk])).content.decode()
    assert '<span data-severity="source">&lt;v&gt;neu</span>' in listed
    assert "something is missing" in listed and "It is &lt;new&gt;" in listed and "<mark" not in listed
    behind = as_lead.get(results_url(campaign, "listings/")).content.decode()
    assert '<span data-severity="minor">Buche </span><span data-severity="critical">Größe 43</span>' in behind


def test_only_judgments_that_count_are_counted_and_erasure_takes_the_comment(project, api, admin):
    campaign = marking.marked(project)
    annotator = campaign.annotators.get()
    assert counts(api, campaign)[1]["Gamma"] == (1, 1)
    erase(admin, annotator)
    assert counts(api, campaign)[1]["Gamma"] == (1, 0)
    exclude(admin, annotator, "A test")
    assert counts(api, campaign)[0] == {} and remarks(api, campaign) == []
    assert figures(api, campaign)["penalty"]["critical"] is None


def test_a_large_campaign_counts_in_a_job(project, api, monkeypatch):
    campaign = marking.marked(project)
    monkeypatch.setattr(stored_results, "MOST_IN_A_REQUEST", 1)
    assert api.get(reverse("api:remarks", args=[campaign.pk]), {"system": "Beta"}).status_code == 202
    assert counts(api, campaign)[0]["Beta", "Term", "Minor"] == 2
    assert len(remarks(api, campaign, system="Beta")) == 2


def test_the_tabs_appear_only_with_something_to_show(project, as_lead):
    def tabs(campaign):
        return re.findall(r">(Errors|Edits)</a>", as_lead.get(campaign.get_absolute_url()).content.decode())

    plain = study.judged(project, 1)
    assert tabs(plain) == tabs(study.opened(project, 1, ["error_spans", "post_editing"])) == []
    Judgment.objects.update(comment="Odd")
    assert tabs(plain) == ["Errors"] and tabs(marking.post_edited(project, count=1)) == ["Edits"]


@pytest.mark.parametrize("format", ["mqm", "appraise-scores", "csv", "jsonl"])
def test_exports_import_again_with_the_same_counts_and_penalties(project, api, as_admin, format):
    campaign = marking.marked(project, minor=1.5, major=15)
    again = imported(api, project, exported(as_admin, campaign, format))
    assert counts(api, again) == counts(api, campaign)
    assert penalties(api, again) == penalties(api, campaign) == {"Alpha": 56.5 / 3, "Beta": 1, "Gamma": 5.5}

    def places(one):
        errors = (found["error"] for found in remarks(api, one, system="Alpha"))
        return sorted((error["start"], error["end"], error["category"]) for error in errors)

    assert places(again) == places(campaign)


def test_offsets_fit_the_exported_texts(project, as_admin):
    campaign = marking.marked(project)
    writers = [(name, as_shown(text)) for name, texts in marking.OUTPUTS.items() for text in texts]
    wanted = Counter((name, words) for name, text in writers for words, *_ in marking.MARKS.get(text, []))

    book = pd.read_excel(
        io.BytesIO(as_admin.get(results_url(campaign, "files/tables.xlsx")).content), None, engine="calamine"
    )
    sheet = next(sheet for name, sheet in book.items() if name.endswith("marked-errors"))
    spans = sheet.dropna(subset="Start").itertuples()
    assert Counter((row.System, row.Translation[int(row.Start) : int(row.End)]) for row in spans) == wanted
    assert set(sheet["Comment"].dropna()) == {"=alt?\tIt is <new>"}

    # Appraise's file has no texts. They are in the export of every judgment.
    own = pd.read_csv(io.BytesIO(exported(as_admin, campaign)), dtype=str).set_index(["system", "listing"])
    texts = own["translation"].map(unescape_formula).to_dict()
    rows = pd.read_csv(io.BytesIO(exported(as_admin, campaign, "appraise-scores")), header=None, dtype=str)
    sliced = [
        (system, texts[system, key][one["start_i"] : one["end_i"] + 1])
        for system, key, cell in rows[[1, 2, 9]].to_numpy()
        for one in json.loads(cell)
        if one["start_i"] != "missing"
    ]
    assert Counter(sliced) == wanted

    lines = [line.split("\t") for line in exported(as_admin, campaign, "mqm").decode().splitlines()]
    assert {len(line) for line in lines} == {11}
    assert not any(cell.startswith(("=", "-")) for line in lines for cell in line)
    tagged = Counter((line[0], words) for line in lines for words in re.findall("<v>(.*)</v>", line[6]))
    flat = [(name, re.sub(r"\s", " ", words).replace("<v>", "‹v›")) for name, words in wanted.elements()]
    assert tagged == Counter(flat)


def test_an_imported_file_shows_source_spans_and_foreign_severities(project, api, as_admin):
    rows = [
        "system\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment",
        "A\t1\tann\tred <v>oak</v> chair\troter  Stuhl\tAccuracy/Omission\tMAJOR\toak is gone",
        "A\t1\tann\tred oak chair\troter <v>Stuhl</v>\tTerminology\tBlocker\t",
        "A\t1\tann\tred oak chair\troter  Stuhl\tSource error\tCritical\t",
        "B\t1\tann\tred oak chair\troter Eichenstuhl\tNo-error\tNo-error\t",
        "B\t2\tbob\tlamp\tLampe\tFlagged as critical\tNeutral\t",
    ]
    campaign = imported(api, project, "\n".join(rows), weights={"Blocker": 9})
    found = [
        (one["error"]["severity"], one["error"]["words"]) for one in remarks(api, campaign, kind="error")
    ]
    assert found == [("Major", "oak"), ("Blocker", "Stuhl"), ("Critical", "")]
    assert counts(api, campaign)[1] == {"A": (0, 1), "B": (0, 0)}
    assert figures(api, campaign)["mqm"]["critical"] is None
    page = as_admin.get(reverse("errors:remarks", args=[campaign.pk])).content.decode()
    assert 'red <span data-severity="major">oak</span> chair' in page
    again = imported(api, project, exported(as_admin, campaign, "mqm"))
    assert penalties(api, again) == penalties(api, campaign) == {"A": 14, "B": 0}


def test_pearmuts_spans_are_counted(project, api, as_admin):
    campaign = marking.marked(project)
    again = imported(api, project, exported(as_admin, campaign, "pearmut"))
    assert counts(api, again)[0] == counts(api, campaign)[0]
    assert remarks(api, again, kind="critical")[0]["error"]["words"] == "Größe 43"
    assert counts(api, again)[1] == counts(api, campaign)[1]


def test_flags_and_comments_survive_pearmuts_format(project, api, as_admin):
    again = imported(api, project, exported(as_admin, marking.wrong_sizes(project), "pearmut"))
    found = {one["key"]: one["comment"] for one in remarks(api, again, kind="flag", system="Stylish")}
    assert found == {f"L{n}": "41 became 43" for n in marking.WRONG}
    assert remarks(api, again, kind="flag", system="Production") == []


def test_the_counts_for_the_ted_talks_equal_those_of_pandas(project, api, as_admin, data):
    path = data / "judgments" / "mqm-ted-ende" / "errors.csv.gz"
    rows = pd.read_csv(path, keep_default_na=False).query("severity != 'No-error'")
    campaign = imported(api, project, path)
    if connection.vendor == "postgresql":
        # Planned for empty tables, the tab's query would join every judgment with every screen.
        with connection.cursor() as cursor:
            cursor.execute("SELECT reltuples FROM pg_class WHERE relname = %s", [Judgment._meta.db_table])
            assert cursor.fetchone()[0] == pytest.approx(Judgment.objects.count(), rel=0.1)
    url = reverse("errors:file", args=[campaign.pk, "error-categories.csv"])
    shown = pd.read_csv(io.BytesIO(as_admin.get(url).content), index_col=[0, 1]).stack()
    assert shown[shown > 0].to_dict() == rows.groupby(["category", "severity", "system"]).size().to_dict()

    cell = {"system": "ref", "category": "Accuracy/Omission", "severity": "Major"}
    own = rows[(rows[list(cell)] == pd.Series(cell)).all(axis=1)]
    words = (own["target"] + own["source"]).str.extract("<v>(.*?)</v>")[0].fillna("")
    assert len(own) and sorted(one["error"]["words"] for one in remarks(api, campaign, **cell)) == sorted(
        words
    )


def test_a_viewers_workbook_has_no_comments(project):
    viewer = make.browser_of(make.member(project, "viewer"))
    content = viewer.get(results_url(marking.marked(project), "files/tables.xlsx")).content
    book = pd.read_excel(io.BytesIO(content), None, engine="calamine")
    assert not any(
        "It is <new>" in sheet.to_csv() or "Annotator 1" in sheet.to_csv() for sheet in book.values()
    )


def test_flags_on_products_reach_the_page_of_languages_and_the_export(project, api, as_admin):
    campaign = study.of_products(project, 3, ["adequacy", "preference"], compare_wholes=True, systems=TWO)

    def answer_of(screen):
        good = [text.endswith("gut") for text in screen.texts]
        if len(good) > 1:
            flagged = [good.index(True)] if screen.listing.position == 0 else []
            return {"answer": {"ranks": [1 if one else 2 for one in good]}, "critical": flagged}
        wrong = good[0] and screen.listing.position in (1, 4, 5)
        return {"answer": {"adequacy": 1 if good[0] else 3}, "critical": [0] if wrong else []}

    marking.answer_all(campaign, answer_of)
    group = CatalogueCampaign.objects.create(catalogue=project.catalogues.create(name="Shop"), name="Shop")
    group.campaigns.add(campaign)
    warning = "Alpha is ahead of Beta, but has more critical errors: in 2 of 3 products"
    assert words_of(as_admin.get(reverse("analytics:language_details", args=[group.pk]))).count(warning) == 2
    again = imported(api, project, exported(as_admin, campaign))
    assert [warning in one["critical"]["warning"] for one in figures(api, again).values()] == [True, True]
    whole = next(one for one in remarks(api, campaign, kind="flag") if not one["part"])
    assert whole["source"].count("\n") >= 2


def test_a_question_of_ones_own_may_be_called_errors(project, api, admin):
    tasks = {"custom_scale": {"questions": "Errors: How many? | Many | Some | None"}}
    campaign = marking.on_texts(project, ["a", "b"], {"S": ["eins", "zwei"]}, tasks)
    marking.answer_all(campaign, lambda _: {"answer": {"errors": 2}, "comment": "fine"})
    assert [(one.errors, one.comment) for one in remarks_of(campaign)] == [(None, "fine")] * 2
    again = imported(api, project, exported(make.browser_of(admin), campaign))
    assert figures(api, again)["errors"]["counts"]["judgments"] == 2


def test_only_an_export_whose_annotators_could_flag_shows_that_there_were_no_critical_errors(
    project, as_admin, api, tmp_path
):
    own = exported(as_admin, study.judged(project, 2))
    older = pd.read_csv(io.BytesIO(own)).drop(columns="flagged").to_csv(index=False).encode()
    passed_on = exported(as_admin, imported(api, project, older))
    for content, could_flag in [(own, True), (older, False), (passed_on, False)]:
        (path := tmp_path / "judgments.csv").write_bytes(content)
        assert read_judgments(InputFile.at(path)).could_flag == could_flag
