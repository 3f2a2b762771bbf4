import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from core.markup import is_html, visible_text
from translation.checks.base import Check, CheckedPair, Finding
from translation.checks.messages import worded
from translation.checks.reading.codes import CODE, may_have_codes
from translation.checks.reading.words import CheckedText, TextSpan, quoted

MOST_PLACES = 3  # of one tag: placing a tag in the visible text means parsing all that precedes it
_NAME = re.compile(r"</?([\w:-]+)")
# Attributes such as alt and title are there to be translated.
_FIXED_ATTRIBUTE = re.compile(
    r"""\s(href|src|id|class|style)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I
)

MarkupCodes = dict[str, list[re.Match[str]]]


class Markup(Check):
    name, label = "markup", "Markup"
    summary = "A tag or a placeholder is lost, added, changed or out of order."

    def findings(self, pair: CheckedPair) -> Iterator[Finding]:
        source, output = (text.html or text.visible for text in (pair.source, pair.output))
        if not may_have_codes(source) and not may_have_codes(output):
            return
        given, written = _codes(source), _codes(output)
        differing = _differing(given, written)
        for code in differing:
            wanted, found = given.get(code, []), written.get(code, [])
            if not found:
                message = worded("{text} is missing.", text=quoted(code))
            elif not wanted:
                message = worded("{text} is not in the source.", text=quoted(code))
            else:
                message = worded(
                    "{text}: {found} in the translation, but {wanted} in the source.",
                    text=quoted(code),
                    found=f"{len(found):,}",
                    wanted=f"{len(wanted):,}",
                )
            yield self.finding(message, _places(pair.source, wanted), _places(pair.output, found))
        if not differing and (tag := _misplaced(written)) and not _misplaced(given):
            message = worded("{text} is out of order.", text=quoted(tag[0]))
            yield self.finding(message, [], _places(pair.output, [tag]))


def _codes(written: str) -> MarkupCodes:
    """Each code's places, under a spelling that leaves out what may differ."""
    found = defaultdict(list)
    for code in CODE.finditer(written):
        if not code["tag"]:
            # Numbering lets a translation put %s and %d in another order.
            found[re.sub(r"\s|(?<=%)\d\$", "", code[0])].append(code)
        elif _is_tag(code[0], written):
            attributes = sorted(
                f' {name.lower()}="{"".join(value).replace("&amp;", "&")}"'
                for name, *value in _FIXED_ATTRIBUTE.findall(code[0])
            )
            found[f"{'</' if code[0][1] == '/' else '<'}{_name(code[0])}{''.join(attributes)}>"].append(code)
    return found


def _differing(given: MarkupCodes, written: MarkupCodes) -> list[str]:
    """An element that is lost or added whole is one error, which its opening tag stands for."""
    surplus = {code: len(written.get(code, ())) - len(given.get(code, ())) for code in given | written}
    with_their_elements = Counter[str]()
    for code, more in surplus.items():
        if _NAME.match(code) and code[1] != "/":
            with_their_elements[f"</{_name(code)}>"] += more
    return [code for code, more in surplus.items() if more and more != with_their_elements[code]]


def _name(tag: str) -> str:
    return _NAME.findall(tag)[0].lower()


def _is_tag(tag: str, written: str) -> bool:
    """`<NEW>` in a title is a word to translate."""
    return "/" in tag or "=" in tag or is_html(tag) or f"</{_name(tag)}>" in written.lower()


def _misplaced(codes: MarkupCodes) -> re.Match[str] | None:
    """The first closing tag that does not close the tag opened last."""
    tags = sorted((code for own in codes.values() for code in own if code["tag"]), key=re.Match.start)
    paired = {_name(tag[0]) for tag in tags if tag[0][1] == "/"}
    opened: list[str] = []
    for tag in tags:
        if (name := _name(tag[0])) not in paired or tag[0].endswith("/>"):
            continue
        if tag[0][1] != "/":
            opened.append(name)
        elif not opened or opened.pop() != name:
            return tag
    return None


def _places(text: CheckedText, codes: list[re.Match[str]]) -> list[TextSpan]:
    """A tag that is stored apart is shown by the word that it opens or closes."""
    if not text.html:
        return [TextSpan(*code.span()) for code in codes]
    places = []
    words = [TextSpan(*word.span()) for word in re.finditer(r"\S+", text.visible)]
    for code in codes[:MOST_PLACES]:
        at = len(visible_text(text.html[: code.start()]))
        if not code["tag"] and (start := text.visible.find(code[0], at)) >= 0:
            places.append(TextSpan(start, start + len(code[0])))
        elif code[0][1] == "/":
            places += [word for word in words if word.start < at][-1:]
        else:
            places += [word for word in words if word.end > at][:1] or words[-1:]
    return list(dict.fromkeys(places))
