import numpy as np
import pytest

from analytics.stats import drilldown, slices
from core.errors import Refusal
from tests.analytics.stats.observations import ADEQUACY, DIRECT, RANKING, result, study, table

ANSWERS = {"agreed": [(1, 2), (1, 2)], "lost": [(4, 1), (3, 1)], "split": [(1, 4), (4, 1)], "alone": [(2, 2)]}
JUDGED = table(
    [
        (annotator, listing, system, value)
        for listing, answers in ANSWERS.items()
        for annotator, values in enumerate(answers)
        for system, value in zip("AB", values, strict=True)
    ]
)


@pytest.mark.parametrize(("criterion", "worst"), [(ADEQUACY, -2.5), (RANKING, -1)])
def test_listings_start_where_a_system_loses_worst(criterion, worst):
    gaps = drilldown.listing_gaps(JUDGED, criterion, "A", "B")
    assert list(gaps.index) == ["lost", "split", "alone", "agreed"]
    assert dict(gaps.iloc[0]) == {"a": 3.5, "b": 1, "lead": worst}
    assert drilldown.listing_gaps(JUDGED, criterion, "B", "A").index[0] == "agreed"
    assert drilldown.listing_gaps(JUDGED, criterion, "A", "unknown").empty


@pytest.mark.parametrize(("criterion", "expected"), [(ADEQUACY, [3, 0.5**0.5, 0]), (RANKING, [2, 0, 0])])
def test_listings_start_where_annotators_disagree_most(criterion, expected):
    found = drilldown.disagreements(JUDGED, criterion)
    assert (found.index[0], found["annotators"].iloc[0]) == ("split", 2)
    assert list(found["gap"]) == pytest.approx(expected)


@pytest.mark.parametrize("criterion", [DIRECT, RANKING])
def test_a_slice_is_the_comparison_on_its_rows_without_a_verdict(criterion):
    observations = study(criterion).sample(frac=1, random_state=0)
    observations["category"] = np.where(observations["listing"] < "L020", "shoes", "")
    found = slices.slices(observations, criterion, "category")
    assert [(part.label, part.counts.listings) for part in found.slices] == [
        ("shoes", 20),
        (slices.NOT_GIVEN, 40),
    ]
    expected = result(observations[observations["category"] == "shoes"], criterion).pairs
    assert [pair.low for pair in found.slices[0].pairs] == pytest.approx([pair.low for pair in expected])
    assert all(pair.better is None and pair.p is None for pair in found.slices[0].pairs)
    assert found.note.startswith("Exploratory")


def test_numbers_are_sliced_into_quarters_and_every_value_is_in_a_slice(monkeypatch):
    observations = study().assign(length=lambda rows: rows["listing"].str[1:].astype(int) + 1)
    labels = [part.label for part in slices.slices(observations, ADEQUACY, "length").slices]
    assert labels == ["1 to 15", "16 to 30", "31 to 45", "46 to 60"]
    assert len(slices.slices(observations, ADEQUACY, "listing").slices) == 60
    monkeypatch.setattr(slices, "MOST_SLICES", 12)
    found = slices.slices(observations, ADEQUACY, "listing")
    assert [part.counts.listings for part in found.slices] == [1] * 11 + [49]
    assert (
        found.omitted == 49 and "The 49 values with the fewest judgments share the last slice" in found.note
    )
    with pytest.raises(Refusal, match="colour"):
        slices.slices(observations, ADEQUACY, "colour")
