import random

import pytest

from exchange.formats import packed
from exchange.formats.grids import large_text
from exchange.previews import preview_upload
from tests import make
from tests.analytics.reading import words_of
from tests.exchange.formats import shop_exports
from tests.exchange.formats.samples import as_csv
from tests.exchange.helpers import confirm, files, send, upload_listings
from tests.jobs import run_queued
from translation.models import Output, Run

LANGUAGES, PARTS, COUNT = ("de", "fr", "pt-BR"), ("title", "description", "Colour"), 4
IDS = [f"P{n}" for n in range(COUNT)]


def text(system, language, part, id):
    words = f"{system} {language} Stuhl model {id[1:]}"
    return f"<p>{words} &amp; <b>{part}</b></p>" if part == "description" else f"{words} {part}"


def key(id, part):
    return id if part == "title" else f"{id}#{part}"


def expected(systems=("DeepL",), languages=LANGUAGES, parts=PARTS, ids=IDS):
    return {
        (system, language, key(id, part)): text(system, language, part, id)
        for system in systems
        for language in languages
        for part in parts
        for id in ids
    }


def stored():
    rows = Output.objects.filter(run__published=True).values_list(
        "run__system__name", "run__listing_set__target_language", "listing__key", "html", "text"
    )
    assert not any("<" in visible for *_, visible in rows)
    return {(system, language, key): html or visible for system, language, key, html, visible in rows}


@pytest.fixture
def shop(project):
    catalogue = project.catalogues.create(name="Shop")
    for tag in LANGUAGES:
        make.products(project, COUNT, name=f"Shop ({tag})", target=tag, catalogue=catalogue)
    return catalogue


@pytest.fixture
def upload(as_admin, shop):
    return lambda contents: send(as_admin, f"/catalogues/{shop.pk}/output-uploads/", contents)


@pytest.fixture
def imported(as_admin, upload):
    def run(contents, **form):
        made = upload(contents)
        assert form or preview_upload(made).error == ""
        confirm(as_admin, made, **form)
        return stored()

    return run


def wide(systems=("DeepL",), languages=LANGUAGES, parts=PARTS, name="{system} {part}_{language}", ids=IDS):
    slots = [(system, language, part) for system in systems for language in languages for part in parts]
    header = [name.format(system=s, language=tag, part=part) for s, tag, part in slots]
    return [["sku", *header], *([id, *(text(*slot, id) for slot in slots)] for id in ids)]


@pytest.mark.parametrize(
    "name", ["{system} {part}_{language}", "{part} ({language}) {system}", "{language}.{system}.{part}"]
)
def test_a_wide_table_in_any_order_of_rows_and_columns(imported, name):
    header, *rows = wide(("C", "Our own"), name=name)
    chance = random.Random(name)
    order = chance.sample(range(len(header)), len(header))
    shuffled = [[row[at] for at in order] for row in [header, *chance.sample(rows, len(rows))]]
    assert imported({"out.csv": as_csv(shuffled)}) == expected(("C", "Our own"))


def test_a_long_table_with_a_column_of_languages(imported):
    rows = [
        [id, tag.replace("-", "_"), *(text("DeepL", tag, part, id) for part in PARTS)]
        for id in IDS
        for tag in LANGUAGES
    ]
    header = ["id", "locale", "Title", "Body (HTML)", "C:Colour"]
    assert imported({"DeepL.csv": as_csv([header, *rows])}) == expected()


def test_a_row_for_each_system_language_and_part(imported):
    rows = [
        [s, tag, id.partition("#")[0], id.partition("#")[2] or "title", own]
        for (s, tag, id), own in expected(("A", "B")).items()
    ]
    assert imported({"x.csv": as_csv([["system", "language", "id", "part", "output"], *rows])}) == expected(
        ("A", "B")
    )


def test_shopifys_translations_leave_untranslated_texts_missing(imported, shop):
    header = [
        "Type",
        "Identification",
        "Field",
        "Locale",
        "Market",
        "Status",
        "Default content",
        "Translated content",
    ]
    rows = [["COLLECTION", "'P0", "title", "de", "", "", "Chairs", "Stühle"]]
    for each in shop.published_sets[0].listings.exclude(part="Colour"):
        for tag in LANGUAGES:
            own = text("DeepL", tag, each.part, each.document) if each.document != "P3" else ""
            field = "title" if each.part == "title" else "body_html"
            rows.append(
                ["PRODUCT", f"'{each.document}", field, tag, "", "", each.source_html or each.source, own]
            )
    assert imported({"DeepL.csv": as_csv([header, *rows])}) == expected(parts=PARTS[:2], ids=IDS[:3])


