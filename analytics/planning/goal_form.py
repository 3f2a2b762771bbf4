"""The short form of a new campaign: a goal and a team, for one set or for each of a catalogue's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django import forms

from analytics.planning.proposals import GoalProposal, propose
from campaigns.catalogues.languages import USUAL_TEAM, language_of
from campaigns.design.goals import GOALS, Goal, Lack
from campaigns.team.annotators import MOST_AT_ONCE
from core.errors import Refusal
from listings.models import ListingSet
from translation.access import latest_runs
from translation.models import Run

# A release decision has rules of its own, so this goal leads to them and makes no campaign.
SHIP = "ship"


class Choice(NamedTuple):
    value: str
    title: str
    summary: str
    lack: Lack | None


class GoalForm(forms.Form):
    goal = forms.ChoiceField(choices=[(name, name) for name in (*GOALS, SHIP)])
    annotators = forms.IntegerField(label="Number of annotators", min_value=1, max_value=MOST_AT_ONCE)
    system = forms.ChoiceField(label="System to correct", required=False)

    def __init__(self, data: Any, sets: Sequence[ListingSet], *, shared: bool) -> None:
        """It is always bound, since the page shows what the defaults would take."""
        self.shared, self.runs = shared, {one: latest_runs(one) for one in sets}
        # A catalogue's campaign is planned for the language with the most to judge.
        self.sets = sorted(sets, key=lambda one: (-len(self.runs[one]), -len(one.parts), -one.size))
        names = list(dict.fromkeys(run.name for one in self.sets for run in self.runs[one]))
        first = next((name for name, goal in GOALS.items() if not self._lack(goal)), next(iter(GOALS)))
        super().__init__({"goal": first, "annotators": USUAL_TEAM, **data.dict()})
        self.fields["system"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        self.to_correct = self.data.get("system") or next(iter(names), "")
        if shared:
            self.fields["annotators"].label = "Annotators for each language"

    def _lack(self, goal: Goal) -> Lack | None:
        """None if it fits some language."""
        lacks = [goal.lack(one, len(self.runs[one])) for one in self.sets]
        return lacks[0] if all(lacks) else None

    def choices(self) -> list[Choice]:
        best, *others = (Choice(name, one.title, one.summary, self._lack(one)) for name, one in GOALS.items())
        summary = "Whether a candidate can replace the system in production."
        return [best, Choice(SHIP, "Can we ship this?", summary, best.lack), *others]

    @property
    def chosen(self) -> Choice | None:
        return next((one for one in self.choices() if one.value == self.data["goal"]), None)

    @property
    def wanted(self) -> Goal | None:
        return GOALS.get(self.data["goal"])

    def runs_in(self, listing_set: ListingSet) -> list[Run]:
        is_one = self.wanted and self.wanted.takes_one_system
        return [run for run in self.runs[listing_set] if not is_one or run.name == self.to_correct]

    def _lack_in(self, listing_set: ListingSet) -> Lack | None:
        return self.wanted.lack(listing_set, len(self.runs_in(listing_set))) if self.wanted else None

    def fitting(self) -> list[ListingSet]:
        """In the catalogue's order."""
        return [one for one in self.runs if not self._lack_in(one)]

    def left_out(self) -> list[str]:
        return [f"{language_of(one)} ({lack.label})" for one in self.runs if (lack := self._lack_in(one))]

    def system_names(self) -> list[str]:
        return list(dict.fromkeys(run.name for one in self.fitting() for run in self.runs_in(one)))

    def proposal(self) -> GoalProposal | None:
        """None if the form has errors, or the goal does not fit or makes no campaign."""
        fitting = self.fitting()
        if not (self.is_valid() and self.wanted and fitting):
            return None
        planned = next(one for one in self.sets if one in fitting)
        team = self.cleaned_data["annotators"]
        languages = {one: self.runs_in(one) for one in fitting} if self.shared else None
        try:
            return propose(self.wanted, planned, self.runs_in(planned), team, languages=languages)
        except Refusal as refusal:
            self.add_error(None, str(refusal))
            return None
