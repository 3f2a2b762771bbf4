"""A small generated shop whose titles every engine can learn in seconds. The texts are model-written."""

import random
from itertools import product

from PIL import Image

from translation.engines.base import Pair, TrainingData

# A network that learns the shop. At this size bfloat16 costs more than it saves.
TINY = {
    "embedding_size": 32,
    "hidden_size": 32,
    "batch_size": 16,
    "learning_rate": 0.02,
    "dropout": 0.0,
    "precision": "full",
}

STATES = {"New": "Neu", "Used": "Gebraucht", "Broken": "Defekt"}
PRODUCTS = {"chair": "Stuhl", "table": "Tisch", "lamp": "Lampe", "bag": "Tasche", "shoe": "Schuh"}
COLOURS = {"red": "rot", "green": "grün", "blue": "blau", "black": "schwarz"}
ENDINGS = {"": "", ", free shipping": ", versandkostenfrei", " (with box)": " (mit Karton)"}
PAINTS = {"red": (220, 30, 30), "green": (30, 180, 60), "blue": (30, 60, 220), "black": (10, 10, 10)}


def paint(folder):
    """One plain picture for each colour."""
    for colour, rgb in PAINTS.items():
        Image.new("RGB", (64, 64), rgb).save(folder / f"{colour}.png")
    return {colour: folder / f"{colour}.png" for colour in PAINTS}


def titles(pictures=None):
    """180 distinct pairs in a fixed, shuffled order. A third of them have a model number."""
    chance = random.Random(0)
    pairs = []
    for state, item, colour, ending in product(STATES, PRODUCTS, COLOURS, ENDINGS):
        code = f" {chance.choice('KLMN')}X-{chance.randrange(100, 999)}" if chance.random() < 1 / 3 else ""
        source = f"{state}:{code} {colour} {item}{ending}"
        target = f"{STATES[state]}:{code} {PRODUCTS[item]} in {COLOURS[colour]}{ENDINGS[ending]}"
        pairs.append(Pair(source, target, pictures and pictures[colour]))
    chance.shuffle(pairs)
    return pairs


def shop(pictures=None):
    """Training data, and twenty pairs that are not in it."""
    pairs = titles(pictures)
    return TrainingData(pairs[30:], dev=pairs[20:30]), pairs[:20]
