"""A decision's figures and small drawings. They lie in the page, so that it prints as it stands."""

from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.html import format_html

from core.differences import Piece, highlight_differences
from core.outcomes import in_words
from core.tables import MINUS, MISSING
from releases.decisions import LanguageVerdict
from releases.results import Regression

register = template.Library()

TONES = {
    "ship": "good",
    "blocked": "bad",
    "not_shown": "warning",
    "stuck": "warning",
    "ship in part": "warning",
    "judging": "running",
}
WIDTH, REACH = 120, 2.5  # of a bar, and how many margins it shows to either side of no difference
LINE_HEIGHT = 32
AROUND, MOST_CHARACTERS = 30, 140


@register.filter
def badge(state: str) -> str:
    return format_html('<span class="badge {}">{}</span>', TONES.get(state, ""), in_words(state))


@register.filter
def tone(state: str) -> str:
    return TONES.get(state, "")


@register.filter
def signed(points: float | None) -> str:
    if points is None:
        return MISSING
    return f"{points:+.{1 if round(abs(points), 2) >= 1 else 2}f}".replace("-", MINUS)


@register.filter
def percent(share: float | None) -> str:
    return MISSING if share is None else "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def _within(value: float, margin: float) -> float:
    """From -1 to 1."""
    return max(-1.0, min(1.0, value / (REACH * margin)))


@register.inclusion_tag("releases/bar.html")
def margin_bar(verdict: LanguageVerdict, margin: float, reach: float) -> dict[str, Any]:
    """A page's bars share one scale, which is widened until it holds `reach`."""
    result, unit = verdict.result, max(margin, reach / REACH)

    def x(value: float | None) -> int | None:
        return None if value is None else round(WIDTH / 2 + (WIDTH / 2 - 5) * _within(value, unit))

    places = {"zero": x(0), "edge": x(-margin), "point": x(result.difference), "low": x(result.low)}
    return {"width": WIDTH, "result": result, **places}


@register.inclusion_tag("releases/line.html")
def trend_line(releases: Sequence[Sequence[LanguageVerdict]], margin: float) -> dict[str, Any]:
    """Through each release's shipped candidate, or else its best."""
    points = []
    for at, verdicts in enumerate(releases):
        judged = [(one.comparison.shipped, one.result.difference, one.result.decision) for one in verdicts]
        if known := [(shipped, lead, decision) for shipped, lead, decision in judged if lead is not None]:
            _, lead, decision = max(known)
            x = 5 + round((WIDTH - 10) * at / max(1, len(releases) - 1))
            points.append(
                (x, round(LINE_HEIGHT / 2 - (LINE_HEIGHT / 2 - 4) * _within(lead, margin)), decision)
            )
    return {"width": WIDTH, "height": LINE_HEIGHT, "zero": LINE_HEIGHT // 2, "points": points}


@register.simple_tag
def differences(regression: Regression, whole: bool = False) -> list[list[Piece]]:
    """The two outputs. Unless `whole`, long ones are cut down to where they differ."""
    texts = highlight_differences([regression.before, regression.after])
    is_short = max(len(regression.before), len(regression.after)) <= MOST_CHARACTERS
    return texts if whole or is_short else [_shortened(pieces) for pieces in texts]


def _shortened(pieces: Sequence[Piece]) -> list[Piece]:
    kept, room = list[Piece](), MOST_CHARACTERS
    for text, differs in pieces:
        if not differs and len(text) > 2 * AROUND:
            text = f"{text[:AROUND]}…{text[-AROUND:]}"
        if len(text) > room:
            return [*kept, Piece(f"{text[:room]}…", differs)]
        kept.append(Piece(text, differs))
        room -= len(text)
    return kept
