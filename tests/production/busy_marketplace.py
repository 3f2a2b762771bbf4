"""The busy site's second project: a catalogue, a standing team, a service, checks and releases.

Annotators are simulated, and the service is a stand-in on loopback.
"""

from django.test import override_settings

from accounts.credentials import create_token
from accounts.models import Identity, User
from campaigns.assignment.leasing import work_for
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import open_campaign
from campaigns.simulation import answer_screen
from campaigns.team.annotators import start
from people.engagements import assign
from releases import drafts
from releases.models import Ruling
from releases.rulings import rule_on
from scoring.run_scores import store_uploaded
from tests import make, study
from tests.analytics import marking
from tests.checking.shop import boots
from tests.exchange.helpers import files
from tests.jobs import run_queued
from tests.judges import by_length
from tests.loopback_services import Service
from tests.releases import shop
from tests.services.helpers import translator_of

MAIL = {"SENDS_MAIL": True, "EMAIL_BACKEND": "django.core.mail.backends.locmem.EmailBackend"}


@override_settings(**MAIL)
def add_marketplace(admin, api):
    project = make.project("Marketplace")
    project.memberships.create(user=admin, role="admin")
    admin.email = "admin@example.org"
    admin.save()
    add_members(project, api)
    person = project.people.create(name="Simulated linguist", languages=["de"], address="de@example.org")
    products = add_products(project, admin, api, person)
    return {
        "project": project.pk,
        "inbox": person.path,
        "products": products,
        "assisted": add_assisted_campaign(project),
        "edited": add_edits(project, admin, api, person),
        "checked": add_checks(project, api),
        **add_releases(project, admin, api),
    }


def add_members(project, api):
    """A viewer who signs in through a provider, and a lead with a token who left for the other project."""
    Identity.objects.create(user=make.member(project, "viewer"), issuer="https://id.example.org", subject="7")
    lead = User.objects.get(username="lead")
    create_token(lead, "for both projects")
    api.send("delete", f"members/{project.memberships.create(user=lead, role='lead').pk}/")


def add_products(project, admin, api, person):
    """One campaign in two languages. The German one is half done, and its results are shared."""
    catalogue = project.catalogues.create(name="Spring")
    for tag in ("de", "fr"):
        study.translated_products(make.products(project, 4, pictures=3, target=tag, catalogue=catalogue))
    design = {"systems": ["Alpha", "Beta"], "tasks": [{"protocol": "direct_assessment"}], "overlap": False}
    api.post(f"catalogues/{catalogue.pk}/campaigns/", design)
    campaigns = {one.listing_set.target_language: one for one in project.campaigns.all()}
    assign(admin, {campaigns["de"]: [person]})
    run_queued()
    annotator = person.engagements.get().annotator
    start(annotator, {})
    for screen in work_for(annotator).screens[:5]:
        answer_screen(annotator, screen, study.careful())
    api.post(f"campaigns/{campaigns['de'].pk}/shared-links/", {"days": 30})
    return campaigns["de"].pk


def add_assisted_campaign(project):
    titles = make.listing_set(project, 40, name="Assisted")
    runs = study.graded_runs(titles)
    for index, run in enumerate(runs):
        store_uploaded(
            run, "COMET", [0.9 - index / 5 - n % 7 / 100 for n in range(40)], higher_is_better=True
        )
    settings = {"sample_size": 20, "assisted_by": ["uploaded:COMET"], "simulated": True}
    return study.judge(study.opened_on(titles, runs, ["direct_assessment"], 2, **settings)).pk


def add_edits(project, admin, api, person):
    """Post-edits that became references, and time worked in a campaign that was then deleted."""
    edited = marking.post_edited(project, simulated=True)
    shop.settle()
    api.post(f"campaigns/{edited.pk}/edits/approve/", {"approved": True})
    api.post(f"campaigns/{edited.pk}/edits/set/", {"use": "references"})
    run_queued()
    runs = list(edited.listing_set.runs.all())
    gone = create_campaign(edited.listing_set, runs, {"adequacy": {}}, simulated=True)
    open_campaign(None, gone)
    assign(admin, {gone: [person]})
    study.judge(gone)
    api.post(f"campaigns/{gone.pk}/close/")
    api.send("delete", f"campaigns/{gone.pk}/")
    run_queued()
    return edited.pk


def add_checks(project, api):
    glossary = files({"terms.csv": "en,de\nboots,Stiefel\n"})
    upload = api.upload(f"projects/{project.pk}/glossary/uploads/", file=glossary[0])
    api.send("patch", f"glossary-uploads/{upload['id']}/", {"in_use": True})
    api.post(f"projects/{project.pk}/glossary/", {"term": "Acme", "do_not_translate": True})
    titles, production, _ = boots(project, name="Boots")
    api.send("patch", f"sets/{titles.pk}/checks/settings/", {"baseline": production.pk, "length_limit": 80})
    api.get(f"sets/{titles.pk}/checks/")
    run_queued()
    return titles.pk


def add_releases(project, admin, api):
    """The first was blocked, the second shipped, and the third has an LLM's outputs and is being judged."""
    programme = shop.programme(admin, shop.catalogue(project, name="Monthly"))
    shop.add(programme, "May", shop.text("gut", wrong=lambda n: n % 2))
    shop.decided(admin, programme, "May")
    shop.add(programme, "June", shop.text("gut"))
    rule_on(admin, shop.decided(admin, programme, "June"), Ruling.Action.SHIP, "June")
    with Service("openai") as service:
        service.answer = lambda request: f"roter Stuhl {request.texts[0].split()[-2]} cm schlecht"
        translator = translator_of(project, service)
        release = drafts.from_translators(admin, programme, [translator])
        shop.settle()
        service.answer, titles = by_length, drafts.current_sets(programme)[0]
        judge = {"connection": translator.connection_id, "model": "model"}
        api.send("put", f"sets/{titles.pk}/scores/judge/", judge)
        api.post(f"sets/{titles.pk}/scores/learned/judge/")
        run_queued()
    return {"programme": programme.pk, "release": release.pk, "connection": translator.connection_id}


def queue_marketplace_jobs(api, facts):
    api.post(f"campaigns/{facts['edited']}/edits/set/", {"use": "training"})
    api.send("patch", f"sets/{facts['checked']}/checks/settings/", {"length_limit": 30})
    api.get(f"sets/{facts['checked']}/checks/")
