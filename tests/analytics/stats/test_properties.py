import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.stats import drilldown
from analytics.stats.slices import slices
from evalsite.commands import _analysis_text
from tests.analytics.stats.observations import ADEQUACY, DIRECT, RANKING, leaves, result, study, table

criteria = st.sampled_from([ADEQUACY, RANKING, DIRECT])
plans = st.sampled_from([None, 30])
seeds = st.integers(0, 10_000)


def patchy(criterion, seed):
    rng = np.random.default_rng(seed)
    observations = study(criterion, listings=25, annotators=rng.integers(3, 14), seed=seed)
    return observations.sample(frac=rng.uniform(0.5, 1), random_state=seed)


def by_name(found, names=str):
    """The figures that belong to systems and pairs, whatever their order."""
    figures = {names(s.name): replace(s, name="", cluster=0, resampled_cluster=0) for s in found.systems}
    for pair in found.pairs:
        a, b = names(pair.a), names(pair.b)
        difference = pair.difference and pair.difference * (1 if a < b else -1)
        better = pair.better and names(pair.better)
        figures[min(a, b), max(a, b)] = (difference, pair.standard_error, pair.df, pair.p_holm, better)
    return leaves(figures)


def words(sentences, names):
    """Systems that are exactly level are named in the order of the alphabet."""
    return sorted(map(names, re.findall(r"\w+", " ".join(sentences))))


def agreed(found, names):
    agreement = found.agreement
    annotators = {names(one.name): replace(one, name="") for one in agreement.annotators}
    return leaves(replace(agreement, matrix=None, annotators=annotators))


@settings(max_examples=15)
@given(criteria, plans, seeds)
def test_the_order_of_rows_changes_nothing(criterion, planned, seed):
    observations = patchy(criterion, seed)
    shuffled = observations.sample(frac=1, random_state=seed + 1)
    assert result(shuffled, criterion, planned_listings=planned) == result(
        observations, criterion, planned_listings=planned
    )


@settings(max_examples=15)
@given(criteria, plans, seeds, st.permutations("XYZ"))
def test_renaming_systems_and_annotators_changes_nothing(criterion, planned, seed, names):
    observations, systems = patchy(criterion, seed), dict(zip("ABC", names, strict=True))
    renamed = observations.assign(
        system=observations["system"].map(systems), annotator=observations["annotator"].str[::-1]
    )
    before, after = (result(rows, criterion, planned_listings=planned) for rows in (observations, renamed))
    assert by_name(after) == pytest.approx(by_name(before, systems.get))
    assert words(after.verdict, str) == words(before.verdict, lambda word: systems.get(word, word))
    assert (after.caveats, after.method, after.counts) == (before.caveats, before.method, before.counts)
    assert leaves(after.anova) == pytest.approx(leaves(before.anova))
    assert agreed(after, lambda name: name[::-1]) == pytest.approx(agreed(before, str))


@settings(max_examples=15)
@given(criteria, plans, seeds)
def test_reversing_a_scale_and_its_direction_keeps_the_verdict(criterion, planned, seed):
    observations = patchy(criterion, seed)
    mirrored = observations.assign(value=(100 if criterion is DIRECT else 5) - observations["value"])
    opposite = replace(criterion, lower_is_better=not criterion.lower_is_better)
    before = result(observations, criterion, planned_listings=planned)
    after = result(mirrored, opposite, planned_listings=planned)
    assert after.verdict == before.verdict
    assert [(p.better, p.wins, p.losses) for p in after.pairs] == [
        (p.better, p.wins, p.losses) for p in before.pairs
    ]


small = st.integers(0, 3)
scraps = st.lists(st.tuples(small, small, st.sampled_from("ABCDE"), st.integers(1, 4), small, st.booleans()))


@given(criteria, plans, scraps)
def test_any_scraps_of_judgments_give_a_result_that_explains_itself(criterion, planned, rows):
    observations = table(rows, "annotator listing system value group repeat")
    found = result(observations, criterion, planned_listings=planned)
    assert found.verdict and all(pair.low is not None or pair.reason for pair in found.pairs)
    assert all(low <= high for low, high in (system.rank_range for system in found.systems))
    explained = [
        drilldown.disagreements(observations, criterion),
        drilldown.listing_gaps(observations, criterion, "A", "B"),
    ]
    assert all(np.isfinite(frame.to_numpy()).all() for frame in explained)
    figures = leaves([slices(observations, criterion, "group")]).values()
    assert not any(isinstance(figure, float) and not np.isfinite(figure) for figure in figures)
    assert not {"nan", "inf"} & set(" ".join(_analysis_text.report(found)).split())
