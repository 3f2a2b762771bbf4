"""A Google Merchant feed in RSS or Atom. Its tab-separated form is a table like any other."""

from exchange.formats.listings.base import ColumnRole, Layout, ListingFormat, ListingSource
from exchange.formats.listings.inline_codes import text_of
from exchange.formats.listings.languages import normalised

_ROLES = {
    "id": ColumnRole.ID,
    "title": ColumnRole.SOURCE,
    "image_link": ColumnRole.PICTURE,
    "brand": ColumnRole.FIELD,
    "product_type": ColumnRole.FIELD,
    "google_product_category": ColumnRole.FIELD,
    "condition": ColumnRole.FIELD,
    "description": ColumnRole.IGNORE,
}


def read(source: ListingSource) -> Layout:
    items = [element for element in source.root.iter() if element.tag in ("item", "entry")]
    # Reversed, so that of `title` and `g:title` the first that is filled wins.
    records = [{child.tag: text for child in reversed(item) if (text := text_of(child))} for item in items]
    language = normalised(text_of(source.root.find("channel/language")))
    return source.layout(_ROLES, records, (language, ""), problems=[])


FORMAT = ListingFormat("merchant", "Google Merchant feed", lambda s: s.has_root("rss", "feed", "RDF"), read)
