"""What every kind of translator must do."""

import json
import re

import pytest

from core.errors import Refusal
from tests.loopback_services import SPECIFICATIONS, Service, capitals
from tests.translation.engines.shop import shop
from tests.translation.translators.conftest import start
from translation.engines.training import train
from translation.translators import KINDS, get_kind
from translation.translators.base import Source, TranslatorSetup
from translation.translators.connection import OpenConnection
from translation.translators.dispatch import Dispatch

T5 = "google-t5/t5-small"


@pytest.fixture(scope="module", params=KINDS)
def opened(request, tmp_path_factory):
    """The kind, a translator of it, and a check that an output is the translation of "chair" or "bag"."""
    kind = get_kind(request.param)
    if kind.name in SPECIFICATIONS:
        with Service(kind.name) as service:
            yield kind, start(service.connection), {word: capitals(word) for word in ("chair", "bag")}
        return
    if kind.name == "trained":
        model = tmp_path_factory.mktemp("trained")
        train("pbsmt", shop()[0], model / "model")
        name = str(model / "model")
    elif kind.installed:
        name = T5
    else:
        pytest.skip("the neural extra is not installed")
    yield kind, start(OpenConnection(kind.name), model=name), {"chair": "Stuhl", "bag": "Tasche"}


def translated(opened, sources):
    kind, translator, _ = opened
    found = {}

    def keep(keys, answers):
        found.update(zip(keys, answers.each, strict=True))
        assert answers.usage.get("requests", 0) == kind.is_service

    Dispatch(kind, translator, keep, lambda: None).run(enumerate(sources))
    assert not any(answer.problem for answer in found.values())
    return [found[number].text for number in range(len(sources))]


def test_each_source_gets_its_own_translation_whatever_else_is_asked(opened):
    sources = [Source("The red chair"), Source("The blue bag"), Source("The red chair")]
    first, second, third = translated(opened, sources)
    assert opened[2]["chair"] in first and opened[2]["bag"] in second
    assert [first] == [third] == translated(opened, sources[:1])


def test_html_keeps_its_tags_and_attributes(opened):
    html = '<p class="a>b">The red chair</p>\n<ul><li>The blue bag</li></ul><img src="chair.png">'
    output, plain = translated(opened, [Source(html, is_html=True), Source("The red chair")])
    assert re.findall("<[^>]*>", output) == re.findall("<[^>]*>", html)
    assert all(word in output for word in opened[2].values())
    assert "<" not in plain


def test_plain_text_keeps_its_lines_and_gains_no_entities(opened):
    [output] = translated(opened, [Source("The red chair\nThe man's table & 5")])
    assert len(output.splitlines()) == 2
    assert not re.search(r"&#?\w+;", output)


@pytest.mark.parametrize("name", KINDS)
def test_an_unknown_option_is_refused_by_name(name):
    with pytest.raises(Refusal, match="no option 'colour'"):
        get_kind(name).settings({"colour": "red"})


@pytest.mark.parametrize("name", [name for name in KINDS if get_kind(name).requires])
def test_a_missing_library_names_its_extra(name, monkeypatch):
    monkeypatch.setattr("translation.translators.base.find_spec", lambda module: None)
    with pytest.raises(Refusal, match=r"pip install 'evalsite\[(services|neural)\]'"):
        start(OpenConnection(name, "http://127.0.0.1:1", "key"))


@pytest.mark.parametrize("opened", ["hub"], indirect=True)
def test_a_hub_model_writes_what_transformers_writes_directly(opened):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    texts = [
        "Red chair",
        "This oak table has four legs, two drawers and a glass top, and it seats six people easily.",
    ]
    tokenizer, model = AutoTokenizer.from_pretrained(T5), AutoModelForSeq2SeqLM.from_pretrained(T5)
    inputs = (tokenizer(f"translate English to German: {text}", return_tensors="pt") for text in texts)
    rows = [model.generate(**one, max_new_tokens=100)[0] for one in inputs]
    assert len(rows[1]) > 21, "longer than transformers' default limit"
    assert translated(opened, list(map(Source, texts))) == tokenizer.batch_decode(
        rows, skip_special_tokens=True
    )


