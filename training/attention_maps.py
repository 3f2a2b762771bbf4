"""Where a model looked, as veils to lay over the picture."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from listings.models import Picture
from translation.engines.neural.pictures import Box, seen_box

DARKEST = 205  # of 255, so that the rest of the picture still shows


@dataclass(frozen=True)
class VeiledWord:
    text: str
    gate: float
    veil: str  # a data: address


@dataclass(frozen=True)
class AttentionMaps:
    picture: Picture
    box: Box
    words: list[VeiledWord]

    @property
    def place(self) -> list[str]:
        """The box as SVG takes it: x, y, width and height."""
        box = self.box
        return [f"{value:.1f}" for value in (box.left, box.top, box.right - box.left, box.bottom - box.top)]


def attention_maps_of(explanation: dict[str, Any], picture: Picture | None) -> AttentionMaps | None:
    words = [
        VeiledWord(word["text"], word["gaze"]["gate"], veil(word["gaze"]["weights"]))
        for word in explanation["words"]
        if word["gaze"]
    ]
    return (
        AttentionMaps(picture, seen_box(picture.width, picture.height), words) if picture and words else None
    )


def veil(weights: list[list[float]]) -> str:
    """One black pixel for each region, the clearer the more weight the region got."""
    grid = np.array(weights)
    image = Image.new("LA", grid.shape)
    image.putalpha(Image.fromarray((DARKEST * (1 - grid / grid.max())).astype(np.uint8)))
    file = io.BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
