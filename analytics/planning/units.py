"""What a campaign of whole documents gets for each product or segment that it samples."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from django.core.cache import cache
from django.db.models import Avg
from django.db.models.functions import Length

from analytics.stats.variance import SEVERAL, effective_count
from campaigns.design.sample import Sample, shuffled_set
from campaigns.design.stretches import ANSWER_LENGTH
from campaigns.models import Campaign

# The default pace is that for a title of this many characters.
TITLE_LENGTH = 60


@dataclass(frozen=True)
class Material:
    """All that the campaign could judge."""

    seen: int  # the listings left out for either reason, as in `Sample`
    identical: int
    listings: int
    units: int  # as the sample is counted
    stretches: int
    documents: int  # that errors would be clustered by
    answers: int  # by one annotator, about one system
    # The mean number of answers in a document, with each document weighted by that number.
    together: float
    length: float  # of what an answer is about, in titles

    def variance(self, correlation: float) -> float:
        """Of a mean over n units, times n, where a single answer's is 1. This is Kish's design effect."""
        return (1 + correlation * (self.together - 1)) * self.units / self.answers


def settled_material(campaign: Campaign, run_ids: Collection[int], *, wholes: bool) -> Material:
    """Of a campaign that has opened. Cached, since a sequential one's results ask again every few seconds."""
    key = f"material-{campaign.pk}-{campaign.seed}-{campaign.revision}-{wholes}"
    if (found := cache.get(key)) is None:
        cache.set(key, found := material_in(campaign, shuffled_set(campaign, run_ids), wholes=wholes))
    return found


def material_in(campaign: Campaign, sample: Sample, *, wholes: bool) -> Material:
    """With `wholes`, an answer is about a whole stretch."""
    answers = Counter[int]()
    for pk in sample.compared:
        answers[sample.documents[pk]] += 1 if wholes else len(sample.stretches[pk].asked)
    judged = (
        campaign.listings.filter(part__in=campaign.judged_parts)
        if campaign.judged_parts
        else campaign.listings
    )
    characters = judged.aggregate(mean=Avg(Length("source"), default=0.0))["mean"]
    listings, total = len(sample.listings_in(sample.compared)), max(1, answers.total())
    if answers and effective_count(list(answers.values())) < SEVERAL:
        # The verdict is then about that one document, and takes its segments to be independent.
        answers = Counter(range(total))
    return Material(
        seen=sample.seen,
        identical=sample.identical,
        listings=listings,
        units=sample.size_of(sample.compared),
        stretches=len(sample.compared),
        documents=len(answers),
        answers=total,
        together=sum(count**2 for count in answers.values()) / total,
        length=max(1, (characters * listings / total + ANSWER_LENGTH) / (TITLE_LENGTH + ANSWER_LENGTH)),
    )
