"""The two language models that judge a translation: one of words, one of their classes."""

from typing import NamedTuple

import numpy as np

from core.progress import Progress, silent
from translation.engines.pbsmt.classes import FIRST_CLASS, cluster
from translation.engines.pbsmt.compiled import helper
from translation.engines.pbsmt.language_model import LanguageModel, train_language_model
from translation.engines.pbsmt.vocabulary import UNKNOWN, Text

CLASSES = 150
CLASS_ORDER = 6


class Fluency(NamedTuple):
    words: LanguageModel
    classes: LanguageModel
    class_of: np.ndarray  # int32; for each target word


def train_fluency(text: Text, vocabulary_size: int, order: int, progress: Progress = silent) -> Fluency:
    class_of = cluster(text, vocabulary_size, CLASSES, progress)
    return Fluency(
        train_language_model(text, vocabulary_size, order),
        train_language_model(text._replace(words=class_of[text.words]), FIRST_CLASS + CLASSES, CLASS_ORDER),
        class_of,
    )


@helper
def word_class(fluency: Fluency, word: int) -> int:
    return fluency.class_of[word if word < len(fluency.class_of) else UNKNOWN]
