"""The distinct translations of sampled listings. Systems that wrote the same are judged once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from campaigns.design.stretches import Stretch
from campaigns.models import Campaign, Candidate
from core.parts import StoredText
from translation.models import Output

# By listing id, and then by run id.
Outputs = Mapping[int, Mapping[int, StoredText]]
# One translation of a stretch: its candidates, by listing id.
StretchVersion = dict[int, Candidate]


def as_shown(text: str) -> str:
    """Without stray spaces, which would give a system away."""
    text = unicodedata.normalize("NFC", text).strip()
    # This is called for every output of a run, and the test is much quicker than the substitution.
    return re.sub(r"[ \t]+", " ", text) if "  " in text or "\t" in text else text


def as_compared(text: str, html: str) -> str:
    """Two outputs are the same if this is. Their markup counts, but not how wide their spaces are."""
    return as_shown(html or text)


def outputs_of(run_ids: Collection[int], listing_ids: Collection[int]) -> Outputs:
    found: dict[int, dict[int, StoredText]] = {pk: {} for pk in listing_ids}
    outputs = Output.objects.filter(run__in=run_ids, listing__in=listing_ids).order_by("run_id")
    for listing_id, run_id, text, html in outputs.values_list("listing_id", "run_id", "text", "html"):
        found[listing_id][run_id] = StoredText(text if html else as_shown(text), html.strip())
    return found


def candidates_of(campaign: Campaign, listing_id: int, outputs: Outputs) -> list[Candidate]:
    writers = defaultdict(list)
    for run_id, text in outputs[listing_id].items():
        writers[as_compared(*text)].append(run_id)
    return [
        _candidate(campaign, listing_id, outputs[listing_id][runs[0]], runs, number)
        for number, runs in enumerate(writers.values())
    ]


def candidates_in_context(campaign: Campaign, stretch: Stretch, outputs: Outputs) -> list[Candidate]:
    """Systems share these only if they agree on all that a page shows.

    The same words can be right beside one translation of the other listings, and wrong beside another.
    """
    writers = defaultdict(list)
    for run_id in sorted({run_id for pk in stretch.asked for run_id in outputs[pk]}):
        shown = (outputs[pk].get(run_id) for pk in (*stretch.asked, *stretch.around))
        writers[tuple(as_compared(*text) if text else None for text in shown)].append(run_id)
    return [
        # Numbered after the listing's own candidates, of which there is at most one for each output.
        _candidate(campaign, pk, outputs[pk][runs[0]], runs, len(outputs[pk]) + version, version)
        for version, runs in enumerate(writers.values())
        for pk in stretch.asked
        if runs[0] in outputs[pk]
    ]


def _candidate(
    campaign: Campaign, pk: int, text: StoredText, runs: list[int], number: int, version: int | None = None
) -> Candidate:
    return Candidate(
        campaign=campaign,
        listing_id=pk,
        round=campaign.round,
        number=number,
        version=version,
        text=text.visible,
        html=text.html,
        run_ids=runs,
    )


def versions_of(
    candidates: Iterable[Candidate], asked: Sequence[int], *, complete: bool
) -> list[StretchVersion]:
    """With `complete`, only those that have every listing: one that lacks some cannot be compared whole."""
    versions: dict[int, StretchVersion] = defaultdict(dict)
    for candidate in candidates:
        if candidate.version is not None and candidate.listing_id in asked:
            versions[candidate.version][candidate.listing_id] = candidate
    return [own for _, own in sorted(versions.items()) if not complete or len(own) == len(asked)]


def alone(candidates: Iterable[Candidate], listing_id: int) -> list[Candidate]:
    """Those that stand for this listing by itself."""
    return [one for one in candidates if one.version is None and one.listing_id == listing_id]
