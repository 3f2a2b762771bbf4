"""What results say of the systems that were trained on the site."""

from collections.abc import Sequence
from typing import NamedTuple

from analytics.stats.pair_result import PairResult
from analytics.stats.results import CriterionResult
from campaigns.access import pinned_runs
from campaigns.models import Campaign
from core.wording import counted, listed
from training.models import Origin, TrainedModel
from training.provenance import shared_pictures, training_set_ids
from translation.models import Run

SEEING, BLIND = "nmt_m", "nmt_t"


def _models_of(runs: Sequence[Run]) -> dict[str, TrainedModel]:
    """By their runs' names. Deleted models are left out."""
    origins = (
        Origin.objects.filter(run__in=runs).select_related("model").defer("seen_listing_ids", "model__curve")
    )
    models = {origin.run_id: origin.model for origin in origins if origin.model}
    return {run.name: models[run.pk] for run in runs if run.pk in models}


def _preset(model: TrainedModel) -> str:
    return model.record.get("settings", {}).get("preset", "")


def _training_of(name: str, model: TrainedModel) -> str:
    label, preset, record = model.description.label, _preset(model), model.record
    about = ", ".join(filter(None, ["" if label == name else label, preset and f"preset “{preset}”"]))
    told = f"{name}{about and f' ({about})'} was trained on {counted(record['pairs'], 'pair')}"
    if left_out := record.get("left_out_pairs"):
        told += f", without {left_out:,} that had a dev or test line"
    if synthetic := record.get("synthetic_pairs"):
        return f"{told}. Its sets had {counted(synthetic, 'back-translated pair')}."
    return f"{told}."


def how_trained(campaign: Campaign) -> str:
    return " ".join(_training_of(name, model) for name, model in _models_of(pinned_runs(campaign)).items())


class PictureAnswer(NamedTuple):
    text: str
    more: str  # folded away, since the first screen has few words


def picture_answer(campaign: Campaign, results: Sequence[CriterionResult]) -> PictureAnswer | None:
    """The question of Calixto et al. (2017), where one neural system reads pictures and one does not."""
    if campaign.is_running:  # its cautious verdict would read as a no
        return None
    models = _models_of(runs := pinned_runs(campaign))
    seeing, blind = ([name for name, one in models.items() if one.engine == kind] for kind in (SEEING, BLIND))
    if len(seeing) != 1 or len(blind) != 1 or not campaign.listing_set.picture_count:
        return None
    criteria: dict[str, list[str]] = {}
    won = ""  # the figure that the paper gives
    for result in results:
        for pair in result.pairs:
            if {pair.a, pair.b} == {*seeing, *blind}:
                criteria.setdefault(_outcome(pair, seeing[0]), []).append(result.criterion.label.lower())
                if result.criterion.kind == "rank" and (own := pair.seen_from(seeing[0])).rate is not None:
                    decided = counted(own.wins + own.losses, "decided ranking")
                    won = f"{own.a} won {own.wins:,} of {decided} against {own.b} ({own.rate:.0%})."
    # More data or a larger model would explain a difference as well.
    trainings = {(models[name].record["pairs"], _preset(models[name])) for name in (*seeing, *blind)}
    if not criteria or len(trainings) > 1:
        return None
    (outcome, labels), *others = criteria.items()
    run = next(run for run in runs if run.name == seeing[0])
    caveats = _caveats(campaign, run, _preset(models[seeing[0]]))
    told = (
        f"Did the pictures help? In {listed(labels)},",
        f"{seeing[0]} {outcome} than {blind[0]}, which sees none.",
        *(f"In {listed(own)}, it {other}." for other, own in others),
        *caveats,
    )
    return PictureAnswer(" ".join(told), " ".join([won, *caveats.values()]).strip())


def _outcome(pair: PairResult, seeing: str) -> str:
    if pair.better:
        return "is better" if pair.better == seeing else "is worse"
    if pair.only_favoured:
        return f"seems {'better' if pair.favoured == seeing else 'worse'}"
    return "is not shown to be better"


def _caveats(campaign: Campaign, run: Run, preset: str) -> dict[str, str]:
    """Each in brief, and in full."""
    found = {}
    if campaign.project.studies.filter(demo=True, sets__test_set=campaign.listing_set_id).exists():
        found["Generated titles say nothing of real ones."] = "These were generated to need their pictures."
    elif preset == "tiny":
        found["Tiny models say little."] = "Train with a larger preset to learn more."
    if shared := shared_pictures(campaign.listing_set, training_set_ids(run)):
        found[f"Pictures seen in training can flatter {run.name}."] = shared
    return found
