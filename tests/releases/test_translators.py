import re

import pytest
from django.urls import reverse

from releases import drafts
from releases.status import hitches_of
from services.translators import delete_translator
from tests.loopback_services import Service
from tests.releases import shop
from tests.services.helpers import translator_of
from worker import jobs


@pytest.fixture
def deepl():
    with Service("deepl") as service:
        yield service


def test_one_click_sends_what_the_page_said_and_gives_people_work(as_admin, as_lead, programme, deepl):
    translator, url = (
        translator_of(programme.project, deepl),
        reverse("releases:new_release", args=[programme.pk]),
    )
    page = as_admin.get(url).text
    assert as_lead.post(url, {"translator": translator.pk}).status_code == 403 and not deepl.requests
    refused = as_admin.post(url, {"translator": translator.pk, "offer": "an earlier one"}, follow=True)
    assert "Look again at what is sent" in refused.text and not programme.releases.exists()
    as_admin.post(url, {"translator": translator.pk, "offer": re.findall('name="offer" value="(.*?)"', page)})
    shop.settle()
    assert f"sends 32 texts with {sum(map(len, deepl.texts))} characters to {deepl.host}" in page
    release = programme.releases.get()
    assert release.state == "judging"
    assert [(one.name, one.sample.state) for one in release.comparisons.all()] == [
        (translator.name, "open")
    ] * 2


def test_a_release_whose_translator_is_deleted_takes_no_other_candidate(admin, programme, deepl):
    shop.add(programme, "Untried", shop.text("gut"))
    release = drafts.from_translators(
        admin, programme, [translator := translator_of(programme.project, deepl)]
    )
    for translation in release.translations.all():
        jobs.cancel(translation.job)
    assert [one.cure for one in hitches_of(release)] == ["Retry"] * 2
    delete_translator(admin, translator)
    shop.settle()
    release.refresh_from_db()
    assert release.state == "draft" and "candidates" in release.problem
