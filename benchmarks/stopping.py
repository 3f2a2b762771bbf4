"""Replays public judgments of three systems through the planning and stopping code.

Listings are drawn with replacement, and identical outputs are judged once. Cost is relative to the fixed
blocked plan, which judges every output of its listings.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice, permutations
from math import sqrt

import numpy as np
import pandas as pd

from analytics.stats.rows import code
from analytics.stats.sample_size.plan import Plan, plan_campaign
from analytics.stats.sample_size.spread import measure_spread
from analytics.stats.sequential.looks import Look, latest_look
from benchmarks import DATA
from core.criteria import Criterion
from core.rules import Looks, Rules

SCORE = Criterion("score", "Score")
SYSTEMS = ("A", "B", "C")
TRIPLES = 25
MOST_COST, LEAST_POWER, MOST_FALSE = 0.72, 0.78, 0.05


@dataclass(frozen=True)
class Scores:
    """Higher is better. Outputs of a listing with the same `text` number are identical."""

    values: np.ndarray  # (annotators, listings, systems)
    text: np.ndarray  # (listings, systems)

    def triple(self, random: np.random.Generator) -> "Scores":
        """Three systems, of which those with the same output share one judgment."""
        chosen = random.permutation(self.text.shape[1])[:3]
        text = self.text[:, chosen]
        first = (text[:, :, None] == text[:, None, :]).argmax(axis=2)
        return Scores(np.take_along_axis(self.values[:, :, chosen], first[None], axis=2), first)

    def permuted(self) -> "Scores":
        """Every listing under each assignment of labels, so that no system differs."""
        orders = [list(order) for order in permutations(range(3))]
        values = np.concatenate([self.values[:, :, order] for order in orders], axis=1)
        return Scores(values, np.concatenate([self.text[:, order] for order in orders]))

    def shifted(self, gains: np.ndarray) -> "Scores":
        """Move each system's mean, through those outputs that it shares with no other."""
        own = (self.text[:, :, None] == self.text[:, None, :]).sum(axis=2) == 1
        return replace(self, values=self.values + own * gains / own.mean(axis=0))

    def means(self) -> np.ndarray:
        return self.values.mean(axis=(0, 1))


@dataclass(frozen=True)
class Design:
    name: str
    annotators: int | None  # None: the judgments name none, so their taste plays no part
    second: bool  # a second annotator on every seventh listing

    def plan(self, scores: Scores, difference: float) -> Plan:
        annotator, listing = np.indices(scores.values.shape[:2]).reshape(2, -1)
        sd = measure_spread(
            frame(annotator, listing, scores.values.reshape(-1, 3), scores.text[listing]), SCORE
        ).sd
        per_listing = 8 / 7 if self.second else 1
        return plan_campaign(3, difference, sd, annotators=self.annotators, per_listing=per_listing)

    def draw(self, scores: Scores, listings: int, random: np.random.Generator) -> pd.DataFrame:
        """What annotators with even workloads would answer, were every system shown to the end."""
        raters = len(scores.values)
        count = self.annotators or raters
        listing = np.arange(listings)
        annotator = listing % count
        if self.second:
            again = listing[6::7]
            other = (again + random.integers(1, count, len(again))) % count
            listing, annotator = np.append(listing, again), np.append(annotator, other)
        source = random.integers(len(scores.text), size=listings)[listing]
        values = scores.values[random.permutation(raters)[annotator % raters], source]
        answers = frame(annotator, listing, values, scores.text[source])
        return answers if self.annotators else answers.drop(columns="annotator")


def frame(annotator: np.ndarray, listing: np.ndarray, values: np.ndarray, text: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "annotator": annotator.repeat(3),
            "listing": listing.repeat(3),
            "system": pd.Categorical.from_codes(np.tile(range(3), len(listing)), SYSTEMS),
            "candidate": text.ravel(),
            "value": values.ravel(),
        }
    )


def replay(plan: Plan, answers: pd.DataFrame) -> Look:
    """Reveal the answers look by look, for the systems still shown."""
    rows = code(
        answers.assign(seen_at_look=np.searchsorted(plan.looks, answers["listing"], "right") + 1), SCORE
    )
    shown_until, showing, number = np.zeros(3, int), SYSTEMS, 0
    while showing:
        number += 1
        shown_until[np.isin(SYSTEMS, showing)] = number
        rules = Rules(planned_listings=plan.looks[-1], looks=Looks(SCORE.name, plan.difference, number))
        look = latest_look(rows.take(rows.look <= shown_until[rows.system]), rules)
        showing = look.showing
    return look


def read_scores(rows: pd.DataFrame) -> Scores:
    """From rows of annotator, listing, system, value and text; listings with a gap are left out."""
    table = rows.pivot_table("value", "listing", ["annotator", "system"]).dropna()
    texts = rows.assign(text=pd.factorize(rows["text"])[0]).pivot_table("text", "listing", "system", "first")
    values = table.to_numpy().reshape(len(table), -1, texts.shape[1]).transpose(1, 0, 2)
    return Scores(values, texts.loc[table.index].to_numpy(int))


