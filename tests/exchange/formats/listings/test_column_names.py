"""Markets and approvals in columns' names, and corrected languages. The sample texts are model-written."""

import pytest

from exchange.formats.listings import Choices, ColumnRole
from exchange.formats.listings.catalogue import CatalogueReader
from exchange.formats.outputs import OutputsFile
from exchange.formats.set_index import SetIndex
from tests.exchange.formats.samples import as_csv, read, save

TEXTS = {
    "en": "Oak dining chair with arms|Red wool scarf for women|Steel kettle with whistle|Wooden toy box",
    "gb": "Oak dining chair with armrests|Red woollen scarf for ladies|Whistling steel kettle|Toy chest",
    "de": "Esszimmerstuhl aus Eiche|Roter Wollschal für Damen|Flötenkessel aus Stahl|Kleine Spielzeugkiste",
    "es": "Silla de comedor de roble|Bufanda roja de lana para mujer|Hervidor de acero con silbato|"
    "Caja pequeña de madera para juguetes",
    "fr": "Chaise de salle à manger en chêne|Écharpe rouge en laine pour femme|Bouilloire en acier à sifflet|"
    "Petit coffre à jouets en bois",
    "nl": "Eiken eetkamerstoel met armleuningen|Rode wollen sjaal voor dames|Fluitketel van staal|"
    "Kleine houten speelgoedkist",
    "pt": "Cadeira de jantar de carvalho com braços|Cachecol vermelho de lã|Chaleira de aço com apito|"
    "Caixa pequena de madeira para brinquedos",
    "sv": "Matstol av ek|Röd halsduk av ull för kvinnor|Visselpanna av stål|Liten leksakslåda i trä",
    "sl": "Hrastov jedilni stol z nasloni|Rdeč volnen šal za ženske|Jeklen čajnik s piščalko|"
    "Majhna lesena škatla za igrače",
    "ms": "Kerusi makan kayu oak dengan lengan|Selendang bulu merah untuk wanita|Cerek keluli dengan wisel|"
    "Kotak mainan kayu yang kecil",
    "ca": "Cadira de menjador de roure amb braços|Bufanda vermella de llana per a dona|"
    "Bullidor d'acer amb xiulet|Caixa petita de fusta per a joguines",
    "eu": "Haritzezko jangelako aulkia|Emakumeentzako artilezko bufanda gorria|Altzairuzko teontzia|"
    "Jostailuentzako egurrezko kutxa txikia",
    "uk": "Дубовий обідній стілець|Червоний вовняний шарф|Сталевий чайник зі свистком|Мала скриня",
    "ar": "كرسي طعام من البلوط|وشاح صوف أحمر للنساء|غلاية من الفولاذ|صندوق ألعاب خشبي صغير",
    "my": "သစ်သား ထမင်းစား ကုလားထိုင်|အနီရောင် သိုးမွှေး ပဝါ|သံမဏိ ရေနွေးအိုး|သစ်သား ကစားစရာ သေတ္တာ",
    "some-uk": "Oak dining chair with arms|Red wool scarf for women|Steel kettle with whistle|Мала скриня",
    "names": "Redaktion Süd, Prüfstelle|Übersetzungsbüro für Möbel|Abteilung für Qualität|Lektorat Nürnberg",
    "sku": "A-1|A-2|A-3|A-4",
    "yes": "yes|no|yes|yes",
}


def table(folder, header, kinds):
    columns = (TEXTS[kind].split("|") for kind in kinds.split())
    return save(folder, "t.csv", as_csv([header.split("|"), *zip(*columns, strict=True)]))


def sets_of(file, **choices):
    """Each set's languages and its columns' roles."""
    return "; ".join(
        " ".join([f"{reader.source_language}>{reader.target_language}", *reader.roles])
        for reader in CatalogueReader([file], Choices(**choices))
    )


