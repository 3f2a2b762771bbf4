"""The pages and screens of a block of whole documents. Nothing here is saved.

A page shows a stretch, and each screen on it is one answer. So a part is saved as soon as it is judged.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from campaigns.assignment.blocks import lay_out, spread_out, to_compare
from campaigns.design.candidates import StretchVersion, alone, outputs_of, versions_of
from campaigns.design.stretches import Stretch
from campaigns.models import Campaign, Candidate, DocumentPage, Quota, Screen
from campaigns.protocols.base import Protocol
from core.parts import StoredText


def screens_of(
    campaign: Campaign,
    protocol: Protocol,
    quotas: Sequence[Quota],
    candidates: Mapping[int, Sequence[Candidate]],
    run_ids: Sequence[int],
    rng: random.Random,
) -> list[Screen]:
    """A block's screens: on pages if the campaign is of whole documents, and otherwise each by itself."""
    if campaign.whole_documents:
        return _Layout(campaign, protocol, run_ids, rng).screens(quotas, candidates)
    return lay_out(protocol, quotas, candidates, run_ids, campaign.seed, rng)


@dataclass(frozen=True)
class _Layout:
    campaign: Campaign
    protocol: Protocol
    run_ids: Sequence[int]  # the runs that are still shown
    rng: random.Random

    def screens(self, quotas: Sequence[Quota], candidates: Mapping[int, Sequence[Candidate]]) -> list[Screen]:
        """`candidates` is by listing id. A page's screens follow each other."""
        per_stretch = []
        for quota in self.rng.sample(quotas, len(quotas)):
            stretch = Stretch(**quota.stretch)
            found = (one for pk in stretch.asked for one in candidates.get(pk, []))
            shown = [one for one in found if set(one.run_ids) & set(self.run_ids)]
            per_stretch.append(list(self._pages(stretch, quota.order, shown)))
        return [screen for page in spread_out(per_stretch, self.rng) for screen in page]

    def _pages(self, stretch: Stretch, order: int, shown: list[Candidate]) -> Iterator[list[Screen]]:
        if self.protocol.screen_size == 0:
            # A product's parts share a picture. A document's listings each have their own.
            page = _page(stretch, {}, is_whole=bool(self.campaign.listing_set.parts))
            yield [Screen(listing_id=pk, page=page) for pk in stretch.asked[: 1 if page.is_whole else None]]
        elif self.protocol.screen_size == 1:
            versions = versions_of(shown, stretch.asked, complete=False)
            for version in self.rng.sample(versions, len(versions)):
                page = _page(stretch, _texts(stretch, [version]), is_whole=False)
                yield [_screen(page, [version[pk]]) for pk in stretch.asked if pk in version]
        elif self.campaign.compare_wholes:
            whole = {
                own[stretch.asked[0]].version: own for own in versions_of(shown, stretch.asked, complete=True)
            }
            if firsts := self._compared([own[stretch.asked[0]] for own in whole.values()], order):
                texts = _texts(stretch, [whole[first.version] for first in firsts])
                yield [_screen(_page(stretch, texts, is_whole=True), firsts, compares=True)]
        else:
            rows = {pk: own for pk in stretch.asked if (own := self._compared(alone(shown, pk), order))}
            texts = {pk: [StoredText(one.text, one.html) for one in own] for pk, own in rows.items()}
            page = _page(stretch, texts, is_whole=False)
            yield [_screen(page, own, compares=True) for own in rows.values()]

    def _compared(self, shown: list[Candidate], order: int) -> list[Candidate]:
        """Empty unless two systems meet."""
        if sum(len(one.run_ids) for one in shown) < 2:
            return []
        chosen = to_compare(shown, self.protocol.screen_size, self.run_ids, order, self.campaign.seed)
        return self.rng.sample(chosen, len(chosen))


def _texts(stretch: Stretch, versions: Sequence[StretchVersion]) -> dict[int, list[StoredText]]:
    """By listing, its text in each version."""
    texts = {
        pk: [StoredText(own[pk].text, own[pk].html) for own in versions]
        for pk in stretch.asked
        if pk in versions[0]
    }
    if stretch.around:
        # Runs share a version only if the segments around the stretch are the same too, so any one will do.
        run_ids = [next(iter(own.values())).run_ids[0] for own in versions]
        for pk, outputs in outputs_of(run_ids, stretch.around).items():
            if len(outputs) == len(run_ids):
                texts[pk] = [outputs[run_id] for run_id in run_ids]
    return texts


def _page(stretch: Stretch, texts: Mapping[int, list[StoredText]], *, is_whole: bool) -> DocumentPage:
    rows = [{"listing": pk, "asked": pk in stretch.asked, "texts": texts.get(pk, [])} for pk in stretch.shown]
    return DocumentPage(rows=rows, is_whole=is_whole)


def _screen(page: DocumentPage, shown: Sequence[Candidate], *, compares: bool = False) -> Screen:
    return Screen(
        listing_id=shown[0].listing_id,
        page=page,
        kind=Screen.Kind.TIE if compares and len(shown) == 1 else Screen.Kind.WORK,
        candidate_ids=[candidate.pk for candidate in shown],
        texts=page.texts_for(shown[0].listing_id),
    )
