"""No output lands beside the wrong title. Where two readings fit, the user is asked."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from exchange.formats.ambiguity import Ambiguity
from exchange.formats.files import InputFile
from exchange.formats.listings import Choices, ColumnRole
from exchange.formats.outputs import OutputsFile
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex, StoredColumn
from tests.exchange.formats.samples import as_csv, as_xlsx, save
from tests.paths import FAULTS

NAMES = [a + b for a in ("Ka", "Lo", "Mi", "Nu") for b in "bdfghklmnprst"]
TITLES = [f"Oak dining chair {name}" for name in NAMES]
GERMAN = [f"Esszimmerstuhl {name} aus Eiche" for name in NAMES]
NUMBERED = SetIndex([str(n) for n in range(1, 53)], TITLES, "de")
CODED = SetIndex([f"L{n}" for n in range(52)], TITLES, "de")
# Nothing in these titles shows which output is whose.
OPAQUE = replace(NUMBERED, sources=[f"椅子{chr(0x4E00 + n)}" for n in range(52)])
SHUFFLED = random.Random(1).sample(range(52), 52)
FEW = SetIndex(["L0", "L1", "L2"], ["Oak chair, red", "Wool scarf, blue", "Desk lamp, 13.3 inch"], "de")


def read(folder, content, index=NUMBERED, name="t.csv", **choices):
    content = as_csv(content) if isinstance(content, list) else content
    return OutputsFile(save(folder, name, content), index, Choices(**choices)).read()


def texts(found):
    return {system.name: system.outputs for system in found.systems}


def answers(folder, content, index=NUMBERED):
    """The outputs that each offered alternative leads to."""
    with pytest.raises(Ambiguity) as asked:
        read(folder, content, index)
    return {
        each.label: [
            system.outputs
            for system in read(
                folder, content, index, roles=each.roles, format=each.format, trust_order=True
            ).systems
        ]
        for each in asked.value.alternatives
    }


def shuffled(header, index=NUMBERED):
    """A vendor's table. The header says what each column holds, as `name=content`."""
    names, kinds = zip(*(column.split("=") for column in header), strict=True)
    cells = {
        "id": lambda row, at: index.ids[at],
        "float": lambda row, at: f"{index.ids[at]}.0",
        "lower": lambda row, at: index.ids[at].lower(),
        "count": lambda row, at: row + 1,
        "from0": lambda row, at: row,
        "label": lambda row, at: f"seg-{at + 1}",
        "pair": lambda row, at: at // 2 + 1,
        "gappy": lambda row, at: at + 1 if at % 4 else "",
        "line": lambda row, at: at + 1,
        "foreign": lambda row, at: 90_000 + at,
        "title": lambda row, at: TITLES[at],
        "text": lambda row, at: GERMAN[at],
    }
    return [list(names), *([cells[kind](row, at) for kind in kinds] for row, at in enumerate(SHUFFLED))]


@pytest.mark.parametrize("index", [NUMBERED, CODED], ids=["numbered", "coded"])
@pytest.mark.parametrize(
    "header",
    [
        ["Translation=text", "Listing No.=id"],
        ["Translation=text", "Nr.=id"],
        ["No=count", "Your ID=id", "Translation=text"],
        ["=from0", "Translation=text", "Artikel-Nr=id"],
        ["ID=foreign", "Translation=text", "Customer item=id"],
        ["ID=count", "Pos=id", "English=title", "Translation=text"],
        ["id=id", "Product ID=pair", "Translation=text"],
        ["Words=count", "id=lower", "Translation=text"],
    ],
    ids=str,
)
def test_a_shuffled_table_is_matched_by_its_ids_wherever_they_stand(tmp_path, header, index):
    found = read(tmp_path, shuffled(header, index), index)
    assert (texts(found), found.method, found.problems) == ({"t": GERMAN}, "by id", [])


def test_ids_may_have_become_decimals(tmp_path):
    assert texts(read(tmp_path, shuffled(["Translation=text", "id=float"]))) == {"t": GERMAN}


def test_scores_are_matched_by_the_same_ids(tmp_path):
    rows = [["comet", "Listing No."], *([at / 100, at + 1] for at in SHUFFLED)]
    [column] = read_scores(save(tmp_path, "s.csv", as_csv(rows)), NUMBERED).columns
    assert column.scores == [at / 100 for at in range(52)]


def test_the_user_chooses_between_readings_that_fit(tmp_path):
    as_written = [[GERMAN[at] for at in SHUFFLED]]
    assert answers(tmp_path, shuffled(["ID=count", "Your ID=id", "Translation=text"]), OPAQUE) == {
        "By the ids in “ID”": as_written,
        "By the ids in “Your ID”": [GERMAN],
    }
    assert answers(tmp_path, shuffled(["Translation=text", "Pos=id"]), OPAQUE) == {
        "By the ids in “Pos”": [GERMAN],
        "Line by line": as_written,
    }


