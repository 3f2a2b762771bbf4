import random

import pytest

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile
from exchange.formats.listings import Choices
from exchange.formats.listings.catalogue import CatalogueReader, merged_problems
from tests.exchange.formats import shop_exports as shop
from tests.exchange.formats.samples import as_csv, as_json_lines, as_xlsx, save
from tests.exchange.formats.shop_exports import PARTS, text


def read(file, **choices):
    """Each language's listings as (id, part, source, references, outputs), and the problems."""
    sets, problems = {}, {}
    for reader in CatalogueReader([file], Choices(**choices)):
        sets[reader.target_language] = [
            (
                each.id,
                each.part,
                each.source,
                each.references,
                dict(zip(reader.systems, each.outputs, strict=True)),
            )
            for each in reader.listings()
        ]
        problems[reader.target_language] = reader.problems
    return sets, [problem.message for problem in merged_problems(problems)]


def table(folder, rows):
    return save(folder, "shop.csv", as_csv(rows))


def expected(parts, languages=("de", "fr"), systems=("DeepL", "Alpha"), has_references=True):
    return {
        tag: [
            (
                f"P{n}" if part == parts[0] else f"P{n}#{part}",
                part,
                text(n, part, "en"),
                [text(n, part, tag)] if has_references else [],
                {system: text(n, part, tag, system) for system in systems},
            )
            for n in range(3)
            for part in parts
        ]
        for tag in languages
    }


@pytest.mark.parametrize(
    ("shape", "parts"),
    [(shop.wide, PARTS), (shop.by_language, PARTS[:2]), (shop.by_system, PARTS), (shop.by_output, PARTS[:2])],
)
def test_every_shape_gives_titles_in_each_language_and_more_parts_on_request(tmp_path, shape, parts):
    file, has_references = table(tmp_path, shape()), shape is not shop.by_output
    assert read(file) == (expected(["title"], has_references=has_references), [])
    assert read(file, parts=["all"]) == (expected(parts, has_references=has_references), [])
    assert read(file, parts=["description"]) == (expected(["description"], has_references=has_references), [])
    sets, _ = read(file, parts=["all"], target_language="fr")
    assert sets == expected(parts, ["fr"], has_references=has_references)
    assert read(file, without_languages=["de"]) == (
        expected(["title"], ["fr"], has_references=has_references),
        [],
    )


def test_a_column_of_parts_needs_no_choice(tmp_path):
    assert read(table(tmp_path, shop.by_part())) == (expected(PARTS), [])


def test_a_column_of_spare_parts_is_a_field(tmp_path):
    rows = [["id", "part", "title"], ["1", "brake", "Front brake disc"], ["2", "filter", "Engine oil filter"]]
    assert [each[:2] for each in read(table(tmp_path, rows))[0]["de"]] == [("1", "title"), ("2", "title")]


@pytest.mark.parametrize(
    "name",
    ["{part} ({tag}) {system}", "{system}_{part}_{tag}", "{part}.{tag}.{system}", "{tag} {part} {system}"],
)
def test_names_and_the_order_of_columns_do_not_matter(tmp_path, name):
    rows = list(shop.wide(parts=PARTS[:2], name=name))
    order = random.Random(name).sample(range(len(rows[0])), len(rows[0]))
    sets, problems = read(table(tmp_path, ([row[at] for at in order] for row in rows)), parts=["all"])
    assert (sets, problems) == (expected(PARTS[:2]), [])


def test_a_workbook_and_json_give_what_csv_gives(tmp_path):
    rows = list(shop.wide())
    for file in (save(tmp_path, "a.xlsx", as_xlsx(S=rows)), save(tmp_path, "a.jsonl", as_json_lines(rows))):
        assert read(file, parts=["all"]) == (expected(PARTS), [])


def test_a_system_without_a_region_joins_its_language_and_two_regions_stay_apart(tmp_path):
    header = ["Title (en-US)", "Title (de-DE)", "DeepL title_de", "Title (pt-BR)", "Title (pt-PT)"]
    sets, _ = read(table(tmp_path, [header, ["Oak chair", "Eichenstuhl", "Stuhl", "Cadeira", "Cadeira boa"]]))
    assert {tag: rows[0][3:] for tag, rows in sets.items()} == {
        "de-DE": (["Eichenstuhl"], {"DeepL": "Stuhl"}),
        "pt-BR": (["Cadeira"], {}),
        "pt-PT": (["Cadeira boa"], {}),
    }


def test_a_column_that_names_no_language_goes_to_the_set_of_its_texts(tmp_path):
    rows = list(shop.wide(systems=[""], parts=["title"]))
    rows = [[*rows[0], "DeepL"], *([*row, text(n, "title", "fr", "x")] for n, row in enumerate(rows[1:]))]
    sets, problems = read(table(tmp_path, rows))
    assert ([list(sets[tag][0][4]) for tag in ("de", "fr")], problems) == ([[], ["DeepL"]], [])


