import csv
import gzip
import io

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from core.tables.spreadsheet import csv_chunks, escape, unescape, write_xlsx
from exchange.formats import limits
from exchange.formats.table import NO_HEADER, parse_number, read_table
from tests.exchange.formats.samples import as_csv, as_json_lines, as_xlsx, save

HEADER = ["id", "title", "note"]
WORDS = [
    "NA",
    "null",
    '13.3"',
    '"Best"',
    "a,b",
    "c;d",
    "x|y",
    "für",
    "Größe",
    "Stuhl",
    "laptop",
    "<b>",
    "=1+1",
]
titles = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(
    lambda words: "Tisch " * (len(words) > 1) + " ".join(words)
)
ids = st.sampled_from(["007", "1", "1.0", "A-1", "1e5"])
tables = st.lists(st.tuples(ids, titles, titles | st.just("")).map(list), min_size=1, max_size=8)


def framed(rows):
    """With title rows above, and an empty row and column."""
    return [
        ["Spring export, draft 2"],
        [],
        *(["", *row] for row in rows[:2]),
        [],
        *(["", *row] for row in rows[2:]),
    ]


SPELLINGS = {
    "commas": lambda rows: as_csv(rows),
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "all quoted": lambda rows: as_csv(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
    "unquoted tabs": lambda rows: "".join("\t".join(row) + "\n" for row in rows),
    "byte order mark": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "Windows-1252": lambda rows: as_csv(rows, delimiter=";").encode("cp1252"),
    "UTF-16": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "old Mac line ends": lambda rows: as_csv(rows, lineterminator="\r"),
    "gzip": lambda rows: gzip.compress(as_csv(rows).encode()),
    "framed": lambda rows: as_csv(framed(rows), delimiter=";"),
    "separator hint": lambda rows: "sep=;\r\n" + as_csv(rows, delimiter=";"),
    "JSON Lines": as_json_lines,
    "XLSX": lambda rows: as_xlsx(Notes=[["Read me"]], Data=framed(rows)),
    "our CSV": lambda rows: b"".join(csv_chunks(rows)),
}


def cells(folder, content, **options):
    table = read_table(save(folder, "table", content).path, **options)
    return [table.columns, *(row.cells for row in table.rows())]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(max_examples=25)
@given(rows=tables)
def test_any_table_reads_back_the_same_in_any_spelling(folder, spelling, rows):
    assert cells(folder, SPELLINGS[spelling]([HEADER, *rows]), known=HEADER) == [HEADER, *rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@given(symbols=st.lists(st.text("€™½°é李明🔥ж→ 5", min_size=1, max_size=6), min_size=1, max_size=4))
def test_unicode_is_never_misread_however_it_mixes_scripts_and_symbols(folder, encoding, symbols):
    rows = [HEADER, *([str(n), f"x{text}x", ""] for n, text in enumerate(symbols))]
    content = as_csv(rows, delimiter=";").encode(encoding)
    assert cells(folder, content) == rows


def test_a_quote_that_opens_an_unquoted_title_swallows_no_rows(tmp_path):
    content = 'id\ttitle\n1\t"Retro lamp\n2\tchair\n3\tlaptop 13.3"\n'
    assert cells(tmp_path, content)[1:] == [["1", '"Retro lamp'], ["2", "chair"], ["3", 'laptop 13.3"']]


def test_a_cell_may_span_lines_and_rows_are_numbered_as_in_a_spreadsheet(tmp_path):
    table = read_table(save(tmp_path, "t", 'Export\n\nid,title\n1,"a\r\nb"\n\n2,c\n').path)
    assert (table.header_row, list(table.rows())) == (3, [(4, ["1", "a\nb"]), (6, ["2", "c"])])


def test_commas_do_not_split_a_lone_column(tmp_path):
    content = 'Title\nchair, oak\n"lamp, red"\ntable, pine\n'
    assert cells(tmp_path, content, known=["title"]) == [
        ["Title"],
        ["chair, oak"],
        ["lamp, red"],
        ["table, pine"],
    ]


def test_a_value_that_is_a_known_name_does_not_become_the_header(tmp_path):
    assert cells(tmp_path, "a,b\n1,x\n2,title\n3,y\n", known=["title"])[0] == ["a", "b"]


def test_a_table_without_a_header_gets_the_letters_of_a_spreadsheet(tmp_path):
    assert cells(tmp_path, "u;4,5\nv;3,5\n", header_row=NO_HEADER) == [
        ["Column A", "Column B"],
        ["u", "4,5"],
        ["v", "3,5"],
    ]


def test_joined_files_and_repeated_names_are_put_right(tmp_path):
    assert cells(tmp_path, "a,a\n1,2\na,a\n3,4\n") == [["a", "a (2)"], ["1", "2"], ["3", "4"]]


def test_a_sheet_gives_whole_numbers_without_a_decimal_point(tmp_path):
    assert cells(tmp_path, as_xlsx(S=[["id", "price"], [1, 2.5], [123456789012, 3]]))[1:] == [
        ["1", "2.5"],
        ["123456789012", "3"],
    ]


def test_nested_json_becomes_columns(tmp_path):
    content = '[{"name": {"en": "chair"}, "refs": ["a", "b"], "n": 1.50, "x": null}]'
    assert cells(tmp_path, content) == [
        ["name.en", "refs.1", "refs.2", "n", "x"],
        ["chair", "a", "b", "1.50", ""],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,title\n1,a\n2,chair, oak\n3,b\n", "row 3 has 3 cells, but the header has 2"),
        ('id,title\n1,"a, b"\n2,"chair\n3,b\n', "row 3: a cell starts with a quotation mark"),
        ('{"title": "a"}\n{"title": \n', "line 2 is not valid JSON"),
        (as_xlsx(S=[["a"]])[:-40], "cannot be read as a workbook"),
    ],
)
def test_a_broken_table_is_refused_at_its_row(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        cells(tmp_path, content)


def test_too_many_rows_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 2)
    assert len(cells(tmp_path, "a\n1\n2\n")) == 3
    with pytest.raises(Refusal, match="more than 2 rows"):
        cells(tmp_path, "a\n1\n2\n3\n")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory(tmp_path):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "title")
        sheet.write("AZ1000000", "x")
    with pytest.raises(Refusal, match="1,000,000 rows by 52 columns"):
        cells(tmp_path, buffer.getvalue())


