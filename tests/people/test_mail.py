import socket
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.models import User
from campaigns.assignment.leasing import work_for
from campaigns.catalogues import languages
from campaigns.growth import grow, plan_growth
from campaigns.lifecycle import open_campaign
from campaigns.models import Campaign
from campaigns.team.annotators import exclude
from people import roster
from people.engagements import assign
from people.mail.sending import PAUSES, UNKNOWN
from people.models import Engagement, Mail
from people.workload import open_work
from tests import make, study
from tests.campaigns.test_catalogues import shop
from tests.jobs import run_queued
from tests.people.conftest import link_in
from tests.people.test_people import assigned, person
from tests.servers import free_port

EARLIER = timezone.now() - timedelta(days=4)


def ada_in(project, name="Ada"):
    return person(project, name, address="ada@shop.example")


def test_nothing_is_owed_without_a_mail_server(project, lead, client):
    assigned(lead, project, [ada_in(project)])
    assert not Mail.objects.exists()
    assert "evalsite manage changepassword" in client.get("/sign-in/").text


def test_drafts_that_open_together_make_one_message_and_growth_another(project, lead, mailbox):
    ada, drafts = (
        ada_in(project),
        [study.draft(project, 4, sample_size=2, name=name) for name in ("One", "Two")],
    )
    assign(lead, dict.fromkeys(drafts, (ada,)), opening=False)
    assert mailbox.sweep() == []
    for draft in drafts:
        open_campaign(None, draft)
    Campaign.objects.update(opened_at=EARLIER)
    (message,) = mailbox.sweep()
    assert "- One: about 2 minutes\n- Two" in message.get_content().replace("\r", "")
    assert link_in(message).endswith(ada.path) and mailbox.sweep() == []
    grow(lead, plan_growth(drafts[0], sample_size=4))
    Engagement.objects.update(told_at=EARLIER)
    Campaign.objects.exclude(extended_at=None).update(extended_at=EARLIER + timedelta(days=1))
    assert len(mailbox.sweep()) == 1 and mailbox.sweep() == []


def test_a_job_opens_a_large_catalogues_drafts_and_then_tells_of_them(project, as_lead, mailbox, monkeypatch):
    monkeypatch.setattr(languages, "IN_A_REQUEST", 10)
    ada, catalogue = person(project, languages=["de", "fr"], address="ada@shop.example"), shop(project, 2)
    teams = dict.fromkeys(catalogue.published_sets[:2], 0)
    drafts = languages.start_campaigns(None, catalogue, teams, ["Alpha"], {"adequacy": {}}, open=False)
    url = reverse("people:assign_catalogue", args=[catalogue.pk])
    ticked = {field.name: [ada.pk] for _, field in as_lead.get(url).context["form"].rows()}
    reply = as_lead.post(url, ticked | {"opening": "on"})
    assert reply.url == project.jobs.get(kind="open_assigned").get_absolute_url()
    assert not drafts.campaigns.exclude(state="draft") and not Mail.objects.exists()
    run_queued()
    (message,) = mailbox.messages + mailbox.sweep()
    assert "(German)" in message.get_content() and "(French)" in message.get_content()
    assert len(open_work(ada)) == 2


def test_names_stay_text_in_headers(project, lead, mailbox):
    project.name = "Größe\r\nBcc: x@shop.example =?utf-8?q?a?="
    project.save()
    assigned(lead, project, [ada_in(project, "Ada\nBcc: y@shop.example")])
    (message,) = mailbox.sweep()
    assert message.recipients == ["ada@shop.example"] and "Bcc" not in message
    assert message["Subject"].endswith("Größe Bcc: x@shop.example = ?utf-8?q?a?=")


def test_only_those_with_work_left_are_reminded_and_once(project, lead, mailbox):
    ada, bo = ada_in(project), person(project, "Bo", address="bo@shop.example")
    assign(lead, {study.draft(project, 4): [ada, bo]}, timezone.localdate() + timedelta(days=1))
    assert len(mailbox.sweep()) == 2 and mailbox.sweep() == []
    study.simulate(open_work(bo)[0].annotator, study.careful())
    Engagement.objects.update(told_at=EARLIER)
    (message,) = mailbox.sweep()
    assert message["To"] == ada.address and message["Subject"].startswith("Reminder") and not mailbox.sweep()


