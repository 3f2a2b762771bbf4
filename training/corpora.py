"""From a model's sets to the engines' training data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.progress import Progress
from listings.access import sets_of
from listings.models import ListingSet
from training.languages import fits
from training.models import SetUse, TrainedModel
from training.storage import picture_paths
from translation.engines.base import Pair, TrainingData
from translation.engines.experiments import reverse
from translation.engines.held_out import PairIndex, held_out_pairs
from translation.engines.overlap import line_key, line_keys, lines_of_pairs

Role = SetUse.Role


def training_data(
    model: TrainedModel, other_test_sets: Sequence[ListingSet], scratch: Path, progress: Progress
) -> TrainingData:
    def pairs_of(sets: Sequence[ListingSet], most_references: int | None = None) -> list[Pair]:
        pairs = []
        for each in sets:
            rows = list(each.listings.values_list("source", "references", "picture__file"))
            wanted = [name for _, references, name in rows if references and model.description.uses_pictures]
            paths = picture_paths(wanted, scratch, progress)
            pairs += [
                Pair(source, reference, paths.get(name), each.synthetic)
                for source, references, name in rows
                for reference in references[:most_references]
            ]
        return pairs

    pairs, test = pairs_of(model.sets(Role.TRAINING)), lines_of(model.sets(Role.TEST))
    others = lines_of(other_test_sets)
    if dev_sets := model.sets(Role.DEV):
        dev = pairs_of(dev_sets, most_references=1)
        others += lines_of(dev_sets)
    else:
        dev = held_out_pairs(PairIndex(pairs).without(line_keys([*test, *others])), model.seed)
        held = {pair.source for pair in dev}
        others += [pair.target for pair in pairs if pair.source in held]
        pairs = [pair for pair in pairs if pair.source not in held]
    # The dev pairs' own lines leave the training text in any case, and as test lines would leave the dev set.
    in_dev = line_keys(lines_of_pairs(dev))
    test += [line for line in others if line_key(line) not in in_dev]
    languages = (model.source_language, model.target_language)
    source, target = reversed(languages) if model.backwards else languages
    data = TrainingData(
        pairs,
        dev,
        source_language=source,
        target_language=target,
        tokenized=model.tokenized,
        seed=model.seed,
        description="; ".join(f"{use.role}: {use.listing_set}" for use in model.uses.exclude(role="test")),
        test=test,
    )
    monolingual = [text for each in model.sets(Role.MONOLINGUAL) for text in sources_of(each)]
    return replace(reverse(data) if model.backwards else data, monolingual=monolingual)


def likely_test_sets(model: TrainedModel, progress: Progress) -> list[ListingSet]:
    """The project's other sets that the model could be tested on, and that share lines with what it learns.

    Together they take at most half of the real training pairs. A set that has more is the training data
    under another name, such as the set that it was split from.
    """
    if model.allow_overlap or not (candidates := _testable_sets(model)):
        return []
    training = model.sets(Role.TRAINING)
    real = [each for each in training if not each.synthetic] or training
    rows = (row for each in real for row in each.listings.values_list("source", "references"))
    index = PairIndex([Pair(source, reference) for source, references in rows for reference in references])
    learned = line_keys(lines_of(model.sets(Role.TRAINING, Role.MONOLINGUAL)))
    costs = {}
    for done, each in enumerate(candidates):
        progress(done, len(candidates), "Looking for test listings")
        if shared := line_keys(lines_of([each])) & learned:
            costs[each] = index.having(shared)
    found: list[ListingSet] = []
    lost: set[int] = set()
    for each in sorted(costs, key=lambda each: len(costs[each])):
        if len(lost | costs[each]) <= len(index.pairs) / 2:
            found.append(each)
            lost |= costs[each]
    return found


def _testable_sets(model: TrainedModel) -> list[ListingSet]:
    """Real sets in its languages with references or outputs, but for those that models only learn from."""
    uses = SetUse.objects.filter(model__project=model.project)
    tested_on = uses.filter(role__in=[Role.DEV, Role.TEST]).values("listing_set")
    only_learned_from = uses.exclude(listing_set__in=tested_on).values("listing_set")
    others = sets_of(model.project).filter(synthetic=False).exclude(pk__in=model.uses.values("listing_set"))
    source, target = model.source_language, model.target_language
    return [
        each
        for each in others.exclude(pk__in=only_learned_from)
        if (fits(each, source, target) or (each.target_language and fits(each, target, source)))
        and (each.reference_count or each.runs.filter(published=True).exists())
    ]


def sources_of(listing_set: ListingSet) -> list[str]:
    return list(listing_set.listings.values_list("source", flat=True))


def lines_of(sets: Sequence[ListingSet]) -> list[str]:
    """Their sources and references."""
    rows = (row for each in sets for row in each.listings.values_list("source", "references").iterator())
    return [line for source, references in rows for line in (source, *references)]
