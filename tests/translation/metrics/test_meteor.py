from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import Refusal
from translation.metrics import Settings, crossings, load
from translation.metrics.matching import count_chunks
from translation.metrics.text.stemmers import ALGORITHMS, meteor_stemmer
from translation.metrics.text.wordnet import FILES


def score(name, output, reference, language="en", **options):
    return load(name, Settings(language, **options)).score([output], [[reference]])


@pytest.fixture
def small_wordnet(tmp_path):
    for name in FILES:
        (tmp_path / name).touch()
    (tmp_path / "index.noun").write_bytes(
        b"  1 WordNet 9.9 Copyright\r\nsofa n 1 1 @ 1 0 00000001  \r\ncouch n 2 0 2 0 00000007 00000001  \r\n"
    )
    (tmp_path / "index.verb").write_bytes(b"sit v 1 0 1 0 00000001\r\n")
    (tmp_path / "noun.exc").write_bytes(b"sofae sofa\r\n")
    return tmp_path


@pytest.mark.parametrize(("word", "expected"), [("sofa", 0.8), ("sofas", 0.8), ("sofae", 0.8), ("sit", 0)])
def test_synonyms_come_from_the_named_folder(small_wordnet, word, expected):
    scores = score("meteor", word, "couch", wordnet=small_wordnet)
    assert scores.corpus == pytest.approx(expected)
    assert "|modules:exact+stem+synonym|stems:english|synonyms:wordnet-9.9|" in scores.signature


def test_wordnets_own_variable_names_the_folder_too(small_wordnet, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(small_wordnet))
    assert "wordnet-9.9" in score("meteor2005", "sofa", "couch").signature


def test_a_named_folder_without_wordnet_is_refused(small_wordnet):
    (small_wordnet / "adv.exc").unlink()
    with pytest.raises(Refusal, match=r"has no file adv\.exc"):
        score("meteor", "sofa", "couch", wordnet=small_wordnet)


@pytest.mark.parametrize("name", ["meteor", "meteor2005"])
def test_without_wordnet_the_signature_and_a_note_say_so(no_wordnet, name):
    scores = score(name, "big automobile", "large car")
    assert scores.corpus == 0
    assert "|modules:exact+stem|" in scores.signature
    assert "|synonyms:none|" in scores.signature
    assert "WordNet was not found" in load(name, Settings("en")).notes()[-1]


def test_the_systems_wordnet_is_found(wordnet):
    assert score("meteor2005", "big automobile", "large car").corpus == pytest.approx(1 - 0.5 / 8)


def test_a_users_function_words_change_the_weights_and_the_signature():
    ours, theirs = (
        score("meteor", "das Kleid", "das Hemd", "de", function_words=w) for w in (None, {"Kleid", "Hemd"})
    )
    assert ours.corpus == pytest.approx(0.45 * (1 - 0.55))
    assert theirs.corpus == pytest.approx(0.55 * (1 - 0.55))
    assert "|function:builtin-" in ours.signature
    assert "|function:custom-" in theirs.signature


def test_other_languages_get_the_language_independent_parameters_and_stems_where_there_are_any():
    french, polish = score("meteor", "robes rouges", "robe rouge", "fr-CA"), score("meteor", "a", "a", "pl")
    assert french.corpus == pytest.approx(0.5)
    assert "|lang:fr|modules:exact+stem|stems:french|" in french.signature
    assert "|modules:exact|" in polish.signature


def test_every_language_in_the_list_has_its_stemmer():
    assert {meteor_stemmer(language).name for language in ALGORITHMS} == set(ALGORITHMS.values())


def test_meteor2005_gives_the_worked_example_of_banerjee_and_lavie():
    scores = score(
        "meteor2005:stem", "the president spoke to the audience", "the president then spoke to the audience"
    )
    recall = 6 / 7
    assert scores.corpus == pytest.approx(10 * recall / (recall + 9) * (1 - 0.5 * (2 / 6) ** 3))


def test_meteor2005_keeps_500_repeats_in_one_chunk():
    assert score("meteor2005:exact", "new " * 500, "new " * 250).statistics.tolist() == [
        [1, 250, 500, 250, 1]
    ]


def rank(pairs):
    crossed = sum((i - k) * (j - m) < 0 for (i, j), (k, m) in combinations(pairs, 2))
    return -len(pairs), crossed, count_chunks(pairs), sorted(pairs)


def best_of_all_matchings(fixed, partners):
    choices = product(*([(i, j) for j in positions] + [None] for i, positions in partners.items()))
    matchings = (fixed + [pair for pair in choice if pair] for choice in choices)
    return min(rank(pairs) for pairs in matchings if len({j for _, j in pairs}) == len(pairs))


graphs = st.dictionaries(
    st.sampled_from([0, 1, 3, 4, 5]),
    st.frozensets(st.sampled_from([0, 1, 2, 4, 5, 6]), min_size=1, max_size=3),
)


@settings(max_examples=150)
@given(partners=graphs)
def test_the_2005_alignment_is_the_best_of_all_matchings(partners):
    assert rank(crossings.extend([(2, 3)], partners)) == best_of_all_matchings([(2, 3)], partners)


@given(partners=graphs)
def test_past_its_bound_the_2005_alignment_is_still_a_largest_matching(partners):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(crossings, "MAX_WAYS", 0)
        pairs = crossings.extend([], partners)
    assert all(j in partners[i] for i, j in pairs)
    assert len(dict(pairs)) == len({j for _, j in pairs}) == -best_of_all_matchings([], partners)[0]
