import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from analytics.stats.sample_size.plan import (
    DEFAULT_SD,
    DEFAULT_TIES,
    plan_campaign,
    preference_sd,
)
from core.plans import SECONDS_PER_OUTPUT


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--systems", type=int, required=True, metavar="K", help="how many systems to compare")
    parser.add_argument(
        "--difference",
        type=float,
        required=True,
        metavar="D",
        help="the smallest difference that matters, in scale points",
    )
    parser.add_argument(
        "--sd",
        type=float,
        required=True,
        metavar="S",
        help="the SD of two systems' difference on a listing, product or segment, whichever you count; "
        f"without a pilot, {DEFAULT_SD} of the scale",
    )
    parser.add_argument(
        "--preference",
        action="store_true",
        help="for rankings: D is the lead over an even split (0.1 for 60%%), "
        f"and S is {preference_sd(DEFAULT_TIES):.1f} at {DEFAULT_TIES:.0%}% ties",
    )
    parser.add_argument("--annotators", type=int, metavar="N", help="size the plan for this many annotators")
    parser.add_argument("--baseline", action="store_true", help="test only the pairs of one baseline system")
    parser.add_argument(
        "--these-annotators", action="store_true", help="the verdict need not hold for other annotators"
    )
    parser.add_argument("--scale", type=float, metavar="R", help="the distance between the scale's ends")
    parser.add_argument(
        "--seconds",
        type=float,
        metavar="T",
        help=f"the time of one judgment (default: {SECONDS_PER_OUTPUT:g} per output)",
    )
    parser.add_argument("--json", action="store_true", help="print the whole plan as JSON")


def run(arguments: Namespace) -> None:
    plan = plan_campaign(
        arguments.systems,
        arguments.difference,
        arguments.sd,
        ranked=arguments.preference,
        annotators=arguments.annotators,
        seconds=arguments.seconds,
        baseline=arguments.baseline,
        these_annotators=arguments.these_annotators,
        scale=arguments.scale,
    )
    if arguments.json:
        print(json.dumps(asdict(plan), indent=2, allow_nan=False))
        return
    print(plan.summary)
    looks = ", ".join(map(str, plan.looks))
    print(f"A sequential plan looks after {looks} listings, and may stop at any look.")
    for caution in plan.cautions:
        print(caution)
