"""Translators turn sources into outputs: online services, LLMs, Hub models and our trained models.

A new kind is a module whose `KIND` describes it (see `base.Kind`), and a line here.
"""

from collections.abc import Mapping
from importlib import import_module

from core.errors import Refusal
from translation.translators.base import Kind
from translation.translators.chat import Chat
from translation.translators.connection import OpenConnection

KINDS = {
    "openai": "translation.translators.openai",
    "anthropic": "translation.translators.anthropic",
    "deepl": "translation.translators.deepl",
    "google": "translation.translators.google",
    "azure": "translation.translators.azure",
    "hub": "translation.translators.hub",
    "trained": "translation.translators.trained",
}


def get_kind(name: str) -> Kind:
    if name not in KINDS:
        raise Refusal(f"There is no kind of translator called {name!r}. Choose one of {', '.join(KINDS)}.")
    return import_module(KINDS[name]).KIND


def all_kinds() -> list[Kind]:
    return [get_kind(name) for name in KINDS]


def open_chat(connection: OpenConnection, model: str, options: Mapping[str, object] | None = None) -> Chat:
    """`options` are those of the connection's kind, such as `max_tokens`."""
    kind = get_kind(connection.kind)
    if not kind.chat:
        raise Refusal(f"{kind.label} only translates. Choose a connection to an LLM.")
    kind.check_installed()
    return kind.chat(kind.completed(connection), model, kind.settings(options or {}))
