import csv
import io
from collections import Counter
from xml.etree import ElementTree

import pytest
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image, ImageOps
from python_calamine import CalamineWorkbook

from analytics.charts.bars import Series, share_chart
from analytics.charts.intervals import IntervalRow, interval_chart
from core.charts import Theme, rendering
from core.charts.labels import labels
from core.charts.rendering import chart_file
from core.tables import Cell, Column, Table, mean_and_sd, number, words, written
from core.tables.files import table_file
from core.tables.text import text_lines
from tests.analytics.papers import text_of
from tests.analytics.sample_site import TWELVE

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


@pytest.mark.parametrize("systems", [HARD[:4], [*HARD, "椅子\x01"]])
def test_a_chart_shows_names_as_they_were_written_and_holds_no_style(systems):
    series = [Series(name, colour, [0.25, 0.75]) for colour, name in enumerate(systems)]
    svg = chart_file(
        share_chart("c", "C", [("Best",), ("Worst",)], series, axis="Share"), "svg", simulated=True
    )
    texts = {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert {name.rstrip("\x01") for name in systems} | {"Simulated judgments"} <= texts
    assert b"#e69f00" in svg and b"style=" not in svg and b"<style" not in svg


def test_a_chart_downloads_as_pdf_and_png_and_has_a_dark_look():
    estimates = [IntervalRow("$\\frac$", "B", 0.0, None, None, "0.00", None, False)]
    chart = interval_chart("c", "C", estimates, axis="Points")
    assert chart_file(chart, "pdf").startswith(b"%PDF")
    light, dark = (Image.open(io.BytesIO(chart_file(chart, "png", Theme(dark)))) for dark in (False, True))
    assert (light.width, light.getpixel((0, 0))[0], dark.getpixel((0, 0))[0]) == (1750, 255, 0x1B)


def test_labels_keep_what_tells_long_names_apart():
    short = labels(["ref", *TWELVE])
    assert [short[name] for name in ("ref", TWELVE[0], TWELVE[-1])] == ["ref", "…online-A.0…", "…KIT.4017…"]
    assert "More" in short[TWELVE[5]] and "Fewer" in short[TWELVE[6]]
    steps = labels(f"transformer big, checkpoint-{n}000, averaged" for n in (1, 2))
    assert all(f"t-{n}000" in text for n, text in enumerate(steps.values(), 1))


PARTS = st.sampled_from(
    ["", " ", "\x01", "a", "b", "…", " #1", "newstest2015.", "x" * 30, ".fr-en.txt", "椅"]
)


@settings(max_examples=300)
@given(st.sets(st.lists(PARTS, max_size=6).map("".join), max_size=14), st.sampled_from([14, 18, 24]))
def test_no_two_names_get_the_same_label(names, most):
    short = labels(sorted(names), most)
    assert len(set(short.values())) == len(names)
    assert all(len(text) <= most for text in short.values())


@pytest.mark.parametrize("theme", [Theme(), Theme(narrow=True)])
@pytest.mark.parametrize("names", [TWELVE[:3], TWELVE])
def test_the_rows_of_a_chart_differ_though_their_names_differ_only_in_the_middle(names, theme):
    estimates = [IntervalRow(name, "", 0.1, 0.0, 0.2, "0.10", 0, False) for name in names]
    series = [Series(name, 0, [0.25, 0.75]) for name in names]
    for chart in (
        interval_chart("c", "C", estimates, axis="Points"),
        share_chart("c", "C", [("Best",), ("Worst",)], series, axis="Share"),
    ):
        texts = {
            t.text for t in ElementTree.fromstring(chart_file(chart, "svg", theme)).findall(".//{*}text")
        }
        assert len([text for text in texts if "…" in text]) == len(names)
        assert not any("#" in text for text in texts)


def test_a_chart_of_scores_has_no_line_and_need_not_reach_zero():
    estimates = [IntervalRow("A", "", 81.0, 80.0, 82.0, "81", 0, True)]
    svg = chart_file(interval_chart("c", "C", estimates, axis="Mean", line=""), "svg")
    texts = {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert "80.0" in texts and not texts & {"0", "even"}


def test_a_caption_is_never_cut_off():
    estimates = [IntervalRow("W" * 90, "", 0.1, 0.0, 0.2, "0.10", 0, False)]
    chart = interval_chart("c", "W" * 200, estimates, axis="Points", note="W " * 99, legend={"M" * 120: 1})
    picture = Image.open(io.BytesIO(chart_file(chart, "png", captioned=True, source="W" * 99))).convert("L")
    left, top, right, bottom = ImageOps.invert(picture).getbbox()
    assert min(left, top, picture.width - right, picture.height - bottom) > 10
    assert picture.height > 2 * Image.open(io.BytesIO(chart_file(chart, "png"))).height


def test_a_pdf_spells_out_names_for_which_the_server_has_no_font(monkeypatch, tmp_path):
    monkeypatch.setattr(rendering, "MORE_FONTS", ())
    estimates = [
        IntervalRow(name, "", 0.1, 0.0, 0.2, "0.10", 0, False) for name in ("椅子", "以子", "Яндекс")
    ]
    chart = interval_chart("c", "百度", estimates, axis="Points", legend={"椅子": 0})
    (tmp_path / "c.pdf").write_bytes(chart_file(chart, "pdf", captioned=True))
    printed = Counter(text_of(tmp_path / "c.pdf").split())
    assert [printed[word] for word in ("BaiDu", "YiZi#1", "YiZi#2", "Яндекс")] == [1, 1, 2, 1]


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
