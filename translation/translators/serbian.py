"""Serbian in Latin letters, from a translator that writes only Cyrillic. The two match letter for letter."""

import re
from collections.abc import Sequence
from dataclasses import replace

from translation.translators.base import Answers, OpenTranslator, Source, TranslatorSetup
from translation.translators.language_codes import SERBIAN_LATIN, unusual_script

_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š"
_LETTERS = dict(zip("абвгдђежзијклљмнњопрстћуфхцчџш", _LATIN.split(), strict=True))


def in_the_right_script(translator: OpenTranslator, setup: TranslatorSetup) -> OpenTranslator:
    return InLatin(translator) if unusual_script(setup.target_language) == SERBIAN_LATIN else translator


def in_latin(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        # A capital that becomes two letters is Lj, but LJ in a word of capitals.
        capital = str.upper if found[0].isupper() else str.title
        return "".join(
            capital(_LETTERS[letter.lower()]) if letter.isupper() else _LETTERS[letter] for letter in found[0]
        )

    return re.sub(f"[{''.join(_LETTERS)}{''.join(_LETTERS).upper()}]+", word, text)


class InLatin:
    def __init__(self, translator: OpenTranslator) -> None:
        self.translator = translator

    def translate(self, sources: Sequence[Source]) -> Answers:
        answers = self.translator.translate(sources)
        return replace(answers, each=[replace(one, text=in_latin(one.text)) for one in answers.each])
