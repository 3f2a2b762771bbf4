from dataclasses import replace

import pytest

from core.errors import Refusal
from exchange.formats.listings import Choices, ColumnRole
from exchange.formats.outputs import OutputsFile
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex, StoredColumn
from tests.exchange.formats.samples import as_xlsx, save

SET = SetIndex(["007", "008", "009"], ["red chair", "oak table", "desk lamp"])
NUMBERED = SetIndex(["1", "2", "3"], SET.sources)
# With a run that has just the first two listings, scores for those two need no question.
SHORT_RUN = replace(NUMBERED, stored=lambda: [StoredColumn("A", "A", ["Stuhl", "Tisch", None])])
GERMAN = ["roter Stuhl", "Eichentisch", "Tischlampe"]
XLIFF = "<xliff><file>{}</file></xliff>".format(
    "".join(
        f'<trans-unit id="{id}"><source>{source}</source><target>{target}</target></trans-unit>'
        for id, source, target in zip(SET.ids, SET.sources, GERMAN, strict=True)
    )
)


def outputs(folder, name, content, index=SET, **choices):
    return OutputsFile(save(folder, name, content), index, Choices(**choices)).read()


@pytest.mark.parametrize(
    ("name", "content", "method"),
    [
        ("moses.txt", "roter Stuhl\r\nEichentisch\r\nTischlampe\r\n\r\n", "line by line"),
        ("moses.csv", "translation\nroter Stuhl\nEichentisch\nTischlampe\n", "line by line"),
        ("moses.csv", "roter Stuhl\nEichentisch\nTischlampe\n", "line by line"),
        ("moses.csv", "SKU;Ausgabe\n009;Tischlampe\n007;roter Stuhl\n008;Eichentisch\n", "by id"),
        ("moses.txt", "009\tTischlampe\n007\troter Stuhl\n008\tEichentisch\n", "by id"),
        ("moses.csv", "id,title\n009,Tischlampe\n007,roter Stuhl\n008,Eichentisch\n", "by id"),
        ("x.xlsx", as_xlsx(S=[["id", "moses"], [9, GERMAN[2]], [8, GERMAN[1]], [7, GERMAN[0]]]), "by id"),
        (
            "x.csv",
            "Englisch,moses\ndesk lamp,Tischlampe\nred chair,roter Stuhl\noak table,Eichentisch\n",
            "by title",
        ),
        (
            "x.csv",
            "id,system,output\n007,moses,roter Stuhl\n008,moses,Eichentisch\n009,moses,Tischlampe\n",
            "by id",
        ),
        ("moses.xlf", XLIFF, "by id"),
        ("moses.csv", "id,\n009,Tischlampe\n007,roter Stuhl\n008,Eichentisch\n", "by id"),
        ("moses.csv", "id,Column 2\n009,Tischlampe\n007,roter Stuhl\n008,Eichentisch\n", "by id"),
    ],
)
def test_outputs_find_their_listings(tmp_path, name, content, method):
    found = outputs(tmp_path, name, content)
    assert [(system.name, system.outputs) for system in found.systems] == [("moses", GERMAN)]
    assert (found.method, found.problems) == (method, [])


def test_a_name_that_only_begins_like_a_missing_one_is_kept(tmp_path):
    found = outputs(tmp_path, "t.csv", "id,Column MT\n009,Tischlampe\n007,roter Stuhl\n008,Eichentisch\n")
    assert [system.name for system in found.systems] == ["Column MT"]


def test_a_table_may_hold_several_systems_and_leave_listings_out(tmp_path):
    found = outputs(
        tmp_path, "t.csv", "id,A,B\n008,Eichentisch,Eiche Tisch\n007,roter Stuhl,\n404,ein Sofa,Sofa rot\n"
    )
    assert [system.outputs for system in found.systems] == [
        ["roter Stuhl", "Eichentisch", None],
        ["", "Eiche Tisch", None],
    ]
    assert [problem.row for problem in found.problems] == [4, None, None]


@pytest.mark.parametrize(("name", "header"), [("a.txt", ""), ("a.csv", "output\n")])
def test_an_empty_line_is_an_empty_output_in_its_place(tmp_path, name, header):
    assert outputs(tmp_path, name, f"{header}eins\n\ndrei\n").systems[0].outputs == ["eins", "", "drei"]


