import pytest

from core.errors import Refusal
from core.tables.spreadsheet import write_xlsx


def rows(found, *columns):
    return list(found.observations[list(columns)].itertuples(index=False, name=None))


def test_a_german_spreadsheet_is_understood(read):
    found = read(
        "Bewertung\n\nJudge ID;Segment;Model;Rating\nJürgen;007;A;4,5\nJürgen;007;B;\n".encode("cp1252")
    )
    assert rows(found, "annotator", "listing", "system", "value") == [("Jürgen", "007", "A", 4.5)]
    assert [(problem.row, problem.message) for problem in found.problems] == [
        (5, "Left out 1 row without a score.")
    ]


def test_a_workbook_is_read(read, tmp_path):
    with (tmp_path / "book").open("wb") as file:
        write_xlsx(file, {"Notes": [["Hello"]], "Data": [["item", "system", "score"], [1, "=A", 2.5]]})
    assert rows(read((tmp_path / "book").read_bytes()), "listing", "system", "value") == [("1", "=A", 2.5)]


def test_criteria_may_be_rows_or_columns(read):
    long = read("item,system,criterion,score\n1,A,meaning,3\n1,A,style,2\n1,A,rank,1\n")
    wide = read("item,system,meaning,style,seconds,BLEU,category\n1,A,3,2,14,0.4,shoes\n")
    assert rows(long, "criterion", "value")[:2] == rows(wide, "criterion", "value")
    assert [criterion.kind for criterion in long.criteria] == ["score", "score", "rank"]
    assert wide.metrics.to_dict("records") == [{"listing": "1", "system": "A", "BLEU": 0.4}]
    assert rows(wide, "category")[0] == ("shoes",) and "category" in wide.fields


def test_a_rank_column_does_not_turn_the_other_answers_into_metrics(read):
    found = read("item,system,meaning,rank\n1,A,3,1\n1,B,2,2\n")
    assert {criterion.name: criterion.kind for criterion in found.criteria} == {
        "meaning": "score",
        "rank": "rank",
    }


def test_numbers_beside_a_score_are_metrics_unless_chosen(read):
    text = "item,system,score,ours\n1,A,3,0.5\n"
    assert list(read(text).metrics) == ["listing", "system", "ours"]
    assert rows(read(text, score_columns=["Ours"]), "criterion", "value") == [("ours", 0.5)]


def test_only_some_criteria_may_be_lower_is_better(read):
    found = read("item,adequacy,fluency\n1,3,2\n", lower_is_better=["adequacy"])
    assert [criterion.lower_is_better for criterion in found.criteria] == [True, False]


def test_an_annotators_last_answer_counts(read):
    found = read("rater,item,system,score\nann,1,A,1\nbob,1,A,2\nann,1,A,3\n")
    assert rows(found, "annotator", "value") == [("bob", 2), ("ann", 3)]
    assert found.problems[0].row == 2
    assert len(read("item,system,score\n1,A,1\n1,A,2\n").observations) == 2


def test_a_second_ranking_of_a_listing_is_kept_apart(read):
    found = read("judge,item,system,rank\nann,1,A,1\nann,1,B,2\nann,1,A,2\nann,1,B,1\nann,1,C,-1\n")
    assert found.observations.groupby("screen")["value"].agg(list).tolist() == [[1, 2], [2, 1]]


def test_segment_numbers_that_restart_in_each_document_are_told_apart(read):
    assert rows(read("doc,segment,score\nx,1,3\ny,1,4\n"), "listing") == [("x#1",), ("y#1",)]


def test_language_pairs_are_never_pooled(read):
    found = read("lp,rater,item,system,score\nen-de,ann,1,A,70\nen-cs,ann,1,A,30\n")
    assert rows(found, "criterion", "listing") == [("score en-de", "en-de 1"), ("score en-cs", "en-cs 1")]


def test_spellings_that_programs_introduce_are_one_name_but_texts_stay_as_they_are(read):
    found = read("item,system,score,translation\n1.0,B\u00e9,3,x\n2.0,Be\u0301,4,e\u0301\n")
    assert rows(found, "listing", "system") == [("1", "Bé"), ("2", "Bé")]
    assert found.outputs["translation"][1] == "e\u0301"


def test_names_that_look_alike_are_reported(read):
    found = read("rater,item,system,score\nann,1,NMT,3\nann,2,nmt,4\n")
    assert found.problems[0].message == "In “system”, “NMT” and “nmt” are counted separately."


def test_quality_control_items_stay_out(read):
    found = read("rater,item,system,type,score\na,1,A,SYSTEM,70\na,1,A,BAD_REF,5\na,1,A,REPEAT,60\n")
    assert rows(found, "value", "repeat") == [(70, False), (60, True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,system,score\n1,A,3\n2,A,good\n", "row 3, column “score”: “good” is not a number"),
        ("item,system,style\n1,A,3\n2,A,4\n3,A,4o\n", "row 4, column “style”"),
        ("item,system,score\n1,A,3\n,B,2\n", "row 3, column “item” is empty"),
        ("item,system,score\n1,A,3\n1,,2\n", "row 3, column “system” is empty"),
        ("item,system,score\n1,A,3\n#N/A,B,2\n", "row 3, column “item” is “#N/A”"),
        ("", "is empty. Choose another file"),
        ("\ufeff \r\n\n", "is empty. Choose another file"),
        ("item,system,score\n", "holds no judgments"),
        ("item,system,comment\n1,A,fine\n", "no column of scores or ranks"),
        ("item,system,score\n" + "".join(f"1,S{n},3\n" for n in range(101)), "more than 100 systems"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_table_is_refused_with_its_place(read, text, message):
    with pytest.raises(Refusal, match=message):
        read(text)


JUDGED = "rater,item,system,score\nann,1,A,3\nann,1,B,2\nann,2,A,1\n"


@pytest.mark.parametrize(
    "texts",
    [
        "item,source,ref,category,A,B\n1,red shoe,roter Schuh,shoes,rot Schuh,Schuh\n9,hat,Hut,hats,x,y\n",
        "id,system,title,reference,output,category\n1,A,red shoe,roter Schuh,rot Schuh,shoes\n"
        "1,B,red shoe,roter Schuh,Schuh,shoes\n",
    ],
    ids=["a column per system", "a row per system"],
)
def test_texts_come_from_a_second_file(read, saved, texts):
    found = read(JUDGED, texts=saved(texts, "texts.csv"))
    assert found.listings.to_numpy().tolist() == [["1", "red shoe", "roter Schuh"]]
    assert found.outputs.to_numpy().tolist() == [["1", "A", "rot Schuh"], ["1", "B", "Schuh"]]
    assert found.observations["category"].tolist() == ["shoes", "shoes", ""]
    assert found.problems[0].message == "texts.csv lacks 1 of the judged ids, such as “2”."


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("item,source\n7,hat\n", "none of the judged ids"),
        ("item,translation\n1,Hut\n", "whose translations"),
        ("item,colour\n1,red\n", "has no texts"),
    ],
)
def test_texts_that_do_not_fit_are_refused(read, saved, texts, message):
    with pytest.raises(Refusal, match=message):
        read(JUDGED, texts=saved(texts, "texts.csv"))