@pytest.mark.parametrize(
    ("header", "kinds", "expected"),
    [
        ("Item name (UK site)|ES new|ES live|ES old", "en es es es", "en>es source output output output"),
        ("SKU|Title UK|DeepL|Google", "sku en es es", "en>es id source output output"),
        ("title_uk|title_de", "en de", "en>de source reference"),
        ("TitleUK|DeepL", "en de", "en>de source output"),
        ("UK|DE", "en de", "en>de source reference"),
        ("Title UK (English)|DeepL", "en de", "en>de source output"),
        ("Title (CA store)|DeepL", "en fr", "en>fr source output"),
        ("Title EU|DeepL", "en fr", "en>fr source output"),
        ("Title MY|DeepL", "en de", "en>de source output"),
        ("Title (BE site)|DeepL", "en nl", "en>nl source output"),
        ("Title (DE site)|DeepL DE", "en de", "en>de source output"),
        ("Title FR|DeepL", "en fr", "en>fr source output"),
        (
            "Name (UK site)|Name (DE site)|Name (FR site)",
            "en de fr",
            "en>de source reference ignore; en>fr source ignore reference",
        ),
        ("Description UK|DeepL", "en es", "en>es source output"),
        ("Title|Title UK", "en gb", "en>en-GB source reference"),
        ("Title|Title DE|Title EU|DeepL", "en de gb de", "en>de source reference field output"),
        ("Title UK|Title CA", "en gb", "en>en-CA source reference"),
        ("Title UK|Title CA|DeepL CA", "en fr fr", "en>fr-CA source reference output"),
        ("Title|Title AR", "en es", "en>es-AR source reference"),
        ("Title|Title BR", "en pt", "en>pt-BR source reference"),
        ("Title|Title SE", "en sv", "en>sv source reference"),
        ("Title|Title SI", "en sl", "en>sl source reference"),
        ("Title|Title MY", "en ms", "en>ms source reference"),
        (
            "Title|Title BE (NL)|Title BE (FR)",
            "en nl fr",
            "en>nl-BE source reference ignore; en>fr-BE source ignore reference",
        ),
    ],
)
def test_a_code_is_a_market_where_the_texts_contradict_the_language(tmp_path, header, kinds, expected):
    assert sets_of(table(tmp_path, header, kinds)) == expected


@pytest.mark.parametrize(
    ("header", "kinds", "expected"),
    [
        *(
            (f"title|title_{code}", f"en {code}", f"en>{code} source reference")
            for code in ("uk", "ca", "eu")
        ),
        *(
            (f"Title|Title {code.upper()}", f"en {code}", f"en>{code} source reference")
            for code in ("ar", "my")
        ),
        ("title_uk|DeepL", "uk de", "uk>de source output"),
        ("title_en|title_uk", "en some-uk", "en>uk source reference"),
        ("title_en|title_uk|DeepL uk", "en en uk", "en>uk source reference output"),
        ("Title|Ukrainian", "en gb", "en>uk source reference"),
        ("title_en|title_de", "en en", "en>de source reference"),
        ("title_de|title_fr", "en fr", "de>fr source reference"),
        ("Title|Title DE|Title DE shop", "en de de", "en>de source reference output"),
        ("Title|Title DE website|Title DE marketplace", "en de de", "en>de source output output"),
        ("Title|BE|Vendor BE", "en de de", "en>de source output output"),
        ("Title|Title (fr-CA)", "en gb", "en>fr-CA source reference"),
    ],
)
def test_otherwise_it_stays_a_language(tmp_path, header, kinds, expected):
    assert sets_of(table(tmp_path, header, kinds)) == expected


def test_a_markets_other_parts_follow_its_titles(tmp_path):
    file = table(tmp_path, "Title UK|Description UK|Title CA|Description CA", "en gb fr fr")
    assert sets_of(file, parts=["all"]) == "en>fr-CA source source reference reference"


@pytest.mark.parametrize("title", ["Item name (UK site)", "title_en", "Title", "Headline", "Headline (EN)"])
@pytest.mark.parametrize("systems", ["DeepL|Google", "ES new|ES old"])
@pytest.mark.parametrize("is_marked", [True, False])
@pytest.mark.parametrize(
    "languages",
    [{"target_language": tag} for tag in ("es", "fr", "uk", "en", "none")]
    + [{"source_language": tag} for tag in ("en-GB", "fr", "uk")]
    + [{"source_language": "fr", "target_language": "es"}],
    ids=str,
)
def test_correcting_a_language_keeps_the_title(tmp_path, title, systems, is_marked, languages):
    file = table(tmp_path, f"{title}|{systems}", "en es es")
    roles = dict.fromkeys(systems.split("|") if is_marked else [], ColumnRole.OUTPUT)
    assert read(file)[0].roles[0] == read(file, roles=roles, **languages)[0].roles[0] == ColumnRole.SOURCE


