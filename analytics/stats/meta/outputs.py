"""Lining up people's judgments and metrics' scores, output by output and pair by pair."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from analytics.stats.effects import Codes, Floats, crossed, dense, sums
from analytics.stats.rankings import comparisons
from analytics.stats.rows import Rows, all_neighbours, code, means, name_of, per_group
from core.criteria import Criterion


@dataclass(frozen=True)
class MetricScores:
    """One metric's scores in its own units. A missing, null or non-finite score counts as not given."""

    name: str
    sentences: Mapping[str, Mapping[Any, float | None]] = field(default_factory=dict)  # system, listing
    corpus: Mapping[str, float | None] = field(default_factory=dict)  # system
    lower_is_better: bool = False
    label: str = ""
    direction_is_known: bool = False  # false for uploaded scores, whose direction a user stated

    @property
    def shown(self) -> str:
        return self.label or self.name

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def of(self, outputs: Sequence[tuple[str, str]]) -> Floats:
        """The score of each (system, listing), or NaN."""
        scores = {
            (name_of(system), name_of(listing)): score
            for system, by_listing in self.sentences.items()
            for listing, score in by_listing.items()
        }
        return np.array([scores.get(output) for output in outputs], float)

    def of_systems(self, systems: Sequence[str]) -> Floats | None:
        """The corpus scores, if every system has one."""
        corpus = {name_of(system): score for system, score in self.corpus.items()}
        scores = np.array([corpus.get(system) for system in systems], float)
        return scores if np.isfinite(scores).all() else None


class JudgedOutputs:
    """The outputs that `rows` judge, by listing. Higher is better. A metric's missing scores are NaN."""

    def __init__(self, rows: Rows, metrics: dict[str, Floats], left_out: int = 0) -> None:
        self.rows, self.metrics, self.left_out = rows, metrics, left_out
        self.ranked = rows.criterion.kind == "rank"
        listing, system = per_group(rows.listing, rows.output), per_group(rows.system, rows.output)
        self.listings = [rows.listings[index] for index in np.unique(listing)]
        self.systems = [rows.systems[index] for index in np.unique(system)]
        self.listing, self.system = dense(listing), dense(system)
        # Each listing's document, where whole documents were judged.
        clustered = rows.documents if rows.criterion.unit else None
        self.documents = None if clustered is None else per_group(clustered, dense(rows.listing))
        human = pd.Series(rows.sign * rows.value).groupby(rows.output).agg(["median", "mean", "size"])
        # Averaging can leave equal scores unequal in their last bits. A single score is taken as given.
        human = human.mask(human["size"] > 1, human.round(10), axis=0)
        self.median, self.mean = human["median"].to_numpy(), human["mean"].to_numpy()

    @property
    def resampled(self) -> str:
        return self.rows.cluster_noun if self.rows.criterion.unit else self.rows.criterion.noun

    def scored_by(self, names: Collection[str]) -> "JudgedOutputs":
        """Those that all of these metrics scored."""
        scores = {name: values for name, values in self.metrics.items() if name in names}
        kept = np.ones(len(self.mean), bool)
        for values in scores.values():
            kept &= np.isfinite(values)
        rows, left_out = self.rows.take(kept[self.rows.output]), int((~kept).sum())
        return JudgedOutputs(rows, {name: values[kept] for name, values in scores.items()}, left_out)

    def systems_lacking(self, name: str) -> tuple[str, ...]:
        """The systems that the metric covers less than half as well as the one that it covers best."""
        shares = means(np.isfinite(self.metrics[name]).astype(float), self.system)
        return tuple(self.systems[index] for index in np.flatnonzero(shares < shares.max() / 2))


@dataclass(frozen=True)
class Pairs:
    """Two outputs of one listing that people compared, directly or through their scores."""

    first: Codes
    second: Codes
    listing: Codes
    wins: Floats  # comparisons that the first output won; scores make one comparison
    ties: Floats
    losses: Floats
    lead: Floats  # of the first output: the difference in mean score, or wins less losses

    def __len__(self) -> int:
        return len(self.first)

    def gaps(self, scores: Floats) -> Floats:
        return scores[self.first] - scores[self.second]


def line_up(
    observations: pd.DataFrame, criterion: Criterion, metrics: Sequence[MetricScores]
) -> JudgedOutputs:
    rows = code(observations, criterion).counted
    rows = rows.take(np.full(len(rows), bool(rows.systems)))  # a question about the listing has no outputs
    listing, system = per_group(rows.listing, rows.output), per_group(rows.system, rows.output)
    names = [(rows.systems[s], rows.listings[i]) for s, i in zip(system, listing, strict=True)]
    scores = {metric.name: metric.sign * metric.of(names) for metric in metrics}
    return JudgedOutputs(rows, {name: values for name, values in scores.items() if np.isfinite(values).any()})


def pair_up(outputs: JudgedOutputs) -> Pairs:
    """Ranks compare only within one annotator's screen; scores compare within a listing."""
    if outputs.ranked:
        compared, output = comparisons(outputs.rows), outputs.rows.output
        first, second, lead = output[compared.first], output[compared.second], compared.outcome.astype(float)
    else:
        first, second = all_neighbours(outputs.listing)
        lead = outputs.mean[first] - outputs.mean[second]
    pair = crossed(first, second)
    first, second = per_group(first, pair), per_group(second, pair)
    wins, ties, losses, lead = sums(np.array([lead > 0, lead == 0, lead < 0, lead]), pair)
    return Pairs(first, second, outputs.listing[first], wins, ties, losses, lead)
