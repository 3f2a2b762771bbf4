"""Where a key may go, and who may reach what."""

import logging
import zipfile

import pytest
from django.apps import apps
from django.urls import reverse

from evalsite.backup.archive import write_backup
from services.models import Connection, SealedKey
from tests import make
from tests.loopback_services import KEY, Service, error
from tests.services.helpers import connect, site_admin, translated, translator_of


@pytest.mark.django_db(transaction=True)
def test_a_key_is_in_no_table_page_reply_log_or_backup(as_admin, api, project, llm, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    llm.script += [None, error(400, f"Bad request from {KEY}"), error(401, f"Revoked: {KEY}")]
    translation = translated(translator_of(project, llm), make.listing_set(project))
    translator, connection = translation.translator, translation.translator.connection
    assert "Revoked" in translation.job.error

    url = reverse("services:connection", args=[connection.pk])
    shown = [as_admin.post(url, {"key": KEY, "address": "nonsense", "concurrency": 1}), as_admin.get(url)]
    shown += [as_admin.get(one.get_absolute_url()) for one in (translator, translation, translation.job)]
    shown += [api.get(reverse("api:connections", args=[project.pk]))]
    shown += [api.patch(reverse("api:connection", args=[connection.pk]), {"key": KEY})]
    assert {reply.status_code for reply in shown} == {200}
    tables = [list(model._base_manager.values_list()) for model in apps.get_models()]
    assert KEY not in str([[reply.text for reply in shown], tables, caplog.text])

    write_backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        kept = b"".join(map(archive.read, archive.namelist()))
    assert llm.host.encode() in kept
    assert KEY.encode() not in kept and SealedKey.objects.get().token.encode() not in kept


@pytest.mark.parametrize("loss", ["restore", "secret key", "address in the database"])
def test_a_key_that_cannot_be_opened_is_asked_for_again(project, llm, settings, loss):
    translator, titles = translator_of(project, llm), make.listing_set(project)
    if loss == "restore":
        SealedKey.objects.all().delete()
    elif loss == "secret key":
        settings.SECRET_KEY = "another"
    else:
        Connection.objects.update(address=f"{llm.address}/other")
    browser = make.browser_of(site_admin())
    page = browser.post(f"{reverse('services:translate', args=[translator.pk])}?set={titles.pk}")
    assert "Enter it again" in page.text
    assert "needs its key again" in browser.get(reverse("services:translators", args=[project.pk])).text
    values = {"key": KEY, "address": llm.address, "concurrency": 1, "allow_private": "on"}
    browser.post(reverse("services:connection", args=[translator.connection_id]), values)
    assert translated(translator, titles).run.output_count == 6


def test_a_new_address_needs_the_key_and_the_site_admins_leave_again(api, project, llm):
    translator = translator_of(project, llm)
    url = reverse("api:connection", args=[translator.connection_id])
    assert api.patch(url, {"name": "Ours"}, format="json").json()["allow_private"]
    with Service("openai") as other:
        moved = {"address": f"https://{other.host}/v1"}
        assert "Enter it again" in api.patch(url, moved, format="json").text
        assert (
            api.patch(url, {**moved, "key": "new", "allow_private": True}, format="json").status_code == 403
        )
        assert not api.patch(url, {**moved, "key": "new"}, format="json").json()["allow_private"]
        assert "private network" in translated(translator, make.listing_set(project)).job.error
    assert not other.requests


def test_a_projects_admin_cannot_allow_a_private_address(as_admin, api, project, llm):
    values = {"address": llm.address, "concurrency": 1, "allow_private": True}
    assert (
        api.post(reverse("api:connections", args=[project.pk]), {"kind": "openai", **values}).status_code
        == 403
    )
    as_admin.post(reverse("services:new_connection", args=[project.pk, "openai"]), values)
    assert not project.connections.get().allow_private


def test_a_translator_takes_only_a_fitting_connection_of_its_own_project(api, project, llm, deepl):
    url = reverse("api:translators", args=[project.pk])
    ours, theirs = connect(project, deepl), connect(make.project("Other"), llm)
    for body, refusal in [
        ({"kind": "openai", "model": "m", "connection": theirs.pk}, "has no connection"),
        ({"kind": "openai", "model": "m", "connection": ours.pk}, "of its own kind"),
        ({"kind": "trained", "model": "/etc"}, "its own page"),
        ({"kind": "deepl", "connection": ours.pk, "options": {"prompt": "x"}}, "no option"),
    ]:
        assert refusal in api.post(url, body, format="json").text
    assert api.post(url, {"kind": "deepl", "connection": ours.pk}, format="json").json()["name"] == "DeepL"
    assert "used by DeepL" in api.delete(reverse("api:connection", args=[ours.pk])).text


def test_without_the_extra_the_page_says_what_to_install_and_the_rest_works(
    as_admin, project, llm, deepl, monkeypatch
):
    blocked, titles = translator_of(project, llm), make.listing_set(project)
    monkeypatch.setattr("translation.translators.base.find_spec", lambda module: None)
    for url in (
        reverse("services:translators", args=[project.pk]),
        f"{reverse('services:translate', args=[blocked.pk])}?set={titles.pk}",
    ):
        assert "evalsite[services]" in as_admin.get(url).text
    assert translated(translator_of(project, deepl), titles).run.output_count == 6
