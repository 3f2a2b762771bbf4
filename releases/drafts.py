"""Beginning a release, from an upload, translators or outputs that are here, and starting it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.wording import counted, listed
from exchange import uploads
from exchange.models import Upload
from listings.models import ListingSet
from people.engagements import require_ahead
from releases.changes import Change, change_of
from releases.models import Comparison, Programme, Release
from releases.offers import Offer, awaited_jobs, has_outputs, offer_of, sets_for
from releases.planning import ReleasePlan, Workforce, plan_for, seconds_for
from releases.shortfalls import Shortfall, shortfalls_of
from services import translations
from services.models import Translator
from translation.access import runs_of

MOST_CANDIDATES = 6
# A candidate that failed on the hard listings would look better than it is.
MOST_LACKING = 0.01


def current_sets(programme: Programme) -> list[ListingSet]:
    return [one.listing_set for one in programme.languages.select_related("listing_set__catalogue")]


def require_idle(programme: Programme) -> None:
    if running := programme.releases.filter(state=Release.State.JUDGING).first():
        raise Refusal(f"{running} is still being judged. Wait for its decision, or cancel it.")
    # A pipeline may be waiting for it.
    for draft in programme.releases.filter(state=Release.State.DRAFT, start_with__isnull=False):
        if not any(job.can_retry for job in awaited_jobs(draft)):
            raise Refusal(f"{draft} is about to start. Wait for its decision, or delete it.")


@transaction.atomic
def new_draft(
    user: User | None, programme: Programme, sets: Sequence[ListingSet] = (), **values: Any
) -> Release:
    """It replaces the programme's earlier draft. Without `sets`, it is on the same products."""
    Programme.objects.select_for_update().get(pk=programme.pk)
    require_idle(programme)
    chosen = sets_for(programme, sets or current_sets(programme)).values()
    programme.releases.filter(state=Release.State.DRAFT).delete()
    number = programme.releases.aggregate(last=Max("number", default=0))["last"] + 1
    set_ids = [one.pk for one in chosen]
    return programme.releases.create(
        number=number, created_by=user, set_ids=set_ids, **programme.rules, **values
    )


def from_files(
    user: User,
    programme: Programme,
    files: uploads.NamedFiles,
    sets: Sequence[ListingSet],
    *,
    new_products: bool,
    deadline: date | None = None,
    start_with: dict[str, Any] | None = None,
) -> tuple[Release, Upload]:
    """The files hold candidates' outputs, or else products with the baseline's and the candidates'.

    Given `start_with`, the choices for `start`, it starts by itself once they are imported.
    """
    require_idle(programme)
    if new_products:
        upload = uploads.start_upload(user, programme.project, Upload.Kind.LISTINGS, files)
    else:
        first = next(iter(sets_for(programme, sets or current_sets(programme)).values()))
        target = (None, first.catalogue) if first.catalogue else (first, None)
        upload = uploads.start_upload(user, programme.project, Upload.Kind.OUTPUTS, files, *target)
    return new_draft(user, programme, upload=upload, start_with=start_with, deadline=deadline), upload


@dataclass(frozen=True)
class Order:
    """What one translator would be asked for."""

    translator: Translator
    sets: list[ListingSet]
    afresh: bool

    @property
    def offer(self) -> str:
        return translations.estimate_digest(self.translator, self.sets)

    @property
    def estimate(self) -> translations.SendingEstimate:
        return translations.estimate(self.translator, self.sets, afresh=self.afresh)


def orders_for(programme: Programme, chosen: Sequence[Translator], sets: Sequence[ListingSet]) -> list[Order]:
    """The candidates', and the baseline's where other products lack its outputs and it can be called."""
    by_tag, languages = sets_for(programme, sets or current_sets(programme)), list(programme.languages.all())
    baselines, orders = {one.baseline_id for one in languages}, []
    for translator in chosen:
        translations.require_ready(translator, own := list(by_tag.values()))
        # Its stored answers are the baseline. Only new ones can show how the service has changed.
        earlier = (translations.current_translation(translator, one) for one in own)
        orders.append(Order(translator, own, all(one and one.run_id in baselines for one in earlier)))
    for translator in programme.project.translators.exclude(pk__in=[one.pk for one in chosen]):
        own = [by_tag[one.tag] for one in languages if one.baseline.system_id == translator.system_id]
        if lacking := [one for one in own if not runs_of(one).filter(system=translator.system_id)]:
            orders.append(Order(translator, lacking, afresh=False))
    return orders


