"""Tables that are harder than those of the sample campaigns, compiled by LaTeX itself."""

import random
import re

import pytest

from analytics.figures import INTERVAL
from core.tables import Cell, Column, Table, count, interval, number, probability, words
from core.tables.files import table_file
from core.tables.latex.characters import SYMBOLS
from tests.analytics.sample_site import TWELVE
from tests.papers import COLUMNS, compiled, text_of

# Each two of these are spelt alike in Latin letters, or differ in what cannot be seen.
LOOKALIKES = ["椅子", "以子", "Яндекс", "Yandeks", "Moses", "M\u043eses", "A", "A\x01", "A\x7f", "A\u200b"]
LOOKALIKES += ["\x00", "\x1b", "\ue000", "\ue001", "🔥", "مترجم", "번역기", "अनुवाद", "Việt", "Viết", "dąb"]
SIGNS = ["(x)", "[1]", "*", "\\input{x}", "^^M", "%", "!`", "a--b", "#1", "}{", "Łódź Ærø größer çí", ""]


def scores(names, title="Scores", notes=()):
    rows = [[Cell(name), number(0.5 + place)] for place, name in enumerate(names)]
    return Table("scores", title, [words("System"), Column("Score")], rows, notes)


def matrix(names):
    rows = [
        [Cell(a), *(Cell("–") if a == b else Cell("−0.25", superscript="†") for b in names)] for a in names
    ]
    return Table("matrix", "Pairs", [words("System"), *map(Column, names)], rows)


def pairs(names):
    figures = [number(-0.25), interval(-1.5, 1), *map(count, (1200, 80, 900)), *map(probability, (0, 0))]
    rows = [[Cell(a), Cell(b), *figures, Cell(f"{a} is better")] for a in names for b in names if a < b]
    columns = [words("First"), words("Second"), Column("First better by"), INTERVAL]
    columns += [*map(Column, ("Wins", "Ties", "Losses", "p", "Holm p")), words("Difference")]
    return Table("pairs", "Each pair of systems", columns, rows)


def hard_tables():
    rng = random.Random(0)
    everything = [chr(code) for code in (*range(0x500), *range(0x1E00, 0x2200), 0xFEFF, 0xFFFF, 0x10FFFF)]
    noise = [
        "".join(rng.choices([*everything[:128], *SYMBOLS, "椅", "я"], k=rng.randint(1, 60)))
        for _ in range(40)
    ]
    return {
        "every character": scores(
            [" ".join(everything[at : at + 32]) for at in range(0, len(everything), 32)]
        ),
        "noise": scores(noise, noise[0], noise),
        "signs": scores([*SIGNS, *LOOKALIKES], " ".join(SIGNS + LOOKALIKES), [*SIGNS, *SYMBOLS]),
        "matrix of names": matrix(TWELVE),
        "matrix of lookalikes": matrix(LOOKALIKES),
        "large matrix": matrix([f"Annotator {n}" for n in range(40)]),
        "three pairs": pairs(["Production", "Candidate", "Baseline"]),
        "pairs": pairs(TWELVE),
        "more pages than LaTeX has floats": scores([f"Annotator {n}" for n in range(2000)]),
        "unbroken names": scores(["W" * 200, "椅" * 200, "x" * 200], "m" * 200, ["W" * 200]),
        "row taller than a page": scores(["red chair " * 600, "short"]),
        "notes longer than a page": scores(["A"], notes=TWELVE * 20),
        "no rows": scores([]),
    }


@pytest.fixture(scope="module")
def hard():
    return {name: table_file(table, "tex", simulated=True) for name, table in hard_tables().items()}


@pytest.mark.parametrize(
    ("engine", "options"),
    [*(("pdflatex", columns) for columns in COLUMNS), ("pdflatex", "12pt"), ("lualatex", "twocolumn,11pt")],
)
def test_hard_tables_fit_a_paper_and_lose_no_character(hard, engine, options, tmp_path):
    paper = compiled(hard, tmp_path, options, engine=engine)
    assert paper.faults == []
    assert paper.shrunk_below(0.75) == {}


def test_names_in_other_scripts_are_printed_and_stay_apart(tmp_path):
    text = text_of(compiled({"": table_file(scores(LOOKALIKES), "tex")}, tmp_path, "onecolumn").pdf)
    printed = re.findall(r"^(.+) \d+\.50$", text, re.MULTILINE)
    assert len(set(printed)) == len(LOOKALIKES)
    assert [name.replace(" ", "") for name in printed[:4]] == ["YiZi#2", "YiZi#1", "Yandeks#1", "Yandeks"]
    assert "romanised" in text


def test_a_paper_with_the_fonts_can_print_the_original(tmp_path):
    preamble = r"\newcommand{\romanised}[2]{#1}\DeclareUnicodeCharacter{6905}{chair}"
    paper = compiled({"": table_file(scores(["椅"]), "tex")}, tmp_path, "", preamble=preamble)
    assert "chair 0.50" in text_of(paper.pdf)


def test_a_table_in_several_parts_keeps_every_figure_with_its_row(tmp_path):
    columns = [words("System"), *(Column(f"c{n}") for n in range(24))]
    rows = [[Cell(f"r{row}"), *(Cell(f"{row}.{n}") for n in range(24))] for row in range(50)]
    paper = compiled({"": table_file(Table("t", "Wide and tall", columns, rows), "tex")}, tmp_path, "")
    found = set()
    for first, *others in filter(None, map(str.split, text_of(paper.pdf).splitlines())):
        if first == "System":
            headings = others
        elif re.fullmatch(r"r\d+", first):
            found |= {(first, *pair) for pair in zip(headings, others, strict=True)}
    assert found == {(f"r{row}", f"c{n}", f"{row}.{n}") for row in range(50) for n in range(24)}
    assert set(re.findall(r"Table \d+", text_of(paper.pdf))) == {"Table 1"}


def test_a_small_table_takes_one_column_and_three_systems_or_a_matrix_stay_in_one_piece(hard):
    assert rb"\begin{table}" in table_file(scores(["A", "B"]), "tex")
    for latex in (hard["three pairs"], table_file(matrix([f"System {n}" for n in range(12)]), "tex")):
        assert latex.count(rb"\begin{table*}") == latex.count(rb"\begin{tabular}") == 1


def test_the_check_notices_a_table_that_is_too_wide_or_too_tall(tmp_path):
    tables = {
        "wide": rb"\begin{table}\begin{tabular}{l}" + b"wide " * 40 + rb"\end{tabular}\end{table}",
        "tall": rb"\begin{table}\begin{tabular}{l}" + rb"tall\\" * 60 + rb"\end{tabular}\end{table}",
        "foreign": "椅".encode(),
    }
    assert {table for table, _ in compiled(tables, tmp_path, "").faults} == set(tables)
