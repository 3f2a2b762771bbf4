"""The listings that a candidate made worse, and the programme's list of known errors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from accounts.audit import record
from accounts.models import User
from campaigns.design.candidates import as_shown, outputs_of
from core.batches import batched
from listings.models import Listing
from listings.sets import CHUNK
from releases.access import known_errors_of
from releases.findings import Findings, critical, lesser
from releases.models import Comparison, KnownError
from releases.results import Regression
from releases.scores import ScorePair

FLAGGED = "Flagged as a critical error."
BACK = "A known error is back."
MOST_KEPT = 100
MOST_WITHOUT_ERROR = 10


def _texts(one: Comparison, listing_ids: Sequence[int]) -> Iterator[tuple[Listing, str, str]]:
    """Each with the baseline's output and the candidate's, if it has both."""
    run_ids = [one.baseline_id, one.candidate_id or 0]
    for chunk in batched(listing_ids, CHUNK):
        listings, outputs = Listing.objects.in_bulk(chunk), outputs_of(run_ids, chunk)
        for pk in chunk:
            if len(outputs[pk]) == len(run_ids):
                yield listings[pk], outputs[pk][run_ids[0]].visible, outputs[pk][run_ids[1]].visible


def hold_against_list(one: Comparison, findings: Findings) -> tuple[int, set[int]]:
    """How many listings have a known error, and the ids of those in which the candidate brings it back.

    It does if it writes the same text, or if the same check finds fault again, and the baseline does not.
    """
    known: dict[str, list[KnownError]] = defaultdict(list)
    for error in known_errors_of(one.release.programme).filter(tag=one.tag, dismissed=False):
        known[error.source].append(error)
    sources = one.listing_set.listings.values_list("id", "source").iterator() if known and one.changed else ()
    ids = [pk for pk, source in sources if source in known]
    new, gone = (
        {(each.listing_id, each.kind) for each in own.standing} for own in (findings.new, findings.gone)
    )
    faults = new - gone
    return len(ids), {
        listing.pk
        for listing, before, after in _texts(one, ids)
        for error in known[listing.source]
        if as_shown(before) != as_shown(error.text) == as_shown(after)
        or (listing.pk, error.check_name) in faults
    }


def worst(
    one: Comparison, pairs: Sequence[ScorePair], findings: Findings, back: set[int]
) -> list[Regression]:
    """Those with a new critical error, then those that lost most, and then those with a lesser error."""
    sign = one.release.criterion.lead_sign
    losses = {pair.listing_id: sign * (pair.before - pair.after) for pair in pairs}
    notes: dict[int, list[str]] = defaultdict(list)
    for pk in sorted(back):
        notes[pk].append(BACK)
    for each in critical(findings.new.confirmed):
        notes[each.listing_id].append(each.message)
    for pair in pairs:
        if pair.critical_after and not pair.critical_before:
            notes[pair.listing_id].append(FLAGGED)
    lost = sorted(
        (pk for pk, loss in losses.items() if loss > 0 and pk not in notes), key=lambda pk: -losses[pk]
    )
    ids = [*sorted(notes, key=lambda pk: (-len(notes[pk]), -losses.get(pk, 0))), *lost[:MOST_WITHOUT_ERROR]]
    remarks: dict[int, list[str]] = defaultdict(list)
    for each in lesser(findings.new.confirmed):
        remarks[each.listing_id].append(each.message)
    return [
        Regression(
            each.key,
            each.source,
            each.picture_id,
            before,
            after,
            losses.get(each.pk),
            tuple(notes[each.pk]),
            tuple(remarks[each.pk]),
        )
        for each, before, after in _texts(one, list(dict.fromkeys([*ids, *remarks]))[:MOST_KEPT])
    ]


def errors_to_list(one: Comparison, pairs: Sequence[ScorePair], findings: Findings) -> Iterator[KnownError]:
    """Its confirmed critical errors, the baseline's among them. They are not saved."""

    def error(listing: Listing, text: str, note: str, check: str = "") -> KnownError:
        texts = {"key": listing.key, "source": listing.source, "text": text, "note": note}
        return KnownError(release=one.release, tag=one.tag, check_name=check, **texts)

    for each in critical(findings.new.confirmed + findings.gone.confirmed):
        yield error(each.listing, each.text, each.message, each.kind)
    flagged = {pair.listing_id: pair for pair in pairs if pair.critical_before or pair.critical_after}
    for listing, before, after in _texts(one, list(flagged)):
        pair = flagged[listing.pk]
        for text, is_critical in ((before, pair.critical_before), (after, pair.critical_after)):
            if is_critical:
                yield error(listing, text, FLAGGED)


def dismiss(user: User, error: KnownError, *, dismissed: bool) -> None:
    """Take it off the list, or put it back. Decisions that were made stay as they are."""
    error.dismissed, programme = dismissed, error.release.programme
    error.save(update_fields=["dismissed"])
    subject = f"the known error in {error.key} of programme {programme}"
    record(user, programme.project, "dismissed" if dismissed else "restored", subject)