@pytest.mark.parametrize("opened", ["hub"], indirect=True)
def test_a_hub_model_cuts_nothing_silently(opened, monkeypatch):
    translator = opened[1]
    monkeypatch.setattr("translation.translators.hub_model.MOST_TOKENS", 16)
    texts = ["The chair is red. The table is blue. It is new.", "red " * 20]
    split, too_long = translator.translate(list(map(Source, texts))).each
    assert split.text.count(".") == 3
    monkeypatch.setitem(translator.options, "max_length", 3)
    [cut_off] = translator.translate([Source("The chair is red.")]).each
    assert (too_long.text, cut_off.text) == ("", "")
    assert "longer" in too_long.problem and "cut off" in cut_off.problem


@pytest.mark.parametrize("opened", ["hub"], indirect=True)
def test_a_hub_model_refuses_a_language_that_it_lacks_and_a_path(opened):
    with pytest.raises(Refusal, match="does not translate English into Japanese"):
        start(OpenConnection("hub"), "en", "ja", T5)
    with pytest.raises(Refusal, match="no name of a model"):
        start(OpenConnection("hub"), model="../models/ours")


@pytest.mark.parametrize(
    ("tag", "codes", "code"),
    [
        ("de-AT", ["en", "de"], "de"),
        ("de", ["en_XX", "de_DE"], "de_DE"),
        ("de", ["<s>", "dan_Latn", "deu_Latn"], "deu_Latn"),
        ("zh-TW", ["zho_Hans", "zho_Hant"], "zho_Hant"),
        ("ar", ["arb_Latn", "arb_Arab"], "arb_Arab"),
        ("ace", ["ace_Arab", "ace_Latn"], "ace_Latn"),
        ("fi", ["fil_Latn"], None),
    ],
)
def test_a_multilingual_model_gets_its_own_code(tag, codes, code):
    assert pytest.importorskip("translation.translators.hub_model").language_token(tag, codes) == code


@pytest.mark.parametrize("opened", ["hub"], indirect=True)
@pytest.mark.parametrize("family", ["Marian", "M2M100"])
def test_other_families_of_hub_models_are_told_their_languages(opened, family, tmp_path):
    """With random weights, and T5's subwords."""
    import transformers
    from huggingface_hub import hf_hub_download

    from translation.translators.hub_model import HubModel

    subwords, vocabulary = hf_hub_download(T5, "spiece.model"), tmp_path / "words.json"
    vocabulary.write_text(json.dumps({"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "▁chair": 4}))
    if family == "Marian":
        tokenizer = transformers.MarianTokenizer(
            subwords, subwords, vocabulary, source_lang="en", target_lang="de"
        )
        network = transformers.MarianMTModel
    else:
        tokenizer, network = (
            transformers.M2M100Tokenizer(vocabulary, subwords),
            transformers.M2M100ForConditionalGeneration,
        )
    sizes = {
        f"{side}_{name}": 1
        for side in ("encoder", "decoder")
        for name in ("layers", "attention_heads", "ffn_dim")
    }
    ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    network(network.config_class(vocab_size=200, d_model=8, **sizes, **ids)).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)

    def load(target):
        return HubModel(
            tmp_path, TranslatorSetup("m", "en", target, get_kind("hub").settings({}), OpenConnection("hub"))
        )

    model = load("de-AT")
    model.options["max_length"] = 4
    assert len(model.translate([Source("chair")]).each) == 1
    assert model.options.get("forced_bos_token_id") == (
        tokenizer.get_lang_id("de") if family == "M2M100" else None
    )
    with pytest.raises(Refusal, match="does not translate English into Esperanto"):
        load("eo")
