"""Simulated judgments of three systems, by annotators who differ in strictness and in taste.

Taste and gaps are shares of S, the SD of one annotator's difference between two systems on one listing.
"""

from dataclasses import dataclass
from functools import cache
from math import sqrt

import numpy as np
import pandas as pd

from core.criteria import Criterion
from core.plans import LOOKS, OVERLAP_EVERY

SYSTEMS, LISTINGS, PER_DOCUMENT = 3, 300, 10
SCALE = Criterion("quality", "Quality", minimum=1, maximum=4)
RANKING = Criterion("quality", "Ranking", kind="rank")
# SDs of the normal effects that a judgment sums, before it is cut into points.
STRICTNESS, LISTING, OUTPUT, NOISE = 0.5, 0.6, 0.5, 0.7
DOCUMENT = 0.3  # the part of OUTPUT that a system's outputs share within a document
KINDS = {
    "scale": "four points",
    "ranking": "about 30% ties",
    "documents": "four points; listings share documents, and are dealt out singly",
    "whole documents": "the same, dealt out by document",
    "scattered": "four points; each output has two annotators of its own",
    "batched": "the same, and each annotator is ten times as likely to get one system",
}


@dataclass(frozen=True)
class Design:
    kind: str
    annotators: int
    uneven: bool = False  # the nth annotator does 1/n of the first one's work

    def __str__(self) -> str:
        return f"{self.kind}, {self.annotators}{' uneven' if self.uneven else ''}"

    @property
    def criterion(self) -> Criterion:
        return RANKING if self.kind == "ranking" else SCALE

    def simulate(self, rng: np.random.Generator, taste: float, gap: float = 0) -> pd.DataFrame:
        """The first system is better by `gap`."""
        listing, annotator, system = self._deal(rng)
        output = rng.normal(0, OUTPUT, (LISTINGS, SYSTEMS))
        documents = "documents" in self.kind
        if documents:
            shared = rng.normal(0, DOCUMENT, (LISTINGS // PER_DOCUMENT, SYSTEMS)).repeat(PER_DOCUMENT, axis=0)
            output = shared + output * sqrt(1 - (DOCUMENT / OUTPUT) ** 2)
        unit = latent_unit(self.criterion.kind)
        latent = (
            rng.normal(0, STRICTNESS, self.annotators)[annotator]
            + rng.normal(0, LISTING, LISTINGS)[listing]
            + output[listing, system]
            + rng.normal(0, taste * unit / sqrt(2), (self.annotators, SYSTEMS))[annotator, system]
            + rng.normal(0, NOISE, len(listing))
            + np.where(system == 0, gap * unit, 0)
        )
        frame = pd.DataFrame({"annotator": annotator, "listing": listing, "system": system})
        frame["value"] = _answer(latent, self.criterion.kind)
        frame["seen_at_look"] = listing * LOOKS // LISTINGS + 1
        return frame.assign(document=listing // PER_DOCUMENT) if documents else frame

    def _deal(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Each judgment's listing, annotator and system."""
        weights = 1 / np.arange(1, self.annotators + 1) if self.uneven else np.ones(self.annotators)
        if self.kind in ("scattered", "batched"):
            weights = np.tile(weights, (SYSTEMS, 1))
            if self.kind == "batched":
                weights[np.arange(self.annotators) % SYSTEMS, np.arange(self.annotators)] *= 10
            # The first of a race of exponentials are a weighted sample without replacement.
            race = rng.exponential(size=(LISTINGS, SYSTEMS, self.annotators)) / weights
            listing, system, _ = np.indices((LISTINGS, SYSTEMS, 2)).reshape(3, -1)
            return listing, race.argsort(axis=2)[:, :, :2].ravel(), system
        together = PER_DOCUMENT if self.kind == "whole documents" else 1
        listing, annotator = shared_out(rng, LISTINGS, weights, together)
        return listing.repeat(SYSTEMS), annotator.repeat(SYSTEMS), np.tile(range(SYSTEMS), len(listing))


def shared_out(
    rng: np.random.Generator, listings: int, weights: np.ndarray, together: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Listings and their annotators, as in a default campaign: one each, and a second on every seventh."""
    lots = listings // together
    first = rng.permutation(np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(lots) + 0.5) / lots))
    first, again = first.repeat(together), np.arange(OVERLAP_EVERY - 1, listings, OVERLAP_EVERY)
    race = rng.exponential(size=(len(again), len(weights))) / weights
    race[np.arange(len(again)), first[again]] = np.inf
    return np.append(np.arange(listings), again), np.append(first, race.argmin(axis=1))


def _answer(latent: np.ndarray, kind: str) -> np.ndarray:
    return np.round(latent) if kind == "rank" else 1.0 + np.digitize(latent, [-1, 0, 1])


@cache
def latent_unit(kind: str) -> float:
    """The latent gap that shows as a difference of S. For a ranking, S is half of the decided comparisons."""
    rng, step = np.random.default_rng(0), 0.3
    shared = rng.normal(0, np.hypot(STRICTNESS, LISTING), 1_000_000)
    first, second = shared + rng.normal(0, np.hypot(OUTPUT, NOISE), (2, len(shared)))
    level, ahead = (_answer(first + shift, kind) - _answer(second, kind) for shift in (0, step))
    if kind == "rank":
        level, ahead = np.sign(level[level != 0]), np.sign(ahead[ahead != 0])
    return float(step * level.std() / (ahead.mean() - level.mean()))
