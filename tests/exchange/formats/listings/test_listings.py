"""What is understood of each kind of file. The sample texts are model-written."""

import io

import pytest
import xlsxwriter

from core.errors import Refusal
from exchange.formats.listings import Choices, ColumnRole, main_file_first
from tests.exchange.formats.samples import as_csv, read, save

COLUMNS = {
    "n": ["001", "002", "003", "004"],
    "en": ["Oak dining chair", "Red wool scarf for women", "Garden hose 20 m", "Steel kettle with whistle"],
    "de": [
        "Esszimmerstuhl Eiche",
        "Roter Wollschal für Damen",
        "Gartenschlauch 20 m",
        "Flötenkessel aus Stahl",
    ],
    "mt": ["Eiche Essen Stuhl", "Rot Wolle Schal für Frauen", "Garten Hose 20 m", "Stahl Kessel mit Pfeife"],
    "jpg": ["a.jpg", "b.JPG", "c.png", "d.webp"],
    "kind": ["Home and garden", "Clothing", "Home and garden", "Home and garden"],
    "shop": ["ebay", "ebay", "ebay", "ebay"],
    "price": ["12,50", "8", "19,99", "30"],
}


def table(folder, header, kinds):
    rows = list(zip(*(COLUMNS[kind] for kind in kinds.split()), strict=True))
    return save(folder, "t.csv", as_csv([header.split("|"), *rows] if header else rows))


@pytest.mark.parametrize(
    ("header", "kinds", "roles"),
    [
        ("Title|DeepL|our engine v2", "en de mt", "source output output"),
        ("Produkt|Anna|Bert", "en de mt", "source output output"),
        ("Title|Vendor A|Meta NLLB", "en de mt", "source output output"),
        ("Title|Dan|in-domain|Vendor", "en de mt shop", "source output output field"),
        ("Original|Target A|Target B", "en de mt", "source output output"),
        ("A|B|Title", "de mt en", "output output source"),
        ("EN|DeepL DE|Google (de)", "en de mt", "source output output"),
        ("English|German|MT", "en de mt", "source reference output"),
        ("Source|Translation 1|Translation 2", "en de mt", "source output output"),
        ("source|translation", "en de", "source reference"),
        ("src|ref|translation", "en de mt", "source reference output"),
        ("Text|System A|System B", "en de mt", "source output output"),
        ("title|Model|Engine", "en de mt", "source output output"),
        ("title|ref1|Reference 2", "en de mt", "source reference reference"),
        ("ARTIKELNUMMER|Titel|Übersetzung|Bild", "n en de jpg", "id source reference picture"),
        ("Article No.|Title|Translation", "n en de", "id source reference"),
        ("Title (en-US)|Title (de-DE)|File", "en de jpg", "source reference picture"),
        ("Source|Title|Shelf|Cost|X", "shop en kind price mt", "field source field field output"),
        ("title|Description|Category", "en de mt", "source field field"),
        ("title|output: Notes|field: Anna", "en de mt", "source output field"),
        (
            "Handle|Title|Image Src|Vendor|Tags|DeepL",
            "n en jpg shop kind de",
            "id source picture field ignore output",
        ),
        ("", "jpg en de", "picture source output"),
        ("", "en de mt", "source output output"),
    ],
)
def test_columns_are_understood_by_their_names_or_their_content(tmp_path, header, kinds, roles):
    reader, listings = read(table(tmp_path, header, kinds))
    assert " ".join(reader.roles) == roles
    assert [listing.source for listing in listings] == COLUMNS["en"]


def test_titles_that_were_found_without_their_name_are_pointed_out(tmp_path):
    [problem] = read(table(tmp_path, "id|DeepL|Moses", "n de mt"))[0].problems
    assert "“DeepL” is taken" in problem.message
    assert "set the header row to 0" in problem.message


def test_the_language_pair_picks_the_columns(tmp_path):
    reader, listings = read(table(tmp_path, "name.en|name.de", "en de"), source_language="de")
    assert (reader.target_language, listings[0].source, listings[0].references) == (
        "en",
        "Esszimmerstuhl Eiche",
        ["Oak dining chair"],
    )


