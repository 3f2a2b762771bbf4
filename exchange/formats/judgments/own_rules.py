"""The columns in which Evalsite's own export carries the rules of its campaign's verdicts."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core.errors import Refusal
from core.plans import LOOKS
from core.rules import PREDICTOR, Looks, Pool, Rules
from exchange.formats import limits
from exchange.formats.files import Problem
from exchange.formats.judgments.cells import Cells

THESE_ANNOTATORS = "these annotators"
UNEVEN = "uneven"
POOL = ("pool_listings", "pool_documents")
LARGEST_PREDICTOR = 100_000
SEQUENTIAL, WINNER = "sequential", "winner"
NO_PREDICTORS = "Metrics assisted this campaign, but their columns are gone, so the verdict is without them."
MIXED = (
    "The file joins campaigns with different rules, so it is analysed without their baselines, audiences "
    "and looks, and its differences cover only what was judged. Analyse each export by itself for those."
)


def cells_of(rules: Rules, criterion: str, round: int | None) -> dict[str, Any]:
    """The cells that state these rules in a row about one criterion, and a candidate of one round."""
    looks, shares = rules.looks_at(criterion), dict(enumerate(rules.earlier_shares, 1))
    return {
        "planned_listings": rules.planned_listings,
        "campaign_state": "closed" if rules.closed else "open",
        "baseline": rules.baseline,
        "audience": THESE_ANNOTATORS if rules.these_annotators else "",
        "identical_listings": rules.identical_listings or None,
        "differing_listings": rules.differing_listings or None,
        "stopping": (WINNER if looks.winner_only else SEQUENTIAL) if looks else "",
        "margin": looks and looks.margin,
        "looks_taken": looks and looks.taken,
        "sampling": UNEVEN if rules.uneven else "",
        # Empty unless a system was added. The last round's share follows from `differing_listings`.
        "judged_in_round": round if shares else None,
        "round_share": shares.get(round or 0),
    }


def read_predictors(cells: Cells, criterion: pd.Series) -> dict[str, pd.Series]:
    """Of an assisted campaign, by their columns' names. `criterion` gives each row's criterion."""
    found = {}
    for column, heading in enumerate(cells.table.columns):
        if heading.lower().startswith(PREDICTOR):
            found[PREDICTOR + heading[len(PREDICTOR) :]] = values = cells.numbers(column)
            is_assisted = values.notna().groupby(criterion).transform("any")
            cells.refuse_any(is_assisted & values.isna(), column, "is not a metric's score. Export it again.")
            cells.refuse_any(values.abs() > LARGEST_PREDICTOR, column, "is too large. Export it again.")
    if not found:
        cells.problems.append(Problem(None, NO_PREDICTORS))
    return found


def read_rounds(cells: Cells) -> tuple[pd.Series | None, tuple[float, ...]]:
    """Each row's round, if there are rounds, and `Rules.earlier_shares`."""
    rounds, shares = cells.take("judged_in_round"), cells.take("round_share")
    if rounds is None or shares is None or (number := cells.numbers(rounds)).isna().all():
        return None, ()
    share = cells.numbers(shares)
    is_round, is_share = number.isin(range(1, limits.SYSTEMS + 1)), share.between(0, 1, inclusive="right")
    cells.refuse_any(number.notna() & ~is_round, rounds, "is not a round's number. Export it again.")
    cells.refuse_any(share.notna() & ~is_share, shares, "must be above 0 and at most 1. Export it again.")
    stated = share.groupby(number).first().dropna()
    earlier = int(max([number.max() - 1, *stated.index]))
    return number.fillna(1), tuple(float(stated.get(round, 1)) for round in range(1, earlier + 1))


def read_rules(cells: Cells, criterion: pd.Series) -> tuple[Rules, list[Problem]]:
    """`criterion` gives each row's criterion. Exports of release 1.0.0 state only `planned_listings`."""

    def numbers(name: str, most: float = 1e9) -> pd.Series:
        found = cells.numbers(column := cells.take(name)).fillna(0)
        cells.refuse_any(~found.between(0, most), column, f"must be from 0 to {most:,.0f}. Export it again.")
        return found

    planned = numbers("planned_listings")
    stated = pd.DataFrame(
        {
            "baseline": cells.text(cells.take("baseline")),
            "these_annotators": cells.word(cells.take("audience"), "", THESE_ANNOTATORS) != "",
            "identical_listings": numbers("identical_listings").astype(int),
            "differing_listings": numbers("differing_listings").astype(int),
            "uneven": cells.word(cells.take("sampling"), "", UNEVEN) != "",
            **{name: numbers(name).astype(int) for name in POOL},
        }
    ).drop_duplicates()
    plans = pd.DataFrame(
        {
            "criterion": criterion,
            "margin": numbers("margin"),
            "taken": numbers("looks_taken", LOOKS).astype(int),
            "stopping": cells.word(cells.take("stopping"), "", SEQUENTIAL, WINNER),
        }
    )
    plans = plans[plans["stopping"] != ""].drop_duplicates()
    closed = bool(cells.word(cells.take("campaign_state"), "", "open", "closed").eq("closed").all())
    rules = Rules(planned_listings=max(1, int(planned.max())) if planned.any() else None, closed=closed)
    if len(stated) > 1 or len(plans) > 1:
        return rules, [Problem(None, MIXED)]
    for values in stated.to_dict("records"):
        pool = Pool(*map(values.pop, POOL))
        rules = replace(rules, **{str(name): value for name, value in values.items()})
        rules = replace(rules, pool=pool) if pool.listings else rules
    if rules.identical_listings and not rules.differing_listings:
        raise Refusal(f"{cells.where(stated.index[0])} lacks differing_listings. Export it again.")
    for name, margin, taken, stopping in plans.itertuples(index=False):
        looks = Looks(name, margin, taken, winner_only=stopping == WINNER)
        rules = replace(rules, looks=looks, planned_listings=rules.planned_listings or 1)
    return rules, []
