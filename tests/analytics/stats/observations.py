"""Simulated judgments for the tests of the statistics."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from analytics.stats.analysis import analyze
from core.criteria import Criterion, Point
from core.rules import Rules

ADEQUACY = Criterion(
    "adequacy",
    "Adequacy",
    lower_is_better=True,
    minimum=1,
    maximum=4,
    points=(Point(1, "All of it"), Point(2, "Most of it"), Point(3, "Some of it"), Point(4, "None of it")),
)
RANKING = Criterion("ranking", "Ranking", kind="rank", lower_is_better=True)
DIRECT = Criterion("direct", "Direct assessment", minimum=0, maximum=100, standardise=True)


def study(criterion=ADEQUACY, *, listings=60, annotators=9, per_listing=3, quality=(1, 0, -1), seed=0):
    """Systems A, B, C, ... of the given quality, with every annotator of a listing judging them all."""
    rng = np.random.default_rng(seed)
    listing, turn, system = np.indices((listings, per_listing, len(quality))).reshape(3, -1)
    merit = np.array(quality)[system] + rng.normal(size=len(system))
    merit += rng.normal(0, 0.7, (listings, len(quality)))[listing, system]
    if criterion.kind == "rank":
        value = pd.Series(-merit.round()).groupby([listing, turn]).rank(method="min")
    elif criterion is DIRECT:
        value = np.clip(60 + 15 * merit, 0, 100).round()
    else:
        value = 4 - np.digitize(merit, [-1, 0, 1])
    return pd.DataFrame(
        {
            "annotator": [f"a{number:02}" for number in (listing + turn) % annotators],
            "listing": [f"L{number:03}" for number in listing],
            "system": [chr(65 + number) for number in system],
            "criterion": criterion.name,
            "value": np.asarray(value, float),
        }
    )


def table(rows, columns="annotator listing system value"):
    return pd.DataFrame(rows, columns=columns.split())


def result(observations, criterion=ADEQUACY, systems=(), **rules):
    """Every result that a test looks at is also checked to be strict JSON."""
    analysis = analyze(observations, [criterion], Rules(**rules), systems=systems)
    json.dumps(asdict(analysis), allow_nan=False)
    return analysis[criterion.name]


def leaves(value, path=""):
    """A result as a flat dictionary, which `pytest.approx` can compare."""
    if isinstance(value, dict):
        return {
            key: leaf for name, item in value.items() for key, leaf in leaves(item, f"{path}/{name}").items()
        }
    if isinstance(value, list | tuple):
        return leaves(dict(enumerate(value)), path)
    return leaves(asdict(value), path) if hasattr(value, "__dataclass_fields__") else {path: value}
