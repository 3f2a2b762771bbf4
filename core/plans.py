"""Constants and checks of a plan that both the campaigns and the statistics use."""

from core.errors import Refusal

# A sequential plan looks at the judgments this many times.
LOOKS = 5
# With one annotator per listing, one listing in so many gets a second, to measure agreement.
OVERLAP_EVERY = 7
# Assumed, for a lead who has no better figure.
SECONDS_PER_OUTPUT = 15.0


def require_possible(difference: float, *, ranked: bool, scale: float | None) -> None:
    """Refuse a difference that no two systems can have. `scale` is the distance between its ends."""
    if ranked and difference >= 0.5:
        raise Refusal(
            "A preference is stated as its lead over an even split, below 0.5: 0.1 means winning 60% of the "
            "decided comparisons."
        )
    if not ranked and scale is not None and difference > scale:
        raise Refusal(
            f"The ends of the scale are {scale:g} points apart, so no two systems can differ by "
            f"{difference:g}. State the difference in points of the scale."
        )
