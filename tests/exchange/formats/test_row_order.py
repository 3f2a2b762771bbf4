"""Where only the order or a running number places the rows, the texts bear it out or the user is asked."""

import random
from dataclasses import replace
from itertools import product

import pytest

from core.errors import Refusal
from exchange.formats.ambiguity import Ambiguity
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex, StoredColumn
from tests.exchange.formats.samples import as_csv, save
from tests.exchange.formats.test_matching import GERMAN, NUMBERED, OPAQUE, SHUFFLED, answers, read, texts

# Model-written titles without numbers or brands.
KINDS = {"Small": "Klein", "Heavy": "Schwer", "Handmade": "Handgemacht", "Waterproof": "Wasserdicht"}
THINGS = {
    "lamp": "Lampe",
    "garden chair with a cushion": "Gartenstuhl mit Kissen",
    "wool scarf": "Wollschal",
    "leather boots for the winter, lined": "Lederstiefel für den Winter, gefüttert",
    "salt mill": "Salzmühle",
    "coffee machine with milk frother": "Kaffeemaschine mit Milchaufschäumer",
    "photo album": "Fotoalbum",
    "guitar case": "Gitarrenkoffer",
    "glass vase": "Glasvase",
    "bicycle helmet for children": "Fahrradhelm für Kinder",
}
PAIRS = [(f"{a} {b}", f"{THINGS[b]}, {KINDS[a].lower()}") for a, b in product(KINDS, THINGS)]
TITLES, OUTPUTS = (list(side) for side in zip(*PAIRS, strict=True))
PLAIN = SetIndex([str(n) for n in range(1, 41)], TITLES, "de")


@pytest.mark.parametrize("name", ["No", "id"])
def test_a_part_that_was_numbered_afresh_is_asked_about(tmp_path, name):
    for index, outputs in [
        (PLAIN, OUTPUTS[::2]),
        (PLAIN, OUTPUTS[:20] + OUTPUTS[21:22]),
        (OPAQUE, GERMAN[:9]),
    ]:
        with pytest.raises(Ambiguity):
            read(tmp_path, [[name, "Translation"], *enumerate(outputs, 1)], index)


def test_the_first_listings_need_no_question_if_their_texts_fit(tmp_path):
    rows = [["No", "Translation"], *enumerate(OUTPUTS[:19], 1)]
    assert texts(read(tmp_path, rows, PLAIN)) == {"t": OUTPUTS[:19] + [None] * 21}


def test_a_column_that_may_be_a_key_is_asked_about_unless_the_texts_fit(tmp_path):
    rows = [["Code", "Translation"], *([f"x{chr(97 + at % 26)}-{at // 26}z", GERMAN[at]] for at in range(52))]
    assert texts(read(tmp_path, rows, NUMBERED)) == {"t": GERMAN}
    assert answers(tmp_path, rows, OPAQUE) == {"Line by line": [GERMAN]}
    references = [StoredColumn("", "", [text.replace("aus Eiche", "") for text in GERMAN])]
    assert texts(read(tmp_path, rows, replace(OPAQUE, stored=lambda: references))) == {"t": GERMAN}


def test_the_texts_choose_between_two_columns_of_ids(tmp_path):
    rows = [["ID", "Your ID", "mt"], *([row, at + 1, GERMAN[at]] for row, at in enumerate(SHUFFLED, 1))]
    assert texts(read(tmp_path, rows)) == {"t": GERMAN}


@pytest.mark.parametrize(
    "outputs",
    [sorted(OUTPUTS), OUTPUTS[:25] + OUTPUTS[26:] + OUTPUTS[:1], ["Vendor", *OUTPUTS[:-1]]],
    ids=["sorted", "a line is lost", "shifted"],
)
def test_lines_out_of_order_are_asked_about_and_can_be_taken_all_the_same(tmp_path, outputs):
    with pytest.raises(Ambiguity, match="seems out of order"):
        read(tmp_path, "\n".join(outputs), PLAIN, "t.txt")
    found = read(tmp_path, "\n".join(outputs), PLAIN, "t.txt", trust_order=True)
    assert (texts(found), "seems out of order" in found.problems[0].message) == ({"t": outputs}, True)


def test_a_blank_last_line_does_not_hide_a_line_lost_shortly_before(tmp_path):
    with pytest.raises(Ambiguity, match="seems out of order"):
        read(tmp_path, "\n".join(OUTPUTS[:35] + OUTPUTS[36:]) + "\n\n", PLAIN, "t.txt")
    assert texts(read(tmp_path, "\n".join(OUTPUTS[:39]) + "\n\n", PLAIN, "t.txt")) == {
        "t": [*OUTPUTS[:39], ""]
    }


def test_a_column_that_was_sorted_without_its_ids_is_asked_about(tmp_path):
    with pytest.raises(Ambiguity, match="matched by id"):
        read(tmp_path, [["id", "title", "mt"], *zip(PLAIN.ids, TITLES, sorted(OUTPUTS), strict=True)], PLAIN)


def scores(tmp_path, rows, outputs=OUTPUTS, **options):
    index = replace(PLAIN, stored=lambda: [StoredColumn("A", "A", outputs)])
    return read_scores(save(tmp_path, "s.csv", as_csv(rows)), index, **options).columns[0].scores


