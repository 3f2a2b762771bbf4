"""What is done for speed gives exactly what the plain way does."""

import numpy as np
import pytest
import snowballstemmer

from translation.metrics import Uploaded
from translation.metrics.resampling import Sums, coin_flips
from translation.metrics.significance import compare, summaries, summarise
from translation.metrics.text.stemmers import ALGORITHMS

COMET = Uploaded("COMET", higher_is_better=True)


@pytest.mark.parametrize("listings", [1, 31, 77])
def test_coins_fall_as_numpy_flips_them(listings):
    ours, theirs = np.random.default_rng(5), np.random.default_rng(5)
    for trials in (256, 256, 17):
        expected = theirs.integers(2, size=(trials, listings), dtype=bool)
        assert (coin_flips(ours, trials, listings) == expected).all()


@pytest.mark.parametrize("largest", [30, 32_767, 2**24 + 1])
def test_sums_of_whole_numbers_are_exact(largest):
    generator = np.random.default_rng(0)
    rows, chosen = generator.integers(largest - 20, largest + 1, (1_500, 3)), coin_flips(generator, 4, 1_500)
    chosen[0] = 1
    assert Sums(rows.astype(float)).of(chosen).tolist() == (chosen.astype(int) @ rows).tolist()


def test_systems_get_together_what_each_gets_alone():
    generator = np.random.default_rng(0)
    scores = [[None] * (n % 3) + generator.random(20 - n % 3).tolist() for n in range(13)] + [[None] * 20]
    systems = {str(n): [COMET.score(own).statistics] for n, own in enumerate(scores)}
    alone = {name: summarise(COMET, runs, samples=50) for name, runs in systems.items()}
    assert summaries(COMET, systems, samples=50) == alone
    tests = compare(COMET, systems, trials=50)
    assert tests == [compare(COMET, systems, [(test.a, test.b)], trials=50)[0] for test in tests]


def test_no_stemmer_changes_a_number():
    numbers = ["0", "42", "1990", "0012345678901"]
    for algorithm in {*ALGORITHMS.values(), "porter"}:
        assert snowballstemmer.stemmer(algorithm).stemWords(numbers) == numbers
