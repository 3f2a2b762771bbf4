"""Screens that the lead answers first: for practice, or as attention checks."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from campaigns.access import examples_of, require_sample
from campaigns.answers import passed
from campaigns.assignment import quotas
from campaigns.assignment.status import has_finished
from campaigns.design.candidates import as_shown
from campaigns.design.drafts import protocol_of
from campaigns.design.sample import sampled_listings
from campaigns.design.workload import entries
from campaigns.lifecycle import note_change
from campaigns.models import Annotator, Campaign, Example, Judgment, Task
from campaigns.prepared import update
from campaigns.protocols.base import Reading, Shown
from campaigns.team.qualification import grade_test
from core.errors import Refusal
from core.wording import counted

SLIDER_TOLERANCE, LARGEST_TOLERANCE = 20, 1000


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
    require_sample(task.campaign, "examples")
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
    elif campaign.judged_parts:
        listings = listings.filter(part__in=campaign.judged_parts)
    drawn = _draw(campaign, list(listings.values_list("id", flat=True)))
    if not drawn:
        which = f" with the id {listing_key}" if listing_key else ""
        raise Refusal(
            f"{campaign.listing_set} has no {campaign.listing_set.row_word}{which} that this task could show."
        )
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
        tolerance = 0 if task.criteria[0].points else SLIDER_TOLERANCE
    if not 0 <= tolerance <= LARGEST_TOLERANCE:
        raise Refusal(f"The tolerance is a number of points, from 0 to {LARGEST_TOLERANCE}.")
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


@dataclass(frozen=True)
class Regraded:
    """What correcting or deleting an example changed."""

    answers: int
    now_passing: list[Annotator]
    now_failing: list[Annotator]

    def in_words(self) -> str:
        sentences = [
            f"Everyone was graded again, which changed the grade of {counted(self.answers, 'answer')}."
        ]
        if names := ", ".join(map(str, self.now_passing)):
            sentences.append(
                f"Now passing the test: {names}. They can go on if you tell them to open their link."
            )
        if names := ", ".join(map(str, self.now_failing)):
            sentences.append(
                f"Now failing the test: {names}. They get no more work. What they have judged counts unless "
                "you exclude them."
            )
        return " ".join(sentences)


def answer_example(example: Example, answer: Mapping[str, Any] | None) -> Regraded:
    """Store the lead's answer, and grade everyone who has had the example by it."""
    if answer is None:
        raise Refusal("An example needs an answer.")
    protocol_of(example.task).reduce(answer, Shown(example.texts, picture=bool(example.listing.picture_id)))
    example.answer = answer
    example.save()
    return _grade_everyone(example, _grade_again)


def delete_example(example: Example) -> Regraded:
    """Wrong answers to it no longer count. Right ones still do, so that deleting it fails nobody."""
    # Answers that are on their way then get no grade.
    example.answer = None
    example.save(update_fields=["answer"])
    regraded = _grade_everyone(example, _forgive)
    example.delete()
    return regraded


def _grade_everyone(example: Example, grade: Callable[[Annotator, Example], int]) -> Regraded:
    """`grade` grades one annotator's answers to the example, and returns how many grades changed."""
    campaign = example.task.campaign
    changed, passing, failing = 0, [], []
    # Those who have not answered yet too: their answer may be on its way, graded by the lead's old one.
    for annotator in campaign.annotators.filter(screens__example=example).distinct():
        with quotas.turn_of(annotator):
            failed_before = annotator.failed_test
            screened_out_code = (
                campaign.screened_out_code if failed_before and not has_finished(annotator) else ""
            )
            theirs = grade(annotator, example)
            changed += theirs
            if theirs and campaign.pass_mark and example.use == Example.Use.PRACTICE:
                grade_test(annotator)
            if failed_before and not annotator.failed_test:
                passing.append(annotator)
                # Having failed, they were told to stop, so they are no dropouts. They may have handed in the
                # code for failing, which must stay valid.
                update(
                    annotator,
                    stop=annotator.stop or Annotator.Stop.NO_WORK,
                    screened_out_code=annotator.screened_out_code or screened_out_code,
                )
        if annotator.failed_test and not failed_before:
            failing.append(annotator)
            if campaign.is_running:
                quotas.release_unfinished(annotator)
    if changed or passing or failing:
        note_change(campaign)
    return Regraded(changed, passing, failing)


def _grade_again(annotator: Annotator, example: Example) -> int:
    protocol, changed = protocol_of(example.task), 0
    for judgment in Judgment.objects.filter(screen__annotator=annotator, screen__example=example):
        screen = judgment.screen
        screen.example = example
        readings = [Reading(m.criterion, m.position, m.value) for m in judgment.marks.order_by("id")]
        right = passed(screen, protocol, readings, bool(example.listing.picture_id))
        if right != judgment.passed:
            update(judgment, passed=right)
            changed += 1
    return changed


def _forgive(annotator: Annotator, example: Example) -> int:
    theirs = Judgment.objects.filter(screen__annotator=annotator, screen__example=example)
    return theirs.filter(passed=False).update(passed=None)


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
