import io
import json
import pickle
import shutil
import zipfile
from dataclasses import asdict

import numpy as np
import pytest

from core.errors import Refusal
from translation.engines import folder as folders
from translation.engines import get_engine
from translation.engines.base import Pair, TrainingData
from translation.engines.description import Engine, Option
from translation.engines.files import read_arrays, replacing, write_arrays, write_json
from translation.engines.folder import ModelRecord, check_folder, check_replaceable, checksum, unpack
from translation.engines.overlap import in_training_data, seen_by_model, write_seen

DATA = TrainingData([Pair("A red chair.", "Ein roter Stuhl."), Pair("", "")], [], ["Ein Tisch"])


@pytest.fixture
def model(tmp_path):
    """A folder in the model format. No engine's files are needed to check one."""
    folder = tmp_path / "model"
    folder.mkdir()
    write_json(folder / "text.json", {})
    write_seen(folder, DATA)
    files = {path.name: checksum(path) for path in folder.iterdir()}
    record = ModelRecord(
        1, "nmt_t", "2026-01-01", "en", "de", False, 1, {}, "", "", 1, 0, 0, 0, 1, 0, 9.5, files
    )
    write_json(folder / "model.json", asdict(record))
    return folder


def change(model, **fields):
    write_json(model / "model.json", json.loads((model / "model.json").read_text()) | fields)


def add(model, name, content):
    (model / name).write_bytes(content)
    change(
        model, files=json.loads((model / "model.json").read_text())["files"] | {name: checksum(model / name)}
    )


