# ruff: noqa: E402
import itertools
import math
import signal
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest

torch = pytest.importorskip("torch", reason="the neural extra is not installed")

from torch.nn.functional import cross_entropy, linear

from core.errors import Refusal
from tests.paths import ROOT
from tests.translation.engines.shop import TINY, shop
from translation.engines.base import Monitor, Pair, Sentence, TrainingData, TrainingExample
from translation.engines.experiments import reverse
from translation.engines.files import read_json
from translation.engines.folder import read_record
from translation.engines.models import load
from translation.engines.neural.devices import explaining_memory
from translation.engines.neural.loss import CPU_ROWS, LABEL_SMOOTHING, SmoothedLoss
from translation.engines.neural.network import AttentionLayer, Memory, Network, Shape, Sources, _gru
from translation.engines.neural.options import BY_PRESET
from translation.engines.neural.schedule import Schedule
from translation.engines.neural.search import beam_search
from translation.engines.neural.subwords import END, KEEP, PAD, START, Subwords
from translation.engines.nmt_t import ENGINE
from translation.engines.training import train

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def network(target_vocabulary=9, picture_size=0, seed=0):
    torch.manual_seed(seed)
    return Network(Shape(12, target_vocabulary, 8, 6, picture_size)).eval()


def right(model, pairs):
    outputs = model.translate([pair.source for pair in pairs], [pair.picture for pair in pairs])
    return sum(output == pair.target for output, pair in zip(outputs, pairs, strict=True))


def test_the_loss_and_its_gradient_equal_torchs_cross_entropy():
    torch.manual_seed(0)
    rows = CPU_ROWS + 37
    inputs = [torch.randn(shape, requires_grad=True) for shape in ((rows, 5), (11, 5), 11)]
    expected = torch.randint(11, (rows,))
    ours = SmoothedLoss.apply(*inputs, expected)
    theirs = cross_entropy(linear(*inputs), expected, label_smoothing=LABEL_SMOOTHING)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(3 * ours, inputs), torch.autograd.grad(3 * theirs, inputs))


def test_the_gru_cell_equals_torchs():
    torch.manual_seed(0)
    cell, inputs, state = torch.nn.GRUCell(4, 5), torch.randn(3, 4), torch.randn(3, 5)
    ours = _gru(inputs @ cell.weight_ih.T + cell.bias_ih, state @ cell.weight_hh.T + cell.bias_hh, state)
    torch.testing.assert_close(ours, cell(inputs, state))


def test_attention_follows_bahdanaus_formula():
    torch.manual_seed(0)
    attention, query, values = AttentionLayer(4, 5, 3), torch.randn(1, 1, 4), torch.randn(1, 6, 5)
    context, weights = attention(query, Memory(values, attention.key(values), None))
    expected = attention.energy((attention.query(query) + attention.key(values)).tanh()).flatten().softmax(0)
    torch.testing.assert_close(weights.flatten(), expected)
    torch.testing.assert_close(context.flatten(), expected @ values[0])


def test_padding_and_a_neighbours_picture_do_not_change_a_sentence():
    net, previous, real = (
        network(picture_size=4),
        torch.tensor([[START, 6]] * 2),
        torch.ones(2, 2, dtype=bool),
    )
    ids = torch.tensor([[5, 6, END, PAD, PAD], [7, 8, 9, 10, END]])
    batch = net(Sources(ids, torch.rand(2, 196, 1024), torch.tensor([False, True])), previous, real)
    torch.testing.assert_close(batch[:2], net(Sources(ids[:1, :3]), previous[:1], real[:1]))


def test_every_weight_of_nmt_m_gets_a_gradient():
    net = network(picture_size=4)
    sources = Sources(torch.tensor([[5, 6, END]]), torch.randn(1, 196, 1024), torch.tensor([True]))
    read_out = net(sources, torch.tensor([[START, 6]]), torch.ones(1, 2, dtype=bool))
    net.loss(read_out, torch.tensor([6, END])).backward()
    assert [name for name, weight in net.named_parameters() if not weight.grad.any()] == []