def test_magentos_store_views(imported):
    rows = [[id, "", f"red wooden chair model {id[1:]}", "x", "9.99"] for id in IDS]
    rows += [
        [id, f"store_{tag}", *(text("DeepL", tag, part, id) for part in PARTS[:2]), ""]
        for id in IDS
        for tag in LANGUAGES[:2]
    ]
    header = ["sku", "store_view_code", "name", "description", "price"]
    assert imported({"DeepL.csv": as_csv([header, *rows])}) == expected(
        languages=LANGUAGES[:2], parts=PARTS[:2]
    )


def test_xliff_and_tmx_in_several_languages(imported, shop):
    def escaped(words):
        return words.replace("&", "&amp;").replace("<", "&lt;")

    listings = list(shop.published_sets[0].listings.all())
    xliff = "".join(
        f'<file original="{id}" source-language="en" target-language="{tag}"><body>'
        + "".join(
            f'<trans-unit id="{each.part}"><source>{escaped(each.source_html or each.source)}</source>'
            f"<target>{escaped(text('A', tag, each.part, id))}</target></trans-unit>"
            for each in listings
            if each.document == id
        )
        + "</body></file>"
        for tag in LANGUAGES
        for id in IDS
    )
    tmx = "".join(
        f'<tu tuid="{each.document}#{each.part}">'
        f'<tuv xml:lang="en"><seg>{escaped(each.source_html or each.source)}</seg></tuv>'
        + "".join(
            f'<tuv xml:lang="{tag}"><seg>{escaped(text("B", tag, each.part, each.document))}</seg></tuv>'
            for tag in LANGUAGES
        )
        + "</tu>"
        for each in listings
    )
    contents = {
        "A.xlf": f'<xliff version="1.2">{xliff}</xliff>',
        "B.tmx": f'<tmx><header srclang="en"/><body>{tmx}</body></tmx>',
    }
    assert imported(contents) == expected(("A", "B"))


def test_a_file_for_each_language_in_any_form(imported):
    def lines(tag, *parts):
        return "".join(f"{text('DeepL', tag, part, id)}\n" for id in IDS for part in parts)

    contents = {
        "DeepL.de.csv": as_csv(wide(languages=["de"], name="{part}")),
        "DeepL_fr.txt": lines("fr", *PARTS),
        **{f"DeepL.{part}.pt-BR.txt": lines("pt-BR", part) for part in PARTS},
    }
    assert imported(contents) == expected()
    assert Run.objects.count() == len(LANGUAGES)


def test_a_file_that_states_no_language_waits_until_one_is_chosen(upload, imported):
    contents = {"DeepL.csv": as_csv(wide(languages=["fr"], name="{part}"))}
    assert "does not say which language" in preview_upload(upload(contents)).error
    assert imported(contents, **{"f0-file": "DeepL.csv", "f0-language": "fr"}) == expected(languages=["fr"])


def test_a_columns_language_part_and_system_can_be_corrected(upload, imported):
    rows = [[id, text("DeepL", "fr", "description", id)] for id in IDS]
    contents = {"x.csv": as_csv([["id", "title_de"], *rows])}
    id, column = preview_upload(upload(contents)).files[0].columns
    assert (id.role, column.language, column.part, column.system_name) == ("id", "de", "title", "x")
    form = {
        "file": "x.csv",
        "language:title_de": "fr",
        "part:title_de": "description",
        "system:title_de": "DeepL",
    }
    found = imported(contents, **{f"f0-{name}": value for name, value in form.items()})
    assert found == expected(languages=["fr"], parts=["description"])


def test_sources_references_and_other_languages_are_left_out_and_named(upload, imported):
    header, *rows = wide(languages=["de", "it"], parts=PARTS[:1])
    table = [[*header, "title", "title_de", "meta_title_de"]]
    table += [
        [*row, f"red wooden chair model {n}", f"roter Stuhl {n}", f"Kaufen {n}"] for n, row in enumerate(rows)
    ]
    problems = " ".join(each.message for each in preview_upload(upload({"x.csv": as_csv(table)})).problems)
    assert "as references: “title_de”" in problems
    assert "“it” (4 texts)" in problems
    assert imported({"x.csv": as_csv(table)}) == expected(languages=["de"], parts=PARTS[:1])
    assert "here already" in preview_upload(upload({"x.csv": as_csv(table)})).error


