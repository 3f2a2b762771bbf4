"""What tables of judgments call their columns, the likeliest name first. Case and punctuation are ignored."""

import re


def _with_ids(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}{suffix}" for suffix in (" id", "", " name") for name in names)


def _of_systems(*sides: str) -> tuple[str, ...]:
    nouns = ("system", "sys", "model", "engine", "vendor", "candidate", "option")
    return _with_ids(*(name for side in sides for noun in nouns for name in (noun + side, side + noun)))


ANNOTATOR = (
    "annotator",
    *_with_ids("annotator", "rater", "judge", "evaluator", "worker", "user", "participant", "reviewer"),
    *_with_ids("linguist", "assessor", "grader", "labeller", "labeler", "proofreader", "post editor"),
    *("rated by", "reviewed by", "evaluated by", "annotated by", "prolific pid", "bewerter", "prüfer"),
)
PRODUCT = (
    *("sku", "product id", "asin", "seller sku", "item sku", "sku id", "product code", "product number"),
    *("product no", "article number", "article no", "article id", "artikelnummer", "ean", "gtin", "upc"),
    *("handle", "offer id", "item code"),
)
LISTING = (
    "listing",
    "global seg id",
    *_with_ids("listing", "item", "segment", "seg", "sentence", "sent"),
    *("srcIndex", "src id", "source id", "doc seg id", "item number", "item no", "listing no"),
    *("segment number", "segment no", "line id", "string id", "unit id", "sid", *PRODUCT, "line", "id"),
)
# Which of a product's texts a row is about.
PART = ("part", "field", "content type")
# In a shop's export, these may name the maker of the product instead.
SUPPLIER = _with_ids("provider", "vendor", "anbieter")
SYSTEM = (
    "system",
    *_with_ids("system", "sys", "mt system", "model", "engine", "mt engine", "mt model"),
    *_with_ids("translation engine", "translation system", "mt provider", "mt vendor"),
    *_with_ids("translation provider", "translation vendor"),
    *SUPPLIER,
)
SCORE = (
    *("score", "rating", "value", "raw score", "human score", "human", "judgment", "judgement", "answer"),
    *("raw scr", "bewertung"),
)
RANK = ("rank", "ranking", "rang")
# Matched against `column_key`. Researchers mean a penalty by this name, and translation buyers a quality.
MQM_SCORE = re.compile(r"mqm(avg)?(score)?")
# Without "target", these may as well be the language of the source, or the annotator's.
LANGUAGE = ("language", "locale", "lang")
LANGUAGE_PAIR = ("language pair", "lang pair", "lp", "langs")
SOURCE_LANGUAGE = ("source language", "src lang", "source lang", "source locale")
TARGET_LANGUAGE = ("target language", "trg lang", "tgt lang", "target lang", "target locale")
WINNER = (
    *("winner", "preferred", "preference", "preferred system", "preferred translation", "better"),
    *("better system", "better translation", "best", "best system", "choice", "chosen", "vote"),
)
FIRST_SYSTEM = (*_of_systems("a", "1", "left", "first"), "left", "a")
SECOND_SYSTEM = (*_of_systems("b", "2", "right", "second"), "right", "b")
SEVERITY = ("severity", "error severity", "issue severity", "severity level")
CATEGORY = ("error category", "error type", "issue category", "issue type", "category")
ERROR_COUNT = ("error count", "number of errors", "occurrences", "count")
SPANS = ("esa spans", "error spans")
CRITERION = ("criterion", "criteria", "question", "dimension", "aspect")
DOCUMENT = ("document", "doc", "document id", "doc id", "doc name", "document name")
GROUP = ("group", "annotator group", "rater group", "arm", "condition", "expertise")
SCREEN = ("screen", "screen id", "ranking id")
ITEM_TYPE = ("type", "item type")
SOURCE = ("source", "src", "source text", "src text", "title", "source title", "product title")
REFERENCE = ("reference", "ref", "refA", "reference text")
TRANSLATION = (
    *("translation", "target", "output", "hypothesis", "hyp", "mt", "tgt", "target text", "tgt text"),
    *("mt output", "translated title"),
)

# The header is the row with most of these names. Names that also occur as values, such as "A", are left out.
KNOWN = (
    *(*ANNOTATOR, *LISTING, *SYSTEM, *DOCUMENT, *CRITERION, *SCORE, *RANK),
    *(*SOURCE, *REFERENCE, *TRANSLATION, *SEVERITY, *CATEGORY),
    *("system1Id", "system1rank", "system2Id", "system2rank", "winner"),
)
