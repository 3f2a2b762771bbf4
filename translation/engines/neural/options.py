"""The neural engines' presets and options. Importing this needs no torch."""

from dataclasses import dataclass, fields, replace

from translation.engines.description import Option, Settings

REQUIRES = ("torch", "sentencepiece")
INSTALL_HINT = "Run pip install 'evalsite[neural]', or start Evalsite with ./run and without --light."
RESNET = "microsoft/resnet-50"
MOST_DEFAULT_THREADS = 8


@dataclass(frozen=True)
class Recipe:
    embedding_size: int
    hidden_size: int
    picture_size: int  # picture features are projected to this many channels
    subwords: int
    dropout: float
    batch_size: int
    learning_rate: float
    epochs: int
    patience: int


PRESETS = {
    "cpu": Recipe(
        embedding_size=128,
        hidden_size=256,
        picture_size=64,
        subwords=6000,
        dropout=0.2,
        batch_size=64,
        learning_rate=0.002,
        epochs=9,
        patience=4,
    ),
    "paper": Recipe(
        embedding_size=620,
        hidden_size=1024,
        picture_size=1024,
        subwords=10000,
        dropout=0.4,
        batch_size=80,
        learning_rate=0.0005,
        epochs=30,
        patience=10,
    ),
}


def recipe_of(settings: Settings) -> Recipe:
    chosen = {field.name: settings.get(field.name) for field in fields(Recipe)}
    return replace(PRESETS[settings["preset"]], **{k: v for k, v in chosen.items() if v is not None})


def _from_preset(name: str, label: str, help: str, minimum: float, maximum: float) -> Option:
    values = ", ".join(f"{preset} {getattr(recipe, name)}" for preset, recipe in PRESETS.items())
    kind = type(getattr(PRESETS["cpu"], name))
    return Option(name, label, kind, None, f"{help} By preset: {values}.", minimum=minimum, maximum=maximum)


TEXT_OPTIONS = (
    Option(
        "preset",
        "Preset",
        str,
        "cpu",
        "cpu is a small model that trains in minutes; paper is the paper's size and needs a GPU.",
        choices=tuple(PRESETS),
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
    Option(
        "device",
        "Device",
        str,
        "auto",
        "auto is CUDA if there is a GPU, else the CPU.",
        choices=("auto", "cpu", "cuda"),
        translating=True,
        local=True,
    ),
    Option(
        "threads",
        "Threads",
        int,
        None,
        f"CPU threads. By default OMP_NUM_THREADS, or else all cores but one, up to {MOST_DEFAULT_THREADS}.",
        minimum=1,
        maximum=256,
        translating=True,
        local=True,
    ),
)

PICTURE_OPTIONS = (
    _from_preset("picture_size", "Picture size", "The channels kept of each picture region.", 8, 1024),
    Option(
        "resnet",
        "ResNet-50",
        str,
        None,
        f"A folder with ResNet-50. By default EVALSITE_RESNET, or else {RESNET} is downloaded.",
        translating=True,
        local=True,
    ),
    Option(
        "feature_cache",
        "Feature cache",
        str,
        None,
        "A folder for picture features. By default EVALSITE_FEATURE_CACHE, or else the user's cache folder.",
        translating=True,
        local=True,
    ),
)
