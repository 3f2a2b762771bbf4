"""A release in one line, for lists."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.wording import counted
from releases.decisions import decision_of
from releases.models import Programme, Release
from releases.rulings import is_latest
from releases.status import hitches_of, percent_done, waiting_findings, waits_for_start


@dataclass(frozen=True)
class ReleaseSummary:
    release: Release
    state: str  # the outcome, once there is one
    sentence: str
    to_do: str = ""  # if it waits for a lead


def summary_of(release: Release) -> ReleaseSummary:
    if release.state == Release.State.DECIDED:
        decision = decision_of(release)
        is_open = not any(one.is_ruled_on for one in decision.candidates) and is_latest(release)
        can_ship = is_open and any(one.to_ship for one in decision.candidates)
        ships_somewhere = any(one.to_ship or one.has_shipped for one in decision.candidates)
        state = "ship in part" if ships_somewhere and decision.outcome != "ship" else decision.outcome
        return ReleaseSummary(release, state, decision.headline, "Make it the baseline" if can_ship else "")
    if hitches := hitches_of(release):
        return ReleaseSummary(release, "stuck", hitches[0].why, "See what to do")
    if release.state == Release.State.JUDGING:
        sentence, waiting = f"{percent_done(release)}% is judged.", waiting_findings(release)
        if waiting:
            sentence += f" People have {counted(sum(one.count for one in waiting), 'finding')} to confirm."
        to_do = "Tell them" if any(one.untold for one in waiting) else ""
        return ReleaseSummary(release, release.state, sentence, to_do)
    if waits_for_start(release):
        return ReleaseSummary(release, release.state, "Its outputs are here.", "Start it")
    if release.upload and release.upload.state == "waiting":
        return ReleaseSummary(release, release.state, "Its files are not imported yet.", "Check them")
    return ReleaseSummary(
        release,
        release.state,
        "Its outputs are on their way." if release.state == Release.State.DRAFT else "",
    )


def summaries_of(programmes: Iterable[Programme]) -> list[tuple[Programme, ReleaseSummary | None]]:
    """Each with its latest release."""
    latest = ((one, one.releases.exclude(state=Release.State.CANCELLED).first()) for one in programmes)
    return [(one, summary_of(release) if release else None) for one, release in latest]
