"""The part of a result that compares groups of annotators, and the ANOVA that it rests on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Anova:
    """One-way. On judgments it takes them to be independent, so it never decides a verdict."""

    f: float | None = None
    df: tuple[int, int] | None = None
    p: float | None = None
    reason: str | None = None


@dataclass(frozen=True)
class GroupSummary:
    """Mean and SD over the means of a group's annotators."""

    name: str
    annotators: int
    mean: float | None
    sd: float | None
    reason: str | None = None


@dataclass(frozen=True)
class ArmEffect:
    """Whether the groups disagree about a pair. The arms hold its difference, or for rankings its rate."""

    a: str
    b: str
    arms: tuple[GroupSummary, ...]
    anova: Anova
    p_holm: float | None
    differs: bool


@dataclass(frozen=True)
class Groups:
    arms: tuple[GroupSummary, ...]  # empty for rankings, where every annotator's mean rank says nothing
    anova: Anova  # between groups, on annotator means
    pairs: tuple[ArmEffect, ...]
    verdict: tuple[str, ...]
