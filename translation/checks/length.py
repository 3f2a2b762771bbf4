import re
from collections.abc import Iterator

from core.parts import TITLE
from translation.checks.base import Check, CheckedPair, Finding, RunContext
from translation.checks.messages import worded
from translation.checks.reading.words import TextSpan

EBAY_TITLE = 80
_PROSE = re.compile(r"""[.!?…:;。！？]["'”“’»)\s]*$|</\w+>|\n""")


class Length(Check):
    name, label = "length", "Length"
    summary = "A title is longer than the limit."

    @classmethod
    def applies(cls, settings: RunContext) -> bool:
        return settings.length_limit != 0

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        limit, length = self.settings.length_limit or EBAY_TITLE, len(pair.output.visible.rstrip())
        if length <= limit or pair.part not in ("", TITLE):
            return
        source = pair.source.visible.strip()
        # A source that is longer than eBay allows is evidently not meant for eBay.
        if self.settings.length_limit is None and (
            len(source) > limit or (not pair.part and _PROSE.search(source))
        ):
            return
        message = worded(
            "It has {length} characters; the limit is {limit}.", length=f"{length:,}", limit=f"{limit:,}"
        )
        yield self.finding(message, [], [TextSpan(limit, length)])
