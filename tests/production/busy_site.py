"""Fills a site: every table gets a row, and work of every kind is under way. Annotators are simulated."""

import random
from unittest.mock import patch

from axes.models import AccessAttempt, AccessAttemptExpiration, AccessFailureLog
from django.contrib.auth.models import Group, Permission
from django.test import Client
from django.utils import timezone

from accounts.credentials import create_token
from accounts.models import User
from analytics.planning.looks import queue_due_looks
from campaigns.answers import SentAnswer, save_answer
from campaigns.assignment.leasing import work_for
from campaigns.design.drafts import create_campaign
from campaigns.examples import add_example
from campaigns.lifecycle import open_campaign
from campaigns.simulation import answer_screen, simulate_block
from campaigns.team import annotators, crowd
from listings.models import ListingSet
from scoring.run_scores import store_uploaded
from tests import make, study
from tests.exchange.helpers import PICTURES, TABLE, files
from tests.jobs import run_queued
from tests.production.busy_marketplace import add_marketplace, queue_marketplace_jobs
from tests.production.training import add_trained_model
from tests.production.visits import Caller
from worker.execution import claim
from worker.models import LIVE, Job
from worker.presence import report_sweeper

# How many points of 100 each annotator of the closed campaign gives Alpha over Beta.
TASTES = (24, 14, -6)
JUDGMENTS = "annotator,item,system,score\n" + "".join(
    f"simulated {n % 2},{n},{system},{base + n % 3}\n"
    for n in range(4)
    for system, base in (("Delta", 3), ("Epsilon", 1))
)


def fill():
    """Returns the ids and secrets that tests need."""
    project = make.project()
    admin = make.member(project, "admin")
    User.objects.update(is_superuser=True)
    token = create_token(admin, "kept")
    api = Caller(token)
    people = add_people(project, api)
    add_models(project, api)
    titles, runs = add_titles(project, api)
    campaigns = {
        "taste": taste_campaign(titles, runs[:2]),
        "fixed": fixed_campaign(admin, titles, runs),
        "sequential": sequential_campaign(titles, runs),
    }
    marketplace = add_marketplace(admin, api)
    upload = upload_judgments(api, project)
    api.post(f"{upload}confirm/")
    for name in ("taste", "sequential"):
        api.get(f"campaigns/{campaigns[name].pk}/results/")
    api.get(f"campaigns/{campaigns['taste'].pk}/metrics/")
    run_queued()
    sets = {"titles": titles.pk} | add_set_with_a_deleted_run(project, api)
    ids = {name: campaign.pk for name, campaign in campaigns.items()}
    ids["imported"] = api.get(upload)["campaign"]
    pending = {name: upload_kinds(api, project, sets["spare"]) for name in ("waiting", "confirmed")}
    queue_jobs(project, api, campaigns, pending["confirmed"])
    queue_marketplace_jobs(api, marketplace)
    report_sweeper()
    return people | {
        "made_at": timezone.now().isoformat(),
        "project": project.pk,
        "marketplace": marketplace,
        "token": token,
        "sets": sets,
        "campaigns": ids,
        "uploads": pending,
        "open_link": f"/c/{campaigns['fixed'].crowd_secret}/",
        "live_jobs": dict(Job.objects.filter(state__in=LIVE).values_list("id", "kind")),
    }


def add_people(project, api):
    """A lead, and an admin who made two invitations and a token and was then removed."""
    make.member(project, "lead")
    former = make.member(project, "admin", "former")
    former_token, invitations = create_token(former, "left behind"), f"projects/{project.pk}/invitations/"
    links = {
        "admin's for a lead": api.post(invitations, {"role": "lead"})["link"],
        "former admin's for an admin": Caller(former_token).post(invitations, {"role": "admin"})["link"],
        "former admin's for a lead": Caller(former_token).post(invitations, {"role": "lead"})["link"],
    }
    api.send("delete", f"members/{former.memberships.get().pk}/")
    for name, password in ("admin", make.PASSWORD), ("lead", "mistyped"):
        Client(HTTP_HOST="localhost").post("/sign-in/", {"username": name, "password": password})
    # The site itself writes to none of these tables of Django's and django-axes'.
    group, permission = Group.objects.create(name="Unused"), Permission.objects.first()
    group.permissions.add(permission)
    former.groups.add(group)
    former.user_permissions.add(permission)
    AccessFailureLog.objects.create(username="lead")
    AccessAttemptExpiration.objects.create(
        access_attempt=AccessAttempt.objects.get(), expires_at=timezone.now()
    )
    paths = {name: link.removeprefix("http://localhost") for name, link in links.items()}
    return {"invitations": paths, "former_token": former_token}


