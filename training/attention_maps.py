"""Where a model looked while it wrote each word, as overlays that darken the rest of the picture."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from listings.models import Picture
from translation.engines.neural.pictures import seen_box

DARKEST = 205  # of 255, so that the rest of the picture still shows


def attention_maps_of(explanation: dict[str, Any]) -> list[tuple[str, float, str]]:
    """Each word with its gate and its overlay, which is a data: address."""
    # The API's key for a word's attention is "gaze".
    attended = [(word["text"], word["gaze"]) for word in explanation["words"] if word["gaze"]]
    return [(text, found["gate"], overlay(found["weights"])) for text, found in attended]


def svg_box(picture: Picture) -> list[str]:
    """The part of the picture that a model sees, as SVG takes it: x, y, width and height."""
    box = seen_box(picture.width, picture.height)
    return [f"{value:.1f}" for value in (box.left, box.top, box.right - box.left, box.bottom - box.top)]


def overlay(weights: list[list[float]]) -> str:
    """One black pixel for each region, the clearer the more weight the region got."""
    grid = np.array(weights)
    image = Image.new("LA", grid.shape)
    image.putalpha(Image.fromarray((DARKEST * (1 - grid / grid.max())).astype(np.uint8)))
    file = io.BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
