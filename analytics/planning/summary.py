"""Where a sequential plan stands, and what its looks found at the time, for the dashboard and the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from analytics.overview import AllFigures
from analytics.planning.looks import LookSchedule, excluded_ids, finished_listings, looks_of, schedule_of
from analytics.stats.pair_result import PairResult
from analytics.stats.results import CriterionResult
from analytics.stats.sequential.looks import VERSION, Look, PairState
from analytics.stored_results import answer
from analytics.unflagged import unflagged_findings
from campaigns.access import pinned_runs
from campaigns.design.drafts import deciding_task_of
from campaigns.models import Campaign
from campaigns.records import deciding_criterion_of
from core.criteria import Criterion
from core.plans import LOOKS
from core.tables import Cell, CellsByColumn, Column, Table, count, interval, number, probability, words
from core.wording import counted, listed

MOST_DEPARTURES_SPELLED_OUT = 3


@dataclass(frozen=True)
class PairSummary:
    """As the last look found it at the time."""

    a: str
    b: str
    state: str
    better: str | None
    look: int
    # The state with the annotators who are excluded now. Null if the same were excluded at the look.
    state_with_exclusions: str | None


@dataclass(frozen=True)
class SequentialSummary:
    criterion: str
    sentences: list[str]  # the verdict
    departures: list[str]  # where the verdict is not what a look found at the time, and why
    pairs: list[PairSummary]
    table: Table
    # Where the plan stands, and what it has saved.
    status: list[str]
    methods: str
    looks: tuple[int, ...]
    taken: int
    next_look: int | None
    finished_listings: int


def sequential_summary(
    campaign: Campaign, results: Sequence[CriterionResult] = ()
) -> SequentialSummary | None:
    """`results` are those of the campaign's criteria, if they are at hand."""
    is_sequential = campaign.stopping != Campaign.Stopping.FIXED and not campaign.imported
    if not is_sequential or campaign.state == Campaign.State.DRAFT:
        return None
    schedule, criterion, runs = schedule_of(campaign), deciding_criterion_of(campaign), pinned_runs(campaign)
    colours = {run.name: run.system.colour for run in runs}
    looks = [_with_names(look, {str(run.pk): run.name for run in runs}) for look in looks_of(campaign)]
    if not results and (overview := answer(campaign, AllFigures()).value):
        results = overview.analysis.criteria
    result = next((one for one in results if one.criterion.name == criterion.name), None)
    by_names = {frozenset((pair.a, pair.b)): pair for pair in result.pairs} if result else {}
    # A large campaign's verdict is computed some seconds after a look. Until then the two are not compared.
    current = {
        pair: now
        for look in looks
        for pair in look.pairs
        if (now := by_names.get(frozenset((pair.a, pair.b))))
        and (now.state != "open" or (now.look or 0) >= looks[-1].number)
    }
    latest = dict.fromkeys(looks[-1].pairs if looks else ())
    recorded = dict.fromkeys(pair for look in looks for pair in look.pairs)
    records = [pair for pair in recorded if pair in latest or pair.state != "open"]
    excluded = excluded_ids(campaign)
    changed = {n for n, ids in campaign.looks.values_list("number", "excluded_ids") if ids != excluded}
    departed = [pair for pair in records if pair in current and _finding(pair) != _finding(current[pair])]
    redone = {pair: now.state for pair, now in current.items() if pair.look in changed}
    has_ended = not campaign.is_running or (looks and looks[-1].close)
    due = None if has_ended else schedule.looks[len(looks)]
    finished = len(finished_listings(campaign))
    verdict = ["The verdict is being computed."]
    if result:
        verdict = [*result.verdict, unflagged_findings(campaign, result), result.audience]
    return SequentialSummary(
        criterion=criterion.name,
        sentences=[sentence for sentence in verdict if sentence],
        departures=list(_departures(departed, looks, changed)),
        pairs=[PairSummary(p.a, p.b, p.state, p.better, p.look, redone.get(p)) for p in latest],
        table=_table(criterion, records, result, colours),
        status=list(_status(campaign, schedule, looks, list(colours), due, finished)),
        methods=_methods(campaign, schedule, len(looks)),
        looks=schedule.looks,
        taken=len(looks),
        next_look=due,
        finished_listings=finished,
    )


def _with_names(look: Look, names: Mapping[str, str]) -> Look:
    """A stored look knows systems by their runs' ids."""
    pairs = (replace(p, a=names[p.a], b=names[p.b], better=p.better and names[p.better]) for p in look.pairs)
    return replace(look, pairs=tuple(pairs), showing=tuple(names[key] for key in look.showing))


def _finding(pair: PairState | PairResult) -> tuple[str | None, bool]:
    return pair.better, pair.state == "within"