@pytest.mark.parametrize(
    ("text", "number"),
    [("4,5", 4.5), ("4.5", 4.5), ("−2", -2), ("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1 234,5", 1234.5),
     ("1e-3", 0.001), (",5", 0.5), ("", None), ("NA", None)],
)  # fmt: skip
def test_numbers_are_read_as_people_write_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["good", "1_000", "inf", "1e999", "1,2,3", "4.5%"])
def test_other_text_is_no_number(text):
    with pytest.raises(ValueError, match="not a number"):
        parse_number(text)


def test_a_comma_before_three_digits_is_decimal_only_on_evidence(tmp_path):
    def first(content):
        table = read_table(save(tmp_path, "t", content).path)
        return table.number(next(table.rows()), 1)

    assert first("id;score\n1;1,234\n") == first("id\tscore\n1\t1,234\n2\t0,5\n") == 1.234
    with pytest.raises(Refusal, match=r"row 2, column “score”: “1,234” could be 1\.234 or 1234"):
        first("id\tscore\n1\t1,234\n2\t7\n")


@given(st.text("'=+-@\t\ra ", max_size=5))
def test_escaped_text_never_starts_a_formula_and_can_be_restored(text):
    assert not escape(text).startswith(("=", "+", "-", "@", "\t", "\r"))
    assert unescape(escape(text)) == text


def test_csv_escapes_text_but_not_negative_numbers():
    assert b"".join(csv_chunks([["=1+1", -1.5, None, "-x"]])).decode("utf-8-sig") == "'=1+1,-1.5,,'-x\r\n"


def test_xlsx_keeps_text_as_text(tmp_path):
    rows = [["a", "b"], ["=1+1", "007"], ["<r>&</r>", "http://example.com/" + "x" * 3000]]
    buffer = io.BytesIO()
    write_xlsx(buffer, {"Sheet": rows})
    assert cells(tmp_path, buffer.getvalue()) == rows  # a formula would read as its value, 0