def add_models(project, api):
    """A trained model that has been tried, and a study that was stopped before it trained anything."""
    add_trained_model()
    api.post(f"models/{project.trained_models.get().pk}/try/", {"source": "red chair"})
    run_queued()
    pictured = make.listing_set(project, 2, pictures=True, name="Pictured")
    sets = dict(ListingSet.objects.values_list("name", "id"))
    design = {
        "training_sets": [sets["train"], pictured.pk],
        "test_set": sets["dev"],
        "without_pictures": True,
    }
    for step in api.post(f"projects/{project.pk}/studies/", design)["steps"]:
        if step["job"]:
            api.post(f"jobs/{step['job']}/cancel/")


def add_titles(project, api):
    """Sixty listings in twenty documents. For every tenth, all three systems wrote the same."""
    numbers = range(60)
    titles = make.listing_set(
        project,
        len(numbers),
        document=[f"product {n // 3}" for n in numbers],
        fields=[{"category": ("chairs", "stools")[n % 2]} for n in numbers],
    )
    ListingSet.objects.filter(pk=titles.pk).update(field_names=["category"])
    upload = api.upload(f"sets/{titles.pk}/picture-uploads/", files=files({"L0.png": make.png()}))
    api.post(f"uploads/{upload['id']}/confirm/")
    runs = [
        make.run(titles, name, lambda n, word=word: f"roter Stuhl Modell {n} {word if n % 10 else 'gut'}")
        for name, word in study.SYSTEMS.items()
    ]
    for index, run in enumerate(runs):
        store_uploaded(run, "COMET", [0.9 - index / 10 - n % 7 / 100 for n in numbers], higher_is_better=True)
    api.send("patch", f"sets/{titles.pk}/scores/settings/", {"metrics": ["bleu", "chrf3"]})
    api.get(f"sets/{titles.pk}/scores/")
    run_queued()
    titles.refresh_from_db()
    return titles, runs


def opened(name, titles, runs, tasks, team, **settings):
    campaign = create_campaign(titles, runs, tasks, name=name, seed=1, simulated=True, **settings)
    open_campaign(None, campaign)
    for annotator in annotators.add_annotators(campaign, team):
        annotators.start(annotator, {})
    return campaign


def answer_in_turns(campaign, opinions):
    """Each annotator answers one screen."""
    for annotator, opinion in zip(campaign.annotators.all(), opinions, strict=True):
        for screen in work_for(annotator).screens[:1]:
            answer_screen(annotator, screen, opinion)


def taste_campaign(titles, runs):
    rng = random.Random(1)
    opinions = [
        lambda screen, taste=taste: [0.5 + taste / 100 * screen.texts[0].endswith("gut") + rng.gauss(0, 0.04)]
        for taste in TASTES
    ]
    campaign = opened(
        "Taste", titles, runs, {"direct_assessment": {}}, 3, stopping="sequential", difference=3
    )
    while campaign.is_running:
        answer_in_turns(campaign, opinions)
        queue_due_looks()
        run_queued()
        campaign.refresh_from_db()
    return campaign


def sequential_campaign(titles, runs):
    """It has taken its first look, and the second is due."""
    opinions = [study.careful(seed, noise=0.45) for seed in range(2)]
    campaign = opened("Sequential", titles, runs, {"adequacy": {}}, 2, stopping="sequential", difference=0.2)
    while not campaign.looks.exists():
        answer_in_turns(campaign, opinions)
        queue_due_looks()
        run_queued()
    return campaign


