from itertools import product
from xml.sax.saxutils import escape

import pytest

from exchange.formats import limits
from exchange.formats.files import InputFile
from exchange.formats.listings import Choices, ColumnRole, read_listings
from tests.exchange.formats.listings.test_catalogues import expected, read, table
from tests.exchange.formats.samples import save
from tests.exchange.formats.shop_exports import PARTS, text


def xliff(words=text):
    files = (
        f'<file original="P{n}" source-language="en" target-language="{tag}"><body>'
        + "".join(
            f'<trans-unit id="{part}"><source>{escape(words(n, part, "en"))}</source>'
            f"<target>{escape(words(n, part, tag))}</target></trans-unit>"
            for part in PARTS
        )
        + "</body></file>"
        for tag in ("de", "fr")
        for n in range(3)
    )
    return f'<xliff version="1.2">{"".join(files)}</xliff>'


def tmx(words=text, title="#title"):
    units = (
        f'<tu tuid="P{n}{title if part == "title" else "#" + part}">'
        + "".join(
            f'<tuv xml:lang="{tag}"><seg>{escape(words(n, part, tag))}</seg></tuv>'
            for tag in ("en", "de", "fr")
        )
        + "</tu>"
        for part in PARTS
        for n in range(3)
    )
    return f'<tmx><header srclang="en"/><body>{"".join(units)}</body></tmx>'


def wide(folder, columns):
    """`columns` has the part and the language of each, and perhaps a word that marks its texts."""
    rows = ([f"P{n}", *(text(n, *whose) for whose in columns.values())] for n in range(3))
    return table(folder, [["sku", *columns], *rows])


@pytest.mark.parametrize("xml", [xliff(), tmx(), tmx(title="")], ids=["xliff", "tmx", "bare titles"])
def test_units_ids_name_parts(tmp_path, xml):
    file = save(tmp_path, "a.xml", xml)
    assert read(file, parts=["all"]) == (expected(PARTS, systems=[]), [])
    sets, [problem] = read(file, parts=["title"])
    assert (sets, "6 units" in problem) == (expected(["title"], systems=[]), True)


@pytest.mark.parametrize("write", [xliff, tmx])
@pytest.mark.parametrize("words", [text, lambda n, part, tag: f"{part} {n} {tag}"], ids=["html", "plain"])
def test_units_stay_titles_until_parts_are_chosen(tmp_path, write, words):
    file = save(tmp_path, "a.xml", write(words))
    reader = read_listings([file])
    assert sorted((each.part, each.source, *each.references) for each in reader.listings()) == sorted(
        ("title", words(n, part, "en"), words(n, part, "de")) for n in range(3) for part in PARTS
    )
    assert (reader.parts, list(reader.layout.found_parts)) == ([], PARTS)
    assert [each[1] for each in read(file, parts=["all"])[0]["fr"]] == PARTS * 3


def test_the_segments_of_a_unit_are_one_part(tmp_path):
    segments = "".join(f"<segment><source>{own}.</source><target>{own}!</target></segment>" for own in "AB")
    xml = f'<xliff srcLang="en" trgLang="de"><file><unit id="P#description">{segments}</unit></file></xliff>'
    sets, _ = read(save(tmp_path, "a.xlf", xml), parts=["all"])
    assert sets == {"de": [("P", "description", "A. B.", ["A! B!"], {})]}


def test_a_variant_of_the_source_language_in_tmx_gets_a_set_or_is_named(data):
    file = InputFile.at(data / "formats/tmx/ImportTest1C.tmx")
    assert read(file)[0]["en-GB"][0][2:4] == ("First entry in US English", ["First entry in UK English"])
    assert list(read(file)[0]) == ["en-GB", "ja-JP", "fr-CA", "es-ES"]  # the first is what 1.0.0 read
    assert "en-GB" in read(file, target_language="ja")[1][0]


@pytest.mark.parametrize("source", ["title", "title_en"])
@pytest.mark.parametrize("others", [{}, {"title_de": ("title", "de")}])
def test_a_variant_of_the_source_language_in_a_table_is_a_translation(tmp_path, source, others):
    file = wide(tmp_path, {"title_en_GB": ("title", "en", "UK"), source: ("title", "en"), **others})
    british = [("P0", "title", text(0, "title", "en"), [text(0, "title", "en", "UK")], {})]
    sets, problems = read(file)
    assert (list(sets), sets["en-GB"][:1], problems) == ([*(["de"] if others else []), "en-GB"], british, [])
    assert {own[0][2] for own in sets.values()} == {text(0, "title", "en")}
    assert read(file, target_language="en-GB")[0]["en-GB"][:1] == british


def test_the_only_english_column_is_the_source_whatever_its_region(tmp_path):
    sets, _ = read(wide(tmp_path, {"Titel": ("title", "de"), "title_en_GB": ("title", "en")}))
    assert sets == expected(["title"], ["de"], [])


@pytest.mark.parametrize(
    ("name", "tag"), [("Beschreibung", "de"), ("Descrizione", "it"), ("Descripción", "es")]
)
def test_a_description_under_its_own_languages_word_is_a_translation(tmp_path, name, tag):
    columns = {"Title": ("title", "en"), name: ("description", tag), "Description": ("description", "en")}
    file = wide(tmp_path, columns | {f"title_{tag}": ("title", tag)})
    assert read(file, parts=["all"]) == (expected(PARTS[:2], [tag], []), [])
    assert next(read_listings([file]).listings()).fields == {}


