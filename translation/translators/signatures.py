"""What made a run, in one line that can be cited, and what it used."""

import hashlib
from collections.abc import Collection

from core.wording import counted
from translation.translators.base import TranslatorSetup
from translation.translators.chat import Usage

UNITS = {
    "requests": "request",
    "characters": "character",
    "input_tokens": "input token",
    "output_tokens": "output token",
}


def signature(setup: TranslatorSetup, models: Collection[str], days: Collection[str]) -> str:
    """`models` are the names under which it answered, and `days` the ISO dates on which it did."""
    settings = {name: _short(name, value) for name, value in setup.settings.items() if value is not None}
    fields = {
        "service": setup.connection.kind,
        "host": setup.connection.host,
        "model": setup.model,
        "answered": ",".join(sorted(set(models) - {"", setup.model})),
        "languages": f"{setup.source_language}>{setup.target_language}",
        **settings,
        "date": "..".join(dict.fromkeys([min(days), max(days)])) if days else "",
    }
    return "|".join(f"{name}:{value}" for name, value in fields.items() if value)


def _short(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return hashlib.sha256(str(value).encode()).hexdigest()[:10] if name == "prompt" else str(value)


def usage_in_words(usage: Usage) -> str:
    return ", ".join(counted(usage[unit], noun) for unit, noun in UNITS.items() if usage.get(unit))
