"""Shops' exports, in which most columns and many rows are no titles. The sample texts are model-written."""

import io

import pytest
import xlsxwriter

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile
from tests.exchange.formats.samples import as_csv, as_xlsx, read, save, texts_of
from tests.paths import FAULTS


def fault(name, **choices):
    return read(InputFile.at(FAULTS / name), **choices)


def said(reader):
    return " ".join(problem.message for problem in reader.problems)


def test_shopifys_translations_give_one_languages_product_titles_and_name_the_rest():
    reader, listings = fault("shopify-translations.csv")
    assert texts_of(listings) == [
        ("7001", "Oak dining chair", "Esszimmerstuhl aus Eiche"),
        ("7002", "Red wool scarf", "Roter Wollschal"),
    ]
    assert (reader.source_language, reader.target_language, reader.systems) == ("en", "de", [])
    for left_out in ("product body_html (2)", "product handle (1)", "collection (1)", "fr (2 texts)"):
        assert left_out in said(reader)
    reader, listings = fault("shopify-translations.csv", target_language="fr")
    assert [each.references for each in listings] == [["Chaise en chêne"], ["Écharpe rouge en laine"]]


def test_shopifys_texts_for_one_market_or_an_earlier_title_are_no_references(tmp_path):
    header = (FAULTS / "shopify-translations.csv").read_text().partition("\n")[0]
    rows = [
        "1,title,pt-BR,Angola,,Chair,Assento",
        "1,title,pt-BR,,,Chair,Cadeira",
        "2,title,pt-BR,,outdated,Mug,Pá",
    ]
    reader, listings = read(save(tmp_path, "t.csv", "\nPRODUCT,'".join([header, *rows])))
    assert (texts_of(listings), reader.target_language) == (
        [("1", "Chair", "Cadeira"), ("2", "Mug")],
        "pt-BR",
    )
    assert "for a market (1)" in said(reader) and "outdated translation (1)" in said(reader)
    with pytest.raises(Refusal, match=r"no product titles, only: page \(1\)"):
        read(save(tmp_path, "t.csv", f"{header}\nPAGE,'1,title,de,,,About us,Über uns\n"))


@pytest.mark.parametrize(
    ("view", "language"),
    [("de", "de"), ("de_ch", "de-CH"), ("german", "de"), ("store_DE", "de"), ("b2c", "de")],
)
def test_magentos_store_views_are_references(tmp_path, view, language):
    content = (FAULTS / "magento-store-views.csv").read_text().replace(",de,", f",{view},")
    reader, listings = read(save(tmp_path, "t.csv", content))
    assert texts_of(listings) == [
        ("CH-1", "Oak dining chair", "Esszimmerstuhl aus Eiche"),
        ("SC-2", "Red wool scarf", "Roter Wollschal"),
    ]
    assert (reader.target_language, reader.problems, listings[0].picture) == (
        language,
        [],
        "/c/h/chair.jpg",
    )


def test_magentos_other_views_are_named_and_can_be_chosen(tmp_path):
    more = "CH-1,fr,Default,simple,Chaise en chêne,,\nCH-1,outlet,,,Cheap oak seat,,\nSC-2,it,,,,,\n"
    file = save(tmp_path, "t.csv", (FAULTS / "magento-store-views.csv").read_text() + more)
    assert "fr (1 title), outlet (1 title)." in said(read(file)[0])
    assert texts_of(read(file, source_language="de", target_language="fr")[1]) == [
        ("CH-1", "Esszimmerstuhl aus Eiche", "Chaise en chêne"),
        ("SC-2", "Roter Wollschal"),
    ]


def test_amazons_flat_file_has_its_names_in_the_third_row():
    reader, listings = fault("amazon-flat-file.txt")
    assert [(each.id, each.source, each.picture) for each in listings] == [
        ("CH-1", "Oak dining chair", "chair.jpg"),
        ("SC-2", "Red wool scarf", "scarf.jpg"),
        ("LA-3", "Table lamp with shade", "lamp.jpg"),
    ]
    assert (reader.systems, reader.problems, reader.layout.label) == ([], [], "Amazon flat file")


