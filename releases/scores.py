"""What people said of a comparison's sample."""

from dataclasses import dataclass

from campaigns.models import Campaign
from campaigns.progress import ending_of
from campaigns.records import COUNTED, observations_of
from exchange.judgments.remarks import critical_outputs
from releases.changes import change_of
from releases.findings import Findings, to_confirm, unchecked
from releases.models import Comparison

# The share of a sample that may go unjudged. A candidate's worst outputs may be those that get skipped.
MOST_UNJUDGED = 0.05


@dataclass(frozen=True)
class ScorePair:
    """One annotator's scores for both outputs of a listing."""

    annotator: int  # counted from 1, so that it leads to nobody
    listing_id: int
    key: str
    document: str
    before: float
    after: float
    critical_before: bool
    critical_after: bool


def pairs_of(one: Comparison) -> list[ScorePair]:
    if not (campaign := one.sample) or not campaign.published or not one.candidate:
        return []
    frame = observations_of(campaign, [COUNTED])
    frame = frame[frame["criterion"] == one.release.criterion.name]
    flagged, changed = critical_outputs(campaign), change_of(one.baseline, one.candidate).listing_ids
    names = ["annotator_id", "listing_id", "listing", "document", "run", "value", "screen", "candidate"]
    rows = list(frame[names].astype(object).itertuples(index=False, name=None))
    answers = {
        (who, pk, run): (value, (screen, text) in flagged) for who, pk, _, _, run, value, screen, text in rows
    }
    numbers = {pk: number for number, pk in enumerate(sorted({row[0] for row in rows}), 1)}
    pairs = []
    for who, pk, key, document in sorted({row[:4] for row in rows}, key=lambda row: (row[1], row[0])):
        old, new = (answers.get((who, pk, run)) for run in (one.baseline_id, one.candidate_id))
        if old and new and pk in changed:
            pairs.append(ScorePair(numbers[who], int(pk), key, document, old[0], new[0], old[1], new[1]))
    return pairs


def is_complete(one: Comparison, pairs: list[ScorePair], findings: Findings) -> bool:
    """Whether the work was done as planned: stopping or going on after a look would raise the risk."""
    judged = len({pair.document or pair.listing_id for pair in pairs})
    enough = judged >= (1 - MOST_UNJUDGED) * one.sample_size
    has_asked = one.is_checked or not to_confirm(one, findings)
    return enough and has_asked and not unchecked(one) and all(map(_as_planned, one.campaigns))


def _as_planned(campaign: Campaign) -> bool:
    return not campaign.extended_at and (campaign.completed or ending_of(campaign) is not None)
