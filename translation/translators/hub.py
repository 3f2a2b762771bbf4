"""A translation model from the Hugging Face Hub, run on this machine."""

import re
from pathlib import Path

from core.errors import Refusal
from core.progress import Progress
from translation.engines.description import Option
from translation.engines.neural.downloads import download
from translation.engines.neural.options import INSTALL_HINT
from translation.translators.base import Kind, OpenTranslator, TranslatorSetup
from translation.translators.serbian import in_the_right_script

_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.A)
_SETTINGS = re.compile(r"[^/]+\.(json|model|spm)|(merges|vocab)\.txt")
_WEIGHTS = (re.compile(r"model(-\d+-of-\d+)?\.safetensors"), re.compile(r"pytorch_model(-\d+-of-\d+)?\.bin"))


def _open(setup: TranslatorSetup) -> OpenTranslator:
    if not _NAME.fullmatch(setup.model):
        raise Refusal(f"{setup.model} is no name of a model on the Hub. {KIND.model_help}")
    folder = _fetched(setup.model, setup.progress)
    from translation.translators.hub_model import HubModel

    return in_the_right_script(HubModel(folder, setup), setup)


def _fetched(repository: str, progress: Progress) -> Path:
    """Never by `from_pretrained(name)`, which would take a folder of that name on the server first."""
    from huggingface_hub import list_repo_files, snapshot_download

    try:
        names = list_repo_files(repository)
    except Exception as error:  # the hub passes on its HTTP client's errors, which share no base
        try:
            return Path(snapshot_download(repository, local_files_only=True, allow_patterns="config.json"))
        except (OSError, ValueError):
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"the Hub answered {status}. Check its name" if status else "the Hub cannot be reached"
            raise Refusal(f"{repository} could not be downloaded: {cause}.") from None
    for pattern in _WEIGHTS:
        if weights := list(filter(pattern.fullmatch, names)):
            return download(repository, [*filter(_SETTINGS.fullmatch, names), *weights], progress)
    raise Refusal(f"{repository} has no weights that transformers can read. Choose another model.")


KIND = Kind(
    name="hub",
    label="Hugging Face model",
    summary="Such as OPUS-MT, run by this site's workers.",
    system_type="NMT",
    open=_open,
    model_help="Such as Helsinki-NLP/opus-mt-en-de or google-t5/t5-small.",
    options=(
        Option("beams", "Beams", int, None, "Left empty, the model's own number.", minimum=1, maximum=16),
        Option(
            "prefix",
            "Prefix",
            str,
            None,
            "Put before each text, such as >>deu<< for a Marian model of many languages. T5 gets its own.",
        ),
    ),
    most_texts=16,
    most_characters=2_000,
    queue="gpu",
    requires=("torch", "transformers", "sentencepiece"),
    install_hint=INSTALL_HINT,
)
