import re
from collections.abc import Iterator

from translation.checks.base import Check, CheckedPair, Finding
from translation.checks.messages import worded
from translation.checks.reading.words import CheckedText, TextSpan

LONGEST_PHRASE = 30  # words
SHORTEST_DOUBLED = 5  # letters: "die die" and "nous nous" are right
_STUTTER = re.compile(r"([^\W\d]{1,12}?)\1{4,}")
LONG_WORD = 20


class Repetition(Check):
    name, label = "repetition", "Repetition"
    summary = "A word or a phrase stands several times in a row, more often than any does in the source."

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        words = pair.output.words
        if len(pair.output.distinct) == len(words) and max(map(len, words)) < LONG_WORD:
            return
        repeats = list(_repeats(pair.output))
        allowed = max((times for *_, times in _repeats(pair.source)), default=1) if repeats else 1
        for phrase, whole, times in repeats:
            is_slight = times == 2 and _may_be_meant(pair.output, phrase, whole)
            if times > allowed and not is_slight:
                message = worded(
                    "{text} appears {times} times in a row.",
                    text=pair.output.quote(phrase),
                    times=f"{times:,}",
                )
                yield self.finding(message, [], [whole])


def _may_be_meant(text: CheckedText, phrase: TextSpan, whole: TextSpan) -> bool:
    """A short word twice, or one on each side of a comma."""
    said = text.lowered[phrase.start : phrase.end]
    is_parted = bool(text.lowered[phrase.end : whole.end - len(said)].strip())
    return len(said) < SHORTEST_DOUBLED or (is_parted and len(said.split()) < 3)


def _repeats(text: CheckedText) -> Iterator[tuple[TextSpan, TextSpan, int]]:
    """Each repeated phrase, all its repeats together, and their number."""
    words = text.words
    if words and max(map(len, words)) >= LONG_WORD:
        for found in _STUTTER.finditer(text.lowered):
            yield TextSpan(*found.span(1)), TextSpan(*found.span()), len(found[0]) // len(found[1])
    last: dict[str, int] = {}
    end = 0
    for at, word in enumerate(words):
        first = last.get(word, -1)
        last[word] = at
        length = at - first
        if first < end or length > LONGEST_PHRASE or words[first:at] != words[at : at + length]:
            continue
        phrase, times = words[first:at], 2
        while words[first + times * length : first + (times + 1) * length] == phrase:
            times += 1
        if any(each.isalpha() and each != "x" for each in phrase):  # 10 x 10 x 10 is a size
            end = first + times * length
            yield text.span(first, length), text.span(first, times * length), times
