"""From a model's sets to the engines' training data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.progress import Progress
from listings.models import ListingSet
from listings.texts import all_lines, lines_in, titles_of
from training.models import SetUse, TrainedModel
from translation.engines.base import Pair, TrainingData
from translation.engines.experiments import reverse
from translation.engines.held_out import PairIndex, held_out_pairs
from translation.engines.overlap import line_key, line_keys, lines_of_pairs
from worker.storage import picture_paths


def training_data(
    model: TrainedModel, other_test_lines: Sequence[str], scratch: Path, progress: Progress
) -> TrainingData:
    def pairs_of(sets: Sequence[ListingSet], most_references: int | None = None) -> list[Pair]:
        pairs = []
        for each in sets:
            rows = list(titles_of(each).values_list("source", "references", "picture__file"))
            wanted = [name for _, references, name in rows if references and model.description.uses_pictures]
            paths = picture_paths(wanted, scratch, progress)
            pairs += [
                Pair(source, reference, paths.get(name), each.synthetic)
                for source, references, name in rows
                for reference in references[:most_references]
            ]
        return pairs

    pairs, test = pairs_of(model.sets(SetUse.Role.TRAINING)), all_lines(model.sets(SetUse.Role.TEST))
    others = list(other_test_lines)
    if dev_sets := model.sets(SetUse.Role.DEV):
        dev = pairs_of(dev_sets, most_references=1)
        others += all_lines(dev_sets)
    else:
        index = PairIndex(pairs)
        untested = index.without(line_keys([*test, *others]))
        dev = held_out_pairs(untested, index.stock, model.seed)
        held = {pair.source for pair in dev}
        others += [pair.target for pair in pairs if pair.source in held]
        pairs = [pair for pair in pairs if pair.source not in held]
    # A dev pair's own lines are not added: training leaves them out anyway, and it drops any dev pair that
    # has a test line.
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
    monolingual = [text for each in model.sets(SetUse.Role.MONOLINGUAL) for text in lines_in(each, "source")]
    return replace(reverse(data) if model.backwards else data, monolingual=monolingual)
