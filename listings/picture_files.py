"""A picture as it came, made fit for a screen: upright, opaque, small enough, and without EXIF data."""

import io
from dataclasses import dataclass

from pi_heif import register_heif_opener
from PIL import Image, ImageCms, ImageOps

from core.errors import Refusal

MAX_PIXELS = 120_000_000  # above the 108 megapixels of phone cameras
SCREEN_SIDE = 1600
THUMBNAIL_SIDE = 160

# Pillow reads many more, some of them by running other programs.
_FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "TIFF", "BMP"]

register_heif_opener(thumbnails=False)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


@dataclass(frozen=True)
class PreparedPicture:
    screen: bytes  # JPEG
    thumbnail: bytes  # JPEG
    width: int  # of `screen`
    height: int


def prepare_picture(data: bytes, name: str) -> PreparedPicture:
    """`name` is what a Refusal calls the picture. Pillow releases the GIL, so threads speed this up."""
    picture = _decode(data, name, SCREEN_SIDE)
    (width, height), screen = picture.size, _jpeg(picture)
    picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    return PreparedPicture(screen, _jpeg(picture), width, height)


def make_thumbnail(data: bytes, name: str) -> bytes:
    return _jpeg(_decode(data, name, THUMBNAIL_SIDE))


def _decode(data: bytes, name: str, side: int) -> Image.Image:
    too_large = Refusal(f"{name} has more than {MAX_PIXELS // 1_000_000} megapixels. Scale it down.")
    try:
        picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise too_large
        scale = min(1, side / max(picture.size))
        # A JPEG decodes several times faster at a half, a quarter or an eighth of its size.
        picture.draft(None, (max(1, int(picture.width * scale)), max(1, int(picture.height * scale))))
        ImageOps.exif_transpose(picture, in_place=True)
        profile = picture.info.get("icc_profile")
        picture = _opaque(picture)
        picture.thumbnail((side, side), reducing_gap=1.5)
        return _in_srgb(picture, profile)
    except Refusal:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise Refusal(f"{name} is not a JPEG, PNG, WebP, GIF, AVIF, HEIC, TIFF or BMP picture.") from None
    except Exception as error:  # each decoder has its own ways to fail
        raise Refusal(f"{name} is damaged or incomplete ({error}). Save it again.") from None


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # 16 bits a pixel, which a plain conversion would clip to white
        return picture.convert("I").point(lambda value: value * (1 / 257)).convert("L")
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        return Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")
    return picture if picture.mode in ("RGB", "L", "CMYK") else picture.convert("RGB")


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """Colours are part of what annotators judge, so a print or wide-gamut profile is applied."""
    if profile:
        try:
            own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(own):
                srgb = ImageCms.createProfile("sRGB")
                picture = ImageCms.profileToProfile(picture, own, srgb, outputMode="RGB") or picture
        except (ImageCms.PyCMSError, OSError):
            pass  # browsers ignore a broken profile too
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _jpeg(picture: Image.Image) -> bytes:
    picture.info.clear()  # or Pillow would carry a comment over
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
