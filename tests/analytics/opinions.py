"""Campaigns whose simulated annotators differ in taste, on sets with documents and identical outputs."""

import random

from analytics.planning.looks import queue_due_looks
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import open_campaign
from campaigns.simulation import simulate_block
from campaigns.team.annotators import add_annotators
from tests import make
from tests.jobs import run_queued

THREE = {'<NEW> 13.3" & <b>': 0.8, "=1+1": 0.5, "$x$_": 0.45}


def drafted(project, listings, tasks, systems=THREE, *, identical=0, per_document=0, baseline="", **settings):
    """`systems` has each one's quality. For the first `identical` listings, they all write the same."""
    titles = make.listing_set(
        project,
        listings,
        document=[f"D{n // per_document}" if per_document else "" for n in range(listings)],
        fields=[{"sku": f"S{n}", "group": "ab"[n % 2], "shelf": f"shelf {n % 14}"} for n in range(listings)],
    )
    titles.field_names = ["sku", "group", "shelf"]
    titles.save()
    runs = {
        name: make.run(
            titles,
            name,
            [f"Stuhl {n} " + ("0 0.5" if n < identical else f"{at} {quality}") for n in range(listings)],
        )
        for at, (name, quality) in enumerate(systems.items())
    }
    settings = {"seed": 1, "baseline": runs.get(baseline), **settings}
    return create_campaign(titles, list(runs.values()), {task: {} for task in tasks}, **settings)


def judge(campaign, annotators=3, *, taste=0.03, noise=0.15, blocks=1000, seed=0):
    """They take turns, a block each, and looks are taken as they fall due."""
    rng, team = random.Random(seed), add_annotators(campaign, annotators)
    open_campaign(None, campaign)
    liking = {annotator: [rng.gauss(0, taste) for _ in range(20)] for annotator in team}

    def opinion_of(annotator):
        return lambda screen: [
            float(quality) + liking[annotator][int(at)] + rng.gauss(0, noise)
            for at, quality in (text.split()[2:] for text in screen.texts)
        ]

    for _ in range(blocks):
        more = [simulate_block(annotator, opinion_of(annotator)) for annotator in team]
        queue_due_looks()
        run_queued()
        if not any(more):
            break
    campaign.refresh_from_db()
    return campaign
