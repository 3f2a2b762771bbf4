"""Enormous cells, columns' names and numbers of listings are refused before the file is in memory."""

import io
import json

import pytest

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.extent import check_extent
from exchange.formats.files import InputFile
from exchange.formats.grids import large_text
from exchange.formats.listings import Choices, listing_count, read_listings
from exchange.formats.listings.catalogue import CatalogueReader
from exchange.formats.table import NO_HEADER, read_table
from tests.exchange.formats.oversized import (
    LONG_CELL,
    LONG_NAME,
    MANY_LANGUAGES,
    MANY_LISTINGS,
    MANY_PARTS,
    MANY_ROWS,
    write,
)
from tests.exchange.formats.samples import as_csv


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "CELL_BYTES", 5_000)
    monkeypatch.setattr(limits, "LISTINGS", 300)
    monkeypatch.setattr(listing_count, "_HEAD_BYTES", 1_000)


def read(path):
    return list(read_listings([InputFile.at(path)]).listings())


@pytest.mark.parametrize("name", LONG_CELL)
def test_a_long_cell_is_refused_before_anything_is_decoded(tmp_path, monkeypatch, name):
    monkeypatch.setattr("chardet.detect", None)
    monkeypatch.setattr("exchange.formats.grids.workbook.CalamineWorkbook", None)
    with pytest.raises(Refusal, match="has a cell or line of more than"):
        read(write(tmp_path / name, LONG_CELL[name](20_000)))


@pytest.mark.parametrize("name", LONG_CELL)
def test_a_cell_within_the_limit_is_read(tmp_path, name):
    assert len(read(write(tmp_path / name, LONG_CELL[name](3_500)))[0].source) > 1_500


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("inches.csv", 'id,title\n1,TV 32"\n' + "2,chair\n" * 2_000 + '3,TV 40"\n'),
        ("commas.csv", 'id,title,size\n1,"chair,",2\n' + "2,chair,3\n" * 2_000 + '3,"table",4\n'),
        ("unclosed.tsv", 'id\ttitle\n1\t"Best chair\n' + "2\tchair\n" * 2_000),
        ("quote.txt", '"Best chair\n' + "chair\n" * 2_000),
        ("sale.txt", "<NEW> shoes\n" + "chair\n" * 2_000),
        ("numbers.json", json.dumps({"name": 'a\\"b\\', "scores": [0.5] * 5_000})),
        ("one-line.xml", "<?xml version='1.0'?><a>" + "<b><![CDATA[<p>chair]]></b>" * 2_000 + "</a>"),
    ],
)
def test_a_long_file_of_short_cells_passes(name, content):
    for encoding in ("utf-8", "utf-16"):
        stream = io.BytesIO(content.encode(encoding))
        check_extent(stream, name)
        assert not stream.read()


@pytest.mark.parametrize("name", MANY_LISTINGS)
def test_listings_are_counted_exactly_and_before_they_are_read(tmp_path, name):
    assert len(read(write(tmp_path / name, MANY_LISTINGS[name](300)))) == 300
    too_many = InputFile.at(write(tmp_path / name, MANY_LISTINGS[name](301)))
    with pytest.raises(Refusal, match="more than 300 texts to translate"):
        reader = read_listings([too_many])
        assert name.endswith((".xlsx", ".ods"))  # which Calamine reads as a whole
        next(reader.listings())


@pytest.mark.parametrize("name", MANY_ROWS)
def test_rows_are_counted_exactly_before_anything_is_decoded(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "ROWS", 400)
    monkeypatch.setattr(limits, "CELL_BYTES", 1_000)
    with write(tmp_path / name, MANY_ROWS[name](400)).open("rb") as stream:
        check_extent(stream, name)
    too_many = write(tmp_path / name, MANY_ROWS[name](401))
    with too_many.open("rb") as stream, pytest.raises(Refusal, match="more than 400 rows"):
        check_extent(stream, name)


def test_a_sheets_filled_rows_are_counted_before_it_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_ROWS", 201)
    assert len(read(write(tmp_path / "t.xlsx", MANY_LISTINGS["wide.xlsx"](200)))) == 200
    with pytest.raises(Refusal, match="more than 200 rows below its header"):
        read_listings([InputFile.at(write(tmp_path / "t.xlsx", MANY_LISTINGS["wide.xlsx"](201)))])