@pytest.mark.parametrize("seed", range(3))
def test_a_beam_wide_enough_finds_what_exhaustive_search_finds(seed):
    net, ids = network(target_vocabulary=7, seed=seed), torch.tensor([[END]])
    # Two words, and the length limit of six that a source of one subword has.
    candidates = [list(words) for length in range(1, 7) for words in itertools.product([5, 6], repeat=length)]
    targets = torch.tensor([[START, *words, END] + [PAD] * (6 - len(words)) for words in candidates])
    with torch.no_grad():
        net.target_embedding.weight *= 6  # so that the choices depend on the history
        logits = net.logits(net(Sources(ids.expand(len(targets), 1)), targets[:, :-1], targets[:, 1:] >= 0))
    real = targets[:, 1:] != PAD
    scores = logits.log_softmax(-1).gather(1, targets[:, 1:].reshape(-1, 1)).view(real.shape)
    assert beam_search(net, Sources(ids), beam=130) == [
        candidates[((scores * real).sum(1) / real.sum(1)).argmax()]
    ]


def test_neighbouring_kept_words_are_one_symbol_on_both_sides():
    example = TrainingExample(
        Sentence(("drill", "gsr", "12v", "new"), frozenset({1, 2})), ("gsr", "12v", "bohrer", "neu")
    )
    subwords = Subwords.learn([example], 100)
    source, target = subwords.training_pair(example, Random(0))
    assert source.count(KEEP) == 1
    assert [word for word, _ in subwords.words(target[:-1])] == [None, "bohrer", "neu"]


def test_each_epoch_has_every_pair_once_and_a_resumed_schedule_goes_on_alike():
    settings = ENGINE.settings({"batch_size": 4, "epochs": 3})
    schedule = Schedule([(i % 5, i % 7) for i in range(150)], settings, seed=3)
    batches = list(schedule.batches(0))
    assert sorted(i for batch in batches[38:76] for i in batch) == list(range(150))
    assert batches[:38] != batches[38:76]
    assert list(schedule.batches(50)) == batches[50:]
    assert Schedule([(1, 1)] * 20, ENGINE.settings({}), seed=3).steps == 1200


def test_training_stops_early_once_dev_bleu_stops_rising(tmp_path):
    points = []
    data = TrainingData([Pair("chair", "Stuhl")], dev=[Pair("table", "Tisch")])  # no output can score
    options = {**TINY, "epochs": 1000, "patience": 1}
    train("nmt_t", data, tmp_path, options, monitor=Monitor(point=points.append))
    assert [point.step for point in points if point.dev_bleu is not None] == [100, 200]
    assert all(math.isfinite(point.loss) and point.seconds_left > 0 for point in points)


def test_training_that_is_killed_resumes_to_the_very_weights_of_an_unbroken_run(tmp_path):
    options = {**TINY, "epochs": 4, "dropout": 0.2, "device": "cpu", "threads": 1}
    code = f"""
import os, sys
from pathlib import Path
from tests.translation.engines.shop import shop
from translation.engines.base import Monitor
from translation.engines.training import train
def kill(done, total, message=""):
    if message.startswith("Training") and done == 25:
        os.kill(os.getpid(), 9)
train("nmt_t", shop()[0], Path(sys.argv[1]), {options}, monitor=Monitor(kill))
"""
    assert (
        subprocess.run([sys.executable, "-c", code, tmp_path / "killed"], cwd=ROOT).returncode
        == -signal.SIGKILL
    )
    points = []
    train("nmt_t", shop()[0], tmp_path / "killed", options, monitor=Monitor(point=points.append))
    assert [point.step for point in points] == [30, 40]
    assert not (tmp_path / "killed" / "checkpoints").exists()

    unbroken = train("nmt_t", shop()[0], tmp_path / "unbroken", options)
    assert read_record(tmp_path / "killed").files == unbroken.files


