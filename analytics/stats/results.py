"""What `analyze` returns. `dataclasses.asdict` turns it into strict JSON, from which pages are drawn."""

from dataclasses import dataclass
from typing import Literal

from analytics.stats.critical_result import CriticalErrors
from analytics.stats.groups_result import Anova, Groups
from analytics.stats.pair_result import PairResult
from core.criteria import Criterion
from core.rules import Rules
from core.wording import counted

# Raise this when a field changes its name or meaning, so that stored results are computed again.
VERSION = 5


@dataclass(frozen=True)
class Figure:
    """A number, or None with the reason why there is none."""

    value: float | None = None
    reason: str | None = None
    low: float | None = None  # the confidence interval, where there is one
    high: float | None = None


@dataclass(frozen=True)
class Counts:
    judgments: int  # a text that several systems wrote counts once, and so does a ranking
    listings: int
    annotators: int
    documents: int = 0
    identical_rankings: int = 0  # all outputs were the same text, so they tie unjudged
    unnamed: bool = False  # nothing says who made the judgments, so they count as one annotator's

    def told(self, criterion: Criterion) -> str:
        judgments = counted(self.judgments, "ranking" if criterion.kind == "rank" else "judgment")
        who = "unnamed annotators" if self.unnamed else counted(self.annotators, "annotator")
        if self.identical_rankings:
            ties = counted(self.identical_rankings, "automatic tie")
            ties += " (identical outputs, counted once for each annotator)"
            return f"{judgments} by {who} and {ties}, on {self.judged(criterion)}"
        return f"{judgments} of {self.judged(criterion)} by {who}"

    def judged(self, criterion: Criterion) -> str:
        documents = counted(self.documents, criterion.document_noun)
        if criterion.is_of_wholes:
            return (
                documents if self.listings == self.documents else f"{self.listings:,} pieces of {documents}"
            )
        listings = counted(self.listings, criterion.noun)
        return f"{listings} in {documents}" if criterion.unit else listings


@dataclass(frozen=True)
class AnnotatorLoad:
    """Judgments per annotator."""

    least: int
    median: float
    most: int
    effective_annotators: float  # as many as there are annotators when all did the same amount
    even: bool


@dataclass(frozen=True)
class Bin:
    """A bar of the distribution: one scale point, or on a fine scale the answers from `low` up to `high`."""

    low: float
    high: float
    label: str


@dataclass(frozen=True)
class Summary:
    """Over judgments. For a ranking, of the ranks given."""

    n: int
    mean: float | None
    sd: float | None
    distribution: tuple[int, ...]  # one count for each of the criterion's `bins`
    reason: str | None = None


@dataclass(frozen=True)
class RankShares:
    """Where a system came in the rankings that it was part of, as shares of those rankings."""

    rankings: int
    shares: tuple[float, ...]  # best rank first; systems that tie share the ranks they span equally
    sole_first: float
    sole_or_shared_first: float


@dataclass(frozen=True)
class SystemResult:
    name: str
    summary: Summary
    rank_range: tuple[int, int] = (1, 1)  # the ranks that the significant differences leave open
    cluster: int = 1  # from 1; every system of a cluster beats every system of the later ones
    # Only on a leaderboard: the interval of `adjusted` or of Expected Wins, relative to the average system.
    # Verdicts come from the pairs, never from these intervals.
    low: float | None = None
    high: float | None = None
    # Scores only.
    score: float | None = None  # the mean over outputs of each output's mean
    adjusted: float | None = None  # the score once listing and annotator effects are allowed for
    z: float | None = None
    # Rankings only.
    places: RankShares | None = None
    expected_wins: Figure | None = None
    bradley_terry: Figure | None = None  # centred log strength
    resampled_rank_range: tuple[int, int] | None = None  # by Expected Wins, as WMT reports it
    resampled_cluster: int | None = None

    @property
    def figure(self) -> float | None:
        """The one that a table of many slices or languages shows."""
        return self.expected_wins.value if self.expected_wins else self.summary.mean


@dataclass(frozen=True)
class RankSum:
    """One-sided and uncorrected, on the outputs' mean z-scores."""

    better: str
    worse: str
    p: float


@dataclass(frozen=True)
class StandardisedSystem:
    name: str
    z: float
    outputs: int
    significant_wins: int | None  # None under the confidence sequence, like `cluster`
    cluster: int | None


