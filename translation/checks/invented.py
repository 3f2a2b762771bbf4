import re
from collections.abc import Iterator

from core.languages import UNSPACED
from translation import metrics
from translation.checks.base import Check, CheckedPair, Finding, RunContext
from translation.checks.messages import worded
from translation.checks.reading.words import TextSpan, quoted
from translation.metrics.invented import invented_words, vocabulary

_LETTER = rf"[^\W_{UNSPACED}]"


class Invented(Check):
    name, label = "invented", "Invented word"
    summary = "A word is in no source, reference or training text."

    @classmethod
    def applies(cls, settings: RunContext) -> bool:
        return settings.vocabulary is not None

    def __init__(self, settings: RunContext) -> None:
        super().__init__(settings)
        self.splitting = metrics.Settings(language=settings.target_language)

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        unknown = invented_words([pair.output.prose], self.settings.vocabulary or set(), self.splitting)
        own = vocabulary([pair.source.prose], self.splitting) if unknown else set()
        for word in (each.word for each in unknown if each.word.casefold() not in own):
            pattern = re.escape(word)
            if re.match(_LETTER, word):
                pattern = f"(?<!{_LETTER}){pattern}(?!{_LETTER})"
            places = [
                TextSpan(*found.span()) for found in re.finditer(pattern, pair.output.prose, re.IGNORECASE)
            ]
            message = worded("{text} is in no source, reference or training text.", text=quoted(word))
            yield self.finding(message, [], places or [TextSpan(0, len(pair.output.visible))])
