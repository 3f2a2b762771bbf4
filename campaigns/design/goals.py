"""What a lead wants to find out, and the tasks and settings that answer it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.utils import timezone

from campaigns.design.drafts import Tasks
from campaigns.protocols.ranking import MOST_RANKED
from core.parts import TITLE
from listings.models import ListingSet
from translation.access import latest_runs

# Calixto et al. (2017), section 4.
PAPERS_TASKS: Tasks = {"adequacy": {}, "ranking": {}}
# An error that 3% of the listings have is then seen 95 times in 100.
ERROR_SAMPLE = 100
# Figures that describe a system, and do not only compare it, must cover the outputs that all share.
WHOLE_SET = {"judge_identical": True}


class Lack(NamedTuple):
    """Why a goal does not fit a set."""

    what: str  # "systems", "pictures" or "references"
    label: str
    advice: str


@dataclass(frozen=True)
class Goal:
    title: str
    summary: str
    # How its campaigns are called. Annotators may read it, so it names no system.
    name: str
    # For a set and a number of systems.
    tasks: Callable[[ListingSet, int], Tasks]
    settings: Mapping[str, Any] = field(default_factory=dict)
    # The planner gives the sample size. Otherwise `settings` do, or all is judged.
    compares: bool = False
    stops_early: bool = False
    takes_one_system: bool = False
    titles_only: bool = False
    needs_pictures: bool = False
    needs_references: bool = False

    def lack(self, listing_set: ListingSet, systems: int) -> Lack | None:
        if not systems:
            return Lack("systems", "no system", "There are no translations to judge yet.")
        if self.compares and systems < 2:
            advice = "A comparison takes two systems, and there is only one. Add another, or see its errors."
            return Lack("systems", "one system only", advice)
        if self.needs_pictures and not listing_set.picture_count:
            advice = (
                "This study shows each product's picture, and there are none. Add them, or choose "
                "“All settings” for the same tasks without pictures."
            )
            return Lack("pictures", "no pictures", advice)
        if self.needs_references and not listing_set.reference_count:
            advice = (
                "The metrics compare with human translations, and there are none. If a column holds them, "
                "make it the reference. Otherwise upload the file again with such a column."
            )
            return Lack("references", "no references", advice)
        return None

    def parts(self, listing_set: ListingSet) -> list[str]:
        """Those to judge. Empty for all."""
        parts = [TITLE] if self.titles_only and TITLE in listing_set.parts else translated_parts(listing_set)
        return [] if parts == listing_set.parts else parts


def translated_parts(listing_set: ListingSet) -> list[str]:
    """Those that every system has translated, since our own models translate only titles. Else all."""
    runs = latest_runs(listing_set) if listing_set.parts else []
    partial = [run for run in runs if run.output_count < listing_set.listing_count]
    own = [set(run.outputs.order_by().values_list("listing__part", flat=True).distinct()) for run in partial]
    return [part for part in listing_set.parts if all(part in has for has in own)] or listing_set.parts


def dated(name: str = "Evaluation") -> str:
    """A campaign's default name. Its pages name the set beside it."""
    return f"{name}, {timezone.localdate():%B %Y}"


def _comparing(listing_set: ListingSet, systems: int) -> Tasks:
    """Side by side while a screen holds all systems. Beyond that, each pair would meet too seldom."""
    if systems > MOST_RANKED:
        return {"direct_assessment": {}}
    return {"ranking": {"size": systems}} if systems > 2 else {"preference": {}}


def _marking(listing_set: ListingSet, systems: int) -> Tasks:
    is_prose = listing_set.document_count and not listing_set.parts
    return {"error_spans": {"mqm" if is_prose else "listing_categories": True}}


GOALS = {
    "best": Goal(
        "Which system is best?",
        "A winner, and how sure that is.",
        "Best system",
        _comparing,
        compares=True,
        stops_early=True,
    ),
    "errors": Goal(
        "What goes wrong?",
        "Each system's errors, by kind and severity.",
        "Error analysis",
        _marking,
        WHOLE_SET | {"sample_size": ERROR_SAMPLE},
    ),
    "fix": Goal(
        "Fix translations",
        "One system's outputs, corrected and ready to use.",
        "Corrections",
        lambda *_: {"post_editing": {}},
        {"overlap": False, "judge_seen": True},
        takes_one_system=True,
    ),
    "listing_study": Goal(
        "Run the listing study",
        "Adequacy and ranking, with pictures (Calixto et al. 2017).",
        "Listing study",
        lambda *_: PAPERS_TASKS,
        WHOLE_SET,
        compares=True,
        titles_only=True,
        needs_pictures=True,
    ),
    "metric_study": Goal(
        "Run the metric study",
        "Which metric agrees with people (Echizen-ya et al. 2009).",
        "Metric study",
        lambda *_: {"adequacy_fluency": {}},
        # That paper's section 3.1: three judges on each of 100 sentences.
        WHOLE_SET | {"sample_size": 100, "annotators_per_listing": 3},
        needs_references=True,
    ),
}
