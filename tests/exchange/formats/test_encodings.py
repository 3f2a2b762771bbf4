"""Bytes become text in one way for every reader, and a guess is always shown."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalsite.cli import main
from exchange.formats.text import decode, reporting_encodings
from tests.exchange.formats.samples import read, save
from tests.paths import FAULTS

GERMAN = "Esszimmerstuhl für die Küche\nLederstiefel in Größe 42\n"


def dry_run(capsys, *arguments):
    assert main(["import_listings", *map(str, arguments), "--dry-run", "--json"]) == 0
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    texts = [text for each in found["listings"] for text in (each["source"], *each["references"])]
    return texts, found["problems"], printed.err


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("utf8-word-bullet.csv", "\uf0b7 Blue shirt", ""),
        ("utf8-portuguese-capitals.csv", "MAÇÃ VERDE", ""),
        ("mac-roman.csv", "Esszimmerstuhl für Küche", "MacRoman"),
        ("windows-1250.csv", "Červená vlněná šála", "Windows-1250"),
    ],
)
def test_the_encoding_is_found_and_named_unless_it_is_unicode(capsys, name, text, named):
    texts, problems, notes = dry_run(capsys, FAULTS / name)
    assert (text in texts, problems) == (True, [])
    assert notes.count(f"{name} is not valid Unicode, and is read as {named}") == 1 if named else not notes


def test_a_wrong_guess_shows_its_garbled_word_and_can_be_put_right(capsys):
    """Two Russian words among English are too few for the detector."""
    assert "read as Windows-1252, as in “Äóáîâûé”" in dry_run(capsys, FAULTS / "windows-1251.csv")[2]
    assert dry_run(capsys, FAULTS / "windows-1251.csv", "--encoding", "cp1251") == (
        ["Дубовый стул", "Red wool scarf"],
        [],
        "",
    )


def test_one_lost_character_is_a_problem_of_its_row(capsys):
    texts, problems, _ = dry_run(capsys, FAULTS / "utf8-one-lost-character.csv")
    assert (len(texts), [problem["row"] for problem in problems]) == (8, [4])


def test_score_reads_a_file_full_of_symbols_and_names_its_encoding(capsys, tmp_path):
    old = FAULTS / "windows-1252-symbols.de"
    new = save(tmp_path, "new.de", old.read_text("cp1252")).path
    for outputs in (old, new):
        assert main(["score", "--ref", str(old), "--hyp", str(outputs), "--json"]) == 0
        printed = capsys.readouterr()
        [scores] = json.loads(printed.out)["systems"].values()
        assert [round(each["score"], 6) for each in scores.values()] == [100, 100, 0]
        assert printed.err.count("is read as Windows-1252") == 1


def test_analyze_names_the_encoding(capsys, tmp_path):
    rows = "".join(f"Jürgen Müller,Größe {n},{system},{n}\n" for n in range(3) for system in "AB")
    file = save(tmp_path, "j.csv", f"annotator,listing,system,score\n{rows}".encode("cp1252"))
    assert main(["analyze", str(file.path)]) == 0
    assert "j.csv is not valid Unicode" in capsys.readouterr().err


@pytest.mark.parametrize("chosen", ["", "cp1252"])
@pytest.mark.parametrize("other", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_file_is_decoded_by_itself(tmp_path, chosen, other):
    files = save(tmp_path, "a.de", GERMAN.encode("cp1252")), save(tmp_path, "ref.txt", GERMAN.encode(other))
    listings = read(*files, encoding=chosen)[1]
    assert [(each.source, *each.references) for each in listings] == [(t, t) for t in GERMAN.splitlines()]


@pytest.mark.parametrize("declared", ["UTF-8", "UTF-16", "windows-1252"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-16", "cp1252"])
def test_xml_is_read_as_it_was_saved_whatever_it_declares(tmp_path, declared, saved):
    content = f'<?xml version="1.0" encoding="{declared}"?><rss><item><title>{GERMAN}</title></item></rss>'
    assert read(save(tmp_path, "a.xml", content.encode(saved)))[1][0].source == " ".join(GERMAN.split())


@given(
    start=st.sampled_from(["", "GIF89a", "BMW ", '<meta charset="windows-1251">', "\x1b[0m"]),
    text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
)
def test_valid_utf_8_is_never_refused_or_reread(start, text):
    notes = []
    with reporting_encodings(notes.append):
        assert (decode((start + text).encode(), "a").text, notes) == (start + text, [])


@pytest.mark.parametrize(("text", "saved"), [("樫の椅子", "iso2022_jp"), ("Stuhl für Kinder", "utf-7")])
def test_a_seven_bit_encoding_is_listed_as_garbled_until_it_is_chosen(tmp_path, text, saved):
    file = save(tmp_path, "a.csv", f"title\n{text}\n".encode(saved))
    assert "garbled" in read(file)[0].problems[0].message
    assert read(file, encoding=saved)[1][0].source == text


def test_a_late_umlaut_is_not_missed():
    text = "Oak chair\n" * 30_000 + GERMAN
    assert decode(text.encode(), "a").text == text


@pytest.mark.parametrize("text", ["Salt +AOQ- mill", "+/v8 cable", "Mug ~{<:Ky~}", "A\x1b$B12\x1b(B"])
def test_ascii_that_could_be_a_seven_bit_encoding_is_not_reread(text):
    assert decode(text.encode(), "a").text == text


@pytest.mark.parametrize(("text", "chosen"), [("樫の椅子", "iso2022_jp"), ("Tür\x1fgriff", "cp1252")])
def test_the_chosen_encoding_holds_where_none_is_detected(text, chosen):
    assert decode(text.encode(chosen), "a", chosen).text == text
