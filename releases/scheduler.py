"""Taking a release from step to step. All its state is in the database, so it goes on after a restart."""

from contextlib import suppress

from django.conf import settings
from django.core.cache import cache
from django.db import transaction

from accounts.access import require_admin
from accounts.audit import record
from accounts.models import User
from campaigns.lifecycle import unfreezing
from core.errors import Refusal
from core.progress import Progress
from people.mail.notices import EVERY_SECONDS, tell_of_work
from people.models import Engagement
from releases import drafts
from releases.deciding import close_work, decide_release
from releases.findings import unchecked
from releases.letters import tell_lead
from releases.models import Release
from releases.offers import has_outputs
from releases.opening import are_findings_due, open_findings, open_sample
from releases.status import comparisons_of, hitches_of, is_done
from worker import jobs
from worker.attempts import Attempt
from worker.execution import carrying_on


def advance_all() -> None:
    """A chore. The demo takes its simulated releases through their steps by itself."""
    for release in Release.objects.filter(
        state__in=[Release.State.DRAFT, Release.State.JUDGING], simulated=False
    ):
        with carrying_on():
            queue_if_due(release)
            is_time = settings.SENDS_MAIL and cache.add(f"release-hitches-{release.pk}", True, EVERY_SECONDS)
            if is_time and (hitches := hitches_of(release)):
                tell_lead(release, stuck_on=hitches[0].url)


def queue_if_due(release: Release, *, again: bool = False) -> None:
    """A job that failed would only fail once more, so it waits for a lead unless `again`."""
    job = release.job
    if (job and (job.is_live or (job.can_retry and not again))) or not _is_due(release):
        return
    with transaction.atomic():
        arguments, key = {"release_id": release.pk}, f"release {release.pk}"
        job = jobs.enqueue("advance_release", release.programme.project, release.title, arguments, key=key)
        Release.objects.filter(pk=release.pk).update(job=job)
    release.job = job


def _is_due(release: Release) -> bool:
    if release.state != Release.State.JUDGING:
        return (
            release.state == Release.State.DRAFT and release.start_with is not None and has_outputs(release)
        )
    comparisons = comparisons_of(release)
    if release.cut_short or not all(one.is_sampled for one in comparisons):
        return True
    return any(map(are_findings_due, comparisons)) or _is_judged(release)


def _is_judged(release: Release) -> bool:
    """Its runs are checked again if the glossary changes, and the decision reads their findings."""
    comparisons = comparisons_of(release)
    is_answered = all(one.is_checked and all(map(is_done, one.campaigns)) for one in comparisons)
    return is_answered and not any(map(unchecked, comparisons))


def advance_job(attempt: Attempt, release_id: int) -> dict[str, str] | None:
    if not (release := Release.objects.filter(pk=release_id).first()):
        return None
    advance(release, attempt.progress)
    return {"url": release.get_absolute_url()}


def advance(release: Release, progress: Progress) -> None:
    if release.state == Release.State.DRAFT and _is_due(release):
        try:
            drafts.start(release.created_by, release, **release.start_with or {})
        except Refusal as refusal:
            draft = Release.objects.filter(pk=release.pk, state=Release.State.DRAFT)
            draft.update(problem=str(refusal), start_with=None)
    if release.state != Release.State.JUDGING:
        return
    comparisons = [] if release.cut_short else comparisons_of(release)
    try:
        for done, one in enumerate(comparisons):
            if not one.is_sampled:
                progress(done, len(comparisons), f"Drawing the sample in {one.language}")
                open_sample(one)
        for one in filter(are_findings_due, comparisons):
            open_findings(one)
    finally:
        if Release.objects.filter(pk=release.pk, state=Release.State.CANCELLED).exists():
            close_work(release)
    campaigns = [campaign for one in comparisons for campaign in one.campaigns]
    tell_of_work(Engagement.objects.filter(annotator__campaign__in=campaigns))
    if release.cut_short or _is_judged(release):
        decide_release(release)


def decide_now(user: User, release: Release) -> None:
    """A language whose work is unfinished can be blocked, but cannot ship."""
    if not Release.objects.filter(pk=release.pk, state=Release.State.JUDGING).update(cut_short=True):
        raise Refusal(f"{release} is not being judged.")
    record(user, release.programme.project, "cut short", release.title)
    release.refresh_from_db()
    queue_if_due(release, again=True)


def cancel(user: User, release: Release) -> None:
    """Its work stops, and the programme is as it was before."""
    with transaction.atomic():
        if not Release.objects.filter(pk=release.pk, state=Release.State.JUDGING).update(
            state=Release.State.CANCELLED
        ):
            raise Refusal(f"{release} is not being judged.")
        for one in comparisons_of(release):
            if (former := one.former_baseline) and former.published and former.listing_set.published:
                unchanged = release.programme.languages.filter(tag=one.tag, baseline=one.baseline_id)
                unchanged.update(baseline=former, listing_set=former.listing_set)
            # Nobody judged these outputs, so a later release of them does not count as a second try.
            if not one.sample or not one.sample.annotators.filter(answer_count__gt=0).exists():
                release.comparisons.filter(pk=one.pk).update(digest="")
        record(user, release.programme.project, "cancelled", release.title)
    close_work(release)
    release.refresh_from_db()


@transaction.atomic
def delete_release(user: User, release: Release) -> None:
    """Its campaigns and outputs stay, and so does the baseline."""
    release.refresh_from_db(from_queryset=Release.objects.select_for_update())
    if release.state == Release.State.JUDGING:
        raise Refusal(f"{release} is being judged. Cancel it first.")
    if release.state != Release.State.DRAFT:
        require_admin(user, release.programme.project)
        record(user, release.programme.project, "deleted", release.title)
    elif release.translations.exists():
        # They cost money for a release that nobody wants. Their answers so far are kept.
        require_admin(user, release.programme.project)
        for one in release.translations.all():
            with suppress(Refusal):  # it has ended
                if one.job:
                    jobs.cancel(one.job)
    with unfreezing(release.comparisons.values_list("listing_set", flat=True)):
        release.delete()
