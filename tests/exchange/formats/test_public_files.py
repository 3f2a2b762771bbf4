"""Real files, as shops, translation tools and researchers wrote them."""

import csv
import gzip
import json
import re

import pytest

from core.errors import Refusal
from exchange.formats.files import InputFile
from exchange.formats.outputs import OutputsFile
from exchange.formats.pictures import open_pictures
from exchange.formats.scores import read_scores
from exchange.formats.set_index import SetIndex
from exchange.formats.text import reporting_encodings
from listings.picture_files import prepare_picture
from tests.exchange.formats.samples import read


def test_files_hold_the_expected_counts_and_titles(data):
    for name, expected in json.loads((data / "formats/expected.json").read_text())["files"].items():
        reader, listings = read(InputFile.at(data / "formats" / name))
        assert {
            "listings": len(listings),
            "first": listings[0].source,
            "last": listings[-1].source,
        } == expected
        assert bool(reader.systems) == name.startswith("wmt"), name


def test_templates_say_that_they_hold_no_listings(data):
    templates = list(data.glob("formats/shop-file-shapes/ebay/*.header.*"))
    assert len(templates) == 5
    for path in templates:
        with pytest.raises(Refusal, match="holds no texts, only a header"):
            read(InputFile.at(path))


def test_every_tmx_unit_in_english_is_a_listing(data):
    paths = list(data.glob("formats/tmx/*.tmx"))
    assert len(paths) == 22
    for path in paths:
        content = path.read_bytes()
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
        listings = read(InputFile.at(path), source_language="en")[1]
        assert len(listings) == len(re.findall(r"<tu[\s>]", text)), path.name


def test_every_xliff_file_with_text_imports(data):
    paths = list(data.glob("formats/**/*.xl*f"))
    assert len(paths) == 35
    for path in paths:
        if path.stem in ("almostEmpty", "typeSubTypeValues"):  # no segment, and inline codes only
            with pytest.raises(Refusal, match="holds no texts"):
                read(InputFile.at(path))
        else:
            assert read(InputFile.at(path))[1]


def test_wmt_samples_keep_their_references_and_outputs(data):
    folder = data / "formats/wmt-xml/format-tools"
    listings = read(InputFile.at(folder / "sample-src-ref.xml.gz"))[1]
    assert (len(listings), sum(bool(listing.references) for listing in listings)) == (1005, 1000)
    assert read(InputFile.at(folder / "sample-hyp.xml.gz"))[0].systems == ["MT"]


@pytest.mark.parametrize(
    ("name", "title", "reference", "picture"),
    [
        ("oxid-en-de/products.csv", "title_en", "title_de", "image"),
        ("abo-en/sample.csv", "name", "", "image_name"),
    ],
)
def test_catalogues_import_with_all_their_pictures(data, name, title, reference, picture):
    path = data / "listings" / name
    rows = list(csv.DictReader(path.read_text().splitlines()))
    listings = read(InputFile.at(path))[1]
    with open_pictures([InputFile.at(path.parent / "images")]) as index:
        found = [(each.source, each.references, index.find(each.picture).name) for each in listings]
    assert found == [
        (row[title].strip(), [row[reference].strip()] if reference else [], row[picture]) for row in rows
    ]


def test_corpora_import_line_by_line(data):
    sources = [*data.glob("parallel/multi30k/*/*.en.gz"), *data.glob("parallel/picture-probe/*.en")]
    assert len(sources) == 9
    for source in sources:
        target = source.with_name(source.name.replace(".en", ".de"))
        listings = read(InputFile.at(source), InputFile.at(target))[1]
        content = gzip.decompress(target.read_bytes()) if target.suffix == ".gz" else target.read_bytes()
        lines = content.decode().split("\n")[:-1]
        assert [listing.references for listing in listings] == [[line.strip()] for line in lines], source


def test_fashion12k_has_its_encoding_named_and_as_utf_8_lists_its_broken_rows(data):
    file = InputFile.at(data / "parallel/fashion12k-en-de/queries_full_dataset.tsv.gz")
    notes = []
    with reporting_encodings(notes.append):
        read(file)
    assert "UTF-8 if only some of its lines are broken" in notes[0]
    reader, listings = read(file, encoding="utf-8")
    lines = gzip.decompress(file.path.read_bytes()).split(b"\n")
    broken = [number for number, line in enumerate(lines, 1) if line.decode(errors="ignore").encode() != line]
    assert [problem.row for problem in reader.problems] == broken
    assert (len(listings), len(broken)) == (12_001, 75)
    assert listings[0].references == ["rotes langes Slive-Kleid für Frauen"]


def test_real_outputs_and_scores_line_up_with_their_set(data):
    listings = read(InputFile.at(data / "parallel/multi30k/tok/val.lc.norm.tok.en.gz"))[1]
    index = SetIndex([listing.id for listing in listings], [listing.source for listing in listings])
    for path in data.glob("parallel/multi30k-val-outputs/*.congruent"):
        [system] = OutputsFile(InputFile.at(path), index).read().systems
        assert system.outputs == [line.strip() for line in path.read_text().splitlines()]
        scores = path.with_name(f"{path.name}.scores")
        assert read_scores(InputFile.at(scores), index).columns[0].scores == list(
            map(float, scores.read_text().split())
        )


@pytest.mark.parametrize("name", ["sideways.jpg", "sideways.heic"])
def test_a_phones_pictures_are_turned_upright(data, name):
    picture = prepare_picture((data / "formats/pictures" / name).read_bytes(), name)
    assert (picture.width, picture.height) == (320, 240)
