"""The text of an XML element as its reader would see it, without the inline codes of TMX and XLIFF."""

import html
import re
from enum import Enum, auto
from xml.etree.ElementTree import Element


class _Gap(Enum):
    """What a code leaves between the texts around it."""

    NONE = auto()  # formatting, which may stand inside a word
    PLACEHOLDER = auto()  # a space, unless it is beside punctuation
    BREAK = auto()  # a space


# These hold the markup of the original document, such as `<b>`, or stand for it.
_PLACEHOLDERS = {"ph", "x", "ut"}
_CODES = {*_PLACEHOLDERS, "bpt", "ept", "it", "bx", "ex", "sc", "ec"}
_BREAK_TYPES = re.compile(r"(x-|xlf:)?(html-)?(lb|pb|cb|br|tab|nbsp|break|linebreak|p|li|div)", re.IGNORECASE)
_BREAK_MARKUP = re.compile(
    r"</?(\w+:)?(br|p|div|li|ul|ol|tr|td|th|h[1-6r]|tab)\b|\\(par|line|tab|[nrt])\b", re.IGNORECASE
)
_FORMATTING = re.compile(r"(</?(a|b|i|u|em|strong|span|font|sub|sup|wbr)\b[^>]*>|&shy;)+", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w+;")
_INDENTATION = re.compile(r"\s*\n\s*")


def text_of(element: Element | None) -> str:
    """Codes and tracked deletions are left out, words stay apart, and indented XML gives one line."""
    parts: list[str] = []
    gaps: set[_Gap] = set()
    pending: list[Element | _Gap | str] = [] if element is None else [element]
    while pending:
        item = pending.pop()
        if isinstance(item, _Gap):
            gaps.add(item)
        elif not isinstance(item, str):
            pending += reversed(_contents(item))
        elif text := _joined(parts[-1][-1], gaps, item) if parts and gaps and item else item:
            parts.append(text)
            gaps.clear()
    return _INDENTATION.sub(" ", "".join(parts)).strip()


def resolve_codes(unit: Element) -> None:
    """XLIFF 2 keeps a code's markup apart from it, in `originalData`. Put it where `text_of` looks."""
    markup = {data.get("id"): data.text for data in unit.findall("originalData/data")}
    for code in unit.iter() if markup else ():
        for reference, shown in [("dataRef", "equiv-text"), ("dataRefStart", "dispStart")]:
            if text := markup.get(code.get(reference, "")):
                code.set(shown, text)


def _joined(before: str, gaps: set[_Gap], text: str) -> str:
    if before.isspace():
        return text.lstrip(" ")
    between_words = text[0].isalnum() and (before.isalnum() or before in ".,;:!?)")
    needs_space = _Gap.BREAK in gaps or (_Gap.PLACEHOLDER in gaps and between_words)
    return f" {text}" if needs_space and not text[0].isspace() else text


def _contents(element: Element) -> list[Element | _Gap | str]:
    if _is_deletion(element):
        return [_Gap.NONE]
    if element.tag in _CODES:
        return [_code(element)]
    if element.tag in ("br", "cp"):  # `cp` is a control character
        return [_Gap.BREAK]
    inner: list[Element | _Gap | str] = [element.text or ""]
    for child in element:
        inner += [child, child.tail or ""]
    if _has_break_type(element) or _BREAK_MARKUP.search(element.get("dispStart", "")):
        return [_Gap.BREAK, *inner, _Gap.BREAK]
    is_sentence = element.get("mtype") == "seg"
    is_empty_pair = element.tag in ("g", "pc") and inner == [""]
    return [_Gap.PLACEHOLDER, *inner] if is_sentence or is_empty_pair else inner


def _code(code: Element) -> _Gap | str:
    markup = code.text or code.get("equiv-text") or code.get("equiv") or code.get("disp") or ""
    if _has_break_type(code) or html.unescape(markup).isspace() or _BREAK_MARKUP.search(markup):
        return _Gap.BREAK
    if code.tag not in _PLACEHOLDERS or _FORMATTING.fullmatch(markup):
        return _Gap.NONE
    if _ENTITY.fullmatch(markup) and (character := html.unescape(markup)) != markup:
        return character
    return _Gap.PLACEHOLDER


def _has_break_type(element: Element) -> bool:
    return any(_BREAK_TYPES.fullmatch(element.get(name, "")) for name in ("ctype", "type", "subType"))


def _is_deletion(element: Element) -> bool:
    """As Trados (`x-sdl-deleted`), memoQ (`tctype="del"`) and HTML write a tracked deletion."""
    if element.tag != "mrk":
        return element.tag == "del"
    kinds = (value for name, value in element.items() if name.endswith("type"))
    return any(re.search(r"\bdel(eted|etion|ete)?$", kind) for kind in kinds)
