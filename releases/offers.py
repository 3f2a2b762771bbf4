"""What a draft can compare, once its outputs are here."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace

from core.errors import Refusal
from core.wording import listed
from listings.models import ListingSet
from releases.models import Comparison, Language, Programme, Release
from translation.access import latest_runs, runs_of
from translation.models import Run
from web.languages import language_name
from worker.models import Job

RunsByLanguage = dict[str, Run]  # by language


@dataclass(frozen=True)
class Offer:
    sets: dict[str, ListingSet]
    systems: dict[str, RunsByLanguage]  # every system's latest outputs, or those that came with the draft
    usual_baseline: RunsByLanguage  # empty if a lead must say
    usual_candidates: list[str]

    def baseline(self, name: str) -> RunsByLanguage:
        if not name and not self.usual_baseline:
            raise Refusal(f"Say which system is in production today: {listed(list(self.systems), 'or')}.")
        runs = self.named(name) if name else self.usual_baseline
        if lacking := [language_name(tag) for tag in self.sets if tag not in runs]:
            raise Refusal(f"{name} has no outputs in {listed(lacking)}, so it cannot be the baseline.")
        return runs

    def named(self, name: str) -> RunsByLanguage:
        if name not in self.systems:
            raise Refusal(f"These products have no system “{name}”. They have: {', '.join(self.systems)}.")
        return self.systems[name]


def awaited_jobs(release: Release) -> list[Job]:
    """The import or the translations that have not ended well."""
    sources = [release.upload] if release.upload else release.translations.select_related("job")
    return [one.job for one in sources if one.job and one.job.state != Job.State.DONE]


def has_outputs(release: Release) -> bool:
    return release.upload.imported if release.upload else not awaited_jobs(release)


def sets_for(programme: Programme, sets: Iterable[ListingSet]) -> dict[str, ListingSet]:
    """Of these, one for each of the programme's languages."""
    found = {one.target_language: one for one in sets}
    tags = [one.tag for one in programme.languages.all()]
    if lacking := [language_name(tag) for tag in tags if tag not in found]:
        raise Refusal(
            f"These products do not come in {listed(lacking)}. Upload all the programme's languages, "
            "or leave some out in its settings."
        )
    return {tag: found[tag] for tag in tags}


def offer_of(release: Release) -> Offer:
    programme, upload = release.programme, release.upload
    shown = programme.project.sets.filter(published=True)
    sets = sets_for(programme, shown.filter(pk__in=upload.set_ids if upload else release.set_ids))
    made, present = _brought(release)
    offer = offer_on(programme, sets, made, present)
    if not made and release.start_with is not None:  # its translator was deleted, and nobody is there to ask
        return replace(offer, usual_candidates=[])
    return offer


def offer_on(
    programme: Programme,
    sets: dict[str, ListingSet],
    made: Set[int] = frozenset(),
    present: Set[int] = frozenset(),
) -> Offer:
    systems = _by_system(sets, latest_runs)
    # An upload that lacks a language must not be made whole with last month's outputs.
    brought = _by_system(sets, lambda one: runs_of(one).filter(pk__in=made | present))
    earlier = Comparison.objects.filter(release__programme=programme, release__state=Release.State.DECIDED)
    known = {pk for pair in earlier.values_list("baseline", "candidate") for pk in pair}
    usual = [
        name
        for name, runs in (brought or systems).items()
        if any(run.pk in made if made else run.pk not in known for run in runs.values())
    ]
    languages = list(programme.languages.select_related("baseline__system"))
    return Offer(sets, systems | brought, _usual_baseline(programme, languages, sets, systems), usual)


def _by_system(
    sets: Mapping[str, ListingSet], runs_in: Callable[[ListingSet], Iterable[Run]]
) -> dict[str, RunsByLanguage]:
    systems: dict[str, RunsByLanguage] = {}
    for tag, listing_set in sets.items():
        for run in runs_in(listing_set):
            systems.setdefault(run.system.name, {})[tag] = run
    return systems


def _brought(release: Release) -> tuple[set[int], set[int]]:
    """The ids of the runs that came with it, and of those whose outputs its files only repeat."""
    if not release.upload:
        return {one.run_id for one in release.translations.all() if one.run_id}, set()
    saved = release.upload.job.saved if release.upload.job else {}
    return set(saved.get("run_ids", [])), set(saved.get("present_run_ids", []))


def _usual_baseline(
    programme: Programme,
    languages: list[Language],
    sets: Mapping[str, ListingSet],
    systems: Mapping[str, RunsByLanguage],
) -> RunsByLanguage:
    """On other products, a name must leave no doubt.

    Once “New” has shipped, a file with “Production” and “New” could mean either.
    """
    found = {}
    for one in languages:
        names = {one.baseline.system.name, programme.first_baseline}
        runs = [systems[name][one.tag] for name in names if one.tag in systems.get(name, {})]
        if one.listing_set_id == sets[one.tag].pk:
            found[one.tag] = one.baseline
        elif len(runs) == 1:
            found[one.tag] = runs[0]
        else:
            return {}
    return found
