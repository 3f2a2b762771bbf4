"""BLEU, chrF and TER against sacreBLEU itself, on generated texts."""

import random
import string

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from translation.metrics import Settings, load
from translation.metrics.text.tokenisers import separate_13a

THEIRS = {
    "bleu": (sacrebleu.BLEU(), sacrebleu.BLEU(effective_order=True)),
    "chrf": (sacrebleu.CHRF(),) * 2,
    "chrf3": (sacrebleu.CHRF(beta=3),) * 2,
    "chrf3:space": (sacrebleu.CHRF(beta=3, whitespace=True),) * 2,
    "ter": (sacrebleu.TER(),) * 2,
}
WORDS = st.sampled_from(
    ["rot", "Rot", "Größe", "42", "4,5", "Kleid,", "neu.", "&amp;", "T-Shirt", "👗", "a\xa0b"]
)
outputs = st.lists(WORDS, max_size=12).map(" ".join)
references = st.lists(st.lists(WORDS, min_size=1, max_size=12).map(" ".join), min_size=1, max_size=3)


PIECES = [
    *"a1.,- \n",
    "..",
    "٣",
    "„",
    "\xa0",
    "&amp;",
    "quot;",
    "&lt;",
    "&gt;",
    "<skipped>",
    string.punctuation,
]


@settings(max_examples=500)
@given(text=st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_13a_gives_sacrebleus_tokens(text):
    assert separate_13a(text).split() == THEIRS["bleu"][0].tokenizer(text).split()


@pytest.mark.parametrize("name", THEIRS)
@given(listings=st.lists(st.tuples(outputs, references), min_size=1, max_size=5))
def test_the_defaults_are_sacrebleus_with_any_number_of_references(name, listings):
    corpus, sentence = THEIRS[name]
    texts, given_references = zip(*listings, strict=True)
    streams = [[refs[k] if k < len(refs) else None for refs in given_references] for k in range(3)]
    scores = load(name).score(texts, given_references)
    assert scores.corpus == pytest.approx(corpus.corpus_score(texts, streams).score)
    assert scores.sentences == pytest.approx(
        [sentence.sentence_score(*listing).score for listing in listings]
    )


@pytest.mark.parametrize(
    ("n", "m", "vocabulary"),
    [
        (1, 130, 5),
        (2, 170, 9),
        (130, 1, 5),
        (90, 4, 6),
        (12, 90, 30),
        (70, 30, 60),
        (40, 40, 3),
        (60, 64, 200),
    ],
)
def test_ter_follows_sacrebleu_to_the_edges_of_its_beam_and_its_candidate_limit(n, m, vocabulary):
    draw = random.Random(n * m)
    output, reference = (" ".join(str(draw.randrange(vocabulary)) for _ in range(size)) for size in (n, m))
    expected = sacrebleu.TER().sentence_score(output, [reference]).num_edits
    assert load("ter").score([output], [[reference]]).statistics[0, 1] == expected


@pytest.mark.parametrize(
    ("language", "output", "reference"),
    [
        ("zh", "全新红色连衣裙，尺码 M，包邮", "全新的红色连衣裙，M 码，包邮"),
        ("ja", "新品の赤いワンピース、送料無料です", "新品の赤いドレス、送料は無料です"),
    ],
)
def test_chinese_and_japanese_are_split_as_sacrebleu_splits_them(language, output, reference):
    if language == "ja":
        pytest.importorskip("ipadic", reason="MeCab is not installed: pip install 'sacrebleu[ja]'")
    theirs = sacrebleu.BLEU(trg_lang=language)
    bleu, ter = (
        load(name, Settings(f"{language}-XX")).score([output], [[reference]]) for name in ("bleu", "ter")
    )
    assert bleu.corpus == pytest.approx(theirs.corpus_score([output], [[reference]]).score)
    assert f"|tok:{theirs.tokenizer_signature}|" in bleu.signature
    split = sacrebleu.TER().sentence_score(theirs.tokenizer(output), [theirs.tokenizer(reference)])
    assert ter.corpus == pytest.approx(split.score)
    assert ter.corpus < 50


def test_japanese_without_mecab_is_split_into_characters_and_the_signature_says_so(monkeypatch):
    monkeypatch.setattr("translation.metrics.text.tokenisers.find_spec", lambda name: None)
    scores = load("bleu", Settings("ja")).score(["赤いワンピース"], [["青いワンピース"]])
    expected = sacrebleu.BLEU(tokenize="char").corpus_score(["赤いワンピース"], [["青いワンピース"]])
    assert scores.corpus == pytest.approx(expected.score)
    assert "|tok:char|" in scores.signature
