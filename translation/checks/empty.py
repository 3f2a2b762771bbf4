from collections.abc import Iterator

from translation.checks.base import Check, CheckedPair, Finding
from translation.checks.messages import worded
from translation.checks.reading.words import TextSpan


class Empty(Check):
    name, label = "empty", "Empty"
    summary = "The source has text, and the output has none."
    reads_empty_outputs = True

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        is_blank = not pair.output.visible.strip()
        if not pair.output.words and (pair.source.words or (is_blank and pair.source.visible.strip())):
            message = (
                worded("The translation is empty.") if is_blank else worded("The translation has no words.")
            )
            yield self.finding(message, [TextSpan(0, len(pair.source.visible))])
