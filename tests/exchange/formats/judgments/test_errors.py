"""MQM's weights, and the spans of errors in every format that has them."""

import json

import pytest

from core.errors import Refusal
from tests.exchange.formats.judgments.samples import as_csv, pearmut_entry, wmt_segment

HEADER = ("system", "seg_id", "rater", "source", "target", "category", "severity")


def mqm(*errors):
    return as_csv(
        [HEADER, *(("A", n, "ann", "oak chair", "Stuhl", *error) for n, error in enumerate(errors))]
    )


def values(found, criterion="mqm"):
    return found.observations.query("criterion == @criterion")["value"].tolist()


def errors_of(found):
    return [json.loads(text)["errors"] for text in found.observations["details"]]


def test_errors_have_their_weights(read):
    weights = {
        ("Accuracy/Mistranslation", "CRITICAL"): 25,
        ("Fluency/Punctuation", "Major"): 5,
        ("Style", "minor"): 1,
        ("Fluency/Punctuation", "minor"): 0.1,
        ("Linguistic conventions/Punctuation", "Minor"): 0.1,
        ("Non-translation!", "Major"): 25,
        ("Style", "Neutral"): 0,
        ("Source error", "Major"): 0,
        ("Source issue", "Minor"): 0,
        ("Accuracy/Creative Reinterpretation", "Minor"): 0,
        ("No-error", "No-error"): 0,
        ("", ""): 0,
    }
    assert values(read(mqm(*weights))) == list(weights.values())


def test_weights_can_be_changed_whatever_their_case(read):
    found = read(
        mqm(("Style", "Critical"), ("Style", "critical"), ("Style", "Minor")), weights={"CRITICAL": 5}
    )
    assert values(found) == [5, 5, 1]
    assert [(each.name, each.weight, each.errors) for each in found.weights] == [
        ("Critical", 5, 2),
        ("Minor", 1, 1),
    ]


@pytest.mark.parametrize(("severity", "name"), [("Blocker", "Blocker"), ("", "No severity"), ("2.5", "2.5")])
def test_an_unknown_severity_must_be_given_a_weight(read, severity, name):
    file = mqm(("Style", severity), ("Style", "Minor"))
    with pytest.raises(Refusal, match=f"no weight for: “{name}”"):
        read(file, weights={"25": 3})
    assert values(read(file, weights={name: 10})) == [10, 1]


@pytest.mark.parametrize("weight", [-1, float("nan"), float("inf")])
def test_a_weight_is_a_penalty(read, weight):
    with pytest.raises(Refusal, match="from 0 to 1,000"):
        read(mqm(("Style", "Minor")), weights={"Minor": weight})


def test_tests_of_the_rater_are_no_errors(read):
    found = read(mqm(("Found", "HOTW-test"), ("Style", "Minor")))
    assert values(found) == [1] and "HOTW-test" in found.problems[0].message


def test_marks_become_spans_and_leave_the_texts(read):
    rows = [
        ("A", 1, "ann", "oak chair", "𝔈in <v>Stuhl</v>", "Style", "Minor"),
        ("A", 1, "ann", "<v>oak</v> chair", "𝔈in Stuhl", "Accuracy/Omission", "Major"),
        ("A", 2, "ann", "lamp", "Lampe", "No-error", "No-error"),
    ]
    found = read(as_csv([HEADER, *rows]))
    assert (found.listings["source"][0], found.outputs["translation"][0]) == ("oak chair", "𝔈in Stuhl")
    assert errors_of(found) == [
        [
            {"start": 4, "end": 9, "severity": "Minor", "category": "Style"},
            {"start": 0, "end": 3, "severity": "Major", "category": "Accuracy/Omission", "in_source": True},
        ],
        [],
    ]


def test_a_vendors_log_of_errors_is_understood(read):
    found = read(
        "ASIN;Linguist;MT engine;Category;Error type;Error severity\n"
        "B1;ann;A;Shoes;Punctuation;Minor\nB1;ann;B;Shoes;Style;Major\nB2;ann;B;Hats;Style;Major\n"
    )
    assert values(found) == [0.1, 5, 5, 0] and "faultless: 1 output " in found.problems[0].message


LOG = "rater,item,system,severity\nann,1,A,Major\n" + "".join(f"ann,{n},B,Minor\n" * 2 for n in range(1, 6))


@pytest.mark.parametrize(
    ("file", "missing_rows", "means"),
    [
        (LOG, "", {"A": 1, "B": 2}),
        (LOG, "unjudged", {"A": 5, "B": 2}),
        (LOG + "ann,2,A,No-error\n", "", {"A": 2.5, "B": 2}),
        (LOG + "ann,2,A,No-error\n", "faultless", {"A": 1, "B": 2}),
        # The systems share no listing.
        (LOG.replace("1,A", "6,A"), "", {"A": 5, "B": 2}),
        # Each system has an annotator of its own.
        (LOG.replace("ann,1,A", "bo,1,A"), "", {"A": 1, "B": 2}),
        # A second annotator of the first listing finds B faultless.
        (LOG + "bo,1,A,Minor\n", "", {"A": 1, "B": 10 / 6}),
    ],
    ids=range(7),
)
def test_an_output_without_a_row_in_a_log_of_errors_is_faultless(read, file, missing_rows, means):
    found = read(file, missing_rows=missing_rows)
    assert found.observations.groupby("system")["value"].mean().to_dict() == pytest.approx(means)


