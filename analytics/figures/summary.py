"""People and metrics side by side: Table 3 of Calixto et al. (2017)."""

from collections.abc import Sequence
from dataclasses import replace

from accounts.models import User
from analytics.figures import JudgedTopic
from analytics.figures.systems import human_column
from campaigns.access import pinned_runs
from campaigns.design.sample import sampled_listings
from campaigns.models import Campaign
from core.tables import MISSING, Cell, Column, Table, number, with_directions, words
from core.wording import ARROWS
from scoring.tables import NO_OUTPUTS, MetricCell, MetricTable, metric_table
from web.outages import skipped_in_outage


def metrics_of(campaign: Campaign, user: User) -> MetricTable:
    """On the campaign's whole sample, judged yet or not. The first call queues the job, in `user`'s name."""
    listing_ids = sampled_listings(campaign) if campaign.sample_size else None
    runs, with_seen = pinned_runs(campaign), campaign.judge_seen or campaign.imported
    with skipped_in_outage():
        return metric_table(runs, listing_ids, first=campaign.first_listings, with_seen=with_seen, user=user)
    return MetricTable(reason="The automatic scores cannot be computed just now.")


def summary_table(topics: Sequence[JudgedTopic], metrics: MetricTable, *, sampled: bool) -> Table | None:
    judged = [topic for topic in topics if topic.result.systems]
    if not judged:
        return None
    names = dict.fromkeys(system.name for topic in judged for system in topic.result.systems)
    columns = [*map(human_column, judged), *_metric_columns(metrics)]
    rows = [
        [judged[0].system(name), *(cells.get(name, Cell(MISSING)) for _, cells in columns)] for name in names
    ]
    notes = [f"Sorted by {judged[0].result.sorted_by} for {judged[0].label}, best first."]
    notes += [f"{one.label} is mean ± SD, {one.direction}." for one in judged if not one.ranking]
    if judged[0].rules.identical_listings:
        criterion = judged[0].criterion
        notes.append(f"People judged only {criterion.sampled_noun}s on which the systems' outputs differ.")
        if metrics.ready:
            only_unseen = metrics.seen and not metrics.seen.included
            whole = f"all unseen {criterion.noun}s" if only_unseen else "the whole set"
            notes.append(f"The metrics cover {'the same sample' if sampled else whole}.")
    notes.append(f"{ARROWS} Bold shows the best figure, which is not a verdict.")
    notes += filter(
        None, (metrics.legend, *metrics.all_notes, "" if metrics.reason == NO_OUTPUTS else metrics.reason)
    )
    title = "People and metrics" if metrics.ready else "All systems"
    downward = [one.criterion.lead_sign < 0 and not one.ranking for one in judged]
    downward += [not metric.higher_is_better for metric in metrics.columns]
    headings = with_directions([column for column, _ in columns], downward)
    return Table("systems", title, [words("System"), *headings], rows, notes)


def _metric_columns(metrics: MetricTable) -> list[tuple[Column, dict[str, Cell]]]:
    def shown(cell: MetricCell) -> Cell:
        return replace(number(cell.score, cell.metric.form, strong=cell.best), superscript=cell.symbols)

    return [
        (Column(metric.heading), {row.name: shown(row.cells[at]) for row in metrics.rows})
        for at, metric in enumerate(metrics.columns)
    ]
