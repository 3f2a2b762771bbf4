"""Ids are followed however a program or a spreadsheet has dressed them."""

import json
from dataclasses import replace

import pytest

from core.errors import Refusal
from tests.exchange.formats.test_matching import CODED, GERMAN, NUMBERED, OPAQUE, SHUFFLED, read, texts


@pytest.mark.parametrize("line", ["[{}] {}", "({}) {}", "#{} {}", "{} - {}", "{} {}"])
def test_shuffled_lines_go_by_the_numbers_that_they_start_with(tmp_path, line):
    content = "\n".join(line.format(at + 1, GERMAN[at]) for at in SHUFFLED)
    assert texts(read(tmp_path, content, name="t.txt")) == {"t": GERMAN}


def test_a_count_that_the_titles_start_with_too_is_no_id(tmp_path):
    index = replace(NUMBERED, sources=[f"{at + 1} oak chairs" for at in SHUFFLED])
    lines = [f"{at + 1} Eichenstühle" for at in SHUFFLED]
    assert texts(read(tmp_path, "\n".join(lines), index, "t.txt")) == {"t": lines}


@pytest.mark.parametrize("marked", ["'{}", '="{}"'])
def test_ids_may_be_marked_as_text_for_a_spreadsheet(tmp_path, marked):
    rows = [["Translation", "Code"], *([GERMAN[at], marked.format(CODED.ids[at])] for at in SHUFFLED)]
    assert texts(read(tmp_path, rows, CODED)) == {"t": GERMAN}


@pytest.mark.parametrize("spelling", ["CH{:03}", "ch {:03}", "ch_{:03}", "CH\u2013{:03}", "[CH-{:03}]"])
def test_ids_may_have_lost_their_punctuation(tmp_path, spelling):
    index = replace(OPAQUE, ids=[f"CH-{at:03}" for at in range(52)])
    rows = [["Code", "Translation"], *([spelling.format(at), GERMAN[at]] for at in SHUFFLED)]
    found = read(tmp_path, rows, index)
    assert (texts(found), found.method, found.problems) == ({"t": GERMAN}, "by id", [])


@pytest.mark.parametrize(
    ("ids", "cell"), [(["A-1", "A_1"], "a1"), (["M-15"], "M-1.5"), (["1-2"], "1.2"), (["1"], "-1")]
)
def test_a_spelling_that_may_mean_something_else_is_no_id(ids, cell):
    assert replace(CODED, ids=ids).position_of(cell) is None


def test_a_json_object_may_hold_the_outputs_by_their_ids(tmp_path):
    content = json.dumps({at + 1: GERMAN[at] for at in SHUFFLED})
    assert texts(read(tmp_path, content, name="t.json")) == {"t": GERMAN}


def test_a_spreadsheets_shuffled_row_numbers_are_not_passed_over(tmp_path):
    with pytest.raises(Refusal, match="none of its ids"):
        read(tmp_path, [["Row", "Output"], *([at + 2, GERMAN[at]] for at in SHUFFLED)], CODED)