def test_a_misspelt_system_in_a_log_of_errors_does_not_win(read):
    with pytest.raises(Refusal, match="“B” and “b”"):
        read(LOG + "ann,1,b,Minor\n")


def test_a_row_may_stand_for_several_errors(read):
    file = "item,system,severity,Error count\n1,A,Minor,6\n1,B,Major,\n2,A,Major,0\n2,B,Minor,1\n"
    assert values(read(file)) == [6, 5, 0, 1]
    assert values(read("item,system,severity,Error count\n1,A,Minor,2\n1,A,Major,2\n1,B,Minor,1\n")) == [6, 1]
    with pytest.raises(Refusal, match=r"row 2, .* from 0 to 100"):
        read(file.replace("6", "1.5"))


def test_segments_that_restart_under_each_doc_id_stay_apart(read):
    found = read("system,doc_id,seg_id,severity\nA,x,1,Major\nA,y,1,Minor\n")
    assert found.observations["listing"].tolist() == ["x#1", "y#1"]


def _appraise(score, spans):
    return as_csv([("u", "A", 1, "TGT", "eng", "deu", score, "doc", False, json.dumps(spans), 1, 2)])


def _pearmut(score, spans):
    entry = pearmut_entry("u", 0, {"A": score})
    entry["annotation"][0]["A"]["error_spans"] = spans
    return json.dumps(entry)


def _wmt(score, spans):
    return json.dumps(wmt_segment("doc_#_1", {"A": [{"score": score, "annotator": "u", "errors": spans}]}))


@pytest.mark.parametrize("write", [_appraise, _pearmut, _wmt])
class TestSpans:
    SPANS = (
        {"start_i": 0, "end_i": 4, "severity": "major"},
        {"start_i": "missing", "end_i": "missing", "severity": "minor"},
    )

    def test_beside_a_score_they_are_kept_with_an_exclusive_end(self, read, write):
        found = read(write(70, [*self.SPANS, {"severity": "undecided"}]))
        assert [criterion.name for criterion in found.criteria] == ["score"] and values(found, "score") == [
            70
        ]
        assert [(error["start"], error["end"]) for error in errors_of(found)[0][:2]] == [(0, 5), (None, None)]

    @pytest.mark.parametrize("score", [0, None])
    def test_without_a_score_they_give_a_penalty(self, read, write, score):
        found = read(write(score, self.SPANS), lower_is_better=False)
        assert [(c.name, c.lower_is_better) for c in found.criteria] == [("mqm", True)] and values(found) == [
            6
        ]
        with pytest.raises(Refusal, match="“undecided”"):
            read(write(score, [{"severity": "undecided"}]))

    def test_with_categories_they_give_a_penalty_beside_the_score(self, read, write):
        found = read(write(70, [{"severity": "minor", "error_type": ["Fluency", "Punctuation"]}]))
        assert (values(found, "score"), values(found)) == ([70], [0.1])

    def test_broken_ones_are_refused(self, read, write):
        with pytest.raises(Refusal, match=r"(row|entry|segment) 1"):
            read(write(70, ["major"]))


def test_a_log_that_gives_each_error_its_points_is_still_one_of_errors(read):
    header = "system,source,item,category,severity,score\n"
    assert values(read(header + "A,hat,1,Style,Minor,1\nA,hat,1,Accuracy,Major,5\n")) == [6]
    assert values(read(header + "A,hat,1,Style,Minor,80\nB,hat,1,Style,Major,50\n"), "score") == [80, 50]


def test_without_ids_the_source_text_is_the_listing(read):
    found = read("system,source,severity\nA,<v>red</v> hat,Minor\nA,red hat,Major\nA,cap,No-error\n")
    assert values(found) == [6, 0]


def test_wmt24s_flat_json_lines_keep_their_spans(read):
    row = {"langs": "en-de", "line_id": 1, "src": "hat", "tgt": "Hut", "doc_id": "d", "domain": "news"}
    row |= {"esa_spans": [], "esa_score": "80", "system": "A", "annotator": "u"}
    spans = [{"start_i": 0, "end_i": 2, "severity": "minor"}]
    found = read(json.dumps(row | {"esa_spans": spans}) + "\n" + json.dumps(row | {"system": "B"}))
    assert values(found, "esa_score") == [80, 80]
    assert errors_of(found) == [[{"start": 0, "end": 3, "severity": "minor", "category": ""}], []]
