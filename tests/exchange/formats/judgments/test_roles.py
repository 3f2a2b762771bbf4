"""What columns hold and which end is better: as it is recognised, and as the user says."""

import pytest

from core.errors import Refusal
from exchange.formats.judgments import read_judgments
from tests.exchange.formats.judgments.samples import SAMPLES


def rows(found, *columns):
    return list(found.observations[list(columns)].itertuples(index=False, name=None))


def roles(found):
    return {column.name: column.role for column in found.columns}


def lower(found):
    return {criterion.name: criterion.lower_is_better for criterion in found.criteria}


@pytest.mark.parametrize(
    "header",
    ["Linguist,Product ID,MT engine", "REVIEWED BY,ASIN,Vendor", "Assessor name,product_code,Provider"],
)
def test_a_buyers_names_are_understood(read, header):
    found = read(f"{header},Rating\nann,4711,A,3\nann,4711,B,2\n")
    assert rows(found, "annotator", "listing", "system") == [("ann", "4711", "A"), ("ann", "4711", "B")]
    assert not found.problems


def test_beside_an_engine_the_vendor_is_a_field(read):
    found = read("ASIN,Vendor,MT engine,score\nB1,Acme,A,3\n")
    assert (roles(found)["Vendor"], roles(found)["MT engine"]) == ("field", "system")


@pytest.mark.parametrize("column", ["Segment", "Field"])
def test_a_products_texts_are_listings_of_one_document(read, column):
    found = read(
        f"rater,Product ID,{column},system,score\nann,7,title,A,3\nann,7,text,A,2\nann,8,title,A,1\n"
    )
    assert rows(found, "document", "listing") == [("7", "7#title"), ("7", "7#text"), ("8", "8#title")]


def test_a_listing_in_several_languages_is_not_pooled(read):
    found = read("rater,sku,Language,system,score\nann,1,de,A,3\nann,1,fr,A,2\nann,2,DE,A,1\n")
    assert rows(found, "criterion", "value") == [("score de", 3), ("score de", 1), ("score fr", 2)]


def test_an_id_that_numbers_the_rows_does_not_unpair_the_listings(read):
    found = read("id,source,system,score\n1,hat,A,3\n2,hat,B,2\n3,cap,A,1\n4,cap,B,1\n")
    assert found.observations["listing"].nunique() == 2


def test_a_listing_with_two_source_texts_is_reported(read):
    found = read("rater,item,source,system,score\nann,1,hat,A,3\nann,1,cap,B,2\n")
    assert (found.problems[0].row, "several source texts" in found.problems[0].message) == (3, True)


def test_any_column_can_be_given_any_role(read):
    file = "Wer,Ware,user,Motor,Note,score,Platz\nann,1,x,A,3,0.5,1\nann,1,x,B,2,0.4,2\n"
    chosen = {"Wer": "annotator", "Ware": "listing", "Motor": "system", "Note": "score"}
    chosen |= {"score": "metric", "Platz": "rank", "user": "ignore"}
    found = read(file, roles=chosen)
    assert roles(found) == chosen and list(found.metrics)[2:] == ["score"] and not found.fields
    assert rows(found, "annotator", "system", "criterion", "value")[1:3] == [
        ("ann", "B", "Note", 2),
        ("ann", "A", "Platz", 1),
    ]
    assert [criterion.kind for criterion in found.criteria] == ["score", "rank"]


def test_one_systems_column_makes_those_like_it_systems_too(read):
    found = read("rater,item,Ours,Vendor,seconds\nann,1,3,4,20\n", roles={"ours": "system-score"})
    assert rows(found, "system", "criterion", "value") == [("Ours", "score", 3), ("Vendor", "score", 4)]


def test_a_role_can_decide_the_format(read):
    found = read("item,system,Schwere\n1,A,Major\n", roles={"Schwere": "severity"})
    assert (found.format, rows(found, "value")) == ("mqm", [(5,)])


@pytest.mark.parametrize(
    ("sample", "chosen", "message"),
    [
        ("table", {"colour": "field"}, "needs a column named “colour”"),
        ("table", {"rater": "boss"}, "not a role"),
        ("table", {"rater": "system", "item": "system"}, "Only one column"),
        ("table", {"score": "ignore"}, "no column of scores"),
        ("pearmut", {"user_id": "system"}, "have their roles already"),
    ],
)
def test_a_role_that_cannot_be_is_refused(read, sample, chosen, message):
    with pytest.raises(Refusal, match=message):
        read(SAMPLES[sample], roles=chosen)


def test_a_role_that_the_format_has_no_use_for_is_reported(read):
    found = read(SAMPLES["table"], roles={"rater": "first-system"})
    assert "“rater” is left out" in found.problems[-1].message


@pytest.mark.parametrize(
    ("scores", "is_penalty"),
    [
        ((0, 5, 26), True),
        ((98, 80, 45), False),
        ((0, -5, -1), False),
        ((0.98, 0.7, 1), False),
        ((1, 1, 0), True),
        (("98%", "80 %", ""), False),
    ],
)
def test_an_mqm_score_is_a_penalty_or_a_quality_by_its_values_unless_the_user_says(read, scores, is_penalty):
    file = "item,system,MQM score\n" + "".join(f"{n},A,{score}\n" for n, score in enumerate(scores))
    assert lower(read(file)) == {"MQM score": is_penalty}
    for chosen, expected in ((True, True), (False, False), ([], False), (["MQM score"], True)):
        assert lower(read(file, lower_is_better=chosen)) == {"MQM score": expected}