def test_the_lead_hears_once_that_a_campaign_is_stuck_and_once_that_it_is_done(project, lead, mailbox):
    User.objects.filter(pk=lead.pk).update(email="lead@shop.example")
    campaign = assigned(lead, project, [person(project)])
    assert mailbox.sweep() == []
    Campaign.objects.update(opened_at=EARLIER)
    assert [one["Subject"] for one in mailbox.sweep() + mailbox.sweep()] == ["Titles is stuck"]
    study.judge(campaign)
    assert [one["Subject"] for one in mailbox.sweep() + mailbox.sweep()] == ["Titles has finished"]
    exclude(lead, campaign.annotators.get(), "Careless")
    assert [one["Subject"] for one in mailbox.sweep() + mailbox.sweep()] == ["Titles is stuck"]


def test_work_that_returns_and_a_corrected_address_are_told(project, lead, mailbox):
    assigned(lead, project, [ada := ada_in(project), bo := person(project, "Bo")])
    mailbox.sweep()
    study.simulate(annotator := open_work(ada)[0].annotator, study.careful())
    work_for(annotator)
    assert mailbox.sweep() == []
    roster.revoke(lead, bo)
    assert len(mailbox.sweep() + mailbox.sweep()) == 1
    Campaign.objects.update(opened_at=EARLIER)
    roster.edit_person(ada, address="right@shop.example")
    assert [one["To"] for one in mailbox.sweep()] == ["right@shop.example"]


def test_a_refusal_shows_beside_the_person_and_can_be_sent_again(project, lead, as_lead, mailbox):
    mailbox.refusal = "550 <b>No such user"
    assigned(lead, project, [ada_in(project)])
    assert mailbox.sweep() + mailbox.sweep() == []
    assert "refused it: 550 &lt;b&gt;No such user" in as_lead.get(f"/projects/{project.pk}/people/").text
    mailbox.refusal = ""
    as_lead.post(f"/mail/{Mail.objects.get().pk}/send-again/")
    assert len(mailbox.sweep()) == 1


def test_a_server_that_is_away_silent_or_busy_is_tried_again(project, lead, mailbox, settings):
    assigned(lead, project, [ada_in(project)])
    port, settings.EMAIL_TIMEOUT, mailbox.refusal = settings.EMAIL_PORT, 0.3, "451 Greylisted"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for settings.EMAIL_PORT, says in (
            (free_port(), "does not answer"),
            (silent.getsockname()[1], "does not answer"),
            (port, "451 Greylisted"),
        ):
            Mail.objects.update(due_at=EARLIER)
            settings.EMAIL_TIMEOUT = 30 if says.startswith("451") else 0.3
            assert mailbox.sweep() == [] and says in Mail.objects.get(state="waiting").error
    mailbox.refusal = ""
    assert mailbox.sweep() == []
    Mail.objects.update(due_at=EARLIER)
    assert len(mailbox.sweep()) == 1 and Mail.objects.get().error == ""


def test_it_gives_up_in_the_end_and_sends_nothing_in_the_clear(project, lead, mailbox, settings):
    settings.EMAIL_USE_TLS = True
    assigned(lead, project, [ada_in(project)])
    Mail.objects.update(tries=len(PAUSES))
    assert mailbox.sweep() == [] and "does not offer the encryption" in Mail.objects.get(state="failed").error


def test_what_may_have_arrived_is_not_sent_twice(project, lead, mailbox, settings):
    settings.EMAIL_TIMEOUT, mailbox.delay = 2, 10
    assigned(lead, project, [ada_in(project)])
    assert len(mailbox.sweep()) == 1 and Mail.objects.get(state="failed").error == UNKNOWN
    Mail.objects.update(state="sending")  # as a worker that was killed leaves it
    assert mailbox.sweep() == [] and Mail.objects.get(state="failed").error == UNKNOWN


def test_an_invitation_by_mail_brings_its_address_and_a_way_to_a_new_password(project, api, client, mailbox):
    api.post(f"/api/v1/projects/{project.pk}/invite/", {"role": "viewer", "address": "bo@shop.example"})
    passwords = dict.fromkeys(["password1", "password2"], make.PASSWORD)
    client.post(link_in(mailbox.sweep()[0]), {"username": "bo", **passwords})
    assert project.memberships.get(user__email="bo@shop.example").role == "viewer"
    client.logout()
    asked = [
        client.post("/forgot-password/", {"account": who}, follow=True) for who in ("BO@shop.example", "x")
    ]
    assert all("If that account has" in reply.text for reply in asked)
    (message,) = mailbox.sweep()
    form = client.get(link_in(message))["Location"]
    client.post(form, dict.fromkeys(["new_password1", "new_password2"], "another long phrase"))
    assert User.objects.get(username="bo").check_password("another long phrase")
    assert link_in(message).split("/")[-2] not in str([*Mail.objects.values(), *project.jobs.values()])
