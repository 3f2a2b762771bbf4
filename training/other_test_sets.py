"""A project's sets that a model was not given, but may be tested on later, and so must not learn from."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from core.progress import Progress
from core.wording import counted
from listings.access import sets_of
from listings.models import ListingSet
from listings.texts import all_lines, lines_by_listing, titles_of
from training.languages import fits
from training.models import SetUse, TrainedModel
from translation.engines.base import Pair
from translation.engines.held_out import PairIndex
from translation.engines.overlap import line_key, line_keys, lines_of_pairs

NOTABLE_LOSS = 0.1  # the share of a set's listings


class OtherTestSets:
    def __init__(self, model: TrainedModel) -> None:
        self.model = model

    def likely(self, progress: Progress) -> list[ListingSet]:
        """The sets whose lines to keep out of training: those that share lines with the model's own sets.

        The sets that share least come first. One is skipped if, with those before it, it would take away more
        than half of a training set.
        """
        if self.model.allow_overlap or not (candidates := _testable_sets(self.model)):
            return []
        learned = line_keys(all_lines(self.model.sets(SetUse.Role.TRAINING, SetUse.Role.MONOLINGUAL)))
        costs = {}
        for done, each in enumerate(candidates):
            progress(done, len(candidates), "Looking for test listings")
            if shared := line_keys(self.lines([each])) & learned:
                costs[each] = [index.having(shared) for index in self._training]
        found: list[ListingSet] = []
        lost: list[set[int]] = [set() for _ in self._training]
        for each in sorted(costs, key=lambda each: sum(map(len, costs[each]))):
            total = [before | more for before, more in zip(lost, costs[each], strict=True)]
            if not any(map(_is_most_of, total, self._training)):
                found.append(each)
                lost = total
        return found

    def lines(self, sets: Sequence[ListingSet]) -> list[str]:
        """The lines of these sets to keep out of training.

        A set may hold most of a training set, as the original does after a split. Those lines are training
        data and not test data, so they are not returned.
        """
        found = []
        for each in sets:
            lines = all_lines([each])
            keys = line_keys(lines)
            copied = [index for index in self._training if _is_most_of(index.having(keys), index)]
            kept = line_keys(line for index in copied for line in lines_of_pairs(index.pairs))
            found += [line for line in lines if line_key(line) not in kept]
        return found

    def losses(self, sets: Sequence[ListingSet]) -> Iterator[str]:
        """A sentence for each of these sets that removes over NOTABLE_LOSS of one of the model's sets."""
        own = line_keys(all_lines(self.model.sets(SetUse.Role.DEV, SetUse.Role.TEST)))
        taken = {each: line_keys(self.lines([each])) - own for each in sets}
        for learned in self.model.sets(SetUse.Role.TRAINING, SetUse.Role.MONOLINGUAL):
            listings = [line_keys(lines) for _, lines in lines_by_listing(learned)]
            for each, keys in taken.items():
                count = sum(not keys.isdisjoint(listing) for listing in listings)
                if count > NOTABLE_LOSS * len(listings):
                    size = counted(len(listings), learned.unit)
                    yield f"{each} takes {count:,} of the {size} of {learned}."

    @cached_property
    def _training(self) -> list[PairIndex]:
        """One for each real training set."""
        training = self.model.sets(SetUse.Role.TRAINING)
        return [_index_of(each) for each in [each for each in training if not each.synthetic] or training]


def _index_of(listing_set: ListingSet) -> PairIndex:
    rows = titles_of(listing_set).values_list("source", "references")
    return PairIndex([Pair(source, reference) for source, references in rows for reference in references])


def _is_most_of(positions: set[int], index: PairIndex) -> bool:
    return len(positions) * 2 > len(index.pairs)


def _testable_sets(model: TrainedModel) -> list[ListingSet]:
    """Real sets in the model's languages with references or outputs, except those used only for training."""
    uses = SetUse.objects.filter(model__project=model.project)
    tested_on = uses.filter(role__in=[SetUse.Role.DEV, SetUse.Role.TEST]).values("listing_set")
    only_learned_from = uses.exclude(listing_set__in=tested_on).values("listing_set")
    others = sets_of(model.project).filter(synthetic=False).exclude(pk__in=model.uses.values("listing_set"))
    source, target = model.source_language, model.target_language
    return [
        each
        for each in others.exclude(pk__in=only_learned_from)
        if (fits(each, source, target) or (each.target_language and fits(each, target, source)))
        and (each.reference_count or each.runs.filter(published=True).exists())
    ]
