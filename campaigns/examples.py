"""Screens that the lead answers first: for practice, or as hidden checks."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from campaigns.access import examples_of
from campaigns.drafts import protocol_of
from campaigns.models import Campaign, Example, Task
from campaigns.protocols.base import Shown
from campaigns.sample import as_shown, sampled_listings
from campaigns.workload import entries
from core.errors import Refusal


def add_example(
    task: Task,
    use: str = Example.Use.PRACTICE,
    listing_key: str = "",
    texts: Sequence[str] = (),
    explanation: str = "",
    tolerance: float | None = None,
    answer: Mapping[str, Any] | None = None,
) -> Example:
    """Without a key, a listing is drawn. Without texts, the systems' outputs for it are taken."""
    campaign = task.campaign
    if campaign.state == Campaign.State.CLOSED:
        raise Refusal("This campaign has closed.")
    protocol, listings = protocol_of(task), campaign.listing_set.listings.all()
    if protocol.studies_pictures:
        listings = listings.exclude(picture=None)
    if protocol.shows_reference:
        listings = listings.exclude(references=[])
    if listing_key:
        listings = listings.filter(key=listing_key)
    drawn = _draw(campaign, list(listings.values_list("id", flat=True)))
    if not drawn:
        which = f" with the id {listing_key}" if listing_key else ""
        raise Refusal(f"{campaign.listing_set} has no listing{which} that this task could show.")
    fewest = min(2, protocol.screen_size)
    listed = next(entries(campaign, drawn))
    entry = next((entry for entry in listed if len(entry.candidates) >= fewest), listed[0])
    outputs = [candidate.text for candidate in random.sample(entry.candidates, len(entry.candidates))]
    shown = [as_shown(text) for text in texts] or outputs[: protocol.screen_size]
    if not fewest <= len(shown) <= protocol.screen_size:
        wanted = f"{fewest} to {protocol.screen_size}" if fewest < protocol.screen_size else str(fewest)
        raise Refusal(
            f"A screen of {task} shows {wanted} translations, and this one would have {len(shown)}."
        )
    if tolerance is None:
        # Labelled points must match; on a slider, nobody hits the same number.
        tolerance = 0 if task.criteria[0].points else 20
    if not 0 <= tolerance <= 1000:
        raise Refusal("The tolerance is a number of points, from 0 to 1000.")
    example = Example(
        task=task, use=use, listing=entry.listing, texts=shown, explanation=explanation, tolerance=tolerance
    )
    if answer is None:
        example.save()
    else:
        answer_example(example, answer)
    return example


def _draw(campaign: Campaign, listing_ids: list[int]) -> list[int]:
    """Some listings at random. Those outside the sample come first, since practice reveals an answer."""
    judged = set(sampled_listings(campaign))
    used = set(examples_of(campaign).values_list("listing", flat=True))
    random.shuffle(listing_ids)
    return sorted(listing_ids, key=lambda pk: (pk in used, pk in judged))[:100]


def answer_example(example: Example, answer: Mapping[str, Any] | None) -> None:
    if answer is None:
        raise Refusal("An example needs an answer.")
    protocol_of(example.task).reduce(answer, Shown(example.texts, picture=bool(example.listing.picture_id)))
    example.answer = answer
    example.save()


def answer_in_words(example: Example) -> str:
    """The lead's answer for a list of examples, such as "Adequacy: Most of it"."""
    shown = Shown(example.texts, picture=bool(example.listing.picture_id))
    readings = protocol_of(example.task).reduce(example.answer, shown) if example.answer else []
    parts = []
    for criterion in example.task.criteria:
        labels = {point.value: point.label for point in criterion.points}
        values = [labels.get(r.value, f"{r.value:g}") for r in readings if r.criterion == criterion.name]
        if values:
            parts.append(f"{criterion.label}: {', '.join(values)}")
    return "; ".join(parts)
