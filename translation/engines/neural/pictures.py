"""A picture as ResNet-50 takes it. Importing this needs no torch, so pages can ask what the model saw."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from core.errors import Refusal

GRID = 14  # the layer res4f has GRID × GRID regions
REGIONS = GRID * GRID
CHANNELS = 1024

SHORT_SIDE, CROP = 256, 224
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)

register_heif_opener()


@dataclass(frozen=True)
class Box:
    """In pixels of the upright picture."""

    left: float
    top: float
    right: float
    bottom: float


def seen_box(width: int, height: int) -> Box:
    """The central square that the model sees, and that the grid of an `Attention` covers."""

    def centre(side: int) -> tuple[float, float]:
        resized = int(SHORT_SIDE * side / min(width, height))
        margin = (resized - CROP) // 2
        return margin * side / resized, (margin + CROP) * side / resized

    (left, right), (top, bottom) = centre(width), centre(height)
    return Box(left, top, right, bottom)


def pixels(path: Path) -> np.ndarray:
    """3 × CROP × CROP values, normalised as for ImageNet."""
    try:
        with Image.open(path) as file:
            picture = _on_white(ImageOps.exif_transpose(file))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise Refusal(f"{path} cannot be read as a picture ({error}). Replace it or leave it out.") from error
    square = _central_square(picture)
    return ((np.asarray(square, np.float32) / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)


def _central_square(picture: Image.Image) -> Image.Image:
    """Resized and then cropped, exactly as ResNet-50's own processor does it."""
    if max(picture.size) > 16 * min(picture.size):  # a strip would be huge once its short side is enlarged
        return picture.resize((CROP, CROP), Image.Resampling.BICUBIC, astuple(seen_box(*picture.size)))
    width, height = (int(SHORT_SIDE * side / min(picture.size)) for side in picture.size)
    left, top = (width - CROP) // 2, (height - CROP) // 2
    return picture.resize((width, height), Image.Resampling.BICUBIC).crop(
        (left, top, left + CROP, top + CROP)
    )


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert(
        "RGB"
    )