def test_a_name_before_title_and_description_is_a_system_only_if_it_translates(tmp_path):
    rows = [["sku", *(f"{owner} {part}".strip() for owner in ("", "Alpha", "Outlet") for part in PARTS[:2])]]
    for n in range(3):
        whose = [("en", ""), ("de", "Alpha"), ("en", "on sale this week")]
        rows.append([f"P{n}", *(text(n, part, *each) for each in whose for part in PARTS[:2])])
    sets, _ = read(table(tmp_path, rows), parts=["all"])
    assert sets == expected(PARTS[:2], ["de"], ["Alpha"], has_references=False)


def test_a_german_shop_names_only_its_other_languages(tmp_path):
    rows = [["Titel", "Beschreibung", "Titel_en", "Beschreibung_en", "Titel_fr"]]
    for n in range(3):
        rows.append(
            [*(text(n, part, tag) for tag in ("de", "en") for part in PARTS[:2]), text(n, "title", "fr")]
        )
    sets, _ = read(table(tmp_path, rows), parts=["all"])
    assert {tag: [each[2:4] for each in own[:2]] for tag, own in sets.items()} == {
        "en": [(text(0, part, "de"), [text(0, part, "en")]) for part in PARTS[:2]],
        "fr": [(text(0, "title", "de"), [text(0, "title", "fr")]), (text(0, "description", "de"), [])],
    }


def test_a_description_without_visible_text_is_no_part(tmp_path):
    cells = [
        "<p>Solid oak</p>",
        "<p>&nbsp;</p>",
        '<p><img src="a.png"></p>',
        "<style>p {}</style>",
        "<i>Oak</i>",
    ]
    rows = [["id", "title", "description"], *([n, f"Oak chair {n}", cell] for n, cell in enumerate(cells))]
    listings = read(table(tmp_path, rows), parts=["all"])[0]["de"]
    assert [each[0] for each in listings if each[1] == "description"] == ["0#description", "4#description"]


def test_notes_in_a_language_are_no_system(tmp_path):
    rows = [
        ["title", "title_de", "title_fr", "notes_fr"],
        ["Oak chair", "Stuhl", "Chaise", "Une chaise à revoir"],
    ]
    assert read(table(tmp_path, rows))[0]["fr"][0][3:] == (["Chaise"], {})


def test_another_source_language_leaves_out_the_outputs_in_it(tmp_path):
    sets, _ = read(table(tmp_path, shop.wide(systems=["", "DeepL"])), source_language="de", parts=["all"])
    assert [each[1:] for each in sets["en"][:3]] == [
        (part, text(0, part, "de"), [text(0, part, "en")], {}) for part in PARTS
    ]
    assert (len(sets["fr"]), sets["fr"][0][4]) == (9, {"DeepL": text(0, "title", "fr", "DeepL")})


def test_a_language_that_starts_far_down_is_found(tmp_path):
    rows = [["id", "title", "title_de", "title_fr", "title_it"]]
    rows += [[n, f"Oak chair {n}", f"Stuhl {n}", f"Chaise {n}" if n > 350 else "", ""] for n in range(400)]
    sets, _ = read(table(tmp_path, rows))
    assert (list(sets), sets["fr"][-1][3]) == (["de", "fr"], ["Chaise 399"])


def test_a_columns_language_part_and_system_can_be_corrected(tmp_path):
    rows = list(shop.wide(systems=["", "DeepL"]))
    renamed = {"description_en": "Copy", "DeepL title_fr": "Z", "title_fr": "title_it"}
    rows[0] = [renamed.get(name, name) for name in rows[0]]
    sets, problems = read(
        table(tmp_path, rows),
        parts=["all"],
        column_parts={"Copy": "description"},
        column_languages={"Copy": "en", "Z": "fr", "title_it": "fr"},
        roles={"Z": "output"},
        systems={"Z": "DeepL"},
    )
    assert (sets, problems) == (expected(PARTS, systems=["DeepL"]), [])


@pytest.mark.parametrize("name", ["{system} {part}_{tag}", "{system} Beschreibung ({tag})"])
def test_descriptions_alone_are_the_part_description(tmp_path, name):
    assert read(table(tmp_path, shop.wide(parts=["description"], name=name))) == (
        expected(["description"]),
        [],
    )


def test_paragraphs_in_a_column_called_source_are_descriptions(tmp_path):
    rows = [["source", "target"], [text(0, "description", "en"), text(0, "description", "de")]]
    assert read(table(tmp_path, rows))[0]["de"][0][1] == "description"


def test_languages_are_recognised_in_the_visible_text(tmp_path):
    style = "<style>/* the width and the height of this table are set by the shop for all pages */</style>"
    rows = [["description", "DeepL"]]
    rows += [[style + text(n, "description", "it"), style + text(n, "description", "fr")] for n in range(3)]
    [reader] = CatalogueReader([table(tmp_path, rows)], Choices())
    assert (reader.source_language, reader.target_language, reader.systems) == ("it", "fr", ["DeepL"])


