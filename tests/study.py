"""Campaigns for tests, with simulated annotators."""

import random

from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import open_campaign
from campaigns.simulation import simulate_block
from campaigns.team.annotators import add_annotators
from tests import make

# Each output ends in a word that says how good it is, so simulated annotators judge by what they see.
QUALITY = {"gut": 0.8, "mittel": 0.5, "schlecht": 0.2}
SYSTEMS = {"Alpha": "gut", "Beta": "mittel", "Gamma": "schlecht"}


def simulate(annotator, opinion, seconds=lambda: 5):
    """Do the annotator's whole share."""
    while simulate_block(annotator, opinion, seconds):
        pass


def graded_runs(listing_set, systems=SYSTEMS):
    return [
        make.run(listing_set, name, lambda n, word=word: f"roter Stuhl Modell {n} {word}")
        for name, word in systems.items()
    ]


def draft(project, listings=6, tasks=("adequacy",), *, systems=SYSTEMS, pictures=False, **settings):
    """`tasks` is a list of protocols' names, or a dictionary of their options."""
    listing_set = make.listing_set(project, listings, pictures=pictures)
    tasks = tasks if isinstance(tasks, dict) else {name: {} for name in tasks}
    settings = {"seed": 1, "overlap": False, **settings}
    return create_campaign(listing_set, graded_runs(listing_set, systems), tasks, **settings)


def opened(project, *arguments, annotators=1, **options):
    campaign = draft(project, *arguments, **options)
    add_annotators(campaign, annotators)
    open_campaign(None, campaign)
    return campaign


def careful(seed=0, noise=0.1):
    rng = random.Random(seed)

    def opinion(screen):
        words = [text.rsplit(" ", 1)[-1] for text in screen.texts or [""]]
        # A degraded text has lost words that every real output has.
        hurt = [0.4 * (not text.startswith("roter Stuhl Modell")) for text in screen.texts] or [0]
        return [
            QUALITY.get(word, 0.5) - loss + rng.gauss(0, noise)
            for word, loss in zip(words, hurt, strict=True)
        ]

    return opinion


def judged(project, *arguments, noise=0.1, **options):
    """An open campaign in which every annotator has done their share."""
    campaign = opened(project, *arguments, **options)
    for number, annotator in enumerate(campaign.annotators.all()):
        simulate(annotator, careful(number, noise))
    return campaign


def translated_products(listing_set, systems=SYSTEMS):
    """Runs for `make.products`. Each part ends in the word for its quality."""
    texts = {
        "title": "roter Stuhl Modell {n} {word}",
        "description": "<p>roter Stuhl Modell <b>Eiche</b> &amp; Filz</p><ul><li>Größe {n} {word}</li></ul>",
        "Colour": "roter Stuhl Modell {word}",
    }
    parts = listing_set.parts
    return [
        make.run(
            listing_set,
            name,
            lambda at, word=word: texts[parts[at % len(parts)]].format(n=at // len(parts), word=word),
        )
        for name, word in systems.items()
    ]


def of_products(
    project, count=4, tasks=("adequacy",), *, annotators=1, pictures=0, systems=SYSTEMS, **settings
):
    """An open campaign on `make.products`."""
    listing_set = make.products(project, count, pictures=pictures)
    return opened_on(listing_set, translated_products(listing_set, systems), tasks, annotators, **settings)


def of_documents(project, sizes, tasks=("adequacy",), *, annotators=1, systems=SYSTEMS, **settings):
    """An open campaign on documents with so many segments each."""
    documents = [f"D{number}" for number, size in enumerate(sizes) for _ in range(size)]
    listing_set = make.listing_set(project, len(documents), document=documents)
    return opened_on(listing_set, graded_runs(listing_set, systems), tasks, annotators, **settings)


def opened_on(listing_set, runs, tasks, annotators=1, **settings):
    tasks = tasks if isinstance(tasks, dict) else {name: {} for name in tasks}
    campaign = create_campaign(listing_set, runs, tasks, **{"seed": 1, "overlap": False, **settings})
    add_annotators(campaign, annotators)
    open_campaign(None, campaign)
    return campaign


def judge(campaign, noise=0.1):
    for number, annotator in enumerate(campaign.annotators.all()):
        simulate(annotator, careful(number, noise))
    return campaign
