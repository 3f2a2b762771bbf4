# ruff: noqa: E402
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

torch = pytest.importorskip("torch", reason="the neural extra is not installed")
transformers = pytest.importorskip("transformers", reason="the neural extra is not installed")

from benchmarks.engine_data import picture_probe
from benchmarks.picture_probe import share_right
from core.errors import Refusal
from tests.translation.engines.shop import COLOURS, TINY, shop
from translation.engines.base import TrainingData
from translation.engines.experiments import shuffle_pictures
from translation.engines.models import load
from translation.engines.neural.features import Features, read_features
from translation.engines.neural.options import RESNET
from translation.engines.neural.pictures import Box, pixels, seen_box
from translation.engines.training import train

CPU = torch.device("cpu")


def colourless(pairs):
    """Only the picture says the colour."""
    return [
        replace(pair, source=" ".join(w for w in pair.source.split() if w not in COLOURS)) for pair in pairs
    ]


@pytest.fixture(scope="module")
def painted(pictures, picture_options, tmp_path_factory):
    data, held_out = shop(pictures)
    folder = tmp_path_factory.mktemp("painted")
    data = TrainingData(colourless(data.pairs), colourless(data.dev))
    train("nmt_m", data, folder, {**TINY, **picture_options, "epochs": 11, "picture_size": 8})
    return folder, colourless(held_out)


@pytest.fixture(scope="module")
def real_features(data, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("real-features"))
    features = Features({"resnet": RESNET, "feature_cache": cache}, CPU)
    try:
        assert features.fingerprint
    except Refusal as refusal:
        pytest.skip(str(refusal))
    return features, {"resnet": RESNET, "feature_cache": cache}


def test_nmt_m_reads_the_colour_off_the_picture_and_fails_with_shuffled_pictures(painted, picture_options):
    folder, pairs = painted
    model = load(folder, picture_options)

    def right(pictures):
        outputs = model.translate([pair.source for pair in pairs], pictures)
        return sum(output == pair.target for output, pair in zip(outputs, pairs, strict=True))

    assert right([pair.picture for pair in pairs]) >= 18
    assert right(shuffle_pictures([pair.picture for pair in pairs])) == 0


def test_a_listing_without_a_picture_still_translates_even_without_a_resnet(
    painted, picture_options, pictures
):
    [alone] = load(painted[0], {"resnet": "nowhere"}).translate(["New: chair"])
    mixed = load(painted[0], picture_options).translate(["New: chair"] * 2, [None, pictures["blue"]])
    assert alone.startswith("Neu: Stuhl in ")
    assert mixed == [alone, "Neu: Stuhl in blau"]


def test_each_word_has_a_map_of_the_picture_and_a_gate(painted, picture_options, pictures):
    model = load(painted[0], picture_options)
    words = model.explain("New: chair", pictures["red"]).words
    assert [word.text for word in words] == ["Neu", ":", "Stuhl", "in", "rot"]
    for word in words:
        assert np.shape(word.attention.weights) == (14, 14)
        assert np.sum(word.attention.weights) == pytest.approx(1, abs=1e-4)
        assert 0 < word.attention.gate <= 1
    assert not any(word.attention for word in model.explain("New: chair").words)


def test_a_model_refuses_the_features_of_another_resnet(painted, picture_options, pictures, tmp_path):
    config = transformers.ResNetConfig.from_pretrained(picture_options["resnet"])
    transformers.ResNetModel(config).save_pretrained(tmp_path)
    for resnet, message in [
        (tmp_path, "trained with another ResNet"),
        (tmp_path / "x", "There is no ResNet in"),
    ]:
        with pytest.raises(Refusal, match=message):
            load(painted[0], {**picture_options, "resnet": str(resnet)}).translate(
                ["chair"], [pictures["red"]]
            )


def test_nmt_m_refuses_data_without_pictures(tmp_path):
    with pytest.raises(Refusal, match="the training data has none"):
        train("nmt_m", shop()[0], tmp_path)