def test_ids_that_count_from_zero_do_not_shift_the_outputs(tmp_path):
    content = "id,source,mt\n0,red chair,roter Stuhl\n1,oak table,Eichentisch\n2,desk lamp,Tischlampe\n"
    assert outputs(tmp_path, "t.csv", content, NUMBERED).systems[0].outputs == GERMAN
    with pytest.raises(Refusal, match="counts its ids from 0"):
        outputs(tmp_path, "t.csv", "id,mt\n0,roter Stuhl\n1,Eichentisch\n2,Tischlampe\n", NUMBERED)


def test_lines_for_titles_that_were_empty_are_passed_over(tmp_path):
    index = SetIndex(["1", "3"], ["one", "three"])
    assert outputs(tmp_path, "a.txt", "eins\nzwei\ndrei\n", index).systems[0].outputs == ["eins", "drei"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("output\neins\nzwei\n", "has 2 lines, but the set has 3 listings"),
        ("id,output\n007,eins\n007,zwei\n", "row 3 has the id “007”, as row 2 does"),
        ("id,output\nA,eins\nB,zwei\nC,drei\n", "none of its ids, such as “A”"),
        ("id,output\n", "holds no outputs"),
        ("id\n007\n008\n009\n", "has no column of outputs"),
        ("id,price\n007,1\n", "has no column of outputs"),
    ],
)
def test_outputs_that_do_not_line_up_are_refused(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        outputs(tmp_path, "t.csv", content)


def test_foreign_ids_can_be_left_out_to_match_by_line(tmp_path):
    found = outputs(tmp_path, "t.csv", "id,output\nA,eins\nB,zwei\nC,drei\n", roles={"id": ColumnRole.IGNORE})
    assert found.systems[0].outputs == ["eins", "zwei", "drei"]


@pytest.mark.parametrize("index", [SET, SHORT_RUN])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("comet.txt", "0.5\n-1.25\n\n"),
        ("comet.csv", "0,5\n-1,25\nNA\n"),
        ("comet.txt", "0,5\r\n-1,25\r\n\r\n".encode("utf-16")),
        ("x.txt", "comet\n0,5\n-1,25\nNA\n"),
        ("x.csv", "ID;comet\n{1};-1,25\n{0};0,5\n"),
        ("comet.csv", "{0},0.5\n{1},-1.25\n{2},\n"),
        (
            "x.jsonl",
            '{{"id": "{0}", "mt": "Stuhl", "comet": 0.5}}\n{{"id": "{1}", "mt": "Tisch", "comet": -1.25}}\n',
        ),
    ],
)
def test_scores_find_their_listings(tmp_path, index, name, content):
    content = content.format(*index.ids) if isinstance(content, str) else content
    [column] = read_scores(save(tmp_path, name, content), index).columns
    assert (column.metric, column.scores) == ("comet", [0.5, -1.25, None])


def test_decimal_commas_are_not_taken_for_ids_and_scores(tmp_path):
    assert read_scores(save(tmp_path, "s.txt", "3,5\n1,25\n2,5\n"), NUMBERED).columns[0].scores == [
        3.5,
        1.25,
        2.5,
    ]


def test_scores_may_have_a_row_for_each_listing_and_system(tmp_path):
    content = "item,system,BLEU,mqm\n1,A,10,-1\n1,B,20,-2\n2,A,30,-3\n2,B,40,-4\n"
    columns = read_scores(save(tmp_path, "s.csv", content), SHORT_RUN).columns
    assert [(each.system, each.metric, each.scores[:2]) for each in columns] == [
        ("A", "BLEU", [10, 30]), ("A", "mqm", [-1, -3]), ("B", "BLEU", [20, 40]), ("B", "mqm", [-2, -4]),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\ngood\n3\n", "row 2, .*“good” is not a number"),
        ("id\n007\n008\n009\n", "has no column of numbers"),
        ("id,comet\r007,\r008,\r", "holds no scores"),
    ],
)
def test_a_file_without_scores_is_refused(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read_scores(save(tmp_path, "s.txt", content), SET)
