import pytest

from evalsite.cli import main
from tests.translation.engines.shop import TINY, shop

pytest.importorskip("torch", reason="the neural extra is not installed")

FLAGS = [part for name, value in TINY.items() for part in (f"--{name.replace('_', '-')}", str(value))]
FILES = ["--source", "train.en", "--target", "train.de", "--dev-source", "dev.en", "--dev-target", "dev.de"]


@pytest.fixture
def files(tmp_path, monkeypatch, pictures):
    """Line-aligned files as Windows saves them, with the picture lists in another folder."""
    data, held_out = shop(pictures)
    (tmp_path / "lists/photos").mkdir(parents=True)
    for picture in pictures.values():
        (tmp_path / "lists/photos" / picture.name).write_bytes(picture.read_bytes())
    for part, pairs in {"train": data.pairs, "dev": data.dev, "test": held_out}.items():
        for name, lines in {
            f"{part}.en": [pair.source for pair in pairs],
            f"{part}.de": [pair.target for pair in pairs],
            f"lists/{part}": [f"photos\\{pair.picture.name}" for pair in pairs],
        }.items():
            (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8-sig", newline="\r\n")
    for name in ("dev.de", "lists/test"):  # blank lines at the end are no mismatch
        with (tmp_path / name).open("a") as file:
            file.write("\n \n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_model_trains_on_files_with_pictures_and_translates_line_by_line(
    files, picture_options, capsys, monkeypatch
):
    monkeypatch.setenv("EVALSITE_RESNET", picture_options["resnet"])
    monkeypatch.setenv("EVALSITE_FEATURE_CACHE", picture_options["feature_cache"])
    images = ["--images", "lists/train", "--dev-images", "lists/dev", "--picture-size", "8"]
    assert main(["train", "nmt_m", *FILES, *images, *FLAGS, "--epochs", "8", "--out", "model"]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("NMT_m, 150 pairs, dev BLEU ")
    assert "Training" in printed.err and "%|" in printed.err and "Warning" not in printed.err

    assert main(["translate", "model", "--source", "test.en", "--images", "lists/test", "--beam", "2"]) == 0
    outputs = capsys.readouterr().out.splitlines()
    assert sum(output == pair.target for output, pair in zip(outputs, shop()[1], strict=True)) >= 16


def test_a_model_remembers_that_its_text_is_tokenised_and_warns_of_lines_it_has_seen(files, capsys):
    (files / "train.en").write_text("A man &apos;s hat .\n" * 20)
    (files / "train.de").write_text("der HUT &quot; , ja .\n" * 20)
    (files / "test.en").write_text("\nA man &apos;s hat .\n\n")
    flags = ["--tokenized", "--epochs", "15", "--out", "model"]
    same_dev = ["--dev-source", "train.en", "--dev-target", "train.de"]
    assert main(["train", "nmt_t", *FILES, *same_dev, *FLAGS, *flags]) == 0
    assert "dev BLEU flatters the model" in capsys.readouterr().err
    warning = "has 1 of the lines of test.en (the first is line 2)"
    assert main(["translate", "model", "--source", "test.en"]) == 0
    printed = capsys.readouterr()
    assert printed.out == "\nder HUT &quot; , ja .\n\n"
    assert warning in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nmt_t", "--target", "dev.de"], "train.en has 150 lines but dev.de has 12"),
        (["nmt_m", "--images", "lists/dev"], "train.en has 150 lines but dev has 10"),
        (["nmt_m", "--images", "train.de"], "train.de, line 1: there is no file"),
        (["nmt_t", "--picture-size", "8"], "NMT_t has no option 'picture_size'"),
        (["nmt_t", "--epochs", "0"], "epochs must be at least 1"),
        (["nmt_t", "--seed", "-1"], "seed must be between"),
        (["nmt_t", "--target-language", "German (DE)"], "is not a language tag"),
        (["nmt_t", "--out", "lists"], "lists holds other files"),
        (["nmt_t", "--source", "missing.en"], "missing.en"),
    ],
)
def test_bad_input_gets_one_message_and_no_model(files, capsys, arguments, message):
    assert main(["train", *FILES, "--out", "model", *arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (files / "model").exists()


def test_tuning_on_a_small_dev_set_is_warned_of(files, capsys):
    assert main(["train", "pbsmt", *FILES, "--tuning-rounds", "1", "--out", "model"]) == 0
    assert "Warning: The dev data has only 10 pairs" in capsys.readouterr().err


def test_translating_with_a_folder_that_is_no_model_says_so(files, capsys):
    assert main(["translate", "lists", "--source", "test.en"]) == 1
    assert "lists is not a model" in capsys.readouterr().err
