"""The comparison again for parts of a campaign: by a listing's field or length, or by annotator group."""

from dataclasses import dataclass, replace

import pandas as pd

from analytics.stats import slices
from analytics.stored_results import CampaignQuestion
from campaigns.models import Campaign, Screen
from campaigns.records import criteria_of, labelled, observations_of, rules_of, wholes_of
from core.criteria import Criterion
from core.errors import Refusal

FIELD, PART = "field:", "part"
# This many listings are read to tell whether a field groups them, or differs for each as an id does.
PROBED = 500


def ways_to_slice(campaign: Campaign) -> dict[str, str]:
    """The ways in which this campaign can be sliced: their labels, by their names."""
    listings, annotators = campaign.listings, campaign.annotators
    ways = {PART: "Part"} if campaign.listing_set.parts else {}
    ways |= {FIELD + name: name for name in campaign.listing_set.field_names}
    pictured = listings.exclude(picture=None).count()
    offered = (
        ("length", "Length in words", listings.exclude(source="").exists()),
        ("picture", "Picture or none", 0 < pictured < campaign.set_size),
        ("document", campaign.listing_set.document_word.capitalize(), listings.exclude(document="").exists()),
        ("arm", "Pictures shown or hidden", campaign.picture_arms),
        ("group", "Annotator group", annotators.exclude(group="").exists()),
        ("annotator", "Annotator", True),
    )
    return ways | {name: label for name, label, possible in offered if possible}


def first_way(campaign: Campaign, criterion: Criterion) -> str:
    """The default way: the first that gives several slices, with several judged listings in each."""
    judged = Screen.objects.filter(task__campaign=campaign).values("listing")
    probed = list(
        campaign.listing_set.listings.filter(pk__in=judged).values_list("fields", "document", "part")[:PROBED]
    )
    for way in ways_to_slice(campaign):
        if way.startswith(FIELD):
            name = way.removeprefix(FIELD)
            values = slices.field_values(
                name, pd.Series([str(fields.get(name, "")) for fields, *_ in probed])
            )
        elif way == "document":
            values = pd.Series([document for _, document, _ in probed])
        elif way == PART:
            values = slices.part_names(pd.Series([part for *_, part in probed]), criterion)
        else:
            return way
        if 2 <= len(set(slices.members(values)[0])) <= len(probed) / 2:
            return way
    raise AssertionError("Every campaign can be sliced by annotator.")


def criterion_named(campaign: Campaign, name: str) -> Criterion:
    """Without a name, the first."""
    criteria = criteria_of(campaign)
    for criterion in criteria:
        if name in ("", criterion.name):
            return criterion
    raise Refusal(
        f"{campaign} has no criterion “{name}”. Choose one of: {', '.join(c.name for c in criteria)}."
    )


def label_of_way(campaign: Campaign, by: str) -> str:
    if by not in (ways := ways_to_slice(campaign)):
        raise Refusal(f"The results cannot be sliced by “{by}”. Choose one of: {', '.join(ways)}.")
    return ways[by]


def slice_column(campaign: Campaign, frame: pd.DataFrame, by: str, criterion: Criterion) -> pd.Series:
    if by in ("annotator", "document"):
        return frame[by].astype(object)
    if by in ("arm", "group"):
        annotators = campaign.annotators.only("group", "arm", "campaign")
        names = {one.pk: one.arm_name if by == "arm" else one.group for one in annotators}
        values = labelled(frame["annotator_id"], names)
        return pd.Series(values, frame.index).astype(object)
    listings = campaign.listing_set.listings.order_by()
    if by == "length":
        sources = listings.values_list("id", "source").iterator()
        lengths = {pk: slices.length_of(source) for pk, source in sources}
        for first, ids in wholes_of(campaign, criterion.name).items():
            lengths[first] = sum(lengths[pk] or 0 for pk in ids)
        return frame["listing_id"].map(lengths).astype(float)
    if by == PART:
        return slices.part_names(frame["listing_id"].map(dict(listings.values_list("id", "part"))), criterion)
    if by == "picture":
        pictures = listings.values_list("id", "picture_id").iterator()
        return frame["listing_id"].map({pk: "with a picture" if has else "without" for pk, has in pictures})
    name = by.removeprefix(FIELD)
    texts = {pk: str(fields.get(name, "")) for pk, fields in listings.values_list("id", "fields").iterator()}
    return slices.field_values(name, frame["listing_id"].map(texts))


def by_part(campaign: Campaign, frame: pd.DataFrame) -> dict[str, tuple[slices.Slice, ...]]:
    """For each criterion that was asked of several parts, its figures without pairs, in the parts' order."""
    order, found = campaign.listing_set.parts, {}
    for criterion in criteria_of(campaign) if len(order) > 1 else ():
        if criterion.unit == PART:
            rows = frame.assign(**{PART: slice_column(campaign, frame, PART, criterion)})
            parts = {one.label: one for one in slices.slices(rows, criterion, PART).slices}
            if len(parts) > 1:
                labels = [*(name for name in order if name in parts), *(n for n in parts if n not in order)]
                found[criterion.name] = tuple(replace(parts[name], pairs=()) for name in labels)
    return found


@dataclass(frozen=True)
class Sliced(CampaignQuestion[slices.Slices]):
    gives = slices.Slices
    comparisons = 4  # once in each slice

    criterion: str
    by: str
    # The only two systems to compare, if any.
    first: str = ""
    second: str = ""

    def compute(self, campaign: Campaign) -> slices.Slices:
        frame = observations_of(campaign)
        criterion, pair = criterion_named(campaign, self.criterion), filter(None, (self.first, self.second))
        frame[self.by] = slice_column(campaign, frame, self.by, criterion)
        return slices.slices(frame, criterion, self.by, rules_of(campaign), pair=list(pair))
