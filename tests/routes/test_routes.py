"""Every route, as every kind of visitor."""

import pkgutil
import shutil
from copy import deepcopy
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.test import Client, override_settings
from django.urls import URLResolver, get_resolver, reverse

from accounts.models import User
from tests import make, routes, study
from tests.routes import PUBLIC

TABLE = {
    name: entry if isinstance(entry, list) else [entry]
    for module in pkgutil.iter_modules(routes.__path__)
    if not module.name.startswith("test_")
    for name, entry in import_module(f"tests.routes.{module.name}").ROUTES.items()
}


def site_routes(resolver=None, prefix=""):
    for pattern in (resolver or get_resolver()).url_patterns:
        if isinstance(pattern, URLResolver):
            yield from site_routes(pattern, f"{prefix}{pattern.namespace}:" if pattern.namespace else prefix)
        else:
            yield f"{prefix}{pattern.name}", pattern.callback


def test_every_route_has_one_entry():
    assert sorted(name for name, _ in site_routes()) == sorted(TABLE)


def test_every_method_of_the_api_has_an_entry():
    for name, view in site_routes():
        if name.startswith("api:") and name in TABLE:
            answered = {
                method for method in ("get", "post", "put", "patch", "delete") if hasattr(view.cls, method)
            }
            assert {method for route in TABLE[name] for method in route.methods.split()} == answered, name


def make_world():
    project = make.project()
    admin, lead = (make.member(project, role) for role in ("admin", "lead"))
    listing_set = make.listing_set(project, 3, pictures=True)
    runs = [
        make.run(listing_set, name, lambda n, name=name: f"Stuhl {n} {len(name)}") for name in ("A", "BB")
    ]
    users = {
        "outsider": make.member(make.project("Elsewhere"), "admin", "outsider"),
        "viewer": make.member(project, "viewer"),
        "lead": lead,
        "admin": admin,
        "site admin": User.objects.create_superuser("root"),
    }
    annotator = study.opened(project, 1).annotators.get()
    return SimpleNamespace(
        annotator=annotator, project=project, admin=admin, lead=lead, set=listing_set, runs=runs, users=users
    )


@pytest.fixture(scope="module")
def shared_world(django_db_setup, django_db_blocker, tmp_path_factory):
    """Made once, in a transaction around those of the file's tests. So none of them can commit."""
    files = tmp_path_factory.mktemp("world")
    with django_db_blocker.unblock(), transaction.atomic():
        with override_settings(MEDIA_ROOT=files):
            made = make_world()
        # Signing in takes longer than most requests.
        made.cookies = {visitor: make.browser_of(user).cookies for visitor, user in made.users.items()}
        yield made, files
        transaction.set_rollback(True)


@pytest.fixture
def world(shared_world, db, settings, tmp_path):
    made, files = shared_world
    # No rollback brings back a file that a route has deleted.
    settings.MEDIA_ROOT = shutil.copytree(files, tmp_path / "files")
    return with_tokens(deepcopy(made))


def with_tokens(world):
    world.tokens = {visitor: make.api_of(user) for visitor, user in world.users.items()}
    return world


def client_of(world, visitor, for_api):
    if visitor == "anonymous":
        return Client()
    if visitor == "annotator":
        # Someone at work on a campaign of this project, who also offers their link's secret as a token.
        client = Client(headers={"Authorization": f"Bearer {world.annotator.secret}"})
        assert client.post(world.annotator.path).status_code == 302
        return client
    if for_api:
        return world.tokens[visitor]
    client = Client()
    client.cookies = deepcopy(world.cookies[visitor])
    return client


@pytest.mark.parametrize("name", sorted(TABLE))
def test_a_route_lets_in_only_those_it_is_for(world, name):
    for route in TABLE[name]:
        url = reverse(name, args=route.arguments(world))
        for visitor in PUBLIC:
            for method in route.methods.split():
                with transaction.atomic():
                    response = getattr(client_of(world, visitor, name.startswith("api:")), method)(url)
                    if response.streaming:
                        b"".join(response.streaming_content)
                    transaction.set_rollback(True)
                sent_to_sign_in = response.get("Location", "").startswith(
                    reverse("accounts:sign_in") + "?next="
                )
                turned_away = sent_to_sign_in or response.status_code in (401, 403, 404)
                assert response.status_code != 405, (visitor, method)
                assert turned_away == (visitor not in route.who), (visitor, method, response.status_code)
                assert "'unsafe-" not in response["Content-Security-Policy"]


def test_no_page_takes_a_post_without_its_csrf_token(world):
    """Only the API and annotators' links are exempt, and there a session gives no access."""
    signed_in, anonymous = Client(enforce_csrf_checks=True), Client(enforce_csrf_checks=True)
    signed_in.force_login(world.users["site admin"], "django.contrib.auth.backends.ModelBackend")
    assert signed_in.post(reverse("api:projects"), {"name": "Forged"}).status_code == 401
    for name, view in site_routes():
        if getattr(view, "csrf_exempt", False) and not name.startswith("accounts:"):
            assert not view.login_required, name
            continue
        with transaction.atomic():
            url = reverse(name, args=TABLE[name][0].arguments(world))
            for browser in [signed_in] if getattr(view, "login_required", True) else [signed_in, anonymous]:
                response = browser.post(url)
                assert response.status_code == 403 and response.wsgi_request.resolver_match.func is view, name
                assert not getattr(response.wsgi_request, "csrf_processing_done", False), name
            transaction.set_rollback(True)