@dataclass(frozen=True)
class Standardised:
    """The table of WMT's direct assessment, best first."""

    systems: tuple[StandardisedSystem, ...]
    tests: tuple[RankSum, ...]
    excluded_annotators: tuple[str, ...]  # their scores do not vary, so they have no z-scores


@dataclass(frozen=True)
class WmtKappa:
    kappa: float | None
    observed: float | None
    chance: float | None
    agreeing: int
    comparable: int
    ties: int
    total: int
    reason: str | None = None


@dataclass(frozen=True)
class AnnotatorAgreement:
    """One annotator against all the others, weighted by overlap."""

    name: str
    judgments: int
    overlap: int
    kappa: float | None
    weighted_kappa: float | None
    observed: float | None
    offset: float | None  # scores: their answer minus the others' on the same outputs, in scale points
    reason: str | None = None


@dataclass(frozen=True)
class KappaMatrix:
    """Square, in the order of `annotators`. A cell is None without overlap or without variation."""

    annotators: tuple[str, ...]
    kappas: tuple[tuple[float | None, ...], ...]
    overlaps: tuple[tuple[int, ...], ...]
    omitted: int  # a large campaign shows only its busiest annotators


@dataclass(frozen=True)
class Label:
    label: str
    count: int


@dataclass(frozen=True)
class Agreement:
    unit: str  # what two annotators agree on: "outputs", "pairs of outputs" or "listings"
    units: int  # judged by two or more annotators
    annotator_pairs: int  # with any overlap
    labels: tuple[Label, ...]
    observed: Figure
    cohen_kappa: Figure
    band: str | None  # Landis and Koch's word for `cohen_kappa`
    weighted_kappa: Figure  # quadratic
    alpha: Figure
    alpha_distance: Literal["ordinal", "interval"]
    wmt_kappa: Figure  # `wmt_as_written` where there is one, else `wmt`
    wmt: WmtKappa | None  # pairs in a fixed order, different annotators only
    wmt_as_written: WmtKappa | None  # the rule behind WMT's published figures, for files in its format
    wmt_self: WmtKappa | None
    self_agreement: Figure  # the share of an annotator's repeats that got the same answer
    repeats: int
    matrix: KappaMatrix
    annotators: tuple[AnnotatorAgreement, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Statement:
    """A sentence of a verdict. An interval at its end is kept apart, so that a page can set it in grey."""

    text: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.text} {self.interval}" if self.interval else self.text


@dataclass(frozen=True)
class Assistance:
    metrics: tuple[str, ...]
    used: tuple[str, ...]  # those of them that the verdict rests on
    pool_listings: int
    cost: float | None  # the mean of the pairs' `assisted_cost`
    saved_listings: int
    summary: str  # also among the caveats
    method: str  # also in the method


@dataclass(frozen=True)
class CriterionResult:
    criterion: Criterion
    verdict: tuple[str, ...]  # plain sentences, the most important first
    verdict_parts: tuple[Statement, ...]  # the same sentences
    caveats: tuple[str, ...]
    # Whom the verdict speaks for, unless that is annotators in general. Quote it with the verdict.
    audience: str
    method: str
    counts: Counts
    workload: AnnotatorLoad | None  # None without judgments
    bins: tuple[Bin, ...]
    overall: Summary
    systems: tuple[SystemResult, ...]  # best first
    pairs: tuple[PairResult, ...]
    anova: Anova
    standardised: Standardised | None
    agreement: Agreement
    groups: Groups | None
    by_document: bool  # errors are clustered by document, not by listing
    baseline: str | None  # `pairs` then holds only its pairs
    assistance: Assistance | None = None
    critical: CriticalErrors | None = None  # None where nobody marked or flagged any

    @property
    def warning(self) -> str:
        return self.critical.warning if self.critical else ""

    @property
    def sorted_by(self) -> str:
        """The figure by which `systems` are in order."""
        if self.criterion.kind == "rank":
            return "Expected Wins"
        return "adjusted mean" if any(one.adjusted is not None for one in self.systems) else "mean of outputs"


@dataclass(frozen=True)
class Analysis:
    criteria: tuple[CriterionResult, ...]
    rules: Rules
    planned_listings: int | None  # set unless fixed-sample tests decide
    by_document: bool
    alpha: float
    seed: int
    version: int = VERSION

    def __getitem__(self, name: str) -> CriterionResult:
        return {result.criterion.name: result for result in self.criteria}[name]
