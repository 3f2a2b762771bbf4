from typing import TYPE_CHECKING

from analytics.stats.power import POWER
from analytics.stats.sample_size.plan import Plan
from core.charts import Chart, Theme, colour_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def power_chart(plan: Plan, criterion: str = "") -> Chart:
    def draw(figure: "Figure", theme: Theme) -> None:
        axes = figure.subplots()
        sizes, powers = zip(*((point.listings, 100 * point.power) for point in plan.curve), strict=True)
        axes.plot(sizes, powers, color=colour_of(0))
        axes.axhline(100 * POWER, color=theme.muted, linewidth=0.8, linestyle=":")
        dot, offset = (plan.listings, 100 * plan.power), (8, -12) if plan.power > 0.2 else (14, 0)
        axes.plot(*dot, "o", color=colour_of(0))
        axes.annotate(f"{plan.listings:,} {plan.unit}s", dot, offset, textcoords="offset points")
        axes.set(xlabel=f"{plan.unit.capitalize()}s", ylim=(0, 102), xlim=(0, None))
        axes.yaxis.set_major_formatter("{x:.0f}%")
        axes.grid(axis="y")

    description = (
        f"The chance rises with the {plan.unit}s judged, and is {plan.power:.0%} at {plan.listings:,}."
    )
    title = f"The chance of finding the {'preference' if plan.ranked else 'difference'} (power)"
    details = [
        f"{criterion}: {plan.summary}" if criterion else plan.summary,
        f"The dot is this plan, and the dotted line the target of {POWER:.0%}.",
    ]
    return Chart("power", title, description, draw, height=210, details=details)
