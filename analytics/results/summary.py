"""The first screen of results: the answer, whatever changes it, one picture and the next step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.urls import reverse

from analytics.errors.counts import CRITICAL
from analytics.errors.tables import remarks_url
from analytics.figures import BARS, JudgedTopic, leaderboard, pairs, systems
from analytics.planning.estimates import default_difference
from analytics.quality.assessment import count_flagged
from analytics.results.dashboard import Dashboard, Verdict
from analytics.results.panels import PageLink, same_with_excluded
from analytics.stats.quality.assess import QualityReport
from analytics.stats.results import CriterionResult, Statement
from analytics.stats.sentences.critical import brief_warning, of_the_leader
from analytics.stats.sentences.verdict import ONE_PERSON, OTHERS_MAY_NOT, about_all, doubt
from analytics.unflagged import wrong_numbers_of
from campaigns.models import Campaign
from campaigns.records import deciding_criterion_of
from core.charts import Chart

MOST_ROWS_DRAWN = 6
MOST_FINDINGS = 2
STILL_RUNNING = "Until the campaign closes, intervals are widened, so early looks cannot mislead."
FLAGGED = "This includes annotators flagged for doubtful answers."
UNFINISHED = "The campaign did not end as planned, so this verdict is cautious."


class OtherAnswer(NamedTuple):
    topic: JudgedTopic
    text: str


@dataclass(frozen=True)
class FirstScreen:
    verdict: Verdict  # of the criterion that decides
    headline: Statement
    findings: Sequence[Statement]  # each about two systems, under a headline about all
    others: Sequence[OtherAnswer]
    warnings: Sequence[PageLink]  # against a system that is ahead, each with its evidence
    critical: PageLink | None  # where there are critical errors, but no warning of them
    wrong_numbers: PageLink | None  # likewise, of what the checks found
    doubt: str  # about the headline, and without sense apart from it
    flagged: str  # that flagged annotators count
    other_limits: Sequence[str]
    limits: Sequence[str]  # all three kinds, worded without any system's name
    caveats: Sequence[str]  # folded away
    chart: Chart | None
    next_step: PageLink


def first_screen_of(dashboard: Dashboard, quality: QualityReport | None) -> FirstScreen | None:
    """None until a judgment counts."""
    judged = [verdict for verdict in dashboard.verdicts if verdict.topic.result.overall.n]
    if not judged:
        return None
    campaign = dashboard.campaign
    deciding = "" if campaign.imported else deciding_criterion_of(campaign).name
    first, *rest = judged = sorted(
        judged, key=lambda one: (not one.topic.result.pairs, one.topic.criterion.name != deciding)
    )
    headline, findings = _headline(first)
    others = [OtherAnswer(one.topic, _beside(one, (*findings, headline)[0])) for one in rest]
    warnings, limits = list(_warnings(campaign, judged)), _limits(dashboard, judged)
    flagged, in_doubt = flagged_note(campaign, quality), _doubt(first, headline)
    named = {OTHERS_MAY_NOT: f"{_favourite(judged)} {OTHERS_MAY_NOT}"}
    next_step = PageLink("Read these errors", warnings[0].url) if warnings else _next_step(campaign, first)
    critical = None if any(one.topic.result.warning for one in judged) else _critical(campaign, judged)
    return FirstScreen(
        first,
        headline,
        findings,
        others,
        warnings,
        critical,
        None if any(one.unflagged for one in judged) else _wrong_numbers(campaign),
        in_doubt,
        flagged,
        [named.get(limit, limit) for limit in limits if limit != in_doubt],
        [flagged, *limits] if flagged else limits,
        [caveat for caveat in first.topic.result.caveats if caveat not in limits],
        answer_chart(first.topic),
        next_step,
    )


def flagged_note(campaign: Campaign, quality: QualityReport | None) -> str:
    return FLAGGED if count_flagged(campaign, quality) else ""


def _doubt(verdict: Verdict, headline: Statement) -> str:
    """Where the headline itself is about a system that only these annotators favour."""
    result = verdict.topic.result
    is_told = headline == verdict.sentences[0] and not any(pair.better for pair in result.pairs)
    return OTHERS_MAY_NOT if is_told and _for_whom(result) == OTHERS_MAY_NOT else ""


def _for_whom(result: CriterionResult) -> str:
    is_alone = result.pairs and result.counts.annotators == 1
    return result.audience or (ONE_PERSON if is_alone else doubt(result.pairs))


def _headline(verdict: Verdict) -> tuple[Statement, Sequence[Statement]]:
    result, first = verdict.topic.result, verdict.sentences[0]
    if not (overall := about_all(result, verdict.topic.rules)):
        return first, ()
    decided = sum(pair.better is not None for pair in result.pairs)
    # Decided pairs come first, but a sentence on critical errors may stand between them.
    told = [first, *(one for one in verdict.sentences[1:] if one.interval)]
    return Statement(overall), told[: min(decided, MOST_FINDINGS)]


def answer_chart(topic: JudgedTopic) -> Chart | None:
    """Few enough rows for one screen. The details have them all."""
    result = topic.result
    if not result.overall.n:
        return None
    if topic.has_leaderboard and not result.baseline:
        chart, rows = leaderboard.leaderboard_chart(topic, MOST_ROWS_DRAWN), len(result.systems)
        note = f"{BARS}."
    else:
        chart, rows = pairs.pairs_chart(topic, MOST_ROWS_DRAWN), len(result.pairs)
        # The sentence beside it then gives these annotators' own interval, which is narrower.
        whose = " for other annotators too, so wider" if doubt(result.pairs) == OTHERS_MAY_NOT else ""
        note = f"{BARS}{whose}. A filled dot is a clear difference."
        note += pairs.about_lone_dots(pairs.interval_row(topic, one) for one in topic.pairs[:MOST_ROWS_DRAWN])
    if rows > MOST_ROWS_DRAWN:
        note += f" These are the best {MOST_ROWS_DRAWN} of {rows:,}."
    if chart is None and not topic.ranking and len(result.systems) <= MOST_ROWS_DRAWN:
        chart, note = systems.answers_given(topic)[0], ""
    return replace(chart, name=f"{topic.slug}-verdict", note=note) if chart else None


def _beside(verdict: Verdict, headline: Statement) -> str:
    """A further criterion's answer. A bare mean needs its scale, which may run the other way."""
    overall, findings = _headline(verdict)
    sentence, topic = (*findings, overall)[0], verdict.topic
    if not topic.result.pairs and topic.direction:
        return f"{sentence} The scale: {topic.direction}."
    if sentence.interval:
        return f"{sentence.text}."
    return "the same verdict." if sentence == headline else sentence.text


