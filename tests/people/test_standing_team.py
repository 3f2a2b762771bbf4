"""A month of a standing team, in Chromium, with a real SMTP server and a real OpenID provider."""

import subprocess

import pytest
from playwright.sync_api import expect

from accounts.invitations import invite
from campaigns.design.drafts import create_campaign
from tests import make, study
from tests.browsers import accessibility_faults, fits_its_width
from tests.paths import ROOT
from tests.people.conftest import link_in
from tests.servers import free_port, listens, program, wait_for

pytestmark = pytest.mark.django_db(transaction=True)
LANGUAGES = ["de", "fr", "es", "it", "pl", "nl"]


@pytest.fixture
def provider(settings, live_server):
    if not (ROOT / "node_modules" / "oidc-provider").exists():
        pytest.skip("no oidc-provider: run npm install")
    port = free_port()
    command = [
        program("node"),
        ROOT / "tests/people/provider.mjs",
        str(port),
        f"{live_server.url}/sign-on/done/",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: listens(port))
        settings.OIDC_ISSUER, settings.OIDC_NAME = f"http://127.0.0.1:{port}", "Shop ID"
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET, settings.PASSWORDS = "evalsite", "hush", False
        yield
        process.terminate()


def join(open_page, link, name):
    page = open_page(link)
    page.get_by_role("link", name="Continue with Shop ID").click()
    page.locator("[name=login]").fill(name)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name=f"Join as {name}").click()
    return page


def test_twelve_people_get_one_mail_each_and_a_viewer_reads_the_result(
    project, admin, open_page, live_server, settings, mailbox, provider
):
    settings.PUBLIC_URL = live_server.url
    catalogue = project.catalogues.create(name="Autumn")
    for tag in LANGUAGES:
        made = make.products(project, 2, target=tag, catalogue=catalogue, name=f"Autumn {tag}")
        create_campaign(
            made, study.translated_products(made), {"ranking": {}}, compare_wholes=True, overlap=False
        )
    lead = join(open_page, invite(admin, project, "lead"), "lead")
    lead.get_by_role("link", name="People").click()
    lines = [f"Linguist {tag}{n}, {tag}, {tag}{n}@shop.example" for tag in LANGUAGES for n in (1, 2)]
    lead.get_by_label("Add people").fill("\n".join(lines))
    lead.get_by_role("button", name="Add", exact=True).click()
    lead.goto(catalogue.get_absolute_url())
    lead.get_by_role("link", name="Assign to people").click()
    assert accessibility_faults(lead) == []
    lead.get_by_role("button", name="Assign").click()
    expect(lead.get_by_text("An e-mail is on its way.")).to_have_count(12)
    assert accessibility_faults(lead) == []

    messages = mailbox.sweep() + mailbox.sweep()
    assert sorted(one["To"] for one in messages) == sorted(line.split()[-1] for line in lines)
    page = open_page(link_in(messages[0]), phone=True)
    assert accessibility_faults(page) == [] and fits_its_width(page)
    for message in messages:
        page.goto(link_in(message))
        expect(page.get_by_role("heading", level=2)).to_have_text(f"Autumn {message['To'][:2]}")
        page.get_by_role("link", name="Open").click()
        page.get_by_role("button", name="Start").click()
        page.get_by_role("button", name="All equally good").click()
        if message is messages[-1]:
            expect(page.get_by_text("More may be waiting under")).to_be_visible()
        page.get_by_role("link", name="Your work").click()
        if message is messages[-1]:
            expect(page.get_by_text("Nothing is waiting for you.")).to_be_visible()
    finished = mailbox.sweep()
    assert [(one["To"], one["Subject"][-12:]) for one in finished] == [
        ("lead@shop.example", "has finished")
    ] * 6

    viewer = join(open_page, invite(admin, project, "viewer"), "manager")
    assert accessibility_faults(viewer) == []
    viewer.get_by_role("link", name="Autumn fr", exact=True).click()
    expect(viewer.get_by_text("Gamma").first).to_be_visible()
    assert "Linguist" not in viewer.content()
