"""Shipping a candidate, overruling a decision, and going back. The decision itself never changes."""

from collections.abc import Collection

from django.db import transaction

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from releases.decisions import CandidateVerdicts, LanguageVerdict, decision_of
from releases.models import Programme, Release, Ruling

Action = Ruling.Action
LONGEST_REASON = 1000


def is_latest(release: Release) -> bool:
    """A later release has built on the baseline as this one left it."""
    return release.state == Release.State.DECIDED and release.programme.started.first() == release


@transaction.atomic
def rule_on(
    user: User | None,
    release: Release,
    action: str,
    candidate: str,
    languages: Collection[str] = (),
    reason: str = "",
) -> None:
    """Without `languages`, in all. But shipping without a reason takes only those that may ship."""
    Programme.objects.select_for_update().get(pk=release.programme_id)
    if release.state != Release.State.DECIDED:
        raise Refusal(f"{release} has no decision.")
    if not is_latest(release):
        raise Refusal("A later release has started. Change the baseline in the programme's settings instead.")
    own = next((one for one in decision_of(release).candidates if one.name == candidate), None)
    if own is None:
        raise Refusal(f"{release} has no candidate “{candidate}”.")
    reason = reason.strip()
    chosen = _chosen(own, action, languages, reason)
    is_cleared = all(one in own.cleared for one in chosen)
    splits = own.together and bool(languages) and chosen != own.verdicts
    if splits and not reason:
        raise Refusal("These languages ship together. Choose all of them, or say why you overrule that.")
    overrules = action == Action.HOLD or (action == Action.SHIP and (splits or not is_cleared))
    if overrules and not reason:
        raise Refusal("Say why you overrule the decision. The reason stays on its page.")
    changed = [one for one in chosen if _apply(one, action, is_cleared=one in own.cleared)]
    if not changed:
        raise Refusal(f"That would change nothing about {candidate}.")
    ruling = release.rulings.create(
        action=action,
        candidate=candidate,
        languages=[] if chosen == own.verdicts else [one.comparison.tag for one in chosen],
        overrules=overrules,
        reason=reason,
        by=user.username if user else "Evalsite",
    )
    record(user, release.programme.project, ruling.get_action_display(), f"{candidate} of {release.title}")


def _chosen(
    own: CandidateVerdicts, action: str, languages: Collection[str], reason: str
) -> list[LanguageVerdict]:
    tags = [one.comparison.tag for one in own.verdicts]
    if unknown := [tag for tag in languages if tag not in tags]:
        raise Refusal(f"This release has no language “{unknown[0]}”. It has: {', '.join(tags)}.")
    if not languages and (own.is_overruled or not own.together) and action == Action.SHIP and not reason:
        return own.to_ship or own.verdicts
    return [one for one in own.verdicts if one.comparison.tag in (languages or tags)]


def _apply(verdict: LanguageVerdict, action: str, *, is_cleared: bool) -> bool:
    """Returns whether anything changed."""
    one, before = verdict.comparison, (verdict.comparison.shipped, verdict.comparison.overruled)
    ships = action == Action.SHIP
    language = one.release.programme.languages.filter(tag=one.tag).first()
    # Where it has no outputs, or the same, the baseline stays.
    if language and one.candidate and one.changed and ships != one.shipped:
        expected, wanted = (one.baseline, one.candidate) if ships else (one.candidate, one.baseline)
        if language.baseline != expected and ships:
            raise Refusal(
                f"In {one.language}, the baseline is now {language.baseline}, which {one.name} was not "
                "compared with. Undo that first, or start a new release."
            )
        if language.baseline == expected:
            language.baseline = wanted
            language.save(update_fields=["baseline"])
    one.shipped = ships
    is_against = ships and not is_cleared and verdict.result.decision != "ship"
    one.overruled = "ship" if is_against else "blocked" if action == Action.HOLD else ""
    one.save(update_fields=["shipped", "overruled"])
    return (one.shipped, one.overruled) != before
