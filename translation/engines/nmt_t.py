from translation.engines.description import Engine
from translation.engines.neural.options import INSTALL_HINT, REQUIRES, TEXT_OPTIONS

ENGINE = Engine(
    name="nmt_t",
    label="NMT_t",
    summary="A neural system that reads the text only.",
    system_type="NMT",
    backend="translation.engines.neural.backend",
    queue="gpu",
    options=TEXT_OPTIONS,
    requires=REQUIRES,
    install_hint=INSTALL_HINT,
)
