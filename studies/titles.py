"""English and German titles for the demo's catalogue. The words and patterns are model-written.

Some titles name their product by a word that fits two of them, and nothing else in the title tells which.
"""

from dataclasses import dataclass
from random import Random

MASCULINE, FEMININE, PLURAL = "er", "e", "e"  # the endings of adjectives before the noun
AMBIGUOUS_SHARE = 0.7  # of the titles of products that have an ambiguous name


@dataclass(frozen=True)
class ProductWords:
    english: str
    german: str
    ending: str
    ambiguous_name: str = ""


# By the names that `product_drawings` draws them under.
PRODUCTS = {
    "plant": ProductWords("flower pot", "Blumentopf", MASCULINE, "pot"),
    "kettle": ProductWords("teapot", "Teekanne", FEMININE, "pot"),
    "lamp": ProductWords("lamp shade", "Lampenschirm", MASCULINE, "shade"),
    "umbrella": ProductWords("parasol", "Sonnenschirm", MASCULINE, "shade"),
    "mug": ProductWords("coffee mug", "Kaffeebecher", MASCULINE, "tumbler"),
    "bottle": ProductWords("water bottle", "Trinkflasche", FEMININE, "tumbler"),
    "shirt": ProductWords("blouse", "Bluse", FEMININE),
    "chair": ProductWords("kitchen chair", "Küchenstuhl", MASCULINE),
    "bag": ProductWords("shoulder bag", "Umhängetasche", FEMININE),
    "clock": ProductWords("wall clock", "Wanduhr", FEMININE),
    "headphones": ProductWords("headphones", "Kopfhörer", PLURAL),
    "boot": ProductWords("boots", "Stiefel", PLURAL),
}
COLOURS = {
    "red": "rot", "blue": "blau", "green": "grün", "yellow": "gelb", "orange": "orangefarben",
    "purple": "violett", "brown": "braun", "grey": "grau", "black": "schwarz",
}  # fmt: skip
QUALITIES = {
    "large": "groß", "small": "klein", "modern": "modern", "classic": "klassisch", "lightweight": "leicht",
    "sturdy": "robust", "elegant": "elegant", "handmade": "handgefertigt", "plain": "schlicht",
}  # fmt: skip
EXTRAS = {
    "with gift box": "mit Geschenkbox", "for everyday use": "für den Alltag",
    "in retro style": "im Retro-Stil",
    "made in Portugal": "hergestellt in Portugal", "from recycled material": "aus recyceltem Material",
    "with 2 year warranty": "mit 2 Jahren Garantie", "without packaging": "ohne Verpackung",
}  # fmt: skip
CONDITIONS = {
    "new": "neu", "used": "gebraucht", "like new": "wie neu", "free shipping": "versandkostenfrei",
    "hardly used": "kaum benutzt", "collection only": "nur Abholung", "easy to clean": "pflegeleicht",
}  # fmt: skip
BRANDS = ("Norvale", "Quillo", "Tessaro", "Brimlow", "Oskava", "Lumeo")  # all made up


@dataclass(frozen=True)
class Title:
    english: str
    german: str
    product: str
    colour: str
    ambiguous: bool


def write_titles(count: int) -> list[Title]:
    """No two are the same in either language."""
    chance, titles, seen = Random(1), list[Title](), set[str]()
    while len(titles) < count:
        title = _write_title(chance)
        if seen.isdisjoint([title.english, title.german]):
            seen |= {title.english, title.german}
            titles.append(title)
    return titles


def _write_title(chance: Random) -> Title:
    name, colour = chance.choice(list(PRODUCTS)), chance.choice(list(COLOURS))
    product = PRODUCTS[name]
    ambiguous = bool(product.ambiguous_name) and chance.random() < AMBIGUOUS_SHARE
    adjectives = [chance.choice(list(QUALITIES.items())), (colour, COLOURS[colour])]
    parts = [(english, german + product.ending) for english, german in adjectives]
    parts.append((product.ambiguous_name if ambiguous else product.english, product.german))
    if chance.random() < 0.3:
        code = f"{chance.choice('KLMNRT')}{chance.choice('AXZ')}-{chance.randrange(100, 1000)}"
        parts.append((code, code))
    if chance.random() < 0.4:
        brand = chance.choice(BRANDS)
        parts.append((f"by {brand}", f"von {brand}"))
    if chance.random() < 0.7:
        parts.append(chance.choice(list(EXTRAS.items())))
    condition = chance.choice(list(CONDITIONS.items()))
    english, german = (f"{' '.join(part[side] for part in parts)}, {condition[side]}" for side in (0, 1))
    return Title(english[0].upper() + english[1:], german[0].upper() + german[1:], name, colour, ambiguous)
