"""The one-way ANOVAs, of systems and of groups of annotators, as sentences."""

from collections.abc import Sequence

from analytics.stats.decisions import ALPHA
from analytics.stats.groups_result import Anova, ArmEffect, GroupSummary
from core.criteria import Criterion
from core.wording import listed


def about_groups(
    criterion: Criterion,
    arms: Sequence[GroupSummary],
    anova: Anova,
    effects: Sequence[ArmEffect],
    *,
    final: bool,
) -> tuple[str, ...]:
    sentences = []
    if sum(arm.mean is not None for arm in arms) > 1:
        figures = _by_arm(arms, "{:.2f}")
        if anova.f is None:
            sentences.append(f"The groups' mean answers are {figures}. {anova.reason}")
        elif anova.p is not None:
            finding = "differ" if anova.p < ALPHA else "cannot be told apart"
            sentences.append(f"The groups' mean answers {finding}: {figures} ({_f_test(anova)}).")
        else:
            sentences.append(f"The groups' mean answers are {figures}.")
    for effect in effects:
        if effect.differs and criterion.kind == "rank":
            figures = _by_arm(effect.arms, "{:.0%}")
            sentences.append(f"The groups differ on how often {effect.a} beats {effect.b}: {figures}.")
        elif effect.differs:
            figures = _by_arm(effect.arms, "{:.2f}", criterion.lead_sign)
            sentences.append(
                f"The groups differ on how much better {effect.a} is than {effect.b}: {figures}."
            )
    if not final and (sentences or effects):
        sentences.append("A verdict on the groups needs a campaign that was completed with a fixed plan.")
    elif any(effect.anova.p is not None for effect in effects) and not any(e.differs for e in effects):
        sentences.append("The group is not shown to change the gap between any two systems.")
    return tuple(sentences)


def about_anova(anova: Anova) -> str:
    """Of the ANOVA on judgments."""
    if anova.f is None:
        return f"One-way ANOVA: not defined. {anova.reason}"
    caution = (
        "It takes judgments to be independent, which they are not, so it is here to compare with papers and "
        "decides nothing."
    )
    return " ".join(filter(None, (f"One-way ANOVA: {_f_test(anova)}.", caution, anova.reason)))


def _f_test(anova: Anova) -> str:
    assert anova.df
    statistic = f"F({anova.df[0]}, {anova.df[1]}) = {anova.f:.2f}"
    if anova.p is None:
        return statistic
    return f"{statistic}, p < 0.001" if anova.p < 0.001 else f"{statistic}, p = {anova.p:.3f}"


def _by_arm(arms: Sequence[GroupSummary], pattern: str, sign: int = 1) -> str:
    return listed([f"{pattern.format(sign * a.mean)} for “{a.name}”" for a in arms if a.mean is not None])
