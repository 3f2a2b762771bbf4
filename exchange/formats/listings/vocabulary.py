"""What people call their columns, mostly in English and German, and what a column's name says about it."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from exchange.formats.listings.languages import ALL_CODES, CODES, REGIONS, normalised
from exchange.formats.listings.shops import SHOPS
from exchange.formats.table import column_key

_names = str.split

# Each list is in order of preference, and spelled as `column_key` spells.
SOURCES = _names(
    "source sourcetitle sourcetext sourcesentence sourcesegment src srctext quelle quelltext ausgangstext "
    "original originaltitle originaltitel originaltext"
)
_TITLE_WORDS = {
    "fr": "titre titreduproduit", "it": "titolo titoloprodotto titolodelprodotto",
    "es pt": "título titulo títulodelproducto títulodoproduto", "pl": "tytuł tytul", "cs": "název",
    "tr": "başlık", "ru uk": "заголовок название назва", "ja": "タイトル 商品名", "zh": "标题 標題",
    "ko": "제목",
}  # fmt: skip
# Each with the languages that it may be from.
FOREIGN_TITLES = {word: _names(tags) for tags, words in _TITLE_WORDS.items() for word in _names(words)}
TITLES = _names(
    "title titel producttitle listingtitle itemtitle produkttitel artikeltitel angebotstitel name "
    "productname itemname produktname artikelname artikelbezeichnung bezeichnung text sentence satz segment "
    "query caption"
)
TITLES += list(FOREIGN_TITLES)
GERMAN_TITLES = _names(
    "titel produkttitel artikeltitel angebotstitel produktname artikelname artikelbezeichnung bezeichnung"
)
FOREIGN_DESCRIPTIONS = _names(
    "descripción descripcion descrizione descrição descricao descriptif beschrijving omschrijving opis popis "
    "beskrivning beskrivelse kuvaus leírás descriere açıklama описание опис περιγραφή "
    "説明 商品説明 描述 商品描述 설명"
)
REFERENCES = _names(
    "reference ref references refs referenz referenzen referencetranslation referencetitle "
    "referenzübersetzung gold human humantranslation"
)
# These may be a person's or a system's. A table's only such column is taken as the reference.
TRANSLATIONS = _names(
    "target targettitle targettext tgt trg ziel zieltext translation translatedtitle übersetzung uebersetzung"
)
OUTPUTS = _names(
    "output outputs hyp hypothesis mt mtoutput system systemoutput sys machinetranslation prediction ausgabe"
)
# A column with one of these words in its name holds a system's outputs, if it also looks like the titles.
ENGINE_WORDS = _names(
    "mt nmt smt llm hyp hypothesis translation übersetzung baseline deepl gpt chatgpt openai claude "
    "gemini gemma llama mistral qwen nllb marian moses systran modernmt translate translator "
    "pbsmt nmtt nmtm"
)
# These name a system only as the whole name: "Google title" is a column of a shop.
ENGINE_MAKERS = _names("google microsoft bing azure yandex engine")
# With one of these in its name, a column of translations is a reference, unless the name takes it back.
_APPROVED = re.compile(
    r"\b(approved|reviewed|proof ?read|signed off|postedit(ed|iert\w*)|mtpe"
    r"|(freigegeben|gepr(ü|ue)ft|lektoriert|abgenommen|genehmigt|korrekturgelesen)(e[mnrs]?)?)\b"
)
# These take it back only if they come before it: "To proofread", but "Approved for the web".
_STILL_TO_DO = _names("to for need needs without isn zu zum zur für")
_NOT_APPROVED = _names(
    "not non un no never pre before tobe pending awaiting partly nicht noch ohne vor raw auto automatic ape "
    "automatically automatisch ai ki machine maschinell model modell engine system vendor output"
)
# These count only beside `_PLAIN_WORDS`: "Reference model", "Gold plan" and "Official API" are systems.
_HUMAN_WORDS = _names(
    "human humanübersetzung mensch menschlich menschliche gold goldstandard official offiziell offizielle "
    "reference ref referenz referenzübersetzung postedit"
)
_PLAIN_WORDS = _names(
    "translation translated translator übersetzung übersetzt übersetzer standard version final written "
    "by from von agency agentur item product listing description beschreibung"
)
LANGUAGES = _names("language lang locale languagecode langcode sprache")
STORE_VIEWS = ("store_view_code", "_store")
PART_COLUMNS = ("part", "field", "feld")
SOURCE_LANGUAGES = _names("srclang sourcelang sourcelanguage sourcelocale quellsprache ausgangssprache")
TARGET_LANGUAGES = _names("tgtlang trglang targetlang targetlanguage targetlocale zielsprache")
LANGUAGE_PAIRS = _names("lp langs langpair languagepair sprachpaar")
SYSTEMS = _names("system systemname systemid sys engine model")  # a column that names each row's system
IDS = _names(
    "id listingid itemid itemnumber itemno productid sku artikelnummer artikelnr artnr segmentid segid "
    "sentenceid asin handle key listing item segment nummer nr no number ean "
    "sellersku itemsku productcode itemcode offerid articlenumber articleno artno productnumber productno"
)
PICTURES = _names(
    "picture image photo pictures images photos img pic bild bilder foto fotos imagefile imagename imageurl "
    "imagepath imagelink imagesrc imagefilename picturefile picturename pictureurl picurl photourl baseimage "
    "bilddatei bildname bildurl produktbild artikelbild"
)
DOCUMENTS = _names("document documentid doc docid dokument dokumentid")
# A column with one of these words in its name is about the listing, and is no translation of it.
FIELD_WORDS = _names(
    "description beschreibung kurzbeschreibung body category categories kategorie kategorien tags "
    "keywords slug url link seo subtitle untertitel comment comments kommentar note notes notiz "
    "bemerkung anmerkung details attributes price preis bullet features summary supplier lieferant "
    "metatitle metatitel alttext alttexts kurztext langtext merkmale eigenschaften hinweis suchbegriffe"
)
# These name fields too, but also systems: "Vendor A", "Meta NLLB", "in-domain", "Option 2".
DOUBTFUL_WORDS = _names(
    "brand marke hersteller manufacturer vendor seller color colour farbe material type typ meta alt "
    "label value option date datum domain condition zustand context"
)

_TEXTS = [*SOURCES, *TITLES, *REFERENCES, *TRANSLATIONS]
# The header is the row with most of these names.
KNOWN = [
    *_TEXTS,
    *OUTPUTS,
    *IDS,
    *PICTURES,
    *DOCUMENTS,
    *_names("identification defaultcontent translatedcontent field missing"),
    *SOURCE_LANGUAGES,
    *TARGET_LANGUAGES,
    *(column_key(name) for shop in SHOPS for name in shop.names),
    *(pair for a in ["", *SOURCES[:1], *TITLES] for b in CODES for pair in (a + b, b + a)),
]

# A column can also state its role, as those of our own exports do: `output: DeepL`, `field: colour`.
GAPS = "missing"  # the role of a column that marks the listings for which a run has no output
STATED_ROLE = re.compile(rf"(output|field|{GAPS}): *(?=\S)", re.IGNORECASE)

_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def with_role(role: str, name: str) -> str:
    return f"{role}: {name}"


def without_role(name: str) -> str:
    return name[stated.end() :] if (stated := STATED_ROLE.match(name)) else name


@dataclass(frozen=True)
class ColumnName:
    """`Title (en-US)` has the base `title` and the language `en`; `ref_2` has the base `ref` and a number."""

    words: tuple[str, ...]
    base: str
    language: str
    numbered: bool
    region: str = ""

    @classmethod
    def parse(cls, name: str, codes: dict[str, str]) -> "ColumnName":
        words = _WORD.findall(_CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).casefold())
        if len(words) > 1 and words[0] in _TEXTS and words[1] in ALL_CODES - {"id", "no"}:
            codes = {words[1]: words[1]} | codes
        at = next((at for at, word in enumerate(words) if word in codes), None)
        language, region = "" if at is None else codes[words[at]], ""
        if at is not None and (after := "".join(words[at + 1 : at + 2])):
            is_written_as_tag = len(after) == 2 and re.search(f"{words[at]}[-_]{after.upper()}", name)
            region = after if after in REGIONS or after == language or is_written_as_tag else ""
        rest = [word for word in words if not (language and (word in codes or word in {*REGIONS, region}))]
        numbered = len(rest) > 1 and (rest[-1].isdigit() or len(rest[-1]) == 1)
        return cls(tuple(words), "".join(rest[:-1] if numbered else rest), language, numbered, region)

    @property
    def tag(self) -> str:
        region = "gb" if self.region == "uk" else self.region
        return normalised(f"{self.language}-{region}") if region else self.language

    @property
    def names_an_engine(self) -> bool:
        words = {*self.words, *map("".join, pairwise(self.words)), self.base}  # DeepL is split in two
        return self.base in ENGINE_MAKERS or not words.isdisjoint(ENGINE_WORDS)

    @property
    def names_people(self) -> bool:
        """Whether it says that people wrote or approved the texts."""
        plain = {*_PLAIN_WORDS, *TITLES, *CODES, *REGIONS, self.language, self.region}
        name = " ".join(self.words).replace("post edit", "postedit")
        words = [word for word in name.split() if word not in plain and not word.isdigit()]
        if not (approval := _APPROVED.search(name)):
            return bool(words) and set(words) <= set(_HUMAN_WORDS)
        if not set(name[: approval.start()].split()).isdisjoint(_STILL_TO_DO):
            return False
        # People post-edit what DeepL wrote, but "approved MT" may be the engine that was approved.
        is_edited = approval[0].startswith(("post", "mtpe"))
        engines = set(ENGINE_WORDS + ENGINE_MAKERS) - (
            {"mt", "nmt", "deepl", "google"} if is_edited else set()
        )
        return {*words, *map("".join, pairwise(self.words))}.isdisjoint({*engines, *_NOT_APPROVED})

    @property
    def names_a_field(self) -> bool:
        if self.words[-1:] in (("by",), ("von",), ("durch",)):  # "Approved by" holds people's names
            return True
        return not {*self.words, *map("".join, pairwise(self.words))}.isdisjoint(FIELD_WORDS)

    @property
    def may_name_a_field(self) -> bool:
        return not set(self.words).isdisjoint(DOUBTFUL_WORDS)
