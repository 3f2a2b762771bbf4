"""The features of the log-linear model, as positions in a vector of values or of weights."""

import numpy as np

FEATURES = {
    "p(f|e)": 0.2,
    "lex(f|e)": 0.2,
    "p(e|f)": 0.2,
    "lex(e|f)": 0.2,
    "previous monotone": 0.3,
    "previous swap": 0.3,
    "previous discontinuous": 0.3,
    "next monotone": 0.3,
    "next swap": 0.3,
    "next discontinuous": 0.3,
    "language model": 0.5,
    "word penalty": -1.0,
    "phrase penalty": 0.2,
    "distortion": 0.3,
}
DEFAULT_WEIGHTS = np.array(list(FEATURES.values())) / sum(map(abs, FEATURES.values()))

# The phrase table has a column for each feature before LANGUAGE_MODEL.
TRANSLATION, PREVIOUS, NEXT = 0, 4, 7
LANGUAGE_MODEL, WORD_PENALTY, PHRASE_PENALTY, DISTORTION = range(10, 14)

# Offsets from PREVIOUS and NEXT.
MONOTONE, SWAP, DISCONTINUOUS = range(3)

MAX_PHRASE = 7
