"""What is stored of a decision. It holds its own texts and names no annotator, so nothing can change it."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.outcomes import Outcome
from core.serialization import restore
from releases.models import Comparison, Release

CRITICAL_ERROR = "Flagged as critical"


@dataclass(frozen=True)
class Regression:
    """A listing that the candidate made worse."""

    key: str
    source: str
    picture_id: int | None
    before: str
    after: str
    loss: float | None  # in points. None outside the sample
    notes: tuple[str, ...]  # on its critical errors
    remarks: tuple[str, ...] = ()  # on other new errors that the checks found and people confirmed


@dataclass(frozen=True)
class ComparisonResult:
    decision: Outcome
    why: str
    difference: float | None
    low: float | None
    listings: int
    new_critical: int
    mended_critical: int
    sd: float | None
    new_findings: int
    errors: dict[str, int]  # the new ones that people confirmed or flagged, by kind
    known_errors: int  # on the regression list, with a source that these products have
    known_back: int  # of those, the ones that the candidate has and the baseline has not
    regressions: tuple[Regression, ...]  # the worst first
    confirmed_wrong: int = 0  # changed listings with a new wrong number or unit, in the sample or not
    confirmed_mended: int = 0  # and those with one only in the baseline
    must_fix: bool = False
    flagged_annotators: int = 0  # whose judgments count, although their answers are doubtful
    worst_rise: float | None = None  # in critical errors per 100, over all of the candidate's languages


def results_of(release: Release) -> Iterator[tuple[Comparison, ComparisonResult]]:
    for one in release.comparisons.all():
        if one.result:
            yield one, restore(ComparisonResult, one.result)