def test_a_running_number_is_not_taken_for_ids_that_have_another_order(tmp_path):
    index = replace(OPAQUE, ids=[str(at + 1) for at in SHUFFLED])
    rows = [["No", "Translation"], *enumerate(GERMAN, 1)]
    assert answers(tmp_path, rows, index)["Line by line"] == [GERMAN]


@pytest.mark.parametrize(
    ("index", "header", "message"),
    [
        (CODED, ["Translation=text", "Line=line"], "none of its ids"),
        (NUMBERED, ["Translation=text", "Code=label"], "none of its ids"),
        (NUMBERED, ["No=count", "Code=label", "Translation=text"], "none of its ids"),
        (OPAQUE, ["Translation=text", "Code=gappy"], "more than one way"),
        (CODED, ["Translation=text", "Listing No.=foreign"], "none of its ids"),
        (
            replace(NUMBERED, ids=[str(n) for n in range(52)]),
            ["id=line", "mt=text"],
            "from 1, and the set from 0",
        ),
        (
            replace(NUMBERED, ids=[str(n * 9) for n in range(52)]),
            ["No=line", "mt=text"],
            "hardly any of its ids",
        ),
    ],
)
def test_another_numbering_is_refused(tmp_path, index, header, message):
    with pytest.raises(Refusal, match=message):
        read(tmp_path, shuffled(header), index)


@pytest.mark.parametrize(
    "line", ["{id}. {text}", "{id}: {text}", "{text};{id}", "{text}\t{id}", "{id}|{text}"]
)
@pytest.mark.parametrize("index", [NUMBERED, CODED], ids=["numbered", "coded"])
def test_lines_of_text_may_carry_their_ids(tmp_path, line, index):
    content = "".join(line.format(id=index.ids[at], text=GERMAN[at]) + "\n" for at in SHUFFLED)
    roles = {"Column B": ColumnRole.ID} if index is NUMBERED and line.startswith("{text}") else {}
    assert texts(read(tmp_path, content, index, "t.txt", roles=roles)) == {"t": GERMAN}


@pytest.mark.parametrize("separator", [";", " ||| "])
def test_lines_of_text_may_carry_their_titles(tmp_path, separator):
    content = "".join(f"{TITLES[at]}{separator}{GERMAN[at]}\n" for at in SHUFFLED)
    assert texts(read(tmp_path, content, name="t.txt")) == {"t": GERMAN}


def test_edited_titles_are_no_system():
    file = InputFile.at(FAULTS / "outputs-with-edited-titles.csv")
    found = OutputsFile(file, SetIndex(FEW.ids, [f"Oak chair model {n}" for n in range(3)], "de")).read()
    assert texts(found) == {"Delta": [f"Delta Stuhl {n}" for n in range(3)]}
    assert [(each.row, each.message) for each in found.problems] == [
        (3, "The text of L1 is “Oak chair model 1” in the set, but “Oak chair model 1 (new)” here.")
    ]


def test_all_titles_may_have_been_edited(tmp_path):
    rows = [["id", "Name", "Delta"], *([at + 1, f"{TITLES[at]} NEW", GERMAN[at]] for at in SHUFFLED)]
    found = read(tmp_path, rows)
    assert (texts(found), len(found.problems)) == ({"Delta": GERMAN}, 52)


def test_a_row_with_another_listings_title_is_left_out(tmp_path):
    rows = [["id", "title", "mt"], *map(list, zip(CODED.ids, TITLES, GERMAN, strict=True))]
    rows[1][0], rows[2][0] = "L1", "L0"
    found = read(tmp_path, rows, CODED)
    assert texts(found) == {"t": [None, None, *GERMAN[2:]]}
    assert [problem.row for problem in found.problems] == [2, 3, None]


def test_ids_and_titles_that_disagree_are_asked_about(tmp_path):
    rows = [["id", "title", "mt"], *([f"L{row}", TITLES[at], GERMAN[at]] for row, at in enumerate(SHUFFLED))]
    assert answers(tmp_path, rows, CODED)["By source text"] == [GERMAN]


@pytest.mark.parametrize(
    "header", [["id=id", "source=title", "mt=text"], ["Title=title", "mt=text"]], ids=str
)
def test_a_file_for_another_set_is_not_taken(tmp_path, header):
    other = replace(NUMBERED, sources=[f"Woollen scarf for women, {n}" for n in range(52)])
    with pytest.raises(Refusal, match="for this set"):
        read(tmp_path, shuffled(header), other)


def test_a_file_may_cover_the_set_that_this_one_was_split_from(tmp_path):
    part = SetIndex(NUMBERED.ids[10:15], TITLES[10:15])
    for header in (["Translation=text", "Listing No.=id"], ["Source=title", "Translation=text"]):
        assert texts(read(tmp_path, shuffled(header), part)) == {"t": GERMAN[10:15]}


COMMAS = ["Eichenstuhl, rot", "Wollschal, blau", "Tischlampe, 13,3 Zoll"]


