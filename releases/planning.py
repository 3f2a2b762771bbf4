"""How many listings and hours a release takes. Earlier judgments give the spread, and nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil

from django.db.models import Sum
from django.db.models.functions import Length

from analytics.stats.decisions import ALPHA
from analytics.stats.power import USUAL_TASTE
from analytics.stats.release.sizes import CHANCE, FEWEST_LISTINGS, QualityTest
from analytics.stats.release.tango import listings_to_pass
from analytics.stats.sample_size.spread import default_spread
from core.errors import Refusal
from core.plans import SECONDS_PER_OUTPUT
from core.wording import counted, listed
from listings.models import ListingSet
from people.workload import CHARACTERS_A_SECOND
from releases.changes import change_of
from releases.models import Programme, Release
from releases.results import results_of
from releases.shortfalls import Shortfall, shortfall
from translation.access import latest_runs
from web.languages import language_name

# The share of changed listings with a new critical error, and with a mended one, until it is measured.
USUAL_RATE = 0.005
MOST_COMPARED = 5_000  # listings, while a form waits for its plan
RATE_WEIGHT = 200  # listings that the usual rate is worth beside measured ones


@dataclass(frozen=True)
class Workforce:
    """A language's, with what one of its listings takes."""

    people: int
    seconds: float  # to judge both outputs
    size: int | None = None  # the listings that there are, if the plan is to keep to those


@dataclass(frozen=True)
class LanguagePlan:
    tag: str
    people: int
    enough_people: int
    wanted: int  # listings, if there were enough
    listings: int  # for each candidate
    hours: float  # for each candidate, of all its people together

    @property
    def is_short_of_people(self) -> bool:
        return self.people < self.enough_people


@dataclass(frozen=True)
class ReleasePlan:
    languages: dict[str, LanguagePlan]
    measured_in: Release | None
    shortfall: Shortfall | None
    noun: str
    tests: dict[str, QualityTest]  # of each language's scores
    for_errors: int  # the listings that the test of critical errors wants in each language
    rate: float  # the share of changed listings that it expects to get one, and as many to lose one
    candidate: str = ""  # if it reckons with what one that is here changes

    @property
    def hours(self) -> float:
        return sum(one.hours for one in self.languages.values())

    @property
    def is_short(self) -> bool:
        return any(one.listings < one.wanted for one in self.languages.values())

    @property
    def for_scores(self) -> int:
        """The most listings that a language's test of scores wants."""
        return max(self.tests[tag].listings(one.enough_people) or 0 for tag, one in self.languages.items())

    @property
    def cautions(self) -> list[str]:
        short: dict[int, list[str]] = {}
        for one in self.languages.values():
            if one.is_short_of_people:
                short.setdefault(one.enough_people, []).append(language_name(one.tag))
        cautions = [
            f"Too few people in {listed(names)}: a good candidate would seldom ship. "
            f"It takes {counted(count, 'annotator')}{' each' if names[1:] else ''}, or a wider margin."
            for count, names in short.items()
        ]
        sizes = {tag: one.listings for tag, one in self.languages.items()}
        return cautions if self.shortfall else [*cautions, *self.cautions_at(sizes)]

    def cautions_at(self, sizes: Mapping[str, int]) -> list[str]:
        """What a candidate must do to make up for samples that are smaller than wanted."""
        few = [self.languages[tag] for tag, size in sizes.items() if size < self.languages[tag].wanted]
        # Where people are too few, that is the cause, and it has its own caution.
        if not (few := [one for one in few if not one.is_short_of_people]):
            return []
        lead = max(self.tests[one.tag].room_lacking(one.enough_people, sizes[one.tag]) for one in few)
        margin, musts, instead = self.tests[few[0].tag].room, [], ""
        small = f"The sample in {listed([language_name(one.tag) for one in few])} is small"
        if lead > 0:
            musts.append(f"score {_points(lead)} above the baseline")
            teams = [self.tests[one.tag].team_for(sizes[one.tag]) for one in few]
            people = f" or {max(filter(None, teams))} people each" if all(teams) else ""
            instead = (
                f" For the scores, a margin of {ceil(10 * (lead + margin)) / 10:g}{people} would do instead."
            )
            instead += "" if people else " More people alone would not be enough."
        if sum(sizes.values()) < self.for_errors * len(sizes):
            musts.append("add hardly any critical errors")
        wanted = counted(max(one.wanted for one in few), f"changed {self.noun}")
        caution = (
            f"{small}. To be likely to ship, a candidate must {listed(musts)}. One that only equals the "
            f"baseline needs about {wanted} in each language.{instead}"
        )
        return [caution] if musts else []

    @property
    def basis(self) -> str:
        """What sets the size that is wanted, and so which setting would change it."""
        last = self.measured_in and str(self.measured_in).lower()
        if (wanted := max(one.wanted for one in self.languages.values())) > self.for_errors:
            if wanted == FEWEST_LISTINGS:
                return f"No sample is planned with fewer than {counted(wanted, self.noun)}."
            spread = f"as much as in {last}" if last else "widely, until a release has measured them"
            lower = (
                "a wider margin lowers"
                if any(one.taste is None for one in self.tests.values())
                else "a wider margin or more people lower"
            )
            return f"Scores set the sample size, and {lower} it. It assumes they vary {spread}."
        errors = (
            "Critical errors set the sample size. Allowing more lowers it, but scores still take "
            f"{self.for_scores:,} in each language. The plan assumes that on "
            f"{200 * self.rate:.2g}% of {self.noun}s just one of the two systems makes one."
        )
        blend = f"That blends the usual {200 * USUAL_RATE:g}% with what {last} found, where it did not block."
        return f"{errors} {blend}" if last else errors