def test_a_checkpoint_of_another_preset_is_not_resumed(tmp_path, monkeypatch):
    def cancel():
        raise InterruptedError

    data, points = shop()[0], []
    options = {**TINY, "epochs": 1, "embedding_size": None}
    with pytest.raises(InterruptedError):
        train("nmt_t", data, tmp_path, options, monitor=Monitor(checkpoint=cancel))
    monkeypatch.setitem(BY_PRESET["embedding_size"], "cpu", 16)
    train("nmt_t", data, tmp_path, options, monitor=Monitor(point=points.append))
    assert points[0].step == 3
    assert read_json(tmp_path / "network.json")["shape"]["embedding_size"] == 16


def test_another_seed_neither_resumes_a_checkpoint_nor_gives_the_same_weights(tmp_path):
    def cancel():
        raise InterruptedError

    data, options, points = shop()[0], {**TINY, "epochs": 1}, []
    with pytest.raises(InterruptedError):
        train("nmt_t", data, tmp_path, options, monitor=Monitor(checkpoint=cancel))
    second = train("nmt_t", replace(data, seed=2), tmp_path, options, monitor=Monitor(point=points.append))
    assert points[0].step == 3
    assert (
        train("nmt_t", data, tmp_path, options).files["weights.safetensors"]
        != second.files["weights.safetensors"]
    )


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_running_out_of_memory_says_what_to_lower(device):
    with pytest.raises(Refusal, match=r"ran out of memory\. Lower it\."), explaining_memory("Lower it."):
        torch.empty(2**60, dtype=torch.uint8, device=device)
    with pytest.raises(RuntimeError, match="size"), explaining_memory("Lower it."):
        torch.ones(2, device=device) @ torch.ones(3, device=device)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_gpu_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(Refusal, match="finds no GPU"):
        train("nmt_t", shop()[0], tmp_path, {"device": "cuda"})


def test_mixed_precision_on_a_cpu_gives_nearly_the_loss_of_full_precision(
    tmp_path, pictures, picture_options
):
    data, losses = shop(pictures)[0], {}
    for precision in ("mixed", "full"):
        options, points = (
            {**TINY, **picture_options, "epochs": 1, "precision": precision, "device": "cpu"},
            [],
        )
        small = replace(data, pairs=data.pairs[:48], dev=data.dev[:1])
        train("nmt_m", small, tmp_path / precision, options, monitor=Monitor(point=points.append))
        losses[precision] = [point.loss for point in points]
    assert losses["mixed"] != losses["full"]
    assert losses["mixed"] == pytest.approx(losses["full"], rel=0.03)


@needs_gpu
@pytest.mark.parametrize("engine", ["nmt_t", "nmt_m"])
def test_a_gpu_trains_in_mixed_precision_resumes_and_makes_a_model_that_a_cpu_reads(
    engine, tmp_path, pictures, picture_options
):
    def cancel():
        raise InterruptedError

    data, held_out = shop(pictures)
    local = picture_options if engine == "nmt_m" else {}
    options = {**TINY, **local, "epochs": 20, "precision": "auto"}
    with pytest.raises(InterruptedError):
        train(engine, data, tmp_path, options, monitor=Monitor(checkpoint=cancel))
    train(engine, data, tmp_path, options)
    made = read_json(tmp_path / "network.json")
    assert made["device"] == "cuda" and made["precision"] in ("bfloat16", "float16")
    assert right(load(tmp_path, local), held_out) >= 18
    assert right(load(tmp_path, {**local, "device": "cpu"}), held_out) >= 18


def test_back_translation_makes_synthetic_pairs_that_train_but_never_tune(tmp_path, pictures):
    data, held_out = shop(pictures)
    train("nmt_t", reverse(data), tmp_path / "reverse", {**TINY, "epochs": 10})
    sources = load(tmp_path / "reverse").translate([pair.target for pair in held_out])
    synthetic = [replace(pair, source=s, synthetic=True) for pair, s in zip(held_out, sources, strict=True)]
    assert (
        sum(made == replace(real, synthetic=True) for made, real in zip(synthetic, held_out, strict=True))
        >= 18
    )

    more = TrainingData([*data.pairs, *synthetic], [*data.dev, *synthetic])
    record = train("nmt_t", more, tmp_path / "forward", {**TINY, "epochs": 1})
    assert (record.pairs, record.synthetic_pairs, record.dev_pairs) == (170, 20, 10)
    assert len(reverse(more).pairs) == 150
