"""How a benchmark prints a figure."""


def report(
    name: str,
    value: float,
    unit: str = "",
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    note: str = "",
) -> bool:
    """Print a figure beside its target, and say whether it meets it."""
    met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    bounds = [
        f"{word} {bound:g}"
        for word, bound in (("at least", at_least), ("at most", at_most))
        if bound is not None
    ]
    figure = f"{value:.1e}" if 0 < abs(value) < 0.005 else f"{value:.2f}"
    target = f"(target: {', '.join(bounds)}{'' if met else '; MISSED'})" if bounds else ""
    print(*filter(None, [f"{name}:", figure, unit, target, note]), flush=True)
    return met
