"""Engines train and run translation systems. Callers use `training.train` and `models.load`.

A new engine is a module whose `ENGINE` describes it, a backend (see `base.Backend`) and a line here.
"""

from importlib import import_module

from core.errors import Refusal
from translation.engines.description import Engine

ENGINES = {
    "pbsmt": "translation.engines.pbsmt",
    "nmt_t": "translation.engines.nmt_t",
    "nmt_m": "translation.engines.nmt_m",
}


def get_engine(name: str) -> Engine:
    if name not in ENGINES:
        raise Refusal(f"There is no engine called {name!r}. Choose one of {', '.join(ENGINES)}.")
    return import_module(ENGINES[name]).ENGINE


def all_engines() -> list[Engine]:
    return [get_engine(name) for name in ENGINES]