def public_scores() -> Iterator[tuple[str, Scores, float]]:
    """Each set, with the difference that matters on its scale."""
    folder = DATA / "judgments"
    texts = pd.read_csv(folder / "wmt23-metrics-en-de/texts.csv.gz").melt(
        "item", var_name="system", value_name="text"
    )
    rows = pd.read_csv(folder / "wmt23-metrics-en-de/scores.csv.gz").merge(texts)
    yield "WMT23 MQM", read_scores(rows.assign(annotator=0, listing=rows["item"], value=rows["mqm"])), 2.0

    errors = pd.read_csv(folder / "mqm-ted-ende/errors.csv.gz").query("system != 'ref'")
    penalty = errors["severity"].map({"Major": 5.0, "Minor": 1.0}).fillna(0)
    penalty[(errors["severity"] == "Minor") & (errors["category"] == "Fluency/Punctuation")] = 0.1
    penalty[errors["category"].str.startswith("Non-translation")] = 25
    errors = errors.assign(value=-penalty, text=errors["target"].str.replace("</?v>", "", regex=True))
    rows = errors.groupby(["seg_id", "system", "rater"], as_index=False).agg(
        {"value": "sum", "text": "first"}
    )
    yield "TED MQM", read_scores(rows.assign(annotator=0, listing=rows["seg_id"])), 0.5

    rows = pd.read_csv(folder / "ort-likert/segments.csv.gz").merge(
        pd.read_csv(folder / "ort-likert/texts.csv.gz")
    )
    names = {"rater": "annotator", "item": "listing", "overall": "value", "translation": "text"}
    yield "ORT overall", read_scores(rows.rename(columns=names)), 0.2


@dataclass(frozen=True)
class Figure:
    mean: float
    error: float  # the standard error

    @classmethod
    def of(cls, values: list[float]) -> "Figure":
        return cls(float(np.mean(values)), float(np.std(values, ddof=1) / sqrt(len(values))))

    @classmethod
    def mean_of(cls, figures: list["Figure"]) -> "Figure":
        errors = [figure.error for figure in figures]
        return cls(float(np.mean([f.mean for f in figures])), float(np.linalg.norm(errors)) / len(figures))

    def __str__(self) -> str:
        return f"{self.mean:.3f} ± {self.error:.3f}"


def cost(look: Look, plan: Plan) -> float:
    return look.judgments / plan.judgments


def power(look: Look, plan: Plan) -> float:
    """The share of the better system's two pairs that are found."""
    return sum(pair.better == "A" for pair in look.pairs) / 2


def false_verdict(look: Look, plan: Plan) -> float:
    return float(any(pair.better for pair in look.pairs))


@dataclass(frozen=True)
class Experiment:
    replays: int

    def public(self, scores: Scores, difference: float, design: Design) -> dict[str, Figure]:
        random = np.random.default_rng(1)
        # Cost depends most on which systems meet, so each of its replays draws its own.
        real = [scores.triple(random) for _ in range(self.replays)]
        null = [triple.permuted() for triple in real[:TRIPLES]]
        gap = [triple.shifted(np.array([difference, 0, 0])) for triple in null]
        skewed = [triple.shifted(triple.means().mean() - triple.means()) for triple in real[:TRIPLES]]

        def measure(triples: list[Scores], outcome: Callable[[Look, Plan], float], goal: float) -> Figure:
            planned = cycle((triple, design.plan(triple, goal)) for triple in triples)
            cases = islice(planned, self.replays)
            return Figure.of(
                [outcome(self.run(triple, plan, design, random), plan) for triple, plan in cases]
            )

        return {
            "cost": measure(real, cost, difference),
            "power": measure(gap, power, difference),
            "false": measure(null, false_verdict, difference),
            # Equal means with each system's real shape, in a plan a quarter the size: the hardest case.
            "false, small and skewed": measure(skewed, false_verdict, 2 * difference),
        }

    def run(self, scores: Scores, plan: Plan, design: Design, random: np.random.Generator) -> Look:
        answers = design.draw(scores, plan.looks[-1], random)
        return replay(plan, answers)


def show(label: str, figures: dict[str, Figure]) -> None:
    print(f"  {label:14}" + "   ".join(f"{name} {figure}" for name, figure in figures.items()), flush=True)


def misses(figures: dict[str, Figure]) -> list[str]:
    """The targets that are missed by more than two standard errors."""
    excess = {
        "cost": lambda mean: mean - MOST_COST,
        "power": lambda mean: LEAST_POWER - mean,
        "false": lambda mean: mean - MOST_FALSE,
    }
    return [
        name
        for name in excess
        if name in figures and excess[name](figures[name].mean) > 2 * figures[name].error
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replays", type=int, default=400, help="for each figure of each set")
    experiment = Experiment(parser.parse_args().replays)
    sets, missed = list(public_scores()), []
    print(f"Targets for means: cost by listing <= {MOST_COST}, power >= {LEAST_POWER}, false <= {MOST_FALSE}")
    for design in (
        Design("Errors by listing", None, second=False),
        Design("Default design", 20, second=True),
    ):
        print(design.name)
        rows = []
        for name, scores, difference in sets:
            # Where a set names its annotators, they take part as themselves, with their own taste.
            real = design.annotators and len(scores.values) > 1
            staffed = replace(design, annotators=len(scores.values)) if real else design
            rows.append(experiment.public(scores, difference, staffed))
            show(name, rows[-1])
        means = {name: Figure.mean_of([row[name] for row in rows]) for name in rows[0]}
        show("mean", means)
        if design.annotators:
            # The cost target is for independent listings. Error rates must hold in every design.
            del means["cost"]
        missed += [f"{design.name}: {name}" for name in misses(means)]
    print(
        f"Missed: {'; '.join(missed)}" if missed else "All targets met.", f"({time.process_time():.0f} CPU-s)"
    )
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
