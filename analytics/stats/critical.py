"""The share of listings with a critical error, and an exact paired test that holds with few of them.

docs/statistics.md has the formulas.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from analytics.stats.critical_result import CriticalErrors, CriticalPair, CriticalShare
from analytics.stats.decisions import ALPHA, holm
from analytics.stats.effects import Codes, crossed, dense
from analytics.stats.pairs import level_for
from analytics.stats.rows import Mask, Rows, code, per_group
from core.criteria import Criterion
from core.rules import Rules

MARKED = "marked_critical"  # the observations' column: this annotator found a critical error in this output


def critical_errors(
    observations: pd.DataFrame, criteria: Sequence[Criterion], rules: Rules
) -> dict[str, CriticalErrors]:
    """By criterion, where any was found. What one task found stands beside every task's verdict."""
    if MARKED not in observations or not observations[MARKED].any():
        return {}
    found: dict[str, CriticalErrors] = {}
    for group in _on_the_same_listings(observations, [one for one in criteria if not one.about_listing]):
        frame = observations[observations["criterion"].isin([one.name for one in group])]
        if result := _compared(frame, group, rules):
            found |= dict.fromkeys(result.criteria, result)
    return found


def sign_flip_p(differences: Codes) -> float:
    """The exact two-sided p of a sum, if each cluster's difference could as well have the other sign.

    Where the differences are -1, 0 or 1, this is McNemar's exact test.
    """
    sizes, counts = np.unique(np.abs(differences[differences != 0]), return_counts=True)
    chances = np.ones(1)  # of each sum of the positive differences
    for size, n in zip(sizes.tolist(), counts.tolist(), strict=True):
        k, steps = np.arange(n + 1), np.zeros(n * size + 1)
        steps[::size] = np.exp(-special.betaln(k + 1, n - k + 1) - n * np.log(2)) / (n + 1)
        chances = np.convolve(chances, steps)
    smaller = min(differences[differences > 0].sum(), -differences[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def exact_interval(share: float, size: float, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's. The `size` need not be a whole number."""
    events, others = share * size, (1 - share) * size
    low = special.betaincinv(events, others + 1, alpha / 2) if events else 0
    high = 1 - special.betaincinv(others, events + 1, alpha / 2) if others else 1
    return float(low), float(high)


def _on_the_same_listings(frame: pd.DataFrame, criteria: Sequence[Criterion]) -> Iterator[list[Criterion]]:
    """A campaign's criteria are one group. A file of several language pairs has one for each."""
    key = pd.factorize(frame["listing"])[0]
    if "document" in frame and any(one.is_of_wholes for one in criteria):
        document = pd.factorize(frame["document"].where(frame["document"] != ""))[0]
        key = np.where(document < 0, key, key.max() + 1 + document)
    asked = pd.Index([one.name for one in criteria]).get_indexer(pd.Index(frame["criterion"]))
    key, asked = key[asked >= 0], asked[asked >= 0]
    meets = sparse.csr_array((np.ones(len(key)), (asked, key)), (len(criteria), key.max(initial=0) + 1))
    groups = connected_components(meets @ meets.T, directed=False)[1]
    for number in np.unique(groups):
        yield [one for one, own in zip(criteria, groups, strict=True) if own == number]


def _compared(frame: pd.DataFrame, criteria: Sequence[Criterion], rules: Rules) -> CriticalErrors | None:
    rows = code(frame.drop(columns="criterion"), criteria[0]).counted

    def asked(chosen: Sequence[Criterion]) -> Mask:
        return frame["criterion"].isin([one.name for one in chosen]).to_numpy()[rows.source]

    marked = frame[MARKED].to_numpy(bool)[rows.source]
    if not marked.any():
        return None
    # A ranking of outputs that are all the same is a tie that nobody was shown.
    alone = np.bincount(per_group(rows.screen, crossed(rows.screen, rows.candidate)))[rows.screen] == 1
    seen = marked | ~(alone & asked([one for one in criteria if one.kind == "rank"]))
    of_wholes = asked([one for one in criteria if one.is_of_wholes])
    # A buyer sees the whole product. And a flag on a whole document does not say which segment it means.
    in_wholes = bool(criteria[0].document_noun == "product" or marked[of_wholes].any())
    seen &= in_wholes | ~of_wholes
    rows, marked = rows.take(seen), marked[seen]
    own = np.where(rows.document < 0, rows.document.max() + 1 + rows.listing, rows.document)
    unit = dense(own if in_wholes else rows.listing)
    cluster = unit if in_wholes else dense(rows.cluster)
    noun = criteria[0].document_noun if in_wholes else "segment" if criteria[0].unit else criteria[0].noun
    by_document = rows.by_document and not in_wholes
    shares = _shares(rows, marked, unit, cluster, level_for(rows, rules, 1))
    return CriticalErrors(
        criteria=tuple(one.name for one in criteria),
        unit=noun,
        by_document=by_document,
        systems=tuple(sorted(shares, key=lambda one: one.share)),
        pairs=tuple(_pairs(rows, marked, unit, cluster, rules)),
        method=_method(noun, by_document, rules),
    )


def _shares(rows: Rows, marked: Mask, unit: Codes, cluster: Codes, alpha: float) -> Iterator[CriticalShare]:
    """With documents, the interval is for the effective sample size (Korn and Graubard 1998)."""
    output = crossed(unit, rows.system)
    bad, system, cluster = (
        np.bincount(output, marked) > 0,
        *(per_group(c, output) for c in (rows.system, cluster)),
    )
    tallies = {}
    for at in np.unique(system):
        own = dense(cluster[system == at])
        tallies[rows.systems[at]] = np.bincount(own, bad[system == at]), np.bincount(own)
    effects = {name: _design_effect(*tally) for name, tally in tallies.items()}
    # A system without any error does not show how errors cluster, so it takes the worst of the others.
    unknown = max(filter(None, effects.values()), default=1.0)
    for name, (events, sizes) in tallies.items():
        critical, judged = int(events.sum()), int(sizes.sum())
        t = special.stdtrit(np.maximum([judged - 1, len(sizes) - 1], 1), ALPHA / 2)
        size = max(1.0, judged / (effects[name] or unknown) * float(t[0] / t[1]) ** 2)
        share = critical / judged
        yield CriticalShare(name, critical, judged, share, *exact_interval(share, size, alpha))


def _design_effect(events: Codes, sizes: Codes) -> float | None:
    """How many times the variance of a share exceeds that for independent listings. At least 1."""
    judged, clusters = int(sizes.sum()), len(sizes)
    share = events.sum() / judged
    if clusters in (1, judged):
        return 1.0
    if share in (0, 1):
        return None
    spread = ((events - share * sizes) ** 2).sum() * clusters / (clusters - 1)
    return max(1.0, float(spread / (judged * share * (1 - share))))


class _Views:
    """For the listings with any critical error: how many annotators saw each output, and who first found one.

    More annotators find more, so two outputs are compared on as many annotators as both have had.
    """

    def __init__(self, rows: Rows, marked: Mask, unit: Codes, cluster: Codes) -> None:
        listing = rows.listing_in_round
        kept = np.bincount(listing, marked)[listing] > 0
        listing, system, size = dense(listing[kept]), rows.system[kept], len(rows.systems)
        output = listing * size + system
        view = crossed(output, rows.annotator[kept])
        output = per_group(output, view)
        turn = np.arange(len(output)) - np.searchsorted(output, output)
        found = np.bincount(view, marked[kept]) > 0
        cells = (listing.max() + 1) * size
        first = np.full(cells, len(output))
        np.minimum.at(first, output[found], turn[found])
        self.count, self.first = (
            c.reshape(-1, size).T for c in (np.bincount(output, minlength=cells), first)
        )
        self.unit = per_group(dense(unit[kept]), listing)
        self.cluster = per_group(dense(cluster[kept]), dense(unit[kept]))

    def differences(self, a: int, b: int) -> Codes:
        """For each unit: 1 if only `a` has a critical error, -1 if only `b` has, or else 0."""
        both = np.minimum(self.count[a], self.count[b])
        of_a, of_b = (np.bincount(self.unit, self.first[one] < both) > 0 for one in (a, b))
        return of_a.astype(int) - of_b


def _pairs(rows: Rows, marked: Mask, unit: Codes, cluster: Codes, rules: Rules) -> Iterator[CriticalPair]:
    names, views = rows.systems, _Views(rows, marked, unit, cluster)
    judged = sparse.csr_array((np.ones(len(rows)), (rows.system, rows.listing_in_round)))
    met = (judged @ judged.T).toarray() > 0
    pairs = [
        (a, b)
        for a, b in combinations(np.unique(rows.system).tolist(), 2)
        if rules.baseline not in names or rules.baseline in (names[a], names[b])
    ]
    counts, ps = [], []
    for a, b in pairs:
        differences = views.differences(a, b)
        counts.append((int((differences > 0).sum()), int((differences < 0).sum())))
        ps.append(sign_flip_p(np.bincount(views.cluster, differences).astype(int)) if met[a, b] else None)
    starts = [rows.first_shared_round(a, b) for a, b in pairs]
    levels = {start: level_for(rows.since(start), rules, len(pairs)) for start in set(starts)}
    deciding = holm(ps) if rules.final else ps
    for (a, b), (only_a, only_b), p, tested, start in zip(pairs, counts, ps, deciding, starts, strict=True):
        worse = names[a if only_a > only_b else b] if tested is not None and tested < levels[start] else None
        fixed = (p, tested) if rules.final else (None, None)
        yield CriticalPair(names[a], names[b], only_a, only_b, *fixed, worse)


def _method(noun: str, by_document: bool, rules: Rules) -> str:
    interval = "Clopper-Pearson intervals" + (" for the effective sample size" if by_document else "")
    test = "an exact sign-flip test over documents" if by_document else "McNemar's exact test"
    looks = "with Holm's correction" if rules.final else "at the level of the confidence sequence"
    return (
        f"A {noun} has a critical error if any annotator marked or flagged one. Shares have {interval}, "
        f"and systems are compared by {test}, {looks}."
    )
