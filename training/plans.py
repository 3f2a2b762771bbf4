"""What to train, checked before any job starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.errors import Refusal
from listings.models import ListingSet
from listings.texts import require_titles, titles_of
from training.languages import fits, languages_of, require_fit
from translation.availability import require_available
from translation.engines import get_engine
from translation.engines.base import MAX_SEED
from translation.engines.description import Engine, Option


@dataclass(frozen=True)
class TrainingPlan:
    engine: str
    training_sets: Sequence[ListingSet]
    dev_set: ListingSet | None = None  # None: some training listings are held out
    test_set: ListingSet | None = None  # kept out of the training text, and translated after training
    monolingual_sets: Sequence[ListingSet] = ()
    options: Mapping[str, object] = field(default_factory=dict)
    name: str = ""
    seed: int = 1
    tokenized: bool = False
    backwards: bool = False
    allow_overlap: bool = False  # with the project's sets that are neither the dev nor the test set

    @property
    def languages(self) -> tuple[str, str]:
        """Those of the model: from and to."""
        source, target = languages_of([*self.training_sets, *filter(None, [self.dev_set])])
        return (target, source) if self.backwards else (source, target)


def site_options(engine: Engine) -> list[Option]:
    """The options that the site offers. Paths and devices are left to the worker's environment."""
    return [option for option in engine.options if not option.local]


def check_plan(plan: TrainingPlan) -> None:
    engine = get_engine(plan.engine)
    require_available(engine)
    engine.require_known(plan.options, site_options(engine))
    engine.settings(plan.options)
    if not 0 <= plan.seed <= MAX_SEED:
        raise Refusal(f"The seed must be between 0 and {MAX_SEED}.")
    _check_sets(plan)
    _check_languages(plan)
    if plan.monolingual_sets and not engine.uses_monolingual:
        raise Refusal(f"{engine.label} cannot learn from monolingual text. Back-translate it first.")
    if engine.uses_pictures and plan.backwards:
        raise Refusal("A model that translates back sees no pictures. Choose NMT_t.")
    if engine.uses_pictures and not any(each.picture_count for each in plan.training_sets):
        raise Refusal(
            f"{engine.label} learns from pictures, and the training sets have none. Add them first."
        )


def _check_sets(plan: TrainingPlan) -> None:
    if not plan.training_sets:
        raise Refusal("Choose at least one training set.")
    for each in [*plan.training_sets, *plan.monolingual_sets, *filter(None, [plan.dev_set, plan.test_set])]:
        require_titles(each)
    for each in [*plan.training_sets, *filter(None, [plan.dev_set])]:
        if not each.reference_count or not titles_of(each).filter(references__0__isnull=False).exists():
            raise Refusal(f"{each} has no reference translations to learn from. Choose another set.")
    for role, chosen in (("dev", plan.dev_set), ("test", plan.test_set)):
        if chosen and not chosen.listing_count:
            raise Refusal(f"{chosen} has no listings. Choose another {role} set.")
        if chosen and chosen.synthetic:
            raise Refusal(f"{chosen} is synthetic, so it cannot be the {role} set. Choose a real one.")
        if chosen and chosen in plan.training_sets:
            raise Refusal(f"{chosen} cannot be both a training set and the {role} set. Split it first.")
    if plan.test_set and plan.test_set == plan.dev_set:
        raise Refusal(f"{plan.test_set} cannot be both the dev set and the test set. Choose another.")
    if all(each.synthetic for each in plan.training_sets) and (plan.backwards or not plan.dev_set):
        raise Refusal("All these training sets are synthetic. Add a real one.")


def _check_languages(plan: TrainingPlan) -> None:
    source, target = plan.languages
    if plan.test_set and not (plan.backwards and fits(plan.test_set, target, source)):
        require_fit(plan.test_set, source, target)
    for each in plan.monolingual_sets:
        require_fit(each, target, "")