def test_amazons_workbook_is_read_from_its_template_without_the_examples(tmp_path):
    of = "[marketplace_id=X][language_tag=de_DE]"
    top = [
        ["settings=feedType=256&attributeRow=4&dataRow=6"],
        ["Angebot"],
        ["SKU", "Artikelname", "Bild", "Marke", "Aufzählungspunkt"],
        [
            *("contribution_sku#1.value", f"item_name{of}#1.value"),
            "main_product_image_locator[marketplace_id=X]#1.media_location",
            *(f"brand{of}#1.value", f"bullet_point{of}#1.value"),
        ],
        ["ABC123", "Blaue Turnschuhe", "", "Marke", "Sehr bequem"],
    ]
    examples = [[f"E{n}", f"Beispiel {n}"] for n in range(5)]
    content = as_xlsx(Beispiel=top + examples, Vorlage=[*top, ["S-1", "Stuhl", "s.jpg", "Holzo", "Massiv"]])
    reader, [listing] = read(save(tmp_path, "t.xlsm", content))
    assert (listing.id, listing.source, listing.picture, listing.fields) == (
        "S-1",
        "Stuhl",
        "s.jpg",
        {"brand": "Holzo"},
    )
    assert (reader.source_language, reader.systems, reader.problems) == ("de-DE", [], [])


def test_prestashops_references_are_article_numbers():
    reader, listings = fault("prestashop.csv")
    assert texts_of(listings) == [("1", "Oak dining chair"), ("2", "Red wool scarf"), ("3", "Table lamp")]
    assert (reader.systems, reader.problems, listings[0].picture) == ([], [], "p1.jpg")


def test_woocommerces_entities_are_read_and_those_of_other_files_named(tmp_path):
    reader, listings = fault("woocommerce-entities.csv")
    assert (listings[0].source, listings[0].fields) == (
        "Salt & pepper mill",
        {"Categories": "Kitchen & Dining"},
    )
    reader, listings = read(save(tmp_path, "t.csv", "title\nR&D; kit\nSalt &amp; pepper\n"))
    assert [(each.row, "&amp; are taken as text" in each.message) for each in reader.problems] == [(3, True)]


def test_woocommerces_backslash_before_a_quotation_mark_is_understood():
    listings = fault("woocommerce-backslash-quote.csv")[1]
    assert [(each.source, each.picture) for each in listings] == [
        ("Monitor stand", "stand.jpg"),
        ("Red wool scarf", "scarf.jpg"),
        ("Table lamp", "lamp.jpg"),
    ]


@pytest.mark.parametrize(
    ("cell", "title"),
    [
        ('"Screen 24\\""', 'Screen 24"'),
        ('"Screen 24\\", black"', 'Screen 24", black'),
        ('"Sign, \\"', "Sign, \\"),
    ],
)
def test_a_backslash_escapes_a_quotation_mark_only_where_it_must(tmp_path, cell, title):
    listings = read(save(tmp_path, "t.csv", f'id,title,note\n1,{cell},\n2,"Lamp, red",\n'))[1]
    assert [each.source for each in listings] == [title, "Lamp, red"]


def template(hidden):
    """With a lookup sheet as large as that of eBay's German template, and one that is like the listings."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        lookup, sheet, copy = map(workbook.add_worksheet, ["Aspects", "Listings", "Defaults"])
        lookup.write(0, 0, "Marke")
        lookup.write(limits.SHEET_CELLS // 10_000, 10_345, "Zubehör")
        for row, cells in enumerate([["Custom label (SKU)", "Title", "Item photo URL"], ["7", "Stuhl"]]):
            sheet.write_row(row, 0, cells)
            copy.write_row(row, 0, [*cells, "Relationship"])
        sheet.activate()
        for each in [copy, lookup] if hidden else [copy]:
            each.hide()
    return buffer.getvalue()


def test_limits_apply_to_the_sheet_that_is_read(tmp_path):
    reader, listings = read(save(tmp_path, "t.xlsx", template(hidden=True)))
    assert (reader.table.sheet, texts_of(listings), reader.problems) == ("Listings", [("7", "Stuhl")], [])
    file = save(tmp_path, "t.xlsx", template(hidden=False))
    assert "“Aspects” is too large to look into" in said(read(file)[0])
    with pytest.raises(Refusal, match="“Aspects” has 3,001 rows by 10,346 columns"):
        read(file, sheet="Aspects")


@pytest.mark.parametrize(
    "name", ["shopify-translations.csv", "magento-store-views.csv", "woocommerce-entities.csv"]
)
def test_a_shops_file_reads_the_same_after_a_spreadsheet_has_saved_it(tmp_path, name):
    header, *rows = (line.split(",") for line in (FAULTS / name).read_text().splitlines())
    rows = [["Export"], [], [cell.upper() for cell in header], *rows]
    for content in (as_xlsx(S=rows), as_csv(rows, delimiter=";").encode("utf-16")):
        assert texts_of(read(save(tmp_path, "t.csv", content))[1]) == texts_of(fault(name)[1])
