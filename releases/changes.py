"""Where a candidate's outputs differ from the baseline's."""

from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django.core.cache import cache
from django.db.models import Count, F, FilteredRelation, Q
from django.db.models.functions import Length

from campaigns.design.candidates import as_compared
from translation.models import Run

KEPT_SECONDS = 3600
_UNITS = Count("document", distinct=True, filter=~Q(document="")) + Count("id", filter=Q(document=""))


@dataclass(frozen=True)
class Change:
    """Counts are of products or documents, where the set has those."""

    total: int
    lacking: int  # the baseline has an output, and the candidate none
    unmatched: int  # the candidate has an output, and the baseline none
    # The parts that only the candidate translates. A set without parts has the one part "".
    unmatched_parts: list[str]
    # For each product or document whose translation changed, the ids of the listings that differ.
    changed: list[list[int]]
    characters: int  # of those listings' sources

    @property
    def listing_ids(self) -> set[int]:
        return {pk for own in self.changed for pk in own}


def change_of(baseline: Run, candidate: Run) -> Change:
    """Cached, since a draft's page asks again at each choice."""
    runs = "-".join(
        f"{run.pk}.{run.output_count}.{run.created_at.timestamp()}" for run in (baseline, candidate)
    )
    key = f"change-{runs}-{baseline.listing_set.revision}"
    if (found := cache.get(key)) is None:
        cache.set(key, found := _compare(baseline, candidate), KEPT_SECONDS)
    return found


def _compare(baseline: Run, candidate: Run) -> Change:
    listings = baseline.listing_set.listings.order_by()
    rows: Any = listings.annotate(
        old=FilteredRelation("outputs", condition=Q(outputs__run=baseline)),
        new=FilteredRelation("outputs", condition=Q(outputs__run=candidate)),
    )
    # The database passes over what is the same to the letter.
    differing = rows.filter(
        Q(old__isnull=True) | Q(new__isnull=True) | ~Q(old__text=F("new__text"), old__html=F("new__html"))
    )
    columns = "id", "document", "part", Length("source"), "old__text", "old__html", "new__text", "new__html"
    changed: dict[str | int, list[int]] = defaultdict(list)
    lacking: dict[str, set[str | int]] = defaultdict(set)
    unmatched: dict[str, set[str | int]] = defaultdict(set)
    characters = 0
    for pk, document, part, length, old, old_html, new, new_html in differing.values_list(
        *columns
    ).iterator():
        if old is None or new is None:
            if old != new:
                (unmatched if old is None else lacking)[part].add(document or pk)
        elif as_compared(old, old_html) != as_compared(new, new_html):
            changed[document or pk].append(pk)
            characters += length
    # A candidate for titles alone leaves the descriptions as they are.
    translated = [
        own for part, own in lacking.items() if candidate.outputs.filter(listing__part=part).exists()
    ]
    in_both = rows.filter(old__isnull=False, new__isnull=False)
    return Change(
        total=listings.aggregate(units=_UNITS)["units"],
        lacking=len(set().union(*(translated if candidate.output_count else lacking.values()))),
        unmatched=len(set().union(*unmatched.values())),
        unmatched_parts=sorted(part for part in unmatched if not in_both.filter(part=part).exists()),
        changed=list(changed.values()),
        characters=characters,
    )


def digest_of(run: Run) -> str:
    """Of all its outputs, to know them under any name."""
    digest = sha256()
    rows = run.outputs.order_by("listing__position").values_list("listing__source", "text", "html")
    for source, text, html in rows.iterator():
        digest.update(f"{source}\0{as_compared(text, html)}\0".encode())
    return digest.hexdigest()
