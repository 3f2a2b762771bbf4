"""What every LaTeX engine prints with its default fonts and no package, and about how wide."""

import unicodedata
from functools import cache

from core.tables import MINUS, MISSING

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"

SYMBOLS = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    # Braces keep a bracket or star at the start of a row from being read as an argument of \\.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
        MISSING: "{--}", "—": "{---}", "“": "{``}", "”": "{''}", "„": "{,,}", "‘": "{`}", "’": "{'}",
        "…": r"\dots{}", "¿": "{?`}", "¡": "{!`}",
        "†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}", "©": r"\copyright{}",
        "®": r"\textregistered{}", "™": r"\texttrademark{}", "€": r"\texteuro{}", "£": r"\pounds{}",
        MINUS: "$-$", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "•": r"$\bullet$", "°": r"$^\circ$",
        "≤": r"$\leq$", "≥": r"$\geq$", "≈": r"$\approx$", "≠": r"$\neq$", "²": "$^2$", "³": "$^3$",
        "↑": r"$\uparrow$", "↓": r"$\downarrow$", "→": r"$\rightarrow$", "←": r"$\leftarrow$",
        "▲": r"$\bigtriangleup$", "▼": r"$\bigtriangledown$", "«": r"$\ll$", "»": r"$\gg$",
    }
)  # fmt: skip
_LETTERS = {
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "Δ": r"$\Delta$",
    "ș": r"\textcommabelow{s}", "Ș": r"\textcommabelow{S}",
    "ț": r"\textcommabelow{t}", "Ț": r"\textcommabelow{T}",
    "φ": r"$\phi$", "χ": r"$\chi$", "ψ": r"$\psi$", "ω": r"$\omega$",
    **{letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστυ", _GREEK.split(), strict=True)},
}  # fmt: skip
# By combining character. The ogonek is not among them: the default encoding lacks it.
_ABOVE = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v",
}  # fmt: skip
_CEDILLA = "\u0327"
# XeLaTeX and LuaLaTeX drop the accents of some letters beyond Latin Extended-A.
_LAST_ACCENTED = "ž"


@cache
def command_for(character: str) -> str | None:
    """None where it takes a font that the paper may not have."""
    if known := SYMBOLS.get(character) or _LETTERS.get(character):
        return known
    if character.isascii():
        return character if character.isprintable() else None
    base, *accents = list(unicodedata.normalize("NFD", character))
    if character > _LAST_ACCENTED or not base.isascii() or len(accents) != 1:
        return None
    if accent := _ABOVE.get(accents[0]):
        dotless = f"\\{base}" if base in "ij" else base
        return f"\\{accent}{{{dotless}}}"
    return rf"\c{{{base}}}" if accents[0] == _CEDILLA else None


def width_of(text: str) -> float:
    """In ems of Computer Modern, which is wider than Times."""
    return sum(map(_width, text))


@cache
def _width(character: str) -> float:
    for characters, width in (
        (".,:;!'|[]il", 0.28),
        (" -fjI", 0.33),
        ("rst()", 0.39),
        ("0123456789_/acegovz†‡§↑↓–", 0.5),
        (f"&+=<>±{MINUS}", 0.78),
        ("mwMW%@#…—", 0.87),
    ):
        if character in characters:
            return width
    return 0.72 if character.isupper() else 0.56
