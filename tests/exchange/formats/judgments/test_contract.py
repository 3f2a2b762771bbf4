"""What holds for every format of judgments. A new one needs a sample in `samples.py`."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from analytics.stats.analysis import analyze
from core.errors import Refusal
from exchange.formats.judgments import FORMATS, base
from tests.exchange.formats.judgments.samples import RANKS, SAMPLES

pytestmark = pytest.mark.parametrize("format", FORMATS)


def test_it_is_recognised_and_gives_the_study(format, read):
    found = read(SAMPLES[format])
    assert (found.format, found.problems) == (format, [])
    assert set(base.REQUIRED) <= set(found.observations) <= {*base.REQUIRED, *base.OPTIONAL, *found.fields}
    keys = found.observations[["annotator", "listing", "system"]]
    # A table of winners has each system once for every opponent.
    times = 2 if format == "winners" else 1
    assert sorted(keys.itertuples(index=False, name=None)) == sorted([row[:3] for row in RANKS] * times)
    (result,) = analyze(found.observations, found.criteria).criteria
    assert [system.name for system in result.systems] == ["A", "Bé", "C"]
    assert (result.counts.listings, result.counts.annotators, result.pairs[0].ties) == (3, 2, 1)


@pytest.mark.parametrize(
    "saved_again",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["gzip", "windows", "utf-16"],
)
def test_how_it_was_saved_makes_no_difference(format, saved_again, read):
    assert_frame_equal(read(saved_again(SAMPLES[format])).observations, read(SAMPLES[format]).observations)


def test_a_file_of_another_kind_is_refused_by_name(format, read):
    for content in ("", "colour,size\nred,L\n"):
        with pytest.raises(Refusal, match=r"upload\.csv"):
            read(content, format=format, name="upload.csv")


def test_the_direction_can_be_given_unless_the_format_declares_it(format, read):
    assert read(SAMPLES[format]).criteria[0].lower_is_better == FORMATS[format].declares_direction
    assert read(SAMPLES[format], lower_is_better=True).criteria[0].lower_is_better


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1), st.integers(0, 400), st.sampled_from(["", ",", "\n", "-1", "x", '"', "+", "1e99"]))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(format, read, where, cut, put):
    text = SAMPLES[format]
    start = int(where * len(text))
    with suppress(Refusal):
        found = read(text[:start] + put + text[start + cut :])
        assert all(result.verdict for result in analyze(found.observations, found.criteria).criteria)
