"""Line-aligned text: one file each for sources, references, outputs or picture names."""

from pathlib import Path

from core.errors import Refusal
from exchange.formats.text import decode, read_bytes


def read_lines(path: Path | str, encoding: str | None = None) -> list[str]:
    """The lines of a text file, gzipped or not, without their ends. An empty line keeps its place."""
    name = Path(path).name
    data = read_bytes(path)
    decoded = decode(data, name, encoding)
    text = decoded.text
    if "\ufffd" in text:
        try:
            data.decode(decoded.encoding)
        except UnicodeError as error:
            line = text.count("\n", 0, text.index("\ufffd")) + 1
            raise Refusal(
                f"{name}, line {line} is not valid {encoding or error.args[0]}. "
                "Repair the line, or choose another encoding."
            ) from None
    return split_lines(text, name)


def split_lines(text: str, name: str) -> list[str]:
    """Split at LF and CRLF only: str.splitlines would also split at U+2028 and U+0085, which are text."""
    if "\n" not in text and "\r" in text.rstrip("\r"):
        raise Refusal(f"{name} ends its lines with CR alone. Save it with Unix or Windows line ends.")
    lines = text.replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines
