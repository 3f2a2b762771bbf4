"""The names under which tables hold each thing, the likeliest first. Case and punctuation do not matter."""

import re

from exchange.formats.judgments.roles import JudgmentRole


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
    "handle",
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
SUPPLIER = _with_ids("provider", "vendor")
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
RANK = ("rank", "ranking")
# It matches column keys. In research this is a penalty, and among translation buyers a quality.
MQM_SCORE = re.compile(r"mqm(avg)?(score)?")
# Without "target", these may as well be the language of the source, or the annotator's.
LANGUAGE = ("language", "locale", "lang")

BY_ROLE = {
    JudgmentRole.ANNOTATOR: ANNOTATOR,
    JudgmentRole.LISTING: LISTING,
    JudgmentRole.SYSTEM: SYSTEM,
    JudgmentRole.SCORE: SCORE,
    JudgmentRole.RANK: RANK,
    JudgmentRole.WINNER: (
        *("winner", "preferred", "preference", "preferred system", "preferred translation", "better"),
        *("better system", "better translation", "best", "best system", "choice", "chosen", "vote"),
    ),
    JudgmentRole.FIRST_SYSTEM: (*_of_systems("a", "1", "left", "first"), "left", "a"),
    JudgmentRole.SECOND_SYSTEM: (*_of_systems("b", "2", "right", "second"), "right", "b"),
    JudgmentRole.SEVERITY: ("severity", "error severity", "issue severity", "severity level"),
    JudgmentRole.CATEGORY: ("error category", "error type", "issue category", "issue type", "category"),
    JudgmentRole.ERROR_COUNT: ("error count", "number of errors", "occurrences", "count"),
    JudgmentRole.SPANS: ("esa spans", "error spans"),
    JudgmentRole.CRITERION: ("criterion", "criteria", "question", "dimension", "aspect"),
    JudgmentRole.DOCUMENT: ("document", "doc", "document id", "doc id", "doc name", "document name"),
    JudgmentRole.GROUP: ("group", "annotator group", "rater group", "arm", "condition", "expertise"),
    JudgmentRole.SCREEN: ("screen", "screen id", "ranking id"),
    JudgmentRole.ITEM_TYPE: ("type", "item type"),
    JudgmentRole.SOURCE: (
        "source",
        "src",
        "source text",
        "src text",
        "title",
        "source title",
        "product title",
    ),
    JudgmentRole.REFERENCE: ("reference", "ref", "refA", "reference text"),
    JudgmentRole.TRANSLATION: (
        *("translation", "target", "output", "hypothesis", "hyp", "mt", "tgt", "target text", "tgt text"),
        *("mt output", "translated title"),
    ),
    JudgmentRole.LANGUAGE_PAIR: ("language pair", "lang pair", "lp", "langs"),
    JudgmentRole.SOURCE_LANGUAGE: ("source language", "src lang", "source lang", "source locale"),
    JudgmentRole.TARGET_LANGUAGE: ("target language", "trg lang", "tgt lang", "target lang", "target locale"),
}

# The evidence for which row is the header. Names that cells hold too, such as "A" or "left", are none.
_TELLING = (
    *(
        JudgmentRole.ANNOTATOR,
        JudgmentRole.LISTING,
        JudgmentRole.SYSTEM,
        JudgmentRole.DOCUMENT,
        JudgmentRole.CRITERION,
        JudgmentRole.SCORE,
        JudgmentRole.RANK,
    ),
    *(
        JudgmentRole.SOURCE,
        JudgmentRole.REFERENCE,
        JudgmentRole.TRANSLATION,
        JudgmentRole.SEVERITY,
        JudgmentRole.CATEGORY,
    ),
)
KNOWN = (
    *(name for role in _TELLING for name in BY_ROLE[role]),
    *("system1Id", "system1rank", "system2Id", "system2rank", "winner"),
)
