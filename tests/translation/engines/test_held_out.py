"""No model learns from a line of its dev or test data."""

import hashlib
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from evalsite.cli import main
from tests.paths import ROOT
from tests.translation.engines.shop import shop, titles
from translation.engines.base import Pair, TrainingData
from translation.engines.experiments import reverse
from translation.engines.folder import read_record, unpack
from translation.engines.held_out import held_out_pairs, without_test_lines
from translation.engines.overlap import among, seen_by_model, write_seen
from translation.engines.training import train

SPELLINGS = ["line {}", "LINE {}!", "Line-{}", "ｌｉｎｅ  {}"]
lines = st.builds(str.format, st.sampled_from(SPELLINGS), st.integers(0, 30))
pairs = st.builds(Pair, lines, lines, synthetic=st.booleans())


def number(line):
    return int("".join(filter(str.isdigit, line)))


def numbers(pairs):
    return {number(line) for pair in pairs for line in (pair.source, pair.target)}


@given(st.lists(pairs, max_size=8), st.lists(pairs, max_size=3), st.lists(lines), st.lists(lines, max_size=4))
def test_exactly_the_text_with_a_dev_or_test_line_is_left_out(training, dev, monolingual, test):
    training, dev = [*training, Pair("own 40", "own 41")], [*dev, Pair("own 42", "own 43")]
    tested = set(map(number, test))
    unwanted = tested | numbers(dev)
    used, left_out = without_test_lines(TrainingData(training, dev, monolingual, test=test))
    assert used.pairs == [pair for pair in training if not numbers([pair]) & unwanted]
    assert used.dev == [pair for pair in dev if not numbers([pair]) & tested]
    assert used.monolingual == [line for line in monolingual if number(line) not in unwanted]
    assert (left_out.pairs, left_out.monolingual_lines, left_out.dev_pairs) == (
        len(training) - len(used.pairs),
        len(monolingual) - len(used.monolingual),
        len(dev) - len(used.dev),
    )


def test_a_model_that_translates_back_learns_no_test_line_either():
    data, _ = shop()
    used, _ = without_test_lines(reverse(replace(data, test=[data.pairs[0].source, data.pairs[1].target])))
    assert used.pairs == reverse(data).pairs[2:]


def test_blank_lines_are_not_the_same_line():
    data = TrainingData([Pair("chair", "–"), Pair("", "Tisch")], [Pair("a", "")], ["..."], test=["", "?"])
    assert without_test_lines(data)[1].sentences == []


def test_a_title_that_stands_for_many_products_gives_none_away(tmp_path):
    stock = [Pair("Item, as pictured", f"Ware {n}") for n in range(12)]
    data = TrainingData(stock[:11], dev=stock[11:], test=["item as pictured", "Ware 0", "Ware 1"])
    record = train("pbsmt", data, tmp_path, {"tuning_rounds": 0})
    assert (record.pairs, record.left_out_pairs, record.dev_pairs) == (9, 2, 1)
    assert seen_by_model(tmp_path, ["Item, as pictured", "Ware 1", "Ware 2", "Ware 11"]) == [2, 3]


def test_dev_data_that_is_the_training_data_gives_way_to_a_held_out_tenth():
    used, left_out = without_test_lines(TrainingData(titles(), dev=titles()))
    assert (len(used.pairs), len(used.dev)) == (162, 18) and not set(used.pairs) & set(used.dev)
    assert "10% are held out instead" in left_out.sentences[0]


def test_held_out_pairs_are_real():
    mixed = [replace(pair, synthetic=n >= 20) for n, pair in enumerate(titles())]
    assert [pair.synthetic for pair in held_out_pairs(mixed, (), seed=1)] == [False, False]


@pytest.mark.parametrize(("part", "message"), [("pairs", "every training pair"), ("dev", "every dev pair")])
def test_test_data_that_leaves_nothing_is_refused(part, message):
    data, _ = shop()
    with pytest.raises(Refusal, match=message):
        without_test_lines(replace(data, test=[pair.target for pair in getattr(data, part)]))


def test_a_model_of_release_1_knows_the_lines_that_it_has_seen(tmp_path):
    record = unpack(ROOT / "tests/production/released/1.0.0/pbsmt.zip", tmp_path / "model")
    pair = titles()[60]
    assert seen_by_model(tmp_path / "model", ["Unheard of", pair.source.upper(), f"{pair.target}!"]) == [1, 2]
    assert record.left_out_pairs == 0


def test_the_command_trains_the_same_model_whether_or_not_the_test_has_leaked(tmp_path, monkeypatch, capsys):
    data, test = shop()
    monkeypatch.chdir(tmp_path)
    for name, part in {
        "clean": data.pairs,
        "leaked": [*test[:3], *data.pairs],
        "dev": data.dev,
        "test": test,
    }.items():
        (tmp_path / f"{name}.en").write_text("".join(f"{pair.source}\n" for pair in part), "utf-8")
        (tmp_path / f"{name}.de").write_text("".join(f"{pair.target}\n" for pair in part), "utf-8")
    (tmp_path / "clean.txt").write_text("Ein Stuhl\n")
    leaked = "".join(f"{pair.target.upper()}\n" for pair in [*test, *data.dev])
    (tmp_path / "leaked.txt").write_text(f"Ein Stuhl\n{leaked}", "utf-8")

    def trained(name, out, tests=""):
        files = f"--source {name}.en --target {name}.de --monolingual {name}.txt --out {out}"
        rest = f"--dev-source dev.en --dev-target dev.de --tuning-rounds 0 {tests}"
        assert main(["train", "pbsmt", *files.split(), *rest.split()]) == 0
        return read_record(tmp_path / out).files

    tests = "--test-source test.en --test-target test.de"
    assert trained("leaked", "a", tests) == trained("clean", "b", tests)
    said = capsys.readouterr().err
    assert said.count("Left out") == 1 and "3 training pairs and 30 monolingual lines." in said

    trained("leaked", "c", "--test-source test.en")
    assert "may hold your test references" in capsys.readouterr().err
    assert main(["translate", "c", "--source", "test.en", "--reference", "test.de"]) == 0
    said = capsys.readouterr().err
    assert "has 20 of the lines of test.de" in said and "test.en" not in said


@pytest.mark.parametrize(("learned", "other"), [("काला", "कील"), ("ข้าว", "ขาว"), ("கல்", "கால்"), ("कल", "कील")])
def test_words_that_differ_in_a_vowel_sign_or_a_tone_are_different_lines(tmp_path, learned, other):
    write_seen(tmp_path, TrainingData([Pair("word", learned)], dev=[]))
    assert seen_by_model(tmp_path, [f"{learned}!", other]) == [0]
    # What release 1.0.0 stored.
    digest = hashlib.blake2b(re.sub(r"\W", "", learned).encode(), digest_size=8).digest()
    assert among(np.frombuffer(digest, dtype="<i8"), ["chair", learned]) == [1]
