"""From a model's sets to the engines' training data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from core.errors import Refusal
from core.progress import Progress
from listings.models import ListingSet
from translation.engines.base import Pair, TrainingData
from translation.engines.experiments import reverse
from translation.training.models import SetUse, TrainedModel
from translation.training.storage import picture_paths

HELD_OUT_SHARE = 0.1
MOST_HELD_OUT = 1000


def training_data(model: TrainedModel, scratch: Path, progress: Progress) -> TrainingData:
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

    pairs = pairs_of(model.sets(SetUse.Role.TRAINING))
    if dev_sets := model.sets(SetUse.Role.DEV):
        dev = pairs_of(dev_sets, most_references=1)
    else:
        pairs, dev = hold_out(pairs, model.seed)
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
    )
    monolingual = [text for each in model.sets(SetUse.Role.MONOLINGUAL) for text in sources_of(each)]
    return replace(reverse(data) if model.backwards else data, monolingual=monolingual)


def sources_of(listing_set: ListingSet) -> list[str]:
    return list(listing_set.listings.values_list("source", flat=True))


def hold_out(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair]]:
    """Training pairs and dev pairs. A title is on one side only, and no synthetic pair is a dev pair."""
    titles = sorted({pair.source for pair in pairs if not pair.synthetic})
    if len(titles) < 2:
        raise Refusal("There are too few different listings to hold any out. Add more, or choose a dev set.")
    held = set(Random(seed).sample(titles, max(1, min(MOST_HELD_OUT, int(len(titles) * HELD_OUT_SHARE)))))
    dev = {pair.source: pair for pair in reversed(pairs) if pair.source in held and not pair.synthetic}
    return [pair for pair in pairs if pair.source not in held], list(dev.values())


def overlap_warning(seen: int, listing_set: ListingSet) -> str:
    return (
        f"{seen:,} of the {listing_set.listing_count:,} listings of {listing_set} "
        f"{'occurs' if seen == 1 else 'occur'} in the training data, which flatters the model."
    )