def test_a_description_may_be_longer_than_a_title(tmp_path):
    def file(title, description):
        return table(tmp_path, [["title", "description"], ["a " * (title // 2) + "b", "c" * description]])

    assert len(read(file(10, limits.DESCRIPTION_CHARACTERS), parts=["all"])[0]["de"]) == 2
    assert read(file(10, limits.DESCRIPTION_CHARACTERS + 1))[1] == []
    with pytest.raises(Refusal, match="the limit is 100,000"):
        read(file(10, limits.DESCRIPTION_CHARACTERS + 1), parts=["all"])
    with pytest.raises(Refusal, match="the limit is 10,000"):
        read(file(limits.TEXT_CHARACTERS, 10), parts=["all"])


def test_an_id_never_takes_the_key_of_a_part(tmp_path):
    rows = [
        ["id", "title", "description"],
        ["A", "Oak chair", "Solid"],
        ["A#description", "Red lamp", "Warm"],
    ]
    ids = [each[0] for each in read(table(tmp_path, rows), parts=["all"])[0]["de"]]
    assert len(set(ids)) == 4


def test_an_unknown_part_and_too_many_listings_are_refused(tmp_path, monkeypatch):
    file = table(tmp_path, shop.wide())
    with pytest.raises(Refusal, match=r"no part “size”\. Choose from: title, description, Colour"):
        read(file, parts=["title", "size"])
    monkeypatch.setattr(limits, "CATALOGUE_LISTINGS", 17)
    with pytest.raises(Refusal, match="more than 17 texts in all its languages"):
        CatalogueReader([file], Choices(parts=["all"]))
    monkeypatch.setattr(limits, "LISTINGS", 8)
    with pytest.raises(Refusal, match="more than 8 texts to translate, where each part"):
        CatalogueReader([file], Choices(parts=["all"]))
    assert len(read(file)[0]) == 2


def test_shopifys_translations_give_every_language(data):
    sets, problems = read(InputFile.at(data.parent / "faults/shopify-translations.csv"), parts=["all"])
    assert [(each[0], *each[3]) for each in sets["de"]] == [
        ("7001", "Esszimmerstuhl aus Eiche"),
        ("7001#description", "<p>Ein stabiler Stuhl für die Küche.</p>"),
        ("7002", "Roter Wollschal"),
        ("7002#description", "<p>Weich und warm.</p>"),
    ]
    assert [each[3] for each in sets["fr"]] == [["Chaise en chêne"], ["Écharpe rouge en laine"]]
    assert ["product handle (1), collection (1)" in problem for problem in problems] == [True]


def test_magentos_views_give_every_language(tmp_path):
    rows = [["sku", "store_view_code", "attribute_set_code", "name", "description", "url_key", "visibility"]]
    for n in range(3):
        for view, tag in (("", "en"), ("german", "de"), ("store_fr", "fr")):
            texts = [text(n, part, tag) for part in PARTS[:2]]
            rows.append([f"P{n}", view, "Default", *texts, f"{tag}-chair", "Catalog, Search"])
    assert read(table(tmp_path, rows), parts=["all"]) == (expected(PARTS[:2], systems=[]), [])


def test_xliff_and_tmx_give_every_language(data, tmp_path):
    variants = {"en": "Oak chair", "de": "Eichenstuhl", "fr": "Chaise en chêne"}
    unit = "".join(f'<tuv xml:lang="{tag}"><seg>{own}</seg></tuv>' for tag, own in variants.items())
    memory = save(tmp_path, "a.tmx", f'<tmx><header srclang="en"/><body><tu>{unit}</tu></body></tmx>')
    for file in (memory, InputFile.at(data.parent / "faults/two-target-languages.xlf")):
        sets = {tag: [("1", "title", "Oak chair", [variants[tag]], {})] for tag in ("de", "fr")}
        assert read(file) == (sets, [])


def test_real_exports_give_their_descriptions_and_photographs(data):
    def first(path):
        [reader] = CatalogueReader(
            [InputFile.at(data / "formats/shop-file-shapes" / path)], Choices(parts=["all"])
        )
        return reader.parts, next(reader.products())

    parts, (title, description) = first("shopify/jewelery.csv")
    assert (parts, description.source) == (PARTS[:2], "7 chakra bracelet, in blue or black.")
    assert [name.rpartition("/")[2] for name in title.further_pictures] == [
        "navy-blue-chakra-bracelet_925x.jpg"
    ]
    parts, (_, colour) = first("commercetools/products.csv")
    assert (colour.part, colour.source, colour.references) == ("colorFreeDefinition", "brown", ["braun"])


def test_a_systems_name_that_ends_like_a_language_makes_no_set(tmp_path):
    systems = ("DeepL", "gemma-2-9b-it")
    rows = shop.wide(systems=("", *systems), parts=PARTS[:2], name="{part}_{tag} {system}")
    assert read(table(tmp_path, rows), parts=["all"]) == (expected(PARTS[:2], systems=systems), [])


def test_a_further_description_holds_html_whatever_its_case(tmp_path):
    rows = list(shop.wide(systems=[""], parts=PARTS[:2]))
    rows[0] = [name.replace("description", "Marketing Description") for name in rows[0]]
    sets, problems = read(table(tmp_path, rows), parts=["all"])
    assert (sets["de"][1][1], problems) == ("Marketing description", [])