def test_the_admin_overrules_any_guess(tmp_path):
    file = table(tmp_path, "title|A|B", "en de mt")
    reader, listings = read(
        file, roles={"A": ColumnRole.SOURCE, "title": ColumnRole.REFERENCE}, systems={"B": " Moses  4 "}
    )
    assert (reader.systems, listings[0].source, listings[0].references) == (
        ["Moses 4"],
        "Esszimmerstuhl Eiche",
        ["Oak dining chair"],
    )
    with pytest.raises(Refusal, match="Two systems are called “a”"):
        read(file, systems={"B": "a"})


def test_a_row_for_each_listing_and_system_becomes_a_column_for_each_system(tmp_path):
    rows = [
        [id, system, title, text]
        for system, kind in [("Moses", "mt"), ("DeepL", "de")]
        for id, title, text in zip(COLUMNS["n"], COLUMNS["en"], COLUMNS[kind], strict=True)
    ]
    reader, listings = read(
        save(tmp_path, "t.csv", as_csv([["item", "system", "source", "translation"], *rows]))
    )
    assert (reader.systems, reader.problems) == (["Moses", "DeepL"], [])
    assert [(listing.id, listing.outputs) for listing in listings][3:] == [
        ("004", [COLUMNS["mt"][3], COLUMNS["de"][3]])
    ]


def test_rows_without_a_title_or_an_id_of_their_own_are_listed(tmp_path):
    reader, listings = read(save(tmp_path, "t.csv", "id,title\n7,chair\n8,\n7,lamp\n,table\n"))
    assert [(listing.id, listing.source) for listing in listings] == [
        ("7", "chair"),
        ("7~3", "lamp"),
        ("row-4", "table"),
    ]
    assert [problem.row for problem in reader.problems] == [3, 4, 5]


@pytest.mark.parametrize(
    ("cell", "picture"),
    [
        ("https://shop.example/a.jpg|https://shop.example/b.jpg", "https://shop.example/a.jpg"),
        ("https://shop.example/w_9,h_9/a, https://shop.example/b", "https://shop.example/w_9,h_9/a"),
        ("a, red.jpg; b.jpg", "a, red.jpg"),
        ("COCO_0042.jpg#4711", "COCO_0042.jpg"),
    ],
)
def test_of_several_pictures_the_first_is_taken(tmp_path, cell, picture):
    assert (
        read(save(tmp_path, "t.csv", as_csv([["title", "image"], ["chair", cell]])))[1][0].picture == picture
    )


def test_ebays_template_is_found_on_its_third_sheet_among_notes_and_padding(tmp_path):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        workbook.add_worksheet("Instructions").write_column(0, 0, ["Title", "Say what you sell", "Be brief"])
        workbook.add_worksheet("Categories").write_row(0, 0, ["Category name", "ID"])
        sheet = workbook.add_worksheet("Listings")
        rows = [
            ["#INFO", "Version=1.0", "", "Template=fx"],
            ["#INFO"],
            ["*Action(SiteID=US)", "Custom label (SKU)", "*Title", "Relationship", "Item photo URL"],
            ["Add", "0042", "Oak chair", "", "https://shop.example/1.jpg|https://shop.example/2.jpg"],
            ["", "0042-L", "", "Variation"],
        ]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        sheet.write_blank(100_000, 400, None, workbook.add_format({"bold": True}))
    reader, [listing] = read(save(tmp_path, "t.xlsx", buffer.getvalue()))
    assert (reader.layout.label, reader.table.sheet, reader.table.header_row) == (
        "eBay listings",
        "Listings",
        3,
    )
    assert (listing.id, listing.source, listing.picture) == (
        "0042",
        "Oak chair",
        "https://shop.example/1.jpg",
    )


def test_ebays_translation_set_is_read_without_quoting(tmp_path):
    content = "project_name\tset_name\timage_id\timage_file\tsource\ttarget\n"
    content += 'p\ttest\t01\t1.jpg\t"Mini 8" pad\tMini-Pad 8"\n'
    _, [listing] = read(save(tmp_path, "t.tsv", content))
    assert (listing.id, listing.source, listing.references, listing.picture) == (
        "01",
        '"Mini 8" pad',
        ['Mini-Pad 8"'],
        "1.jpg",
    )


