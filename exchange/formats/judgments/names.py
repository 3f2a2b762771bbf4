"""The names under which tables hold each thing, the likeliest first. Case and punctuation do not matter."""


def _with_ids(*names: str) -> tuple[str, ...]:
    return tuple(f"{name}{suffix}" for suffix in (" id", "", " name") for name in names)


ANNOTATOR = (
    "annotator",
    *_with_ids("annotator", "rater", "judge", "evaluator", "worker", "user", "participant", "reviewer"),
)
LISTING = (
    "listing",
    "global seg id",
    *_with_ids("listing", "item", "segment", "seg", "sentence", "sent"),
    *("srcIndex", "src id", "source id", "doc seg id", "item number", "sku", "line", "id"),
)
SYSTEM = ("system", *_with_ids("system", "sys", "mt system", "model", "engine"))
DOCUMENT = ("document", "doc", "document id", "doc id", "doc name")
CRITERION = ("criterion", "criteria", "question", "dimension", "aspect")
SCORE = ("score", "rating", "value", "raw score", "human score", "human", "judgment", "judgement", "answer")
RANK = ("rank", "ranking")
GROUP = ("group", "annotator group", "rater group", "arm", "condition", "expertise")
SCREEN = ("screen", "screen id", "ranking id")
ITEM_TYPE = ("type", "item type")
LANGUAGE_PAIR = ("language pair", "lang pair", "lp")
SOURCE_LANGUAGE = ("source language", "src lang", "source lang")
TARGET_LANGUAGE = ("target language", "trg lang", "tgt lang", "target lang")
SOURCE = ("source", "src", "source text", "title")
REFERENCE = ("reference", "ref", "refA", "reference text")
TRANSLATION = ("translation", "target", "output", "hypothesis", "hyp", "mt", "tgt", "target text")

KNOWN = (
    *(*ANNOTATOR, *LISTING, *SYSTEM, *DOCUMENT, *CRITERION, *SCORE, *RANK, *SOURCE, *REFERENCE, *TRANSLATION),
    *("system1Id", "system1rank", "system2Id", "system2rank", "category", "severity"),
)
