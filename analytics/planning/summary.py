"""What a sequential campaign's looks have found, for the dashboard and the report."""

from collections.abc import Mapping
from dataclasses import dataclass

from analytics.planning.looks import excluded_ids, finished_listings, looks_of, plan_of, seen_by
from analytics.stats.sequential import Look, PairState, Saving, SequentialPlan, next_look, saving, take_look
from analytics.tables import MISSING, Cell, Column, Table, count, interval, number, probability, words
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from campaigns.records import marks_of
from core.plans import LOOKS
from translation.models import Run


@dataclass(frozen=True)
class PairSummary:
    a: str
    b: str
    state: str
    better: str | None
    look: int
    # As it would have been with today's exclusions. Null if they are those of the time.
    state_with_exclusions: str | None


@dataclass(frozen=True)
class SequentialSummary:
    criterion: str
    sentences: list[str]
    pairs: list[PairSummary]
    table: Table
    # Where the plan stands, and what it has saved.
    status: list[str]
    methods: str
    looks: tuple[int, ...]
    taken: int
    next_look: int | None
    finished_listings: int
    saving: Saving | None


def sequential_summary(campaign: Campaign) -> SequentialSummary | None:
    if campaign.stopping == Campaign.Stopping.FIXED or campaign.state == Campaign.State.DRAFT:
        return None
    plan, looks = plan_of(campaign), looks_of(campaign)
    runs = {str(run.pk): run for run in pinned_runs(campaign)}
    pairs = looks[-1].pairs if looks else ()
    revised = _with_todays_exclusions(campaign, plan, looks)
    due = next_look(plan, looks) if campaign.is_running else None
    finished, saved = len(finished_listings(campaign)), saving(plan, looks)
    sentences = [
        _sentence(pair, plan, runs, campaign.is_running)
        for pair in sorted(pairs, key=lambda pair: pair.state != "different")
    ]
    if looks and plan.winner_only and len(looks[-1].unbeaten) == 1:
        sentences.insert(0, f"{runs[looks[-1].unbeaten[0]]} is the winner.")
    if any(pair.few_annotators and pair.state in ("different", "within") for pair in pairs):
        sentences.append("With so few annotators, this holds for these annotators only.")
    if any((pair.state, pair.better) != (other.state, other.better) for pair, other in revised.items()):
        sentences.append("With today's exclusions, a look would have found otherwise: see the table.")
    return SequentialSummary(
        criterion=plan.criterion.name,
        sentences=sentences or [f"There is no verdict before the first look, at {plan.looks[0]:,} listings."],
        pairs=[
            PairSummary(
                runs[pair.a].name,
                runs[pair.b].name,
                pair.state,
                runs[pair.better].name if pair.better else None,
                pair.look,
                revised[pair].state if pair in revised else None,
            )
            for pair in pairs
        ],
        table=_table(plan, pairs, revised, runs),
        status=_status(campaign, looks, runs, due, finished, saved),
        methods=plan.describe() + f" It had {len(looks)} of its {LOOKS} looks.",
        looks=plan.looks,
        taken=len(looks),
        next_look=due,
        finished_listings=finished,
        saving=saved,
    )


def _with_todays_exclusions(
    campaign: Campaign, plan: SequentialPlan, looks: list[Look]
) -> dict[PairState, PairState]:
    """Each pair as its last look would have found it. The looks themselves stand."""
    excluded = excluded_ids(campaign)
    changed = [stored for stored in campaign.looks.all()[: len(looks)] if stored.excluded_ids != excluded]
    if not changed:
        return {}
    marks = marks_of(campaign)
    again = {
        stored.number: take_look(plan, looks[: stored.number - 1], seen_by(stored, marks))
        for stored in changed
    }
    return {
        pair: again[pair.look].pairs[index]
        for index, pair in enumerate(looks[-1].pairs)
        if pair.look in again
    }


