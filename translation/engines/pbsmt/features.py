"""The features of the log-linear model, as positions in a vector of values or of weights."""

import numpy as np

# With the weights that tuning starts from.
FEATURES = {
    "p(f|e)": 0.08,
    "lex(f|e)": 0.04,
    "p(e|f)": 0.06,
    "lex(e|f)": 0.02,
    "previous monotone": 0.07,
    "previous swap": 0.05,
    "previous discontinuous": 0.07,
    "next monotone": 0.05,
    "next swap": 0.04,
    "next discontinuous": 0.05,
    "language model": 0.09,
    "class language model": 0.03,
    "distortion": 0.07,
    "word penalty": -0.2,
    "phrase penalty": 0.06,
}
DEFAULT_WEIGHTS = np.array(list(FEATURES.values())) / sum(map(abs, FEATURES.values()))

# The phrase table has a column for each feature before LANGUAGE_MODEL.
TRANSLATION, PREVIOUS, NEXT = 0, 4, 7
LANGUAGE_MODEL, CLASS_MODEL, DISTORTION, WORD_PENALTY, PHRASE_PENALTY = range(10, 15)

# Only the penalties may have negative weights. One on a probability would only overfit the dev set.
LEAST_WEIGHTS = np.where(np.arange(len(FEATURES)) < WORD_PENALTY, 0, -np.inf)

# Offsets from PREVIOUS and NEXT.
MONOTONE, SWAP, DISCONTINUOUS = range(3)

MAX_PHRASE = 7
