from translation.engines.description import Engine
from translation.engines.neural.options import INSTALL_HINT, PICTURE_OPTIONS, REQUIRES, TEXT_OPTIONS

ENGINE = Engine(
    name="nmt_m",
    label="NMT_m",
    summary="A neural system that attends to the text and to the picture.",
    system_type="NMT",
    backend="translation.engines.neural.backend",
    queue="gpu",
    options=TEXT_OPTIONS + PICTURE_OPTIONS,
    uses_pictures=True,
    requires=(*REQUIRES, "transformers"),
    install_hint=INSTALL_HINT,
)
