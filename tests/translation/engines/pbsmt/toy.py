"""A generated language pair with ambiguous words and reordering, and short ways to train on it."""

import gzip
import random
from itertools import chain

from translation.engines.base import Corpus, Monitor, Sentence, TrainingExample
from translation.engines.pbsmt import ENGINE
from translation.engines.pbsmt.backend import Stages, estimate
from translation.engines.pbsmt.vocabulary import Vocabulary


def toy_examples(count, seed=0):
    """Adjectives mostly follow their noun in the target, and agree with it, as the article does."""
    chance = random.Random(seed)

    def noun_phrase():
        noun, adjective = chance.randrange(12), chance.randrange(6)
        article, words = f"THE{noun % 2}", [f"N{noun}"]
        if chance.random() < 0.3:
            return ["the", f"n{noun}"], [article, *words]
        words.insert(chance.random() < 0.9, f"A{adjective}{noun % 2}")
        return ["the", f"a{adjective}", f"n{noun}"], [article, *words]

    def example():
        (subject_f, subject_e), (object_f, object_e) = noun_phrase(), noun_phrase()
        verb = chance.randrange(5)
        particle = ["UP"] if verb < 2 else []
        target = (*subject_e, f"V{verb}", *particle, *object_e)
        return TrainingExample(Sentence((*subject_f, f"v{verb}", *object_f)), target)

    return [example() for _ in range(count)]


def examples(*pairs):
    return [
        TrainingExample(Sentence(tuple(source.split())), tuple(target.split())) for source, target in pairs
    ]


def untuned(train, work, monolingual=()):
    return estimate(Corpus(train, [], monolingual, 1), ENGINE.settings({}), Stages(work, Monitor()))


def encoded(sentences):
    vocabulary = Vocabulary(chain(*sentences))
    return vocabulary, vocabulary.encode(sentences)


def multi30k(data, part, language):
    with gzip.open(
        data / f"parallel/multi30k/tok/{part}.lc.norm.tok.{language}.gz", "rt", encoding="utf-8"
    ) as file:
        return [tuple(line.split()) for line in file]