@pytest.mark.parametrize("header", ["Title|DeepL", "title_en|title_de", "Title UK|DeepL", "Headline|DeepL"])
def test_the_language_that_the_titles_column_is_given_is_the_source_language(tmp_path, header):
    reader, _ = read(table(tmp_path, header, "en de"), column_languages={header.split("|")[0]: "fr"})
    assert (reader.source_language, reader.target_language, reader.roles[0]) == ("fr", "de", "source")


@pytest.mark.parametrize("header", ["title_en|title_de", "title_en|Headline"])
def test_the_title_moves_to_a_column_in_the_chosen_source_language(tmp_path, header):
    assert sets_of(table(tmp_path, header, "en de"), source_language="de") == "de>en reference source"


@pytest.mark.parametrize(
    "name",
    [
        *("German (approved by agency)", "Reviewed", "title_de_proofread", "DeepL post-edited", "Human (DE)"),
        *("Official German title", "Gold standard", "Reference translation (agency)", "Approved translation"),
        *("Deutsch (freigegeben)", "Geprüfte Übersetzung", "Titel DE lektoriert", "Offizielle Übersetzung"),
        *("post-edit", "Approved for the web"),
    ],
)
def test_a_translation_that_people_wrote_or_approved_is_the_reference(tmp_path, name):
    file = table(tmp_path, f"Article no.|Listing title (EN)|{name}|Live engine", "sku en de de")
    assert sets_of(file) == "en>de id source reference output"
    assert read(file, roles={name: ColumnRole.OUTPUT})[0].systems == [name, "Live engine"]


@pytest.mark.parametrize(
    "name",
    [
        *("Reference model", "non-approved MT", "Unreviewed", "German (not reviewed)", "To be approved"),
        *("Approved engine", "Reviewed by GPT", "Automatic post-edit", "LLM post-edited", "Gold plan"),
        *("Official API", "Human-like", "Deutsch (nicht freigegeben)", "Ungeprüft", "output: Approved"),
        *("DeepL without post-edit", "MT (to post-edit)", "MT for MTPE", "To proofread", "Needs proofread"),
        *("APE post-edited", "Tower post-edit", "Post", "German (isn't approved)"),
    ],
)
def test_a_system_with_such_a_word_in_its_name_stays_a_system(tmp_path, name):
    assert sets_of(table(tmp_path, f"Title|{name}", "en de")) == "en>de source output"


@pytest.mark.parametrize(
    ("header", "kinds", "expected"),
    [
        ("Title|Translation|Approved|Reviewed FR", "en de yes yes", "en>de source reference field field"),
        ("Title|Translation|German (approved)", "en de de", "en>de source output reference"),
        ("Title|Translation|Official title", "en de gb", "en>de source reference field"),
        ("Title|Target|Reviewed source", "en de gb", "en>de source reference field"),
        ("Title|Translation|Approved by", "en de names", "en>de source reference field"),
        ("Title|Translation|Reviewed", "en de de", "en>de source output reference"),
        ("Title|Official title|DeepL", "en gb de", "en>de source field output"),
        (
            "Title|Description|Title DE (approved)|Description DE (approved)",
            "en gb de de",
            "en>de source source reference reference",
        ),
        (
            "Title|German (approved)|French (approved)",
            "en de fr",
            "en>de source reference ignore; en>fr source ignore reference",
        ),
    ],
)
def test_an_approval_counts_only_for_translations_but_for_all_of_them(tmp_path, header, kinds, expected):
    assert sets_of(table(tmp_path, header, kinds), parts=["all"]) == expected


def test_an_approved_translation_among_more_outputs_is_no_system(tmp_path):
    index = SetIndex(TEXTS["sku"].split("|"), TEXTS["en"].split("|"))
    file = table(tmp_path, "SKU|Title UK|German (approved)|Live engine", "sku en de de")
    assert OutputsFile(file, index, Choices()).roles == ["id", "source", "ignore", "output"]