def seconds_for(listings: float, characters: float) -> float:
    """To judge two outputs of so many listings, whose sources have so many characters in all."""
    return 2 * max(SECONDS_PER_OUTPUT * listings, characters / CHARACTERS_A_SECOND)


def workforce_for(listing_set: ListingSet, people: int) -> Workforce:
    """If all of every product, document or listing has changed."""
    units = listing_set.document_count or listing_set.listing_count or 1
    characters = listing_set.listings.aggregate(all=Sum(Length("source"), default=0))["all"]
    return Workforce(people, seconds_for(listing_set.listing_count / units, characters / units), units)


def plan_for(
    programme: Programme,
    teams: Mapping[str, Workforce],
    candidates: int = 1,
    noun: str = "listing",
    subject: str = "You have",
) -> ReleasePlan:
    """The programme need not be saved."""
    if not teams:
        raise Refusal("Choose at least one language.")
    decided = Release.objects.filter(programme=programme.pk or 0, state=Release.State.DECIDED)
    last = decided.filter(protocol=programme.protocol).first()
    sds, rate = _measured(last)
    level, count = ALPHA / candidates, len(teams)
    in_all = listings_to_pass(rate, rate, programme.critical_margin / 100, level, CHANCE)
    if in_all is None:
        raise Refusal("No sample could show so small a rise in critical errors. Allow a larger one.")
    level, power = (level, CHANCE ** (1 / count)) if programme.together else (level / count, CHANCE)
    languages, tests, for_errors = {}, {}, ceil(in_all / count)
    for tag, team in teams.items():
        sd = sds.get(tag) or default_spread(programme.criterion).sd
        taste = None if programme.these_annotators else USUAL_TASTE * sd
        tests[tag] = QualityTest(programme.margin, sd, taste, level, power)
        if not (enough := tests[tag].team(team.people)):
            raise Refusal("No team could show so small a loss. Choose a wider margin.")
        wanted = max(enough[1], for_errors)
        listings = min(wanted, team.size or wanted)
        hours = listings * team.seconds / 3600
        languages[tag] = LanguagePlan(tag, team.people, enough[0], wanted, listings, hours)
    sizes = [(one.listings, teams[tag].size or one.listings) for tag, one in languages.items()]
    too_small = shortfall(subject, sizes, programme, noun, candidates)
    return ReleasePlan(languages, last if sds else None, too_small, noun, tests, for_errors, rate)


def plan_of(programme: Programme) -> ReleasePlan:
    people = {one.listing_set: len(one.team) for one in programme.languages.all()}
    return plan_on(programme, people, programme.first_baseline)


def plan_on(programme: Programme, people: Mapping[ListingSet, int], baseline: str = "") -> ReleasePlan:
    """Before the first release, it reckons with what changes if small sets hold just one candidate."""
    if programme.pk and programme.started.exists():
        baseline = ""
    teams = {one.target_language: workforce_for(one, count) for one, count in people.items()}
    noun = next((one.whole_word for one in people), "")
    changed = {one.target_language: _changed_in(one, baseline) for one in people}
    if not all(changed.values()):
        return plan_for(programme, teams, noun=noun)
    teams = {tag: replace(team, size=changed[tag]) for tag, team in teams.items()}
    names = dict.fromkeys(run.system.name for one in people for run in latest_runs(one))
    plan = plan_for(programme, teams, noun=noun, subject="The candidate changes")
    return replace(plan, candidate=listed([name for name in names if name != baseline], "or"))


def _changed_in(listing_set: ListingSet, baseline: str) -> int | None:
    runs = {run.system.name: run for run in latest_runs(listing_set)} if baseline else {}
    if len(runs) != 2 or baseline not in runs or listing_set.listing_count > MOST_COMPARED:
        return None
    return len(change_of(runs.pop(baseline), *runs.values()).changed)


def _measured(release: Release | None) -> tuple[dict[str, float], float]:
    """Each language's SD, and the rate of critical errors. A blocked candidate says little of a good one."""
    sds: dict[str, float] = {}
    errors, listings = USUAL_RATE * RATE_WEIGHT, RATE_WEIGHT
    for comparison, result in results_of(release) if release else ():
        if result.sd and result.listings >= FEWEST_LISTINGS:
            sds[comparison.tag] = max(result.sd, sds.get(comparison.tag, 0))
        if result.decision != "blocked":
            errors += (result.new_critical + result.mended_critical) / 2
            listings += result.listings
    return sds, round(errors / listings, 4)


def _points(points: float) -> str:
    rounded = float(f"{max(points, 0.1):.2g}")
    return f"about {rounded:g} point{'' if rounded == 1 else 's'}"
