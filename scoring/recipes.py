"""Which metrics to compute, and how. A recipe is plain values, so that a job can be given it."""

from dataclasses import dataclass, replace
from typing import Self

from core.errors import Refusal
from core.languages import base_language, same_language
from listings.models import ListingSet
from scoring.models import Setup
from translation.metrics import Settings, load
from translation.metrics.text.wordnet import find_wordnet

# The columns of Table 3 in Calixto et al. 2017.
DEFAULT_METRICS = ("bleu", "meteor", "ter", "chrf3")


@dataclass(frozen=True)
class ScoringRecipe:
    metrics: tuple[str, ...] = DEFAULT_METRICS
    paper: bool = False
    tokenized: bool = False
    function_words: tuple[str, ...] = ()
    corpus_id: int | None = None

    @classmethod
    def of(cls, setup: Setup) -> Self:
        corpus_id = setup.corpus.pk if setup.corpus and setup.corpus.published else None
        metrics = tuple(setup.metrics) or DEFAULT_METRICS
        return cls(metrics, setup.paper, setup.tokenized, tuple(setup.function_words), corpus_id)

    def with_metrics(self, names: tuple[str, ...]) -> Self:
        """With these first, and its own others after them."""
        return replace(self, metrics=tuple(dict.fromkeys(names + self.metrics)))

    @property
    def versions(self) -> list[int]:
        return [load(name).version for name in self.metrics]

    def settings(self, listing_set: ListingSet) -> Settings:
        """For a job: it reads the corpus."""
        language = listing_set.target_language
        wants_corpus = self.corpus_id and any(name.startswith("nmg_wn") for name in self.metrics)
        return Settings(
            language=language,
            paper=self.paper,
            tokenized=self.tokenized,
            function_words=frozenset(self.function_words) or None,
            corpus=_corpus(self.corpus_id, language) if wants_corpus else None,
        )


def synonyms_for(listing_set: ListingSet) -> str:
    """Changes when WordNet is installed, so that Meteor is then computed again."""
    try:
        wordnet = base_language(listing_set.target_language) == "en" and find_wordnet(None)
    except Refusal as refusal:
        return str(refusal)
    return wordnet.name if wordnet else ""


def corpus_side(corpus: ListingSet, language: str) -> str | None:
    """Which texts of a set are in this language: "references", "source" or neither. A blank tag fits any."""
    if corpus.reference_count and same_language(corpus.target_language, language):
        return "references"
    return "source" if same_language(corpus.source_language, language) else None


def _corpus(corpus_id: int | None, language: str) -> list[str]:
    corpus = ListingSet.objects.filter(pk=corpus_id or 0, published=True).first()
    side = corpus_side(corpus, language) if corpus else None
    if corpus is None or side is None:
        raise Refusal("The corpus for NMG_WN has been deleted. Choose another under “Metrics and settings”.")
    texts = corpus.listings.values_list(side, flat=True).iterator()
    return list(texts) if side == "source" else [text for references in texts for text in references]