def _favourite(verdicts: Sequence[Verdict]) -> str:
    favoured = [(one, pair) for one in verdicts for pair in one.topic.result.pairs if pair.only_favoured]
    if not favoured:
        return ""
    verdict, pair = favoured[0]
    assert pair.favoured
    where = "" if verdict is verdicts[0] else f" in {verdict.topic.label.lower()}"
    return f"Your annotators favour {pair.favoured} over {pair.other_than(pair.favoured)}{where}."


def _disagreement(verdicts: Sequence[Verdict]) -> str:
    """Where a further criterion turns the first one's verdict on a pair around."""
    first, *rest = (
        {(pair.better, pair.other_than(pair.better)) for pair in one.topic.result.pairs if pair.better}
        for one in verdicts
    )
    if any((worse, better) in first for own in rest for better, worse in own):
        return "The tasks disagree: go by the one that matters to you."
    return ""


def _warnings(campaign: Campaign, verdicts: Sequence[Verdict]) -> Iterator[PageLink]:
    results = [verdict.topic.result for verdict in verdicts]
    warnings = (brief_warning(one.critical, one.criterion, one.pairs) for one in results if one.critical)
    for warning in dict.fromkeys(filter(None, warnings)):
        yield PageLink(warning, remarks_url(campaign, kind=CRITICAL))
    for found in dict.fromkeys(verdict.unflagged for verdict in verdicts):
        if found:
            yield PageLink(found.in_brief, _findings_url(campaign, found.run_id))


def _wrong_numbers(campaign: Campaign) -> PageLink | None:
    if not (counts := wrong_numbers_of(campaign)):
        return None
    ((worst, most),) = counts.most_common(1)
    rest = f", and in {counts.total() - most:,} from other systems" if len(counts) > 1 else ""
    told = f"Automatic checks found a wrong number or unit in {most:,} of {worst.name}'s outputs{rest}."
    return PageLink(told, _findings_url(campaign, worst.pk))


def _findings_url(campaign: Campaign, run_id: int) -> str:
    return f"{reverse('findings:checks', args=[campaign.listing_set_id])}?run={run_id}#findings"


def _critical(campaign: Campaign, verdicts: Sequence[Verdict]) -> PageLink | None:
    for result in (verdict.topic.result for verdict in verdicts):
        if result.critical and (told := of_the_leader(result.critical, result.systems[0].name)):
            return PageLink(told, remarks_url(campaign, kind=CRITICAL))
    return None


def _limits(dashboard: Dashboard, verdicts: Sequence[Verdict]) -> list[str]:
    """Whom and what the answer does not speak for."""
    campaign, found = dashboard.campaign, []
    for verdict in verdicts:
        whom = _for_whom(verdict.topic.result)
        if whom == ONE_PERSON and whom != _for_whom(verdicts[0].topic.result):
            whom = f"{verdict.topic.label} rests on one person, who cannot show that others agree."
        found.append(whom)
        found += verdict.looks.departures if verdict.looks else []
    found.append(_disagreement(verdicts))
    if other := dashboard.overview.with_excluded:
        compared = (one.topic for one in verdicts if one.topic.result.pairs)
        if not all(same_with_excluded(one, other) for one in compared):
            found.append("With the excluded annotators, a verdict would differ.")
    if campaign.judge_seen or campaign.imported:
        found.append(dashboard.seen_note)
    first = verdicts[0]
    if first.topic.result.pairs and not first.looks and not first.topic.rules.final:
        found.append(STILL_RUNNING if campaign.is_running else UNFINISHED)
    return list(dict.fromkeys(filter(None, found)))


def _next_step(campaign: Campaign, verdict: Verdict) -> PageLink:
    result = verdict.topic.result
    # A release decides on more than this campaign's verdict.
    if comparison := campaign.release_samples.first():
        return PageLink("See the release", reverse("releases:release", args=[comparison.release_id]))
    if campaign.is_running:
        return PageLink("Follow the progress", campaign.get_absolute_url())
    # Without a baseline, the question is whether the leader beats the runner-up.
    asked = result.pairs if result.baseline else result.pairs[:1]
    if not asked or any(pair.better or pair.state == "within" for pair in asked):
        return verdict.links[0]
    if campaign.imported:
        return PageLink("See the judgments", verdict.topic.behind())
    url, gap = reverse("planning:larger", args=[campaign.pk]), abs(asked[0].difference or 0)
    if result.criterion.name == deciding_criterion_of(campaign).name and 0 < gap < default_difference(
        result.criterion
    ):
        url += f"?difference={gap:.2g}"
    return PageLink("Plan a larger campaign", f"{url}#plan")
