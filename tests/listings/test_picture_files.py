import io
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from core.errors import Refusal
from listings.picture_files import prepare_picture

RED = (200, 30, 30)


def encoded(picture, format, **options):
    buffer = io.BytesIO()
    picture.save(buffer, format, **options)
    return buffer.getvalue()


def shown(data):
    return Image.open(io.BytesIO(prepare_picture(data, "p").screen))


@pytest.mark.parametrize(
    ("mode", "colour", "format", "expected"),
    [
        *(("RGB", RED, format, RED) for format in ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP"]),
        ("CMYK", (55, 225, 225, 0), "JPEG", RED),
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("LA", (0, 128), "PNG", (127, 127, 127)),
        ("I;16", 128 * 257, "PNG", (128, 128, 128)),
        ("1", 1, "PNG", (255, 255, 255)),
    ],
)
def test_any_picture_keeps_its_colour_on_white(mode, colour, format, expected):
    picture = shown(encoded(Image.new(mode, (32, 24), colour), format))
    assert (picture.size, picture.getpixel((16, 12))) == ((32, 24), pytest.approx(expected, abs=6))


def test_a_large_sideways_photograph_comes_upright_small_and_without_its_metadata():
    photograph = Image.new("RGB", (3200, 1600), "white")
    photograph.paste(RED, (0, 0, 1600, 1600))
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Private name"  # turn clockwise; the artist
    prepared = prepare_picture(encoded(photograph, "JPEG", exif=exif, comment="Private note"), "p")
    screen = Image.open(io.BytesIO(prepared.screen))
    assert screen.size == (prepared.width, prepared.height) == (800, 1600)
    assert screen.getpixel((400, 100)) == pytest.approx(RED, abs=6)
    assert Image.open(io.BytesIO(prepared.thumbnail)).size == (80, 160)
    assert b"Private" not in prepared.screen + prepared.thumbnail


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(encoded(Image.new("1", (8, 8)), "PNG"))
    data[16:24] = side.to_bytes(4) * 2
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    with pytest.raises(Refusal, match="more than 120 megapixels"):
        prepare_picture(bytes(data), "p")


def test_half_a_picture_is_refused():
    data = encoded(Image.effect_noise((200, 200), 50), "JPEG")
    with pytest.raises(Refusal, match=r"a\.jpg is damaged or incomplete"):
        prepare_picture(data[: len(data) // 2], "a.jpg")


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 60), st.binary(min_size=1, max_size=2))
def test_a_mangled_picture_gives_a_picture_or_a_message(format, start, noise):
    data = encoded(Image.new("RGB", (9, 9), RED), format)
    with suppress(Refusal):
        assert shown(data[:start] + noise + data[start + len(noise) :]).format == "JPEG"
