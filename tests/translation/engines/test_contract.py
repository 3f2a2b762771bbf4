"""What every engine in the registry must do."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from core.errors import Refusal
from tests.paths import ROOT
from tests.translation.engines.shop import TINY, shop
from translation.engines import ENGINES, get_engine
from translation.engines.base import Monitor, TrainingData
from translation.engines.files import read_json, write_arrays, write_json
from translation.engines.folder import SEEN, checksum, pack, read_record, unpack
from translation.engines.models import Model, load
from translation.engines.training import train

# Options that make an engine quick on a toy corpus.
QUICK = {"nmt_t": {**TINY, "epochs": 9}, "nmt_m": {**TINY, "epochs": 9, "picture_size": 8}}


class Cancelled(Exception):
    pass


@dataclass
class Trained:
    name: str
    data: TrainingData
    held_out: list
    options: dict
    local: dict
    folder: Path
    model: Model
    points: list
    reports: list

    def outputs(self, model=None):
        sources, pictures = zip(*((pair.source, pair.picture) for pair in self.held_out), strict=True)
        return (model or self.model).translate(sources, pictures)


@pytest.fixture(scope="module", params=ENGINES)
def trained(request, pictures, tmp_path_factory):
    engine = get_engine(request.param)
    if not engine.installed:
        pytest.skip(f"{engine.label} is not installed")
    local = request.getfixturevalue("picture_options") if engine.uses_pictures else {}
    options = {**QUICK.get(engine.name, {}), **local}
    data, held_out = shop(pictures)
    folder = tmp_path_factory.mktemp(engine.name)
    points, reports = [], []
    monitor = Monitor(lambda done, total, message="": reports.append((done, total)), points.append)
    train(engine.name, data, folder, options, monitor=monitor)
    return Trained(engine.name, data, held_out, options, local, folder, load(folder, local), points, reports)


def test_descriptions_and_model_folders_need_neither_torch_nor_numba_nor_django():
    code = (
        "import sys, translation.engines as e, translation.engines.folder, translation.engines.overlap;"
        "[(engine.installed, engine.settings({})) for engine in e.all_engines()];"
        "print(sorted({'torch', 'numba', 'django', 'transformers', 'sacremoses'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "[]"


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_describes_itself_well_enough_for_a_form(name):
    engine = get_engine(name)
    assert engine.name == name
    assert engine.install_hint or not engine.requires
    for option in engine.options:
        assert option.label and option.help
        assert option.check(option.default) == option.default
    with pytest.raises(Refusal, match="no option 'colour'"):
        engine.settings({"colour": 1})


def test_it_translates_unseen_titles_into_cased_and_detokenised_text(trained):
    right = [output == pair.target for output, pair in zip(trained.outputs(), trained.held_out, strict=True)]
    assert sum(right) >= 18, trained.outputs()


def test_a_batch_translates_as_its_sentences_do_alone(trained):
    alone = [trained.model.translate([pair.source], [pair.picture])[0] for pair in trained.held_out]
    assert alone == trained.outputs()


def test_empty_and_very_long_lines_keep_their_places(trained):
    title = "New: red chair"
    long = " ".join(f"Used: blue lamp QZ-{number}," for number in range(100))
    outputs = trained.model.translate(["", title, " \t", long, "x" * 5000, title])
    assert outputs[0] == outputs[2] == ""
    assert outputs[1] == outputs[5] == trained.model.translate([title])[0] != ""
    assert all(f"QZ-{number}" in outputs[3] for number in range(100))
    assert "x" * 1000 in outputs[4]
    assert trained.model.translate([]) == []


@pytest.mark.parametrize(
    "kept", ["SM-G950F/DS", "AmazonBasics", '12"x18"', "500 ml", "Škoda®", "椅子", "👩‍👧"]
)
def test_model_numbers_brands_measures_and_unseen_characters_are_carried_over(trained, pictures, kept):
    # The shop's codes all follow the colon. With one elsewhere, so small a network may get the rest wrong.
    sources = [f"New: {kept} red chair, free shipping", f"New: red chair {kept}, free shipping"]
    usual, unusual = trained.model.translate(sources, [pictures["red"]] * 2)
    assert usual == f"Neu: {kept} Stuhl in rot, versandkostenfrei"
    assert unusual.count(kept) == 1


def test_an_explanation_accounts_for_every_word_of_the_output(trained):
    pair = trained.held_out[0]
    explanation = trained.model.explain(pair.source, pair.picture)
    assert explanation.output == trained.outputs()[0]
    assert "".join(word.text for word in explanation.words) == explanation.output.replace(" ", "")
    assert [i for phrase in explanation.phrases for i in phrase.link.target] == list(
        range(len(explanation.words))
    )
    assert all(phrase.source for phrase in explanation.phrases)
    assert any(word.attention for word in explanation.words) == trained.model.engine.uses_pictures


def test_training_reports_progress_and_dev_bleu(trained):
    assert trained.reports and all(0 <= done <= total for done, total in trained.reports)
    assert max(point.dev_bleu or 0 for point in trained.points) > 50


def test_the_folder_holds_only_json_and_safetensors_and_records_its_making(trained):
    record = read_record(trained.folder)
    assert {path.name for path in trained.folder.iterdir()} == {"model.json", *record.files}
    assert {path.suffix for path in trained.folder.iterdir()} == {".json", ".safetensors"}
    assert (record.engine, record.seed, record.pairs, record.dev_pairs) == (trained.name, 1, 150, 10)
    assert record.dev_bleu > 50


def test_a_model_translates_the_same_after_download_and_upload(trained, tmp_path):
    pack(trained.folder, tmp_path / "model.zip")
    unpack(tmp_path / "model.zip", tmp_path / "copy")
    assert trained.outputs(load(tmp_path / "copy", trained.local)) == trained.outputs()


def test_training_resumes_from_a_copied_checkpoint_and_ends_with_the_same_model(trained, tmp_path):
    def copy_and_cancel():
        shutil.copytree(tmp_path / "work", tmp_path / "copy")
        raise Cancelled

    arguments = (trained.name, trained.data, tmp_path / "model", trained.options)
    with pytest.raises(Cancelled):
        train(*arguments, work=tmp_path / "work", monitor=Monitor(checkpoint=copy_and_cancel))
    assert {path.suffix for path in (tmp_path / "copy").rglob("*") if path.is_file()} <= {
        ".json",
        ".safetensors",
    }

    record = train(*arguments, work=tmp_path / "copy")
    assert record.dev_bleu == trained.model.record.dev_bleu
    assert trained.outputs(load(tmp_path / "model", trained.local)) == trained.outputs()


def test_a_model_with_the_wrong_arrays_is_refused(trained, tmp_path):
    folder = shutil.copytree(trained.folder, tmp_path / "model")
    record = read_json(folder / "model.json")
    for path in folder.glob("*.safetensors"):
        if path.name != SEEN:
            write_arrays(path, {"other": np.zeros(3)})
            record["files"][path.name] = checksum(path)
    write_json(folder / "model.json", record)
    with pytest.raises(Refusal, match="damaged"):
        load(folder, trained.local)


def test_data_without_a_usable_pair_is_refused(trained, tmp_path):
    blank = [replace(pair, target=" ") for pair in trained.data.pairs]
    with pytest.raises(Refusal, match="training data has no usable pair"):
        train(trained.name, replace(trained.data, pairs=blank), tmp_path, trained.options)
