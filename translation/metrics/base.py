"""The interface of a metric: texts to statistics (`Metric`), and statistics to scores (`Formula`)."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.errors import Refusal
from core.progress import Progress, silent
from translation.metrics.segments import Segment, SegmentPicture, given, segments
from translation.metrics.settings import Settings
from translation.metrics.text.tokenisers import Tokeniser, word_tokeniser

Array = NDArray[np.float64]

MAX_CHARACTERS = 50_000
# Progress is reported by the amount of text, so that a few long listings cannot delay a cancellation.
CHARACTERS_PER_REPORT = 5_000


@dataclass(frozen=True, eq=False)
class Scores:
    """One run under one metric."""

    signature: str
    statistics: Array
    """(listings, 1 + columns). The first column is 1; the row of a listing that was not scored is all 0."""
    sentences: Array
    """(listings,). NaN where the listing was not scored."""
    corpus: float | None
    """None if no listing was scored."""

    @property
    def scored(self) -> int:
        return int(self.statistics[:, 0].sum())


class Formula(ABC):
    """Turns statistics into scores. Statistics add up: a corpus score is the formula of their sum."""

    label: str
    higher_is_better: bool = True
    decimals: int = 4
    """How many are worth printing."""
    columns: tuple[str, ...]
    """The names of the statistics, after the first, which counts the scored listings."""

    @abstractmethod
    def compute(self, listings: Array, totals: Array) -> Array:
        """The scores of many sums at once: `listings` is (sums,), `totals` is (columns, sums)."""

    def compute_sentences(self, totals: Array) -> Array:
        """Override this if single sentences have a formula of their own."""
        return self.compute(np.ones(totals.shape[1]), totals)

    def scores_of_sums(self, sums: Array) -> Array:
        """A corpus score for each row of summed statistics; NaN where no listing was scored."""
        with np.errstate(all="ignore"):
            return np.where(sums[:, 0] > 0, self.compute(sums[:, 0], sums[:, 1:].T), np.nan)

    def corpus_score(self, statistics: ArrayLike) -> float | None:
        """The score of any rows of statistics, such as one category's; None if none of them was scored."""
        sums = self.rows(statistics).sum(axis=0, keepdims=True)
        return float(self.scores_of_sums(sums)[0]) if sums[0, 0] else None

    def sentence_scores(self, statistics: ArrayLike) -> Array:
        rows = self.rows(statistics)
        with np.errstate(all="ignore"):
            return np.where(rows[:, 0] > 0, self.compute_sentences(rows[:, 1:].T), np.nan)

    def rows(self, statistics: ArrayLike) -> Array:
        """Statistics as an array, whether they were stored as one or as lists."""
        rows, width = np.asarray(statistics, dtype=np.float64), 1 + len(self.columns)
        if rows.size and rows.shape[1:] != (width,):
            raise ValueError(f"{self.label} has rows of {width} statistics, not the shape {rows.shape}")
        return rows.reshape(-1, width)

    def notes_on(self, runs: Sequence[Array]) -> list[str]:
        """What a reader should be told about the corpus scores of these runs' statistics."""
        return []

    def scores(self, signature: str, statistics: ArrayLike) -> Scores:
        rows = self.rows(statistics)
        return Scores(signature, rows, self.sentence_scores(rows), self.corpus_score(rows))


class Averaged(Formula):
    """For metrics defined on sentences only: the corpus score is their mean."""

    columns = ("score",)

    def compute(self, listings: Array, totals: Array) -> Array:
        return totals[0] / listings


