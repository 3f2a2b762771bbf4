"""What a study is made from, checked before its first step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.errors import Refusal
from core.wording import counted
from listings.models import ListingSet
from studies.models import Study
from training.access import sets_by_id, with_sets
from training.experiments.back_translation import check_monolingual
from training.plans import TrainingPlan, check_plan
from translation.availability import is_available
from translation.engines import get_engine

SYSTEMS = ("pbsmt", "nmt_t", "nmt_m")


@dataclass(frozen=True)
class Design:
    training_sets: Sequence[ListingSet]
    test_set: ListingSet
    dev_set: ListingSet | None = None
    monolingual_set: ListingSet | None = None
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)  # by engine
    seed: int = 1
    tokenized: bool = False
    name: str = ""
    without_pictures: bool = False  # even if most of the test set's listings have none

    @classmethod
    def of(cls, study: Study) -> "Design":
        sets = with_sets(study.project, study.sets)
        # Its pictures were checked when it started.
        return cls(
            **sets, options=study.options, seed=study.seed, tokenized=study.tokenized, without_pictures=True
        )

    def assign_to(self, study: Study) -> None:
        """Give the study its sets, which then cannot be deleted until it has finished."""
        single = {"test_set": self.test_set, "dev_set": self.dev_set, "monolingual_set": self.monolingual_set}
        ids = {name: each.pk for name, each in single.items() if each}
        study.sets = {"training_sets": [each.pk for each in self.training_sets], **ids}
        study.save(update_fields=["sets"])
        for each in sets_by_id(study.project, [*study.sets["training_sets"], *ids.values()]):
            study.held_sets.create(listing_set=each)

    def plan(
        self, engine: str, synthetic: Sequence[ListingSet] = (), *, backwards: bool = False
    ) -> TrainingPlan:
        return TrainingPlan(
            engine,
            [*self.training_sets, *synthetic],
            dev_set=self.dev_set,
            test_set=self.test_set,
            options=self.options.get(engine, {}),
            seed=self.seed,
            tokenized=self.tokenized,
            backwards=backwards,
        )

    def check(self) -> None:
        require_engines()
        if unknown := [name for name in self.options if name not in SYSTEMS]:
            raise Refusal(f"Options go under {', '.join(SYSTEMS)}, and not under {unknown[0]!r}.")
        for engine in SYSTEMS:
            check_plan(self.plan(engine))
        if self.monolingual_set:
            backwards = self.plan("nmt_t", backwards=True)
            check_plan(backwards)
            check_monolingual(self.monolingual_set, backwards.languages[0])
        if lacks_pictures(self.test_set) and not self.without_pictures:
            raise Refusal(
                f"{picture_warning(self.test_set)} Add the pictures, choose another test set, or ask for it "
                "with “Judge NMT_m without pictures” (without_pictures in the API)."
            )


def picture_warning(test_set: ListingSet) -> str:
    """Empty if every listing has a picture."""
    if not (lacking := test_set.size - test_set.pictured):
        return ""
    return (
        f"{lacking:,} of the {counted(test_set.size, test_set.unit)} of {test_set} "
        f"{'has' if lacking == 1 else 'have'} no picture, so for those NMT_m reads only the text."
    )


def lacks_pictures(test_set: ListingSet) -> bool:
    """Whether under half have one. NMT_m's scores would then say little about its use of pictures."""
    return 2 * test_set.pictured < test_set.size


def what_is_missing() -> str:
    """Empty if all three systems can be trained."""
    missing = [engine for engine in map(get_engine, SYSTEMS) if not is_available(engine)]
    if not missing:
        return ""
    labels = " and ".join(engine.label for engine in missing)
    return f"The study needs the neural extra, for {labels}. {missing[0].install_hint}"


def require_engines() -> None:
    if missing := what_is_missing():
        raise Refusal(missing)
