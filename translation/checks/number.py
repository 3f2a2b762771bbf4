from collections.abc import Iterator

from translation.checks.base import Check, CheckedPair, Finding
from translation.checks.messages import worded


class Number(Check):
    name, label = "number", "Number"
    summary = "A number is changed, lost, added or wrongly converted."

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        for given, written in pair.quantities.numbers:
            source = [given.whole_span] if given else []
            output = [written.whole_span] if written else []
            if not written:
                message = worded("{text} is missing.", text=pair.source.quote(*source))
            elif not given:
                message = worded("{text} is not in the source.", text=pair.output.quote(*output))
            elif given.digits == written.digits and len(given.values) == len(written.values) == 1:
                message = worded(
                    "{text} means {given} in the source, but {other} means {written} in the translation.",
                    text=pair.source.quote(given.span),
                    given=_plain(*given.values),
                    other=pair.output.quote(written.span),
                    written=_plain(*written.values),
                )
            else:
                message = worded(
                    "{text} became {other}.",
                    text=pair.source.quote(*source),
                    other=pair.output.quote(*output),
                )
            yield self.finding(message, source, output)


def _plain(value: float) -> str:
    return f"{value:.15g}"
