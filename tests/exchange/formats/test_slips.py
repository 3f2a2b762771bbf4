"""Slips that people make with files. Each is read rightly or named, never taken silently."""

import json

import pytest

from core.errors import Refusal
from exchange.formats.listings import Choices, main_file_first
from exchange.formats.outputs import OutputsFile
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex
from tests.exchange.formats.samples import as_csv, as_xlsx, as_zip, read, save

IDS = ["001", "002", "003"]
TITLES = ["Oak dining chair, set of 2", '13.3" laptop sleeve, grey', "Red wool scarf for women"]
GERMAN = ["Esszimmerstuhl Eiche, 2er-Set", "Laptophülle 13,3 Zoll, grau", "Roter Wollschal für Damen"]


def table(header, *columns):
    return [header, *map(list, zip(*columns, strict=True))]


def outputs(folder, name, content):
    return OutputsFile(save(folder, name, content), SetIndex(IDS, TITLES)).read()


def messages(found):
    return [(problem.row, problem.message) for problem in found.problems]


@pytest.mark.parametrize(
    ("name", "rows", "method"),
    [
        ("x.csv", table(["Produktnummer", "moses"], ["3", "2", "1"], GERMAN[::-1]), "by id"),
        ("x.csv", table(["moses", "Produkt"], GERMAN[::-1], IDS[::-1]), "by id"),
        ("moses.txt", table([], IDS[::-1], GERMAN[::-1])[1:], "by id"),
        (
            "x.csv",
            table(["Title", "moses"], [f"{t.lower()}." for t in TITLES[::-1]], GERMAN[::-1]),
            "by title",
        ),
    ],
)
def test_outputs_in_another_order_are_not_matched_line_by_line(tmp_path, name, rows, method):
    found = outputs(tmp_path, name, as_csv(rows, delimiter=";"))
    assert [(system.name, system.outputs) for system in found.systems] == [("moses", GERMAN)]
    assert (found.method, found.problems) == (method, [])


def test_titles_that_differ_only_in_case_keep_their_own_outputs(tmp_path):
    file = save(tmp_path, "t.csv", "source,mt\nAPPLE,Apple GmbH\napple,Apfel\n")
    found = OutputsFile(file, SetIndex(["1", "2"], ["apple", "APPLE"])).read()
    assert found.systems[0].outputs == ["Apfel", "Apple GmbH"]


def test_a_column_of_large_numbers_is_not_taken_for_the_ids_of_a_numbered_set(tmp_path):
    numbers = range(1, 1_501)
    index = SetIndex([str(n) for n in numbers], [f"chair {n}" for n in numbers])
    file = save(tmp_path, "t.csv", "comet,length\n" + "".join(f"0.5,{1_501 - n}\n" for n in numbers))
    assert read_scores(file, index).method == "line by line"


def test_a_column_of_outputs_may_start_with_an_empty_cell(tmp_path):
    found = outputs(tmp_path, "t.xlsx", as_xlsx(S=[[""], GERMAN[1:2], GERMAN[2:]]))
    assert found.systems[0].outputs == ["", *GERMAN[1:]]


def test_a_header_that_makes_up_for_a_missing_line_is_named(tmp_path):
    found = outputs(tmp_path, "t.xlsx", as_xlsx(S=table(["DeepL"], GERMAN[:2])))
    assert messages(found) == [
        (1, "“DeepL” is taken as the first output. If it is a header, a line is missing.")
    ]
    with pytest.raises(Refusal, match="has 2 lines, but the set has 3"):
        outputs(tmp_path, "t.txt", "\n".join(["Übersetzung", *GERMAN[:2]]))


@pytest.mark.parametrize(("what", "lines"), [("source texts", TITLES), ("ids", IDS[::-1])])
def test_the_sets_own_texts_uploaded_as_outputs_are_named(tmp_path, what, lines):
    assert f"only repeats the {what}" in outputs(tmp_path, "t.txt", "\n".join(lines)).problems[-1].message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.xlsx", as_xlsx(S=table(["Title", "", ""], TITLES, GERMAN, GERMAN))),
        ("t.txt", as_csv(table(["Title"], TITLES), delimiter="\t").encode("utf-16")),
        ("t.json", json.dumps({"products": [{"title": title} for title in TITLES]})),
        ("t.json", json.dumps({"products": [{"title": title} for title in TITLES]}, indent=2)),
        ("t.jsonl", "\n".join(json.dumps({"a": [{}], "title": title, "b": [{}]}) for title in TITLES)),
    ],
    ids=["unnamed columns", "one column as Unicode text", "wrapped array", "indented", "arrays in lines"],
)
def test_every_title_is_read_and_nothing_else(tmp_path, name, content):
    assert [listing.source for listing in read(save(tmp_path, name, content))[1]] == TITLES


@pytest.mark.parametrize(
    ("column", "is_system"),
    [("opus-mt-en-de", True), ("gemma-2-9b-it", True), ("title_fr", False), ("bullet_1_en", False)],
)
def test_a_language_code_in_a_models_name_does_not_hide_its_outputs(tmp_path, column, is_system):
    file = save(tmp_path, "t.csv", as_csv(table(["Title", column], TITLES, GERMAN)))
    assert read(file, target_language="de")[0].systems == [column] * is_system


def test_of_several_text_files_the_one_called_titles_holds_them(tmp_path):
    files = [save(tmp_path, "deepl.txt", "\n".join(GERMAN)), save(tmp_path, "Titles.txt", "\n".join(TITLES))]
    reader, listings = read(*main_file_first(files, Choices()))
    assert (listings[0].source, reader.systems) == (TITLES[0], ["deepl"])


def test_further_sheets_of_listings_are_named(tmp_path):
    rows = table(["Title", "moses"], TITLES, GERMAN)
    content = as_xlsx(Women=rows, Men=rows[:2], Notes=[["Sent"], ["on Monday"]])
    expected = [(None, "The sheet “Men” has the same columns, but only “Women” is read.")]
    assert messages(read(save(tmp_path, "t.xlsx", content))[0]) == expected
    assert messages(outputs(tmp_path, "t.xlsx", content)) == expected


def test_what_a_spreadsheet_destroyed_is_listed(tmp_path):
    rows = table(["EAN", "Title", "MT"], ["4,00638E+12", "2", "3"], TITLES, [GERMAN[0], "#NV", GERMAN[2]])
    (first, rounded), (second, error) = messages(
        read(save(tmp_path, "t.csv", as_csv(rows, delimiter=";")))[0]
    )
    assert (first, second) == (2, 3)
    assert "rounded the id to 4,00638E+12" in rounded and "spreadsheet error #NV" in error


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.pdf", "%PDF-1.4\n1 0 obj\n", "t.pdf is a document"),
        ("t.RTF", "{\\rtf1 Oak chair\\par\n}", "t.RTF is a document"),
        ("t.zip", as_zip({"t.csv": "title\nOak chair\n"}), "is a zip, not a table"),
        ("t.txt", "id\ttitle\n1\tOak chair\n2\tScarf\tred\n3\tLamp\n", "row 3 has 3 cells"),
    ],
    ids=["pdf", "rtf", "zip", "stray tab"],
)
def test_a_wrong_file_is_refused_as_what_it_is(tmp_path, name, content, message):
    with pytest.raises(Refusal, match=message):
        read(save(tmp_path, name, content))