@pytest.mark.parametrize(
    ("name", "tag"),
    [("Titel", "de"), ("Titre", "fr"), ("Titolo", "it"), ("Título", "es"), ("TITULO", "es"), ("Tytuł", "pl")],
)
def test_a_title_under_its_own_languages_word(tmp_path, name, tag):
    file = wide(tmp_path, {name: ("title", tag), "Title": ("title", "en")})
    assert read(file) == (expected(["title"], [tag], []), [])
    file = wide(tmp_path, {f"{name}_{tag}": ("title", tag), f"{name}_en": ("title", "en")})
    assert read(file) == (expected(["title"], [tag], []), [])
    sets, problems = read(wide(tmp_path, {"Notes": ("title", "nl"), name: ("title", tag)}))
    assert ([own[0][2] for own in sets.values()], problems) == ([text(0, "title", tag)], [])


def test_titles_under_several_languages_words_make_a_set_for_each(tmp_path):
    names = {"Title": "en", "Titel": "de", "Titre": "fr", "Titolo": "it"}
    file = wide(tmp_path, {name: ("title", tag) for name, tag in names.items()})
    assert read(file) == (expected(["title"], ["de", "fr", "it"], []), [])


def test_a_second_description_is_a_further_part_and_a_lone_foreign_one_the_title(tmp_path):
    columns = {
        "Title": ("title", "en"),
        "Description": ("description", "en"),
        "Long description": ("description", "en"),
    }
    reader = read_listings([wide(tmp_path, columns)], Choices(parts=["all"]))
    assert reader.parts == [*PARTS[:2], "description (Long description)"]
    reader = read_listings([wide(tmp_path, {"Descrizione": ("title", "it"), "DeepL": ("title", "de")})])
    assert (reader.parts, reader.systems, len(list(reader.listings()))) == ([], ["DeepL"], 3)


def test_html_in_another_part_is_no_field_and_may_be_long(tmp_path):
    body = f"<p>{'oak ' * limits.TEXT_CHARACTERS}</p>"
    rows = [["title_en", "body_en", "title_de", "body_de"], ["Oak chair", "<p>Oak</p>", "Stuhl", body]]
    assert next(read_listings([table(tmp_path, rows)]).listings()).fields == {}
    assert read(table(tmp_path, rows), parts=["all"])[0]["de"][1][3] == [body]


def test_shopifys_pictures_are_in_the_order_of_their_positions(tmp_path):
    rows = [["Handle", "Title", "Image Src", "Image Position"], ["a", "Oak chair", "2.jpg", "2"]]
    rows += [["a", "", f"{n}.jpg", place] for n, place in ((10, "10"), (11, ""), (1, "1"))]
    rows += [["b", "Red lamp", "10.jpg", "1"], ["b", "", "2.jpg", "2"]]
    listings = read_listings([table(tmp_path, rows)]).listings()
    assert [[each.picture, *each.further_pictures] for each in listings] == [
        ["1.jpg", "2.jpg", "10.jpg", "11.jpg"],
        ["10.jpg", "2.jpg"],
    ]


def by_systems(folder, pattern, tags=("de", "fr"), systems=("live", "new engine"), parts=PARTS):
    names = {"title": "Product Name", "description": "Description", "Colour": "Colour"}
    columns = {names[part]: (part, "en") for part in parts}
    for tag, system, part in product(tags, systems, parts):
        columns[pattern.format(part=names[part], tag=tag, system=system)] = part, tag, system
    return wide(folder, columns)


@pytest.mark.parametrize(
    "pattern",
    [
        "{part} {tag} ({system})",
        "{system} {part}_{tag}",
        "{part}_{system}_{tag}",
        "{tag} {system}: {part}",
        "{part} {tag}\uff08{system}\uff09",
    ],
)
def test_a_plain_column_that_is_translated_as_the_title_is_a_part(tmp_path, pattern):
    file, systems = (
        by_systems(tmp_path, pattern),
        {"systems": ["live", "new engine"], "has_references": False},
    )
    assert read_listings([file]).layout.found_parts == dict.fromkeys(PARTS, True)
    assert read(file) == (expected(["title"], **systems), [])
    assert read(file, parts=["all"]) == (expected(PARTS, **systems), [])
    assert read(file, roles={"Colour": ColumnRole.SOURCE})[0] == expected(["Colour"], **systems)
    assert next(read_listings([file], Choices(parts=["all"])).listings()).fields == {}


def test_an_engines_item_specific_needs_no_language(tmp_path):
    file = by_systems(tmp_path, "{system} {part}", ["de"], ["DeepL"])
    assert read(file, parts=["all"]) == (expected(PARTS, ["de"], ["DeepL"], has_references=False), [])


@pytest.mark.parametrize("pattern", ["{part} {tag} ({system})", "{system} {part}_{tag}"])
def test_an_unread_item_specific_stays_the_fields_that_the_first_release_made(tmp_path, pattern):
    reader = read_listings([by_systems(tmp_path, pattern, ["de"], parts=["title", "Colour"])])
    colours = [pattern.format(part="Colour", tag="de", system=system) for system in ("live", "new engine")]
    assert (list(next(reader.listings()).fields), len(reader.systems)) == (["Colour", *colours], 2)