class Metric(Formula):
    """Subclass this, fill in `measure_one` and `compute`, and add a line to `METRICS`.

    A metric that needs all the listings at once overrides `measure` instead of `measure_one`. The site
    imports every metric's module to list it, so import numba and other slow things in that method.
    """

    kind: ClassVar[str]
    """The name in the registry."""
    summary: ClassVar[str]
    options: ClassVar[Mapping[str, str]] = {}
    """What may follow the colon, each with its meaning."""
    version: ClassVar[int] = 1
    """Raise it when statistics or scores change, so that stored ones are not mixed with new ones."""
    needs_reference: ClassVar[bool] = True
    needs_source: ClassVar[bool] = False
    requires: ClassVar[tuple[str, ...]] = ()
    """Modules that a plain installation lacks. `install_hint` says how to get them."""
    install_hint: ClassVar[str] = ""
    queue: ClassVar[Literal["short", "long", "gpu"]] = "short"
    costs_money: ClassVar[bool] = False
    weighs_by_set: ClassVar[bool] = False
    """Whether a listing's statistics depend on the other listings' references."""
    max_words: ClassVar[int | None] = None
    """For metrics whose work grows much faster than the text."""

    def __init__(self, settings: Settings, option: str = "") -> None:
        if option and option not in self.options:
            remedy = f"Choose from {', '.join(self.options)}." if self.options else "It takes none."
            raise Refusal(f"The metric {self.kind} has no option {option!r}. {remedy}")
        self.settings = settings
        self.option = option
        self.name = f"{self.kind}:{option}" if option else self.kind
        if option:
            self.label = f"{self.label} ({option})"

    @classmethod
    def from_fields(cls, option: str, fields: Mapping[str, str]) -> Formula:
        """The formula of a stored signature."""
        return cls(Settings(language=fields.get("lang", "")), option)

    @classmethod
    def is_installed(cls) -> bool:
        return all(find_spec(module) for module in cls.requires)

    def measure(self, listings: Sequence[Segment], progress: Progress) -> Iterator[Sequence[float]]:
        """Yield each listing's statistics, with a NaN if it has no score.

        Call `progress` only during long work before the first.
        """
        return map(self.measure_one, listings)

    def measure_one(self, listing: Segment) -> Sequence[float]:
        raise NotImplementedError

    def parameters(self) -> Mapping[str, object]:
        """The metric's own part of the signature. If `compute` depends on the language, give `lang`."""
        return {}

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return word_tokeniser(self.settings)

    @property
    def depends_on_language(self) -> bool:
        """Beyond the choice of tokeniser."""
        return self.option == "stem"

    def notes(self) -> list[str]:
        """What a reader of these scores should be told, such as a resource that was missing."""
        return []

    def words(self, listing: Segment) -> list[list[str]]:
        """The tokens of the output, then those of each reference."""
        return [self.tokeniser(text) for text in (listing.output, *listing.references)]

    def best(self, rows: Sequence[Sequence[float]]) -> Sequence[float]:
        """Of a listing's statistics against each reference, those that score best; the first on a tie."""
        if len(rows) == 1:
            return rows[0]
        with np.errstate(all="ignore"):
            scores = self.compute_sentences(np.array(rows, np.float64).T)
        return rows[int(scores.argmax() if self.higher_is_better else scores.argmin())]

    def signature(self, references: Sequence[Sequence[str]]) -> str:
        """The signature that scores against these references will have."""
        counts = {len(given(texts)) for texts in references} - {0}
        return self.signed(
            nrefs="var" if len(counts) > 1 else max(counts, default=0),
            case="lc" if self.tokeniser.lowercase else "mixed",
            tok=self.tokeniser.name,
        )

    def signed(self, **first: object) -> str:
        fields = {**first, **self.parameters(), "version": self.version}
        return "|".join([self.name, *(f"{key}:{value}" for key, value in fields.items())])

    def score(
        self,
        outputs: Sequence[str],
        references: Sequence[Sequence[str]],
        progress: Progress = silent,
        *,
        sources: Sequence[str] | None = None,
        pictures: Sequence[SegmentPicture | None] | None = None,
    ) -> Scores:
        """Score a whole run. `references[i]` holds the references of listing i, however many it has.

        A blank reference counts as absent. A listing without any is not scored and adds nothing to the corpus
        score. An empty output is scored, as the bad translation that it is. Give all listings in one call,
        since NIST weighs words by the whole set's references.
        """
        if len(outputs) != len(references):
            raise Refusal(
                f"There are {len(outputs):,} outputs for {len(references):,} listings. "
                "Give one output for each listing, an empty one where the system wrote nothing."
            )
        if self.needs_source and sources is None:
            raise Refusal(f"{self.label} reads the source. Give the text that each output translates.")
        count, listings = len(outputs), {}
        for index, listing in enumerate(segments(outputs, references, sources, pictures)):
            if self.can_score(listing):
                self._check_length(listing, index + 1)
                listings[index] = listing
        statistics = np.zeros((count, 1 + len(self.columns)))
        if listings:
            statistics[list(listings), 0] = 1
            rows = self.measure_reporting(list(listings.values()), progress)
            statistics[list(listings), 1:] = np.fromiter(rows, np.dtype((np.float64, (len(self.columns),))))
        statistics[np.isnan(statistics).any(axis=1)] = 0
        return self.scores(self.signature(references), statistics)

    def can_score(self, listing: Segment) -> bool:
        has_source = bool(listing.source.strip()) or not self.needs_source
        return has_source and (bool(listing.references) or not self.needs_reference)

    def measure_reporting(self, listings: list[Segment], progress: Progress) -> Iterator[Sequence[float]]:
        def preparing(done: float, total: float, message: str = "") -> None:
            progress(0, len(listings), message or self.label)

        unreported = 0
        for done, row in enumerate(self.measure(listings, preparing), 1):
            yield row
            listing = listings[done - 1]
            unreported += len(listing.output) + sum(map(len, listing.references))
            if unreported > CHARACTERS_PER_REPORT or done == len(listings):
                progress(done, len(listings), self.label)
                unreported = 0

    def _check_length(self, listing: Segment, number: int) -> None:
        for text in (listing.output, *listing.references):
            if len(text) > MAX_CHARACTERS:
                limit = f"{MAX_CHARACTERS:,} characters"
            elif self.max_words and len(text) > self.max_words and len(self.tokeniser(text)) > self.max_words:
                limit = f"{self.max_words:,} words"
            else:
                continue
            what = "The output" if text is listing.output else "A reference"
            raise Refusal(
                f"{what} of text {number} is longer than the {limit} that {self.label} takes. "
                "Split it into sentences or paragraphs."
            )


def fingerprint(texts: Iterable[str]) -> str:
    """Stands for a word list or a corpus in a signature."""
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="surrogatepass") + b"\n")
    return digest.hexdigest()[:10]


def ratio(numerator: Array, denominator: Array) -> Array:
    """The quotient, and 0 where the denominator is 0."""
    return np.divide(numerator, denominator, out=np.zeros(np.shape(numerator)), where=denominator != 0)
