"""From a figure to exactly the listings and judgments that it counts."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
from django.contrib.humanize.templatetags.humanize import ordinal

from analytics.slices import criterion_named, label_of_way, slice_column
from analytics.stats import drilldown, slices
from analytics.stats.counts import count
from analytics.stats.rows import code
from analytics.stats.scales import scale_of
from analytics.stored_results import CampaignQuestion
from campaigns.access import require_systems
from campaigns.models import Campaign
from campaigns.records import COUNTED, observations_of
from core.criteria import Criterion
from core.errors import Refusal
from core.tables import written
from core.wording import counted

MOST_LISTINGS = 2_000
OUTCOMES = {"wins": 1, "ties": 0, "losses": -1}


@dataclass(frozen=True)
class DrilldownEntry:
    listing: str
    figure: float | None  # what the list is ordered by
    summary: str
    screens: tuple[int, ...] = ()  # those whose answers the figure counts, or empty if it counts all


@dataclass(frozen=True)
class Entries:
    entries: tuple[DrilldownEntry, ...]  # the first `MOST_LISTINGS`
    total: int
    answer: str  # the label of the chosen answer
    counted: str  # what the figure counts, such as "65 comparisons", unless that is the listings


@dataclass(frozen=True)
class Selection(CampaignQuestion[Entries]):
    """With `system`, its worst listings come first, compared with `against` if that is given.

    Without, those come first on which annotators disagree most. The other fields narrow the list.
    """

    gives = Entries

    criterion: str = ""
    system: str = ""
    against: str = ""
    outcome: str = ""  # wins, ties or losses of `system` against the other
    place: str = ""  # the rank, from 1, that `system` took or shared. The API calls it so
    alone: str = ""  # any text: it did not share that rank
    answer: str = ""  # the number of a bar of the distribution, from 1
    annotator: str = ""
    overlap: str = ""  # any text: only what several annotators judged
    look: str = ""  # only what a sequential plan had seen by this look
    by: str = ""
    slice: str = ""

    @classmethod
    def checked(cls, campaign: Campaign, query: Mapping[str, object]) -> Self:
        given = {field.name: str(query.get(field.name, "")).replace("\0", "") for field in fields(cls)}
        criterion = criterion_named(campaign, given["criterion"])
        given["criterion"] = criterion.name
        require_systems(campaign, given["system"], given["against"])
        if given["outcome"] not in ("", *OUTCOMES):
            raise Refusal(f"The outcome is one of: {', '.join(OUTCOMES)}.")
        for name in ("place", "look"):
            if given[name] and not (given[name].isdecimal() and len(given[name]) < 4):
                raise Refusal(f"The {name} is a whole number, from 1.")
        # What does not apply is dropped, as when the page's menus choose another system or criterion.
        if given["system"] in ("", given["against"]):
            given["against"] = ""
        if not given["against"]:
            given["outcome"] = ""
        if given["against"] or not given["system"] or criterion.kind != "rank":
            given["place"] = given["alone"] = ""
        if given["system"]:
            given["overlap"] = ""
        if campaign.stopping == Campaign.Stopping.FIXED:
            given["look"] = ""
        if given["by"]:
            label_of_way(campaign, given["by"])
        if given["annotator"] and not campaign.annotators.filter(name=given["annotator"]).exists():
            raise Refusal(f"{campaign} has no annotator “{given['annotator']}”.")
        return cls(**given)

    def title(self, criterion: Criterion) -> str:
        if self.outcome:
            verb = {"wins": "beats", "ties": "ties with", "losses": "loses to"}[self.outcome]
            return f"Where {self.system} {verb} {self.against}"
        if self.against:
            return f"{self.system} against {self.against}, from its worst losses to its best wins"
        if self.place:
            return f"Where {self.system} comes {ordinal(self.place)}, alone{'' if self.alone else ' or tied'}"
        if self.system:
            return f"{self.system}, from its worst {criterion.noun}s to its best"
        return "Where annotators disagree most"

    @property
    def is_narrowed(self) -> bool:
        return self != Selection(self.criterion, self.system, self.against)

    def compute(self, campaign: Campaign) -> Entries:
        criterion = criterion_named(campaign, self.criterion)
        frame = observations_of(campaign, [COUNTED])
        frame = frame[frame["criterion"] == criterion.name]
        scale, ranking = scale_of(criterion, frame["value"].to_numpy()), criterion.kind == "rank"
        if self.system and "judged_in_round" in frame:
            # As in the figures, a pair counts from the first round with both, and one system in the last.
            rounds = frame["judged_in_round"]
            firsts = [rounds[frame["system"] == name].min() for name in (self.system, self.against)]
            frame = frame[rounds >= (np.max(firsts) if self.against else rounds.max())]
        if self.by:
            member, labels, _ = slices.members(slice_column(campaign, frame, self.by, criterion))
            frame = frame[member == (labels.index(self.slice) if self.slice in labels else -1)]
        if self.look:
            frame = frame[frame["seen_at_look"] <= int(self.look)]
        chosen, answer, noun = frame, "", "ranking" if ranking else "judgment"
        if self.place:
            rows = drilldown.with_rank(frame, criterion, self.system, int(self.place), bool(self.alone))
            chosen = frame.iloc[rows]
        elif self.outcome and ranking:
            rows = drilldown.with_outcome(frame, criterion, self.system, self.against, OUTCOMES[self.outcome])
            chosen, noun = frame.iloc[rows], "comparison"
        elif self.system:
            chosen = frame[frame["system"] == self.system]
        if self.annotator:
            chosen = chosen[chosen["annotator"] == self.annotator]
        if self.answer:
            bar = {str(number + 1): number for number in range(len(scale.bins))}.get(self.answer, -1)
            chosen = chosen[scale.bin_of(chosen["value"].to_numpy()) == bar]
            answer = scale.bins[bar].label if bar >= 0 else ""

        # If the figure counts single answers, only those are shown. Otherwise all of a listing's are.
        exact = bool(self.place or self.answer or noun == "comparison")
        column = "screen" if exact else "listing_id"
        frame = frame[frame[column].isin(chosen[column])]
        entries, units = self._ordered(frame, criterion) if len(frame) else ([], 0)
        shown = entries[:MOST_LISTINGS]
        if exact or self.look:
            seen = frame[frame["listing"].isin([entry.listing for entry in shown])]
            screens = seen.groupby("listing", observed=True)["screen"].unique()
            shown = [replace(entry, screens=tuple(screens[entry.listing].tolist())) for entry in shown]
        if self.overlap:
            unit = "output pair" if ranking else criterion.noun if criterion.about_listing else "output"
            what = counted(units, unit)
        elif self.against and noun != "comparison":
            what = ""
        else:
            what = counted(len(chosen) if self.system else count(code(chosen, criterion))[0].judgments, noun)
        return Entries(tuple(shown), len(entries), answer, what)

    def _ordered(self, frame: pd.DataFrame, criterion: Criterion) -> tuple[list[DrilldownEntry], int]:
        """The entries, and for `overlap` how many things several annotators judged."""
        mean = "Mean rank" if criterion.kind == "rank" else "Mean"
        if self.against:
            gaps = drilldown.listing_gaps(frame, criterion, self.system, self.against)
            if self.outcome and criterion.kind != "rank":
                gaps = gaps[np.sign(gaps["lead"].round(10)) == OUTCOMES[self.outcome]]
            return [
                DrilldownEntry(
                    key, lead, f"{mean} {written(a)} for {self.system}, {written(b)} for {self.against}"
                )
                for key, a, b, lead in (gaps[::-1] if self.outcome == "wins" else gaps).itertuples()
            ], 0
        if self.system:
            means = frame[frame["system"] == self.system].groupby("listing", observed=True)["value"].mean()
            worst_first = means.sort_values(ascending=not criterion.lower_is_better, kind="stable")
            return [
                DrilldownEntry(str(key), float(value), f"{mean} {written(value)} for {self.system}")
                for key, value in worst_first.items()
            ], 0
        overlapping, entries = drilldown.disagreements(frame, criterion), {}
        for key, gap, annotators, _ in overlapping.itertuples():
            finding = f"typically {written(gap)} apart" if gap else "who agree"
            entries[key] = DrilldownEntry(key, gap, f"{counted(annotators, 'annotator')}, {finding}")
        if not self.overlap:
            alone = [key for key in frame["listing"].unique() if key not in entries]
            entries |= {key: DrilldownEntry(key, None, "No two annotators judged the same") for key in alone}
        return list(entries.values()), int(overlapping["units"].sum())
