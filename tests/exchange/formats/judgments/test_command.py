import json
import subprocess
import sys

import pytest

from evalsite.cli import main
from tests.exchange.formats.judgments.samples import SAMPLES, export, export_rows


@pytest.fixture
def analyze(saved, capsys):
    def run(content, *options):
        status = main(["analyze", str(saved(content)), *options])
        out, error = capsys.readouterr()
        assert (status == 0) == (error == "") == (out != "")
        return error or (json.loads(out) if "--json" in options else out)

    return run


def test_json_has_the_promised_keys(analyze):
    found = analyze(SAMPLES["table"], "--json")["criteria"]["score"]
    assert {key: found["systems"]["A"][key] for key in ("mean", "sd", "n")} == {"mean": 4.5, "sd": 0, "n": 5}
    assert found["anova"]["df"] == [2, 12] and 0 < found["anova"]["p"] < 1 < found["anova"]["f"]
    assert {"a", "b", "difference", "wins", "ties", "losses", "p", "p_holm", "better"} <= set(
        found["pairs"][0]
    )
    agreement = found["agreement"]
    assert agreement["cohen_kappa"] == pytest.approx(0.5) and 0.5 < agreement["alpha"] < 1
    assert agreement["wmt_kappa"] is None and "rankings" in agreement["wmt_kappa_reason"]
    assert found["verdict"].startswith("A is better than C")


def test_lower_is_better_turns_the_verdict_round(analyze):
    assert "C is better than A" in analyze(SAMPLES["table"], "--lower-is-better")
    assert "add --lower-is-better" in analyze(SAMPLES["table"])


def test_the_report_says_how_the_file_was_read_and_options_change_it(analyze):
    file = "Who,ASIN,Vendor,MQM score\n" + "".join(
        f"{w},B{n},A,{n}\n{w},B{n},B,9\n" for w in "xy" for n in range(3)
    )
    report = " ".join(analyze(file).split())
    assert "Who (field), ASIN (listing), Vendor (system)" in report and "add --higher-is-better" in report
    assert list(analyze(file, "--json")["criteria"]["MQM score"]["systems"]) == ["A", "B"]
    for options in (["--higher-is-better"], ["--direction", "MQM score=higher"]):
        found = analyze(file, "--json", "--role", "who=annotator", *options)
        result = found["criteria"]["MQM score"]
        assert (list(result["systems"]), result["counts"]["annotators"]) == (["B", "A"], 2)
        assert found["columns"]["Who"] == "annotator"


def test_a_ranking_can_be_turned_round(analyze):
    file = "item,system,rank\n1,A,1\n1,B,2\n2,A,1\n2,B,2\n"
    (pair,) = analyze(file, "--json", "--direction", "rank=higher")["criteria"]["rank"]["pairs"]
    assert (pair["a"], pair["wins"]) == ("B", 2)


def test_weights_are_shown_and_an_unknown_severity_gets_no_verdict(analyze):
    file = SAMPLES["mqm"].replace("Minor", "Blocker", 1)
    assert '--weight "Blocker=5"' in analyze(file)
    assert "Minor 1 (28 errors), Blocker 0.5 (1 error)" in analyze(file, "--weight", "blocker=0,5")
    found = analyze(file, "--weight", "Blocker=11", "--weight", "Minor=2", "--json")
    assert found["weights"] == {"Minor": 2, "Blocker": 11}
    assert found["criteria"]["mqm"]["systems"]["A"]["mean"] == pytest.approx((11 + 4 * 2) / 5)
    assert "no weight “Mnior”" in analyze(SAMPLES["mqm"], "--weight", "Mnior=2")
    assert "Lower stays better for mqm" in analyze(SAMPLES["mqm"], "--higher-is-better")


def test_the_report_opens_with_the_verdict_and_holds_the_tables(analyze):
    lines = analyze(SAMPLES["wmt-ranking"]).splitlines()
    assert lines[0] == "ranking" and "cannot be told apart" in lines[2]
    assert ["A", "1-3", "1.000"] in [line.split()[:3] for line in lines]
    assert any("4/1/0" in line for line in lines)


def test_results_can_be_sliced(analyze):
    found = analyze(SAMPLES["table"], "--by", "Annotator", "--json")["criteria"]["score"]["slices"]
    assert [part["label"] for part in found["slices"]] == ["ann", "bob"]
    assert "Exploratory" in analyze(SAMPLES["table"], "--by", "annotator")


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        ("price", ["1200000.5 to 1200002.5", "1200003.5 to 1200005.5"]),
        ("length", ["1 to 3", "4 to 6"]),
        ("CategoryID", ["9300", "9301"]),
    ],
)
def test_amounts_and_lengths_are_sliced_into_quarters_but_numbered_categories_are_not(
    analyze, column, labels
):
    rows = [
        f"ann,{n},{s},{n % 4},{1200000.5 + n},{9300 + n},{'red ' * n}chair" for n in range(12) for s in "AB"
    ]
    file = "\n".join(["annotator,listing,system,score,price,CategoryID,source", *rows])
    found = analyze(file, "--by", column, "--json")["criteria"]["score"]["slices"]
    assert [part["label"] for part in found["slices"][:2]] == labels


