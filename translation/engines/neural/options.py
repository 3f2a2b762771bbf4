"""The neural engines' presets and options. Importing this needs no torch."""

from functools import partial

from translation.engines.description import Option, OptionValues

REQUIRES = ("torch", "sentencepiece")
INSTALL_HINT = "Run pip install 'evalsite[neural]', or start Evalsite with ./run and without --light."
RESNET = "microsoft/resnet-50"
MOST_DEFAULT_THREADS = 8

PRESETS = ("tiny", "cpu", "paper")
# Stored checkpoints are named by a digest of these values, in this order.
BY_PRESET: dict[str, dict[str, float]] = {
    "embedding_size": {"tiny": 64, "cpu": 128, "paper": 620},
    "hidden_size": {"tiny": 64, "cpu": 256, "paper": 1024},
    "picture_size": {"tiny": 16, "cpu": 64, "paper": 1024},
    "subwords": {"tiny": 6000, "cpu": 6000, "paper": 10000},
    "dropout": {"tiny": 0.1, "cpu": 0.2, "paper": 0.4},
    "batch_size": {"tiny": 32, "cpu": 64, "paper": 80},
    "learning_rate": {"tiny": 0.008, "cpu": 0.002, "paper": 0.0005},
    "epochs": {"tiny": 10, "cpu": 9, "paper": 30},
    "patience": {"tiny": 4, "cpu": 4, "paper": 10},
}


def recipe_of(settings: OptionValues) -> OptionValues:
    """The options that a preset decides, each as it was chosen or else as the preset has it."""
    preset = {name: values[settings["preset"]] for name, values in BY_PRESET.items()}
    return preset | {name: settings[name] for name in preset if settings.get(name) is not None}


def _from_preset(name: str, label: str, help: str, minimum: float, maximum: float) -> Option:
    values = ", ".join(f"{preset} {value}" for preset, value in BY_PRESET[name].items())
    kind = type(BY_PRESET[name]["cpu"])
    return Option(name, label, kind, None, f"{help} By preset: {values}.", minimum=minimum, maximum=maximum)


# A model may translate on another machine than it was trained on.
_local = partial(Option, translating=True, local=True)

TEXT_OPTIONS = (
    Option(
        "preset",
        "Preset",
        str,
        "cpu",
        "tiny is the quickest, for a first try; cpu is better, and needs no GPU; paper needs one.",
        choices=PRESETS,
    ),
    _from_preset(
        "epochs",
        "Epochs",
        "The most passes over the training data. Left empty, a small corpus gets more than the preset's.",
        1,
        1000,
    ),
    _from_preset("patience", "Patience", "Stop after this many dev checks without a gain.", 1, 1000),
    _from_preset("batch_size", "Batch size", "Pairs in one update. Lower it if memory runs out.", 1, 4096),
    _from_preset("learning_rate", "Learning rate", "Adam's highest learning rate.", 0.000001, 0.1),
    _from_preset("dropout", "Dropout", "The share of units dropped in training.", 0, 0.9),
    _from_preset("embedding_size", "Embedding size", "The width of a subword's vector.", 8, 2048),
    _from_preset("hidden_size", "Hidden size", "The width of each GRU.", 8, 4096),
    _from_preset("subwords", "Subwords", "The most subwords, for both languages together.", 100, 64000),
    Option(
        "beam", "Beam", int, 5, "Translations kept at each step.", minimum=1, maximum=50, translating=True
    ),
    Option(
        "precision",
        "Precision",
        str,
        "auto",
        "auto trains in mixed precision on a GPU, and on a CPU with bfloat16 instructions.",
        choices=("auto", "mixed", "full"),
    ),
    _local(
        "device",
        "Device",
        str,
        "auto",
        "auto is CUDA if there is a GPU, else the CPU.",
        choices=("auto", "cpu", "cuda"),
    ),
    _local(
        "threads",
        "Threads",
        int,
        None,
        f"CPU threads. By default OMP_NUM_THREADS, or else all cores but one, up to {MOST_DEFAULT_THREADS}.",
        minimum=1,
        maximum=256,
    ),
)

PICTURE_OPTIONS = (
    _from_preset("picture_size", "Picture size", "The channels kept of each picture region.", 8, 1024),
    _local(
        "resnet",
        "ResNet-50",
        str,
        None,
        f"A folder with ResNet-50. By default EVALSITE_RESNET, or else {RESNET} is downloaded.",
    ),
    _local(
        "feature_cache",
        "Feature cache",
        str,
        None,
        "A folder for picture features. By default EVALSITE_FEATURE_CACHE, or else the user's cache folder.",
    ),
)
