"""A file's bytes as text. Every reader of text comes through here."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import check_kind

GUESSED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
CHOOSE_ENCODING = "Save it as UTF-8, or choose its encoding (--encoding NAME)."

# UTF-8 read as Windows-1252 or Mac Roman always leaves such a pair, so ftfy need see no other text.
_SUSPECT = re.compile("[\xc2-\xf4√¬‚][^\x00-\x7f]")
_NON_ASCII_LINE = re.compile("[^\x00-\x7f][^\n]*")
_LINES_SAMPLED = 500


class EncodingRefusal(Refusal):
    """Choosing another encoding may make the file readable."""


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str


def read_bytes(path: Path | str, name: str | None = None) -> bytes:
    """The file's content, unpacked if it is gzipped. `name` is what messages call the file."""
    path = Path(path)
    name = name or path.name
    check_kind(name)
    with path.open("rb") as file:
        if file.peek(2).startswith(b"\x1f\x8b"):
            try:
                data = gzip.GzipFile(fileobj=file).read(limits.FILE_BYTES + 1)
            except (OSError, EOFError, zlib.error):
                raise Refusal(f"{name} is a damaged or incomplete gzip file. Pack it again.") from None
        else:
            check_size(path.stat().st_size, name)
            data = file.read()
    check_size(len(data), name)
    return data


def check_size(size: int, name: str) -> None:
    if size > limits.FILE_BYTES:
        raise Refusal(f"{name} holds more than {limits.megabytes(limits.FILE_BYTES)}. Split it into parts.")


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    """With a chosen `encoding`, bytes that do not fit it become U+FFFD, which `is_garbled` finds."""
    if encoding:
        try:
            decoded = Decoded(data.decode(encoding, "replace").removeprefix("\ufeff"), encoding)
        except (LookupError, ValueError):
            raise EncodingRefusal(f"“{encoding}” is not an encoding. Try utf-8, utf-16 or cp1252.") from None
    else:
        # Not preemptive: a shop's description column may quote a web page's `charset=`.
        match = from_bytes(data, cp_isolation=GUESSED_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise EncodingRefusal(
                f"{name} is not text in UTF-8, UTF-16 or Windows-1252, or has broken lines. {CHOOSE_ENCODING}"
            )
        decoded = Decoded(str(match), match.encoding)
        _refuse_garbled(decoded, name)
    if "\0" in decoded.text:
        raise EncodingRefusal(
            f"{name} holds zero bytes, so it is not text, or it is UTF-16 without a byte order mark. "
            + CHOOSE_ENCODING
        )
    return decoded


def is_garbled(text: str) -> bool:
    """Whether characters were lost (U+FFFD) or decoded wrongly (fÃ¼r) on the way here."""
    if text.isascii():
        return False
    if "\ufffd" in text:
        return True
    if not _SUSPECT.search(text):
        return False
    from ftfy import fix_encoding  # slow to import, and rarely needed

    return fix_encoding(text) != text


def _refuse_garbled(decoded: Decoded, name: str) -> None:
    """Refuse a file that is garbled throughout. Single garbled rows are for its reader to list."""
    sample = list(islice(_non_ascii_lines(decoded.text), _LINES_SAMPLED))
    garbled = [(start, line) for start, line in sample if is_garbled(line)]
    if len(garbled) * 2 <= len(sample):
        return
    start, line = garbled[0]
    number = decoded.text.count("\n", 0, start) + 1
    word = next((word for word in line.split() if is_garbled(word)), line)[:40]
    if decoded.encoding == "cp1252":
        cause = (
            "It seems to be UTF-8 with some broken lines or rare characters. "
            "Choose the encoding UTF-8 (--encoding utf-8), which names any broken lines."
        )
    else:
        cause = (
            "It was once opened in the wrong encoding and saved so. Export it again from its origin, or "
            f"choose the encoding (--encoding {decoded.encoding.replace('_', '-')}) to take it as it is."
        )
    raise EncodingRefusal(f"{name}, line {number}: the text is garbled (“{word}”). {cause}")


def _non_ascii_lines(text: str) -> Iterator[tuple[int, str]]:
    if not text.isascii():
        for match in _NON_ASCII_LINE.finditer(text):
            start = text.rfind("\n", 0, match.start()) + 1
            yield start, text[start : match.end()]