@pytest.mark.parametrize("heading", ["score", "Adequacy", "Style"])
def test_a_number_that_describes_the_listing_is_neither_a_criterion_nor_a_metric(analyze, heading):
    rows = [f"ann,{n},{system},{(n + ord(system)) % 4},{9300 + n % 2}" for n in range(4) for system in "AB"]
    file = "\n".join([f"annotator,listing,system,{heading},Category", *rows])
    found = analyze(file, "--by", "category", "--json")["criteria"]
    assert list(found) == [heading]
    assert [part["label"] for part in found[heading]["slices"]["slices"]] == ["9300", "9301"]


def test_a_table_with_a_column_for_each_system_is_told_what_to_change(analyze):
    assert "If they are systems" in analyze("annotator,listing,SMT,NMT\nann,1,3,4\nann,2,2,4\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "colour"], "no column “colour”"),
        (["--direction", "style=lower"], "no criterion “style”"),
        (["--weight", "Major=3"], "No criterion has weights"),
        (["--by-document"], "names no documents"),
        (["--planned-listings", "0"], "must be from 1"),
        (["--texts", "nowhere.csv"], "nowhere.csv"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(analyze, options, message):
    assert message in analyze(SAMPLES["table"], *options)


def test_a_name_cannot_steer_the_terminal(analyze):
    assert "\x1b" not in analyze(SAMPLES["table"].replace("Bé", "B\x1b[2J"))


def test_it_starts_without_django(saved):
    program = "import sys; from evalsite.cli import main; sys.exit(main() or 'django' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program, "analyze", saved(SAMPLES["table"])], capture_output=True
    )
    assert done.returncode == 0, done.stderr


class TestOurOwnExport:
    def test_only_counted_rows_enter_the_results(self, analyze):
        statuses = ("superseded", "surplus", "excluded", "check", "practice", "repeat")
        others = [row for status in statuses for row in export_rows(status=status, value=1)]
        rows = [*export_rows(), *others, *export_rows(status="skipped", value=None)]
        found, clean = (analyze(export(it), "--json")["criteria"]["adequacy"] for it in (rows, export_rows()))
        assert (found["systems"], found["pairs"]) == (clean["systems"], clean["pairs"])
        assert found["agreement"]["self_agreement"] == 6 / 15

    def test_json_lines_give_what_csv_gives(self, analyze):
        lines = "".join(json.dumps(row) + "\n" for row in export_rows(details={"spans": [{"start": 1}]}))
        assert analyze(lines, "--json") == analyze(SAMPLES["evalsite"], "--json")

    def test_simulated_judgments_say_so(self, analyze):
        simulated = export(export_rows(simulated="true"))
        assert analyze(simulated).startswith("These judgments are simulated.")
        assert analyze(simulated, "--json")["simulated"] and "simulated" not in analyze(SAMPLES["evalsite"])

    def test_an_unfinished_campaign_gets_the_confidence_sequence(self, analyze):
        found = analyze(export(export_rows(planned_listings=50)), "--json")
        assert found["planned_listings"] == 50 and "apart yet" in found["criteria"]["adequacy"]["verdict"]

    @pytest.mark.parametrize(("protocol", "as_written"), [("ranking", False), (None, True)])
    def test_only_imported_rankings_have_a_written_order(self, analyze, protocol, as_written):
        rows = export_rows(protocol=protocol, kind="rank", screen=1)
        agreement = analyze(export(rows), "--json")["criteria"]["adequacy"]["agreement"]
        assert (agreement["wmt_as_written"] is not None) == as_written

    def test_two_tasks_with_one_question_are_kept_apart(self, analyze):
        found = analyze(export(export_rows() + export_rows(task="2")), "--json")
        assert list(found["criteria"]) == ["1: adequacy", "2: adequacy"]

    def test_a_question_about_the_listing_has_no_systems(self, analyze):
        found = analyze(export(export_rows(system=None)[::3]), "--json")["criteria"]["adequacy"]
        assert (found["systems"], found["overall"]["n"]) == ({}, 5)

    @pytest.mark.parametrize(
        ("change", "message"), [({"best": "top"}, "low or high"), ({"value": 5}, "outside its scale")]
    )
    def test_an_export_that_was_edited_wrongly_is_refused(self, analyze, change, message):
        assert message in analyze(export(export_rows(**change)))
