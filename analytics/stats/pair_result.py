"""What a result says of two systems."""

from dataclasses import dataclass, replace
from typing import Literal

from core.criteria import Criterion

# Of a pair under a sequential plan. "dropped": only the winner is sought, and a third has beaten one of them.
StoppingState = Literal["open", "different", "within", "inconclusive", "dropped"]


@dataclass(frozen=True)
class Settling:
    """The size of a campaign that could show whether others share these annotators' preference."""

    annotators: int
    listings: int
    listings_for_these: int | None  # None: no number is enough with the present annotators
    unit: str  # such as "listing" or "document": what those two count


@dataclass(frozen=True)
class PairResult:
    """System `a`, which stands higher in the table, against `b`.

    The interval, `p` and `better` are those of the general test, which speaks for annotators like these.
    Where these annotators are the audience, or have no names, they are those of the test for these.
    """

    a: str
    b: str
    difference: float | None  # scores: a minus b in scale points; rankings: `rate` minus 0.5
    low: float | None
    high: float | None
    standard_error: float | None
    df: float | None
    p: float | None  # p and p_holm are None under the confidence sequence, where they would not be valid
    p_holm: float | None
    better: str | None  # None says that no difference was shown, not that there is none
    wins: int  # of `a`; scores count listings, rankings count comparisons
    ties: int
    losses: int
    rate: float | None  # wins / (wins + losses)
    rate_low: float | None  # rankings only
    rate_high: float | None
    sign_test_p: float | None  # takes the wins to be independent; for comparing with papers only
    paired: bool
    few_annotators: bool  # nearly all the work is one annotator's, so no system is named better
    reason: str | None  # why there is no difference or no interval
    # The test for these annotators, which says nothing of others.
    p_these_annotators: float | None
    p_holm_these_annotators: float | None
    low_these_annotators: float | None
    high_these_annotators: float | None
    favoured: str | None  # the system that this test finds better
    beyond_taste: bool  # the general test passes, even if one annotator cannot name a winner
    annotators: int
    leaning: int  # how many of them have the same system ahead as all together
    settling: Settling | None
    # Under a sequential plan. The other figures are then those of this look.
    state: StoppingState | None
    look: int | None
    # Where metrics assisted: the difference by people alone, and the share of judgments needed to be as sure.
    unassisted_difference: float | None = None
    assisted_cost: float | None = None

    @property
    def only_favoured(self) -> bool:
        """Whether these annotators' liking for one system is all that the verdict can say."""
        return bool(self.favoured) and not self.better and self.state != "within"

    @property
    def excludes_a_draw(self) -> bool:
        return (self.low or 0) * (self.high or 0) > 0

    def other_than(self, system: str) -> str:
        return self.b if system == self.a else self.a

    def lead(self, criterion: Criterion) -> tuple[float | None, float | None, float | None]:
        """How far `a` is ahead, with the interval: its share of the wins, or its lead in points."""
        if criterion.kind == "rank":
            return self.rate, self.rate_low, self.rate_high
        turned = self.seen_from(self.b) if criterion.lower_is_better else self
        return turned.difference, turned.low, turned.high

    def seen_from(self, system: str) -> "PairResult":
        """The same pair, with `system` as `a`."""
        if system == self.a:
            return self

        def minus(whole: float, value: float | None) -> float | None:
            return None if value is None else whole - value

        return replace(
            self,
            a=self.b,
            b=self.a,
            difference=minus(0, self.difference),
            unassisted_difference=minus(0, self.unassisted_difference),
            low=minus(0, self.high),
            high=minus(0, self.low),
            low_these_annotators=minus(0, self.high_these_annotators),
            high_these_annotators=minus(0, self.low_these_annotators),
            wins=self.losses,
            losses=self.wins,
            rate=minus(1, self.rate),
            rate_low=minus(1, self.rate_high),
            rate_high=minus(1, self.rate_low),
        )

    def against(self, baseline: str | None) -> "PairResult":
        """The same pair, with the baseline as `b` if it is one of the two."""
        return self.seen_from(self.b) if baseline == self.a else self