@transaction.atomic
def from_translators(
    user: User,
    programme: Programme,
    chosen: Sequence[Translator],
    sets: Sequence[ListingSet] = (),
    deadline: date | None = None,
    offers: Sequence[str] = (),
    **choices: Any,
) -> Release:
    """It starts by itself once they have answered. `choices` are for `start`."""
    if not chosen:
        raise Refusal("Choose a translator of this project.")
    require_teams(programme)
    release = new_draft(user, programme, sets, start_with=choices, deadline=deadline)
    for order in orders_for(programme, chosen, sets):
        translations.require_offer(order.translator, order.sets, *offers)
        started = translations.start_translations(user, order.translator, order.sets, afresh=order.afresh)
        release.translations.add(*started)
    return release


def require_teams(programme: Programme) -> None:
    for one in programme.languages.all():
        if not one.team:
            raise Refusal(f"Nobody judges {one.language}. Choose its people in the programme's settings.")


@dataclass(frozen=True)
class Proposal:
    comparisons: list[Comparison]  # unsaved
    plan: ReleasePlan
    hours: float
    unmatched: dict[str, int]  # by candidate, the most listings in a language that the baseline lacks
    shortfalls: list[Shortfall]

    @property
    def cautions(self) -> list[str]:
        noun, sizes = self.plan.noun, dict[str, int]()
        for one in self.comparisons:
            if one.sample_size:
                sizes[one.tag] = min(one.sample_size, sizes.get(one.tag, one.sample_size))
        return [
            *self.plan.cautions,
            *(
                f"{name} translates {counted(count, noun)} that the baseline lacks. Nobody judges those."
                for name, count in self.unmatched.items()
                if count
            ),
            *([] if self.shortfalls else self.plan.cautions_at(sizes)),
        ]

    @property
    def repeats(self) -> list[str]:
        """Why outputs that were judged in an earlier release are judged again."""
        tried: dict[str, list[str]] = {}
        for one in self.comparisons:
            if one.earlier_tries:
                tried.setdefault(one.name, []).append(one.language)
        pooled = ", and critical errors count over all languages" if len(self.plan.languages) > 1 else ""
        return [
            f"{name} has not changed in {listed(languages)} since its last try, but is judged again: "
            f"earlier judgments never enter a decision{pooled}."
            for name, languages in tried.items()
        ]


def usual_candidates(offer: Offer, baseline: str) -> list[str]:
    runs = offer.baseline(baseline).items()
    return [name for name in offer.usual_candidates if not offer.systems[name].items() <= runs]


def likely_candidates(offer: Offer) -> list[str]:
    """Before a lead has said which system is the baseline."""
    return usual_candidates(offer, "") if offer.usual_baseline else offer.usual_candidates