@pytest.mark.parametrize("name", ["No", "id"])
def test_scores_of_a_part_that_may_be_numbered_afresh_need_evidence(tmp_path, name):
    rows, first = [[name, "comet"], [1, 0.5], [2, 0.7]], [0.5, 0.7, *[None] * 38]
    with pytest.raises(Ambiguity, match="may only count them"):
        scores(tmp_path, rows)
    with pytest.raises(Ambiguity, match="may only count them"):
        scores(tmp_path, rows, [None, *OUTPUTS[1:3], *[None] * 37])
    assert scores(tmp_path, rows, trust_order=True) == first
    assert scores(tmp_path, rows, OUTPUTS[:2] + [None] * 38) == first
    with_outputs = [[*row, text] for row, text in zip(rows, ["mt", *OUTPUTS], strict=False)]
    assert scores(tmp_path, with_outputs) == first


def test_scores_by_ids_that_no_new_numbering_gives_need_none(tmp_path):
    assert scores(tmp_path, [["id", "comet"], [3, 0.5], [4, 0.7]])[:5] == [None, None, 0.5, 0.7, None]
    assert scores(tmp_path, [["id", "comet"], [1, 0.5], [3, 0.7]])[:3] == [0.5, None, 0.7]


def test_scores_that_were_sorted_are_noticed_by_their_outputs_or_codes(tmp_path):
    rows = [[text, at / 50, "Reads well"] for at, text in enumerate(OUTPUTS)]
    assert scores(tmp_path, [["mt", "comet", "note"], *rows]) == [at / 50 for at in range(40)]
    with pytest.raises(Ambiguity, match="another row's translation"):
        scores(tmp_path, [["mt", "comet", "note"], *reversed(rows)])
    with pytest.raises(Ambiguity, match="“Code” could tell"):
        scores(tmp_path, [["Code", "comet"], *([f"a{at * 7}-{at}", at / 50] for at in range(40))])


SET_IDS = ["{}", "{:03}", "CH-{:03}", "doc.a#{}", "4006381{:06}"]
SPELLINGS = [
    str,
    str.lower,
    lambda id: "".join(filter(str.isalnum, id)),
    lambda id: id.replace("-", " "),
    lambda id: f"shop/{id}.html",
    lambda id: f"{id[::-1]}q",
]
HEADERS = ["Code", "No", "#", "ID", "Pos", "Ref", "Artikel", "Schlüssel", "", "x"]


def layout(chance):
    """A set, a vendor's file for it, and each listing's right output."""
    spelled, spell = chance.choice(SET_IDS), chance.choice(SPELLINGS)
    index = replace(PLAIN, ids=[spelled.format(n) for n in range(1, 41)])
    is_opaque = chance.random() < 0.3
    if is_opaque:
        index = replace(index, sources=OPAQUE.sources[:40])
    rows = sorted(chance.sample(range(40), chance.choice([40, 40, 36, 20, 6])))
    if chance.random() < 0.6:
        chance.shuffle(rows)
    key, counter = chance.sample(HEADERS, 2)
    columns = {"Translation": [OUTPUTS[at] for at in rows]}
    # A whole file that is shuffled, and holds no trace of that, cannot be told from a right one.
    if chance.random() < 0.7 or (is_opaque and len(rows) == 40):
        columns[key] = [spell(index.ids[at]) for at in rows]
    if chance.random() < 0.5:
        first = chance.choice([0, 1, 1, 2])
        columns[counter] = range(first, first + len(rows))
    names = chance.sample(list(columns), len(columns))
    table = [names, *zip(*map(columns.get, names), strict=True)]
    right = [OUTPUTS[at] if at in rows else None for at in range(40)]
    return index, table, right, rows == list(range(40)) and not is_opaque


def test_any_layout_is_read_rightly_or_asked_about_and_an_ordinary_one_is_read(tmp_path):
    read_rightly = 0
    for seed in range(150):
        index, table, right, is_ordinary = layout(random.Random(seed))
        try:
            found = read(tmp_path, table, index)
        except Refusal as refusal:
            assert not is_ordinary, (seed, refusal)
        else:
            assert list(texts(found).values()) == [right], (seed, table[:3])
            read_rightly += 1
    assert read_rightly > 50


def test_a_column_that_numbers_the_rows_is_never_stored_as_a_metric(tmp_path):
    rows = [[line, TITLES[at], at / 100, at + 1] for line, at in enumerate(range(39, 9, -1), 1)]
    table = as_csv([["Lfd. Nr.", "Original", "bleurt", "Réf."], *rows])
    found = read_scores(save(tmp_path, "s.csv", table), PLAIN)
    scores = [None] * 10 + [at / 100 for at in range(10, 40)]
    assert [(column.metric, column.scores) for column in found.columns] == [("bleurt", scores)]
    assert [problem.message for problem in found.problems] == ["“Lfd. Nr.” is left out: it numbers the rows."]


@pytest.mark.parametrize("header", [["bleurt", "Pos."], ["No", "bleurt", "Pos."]])
def test_shuffled_ids_after_the_scores_are_not_passed_over(tmp_path, header):
    rows = [[line, at / 100, at + 1][-len(header) :] for line, at in enumerate(range(39, -1, -1), 1)]
    with pytest.raises(Ambiguity, match="name the column of ids “id”"):
        read_scores(save(tmp_path, "s.csv", as_csv([header, *rows])), PLAIN)
    found = read_scores(save(tmp_path, "s.csv", as_csv([[*header[:-1], "id"], *rows])), PLAIN)
    assert [column.scores for column in found.columns] == [[at / 100 for at in range(40)]]
