import gzip
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from tests.paths import ROOT
from tests.translation.engines.pbsmt.toy import examples, multi30k, toy_examples, untuned
from tests.translation.engines.shop import titles
from translation.engines.base import Corpus, Monitor, Pair, Sentence, TrainingData, TrainingExample
from translation.engines.files import read_arrays, read_json, write_arrays, write_json
from translation.engines.models import load
from translation.engines.pbsmt import ENGINE, backend, compiled
from translation.engines.pbsmt.decoder import PhraseDecoder
from translation.engines.pbsmt.model import DESCRIPTION, FLUENCY, TABLE, load_model, save_model
from translation.engines.training import train

TOY = Corpus(toy_examples(600), toy_examples(40, seed=1), [], 1)


class Cancelled(Exception):
    pass


def trained_files(folder, monitor=None):
    for name in ("model", "work"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    backend.train(
        TOY, ENGINE.settings({"tuning_rounds": 2}), folder / "model", folder / "work", monitor or Monitor()
    )
    return {path.name: path.read_bytes() for path in (folder / "model").iterdir()}


def test_training_cancelled_at_every_checkpoint_ends_with_the_same_model(tmp_path):
    def cancel():
        raise Cancelled

    # Three stages, then three times the dev set. None may be done twice.
    for _ in range(6):
        with pytest.raises(Cancelled):
            trained_files(tmp_path / "resumed", Monitor(checkpoint=cancel))
    points = []
    resumed = trained_files(tmp_path / "resumed", Monitor(point=points.append, checkpoint=cancel))
    assert resumed == trained_files(tmp_path / "straight")
    assert [point.step for point in points] == [0, 1, 2]


def test_the_model_does_not_depend_on_the_number_of_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "cores", lambda: 1)
    alone = trained_files(tmp_path / "one")
    monkeypatch.setattr(compiled, "cores", lambda: 7)
    assert trained_files(tmp_path / "seven") == alone


def test_progress_only_rises_and_names_each_stage(tmp_path):
    reports = []
    trained_files(tmp_path, Monitor(lambda done, total, message="": reports.append((done / total, message))))
    shares, messages = zip(*reports, strict=True)
    assert (np.diff(shares) > -1e-9).all() and shares[-1] == 1
    assert {"Aligning words", "Extracting phrases", "Tuning, round 2"} <= set(messages)
    assert all(messages)


def test_monolingual_text_settles_what_the_pairs_leave_open(tmp_path_factory):
    pairs = examples(("bag", "tasche"), ("bag", "beutel"), ("new", "neu"))
    for word in ("tasche", "beutel"):
        model = untuned(pairs, tmp_path_factory.mktemp(word), [("neu", word)] * 5)
        assert PhraseDecoder(model, 20, 6).decode([Sentence(("new", "bag"))])[0].tokens == ("neu", word)


@pytest.mark.parametrize("lines", [1, 2, 20])
def test_it_trains_on_a_handful_of_lines(tmp_path, lines):
    pairs = titles()[:lines]
    train("pbsmt", TrainingData(pairs, dev=pairs[:2]), tmp_path)
    outputs = load(tmp_path).translate([pair.source for pair in pairs])
    assert sum(output == pair.target for output, pair in zip(outputs, pairs, strict=True)) >= 0.9 * lines


def test_it_trains_where_no_word_can_be_told_from_another(tmp_path):
    pair = Pair("a " * 100, "b")
    train("pbsmt", TrainingData([pair, Pair("c", "d " * 100)], dev=[pair]), tmp_path)
    assert load(tmp_path).translate(["a c x"])[0]


def test_the_language_model_of_a_model_is_exported_as_arpa(tmp_path):
    train("pbsmt", TrainingData(titles()[:20], dev=titles()[:2]), tmp_path / "model", {"order": 3})
    backend.export_arpa(tmp_path / "model", tmp_path / "words.arpa")
    text = (tmp_path / "words.arpa").read_text(encoding="utf-8")
    assert text.startswith("\\data\\\nngram 1=") and text.endswith("\n\n\\end\\\n")
    assert "\\3-grams:" in text and "\\4-grams:" not in text and "\tin grün\t" in text


@pytest.fixture(scope="module")
def saved(toy_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    save_model(toy_model, folder)
    return folder


@pytest.mark.parametrize("file", [TABLE, FLUENCY])
def test_any_array_that_would_send_compiled_code_astray_is_refused(saved, tmp_path, file):
    folder = shutil.copytree(saved, tmp_path / "model")
    arrays = read_arrays(saved / file)
    for name, array in arrays.items():
        high, low = array.copy(), array.copy()
        high.flat[-2], low.flat[-2] = (np.nan, -np.inf) if array.dtype.kind == "f" else (10**8, -5)
        for damaged in (high, low, array[:-1], array.astype(np.uint8), array[:0], array[..., None]):
            write_arrays(folder / file, {**arrays, name: damaged})
            with pytest.raises((ValueError, IndexError, TypeError)):
                load_model(folder)


@pytest.mark.parametrize(
    "change", [{"format": 2}, {"source_words": ["a"]}, {"target_words": ["a"]}, {"weights": {}}]
)
def test_a_description_that_does_not_fit_the_arrays_is_refused(saved, tmp_path, change):
    folder = shutil.copytree(saved, tmp_path / "model")
    write_json(folder / DESCRIPTION, read_json(saved / DESCRIPTION) | change)
    with pytest.raises((ValueError, KeyError)):
        load_model(folder)


def test_it_needs_neither_torch_nor_django():
    code = "import sys, translation.engines.pbsmt.backend; print({'torch', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_it_is_as_good_as_moses_on_multi30k_even_before_tuning(data, tmp_path):
    train_en, train_de, test_en, test_de = (
        multi30k(data, part, language) for part in ("train", "test_2016_flickr") for language in ("en", "de")
    )
    model = untuned(
        [TrainingExample(Sentence(f), e) for f, e in zip(train_en, train_de, strict=True)], tmp_path
    )
    outputs = [
        " ".join(found.tokens) for found in PhraseDecoder(model, 20, 6).decode([*map(Sentence, test_en)])
    ]
    assert corpus_bleu(outputs, [[*map(" ".join, test_de)]], tokenize="none", force=True).score >= 35.2


def test_it_learns_fashion_queries_as_people_typed_them(data, tmp_path):
    content = gzip.decompress((data / "parallel/fashion12k-en-de/queries_full_dataset.tsv.gz").read_bytes())
    pairs = [Pair(*line.decode(errors="replace").split("\t")[1:3]) for line in content.splitlines()[1:]]
    random.Random(1).shuffle(pairs)
    test = pairs[:200]
    train("pbsmt", TrainingData(pairs[300:4300], dev=pairs[200:300]), tmp_path, {"tuning_rounds": 2})
    outputs = load(tmp_path).translate([pair.source for pair in test])
    assert corpus_bleu(outputs, [[pair.target for pair in test]]).score > 25
