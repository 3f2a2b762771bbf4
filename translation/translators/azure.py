"""Azure's Translator, version 3.0."""

from collections.abc import Sequence
from urllib.parse import urlencode, urlsplit

from translation.translators.base import Answers, Kind, Source, TranslatorSetup, answer_to
from translation.translators.language_codes import code_for

USUAL_CATEGORY = "general"
_CODES = {
    "zh-hans": "zh-Hans",
    "zh-hant": "zh-Hant",
    "pt-pt": "pt-pt",
    "fr-ca": "fr-ca",
    "sr": "sr-Cyrl",
    "sr-latn": "sr-Latn",
    "mn": "mn-Cyrl",
    "mn-mong": "mn-Mong",
    "iu-latn": "iu-Latn",
    "fa-af": "prs",
    "hmn": "mww",
    # Its `ku` is Central Kurdish, in Arabic letters.
    "ckb": "ku",
    "ku": "kmr",
}


class Azure:
    def __init__(self, setup: TranslatorSetup) -> None:
        self.connection = connection = setup.connection
        # A resource's own endpoint has Translator below this path.
        is_own = ".cognitiveservices." in str(urlsplit(connection.address).hostname)
        self.path = "/translator/text/v3.0/translate" if is_own else "/translate"
        self.headers = {"Ocp-Apim-Subscription-Key": connection.key}
        if connection.region:
            self.headers["Ocp-Apim-Subscription-Region"] = connection.region
        self.fields = {
            "api-version": "3.0",
            "from": code_for(setup.source_language, _CODES),
            "to": code_for(setup.target_language, _CODES),
            **({} if setup.model == USUAL_CATEGORY else {"category": setup.model}),
        }

    def translate(self, sources: Sequence[Source]) -> Answers:
        query = urlencode({**self.fields, "textType": "html" if sources[0].is_html else "plain"})
        body = [{"Text": source.text} for source in sources]
        with self.connection.asking(f"{self.path}?{query}", self.headers, body) as (reply, headers):
            pairs = zip(sources, reply, strict=True)
            answers = [answer_to(source, one["translations"][0]["text"]) for source, one in pairs]
            metered = int(headers.get("x-metered-usage") or sum(len(source.text) for source in sources))
        return Answers(answers, {"requests": 1, "characters": metered})


KIND = Kind(
    name="azure",
    label="Azure Translator",
    summary="With a resource's key and region.",
    system_type="online",
    open=Azure,
    model_help=f"{USUAL_CATEGORY}, or the category id of a custom model.",
    default_model=USUAL_CATEGORY,
    usual_address=lambda key: "https://api.cognitive.microsofttranslator.com",
    codes=_CODES,
    most_texts=1_000,
    most_characters=8_000,  # so that four at once stay within the free tier's minute
)
