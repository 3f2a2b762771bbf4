"""Comparing corpora over one vocabulary. The texts are model-written."""

import math
from collections import Counter, defaultdict
from random import Random

import pytest
from django.urls import reverse

from tests.training.helpers import finished, monolingual_set
from training.experiments.corpus_comparison import start_corpus_study


def kneser_ney_perplexity(training, test, order, words):
    """From the definition (Chen and Goodman 1998), with dictionaries. Below unigrams, all words are alike."""
    raw = Counter(
        padded[start : start + n]
        for padded in (("<s>", *line.split(), "</s>") for line in training)
        for n in range(1, order + 1)
        for start in range(len(padded) - n + 1)
    )
    del raw["<s>",]
    to_the_left = Counter(gram[1:] for gram in raw)
    counts = {g: raw[g] if len(g) == order or g[0] == "<s>" else to_the_left[g] for g in raw}
    discounts, following = {}, defaultdict(dict)
    for n in range(1, order + 1):
        t = Counter(count for gram, count in counts.items() if len(gram) == n)
        usable = all(t[k] for k in (1, 2, 3, 4))
        found = [k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k] for k in (1, 2, 3) if usable]
        discounts[n] = [0, *found] if usable and min(found) > 0 else [0, 0.5, 1, 1.5]
    for gram, count in counts.items():
        following[gram[:-1]][gram[-1]] = count

    def probability(word, context):
        lower = probability(word, context[1:]) if context else 1 / (len(words) + 2)  # </s> and <unk>
        if not (seen := following[context]):
            return lower
        discount, count = discounts[len(context) + 1], seen.get(word, 0)
        freed = sum(discount[min(each, 3)] for each in seen.values())
        return (count - discount[min(count, 3)] + freed * lower) / sum(seen.values())

    logs = [
        math.log(probability(padded[at], padded[max(0, at - order + 1) : at]))
        for padded in (("<s>", *line.split(), "</s>") for line in test)
        for at in range(1, len(padded))
    ]
    return math.exp(-sum(logs) / len(logs))


def words_of(*texts):
    return {word for lines in texts for line in lines for word in line.split()}


def test_a_few_unrelated_titles_rank_below_the_sets_own_training_part(project, as_lead):
    chance, ranks = Random(1), range(1, 400)
    lines = [
        " ".join(f"w{n}" for n in chance.choices(ranks, [1 / n for n in ranks], k=6)) for _ in range(330)
    ]
    own, test, useless = lines[:301], lines[300:], ["ein hund", "eine katze", "zwei vögel"]
    sets = [monolingual_set(project, texts) for texts in (own, useless, test)]
    job = start_corpus_study(
        None, project, language="de", training_sets=sets[:2], test_sets=sets[2:], order=3, tokenized=True
    )
    result = finished(job)
    cells = [row["perplexities"][0] for row in result["rows"]]
    assert cells[0]["perplexity"] < cells[1]["perplexity"] / 3
    assert cells[0]["with_unknown"] > cells[1]["with_unknown"]  # which is why KenLM's figure cannot rank
    assert result["vocabulary"] == len(everything := words_of(own, useless, test))
    for cell, text in zip(cells, [own, useless, own + useless], strict=True):
        assert cell["perplexity"] == pytest.approx(kneser_ney_perplexity(text, test, 3, everything), rel=1e-5)
        assert cell["with_unknown"] == pytest.approx(
            kneser_ney_perplexity(text, test, 3, words_of(text)), rel=1e-5
        )

    url = reverse("training:corpora", args=[project.pk])
    table, details = as_lead.get(url).text.split("As KenLM reports it")
    assert f"{cells[1]['perplexity']:,.1f}" in table and "1 of 30 lines in training" in table
    assert f">{cells[1]['with_unknown']:.1f}<" in details

    del job.result["vocabulary"]  # as release 1.0.0 stored it
    job.save()
    assert "Measure again" in as_lead.get(url).text