def test_the_preview_tells_unchanged_outputs_from_missing_ones(as_admin, upload, imported):
    imported({"x.csv": as_csv(wide(languages=["de"], parts=PARTS[:1]))})
    again = upload({"x.csv": as_csv(wide(languages=["de", "fr"], parts=PARTS[:1]))})
    page = words_of(as_admin.get(again.get_absolute_url()))
    assert (
        "German Unchanged, so left out French Title : all 4 Description : no outputs in this upload" in page
    )
    assert "problem" not in page


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (wide(ids=["X1", "X2", "X3"]), "none of its ids"),
        ([*wide(), ["P0", *wide()[2][1:]]], "Keep one row for each product"),
        ([row[1:] for row in wide()], "no column of ids"),
        (wide(languages=["it"]), "holds no outputs in de, fr, pt-BR"),
        (
            [["id", "DeepL title_de", "DeepL name_de"], ["P0", "Stuhl", "Sessel"]],
            "two outputs of “DeepL” for P0",
        ),
        ([["id", "DeepL title_de"], ["P0", "x " * 5_001]], "the limit is 10,000"),
        ([["id", "DeepL description_de"], ["P0", "x " * 50_001]], "the limit is 100,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_matched_is_refused(upload, table, cause):
    assert cause in preview_upload(upload({"x.csv": as_csv(table)})).error


def test_the_api_previews_language_by_system_by_part_and_publishes_all_or_nothing(api, shop, monkeypatch):
    table = as_csv(wide(languages=LANGUAGES[:2], parts=PARTS[:2], ids=IDS[:3]))
    made = api.post(
        f"/api/v1/catalogues/{shop.pk}/output-uploads/",
        {"files": files({"x.csv": table})},
        format="multipart",
    ).json()
    url = f"/api/v1/uploads/{made['id']}/"
    counts = api.patch(f"{url}preview/", {"systems": {"DeepL": "Pro"}}, format="json").json()["outputs"]
    assert counts[1] == {
        "language": "de",
        "system": "Pro",
        "part": "description",
        "outputs": 3,
        "listings": 4,
        "unchanged": False,
    }
    assert [each["outputs"] for each in counts] == [3, 3, 0, 3, 3, 0, 0, 0, 0]
    with monkeypatch.context() as patch:
        patch.setattr("exchange.output_job.finish", lambda *_: 1 / 0)
        api.post(f"{url}confirm/")
        run_queued()
    assert not Run.objects.exists()
    api.post(f"{url}confirm/")
    run_queued()
    assert (len(stored()), api.get(url).json()["state"]) == (12, "imported")


@pytest.mark.parametrize("form", ["columns", "keys", "lines"])
def test_one_set_takes_columns_keyed_rows_or_lines(as_admin, project, form):
    products, wanted = make.products(project, COUNT), expected(languages=["de"])
    wanted["DeepL", "de", "P1#description"] += f"<p>{'sehr lang ' * 3_000}</p>"
    rows = [[key(id, part), wanted["DeepL", "de", key(id, part)]] for id in IDS for part in PARTS]
    by_product = [[id, *(wanted["DeepL", "de", key(id, part)] for part in PARTS)] for id in IDS]
    contents = {
        "columns": {"x.csv": as_csv([["id", *(f"DeepL {part}" for part in PARTS)], *by_product])},
        "keys": {"x.csv": as_csv([["id", "DeepL"], *rows[:0:-1], ["P0#title", rows[0][1]]])},
        "lines": {"DeepL.txt": "\n".join(own for _, own in rows)},
    }[form]
    made = send(as_admin, f"/sets/{products.pk}/output-uploads/", contents)
    assert preview_upload(made).error == ""
    confirm(as_admin, made)
    assert stored() == wanted


def test_a_catalogue_of_titles_takes_a_column_for_each_language(as_admin, project):
    catalogue, ids = project.catalogues.create(name="Titles"), [f"L{n}" for n in range(COUNT)]
    for tag in ("de", "fr"):
        catalogue.sets.add(make.listing_set(project, COUNT, target=tag))
    table = wide(languages=["de", "fr"], parts=["title"], name="{system}_{language}", ids=ids)
    confirm(as_admin, send(as_admin, f"/catalogues/{catalogue.pk}/output-uploads/", {"x.csv": as_csv(table)}))
    assert stored() == expected(languages=["de", "fr"], parts=["title"], ids=ids)


@pytest.mark.parametrize("shape", ["wide", "by_language", "by_system", "by_output", "by_part"])
def test_an_export_that_makes_a_catalogue_gives_one_just_its_systems_outputs(as_admin, project, shape):
    first = upload_listings(as_admin, project, {"shop.csv": as_csv(shop_exports.wide(systems=[""]))})
    confirm(as_admin, first, **{"f0-file": "", "all_parts": "on"})
    table = as_csv(getattr(shop_exports, shape)())
    made = send(as_admin, f"/catalogues/{first.catalogue_id}/output-uploads/", {"again.csv": table})
    assert preview_upload(made).error == ""
    confirm(as_admin, made)
    assert stored() == {
        (system, tag, key(f"P{n}", part)): shop_exports.text(n, part, tag, system)
        for system in ("DeepL", "Alpha")
        for tag in ("de", "fr")
        for part in (PARTS[:2] if shape in ("by_language", "by_output") else PARTS)
        for n in range(3)
    }


@pytest.mark.parametrize("name", ["DeepL C:Material_de", "DeepL material_de", "material_de_DeepL"])
def test_a_part_that_the_catalogue_lacks_is_not_taken_for_a_systems_titles(upload, imported, name):
    table = [["id", "DeepL title_de", name], *([id, text("DeepL", "de", "title", id), "Eiche"] for id in IDS)]
    [problem] = preview_upload(upload({"x.csv": as_csv(table)})).problems
    assert "“material” (4 texts)" in problem.message.lower()
    assert imported({"x.csv": as_csv(table)}) == expected(languages=["de"], parts=PARTS[:1])


@pytest.mark.parametrize(("languages", "doubts"), [(("de", "fr"), 0), (("fr", "de"), 2)])
def test_swapped_languages_are_listed(upload, languages, doubts):
    rows = ([id, *(shop_exports.text(n, "title", tag) for tag in languages)] for n, id in enumerate(IDS))
    table = as_csv([["id", "DeepL title_de", "DeepL title_fr"], *rows])
    problems = preview_upload(upload({"x.csv": table})).problems
    assert sum("seem to be in" in each.message for each in problems) == doubts


def test_an_output_for_a_part_that_one_product_lacks_is_listed_as_that(upload, shop):
    shop.published_sets[0].listings.filter(key="P1#description").delete()
    table = as_csv(wide(languages=["de"], parts=PARTS[:2]))
    [problem] = preview_upload(upload({"x.csv": table})).problems
    assert problem.message == "“P1” has no description here, so its translation is left out."


def test_systems_are_matched_one_by_one_and_an_unknown_id_is_listed_once(upload, imported):
    systems = ("DeepL", "Moses")
    header, first, *rows = wide(systems, ids=[*IDS, "X9"])
    half = len(first) // 2
    # One product has a row for each system.
    split = [[*first[: half + 1], *[""] * half], [first[0], *[""] * half, *first[half + 1 :]]]
    table = {"all.csv": as_csv([header, *rows, *split])}
    problems = [str(problem) for problem in preview_upload(upload(table)).problems]
    assert problems == ["Row 5: No product has the id “X9”, so the row is left out."]
    assert imported(table) == expected(systems)


def test_a_large_file_is_read_from_the_disk_and_packed_to_the_same_outputs(imported, monkeypatch):
    monkeypatch.setattr(packed, "BLOCK", 2)
    monkeypatch.setattr(large_text, "FEWEST_BYTES", 0)
    places = [(system, tag, part) for system in ("DeepL", "Moses") for tag in LANGUAGES for part in PARTS]
    header = ["id", *(f"{system} {part}_{tag}" for system, tag, part in places)]
    rows = [[id, *(text(*place, id) for place in places)] for id in IDS[::-1]]
    assert imported({"all.csv": as_csv([header, *rows])}) == expected(["DeepL", "Moses"])


def test_approved_translations_beside_a_systems_are_left_out(imported):
    assert imported({"t.csv": as_csv(wide(systems=("DeepL", "Approved")))}) == expected()