@pytest.mark.parametrize("name", MANY_PARTS)
def test_each_part_counts_before_any_is_read(tmp_path, name):
    def reader(count, *parts):
        return read_listings(
            [InputFile.at(write(tmp_path / name, MANY_PARTS[name](count)))], Choices(parts=parts)
        )

    assert [len(list(each.listings())) for each in (reader(301), reader(300, "all"))] == [151, 300]
    with pytest.raises(Refusal, match="more than 300 texts to translate, where each part"):
        reader(301, "all")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("cell", "separator", "is_streamed"),
    [
        ('Stühle, "grün"\nund rot', ",", True),
        ("Stühle", ";", True),
        ('13.3" laptop', "\t", False),
    ],
)
def test_a_large_file_is_read_from_the_disk_with_the_same_result(
    tmp_path, monkeypatch, cell, separator, is_streamed, ending
):
    rows = [["id", "title"], *([str(n), f"{cell} {n}"] for n in range(40))]
    path = write(
        tmp_path / "t.csv",
        ["\ufeff", as_csv(rows, delimiter=separator).replace("\r\n", "\n").replace("\n", ending)],
    )
    monkeypatch.setattr(large_text, "FEWEST_BYTES", 100)
    monkeypatch.setattr(large_text, "HEAD_BYTES", 101)
    table = read_table(path, known=["id", "title"], stays_on_disk=True)
    assert [table.columns, *(row.cells for row in table.rows())] == rows
    path.write_text("")
    assert (next(table.rows(), None) is None) == is_streamed


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "title"], *([n, f"chair {n}"] for n in range(300)), *[["", ""]] * 50, *[["7", ""]] * 50],
        [["id", "title", "note"], *([n, f"chair {n}", "a\nb,c"] for n in range(300))],
        [["id", "title", "system", "output"], *([n, f"chair {n}", s, s] for s in "AB" for n in range(300))],
        [["id", "title", "lp"], *([n, f"chair {n}", lp] for lp in ("en-de", "en-fr") for n in range(300))],
    ],
    ids=["untitled", "line breaks", "a row for each system", "two language pairs"],
)
def test_rows_that_are_no_listings_do_not_count(tmp_path, rows):
    assert len(read(write(tmp_path / "t.csv", [as_csv(rows)]))) == 300


@pytest.mark.parametrize("name", ["one-large-language.csv", "shopify.csv"])
def test_the_limit_holds_for_each_language_of_a_file(tmp_path, name):
    french = Choices(target_language="fr")
    file = InputFile.at(write(tmp_path / name, MANY_LISTINGS[name](300)))
    assert [listing.source for listing in read_listings([file], french).listings()] == ["chair"]
    with pytest.raises(Refusal, match="more than 300 texts to translate"):
        read_listings([InputFile.at(write(tmp_path / name, MANY_LISTINGS[name](301)))], french)


@pytest.mark.parametrize("name", LONG_NAME)
def test_a_long_name_of_a_column_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="characters; the limit is 1,000"):
        read(write(tmp_path / name, LONG_NAME[name](1_100)))


def test_a_first_row_of_long_texts_is_no_header(tmp_path):
    table = read_table(write(tmp_path / "t.csv", [as_csv([["7", "oak " * 300], ["8", "chair"]])]))
    assert (table.header_row, len(list(table.rows()))) == (NO_HEADER, 2)


@pytest.mark.parametrize("head_bytes", [1_000, 1_000_000], ids=["as a stream", "when read"])
@pytest.mark.parametrize(
    ("header", "tags", "texts"),
    [
        ("id,language,title,description", "en de fr it", "Chair {n} {tag},Oak {tag}"),
        ("id,target_language,title,description,reference", "de fr it", "Chair {n},Oak,Stuhl {n}"),
    ],
)
def test_a_long_table_keeps_to_the_limit_of_a_catalogue(
    tmp_path, monkeypatch, head_bytes, header, tags, texts
):
    def sets(most, **choices):
        monkeypatch.setattr(limits, "CATALOGUE_LISTINGS", most)
        return CatalogueReader([InputFile.at(path)], Choices(parts=["all"], **choices))

    monkeypatch.setattr(listing_count, "_HEAD_BYTES", head_bytes)
    rows = (f"{n},{tag},{texts.format(n=n, tag=tag)}" for n in range(100) for tag in tags.split())
    (path := tmp_path / "long.csv").write_text("\n".join([header, *rows]))
    assert sum(len(list(reader.listings())) for reader in sets(600)) == 600
    assert len(sets(599, without_languages=["fr"])) == 2
    if head_bytes < path.stat().st_size:
        monkeypatch.setattr(CatalogueReader, "_check_count", None)
    with pytest.raises(Refusal, match="more than 599 texts in all its languages"):
        sets(599)


def test_nearly_empty_store_views_are_counted_before_they_are_read(tmp_path, monkeypatch):
    def sets(most):
        monkeypatch.setattr(limits, "CATALOGUE_LISTINGS", most)
        return CatalogueReader([InputFile.at(path)], Choices())

    path = write(tmp_path / "views.csv", MANY_LANGUAGES["views.csv"](2_000))
    monkeypatch.setattr(listing_count, "_HEAD_BYTES", 1_000)
    monkeypatch.setattr(limits, "LISTINGS", 1_000)
    assert sum(len(list(reader.listings())) for reader in sets(2_000)) == 2_000
    monkeypatch.setattr(CatalogueReader, "_check_count", None)
    with pytest.raises(Refusal, match="more than 1,999 texts in all its languages"):
        sets(1_999)


def test_rows_are_counted_before_they_are_read(tmp_path, monkeypatch):
    rows = "".join(f'{n},{tag},"Oak\nchair {n} {tag}"\n' for n in range(200) for tag in ("en", "de"))
    (path := tmp_path / "long.csv").write_text(f"id,language,title\n{rows}")
    monkeypatch.setattr(limits, "ROWS", 400)
    assert len(read(path)) == 200
    monkeypatch.setattr(limits, "ROWS", 399)
    monkeypatch.setattr("exchange.formats.table.too_many_rows", None)
    with pytest.raises(Refusal, match="more than 399 rows"):
        read(path)
