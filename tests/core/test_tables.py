import csv
import io
from xml.etree import ElementTree

import pytest
from django.template.loader import render_to_string
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook

from core.tables import Cell, Column, Table, mean_and_sd, number, words, written
from core.tables.files import table_file
from core.tables.text import text_lines

HARD = ['<NEW> 13.3" & <b>', "=1+1", "$x$", "_a_b_", "a|b\\", "[1] 5%"]


def table_of(names):
    rows = [
        [Cell(name), mean_and_sd(2.3456, 0.5), Cell("−1.50", (-1.5,), superscript="†‡")] for name in names
    ]
    return Table(
        "systems", "Scores", [words("System"), Column("Adequacy", parts=("mean", "SD")), Column("TER")], rows
    )


def test_a_spreadsheet_gets_unrounded_numbers_and_text_that_is_no_formula():
    header, *rows = csv.reader(io.StringIO(table_file(table_of(HARD), "csv").decode("utf-8-sig")))
    assert header == ["System", "Adequacy mean", "Adequacy SD", "TER", "TER marks"]
    assert rows[1] == ["'=1+1", "2.3456", "0.5", "-1.5", "†‡"]
    book = CalamineWorkbook.from_filelike(io.BytesIO(table_file(table_of(HARD), "xlsx")))
    assert book.get_sheet_by_index(0).to_python()[1:7] == [[name, 2.3456, 0.5, -1.5, "†‡"] for name in HARD]


@given(
    st.text("ab \\`*_[]<>|&$~#!()\"'-+.;:", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)
)
def test_markdown_shows_a_name_as_it_was_written(name):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(table_file(table_of([name]), "md").decode())
    first, *others = ElementTree.fromstring(f"<body>{html}</body>").iter("td")
    assert (first.text, len(first), len(others)) == (name, 0, 2)


def test_latex_has_booktabs_rules_and_no_users_commands():
    latex = table_file(table_of(HARD), "tex").decode()
    assert r"\$x\$ & 2.35 $\pm$ 0.50 & $-$1.50\textsuperscript{\dag{}\ddag{}} \\" in latex
    assert r"\textless{}NEW\textgreater{} 13.3\texttt{\char34} \& \textless{}b\textgreater{}" in latex
    assert all(rule in latex for rule in (r"\toprule", r"\midrule", r"\bottomrule", r"{[}1{]} 5\%"))
    latex = table_file(table_of(["\\input{x}\n\n--a_b"]), "tex").decode()
    assert r"\textbackslash{}input\{x\} -{}-a\_b" in latex


def test_a_page_shows_a_name_as_it_was_written():
    page = ElementTree.fromstring(render_to_string("analytics/table.html", {"table": table_of(HARD)}))
    assert [cell.text for cell in page.findall(".//tbody/tr/th")] == HARD


@pytest.mark.parametrize("format", ["csv", "md", "tex"])
def test_a_table_of_simulated_judgments_says_so(format):
    assert b"imulated" in table_file(table_of(["A"]), format, simulated=True)
    assert b"imulated" not in table_file(table_of(["A"]), format)


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert [written(-0.001), written(-0.01), written(0.0, "+.2f"), number(None).text] == [
        "0.00",
        "−0.01",
        "0.00",
        "–",
    ]


def test_a_terminal_gets_aligned_columns_and_none_that_is_empty():
    rows = [
        {words("System"): Cell("Long name"), "z": number(None), "Mean": number(12.5)},
        {words("System"): Cell("B"), "z": number(None), "Mean": number(None)},
    ]
    assert text_lines(Table.of("t", "T", rows)) == [
        "System      Mean",
        "Long name  12.50",
        "B              -",
    ]
