"""Google's Cloud Translation, version 2."""

from collections.abc import Sequence

from translation.translators.base import Answers, Kind, Source, TranslatorSetup, answer_to
from translation.translators.language_codes import code_for
from translation.translators.serbian import in_the_right_script

USUAL_MODEL = "nmt"
_CODES = {
    "zh-hans": "zh-CN",
    "zh-hant": "zh-TW",
    "pt-pt": "pt-PT",
    "fr-ca": "fr-CA",
    "nb": "no",
    "fil": "tl",
    "ms-arab": "ms-Arab",
    "pa-arab": "pa-Arab",
}


class Google:
    def __init__(self, setup: TranslatorSetup) -> None:
        self.connection = setup.connection
        self.fields = {
            "source": code_for(setup.source_language, _CODES),
            "target": code_for(setup.target_language, _CODES),
            **({} if setup.model == USUAL_MODEL else {"model": setup.model}),
        }

    def translate(self, sources: Sequence[Source]) -> Answers:
        texts = [source.text for source in sources]
        # Its default is HTML, which would turn apostrophes into entities and lose line breaks.
        body = {"q": texts, "format": "html" if sources[0].is_html else "text", **self.fields}
        headers = {"X-goog-api-key": self.connection.key}
        with self.connection.asking("/language/translate/v2", headers, body) as (reply, _):
            pairs = zip(sources, reply["data"]["translations"], strict=True)
            answers = [answer_to(source, one["translatedText"]) for source, one in pairs]
        return Answers(answers, {"requests": 1, "characters": sum(map(len, texts))})


KIND = Kind(
    name="google",
    label="Google Translate",
    summary="With an API key for Cloud Translation.",
    system_type="online",
    open=lambda setup: in_the_right_script(Google(setup), setup),
    model_help=f"{USUAL_MODEL}, or the full name of another model.",
    default_model=USUAL_MODEL,
    usual_address=lambda key: "https://translation.googleapis.com",
    codes=_CODES,
    most_texts=128,
    most_characters=5_000,  # as Google advises
)
