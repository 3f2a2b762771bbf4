"""The model-written titles of the demo's programme, and how good its simulated annotators find them."""

from collections.abc import Callable
from typing import NamedTuple

LANGUAGES = ("de", "fr", "es")
WORDS = {
    "bag": ("Tasche", "Sac", "Bolso"),
    "boot": ("Stiefel", "Botte", "Bota"),
    "bottle": ("Flasche", "Bouteille", "Botella"),
    "chair": ("Stuhl", "Chaise", "Silla"),
    "clock": ("Uhr", "Horloge", "Reloj"),
    "headphones": ("Kopfhörer", "Casque", "Auriculares"),
    "kettle": ("Wasserkocher", "Bouilloire", "Hervidor"),
    "lamp": ("Lampe", "Lampe", "Lámpara"),
    "mug": ("Tasse", "Tasse", "Taza"),
    "plant": ("Pflanze", "Plante", "Planta"),
    "shirt": ("Hemd", "Chemise", "Camisa"),
    "umbrella": ("Regenschirm", "Parapluie", "Paraguas"),
    "black": ("Schwarz", "noir", "negro"),
    "blue": ("Blau", "bleu", "azul"),
    "brown": ("Braun", "marron", "marrón"),
    "green": ("Grün", "vert", "verde"),
    "grey": ("Grau", "gris", "gris"),
    "orange": ("Orange", "orange", "naranja"),
    "purple": ("Lila", "violet", "morado"),
    "red": ("Rot", "rouge", "rojo"),
    "yellow": ("Gelb", "jaune", "amarillo"),
    "in": ("in", "en", "en"),
    "height": ("Höhe", "hauteur", "altura"),
}


class Style(NamedTuple):
    pattern: str
    quality: float
    # Whether it gets the size of the product at this position wrong.
    errs: Callable[[int], bool] = lambda position: False


# The first is in production, and each of the others is a release's candidate.
STYLES = {
    "Example 1": Style("{colour} {product}, {size} cm", 0.62),
    "Example 2": Style("{product} {in} {colour}, {size} cm", 0.72),
    "Example 3": Style("{product} {in} {colour}, {height} {size} cm", 0.92, lambda at: at % 4 == 1),
    "Example 4": Style("{product}, {colour}, {height} {size} cm", 0.8, lambda at: at % 20 == 1),
}
WRONG_SIZE_QUALITY = 0.55


class ShopTitle(NamedTuple):
    text: str
    quality: float
    has_wrong_size: bool


def source_title(product: str, colour: str, position: int) -> str:
    return f"{colour.capitalize()} {product}, {_size(position)} cm high"


def translated_title(system: str, language: str, product: str, colour: str, position: int) -> ShopTitle:
    """All systems agree on every fourth product."""
    style = STYLES[system] if position % 4 else STYLES["Example 2"]
    english = {"product": product, "colour": colour, "in": "in", "height": "height"}
    words = {place: WORDS[word][LANGUAGES.index(language)] for place, word in english.items()}
    errs = style.errs(position)
    text = style.pattern.format(size=_size(position) + (10 if errs else 0), **words)
    return ShopTitle(text, WRONG_SIZE_QUALITY if errs else style.quality, errs)


def _size(position: int) -> int:
    return 12 + position