def _departures(departed: Sequence[PairState], looks: Sequence[Look], changed: set[int]) -> Iterator[str]:
    if not departed:
        return
    if len(departed) > MOST_DEPARTURES_SPELLED_OUT:
        yield f"For {counted(len(departed), 'pair')}, this verdict differs from the stored looks."
    else:
        found = [f"look {pair.look} {_found(pair)}" for pair in departed]
        yield f"This verdict differs from the stored looks: {listed(found)}."
    if any(looks[pair.look - 1].version < VERSION for pair in departed):
        yield "Evalsite then allowed less for annotators' taste, and not for texts that share a document."
    elif any(pair.look in changed for pair in departed):
        yield "Annotators have been excluded or restored since."
    else:
        yield "Answers have been corrected or withdrawn since."


def _found(pair: PairState) -> str:
    if pair.better:
        return f"found {pair.better} better than {pair.b if pair.better == pair.a else pair.a}"
    both = f"{pair.a} and {pair.b}"
    return f"found {both} too close to matter" if pair.state == "within" else f"did not tell {both} apart"


def _table(
    criterion: Criterion,
    records: Sequence[PairState],
    result: CriterionResult | None,
    colours: Mapping[str, int],
) -> Table:
    ranked = criterion.kind == "rank"
    form, centre = (".1%", 0.5) if ranked else (".2f", 0)
    # Each pair runs the same way as in the other tables.
    order = [pair.against(result.baseline) for pair in result.pairs] if result else []
    positions = {(pair.a, pair.b): position for position, pair in enumerate(order)}
    rows = []
    for pair in records:
        first, second, sign = pair.a, pair.b, criterion.lead_sign
        if (second, first) in positions:
            first, second, sign = second, first, -sign
        lead = None if pair.difference is None else centre + sign * pair.difference
        ends = sorted(centre + sign * end for end in (pair.low, pair.high) if end is not None)
        low, high = ends or (None, None)
        state = {"within": "too close to matter"}.get(pair.state, pair.state)
        cells: CellsByColumn = {
            words("First"): Cell(first, colour=colours[first]),
            words("Second"): Cell(second, colour=colours[second]),
            words("Found"): Cell(f"{pair.better} is better" if pair.better else state),
            "At look": count(pair.look),
            "First wins" if ranked else "First better by": number(lead, form),
            Column("Interval", parts=("low", "high")): interval(low, high, form),
            "p": probability(pair.p),
            "Boundary": number(pair.threshold, ".2g"),
        }
        rows.append((positions.get((first, second), 0), cells))
    notes = [
        "Sorted as the table of pairs is.",
        "A pair was found different when p was below its boundary, and too close to matter when this "
        "interval lay inside the margin.",
    ]
    ordered = [cells for _, cells in sorted(rows, key=lambda row: row[0])]
    return Table.of("looks", "What the looks found at the time", ordered, notes)


def _methods(campaign: Campaign, schedule: LookSchedule, taken: int) -> str:
    dropping = "once another had beaten it, or " if campaign.stopping == Campaign.Stopping.WINNER else ""
    looks = listed([f"{listings:,}" for listings in schedule.looks])
    return (
        f"The campaign followed a sequential plan with looks after {looks} {campaign.quota_word}s, in "
        f"place of a fixed {schedule.fixed_listings:,}. A system was no longer shown {dropping}once all its "
        f"pairs were decided. It had {taken} of its {LOOKS} looks."
    )


def _status(
    campaign: Campaign,
    schedule: LookSchedule,
    looks: Sequence[Look],
    systems: Sequence[str],
    due: int | None,
    finished: int,
) -> Iterator[str]:
    if due:
        at = counted(due, campaign.quota_word)
        yield f"Interim look {len(looks) + 1} of {LOOKS} comes at {at}; {finished:,} are judged."
        if retired := [name for name in systems if looks and name not in looks[-1].showing]:
            yield f"No longer shown: {', '.join(retired)}."
    elif looks and looks[-1].close:
        yield f"The plan ended at interim look {len(looks)} of {LOOKS}."
    else:
        yield "The campaign was closed before its plan ended."
    if not looks or not looks[0].listings:
        return
    # Every system was shown until the first look, so its judgments per quota are a fixed plan's.
    quotas = min(schedule.looks[0], finished) if campaign.whole_documents else looks[0].listings
    fixed = round(schedule.fixed_listings * looks[0].judgments / max(1, quotas))
    if not looks[-1].close:
        yield f"{looks[-1].judgments:,} judgments used; a fixed plan of the same design takes {fixed:,}."
    elif fixed:
        # Judgments that arrived after the last look were paid for too.
        answered = deciding_task_of(campaign).screens.filter(kind="work", sequence__gt=0, skipped=False)
        made = max(looks[-1].judgments, answered.count())
        change = f"{abs(1 - made / fixed):.0%} {'fewer' if made <= fixed else 'more'}"
        yield f"It took {made:,} judgments, {change} than a fixed plan of the same design ({fixed:,})."