def test_features_are_computed_once_for_each_content(small_resnet, pictures, tmp_path):
    copy = shutil.copy(pictures["red"], tmp_path / "other name.png")
    said = []
    first = Features({"resnet": str(small_resnet), "feature_cache": str(tmp_path / "cache")}, CPU).files(
        [pictures["red"], None, pictures["blue"]], lambda done, total, message="": said.append(message)
    )
    assert said[-2:] == ["Reading pictures: 0 of 2", "Reading pictures: 1 of 2"]
    written = first[pictures["red"]].stat().st_mtime_ns
    assert Features({"resnet": str(small_resnet), "feature_cache": str(tmp_path / "cache")}, CPU).files(
        [copy]
    ) == {copy: first[pictures["red"]]}
    assert first[pictures["red"]].stat().st_mtime_ns == written
    assert len([path for path in (tmp_path / "cache").rglob("*") if path.is_file()]) == 2


def test_a_file_that_is_no_picture_is_refused_by_name(tmp_path):
    (tmp_path / "broken.jpg").write_text("<html>Not found</html>")
    with pytest.raises(Refusal, match=r"broken\.jpg cannot be read as a picture"):
        pixels(tmp_path / "broken.jpg")


def test_turned_transparent_and_deep_pictures_are_seen_as_people_see_them(tmp_path):
    def seen(picture, **how):
        picture.save(tmp_path / "picture.png", **how)
        return pixels(tmp_path / "picture.png")

    upright, exif = Image.linear_gradient("L").resize((80, 60)), Image.Exif()
    exif[0x0112] = 6
    assert np.array_equal(seen(upright.transpose(Image.Transpose.ROTATE_90), exif=exif), seen(upright))
    assert np.array_equal(seen(Image.fromarray(np.asarray(upright).astype(np.uint16) * 257)), seen(upright))
    assert np.array_equal(seen(Image.new("RGBA", (9, 9))), seen(Image.new("RGB", (9, 9), "white")))


def test_the_model_sees_the_central_square():
    assert seen_box(1024, 512) == Box(288, 32, 736, 480)


def test_a_long_thin_picture_is_read_at_its_centre(tmp_path):
    strip = Image.new("RGB", (60_000, 2), "black")
    strip.paste("white", (29_990, 0, 30_010, 2))
    strip.save(tmp_path / "strip.png")
    assert pixels(tmp_path / "strip.png").min() > 2


def test_shuffling_gives_no_listing_its_own_picture(pictures):
    own = [*pictures.values(), None, pictures["red"]]
    shuffled = shuffle_pictures(own, seed=4)
    assert [a == b for a, b in zip(own, shuffled, strict=True)] == [False] * 4 + [True, False]
    assert shuffled == shuffle_pictures(own, seed=4)
    with pytest.raises(Refusal, match="fewer than two"):
        shuffle_pictures([pictures["red"]] * 2)


def test_features_equal_those_of_transformers_own_processor_and_model(real_features, data, tmp_path):
    picture = Image.open(picture_probe("test", data)[0].picture).convert("RGB").resize((400, 300))
    picture.save(tmp_path / "wide.png")
    [file] = real_features[0].files([tmp_path / "wide.png"]).values()
    inputs = transformers.ConvNextImageProcessorPil.from_pretrained(RESNET)(picture, return_tensors="pt")
    with torch.no_grad():
        maps = transformers.ResNetModel.from_pretrained(RESNET)(
            **inputs, output_hidden_states=True
        ).hidden_states[3]
    expected = torch.nn.functional.normalize(maps[0].flatten(1).T, dim=1)
    torch.testing.assert_close(read_features([file])[0].float(), expected, atol=2e-3, rtol=0)


def test_nmt_m_names_products_in_real_photographs_it_has_not_seen(real_features, data, tmp_path):
    def few(part, count):
        pairs = picture_probe(part, data)
        chosen = set()
        for product in ("sofa", "ohrringe", "schuhe"):
            chosen.update(sorted({pair.picture for pair in pairs if f" {product} " in pair.target})[:count])
        return [pair for pair in pairs if pair.picture in chosen]

    local, test = real_features[1], few("test", 6)
    options = {**TINY, **local, "epochs": 15, "picture_size": 16, "learning_rate": 0.01}
    train("nmt_m", TrainingData(few("train", 10), few("dev", 2)), tmp_path, options)
    model, sources, pictures = load(tmp_path, local), [p.source for p in test], [p.picture for p in test]
    assert len(test) == 18
    assert share_right(model.translate(sources, pictures), test) >= 80
    assert share_right(model.translate(sources, shuffle_pictures(pictures)), test) <= 50
