"""XML from users: no entities, nothing fetched, and errors that name the line."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from core.errors import Refusal
from exchange.formats.files import is_xml
from exchange.formats.text import decode, read_bytes

__all__ = ["is_xml", "read_xml"]


def read_xml(path: Path | str, *, name: str | None = None, encoding: str | None = None) -> Element:
    """The root element, with namespaces taken off all tags (but not off attributes)."""
    name = name or Path(path).name
    text = decode(read_bytes(path, name), name, encoding).text
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException:
        raise Refusal(f"{name} declares XML entities, which are not read. Save it without them.") from None
    except (ParseError, ValueError) as error:
        raise Refusal(f"{name} is not well-formed XML: {error}. Export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