def propose(
    release: Release,
    offer: Offer,
    baseline: str = "",
    candidates: Sequence[str] | None = None,
    listings: int | None = None,
) -> Proposal:
    """What starting would do. Systems go by name. `listings` replaces the planned size of each sample."""
    programme, before = release.programme, offer.baseline(baseline)
    names = list(dict.fromkeys(usual_candidates(offer, baseline) if candidates is None else candidates))
    if not 1 <= len(names) <= MOST_CANDIDATES:
        raise Refusal(f"Choose from 1 to {MOST_CANDIDATES} candidates.")
    require_teams(programme)
    languages = list(programme.languages.all())
    teams = {one.tag: Workforce(len(one.team), 0) for one in languages}
    plan = plan_for(programme, teams, len(names), next(iter(offer.sets.values())).whole_word)
    comparisons, seconds, unmatched = [], 0.0, dict.fromkeys(names, 0)
    for name in names:
        for language in languages:
            run, old = offer.named(name).get(tag := language.tag), before[tag]
            one = Comparison(release=release, name=name, tag=tag, candidate=run, listing_set=offer.sets[tag])
            one.baseline, one.former_baseline = old, language.baseline
            # A system's next outputs may be compared with its first.
            one.baseline_name = f"{name} (run {old.number})" if old.name == name else old.name
            if run:
                seconds += _size(one, change := change_of(old, run), listings or plan.languages[tag].listings)
                unmatched[name] = max(unmatched[name], change.unmatched)
            comparisons.append(one)
        if not any(one.changed for one in comparisons if one.name == name):
            raise Refusal(f"{name} wrote the same as the baseline throughout, so there is nothing to decide.")
    return Proposal(comparisons, plan, seconds / 3600, unmatched, shortfalls_of(comparisons, programme))


def _size(one: Comparison, change: Change, wanted: int) -> float:
    """Returns the seconds that its sample takes."""
    noun = one.listing_set.whole_word
    if change.lacking > MOST_LACKING * change.total:
        raise Refusal(
            f"In {one.language}, {one.name} lacks the outputs of {counted(change.lacking, noun)} "
            f"of {change.total:,}. A candidate must translate what the baseline does."
        )
    if change.unmatched_parts:
        what = listed([f"“{part}”" if part else f"these {noun}s" for part in change.unmatched_parts])
        raise Refusal(
            f"In {one.language}, {one.name} translates {what} and {one.baseline_name} does not, so there is "
            "nothing to compare with. Choose or upload a baseline with all that is in production."
        )
    one.total, one.changed, one.lacking = change.total, len(change.changed), change.lacking
    if not one.changed:
        return 0
    one.sample_size, one.earlier_tries = min(wanted, one.changed), tries_before(one)
    return seconds_for(len(change.listing_ids), change.characters) * one.sample_size / one.changed


def tries_before(one: Comparison) -> list[int]:
    """Its digest takes a while, so outputs under another name are known only once its work opens."""
    judged = Comparison.objects.filter(release__programme=one.release.programme, tag=one.tag).exclude(
        digest=""
    )
    same = judged.exclude(release=one.release).filter(Q(candidate=one.candidate) | Q(digest=one.digest))
    return sorted(set(same.values_list("release__number", flat=True)))


def _baselines(programme: Programme) -> dict[str, int]:
    return dict(programme.languages.values_list("tag", "baseline"))


def start(
    user: User | None,
    release: Release,
    baseline: str = "",
    candidates: Sequence[str] | None = None,
    listings: int | None = None,
    deadline: date | None = None,
) -> None:
    """Fix the rules and the samples' sizes. `scheduler` then opens the work."""
    if release.state != Release.State.DRAFT or not has_outputs(release):
        raise Refusal(f"{release} has started already, or its outputs are not here yet.")
    require_ahead(deadline)
    programme = release.programme
    baselines = _baselines(programme)
    proposal = propose(release, offer_of(release), baseline, candidates, listings)
    values = {"started_at": timezone.now(), "upload": None, "problem": "", **programme.rules}
    values["deadline"] = deadline or release.deadline
    with transaction.atomic():
        Programme.objects.select_for_update().get(pk=programme.pk)
        # Otherwise this would take back what a lead shipped while the outputs were being compared.
        if _baselines(programme) != baselines:
            raise Refusal("The baseline was changed just now. Look at the plan, and start again.")
        if not Release.objects.filter(pk=release.pk, state=Release.State.DRAFT).update(
            state=Release.State.JUDGING, **values
        ):
            raise Refusal(f"{release} was started or discarded just now.")
        for one in Comparison.objects.bulk_create(proposal.comparisons):
            programme.languages.filter(tag=one.tag).update(listing_set=one.listing_set, baseline=one.baseline)
        record(user, programme.project, "started", release.title)
    release.refresh_from_db()
