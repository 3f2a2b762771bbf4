"""A description's HTML: the text that a buyer sees, and the formatting that is safe to show with it.

Pages build their elements from an outline, never from the markup. Its texts join to the visible text, so an
offset into that text means the same to metrics, differences and error spans.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from html import escape, unescape
from typing import NamedTuple

import nh3

from core.differences import Piece

INLINE = {"b", "strong", "i", "em", "u", "s", "sub", "sup", "small", "code"}
BLOCKS = {"p", "div", "br", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "table", "caption", "tr"}
CELLS = {"td", "th"}
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# Other tags that are kept, and what each is shown as. A heading would enter the page's own outline.
SHOWN_AS = {
    **dict.fromkeys(("section", "article", "header", "footer", "aside", "main", "nav", "center"), "div"),
    **dict.fromkeys(("figure", "figcaption", "address", "details", "summary", "form", "pre", "hr"), "div"),
    **dict.fromkeys(HEADINGS, "h"),
    **dict.fromkeys(("del", "strike"), "s"),
}
UNSEEN = {"script", "style", "title", "template", "iframe", "object", "noembed", "noframes", "svg", "math"}
UNSEEN |= {"select", "textarea", "noscript"}
DEEPEST, WIDEST_CELL = 30, 50
# A parser's work can grow with the square of the tags, so more than these are cleaned piece by piece.
TAGS_AT_ONCE = 4000

_KEPT = INLINE | BLOCKS | CELLS | SHOWN_AS.keys()
_OTHERS = {"a", "img", "span", "font", "html", "head", "body", "meta", "link", "input", "button", "tbody"}
_HTML = re.compile(
    rf"</?(?:{'|'.join(_KEPT | UNSEEN | _OTHERS)})(?:\s[^<>]*+)?/?>|<!--|&(?:#\d+|#x[\da-f]+|\w+);", re.I
)
_LINE_TAG = re.compile(rf"<(?:{'|'.join(BLOCKS | HEADINGS)})\b", re.I)
# A parser opens unclosed tags of these kinds again in every paragraph, but at most three that are alike.
_REOPENED = re.compile(r"<(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/])", re.I)
_PIECE = re.compile(rf"(?:<?[^<]*+){{1,{TAGS_AT_ONCE}}}")
_TOKEN = re.compile(r"<(/?)(\w+)([^>]*)>|([^<]+)")
_SPAN = re.compile(r'(colspan|rowspan)="([1-9]\d?)"')
_cleaner = nh3.Cleaner(
    tags=_KEPT,
    clean_content_tags=UNSEEN,
    attributes={"*": set(), "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    attribute_filter=lambda tag, name, value: value if value.isdecimal() else None,
)


class Element(NamedTuple):
    tag: str  # of INLINE, BLOCKS or CELLS; "h" for a heading; "mark" for words that differ
    children: list["Element | str"]
    attributes: dict[str, int]


Outline = list[Element | str]


def is_html(text: str) -> bool:
    """Whether it has a tag or an entity that HTML knows. `<NEW>` and `R&D;` are neither."""
    return any(found[0][0] == "<" or unescape(found[0]) != found[0] for found in _HTML.finditer(text))


def visible_text(html: str) -> str:
    """A line for each paragraph, item or table row."""
    return "".join(texts_of(outline(html)))


def texts_of(nodes: Outline) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield from texts_of(node.children)


def cleaned(html: str) -> str:
    """Well-formed, with only the tags that an outline keeps."""
    # The attributes of `_REOPENED` tags move to a tag that is dropped. All of a kind are then alike, which
    # limits how many the parser opens again.
    alike = _REOPENED.sub(r"<\1><wbr ", html)
    clean = "".join(map(_cleaner.clean, _PIECE.findall(alike)))
    # WooCommerce, for one, stores paragraphs as plain lines.
    return clean if _LINE_TAG.search(html) else clean.replace("\n", "<br>")


def outline(html: str) -> Outline:
    root: Outline = []
    open_elements = [root]
    # White space counts only once more text follows. It is then put back where it stood.
    gap: tuple[Outline, int] | None = None
    separator, has_text = "", False

    def separate(kind: str) -> None:
        nonlocal gap, separator
        if has_text:
            gap = gap or (open_elements[-1], len(open_elements[-1]))
            separator = "\n" if "\n" in (kind, separator) else kind

    for closes, tag, attributes, written in _TOKEN.findall(cleaned(html)):
        if written:
            text = unicodedata.normalize("NFC", unescape(written))
            if text[0].isspace():
                separate(" ")
            if words := text.split():
                if gap:
                    gap[0].insert(gap[1], separator)
                open_elements[-1].append(" ".join(words))
                gap, separator, has_text = None, "", True
                if text[-1].isspace():
                    separate(" ")
            continue
        shown = SHOWN_AS.get(tag, tag)
        if shown not in INLINE:
            separate(" " if shown in CELLS else "\n")
        if closes:
            open_elements.pop()
            continue
        children = open_elements[-1]
        if len(open_elements) <= DEEPEST:
            spans = {name: min(int(size), WIDEST_CELL) for name, size in _SPAN.findall(attributes)}
            open_elements[-1].append(Element(shown, children := [], spans))
        if tag not in ("br", "hr"):
            open_elements.append(children)
    return root


def with_marks(nodes: Outline, pieces: Iterable[Piece]) -> Outline:
    """The outline with a mark around each piece of its visible text that differs."""
    waiting = list(pieces)[::-1]

    def cut(text: str) -> Iterator[Element | str]:
        while text:
            piece = waiting.pop() if waiting else Piece(text, False)
            own, text, rest = text[: len(piece.text)], text[len(piece.text) :], piece.text[len(text) :]
            if rest:
                waiting.append(Piece(rest, piece.differs))
            yield Element("mark", [own], {}) if piece.differs and own != "\n" else own

    def walk(nodes: Outline) -> Iterator[Element | str]:
        for node in nodes:
            if isinstance(node, str):
                yield from cut(node)
            else:
                yield node._replace(children=list(walk(node.children)))

    return list(walk(nodes))


def as_html(nodes: Outline) -> str:
    """Safe in any page: every text is escaped, and every tag is one of ours."""
    written = []
    for node in nodes:
        if isinstance(node, str):
            written.append(escape(node))
        elif node.tag == "br":
            written.append("<br>")
        elif node.tag == "h":
            written.append(f'<div class="h">{as_html(node.children)}</div>')
        else:
            attributes = "".join(f' {name}="{size}"' for name, size in node.attributes.items())
            written.append(f"<{node.tag}{attributes}>{as_html(node.children)}</{node.tag}>")
    return "".join(written)