def _sentence(pair: PairState, plan: SequentialPlan, runs: Mapping[str, Run], running: bool) -> str:
    both, ranked = f"{runs[pair.a]} and {runs[pair.b]}", plan.criterion.kind == "rank"
    found = f"(found at look {pair.look})."
    if pair.better:
        better, worse = runs[pair.better], runs[pair.b if pair.better == pair.a else pair.a]
        gap = abs(pair.difference or 0)
        if ranked:
            return f"Annotators prefer {better} to {worse} in {0.5 + gap:.0%} of decided comparisons {found}"
        return f"Annotators rate {better} better than {worse}, by {gap:.2f} points {found}"
    if pair.state == "within":
        margin = (
            f"{100 * plan.difference:.3g} percentage points from an even split"
            if ranked
            else f"{plan.difference:g} points"
        )
        return f"{both} differ by less than the {margin} that would matter {found}"
    if pair.state == "dropped":
        return f"{both} were not compared to the end, since one of them cannot be the winner."
    return (
        f"{both} cannot be told apart yet."
        if running and pair.state == "open"
        else f"{both} could not be told apart, which does not make them equal."
    )


def _state(pair: PairState, runs: Mapping[str, Run]) -> str:
    return (
        f"{runs[pair.better]} is better"
        if pair.better
        else {"within": "within the margin"}.get(pair.state, pair.state)
    )


def _table(
    plan: SequentialPlan,
    pairs: tuple[PairState, ...],
    revised: Mapping[PairState, PairState],
    runs: Mapping[str, Run],
) -> Table:
    ranked = plan.criterion.kind == "rank"
    columns = [
        words("System"),
        words("Against"),
        words("State"),
        Column("At look"),
        Column("Lead over 50%" if ranked else "Difference"),
        Column("Interval", parts=("low", "high")),
        Column("p"),
        Column("Boundary"),
        words("With today's exclusions"),
    ]
    form = "+.0%" if ranked else "+.2f"
    rows = [
        [
            *(Cell(runs[system].name, colour=runs[system].system.colour) for system in (pair.a, pair.b)),
            Cell(_state(pair, runs), strong=pair.state == "different"),
            count(pair.look),
            number(pair.difference, form),
            interval(pair.low, pair.high, form),
            probability(pair.p),
            number(pair.threshold, ".2g"),
            Cell(_state(revised[pair], runs) if pair in revised else MISSING),
        ]
        for pair in pairs
    ]
    note = "A pair is different when p is below its boundary. Gaps at an early stop run about 10% high."
    return Table("looks", "Each pair at its last look", columns, rows, [note]).without_empty_columns()


def _status(
    campaign: Campaign,
    looks: list[Look],
    runs: Mapping[str, Run],
    due: int | None,
    finished: int,
    saved: Saving | None,
) -> list[str]:
    status = []
    if due:
        status.append(f"Look {len(looks) + 1} of {LOOKS} comes at {due:,} listings; {finished:,} are judged.")
        if retired := [run.name for key, run in runs.items() if looks and key not in looks[-1].showing]:
            status.append(f"No longer shown: {', '.join(retired)}.")
    elif looks and looks[-1].close:
        status.append(f"The plan ended at look {len(looks)} of {LOOKS}.")
    else:
        status.append("The campaign was closed before its plan ended.")
    fixed = saved.fixed_judgments if saved else 0
    if saved and looks[-1].close:
        # Judgments that arrived after the last look were paid for too.
        made = max(
            saved.judgments,
            campaign.tasks.get().screens.filter(kind="work", sequence__gt=0, skipped=False).count(),
        )
        change = f"{abs(1 - made / fixed):.0%} {'fewer' if made <= fixed else 'more'}"
        status.append(
            f"It took {made:,} judgments, {change} than a fixed plan of the same design ({fixed:,})."
        )
    elif saved:
        status.append(f"{saved.judgments:,} judgments used; a fixed plan of the same design takes {fixed:,}.")
    return status
