"""The first screen of a catalogue's results. It sorts the languages by their own verdicts, and pools none."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.urls import reverse

from analytics.figures import JudgedTopic
from analytics.results.dashboard import PageLink, verdicts_only
from analytics.results.languages import AcrossLanguages, OneLanguage, comparisons_of
from analytics.results.summary import MOST_ROWS_DRAWN, FirstScreen, first_screen_of
from analytics.stats.quality.assess import QualityReport
from analytics.stats.results import CriterionResult
from analytics.stats.sentences.verdict import MOST_NAMES
from campaigns.models import Campaign, CatalogueCampaign
from campaigns.progress import is_finished
from core.charts import Chart
from core.tables import written
from core.wording import counted, listed

MOST_LIMITS = 2

Screens = Sequence[tuple[OneLanguage, FirstScreen]]


@dataclass(frozen=True)
class LanguagesScreen:
    topic: JudgedTopic  # the criterion that decides
    sentences: Sequence[str]
    others: Mapping[str, Sequence[str]]  # further criteria's answers, each with the criteria that give it
    warning: PageLink | None  # the first language's, against a system that is ahead
    also_warned: str  # the languages that have warnings besides that
    wrong_numbers: PageLink | None  # where the checks found any, and nothing warns
    limits: Sequence[str]
    also_limited: Sequence[PageLink]  # the languages that have limits besides those
    chart: Chart | None
    next_step: PageLink
    is_done: bool  # closing is all that is left to do


def languages_screen_of(
    group: CatalogueCampaign,
    languages: Sequence[OneLanguage],
    qualities: Sequence[QualityReport | None],
    *,
    for_viewer: bool,
) -> LanguagesScreen | None:
    """None until a judgment counts."""
    screens = [
        (one, screen)
        for one, quality in zip(languages, qualities, strict=True)
        if one.found.value
        and one.campaign.state != Campaign.State.DRAFT
        and (screen := first_screen_of(verdicts_only(one.campaign, one.found.value), quality))
    ]
    if not screens:
        return None
    comparing = next((screen for _, screen in screens if screen.verdict.topic.pairs), screens[0][1])
    first, *rest = sorted(
        (one for one in comparisons_of(languages) if any(topic.result.overall.n for _, topic in one.rows)),
        key=lambda one: one.topic.criterion.name != comparing.verdict.topic.criterion.name,
    )
    sentences, others = _answer(first, len(languages)), defaultdict(list)
    for one in rest:
        own = _answer(one, len(languages))
        others["the same verdict." if own == sentences else own[0]].append(one.topic.label)
    warned = [(one, screen) for one, screen in screens if screen.warnings]
    untold = [one.name for at, (one, screen) in enumerate(warned) if at or len(screen.warnings) > 1]
    limits, also_limited = _limits(screens)
    return LanguagesScreen(
        first.topic,
        sentences,
        dict(others),
        _warning(*warned[0], for_viewer=for_viewer) if warned else None,
        _named(untold, len(languages)),
        None if warned else _wrong_numbers(screens, len(languages)),
        limits,
        also_limited,
        first.chart(MOST_ROWS_DRAWN),
        _next_step(group, screens, for_viewer=for_viewer),
        not for_viewer and not warned and _is_done(group),
    )


def _report(language: OneLanguage) -> PageLink:
    return PageLink(language.name, reverse("analytics:results", args=[language.campaign.pk]))


def _warning(language: OneLanguage, screen: FirstScreen, *, for_viewer: bool) -> PageLink:
    told, url = screen.warnings[0]
    return PageLink(f"{language.name}: {told}", _report(language).url if for_viewer else url)


def _wrong_numbers(screens: Screens, among: int) -> PageLink | None:
    found = {one.name: screen.wrong_numbers.url for one, screen in screens if screen.wrong_numbers}
    if not found:
        return None
    told = f"Automatic checks found wrong numbers or units in {_named(found, among)}."
    return PageLink(told, next(iter(found.values())))


def _named(languages: Collection[str], among: int) -> str:
    if len(languages) == among > 2:
        return f"all {among} languages"
    return listed(list(languages)) if len(languages) <= MOST_NAMES else counted(len(languages), "language")


def _answer(compared: AcrossLanguages, among: int) -> list[str]:
    """Who wins where, and then a sentence for each reason why nobody does."""
    if not any(topic.pairs for _, topic in compared.rows):
        return _means(compared)
    wins: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    rest = defaultdict(list)
    for language, topic in sorted(compared.rows, key=lambda row: not row[1].result.overall.n):
        claim = "is better than the baseline" if topic.result.baseline else "is the best"
        for name in (winners := _winners(topic.result)):
            wins[claim][name].append(language.name)
        if not winners:
            rest[_why_none(language.campaign, topic.result)].append(language.name)
    return [
        *(_who_wins(claim, systems, among) for claim, systems in wins.items()),
        *(f"In {_named(own, among)}, {why}." for why, own in rest.items()),
    ]


def _means(compared: AcrossLanguages) -> list[str]:
    means = [mean for _, topic in compared.rows if (mean := topic.result.overall.mean) is not None]
    ends = list(dict.fromkeys(map(written, (min(means), max(means)))))
    told = f"between {listed(ends)}, by language" if len(ends) > 1 else ends[0]
    return [f"The mean answer is {told}, on a scale {compared.topic.scale}."]


def _winners(result: CriterionResult) -> list[str]:
    """Those that beat the baseline, or without one the system that beats all the others."""
    decided = [pair for pair in result.pairs if pair.better]
    if result.baseline:
        return [pair.better for pair in decided if pair.better and pair.better != result.baseline]
    beaten = {pair.other_than(pair.better) for pair in decided if pair.better}
    unbeaten = [system.name for system in result.systems if system.name not in beaten]
    if len(unbeaten) != 1 or not decided:
        return []
    beats_all = sum(pair.better == unbeaten[0] for pair in decided) == len(beaten)
    # A plan that seeks only the winner drops a system once any other has beaten it.
    return unbeaten if beats_all or any(pair.state == "dropped" for pair in result.pairs) else []


def _who_wins(claim: str, systems: Mapping[str, Sequence[str]], among: int) -> str:
    (first, most), *others = sorted(systems.items(), key=lambda one: -len(one[1]))
    clauses = [f"{name} in {_named(languages, among)}" for name, languages in others]
    if len(systems) > MOST_NAMES:
        languages = dict.fromkeys(language for _, own in others for language in own)
        clauses = [f"{len(others)} other systems in {_named(languages, among)}"]
    return "; ".join([f"{first} {claim} in {_named(most, among)}", *clauses]) + "."


def _why_none(campaign: Campaign, result: CriterionResult) -> str:
    yet = "" if campaign.state == Campaign.State.CLOSED else " yet"
    if not result.overall.n:
        return f"there are no judgments{yet}"
    if not result.pairs:
        return "only one system was judged"
    if result.baseline:
        if all(pair.better == result.baseline for pair in result.pairs):
            return "every other system is worse than the baseline"
        return f"no system is{yet} shown to be better than the baseline"
    if result.pairs[0].state == "within":
        return "the best two differ too little to matter"
    return f"no system is{yet} shown to be the best"


def _limits(screens: Screens) -> tuple[list[str], list[PageLink]]:
    """The commonest, with their languages unless they hold for all."""
    languages = defaultdict(list)
    for language, screen in screens:
        for limit in screen.limits:
            languages[limit].append(language.name)
    shown = sorted(languages, key=lambda limit: -len(languages[limit]))[:MOST_LIMITS]
    told = [
        limit if len(own := languages[limit]) == len(screens) else f"In {_named(own, len(screens))}: {limit}"
        for limit in shown
    ]
    return told, [_report(one) for one, screen in screens if not set(screen.limits) <= set(shown)]


def _next_step(group: CatalogueCampaign, screens: Screens, *, for_viewer: bool) -> PageLink:
    """That of the first language with a warning, or else of the first without an answer."""
    language, screen = min(
        screens, key=lambda one: (not one[1].warnings, one[1].next_step == one[1].verdict.links[0])
    )
    if for_viewer:
        return PageLink(f"Read the report for {language.name}", _report(language).url)
    if screen.warnings:
        return screen.next_step
    if group.states != [Campaign.State.CLOSED]:
        return PageLink("Follow the progress", group.get_absolute_url())
    return PageLink(f"{screen.next_step.label} in {language.name}", screen.next_step.url)


def _is_done(group: CatalogueCampaign) -> bool:
    """A sequential plan closes by itself."""
    rest = [campaign for campaign in group.members if campaign.state != Campaign.State.CLOSED]
    return bool(rest) and all(one.stopping == Campaign.Stopping.FIXED and is_finished(one) for one in rest)
