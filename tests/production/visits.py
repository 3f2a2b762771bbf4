"""Using a site from inside its process, as a program or a browser would."""

import json
import re
from collections import deque
from datetime import datetime, timedelta
from html import unescape
from urllib.parse import urljoin, urlsplit

from django.apps import apps
from django.db import transaction
from django.db.models import DateTimeField, F
from django.test import Client
from django.urls import resolve
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.models import User
from campaigns.models import Annotator, Campaign, Screen
from listings.models import ListingSet
from releases.models import Release
from tests import make, study
from tests.jobs import run_queued
from tests.releases import shop
from tests.study import simulate
from worker.execution import run_job
from worker.sweeper import sweep

PROJECT_LISTS = ("members", "log", "systems", "models", "studies", "catalogues", "people", "mail", "glossary")


class Caller:
    """A client of the API that expects success."""

    def __init__(self, token):
        self.client = APIClient(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})

    def content(self, method, path, data=None, format="json"):
        response = getattr(self.client, method)(f"/api/v1/{path}", data, format=format)
        content = response.getvalue().decode()
        assert response.status_code < 300, (method, path, response.status_code, content)
        return content

    def send(self, method, path, data=None, format="json"):
        return json.loads(self.content(method, path, data, format) or "null")

    def get(self, path):
        return self.send("get", path)

    def post(self, path, data=None):
        return self.send("post", path, data)

    def upload(self, path, **data):
        return self.send("post", path, data, "multipart")


def ask(token, path, method="get", data=None):
    return Caller(token).send(method, path, data)


def status_for(token, path):
    return Caller(token).client.get(f"/api/v1/{path}").status_code


def download(token, path):
    return Caller(token).content("get", path)


def visit(path, user=None, data=None):
    """The status and the text of a page, after any redirects. With `data` it is a POST."""
    client = make.browser_of(User.objects.get(username=user)) if user else Client()
    send = client.get if data is None else client.post
    response = send(path, data, follow=True, HTTP_HOST="localhost")
    return {"status": response.status_code, "text": response.text}


@transaction.atomic
def stored_data(token, project):
    """What users put in, as the API gives it back. Nothing here is computed from judgments."""
    api, found = Caller(token), {}

    def rows(path):
        page = api.get(path)
        found[path] = page["results"]
        while page["next"]:
            page = api.get(page["next"].partition("/api/v1/")[2])
            found[path] += page["results"]
        return found[path]

    for name in PROJECT_LISTS:
        rows(f"projects/{project}/{name}/")
    for translator in rows(f"projects/{project}/translators/"):
        for translation in rows(f"translators/{translator['id']}/translations/"):
            rows(f"translations/{translation['id']}/answers/")
    for programme in rows(f"projects/{project}/programmes/"):
        del programme["plan"]
        rows(f"programmes/{programme['id']}/known-errors/")
        for release in rows(f"programmes/{programme['id']}/releases/"):
            if release["state"] == "decided":
                path = f"releases/{release['id']}/export/"
                found[path] = api.content("get", path)
    for listing_set in rows(f"projects/{project}/sets/"):
        path = f"sets/{listing_set['id']}/"
        for settings in (f"{path}scores/settings/", f"{path}checks/settings/"):
            found[settings] = api.get(settings)
        for run in rows(f"{path}runs/"):
            rows(f"{path}listings/")
            rows(f"runs/{run['id']}/outputs/")
            rows(f"runs/{run['id']}/scores/")
    for campaign in rows(f"projects/{project}/campaigns/"):
        path = f"campaigns/{campaign['id']}/"
        rows(f"{path}annotators/")
        rows(f"{path}examples/")
        rows(f"{path}shared-links/")
        if Campaign.objects.get(pk=campaign["id"]).confirms_findings:
            found[f"{path}confirmations/"] = api.get(f"{path}confirmations/")
            continue
        lines = api.content("get", f"{path}judgments/?as=jsonl").splitlines()
        found[f"{path}judgments/"] = [json.loads(line) for line in lines]
    # Exports are logged, and looking must leave no trace.
    transaction.set_rollback(True)
    return found


def looks(campaign):
    """With the listings that each saw, as the screens record them."""
    found = Campaign.objects.get(pk=campaign).looks.values(
        "number", "result", "fixed_listings", "excluded_ids"
    )
    screens = Screen.objects.filter(task__campaign=campaign).values_list("listing", flat=True)
    return [look | {"listing_ids": sorted(set(screens.filter(look__lte=look["number"])))} for look in found]


def move_to_today(made_at):
    """Shift every stored time as if the site had stopped five minutes ago, or its uploads would expire."""
    shift = timezone.now() - timedelta(minutes=5) - datetime.fromisoformat(made_at)
    for model in apps.get_models():
        names = [field.name for field in model._meta.local_fields if isinstance(field, DateTimeField)]
        if names:
            model._base_manager.update(**{name: F(name) + shift for name in names})


def work():
    """What the sweeper and a worker do."""
    sweep()
    run_queued()


def add_perfect_run(listing_set):
    titles = ListingSet.objects.get(pk=listing_set)
    return make.run(titles, "Perfect", [listing.references[0] for listing in titles.listings.all()]).pk


def score_table(token, listing_set):
    """Runs its job, and no other."""
    api, path = Caller(token), f"sets/{listing_set}/scores/"
    if job := api.get(path)["job"]:
        run_job(job)
    return api.get(path)


def finish_judging(campaign):
    """Its annotators, simulated, do all the work that is left."""
    team = Annotator.objects.filter(campaign=campaign, excluded_at=None)
    team.update(beyond_share=True)
    for annotator in team.all():
        simulate(annotator, study.careful(annotator.pk, noise=0.3))
    work()


def finish_release(release):
    shop.judge(Release.objects.get(pk=release))


def walk_pages(user, start="/"):
    """Follow links. Returns each address's route and status.

    A route is visited once for each campaign, set or upload, and otherwise just once.
    """
    client = make.browser_of(User.objects.get(username=user))
    client.raise_request_exception = False
    waiting, seen, found = deque([start]), set(), {}
    while waiting:
        address = waiting.popleft()
        route = resolve(urlsplit(address).path)
        subject = (
            route.view_name,
            *(route.kwargs.get(f"{name}_id") for name in ("campaign", "set", "upload")),
        )
        if subject in seen:
            continue
        seen.add(subject)
        response = client.get(address, HTTP_HOST="localhost")
        content = response.getvalue()
        found[address] = [route.view_name, response.status_code]
        links = [response["Location"]] if "Location" in response else []
        if response.get("Content-Type", "").startswith("text/html"):
            links += re.findall(r'(?:href|src|hx-get)="([/?][^"]*)"', content.decode())
        waiting += [urljoin(address, unescape(link)) for link in links if not link.startswith("/static/")]
    return found
