"""A programme for tests. Each output's last word says how good it is."""

import csv
import io
import random

from django.core.files.uploadedfile import SimpleUploadedFile

from campaigns.protocols.confirmation import CONFIRMATION
from campaigns.simulation import simulate_block
from checking.status import check_arrivals
from releases import drafts, scheduler
from releases.decisions import decision_of
from releases.models import Programme
from releases.programmes import save_programme
from releases.status import comparisons_of
from tests import make
from tests.jobs import run_next, run_queued

QUALITY = {"alt": 0.6, "gleich": 0.6, "gut": 0.8, "schlecht": 0.2}
TAGS = ("de", "fr", "it", "es", "nl", "pl")


def source(n):
    return f"red wooden chair {n + 20} cm"


def text(word, changes=lambda n: True, wrong=lambda n: False):
    """A function from a listing's position to its output."""
    return lambda n: f"roter Stuhl {n + (520 if wrong(n) else 20)} cm {word if changes(n) else 'alt'}"


def catalogue(project, tags=TAGS[:2], size=16, name="Shop", pictures=False):
    made = project.catalogues.create(name=name)
    for tag in tags:
        one = make.listing_set(
            project, list(map(source, range(size))), name=f"{name} {tag}", target=tag, pictures=pictures
        )
        one.catalogue = made
        one.save()
        make.run(one, "Production", text("alt"))
    return made.published_sets


def programme(user, sets, people=2, **rules):
    """With margins so wide that a few listings can show them."""
    project = sets[0].project
    teams = {
        one: [
            project.people.get_or_create(name=f"{tag} {n}", languages=[tag], address=f"{tag}{n}@example.org")[
                0
            ]
            for n in range(people)
        ]
        for one in sets
        for tag in [one.target_language]
    }
    rules = {"margin": 20, "critical_margin": 30, **rules}
    return save_programme(user, Programme(project=project), teams, "Production", **rules)


def add(programme, name, outputs, **by_language):
    for one in drafts.current_sets(programme):
        if own := by_language.get(one.target_language, outputs):
            make.run(one, name, own)


def outputs_file(tags, size, **systems):
    rows = [["id", *(f"{name} title_{tag}" for name in systems for tag in tags)]]
    rows += [[f"L{n}", *(own(n) for own in systems.values() for _ in tags)] for n in range(size)]
    return table_file(rows)


def table_file(rows):
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return SimpleUploadedFile("outputs.csv", buffer.getvalue().encode())


def settle():
    """What the sweeper and a worker would do, until nothing is due."""
    for _ in range(3):
        check_arrivals()
        scheduler.advance_all()
        if not run_next():
            return
        run_queued()


def started(user, programme, *candidates, **choices):
    release = drafts.new_draft(user, programme, seed=programme.releases.count())
    drafts.start(user, release, candidates=candidates or None, **choices)
    settle()
    release.refresh_from_db()
    return release


def has_wrong_size(screen):
    return any(f" {screen.listing.position + more} " in screen.texts[0] for more in (520, 720))


def judge(release, tags=TAGS, flagging=True, kinds=("sample", "confirming"), seconds=5):
    rng = random.Random(release.number)

    def opinion(screen):
        if screen.task.protocol == CONFIRMATION:
            return [0 if has_wrong_size(screen) else 1]
        return [QUALITY[screen.texts[0].split()[-1]] + rng.gauss(0, 0.03)]

    def flags(screen):
        return [0] if flagging and screen.task.protocol != CONFIRMATION and has_wrong_size(screen) else []

    for kind in kinds:
        campaigns = [getattr(one, kind) for one in comparisons_of(release) if one.tag in tags]
        if campaigns := [one for one in campaigns if one and one.published]:
            for annotator in (each for one in campaigns for each in one.annotators.filter(revoked=False)):
                while simulate_block(annotator, opinion, lambda: seconds, flags=flags):
                    pass
        settle()
    release.refresh_from_db()
    return release


def decided(user, programme, *candidates, **options):
    return judge(started(user, programme, *candidates), **options)


def outcomes(release):
    return {(one.comparison.name, one.comparison.tag): one.decision for one in decision_of(release).verdicts}


def baselines(programme):
    return {one.tag: one.baseline.name for one in programme.languages.all()}