def test_one_criterions_direction_goes_before_that_of_all(read):
    file = "item,system,meaning,style,rank\n1,A,3,2,1\n1,B,1,1,2\n"
    assert lower(read(file, lower_is_better=False)) == {"meaning": False, "style": False, "rank": True}
    found = read(file, lower_is_better=True, directions={"style": "higher", "rank": "higher"})
    assert lower(found) == {"meaning": True, "style": False, "rank": False}


def test_a_row_that_spaces_cannot_part_is_refused(read):
    with pytest.raises(Refusal, match="spaces between columns, and row 3 has 4 cells"):
        read("system score seg_id\nA 1 1\nOur engine 2 1\n")


def test_counts_of_errors_are_better_when_lower(read):
    assert lower(read("sku,system,Critical,Minor issues\n1,A,0,2\n1,B,1,0\n")) == {
        "Critical": True,
        "Minor issues": True,
    }


def test_a_products_vendor_is_no_system(read):
    found = read("rater,ASIN,Vendor,DeepL,Google\nann,B1,Acme,3,4\nann,B2,Zed,2,5\n")
    assert roles(found)["Vendor"] == "field" and "If they are systems" in found.problems[-1].message


def test_percentages_beside_plain_numbers_are_refused(read):
    with pytest.raises(Refusal, match="“98%” is not a number"):
        read("item,system,score\n1,A,98%\n1,B,0.7\n")


def test_a_name_that_states_a_cost_or_a_direction_is_followed(read):
    costs = ["Fehlerzahl", "Errors per 100 words", "Penalty points", "Edit distance", "Rang"]
    stated = ["Quality (1 = best)", "Style: lower is better"]
    others = ["Ohne Fehler", "Errors (higher is better)", "Grade (11 = best)", "Fit (1 = best)"]
    found = read(
        f"item,system,{','.join(costs + stated + others)}\n1,A{',1' * 11}\n1,B{',2' * 10},0.5\n",
    )
    assert lower(found) == dict.fromkeys(costs + stated, True) | dict.fromkeys(others, False)


def test_what_is_free_of_errors_is_better_when_higher(read):
    found = read(
        "item,system,Free of errors,Absence of issues,Error rate,Time (s)\n1,A,5,4,0.1,9\n1,B,1,2,0.3,7\n"
    )
    assert lower(found) == {"Free of errors": False, "Absence of issues": False, "Error rate": True}


@pytest.mark.parametrize(("column", "others"), [("mqm", ["TER"]), ("errors", ["TER"]), ("penalty", [])])
def test_a_list_that_does_not_name_a_penalty_leaves_it_one(read, column, others):
    found = read(f"item,system,{column},TER\n1,A,1,20\n1,B,5,60\n", lower_is_better=others)
    assert lower(found) == {column: True}


def test_an_annotators_field_of_work_does_not_split_the_listings(read):
    found = read("rater,item,field,system,score\nann,1,law,A,3\nbo,1,IT,A,2\n")
    assert rows(found, "listing") == [("1",), ("1",)]


def test_mt_metrics_evals_lines_are_segments_in_order(saved):
    lines = "A\t-1.0\nA\tNone\nOur MT\t-5.0\nOur MT\t-0.1\n"
    found = read_judgments(saved(lines, "en-de.mqm.seg.score"))
    assert rows(found, "listing", "system", "value") == [
        ("1", "A", -1),
        ("1", "Our MT", -5),
        ("2", "Our MT", -0.1),
    ]
    assert lower(found) == {"score": False}
    assert any("matched line by line" in problem.message for problem in found.problems)
    with pytest.raises(Refusal, match="3 lines for A and 2 for Our MT"):
        read_judgments(saved(lines + "A\t0\n", "en-de.mqm.seg.score"))


@pytest.mark.parametrize(
    ("above", "separator"), [("sep=,\n", ","), ("sep=;\n", ";"), ("Scores of May\n\n", ",")]
)
def test_lines_above_appraises_scores_are_passed_over(read, above, separator):
    lines = "u,A,1,TGT,eng,deu,80\nu,B,1,TGT,eng,deu,60\n".replace(",", separator)
    assert rows(read(above + lines), "system", "value") == [("A", 80), ("B", 60)]


def test_a_question_mark_is_no_tie(read):
    found = read("item,system A,system B,winner\n1,X,Y,X\n2,X,Y,?\n3,X,Y,=\n")
    assert set(found.observations["listing"]) == {"1", "3"}


def test_a_second_campaigns_name_in_an_export_is_reported_with_its_row(read):
    header = "campaign,annotator,listing,system,criterion,kind,best,status,value\n"
    lines = [
        f"{name},ann,{n},A,meaning,score,high,counted,3\n" for n, name in enumerate(["May", "Mai", "May"])
    ]
    (problem,) = read(header + "".join(lines)).problems
    assert problem.row == 3 and "“May” (2 rows) and “Mai” (1 row)" in problem.message