def fixed_campaign(admin, titles, runs):
    """Half done, with practice, a check, spans, a correction, a skip, an exclusion and a crowd worker."""
    tasks = {"error_spans": {"mqm": True}, "ranking": {}, "adequacy": {}}
    settings = {"sample_size": 20, "check_rate": 10, "questionnaire": "Native language | German | English"}
    campaign = opened("Fixed", titles, runs, tasks, 3, **settings)
    for use in ("practice", "check"):
        example = {"texts": ["roter Stuhl Modell 1 gut"], "answer": {"errors": [], "score": 90}}
        add_example(campaign.tasks.first(), use, "L1", explanation="Nothing is wrong.", **example)
    crowd.set_open_link(campaign, crowd_parameter="PROLIFIC_PID", crowd_listings=2, completion_code="DONE")
    worker = crowd.join(campaign, {"PROLIFIC_PID": "p1", "STUDY_ID": "s1"}, {"Native language": "German"})
    first, second, third, _ = campaign.annotators.all()
    for annotator, blocks in (worker, 2), (first, 4), (second, 1), (third, 2):
        for _ in range(blocks):
            simulate_block(annotator, study.careful(annotator.pk))
    annotators.exclude(admin, third, "Too quick")
    screen = first.screens.filter(task__protocol="error_spans", kind="work").first()
    span = {"start": 6, "end": 11, "severity": "minor", "category": "Terminology"}
    correction = {"errors": [span], "score": 70}
    save_answer(first, SentAnswer(screen.token, "correction", 9, correction, comment="Hocker, not Stuhl"))
    save_answer(second, SentAnswer(work_for(second).screens[0].token, "skip", 1, skip="source"))
    return campaign


def add_set_with_a_deleted_run(project, api):
    """The site's newest run was scored and then deleted."""
    spare = make.listing_set(project, 3, name="Spare")
    make.run(spare, "Alpha", lambda n: f"roter Stuhl Modell {n}")
    worthless = make.run(spare, "Worthless", lambda n: "nichts davon stimmt hier")
    api.send("patch", f"sets/{spare.pk}/scores/settings/", {"metrics": ["bleu"]})
    api.get(f"sets/{spare.pk}/scores/")
    run_queued()
    api.send("delete", f"runs/{worthless.pk}/")
    run_queued()
    return {"spare": spare.pk}


def upload_judgments(api, project):
    made = api.upload(f"projects/{project.pk}/judgment-uploads/", file=files({"scores.csv": JUDGMENTS})[0])
    return f"judgment-uploads/{made['id']}/"


def upload_kinds(api, project, set_id):
    """One upload of each kind, by its address in the API."""
    sent = {
        "listings": (f"projects/{project.pk}/uploads/", {"shop.csv": TABLE, "shop.zip": PICTURES}),
        "outputs": (f"sets/{set_id}/output-uploads/", {"Zeta.txt": "eins\nzwei\ndrei\n"}),
        "pictures": (f"sets/{set_id}/picture-uploads/", {"L1.png": make.png((9, 9, 9))}),
    }
    made = {kind: f"uploads/{api.upload(to, files=files(what))['id']}/" for kind, (to, what) in sent.items()}
    made["judgments"] = upload_judgments(api, project)
    api.send("patch", f"{made['listings']}preview/", {"name": "Chosen", "roles": {"items": "reference"}})
    api.send("patch", made["judgments"], {"name": "Chosen", "lower_is_better": ["score"]})
    return made


def queue_jobs(project, api, campaigns, uploads):
    sequential, titles = campaigns["sequential"], campaigns["fixed"].listing_set_id
    opinions = [study.careful(seed, noise=0.45) for seed in (2, 3)]
    while not project.jobs.filter(kind="take_looks", state="queued").exists():
        answer_in_turns(sequential, opinions)
        queue_due_looks()
    api.send("patch", f"sets/{titles}/scores/settings/", {"metrics": ["bleu", "chrf3", "wer"]})
    api.get(f"sets/{titles}/scores/")
    # Its worker died.
    claim(project.jobs.get(kind="score_table", state="queued").pk)
    api.get(f"sets/{titles}/scores/invented-words/")
    api.get(f"campaigns/{sequential.pk}/metrics/")
    # As if the campaign were too large to work through in a request.
    with patch("analytics.stored_results.MOST_IN_A_REQUEST", 0):
        for path in ("results/", "results/listings/", "results/slices/?by=document", "quality/"):
            api.get(f"campaigns/{campaigns['fixed'].pk}/{path}")
    for upload in uploads.values():
        api.post(f"{upload}confirm/")
    api.send("delete", f"sets/{make.listing_set(project, 2, name='Unwanted').pk}/")
