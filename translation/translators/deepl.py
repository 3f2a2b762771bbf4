"""DeepL's API, version 2. Its library is not used, since that takes no HTTP client and follows redirects."""

from collections.abc import Sequence

from translation.engines.description import Option
from translation.translators.base import Answers, Kind, Source, TranslatorSetup, answer_to
from translation.translators.language_codes import code_for
from translation.translators.serbian import in_the_right_script

DEFAULT = "default"
PAID, FREE = "https://api.deepl.com", "https://api-free.deepl.com"
_TARGETS = {
    "en": "en-us",
    **dict.fromkeys(("en-uk", "en-001", "en-150"), "en-gb"),
    "es-419": "es-419",
    "pt": "pt-br",  # as for Google and Azure
    "pt-pt": "pt-pt",
    "zh-hans": "zh-hans",
    "zh-hant": "zh-hant",
    "fil": "tl",
}


class DeepL:
    def __init__(self, setup: TranslatorSetup) -> None:
        self.connection = setup.connection
        chosen = {"model_type": setup.model, **setup.settings}
        self.fields = {
            "source_lang": code_for(setup.source_language, {"fil": "tl"}).upper(),
            "target_lang": code_for(setup.target_language, _TARGETS).upper(),
            "show_billed_characters": True,
            "preserve_formatting": True,
            **{name: value for name, value in chosen.items() if value and value != DEFAULT},
        }

    def translate(self, sources: Sequence[Source]) -> Answers:
        body = {"text": [source.text for source in sources], **self.fields}
        if sources[0].is_html:
            body["tag_handling"] = "html"
        if sources[0].is_phrase:
            body["split_sentences"] = "0"
        headers = {"Authorization": f"DeepL-Auth-Key {self.connection.key}"}
        with self.connection.asking("/v2/translate", headers, body) as (reply, _):
            pairs = list(zip(sources, reply["translations"], strict=True))
            billed = sum(one.get("billed_characters", len(source.text)) for source, one in pairs)
            return Answers(
                [answer_to(source, one["text"]) for source, one in pairs],
                {"requests": 1, "characters": billed},
                str(reply["translations"][0].get("model_type_used") or ""),
            )


KIND = Kind(
    name="deepl",
    label="DeepL",
    summary="With a key of its free or its paid API.",
    system_type="online",
    open=lambda setup: in_the_right_script(DeepL(setup), setup),
    model_help="DeepL's model type.",
    default_model=DEFAULT,
    models=(DEFAULT, "quality_optimized", "prefer_quality_optimized", "latency_optimized"),
    options=(
        Option(
            "formality",
            "Formality",
            str,
            DEFAULT,
            "Where the language has it.",
            (DEFAULT, "prefer_more", "prefer_less"),
        ),
        Option("glossary_id", "Glossary", str, None, "The id of one that is stored at DeepL."),
    ),
    usual_address=lambda key: FREE if key.endswith(":fx") else PAID,
    same_addresses={FREE: PAID},
    codes=_TARGETS,
    most_texts=50,
    most_characters=25_000,  # of up to four bytes, in a request of 128 KiB
)
