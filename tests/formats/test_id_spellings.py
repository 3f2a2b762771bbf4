"""Ids are followed however a program or a spreadsheet has dressed them."""

import json
from dataclasses import replace

import pytest

from core.errors import Refusal
from tests.formats.test_matching import CODED, GERMAN, NUMBERED, SHUFFLED, read, texts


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


def test_a_json_object_may_hold_the_outputs_by_their_ids(tmp_path):
    content = json.dumps({at + 1: GERMAN[at] for at in SHUFFLED})
    assert texts(read(tmp_path, content, name="t.json")) == {"t": GERMAN}


def test_a_spreadsheets_shuffled_row_numbers_are_not_passed_over(tmp_path):
    with pytest.raises(Refusal, match="none of its ids"):
        read(tmp_path, [["Row", "Output"], *([at + 2, GERMAN[at]] for at in SHUFFLED)], CODED)