def test_line_aligned_files_find_their_roles_in_any_order(tmp_path):
    names = {"moses.de": "mt", "names.txt": "jpg", "val.de": "de", "val.en": "en"}
    files = [save(tmp_path, name, "\n".join(COLUMNS[kind]) + "\n") for name, kind in names.items()]
    reader, listings = read(*main_file_first(files, Choices()))
    assert reader.systems == ["moses.de"]
    first = listings[0]
    assert (first.source, first.references, first.outputs, first.picture) == (
        "Oak dining chair",
        ["Esszimmerstuhl Eiche"],
        ["Eiche Essen Stuhl"],
        "a.jpg",
    )


def test_an_empty_line_keeps_the_others_in_their_places(tmp_path):
    reader, listings = read(
        save(tmp_path, "a.en", "one\n\nthree\tfour\n"), save(tmp_path, "a.de", "\nzwei\ndrei\n")
    )
    assert [(each.id, each.source, each.references) for each in listings] == [
        ("1", "one", []),
        ("3", "three\tfour", ["drei"]),
    ]
    assert [problem.row for problem in reader.problems] == [2]


def test_files_of_different_lengths_are_refused(tmp_path):
    with pytest.raises(Refusal, match=r"a\.de has 1 lines, but a\.en has 2"):
        read(save(tmp_path, "a.en", "one\ntwo\n"), save(tmp_path, "a.de", "eins\n"))


def test_wmt_segments_are_matched_by_id_within_their_document(tmp_path):
    content = """<dataset><collection><doc id="a" domain="news">
        <src lang="fr"><p><seg id="1">un</seg><seg id="2">deux</seg></p></src>
        <ref lang="de" translator="A"><p><seg id="2">zwei</seg></p></ref>
        <hyp language="de" system="MT"><p><seg id="1">ein</seg><seg id="2">zwo</seg></p></hyp></doc>
        <doc id="b"><src lang="fr"><p><seg id="1">trois</seg></p></src></doc></collection></dataset>"""
    reader, listings = read(save(tmp_path, "t.xml", content))
    assert (reader.source_language, reader.target_language, reader.systems) == ("fr", "de", ["MT"])
    assert [(each.id, each.document, each.references, each.outputs) for each in listings] == [
        ("a#1", "a", [], ["ein"]),
        ("a#2", "a", ["zwei"], ["zwo"]),
        ("b#1", "b", [], [None]),
    ]


def test_tmx_gives_the_chosen_languages_without_inline_codes(tmp_path):
    content = """<tmx><header srclang="EN-us"/><body><tu>
        <tuv xml:lang="fr"><seg>chat</seg></tuv>
        <tuv xml:lang="DE-de"><seg><ph>&lt;br/></ph>schwarze <hi>Katze</hi></seg></tuv>
        <tuv xml:lang="en-US"><seg><bpt>&lt;b></bpt>black<ept>&lt;/b></ept> cat</seg></tuv>
        </tu></body></tmx>"""
    file = save(tmp_path, "t.tmx", content)
    _, [listing] = read(file, source_language="en", target_language="de")
    assert (listing.source, listing.references) == ("black cat", ["schwarze Katze"])
    with pytest.raises(Refusal, match=r"no text in “es”\. Choose the source language from: en-US, fr, de-DE"):
        read(file, source_language="es")


def test_xliff_takes_neither_suggestions_nor_waiting_copies_for_references(tmp_path):
    content = """<xliff><file source-language="en" target-language="de"><body><group>
        <trans-unit id="a"><source>red <g id="1">cat</g></source><target>rote Katze</target></trans-unit>
        <trans-unit id="b"><source>dog</source><alt-trans><target>Hund</target></alt-trans></trans-unit>
        <trans-unit id="c"><source>cow</source><target state="needs-translation">cow</target></trans-unit>
        </group></body></file></xliff>"""
    listings = read(save(tmp_path, "t.xlf", content))[1]
    assert [(each.source, each.references) for each in listings] == [
        ("red cat", ["rote Katze"]),
        ("dog", []),
        ("cow", []),
    ]