def zipped(model, prefix="", extra=(), compression=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", compression) as bundle:
        for path in model.iterdir():
            bundle.write(path, prefix + path.name)
        for name in extra:
            bundle.writestr(name, "other")
    return archive


@pytest.mark.parametrize("prefix", ["", "my model/", "my model\\"])
def test_a_zip_is_read_as_people_make_it_and_only_listed_files_are_written(model, tmp_path, prefix):
    extra = [
        "__MACOSX/my model/._model.json",
        f"{prefix}.DS_Store",
        "../outside.json",
        f"{prefix}weights.pkl",
    ]
    assert unpack(zipped(model, prefix, extra), tmp_path / "new" / "copy").dev_bleu == 9.5
    written = sorted(path.name for path in (tmp_path / "new").rglob("*"))
    assert written == ["copy", "model.json", "seen.safetensors", "text.json"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda model: (model / "model.json").unlink(), "model.json"),
        (lambda model: (model / "model.json").write_text("{"), "not JSON"),
        (lambda model: (model / "model.json").write_text("[]"), "no format version"),
        (lambda model: (model / "text.json").unlink(), "text.json is missing"),
        (lambda model: (model / "text.json").write_text("{ }"), "not the file that training wrote"),
        (lambda model: change(model, format=2), "has format 2"),
        (lambda model: change(model, engine="moses"), "no engine called 'moses'"),
        (lambda model: change(model, seed="one"), "no valid seed"),
        (lambda model: change(model, dev_bleu=float("nan")), "not JSON"),
        (lambda model: change(model, settings={"beam": 10**6}), "beam must be at most 50"),
        (lambda model: add(model, "weights.pkl", pickle.dumps([1])), "only .json and .safetensors"),
        (lambda model: add(model, "../up.json", b"{}"), "only .json and .safetensors"),
        (lambda model: add(model, "weights.safetensors", pickle.dumps([1])), "not a safetensors file"),
    ],
)
def test_a_spoiled_model_is_refused_as_folder_and_as_zip_and_leaves_nothing(model, tmp_path, spoil, message):
    spoil(model)
    with pytest.raises(Refusal, match=message):
        check_folder(model)
    with pytest.raises(Refusal, match=message):
        unpack(zipped(model), tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_a_cut_off_zip_is_refused(model, tmp_path):
    with pytest.raises(Refusal, match="cannot be read as a zip"):
        unpack(io.BytesIO(zipped(model).getvalue()[:-30]), tmp_path / "copy")


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_with_a_changed_byte_is_refused_or_gives_the_same_model(model, tmp_path, compression):
    whole, refused = zipped(model, "Möbel/", compression=compression).getvalue(), 0
    for position in [*range(0, len(whole), 11), *range(-22, 0)]:  # the last 22 say where the rest is
        changed = bytearray(whole)
        changed[position] ^= 255
        (tmp_path / "model.zip").write_bytes(changed)
        try:
            assert unpack(tmp_path / "model.zip", tmp_path / "copy") == check_folder(model)
            shutil.rmtree(tmp_path / "copy")
        except Refusal:
            refused += 1
    assert refused > 50


def test_another_tools_model_is_told_from_a_damaged_one(model, tmp_path):
    (model / "model.json").rename(model / "config.json")
    with pytest.raises(Refusal, match="holds no Evalsite model"):
        unpack(zipped(model), tmp_path / "copy")


def test_what_is_named_in_place_of_a_model_is_recognised(model, tmp_path):
    (tmp_path / "model.zip").write_bytes(zipped(model).getvalue())
    (tmp_path / "stopped" / "checkpoints").mkdir(parents=True)
    for name, cause in {"model.zip": "Unzip it", "stopped": "not finished", "typo": "no such folder"}.items():
        with pytest.raises(Refusal, match=cause):
            check_folder(tmp_path / name)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_JSON_BYTES"])
def test_a_zip_that_unpacks_past_a_limit_is_refused(model, tmp_path, monkeypatch, limit):
    add(model, "large.json", b" " * 100_000)
    monkeypatch.setattr(folders, limit, 50_000)
    with pytest.raises(Refusal, match="larger than the limit"):
        unpack(zipped(model), tmp_path / "copy")


def test_training_may_replace_a_model_but_not_other_files(model, tmp_path):
    check_replaceable(model, ignoring=model / "checkpoints")
    with pytest.raises(Refusal, match="holds other files"):
        check_replaceable(tmp_path, ignoring=tmp_path / "checkpoints")


def test_a_write_that_is_cut_short_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "state.safetensors"
    write_arrays(path, {"a": np.arange(6).reshape(2, 3).T})
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_bytes(b"half")
        raise KeyboardInterrupt
    assert read_arrays(path)["a"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert list(tmp_path.iterdir()) == [path]


def test_whoever_may_read_a_models_json_may_read_its_arrays(model):
    assert (model / "seen.safetensors").stat().st_mode == (model / "model.json").stat().st_mode


def test_test_listings_are_found_in_training_data_whatever_their_case_and_punctuation(model):
    texts = ["A blue chair.", "a RED  chair", "", "ein tisch!", "Ein roter Stuhl ."]
    assert in_training_data(DATA, texts) == seen_by_model(model, texts) == [1, 3, 4]
    assert in_training_data(DATA, []) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beam": 0}, "at least 1"),
        ({"beam": True}, "a whole number"),
        ({"beam": "5"}, "a whole number"),
        ({"dropout": float("nan")}, "at least 0"),
        ({"dropout": 10**400}, "at most 0.9"),
        ({"dropout": -(10**400)}, "at least 0"),
        ({"preset": "huge"}, "one of tiny, cpu, paper"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(Refusal, match=f"{next(iter(options))} must be {message}"):
        get_engine("nmt_t").settings(options)


@pytest.mark.parametrize(
    ("name", "options", "pairs", "warned"),
    [
        ("pbsmt", {}, 50, True),
        ("pbsmt", {}, 51, False),
        ("pbsmt", {"tuning_rounds": 0}, 50, False),
        ("nmt_t", {}, 50, False),
    ],
)
def test_only_tuning_on_a_small_dev_set_is_warned_of(name, options, pairs, warned):
    engine = get_engine(name)
    assert ("costs quality" in engine.dev_warning(engine.settings(options), pairs)) == warned


def test_an_engine_without_its_libraries_says_what_to_install():
    option = Option("rate", "Rate", float, 0.5, "How much.")
    engine = Engine(
        "x", "X", "", "NMT", "x", "gpu", (option,), requires=("no_such_module",), install_hint="Get it."
    )
    assert engine.settings({"rate": 1}) == {"rate": 1.0}
    with pytest.raises(Refusal, match=r"X is not installed\. Get it\."):
        engine.check_installed()
