import io
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from analytics.charts.bars import Series, share_chart
from analytics.charts.intervals import IntervalRow, interval_chart
from core.charts import Theme, rendering
from core.charts.labels import labels
from core.charts.rendering import chart_file
from tests.analytics.sample_site import TWELVE
from tests.papers import text_of

HARD = ['<NEW> 13.3" & <b>', "=1+1", "$x$", "_a_b_", "a|b\\", "[1] 5%"]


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
