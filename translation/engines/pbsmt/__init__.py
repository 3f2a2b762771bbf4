"""Phrase-based statistical translation in the manner of Moses. This module does not import numba."""

from core.wording import counted
from translation.engines.description import Engine, Option, OptionValues

USUAL_ORDER, MIN_ORDER, MAX_ORDER = 5, 2, 7  # of the language model
SMALL_DEV = 50  # MERT overfits a dev set this small
SMALL_DEV_ADVICE = (
    f"Tuning PBSMT on {SMALL_DEV} dev pairs or fewer costs quality. "
    "Give it several hundred, or set its tuning rounds to 0."
)


def _dev_warning(settings: OptionValues, pairs: int) -> str:
    if settings["tuning_rounds"] and 0 < pairs <= SMALL_DEV:
        return f"The dev data has only {counted(pairs, 'pair')}. {SMALL_DEV_ADVICE}"
    return ""


ENGINE = Engine(
    name="pbsmt",
    label="PBSMT",
    summary="Phrase-based statistical translation. It trains in minutes on a CPU and needs little data.",
    system_type="SMT",
    backend="translation.engines.pbsmt.backend",
    queue="long",
    uses_monolingual=True,
    dev_warning=_dev_warning,
    options=(
        Option(
            "order",
            "Language model order",
            int,
            USUAL_ORDER,
            "The longest run of words that the language model counts.",
            minimum=MIN_ORDER,
            maximum=MAX_ORDER,
        ),
        Option(
            "tuning_rounds",
            "Tuning rounds",
            int,
            12,
            "At most this many rounds of MERT on the dev set. 0 keeps the default weights.",
            minimum=0,
            maximum=50,
        ),
        Option(
            "stack_size",
            "Stack size",
            int,
            20,
            "Partial translations kept for each number of translated words. More is slower.",
            minimum=1,
            maximum=1000,
            translating=True,
        ),
        Option(
            "distortion_limit",
            "Distortion limit",
            int,
            6,
            "The longest jump between phrases, in source words. 0 keeps the source's order.",
            minimum=0,
            maximum=30,
            translating=True,
        ),
    ),
)