@pytest.mark.parametrize("header", ["", "Translation\n", "t\n"])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\n".join(COMMAS), COMMAS),
        ("Eichenstuhl, rot\nWollschal, blau\nTischlampe, klein\n", [*COMMAS[:2], "Tischlampe, klein"]),
        ("Stuhl; rot\nSchal; blau\nLampe; klein\n", ["Stuhl; rot", "Schal; blau", "Lampe; klein"]),
        ("Stuhl 1,5 m\nSchal 2,5 m\nLampe 0,5 m\n", ["Stuhl 1,5 m", "Schal 2,5 m", "Lampe 0,5 m"]),
        ("Stuhl, rot, neu\nSchal, blau\nLampe\n", ["Stuhl, rot, neu", "Schal, blau", "Lampe"]),
        (as_csv([[text] for text in COMMAS]), COMMAS),
        ('Stuhl\n""\nLampe\n', ["Stuhl", "", "Lampe"]),
        ('""\n"Schal, blau"\n""\n', ["", "Schal, blau", ""]),
        ('"Hülle 13"""\n"zwei\nZeilen"\nLampe\n', ['Hülle 13"', "zwei\nZeilen", "Lampe"]),
        ('"Classic" Stuhl\nSchal\nLampe 13"\n', ['"Classic" Stuhl', "Schal", 'Lampe 13"']),
    ],
)
def test_a_csv_file_of_one_column_keeps_its_lines_whole(tmp_path, header, content, expected):
    assert texts(read(tmp_path, header + content, FEW)) == {"t": expected}


@pytest.mark.parametrize("separator", ",;\t")
def test_one_column_may_have_empty_ones_beside_it(tmp_path, separator):
    content = as_csv([[text, ""] for text in ["Translation", *COMMAS]], delimiter=separator)
    assert texts(read(tmp_path, content, FEW)) == {"t": COMMAS}


def test_lines_that_could_be_cells_are_asked_about(tmp_path):
    content = "Eichenstuhl,roter Stuhl\nWollschal,blauer Schal\nTischlampe,kleine Lampe\n"
    assert answers(tmp_path, content, FEW) == {
        "Keep each line whole": [content.splitlines()],
        "Cut the lines into columns": [
            ["Eichenstuhl", "Wollschal", "Tischlampe"],
            ["roter Stuhl", "blauer Schal", "kleine Lampe"],
        ],
    }
    assert list(texts(read(tmp_path, f"Alpha,Beta\n{content}", FEW))) == ["Alpha", "Beta"]


@pytest.mark.parametrize("column", ["Gamma", "Translation", "German", "output: Gamma"])
def test_the_sets_own_columns_are_not_imported_again(tmp_path, column):
    first, second, human = ([f"{text} {word}" for text in GERMAN] for word in ("eins", "zwei", "gut"))
    stored = [StoredColumn("Alpha", "Alpha", first), StoredColumn("Alpha (run 2)", "Alpha", second)]
    index = replace(CODED, stored=lambda: stored)
    header = ["id", "source (en)", "reference (de)", "output: Alpha", "output: Alpha (run 2)", column]
    rows = [header, *map(list, zip(index.ids, TITLES, human, first, second, GERMAN, strict=True))]
    assert list(texts(read(tmp_path, as_xlsx(S=rows), index, "t.xlsx")).values()) == [GERMAN]
    with pytest.raises(Refusal, match="only outputs that the set has already"):
        read(tmp_path, [row[:-1] for row in rows], index)
    rows[1][4] = "Nachbearbeitet"
    assert texts(read(tmp_path, rows, index))["Alpha"] == ["Nachbearbeitet", *second[1:]]


def test_an_edited_run_from_our_export_keeps_its_gaps(tmp_path):
    rows = [["id", "output: Alpha", "missing: Alpha"], ["L0", "", "x"], ["L1", "", ""], ["L2", "Lampe", "x"]]
    assert texts(read(tmp_path, rows, FEW)) == {"Alpha": [None, "", "Lampe"]}


def test_a_nameless_file_is_called_after_its_folder(tmp_path):
    file = replace(save(tmp_path, "x", "\n".join(GERMAN)), name="run/deepl/output.txt")
    assert texts(OutputsFile(file, CODED).read()) == {"deepl": GERMAN}


@given(
    index=st.sampled_from([NUMBERED, CODED]),
    id_name=st.sampled_from(["ID", "Listing No.", "Your ID", "Ref. no", "Pos", "#", "Nr", "x", "SKU"]),
    extra=st.lists(
        st.sampled_from(["No.=count", "Key=count", "Row=from0", "Job id=foreign", "Source=title"]),
        unique=True,
    ),
    separator=st.sampled_from(",;\t"),
    order=st.randoms(use_true_random=False),
)
def test_a_shuffled_table_is_read_rightly_or_asked_about(
    tmp_path_factory, index, id_name, extra, separator, order
):
    header = [f"{id_name}=id", "Translation=text", *extra]
    order.shuffle(header)
    folder, content = tmp_path_factory.mktemp("t"), as_csv(shuffled(header, index), delimiter=separator)
    try:
        assert texts(read(folder, content, index)) == {"t": GERMAN}
    except Ambiguity:
        assert [GERMAN] in answers(folder, content, index).values()
