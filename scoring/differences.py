"""Two runs side by side, sorted by how far their sentence scores lie apart."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Exists, OuterRef

from accounts.models import User
from core.differences import Piece, highlight_differences
from core.errors import Refusal
from listings.models import Listing
from scoring.models import RunScores, Setup
from scoring.settings import counting_metrics, learned_metrics, metrics_of, scoring_fields, shown_runs
from scoring.tables import MetricColumn, MetricTable, score_table, table_of, why_unscorable
from training.provenance import seen_by
from translation.metrics import load
from translation.metrics.assessments import ErrorSpan
from translation.models import Run
from translation.runs import outputs_by_listing

ORDERS = ("either", "a", "b")
# Of the default metrics, chrF says most about a single title: BLEU is 0 or near it for many.
PREFERRED_METRIC = "chrf3"


@dataclass(frozen=True)
class Side:
    run: Run
    text: str | None  # None where only scores were uploaded
    pieces: list[Piece]
    score: float
    errors: Sequence[ErrorSpan]  # that the judge marked


@dataclass(frozen=True)
class Difference:
    listing: Listing
    a: Side
    b: Side
    lead: float  # how much better a's score is; negative where b's is better

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.a, self.b

    @property
    def ahead(self) -> Run | None:
        return None if not self.lead else self.a.run if self.lead > 0 else self.b.run

    @property
    def gap(self) -> float:
        return abs(self.lead)


class Differences:
    """`order` is "a" or "b" for the listings where that run leads most, or "either".

    Listings with identical outputs are left out and counted. The positions in `seen` are only left out.
    """

    def __init__(self, a: Run, b: Run, metric: MetricColumn, order: str, seen: Collection[int] = ()) -> None:
        self.a, self.b, self.metric, self.order = a, b, metric, order
        self.stored = [self._stored(run) for run in (a, b)]
        self.scores = [stored.sentences for stored in self.stored]
        self.leads = (self.scores[0] - self.scores[1]) * (1 if metric.higher_is_better else -1)
        twins = b.outputs.filter(listing=OuterRef("listing"), text=OuterRef("text"))
        identical = list(a.outputs.filter(Exists(twins)).values_list("listing__position", flat=True))
        self.identical = len(set(identical).difference(seen))
        self.leads[[*identical, *seen]] = np.nan
        scored = np.flatnonzero(~np.isnan(self.leads))
        leads = self.leads[scored]
        self.a_better, self.b_better, self.tied = (int(np.sum(np.sign(leads) == s)) for s in (1, -1, 0))
        keys = {"a": -leads, "b": leads, "either": -np.abs(leads)}[order]
        self.positions: list[int] = scored[np.argsort(keys, kind="stable")].tolist()

    def _stored(self, run: Run) -> RunScores:
        stored = run.scores.filter(signature=self.metric.signature).first()
        if stored is None:
            raise Refusal(f"{run} has no {self.metric.label} scores. Choose another metric or system.")
        return stored

    def at(self, positions: Sequence[int]) -> list[Difference]:
        """The differences at these positions in the set, with their texts."""
        listings = {one.position: one for one in self.a.listing_set.listings.filter(position__in=positions)}
        outputs = outputs_by_listing([self.a, self.b], listings.values())
        errors = [stored.errors for stored in self.stored]

        def difference(position: int) -> Difference:
            runs, listing = (self.a, self.b), listings[position]
            texts = [outputs[listing.pk].get(run.pk) for run in runs]
            pieces = highlight_differences([text or "" for text in texts])
            scores = [float(each[position]) for each in self.scores]
            a, b = map(Side, runs, texts, pieces, scores, [each.get(position, ()) for each in errors])
            return Difference(listing, a, b, float(self.leads[position]))

        return list(map(difference, positions))


def table_for(setup: Setup, user: User, a: str, b: str, metric: str) -> MetricTable:
    """The set's table if it has been computed, or else one of these two runs by this one metric."""
    table = table_of(setup, queueing=False)
    runs, metrics = {str(run.pk): run for run in shown_runs(setup)}, metrics_of(setup)
    if table.ready or table.reason or len(runs) < 2:
        return table
    pair = list(dict.fromkeys(pk for pk in (a, b, *runs) if pk in runs))[:2]
    # The learned ones have their scores already, or else get none from a page.
    learned, metrics = [one for one in metrics if one in learned_metrics()], counting_metrics(metrics)
    names = [one for one in (metric, PREFERRED_METRIC, *metrics) if one in metrics][:1]
    one_metric = Setup(with_seen=setup.with_seen, part=setup.part, **scoring_fields(setup, names + learned))
    table = score_table([[runs[pk]] for pk in pair], one_metric, user=user)
    if not table.ready or why_unscorable(list(runs.values())):
        return table
    # The page's menu lists the other metrics too. Each is computed when somebody chooses it.
    computed = {column.name: column for column in table.columns}
    offered = {
        one.name: MetricColumn(one.name, one.label, "", one.higher_is_better, one.decimals, 0)
        for one in map(load, metrics)
    }
    return replace(table, columns=list((offered | computed).values()))


def differences_in(
    table: MetricTable, a: str = "", b: str = "", metric: str = "", order: str = ""
) -> Differences:
    """The arguments are a request's query parameters. Blank ones get a default."""
    runs = {str(run.pk): run for row in table.rows for run in row.runs}
    columns = {column.name: column for column in table.columns}
    if len(runs) < 2:
        raise Refusal("Comparing needs the outputs of two systems.")
    a = a or next(pk for pk in runs if pk != b)
    b = b or next(pk for pk in runs if pk != a)
    if a == b or not {a, b} <= runs.keys():
        raise Refusal("Choose two different systems from the table of scores.")
    metric = metric or (PREFERRED_METRIC if PREFERRED_METRIC in columns else table.columns[0].name)
    if metric not in columns:
        raise Refusal(f"Choose one of the table's metrics: {', '.join(columns)}.")
    if order and order not in ORDERS:
        raise Refusal(f"The order is one of {', '.join(ORDERS)}.")
    return Differences(runs[a], runs[b], columns[metric], order or ORDERS[0], _left_out(table))


def _left_out(table: MetricTable) -> list[int]:
    """The positions of the listings that the table leaves out: other parts, and those seen in training."""
    runs = table.seen.runs if table.seen and not table.seen.included else []
    if not runs and not table.part:
        return []
    ids = seen_by([run.pk for run in runs]).listing_ids
    listings = table.rows[0].run.listing_set.listings.values_list("id", "position", "part")
    return [position for pk, position, part in listings if pk in ids or table.part not in ("", part)]
