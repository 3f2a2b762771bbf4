"""A set's choice of metrics and settings, which everyone in the project shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from accounts.models import User
from core.errors import Refusal
from listings.access import sets_of
from listings.models import ListingSet
from scoring.models import Setup
from scoring.recipes import ScoringRecipe, corpus_side
from scoring.tables import MetricTable, score_table
from translation.access import runs_of
from translation.metrics import kinds, load
from translation.models import Run

MOST_FUNCTION_WORDS = 5_000


@dataclass(frozen=True)
class MetricChoice:
    name: str
    label: str
    summary: str
    higher_is_better: bool
    is_variant: bool


def metric_choices() -> list[MetricChoice]:
    return [
        MetricChoice(
            f"{name}:{option}" if option else name,
            f"{kind.label} ({option})" if option else kind.label,
            summary,
            kind.higher_is_better,
            bool(option),
        )
        for name, kind in kinds().items()
        for option, summary in {"": kind.summary, **kind.options}.items()
    ]


def setup_of(listing_set: ListingSet) -> Setup:
    """Unsaved, with the defaults, until someone has chosen."""
    found = Setup.objects.select_related("corpus").filter(listing_set=listing_set).first() or Setup()
    found.listing_set = listing_set
    return found


def shown_runs(setup: Setup) -> list[Run]:
    """All of them, if the only ones chosen have been deleted."""
    runs = list(runs_of(setup.listing_set))
    return [run for run in runs if run.pk not in setup.hidden_run_ids] or runs


def table_of(setup: Setup, user: User | None = None, *, queueing: bool = True) -> MetricTable:
    rows: dict[int, list[Run]] = {}
    for run in shown_runs(setup):
        rows.setdefault(run.system_id if setup.pool_runs else run.pk, []).append(run)
    return score_table(
        list(rows.values()), ScoringRecipe.of(setup), with_seen=setup.with_seen, user=user, queueing=queueing
    )


def corpora_for(listing_set: ListingSet) -> list[ListingSet]:
    """The project's sets that hold text in this one's target language."""
    return [one for one in sets_of(listing_set.project) if corpus_side(one, listing_set.target_language)]


def change_setup(listing_set: ListingSet, **values: Any) -> Setup:
    """Change the given fields of `Setup`, and keep the others."""
    if "metrics" in values:
        values["metrics"] = list(dict.fromkeys(load(name).name for name in values["metrics"]))
    if "function_words" in values:
        values["function_words"] = sorted(
            {word for line in values["function_words"] for word in line.split()}
        )
        if len(values["function_words"]) > MOST_FUNCTION_WORDS:
            raise Refusal(f"Give at most {MOST_FUNCTION_WORDS:,} function words. A few hundred are usual.")
    if values.get("corpus_id") is not None:
        _require_among([values["corpus_id"]], corpora_for(listing_set), "a set in the target language")
    _require_among(
        values.get("training_set_ids", []), list(sets_of(listing_set.project)), "a set of this project"
    )
    _require_among(values.get("hidden_run_ids", []), list(runs_of(listing_set)), "a run on this set")
    Setup.objects.update_or_create(listing_set=listing_set, defaults=values)
    return setup_of(listing_set)


def _require_among(ids: Sequence[int], allowed: Sequence[ListingSet | Run], what: str) -> None:
    if unknown := set(ids) - {one.pk for one in allowed}:
        raise Refusal(f"{min(unknown)} is not the id of {what}.")
