"""A language that is neither stated nor recognised with confidence is shown as a guess."""

import json

import pytest

from evalsite.cli import main
from tests.exchange.formats.samples import as_csv, read, save

ENGLISH = ["Oak dining chair with cushion", "Red wool scarf for women"]
GERMAN = ["Esszimmerstuhl aus Eiche", "Roter Wollschal"]
NAMES = [
    "Kite SPLEENE Blue Edition",
    "Board LIQUID FORCE Shane",
    "Wakeboard Groove White Water",
    "Smart Loop Freestyle Light",
    "Jeans The Weekend Look",
    "Flying Shadow Three",
]
DUTCH = ["Eiken eetkamerstoel", "Rode wollen sjaal"]
SPANISH = ["Silla de comedor de roble", "Bufanda de lana roja"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"title": ENGLISH, "reference": GERMAN}, ("en", "de", [])),
        ({"title": ENGLISH, "Anna": GERMAN}, ("en", "de", [])),
        ({"title": ENGLISH, "reference": DUTCH}, ("en", "nl", [])),
        ({"title": SPANISH, "reference": ENGLISH}, ("es", "en", [])),
        ({"Titel": DUTCH}, ("nl", "de", ["target"])),
        ({"title": ENGLISH}, ("en", "de", ["target"])),
        ({"title": ["Mesa", "Sofa"], "reference": ["Tafel", "Bank"]}, ("en", "de", ["source", "target"])),
        ({"title_es": ["Mesa", "Sofa"], "title_nl": ["Tafel", "Bank"]}, ("es", "nl", [])),
        ({"Titel": GERMAN}, ("de", "", ["target"])),
        ({"Titel": ["Eichenstuhl", "Wollschal"]}, ("de", "", ["target"])),
        ({"Titel": [*NAMES, GERMAN[0]]}, ("de", "", ["source", "target"])),
        ({"Titel": [*NAMES, *ENGLISH]}, ("en", "de", ["target"])),
        ({"Titel": GERMAN, "Referenz": ENGLISH}, ("de", "en", [])),
    ],
)
def test_two_rows_give_their_languages_or_a_guess_that_says_so(tmp_path, columns, expected):
    reader, _ = read(save(tmp_path, "t.csv", as_csv([columns, *zip(*columns.values(), strict=True)])))
    assert (reader.source_language, reader.target_language, reader.layout.guessed_languages) == expected


def test_the_command_says_what_it_guessed(tmp_path, capsys):
    command = ["import_listings", str(save(tmp_path, "t.csv", "title\nMesa\nSofa\n").path), "--dry-run"]
    main(command)
    assert "The source language (en) is a guess" in capsys.readouterr().out
    main([*command, "--source-language", "es", "--json"])
    assert json.loads(capsys.readouterr().out)["guessed_languages"] == ["target"]
