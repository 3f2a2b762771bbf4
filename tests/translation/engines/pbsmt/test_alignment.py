from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from tests.translation.engines.pbsmt.toy import encoded
from translation.engines.pbsmt.align.alignment import Directions, align
from translation.engines.pbsmt.align.hmm import MAX_JUMP, NULL_PROBABILITY, Trellis, hmm_posteriors
from translation.engines.pbsmt.align.symmetrisation import symmetrise


@njit
def posteriors(links, m, n, jumps, trellis, jump_counts):
    hmm_posteriors(links, m, n, jumps, trellis, jump_counts)


def linked_words(pairs):
    sides = [[side.split() for side in column] for column in zip(*pairs, strict=True)]
    source, target = (encoded(side)[1] for side in sides)
    f, e = ([word for sentence in side for word in sentence] for side in sides)
    return {(f[i], e[j]) for i, j in zip(*symmetrise(source, target, align(source, target)), strict=True)}


def symmetrised(forward, backward):
    source, target = (encoded([["w"] * len(side)])[1] for side in (backward, forward))
    links = symmetrise(source, target, Directions(np.int32(forward), np.int32(backward)))
    return {(i + 1, j + 1) for i, j in zip(*links, strict=True)}


@pytest.mark.parametrize(("m", "n"), [(1, 1), (4, 3), (3, 10)])
def test_forward_backward_equals_the_sum_over_all_alignments(m, n):
    random = np.random.default_rng(m)
    t, jumps = random.uniform(0.01, 1, (m + 1, n + 1)), random.uniform(0.1, 1, 2 * MAX_JUMP + 1)

    def bucket(state, i):
        return np.clip(i - state, -MAX_JUMP, MAX_JUMP) + MAX_JUMP

    def transition(state, i):
        buckets = bucket(state, np.arange(1, n + 1))
        shares = jumps[buckets] / np.bincount(buckets)[buckets]
        return (1 - NULL_PROBABILITY) * shares[i - 1] / shares.sum()

    expected, expected_jumps, total = np.zeros_like(t), np.zeros_like(jumps), 0
    for alignment in product(range(n + 1), repeat=m):
        probability, state, made = 1, 0, []
        for j, i in enumerate(alignment, 1):
            probability *= t[j, i] * (transition(state, i) if i else NULL_PROBABILITY)
            made += [bucket(state, i)] if i else []
            state = i or state
        expected[range(1, m + 1), alignment] += probability
        np.add.at(expected_jumps, made, probability)
        total += probability

    links, jump_counts = t.copy(), np.zeros_like(jumps)
    posteriors(links, m, n, jumps, Trellis(*np.empty((3, 11, 11))), jump_counts)
    assert links[1:] == pytest.approx(expected[1:] / total)
    assert jump_counts == pytest.approx(expected_jumps / total)


def test_words_that_swap_in_every_title_are_linked_to_their_translations():
    colours, items = ["red", "blue", "green", "black"], ["chair", "lamp", "bag", "shoe", "table"]
    pairs = [(f"{colour} {item}", f"{item} {colour}".upper()) for colour, item in product(colours, items)]
    assert linked_words(pairs) == {(word, word.upper()) for word in colours + items}


def test_the_longest_sentences_do_not_underflow():
    random = np.random.default_rng(0)
    lines = [" ".join(f"w{n}" for n in random.integers(400, size=100)) for _ in range(40)]
    assert all(f.upper() == e for f, e in linked_words([(line, line.upper()) for line in lines]))


def test_a_link_of_one_direction_is_added_beside_a_kept_link():
    # Two source words for one compound.
    assert symmetrised(forward=[1, 3], backward=[1, 2, 2]) == {(1, 1), (2, 2), (3, 2)}


def test_a_lone_link_of_one_direction_is_added_only_between_unaligned_words():
    assert symmetrised(forward=[1, 0, 0, 4], backward=[1, 0, 0, 0]) == {(1, 1), (4, 4)}
    assert symmetrised(forward=[1, 0, 0, 1], backward=[1, 0, 0, 0]) == {(1, 1)}


@given(
    st.lists(st.integers(0, 5), min_size=6, max_size=6), st.lists(st.integers(0, 6), min_size=5, max_size=5)
)
def test_the_links_lie_between_the_intersection_and_the_union_and_cannot_grow(forward, backward):
    one = {(i, j) for j, i in enumerate(forward, 1) if i}
    other = {(i, j) for i, j in enumerate(backward, 1) if j}
    links = symmetrised(forward, backward)
    assert one & other <= links <= one | other
    assert all(any(i == a or j == b for a, b in links) for i, j in one | other)
