import csv
import io
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from campaigns.assignment.quotas import expire_leases
from campaigns.examples import add_example
from campaigns.lifecycle import close_campaign, open_campaign, pause_campaign
from campaigns.team import annotators, crowd
from tests import study
from tests.campaigns.annotating.driving import Visit, press
from tests.site.test_polling import poll, watch

SESSION = "5f3c9d1e8a7b6c5d4e3f2a1b"


def crowded(project, listings=10, **settings):
    campaign = study.draft(project, listings)
    open_campaign(None, campaign)
    usual = {"crowd_parameter": "PROLIFIC_PID", "completion_code": "C0DE", "crowd_listings": 1}
    crowd.set_open_link(campaign, **usual | settings)
    return campaign, reverse("annotate:open_link", args=[campaign.crowd_secret])


def worker(campaign, name, answers=0, **parameters):
    """Three answers finish the work."""
    annotator = crowd.join(campaign, {campaign.crowd_parameter: name, **parameters}, {})
    visit = Visit(annotator)
    for screen in visit.work()["screens"][:answers]:
        visit.answer(screen, {"adequacy": 1})
    visit.work()
    annotator.refresh_from_db()
    return annotator


def go_quiet(annotator):
    then = timezone.now() - timedelta(hours=2)
    annotator.campaign.annotators.filter(pk=annotator.pk).update(last_seen_at=then, lease_expires_at=then)


def ending(annotator):
    work = Visit(annotator, start=False).work()
    return work["completion"]["code"] if work["completion"] else work["advice"].partition(".")[0]


def pay_file(as_lead, campaign):
    text = as_lead.get(reverse("quality:time_worked", args=[campaign.pk])).content.decode("utf-8-sig")
    return {row["platform_id"]: row for row in csv.DictReader(io.StringIO(text))}


RETURN_IT = "Please go back to Prolific and return your submission"


def test_the_pay_file_tells_everyone_apart(project, lead, as_lead):
    campaign, _ = crowded(project, screened_out_code="0UT")
    worker(campaign, "finished", 3)
    worker(campaign, "working", 1)
    go_quiet(worker(campaign, "dropped out", 1))
    annotators.exclude(lead, worker(campaign, "excluded", 1), "Guessed")
    annotators.exclude(lead, worker(campaign, "excluded later", 3), "Guessed")
    annotators.revoke(lead, worker(campaign, "revoked", 1))
    campaign.pass_mark = 100
    campaign.save()
    add_example(campaign.tasks.get(), answer={"adequacy": 4})
    worker(campaign, "failed", 1)
    assert {name: (row["status"], row["code"]) for name, row in pay_file(as_lead, campaign).items()} == {
        "finished": ("finished", "C0DE"),
        "working": ("working", ""),
        "dropped out": ("dropped out", ""),
        "excluded": ("excluded", ""),
        "excluded later": ("excluded", "C0DE"),
        "revoked": ("revoked", ""),
        "failed": ("failed the test", "0UT"),
    }


def test_nobody_gets_the_code_for_no_work(project, lead, as_lead):
    campaign, _ = crowded(project, 2)
    late = crowd.join(campaign, {"PROLIFIC_PID": "late"}, {})
    excluded, skipper = worker(campaign, "excluded"), worker(campaign, "skipper")
    assert ending(late) == RETURN_IT
    visit = Visit(skipper)
    for screen in visit.work()["screens"]:
        visit.answer(screen, skip="source")
    annotators.exclude(lead, excluded, "A bot")
    assert [ending(skipper), ending(excluded)] == [RETURN_IT] * 2
    assert [row["status"] for row in pay_file(as_lead, campaign).values()] == [
        "no work",
        "excluded",
        "no work",
    ]


def test_closing_gives_the_code_to_those_whom_it_cuts_off(project, lead, as_lead):
    campaign, _ = crowded(project)
    team = [worker(campaign, *how) for how in [("busy", 1), ("waiting", 1), ("gone", 1), ("idle", 0)]]
    pause_campaign(None, campaign)
    Visit(team[1]).work()
    go_quiet(team[1])
    go_quiet(team[2])
    close_campaign(None, campaign)
    statuses = [row["status"] for row in pay_file(as_lead, campaign).values()]
    assert statuses == ["finished", "finished", "dropped out", "no work"]
    assert list(map(ending, team)) == ["C0DE", "C0DE", RETURN_IT, RETURN_IT]
    annotators.exclude(lead, team[0], "Guessed")
    assert ending(team[0]) == "C0DE"


def test_a_code_outlasts_a_pause_an_exclusion_and_more_work(project, lead):
    campaign, _ = crowded(project)
    annotator = worker(campaign, "p1", 3)
    for change in (
        lambda: crowd.set_open_link(campaign, crowd_listings=5),
        lambda: pause_campaign(None, campaign),
        lambda: annotators.exclude(lead, annotator, "Guessed"),
        lambda: close_campaign(None, campaign),
    ):
        change()
        assert ending(annotator) == "C0DE"


def test_a_new_code_is_for_those_who_finish_from_then_on(project, as_lead):
    campaign, _ = crowded(project, completion_code="")
    team = [worker(campaign, "before any code", 3)]
    for code in ("FIRST", "SECOND", "THIRD"):
        crowd.set_open_link(campaign, completion_code=code)
        team.append(worker(campaign, code, 3))
    crowd.set_open_link(campaign, completion_code="")
    codes = ["FIRST", "FIRST", "SECOND", "THIRD"]
    assert list(map(ending, team)) == [row["code"] for row in pay_file(as_lead, campaign).values()] == codes


def test_the_upgrade_finds_those_who_had_finished_and_they_keep_their_code(project):
    campaign, _ = crowded(project)
    team = [worker(campaign, *how) for how in [("done", 3), ("gone", 1), ("busy", 2), ("idle", 0)]]
    go_quiet(team[1])
    expire_leases(campaign)
    campaign.annotators.update(stop="")
    import_module("campaigns.migrations.0005_finished_annotators").note_who_finished(apps, None)
    assert list(campaign.annotators.values_list("stop", flat=True)) == ["finished", "", "", ""]
    crowd.set_open_link(campaign, crowd_listings=5)
    assert ending(team[0]) == "C0DE"


@pytest.mark.parametrize(
    ("parameter", "advice"),
    [("PROLIFIC_PID", "return your submission"), ("workerId", "return the HIT"), ("uid", "return the task")],
)
def test_whoever_is_turned_away_is_told_what_to_do_on_their_platform(project, parameter, advice):
    campaign, path = crowded(project, crowd_size=1, crowd_parameter=parameter)
    worker(campaign, "first")
    assert advice in Client().get(f"{path}?{parameter}=second").text
    pause_campaign(None, campaign)
    assert advice in Client().post(f"{path}?{parameter}=second").text


@pytest.mark.parametrize(("answers", "advice"), [(1, RETURN_IT), (3, "Ask the person who sent it")])
def test_a_revoked_worker_is_told_to_give_the_task_back_unless_they_finished(project, lead, answers, advice):
    annotator = worker(crowded(project)[0], "p1", answers)
    annotators.revoke(lead, annotator)
    response = Client().get(annotator.path)
    assert response.status_code == 404 and advice in response.text


def test_drop_outs_and_revoked_workers_hold_no_place(project, lead):
    campaign, path = crowded(project, crowd_size=1)

    def gets_in(name):
        return Client().post(f"{path}?PROLIFIC_PID={name}").status_code == 302

    first = worker(campaign, "first", 1)
    assert not gets_in("second")
    go_quiet(first)
    assert gets_in("second") and not gets_in("third")
    annotators.revoke(lead, campaign.annotators.last())
    go_quiet(worker(campaign, "third", 3))
    assert not gets_in("fourth")
    # Their listing has gone to the third, so they get another.
    assert len(Visit(first).work()["screens"]) == 3


def test_an_id_alone_opens_nobodys_work(project):
    campaign, path = crowded(project)
    annotator = worker(campaign, "p1", 1, STUDY_ID=SESSION, SESSION_ID="1")
    for query in ("p1", "P1", f"p1&STUDY_ID={SESSION}", "p1&SESSION_ID=1", f"p1&SESSION_ID={SESSION}"):
        for response in (send(f"{path}?PROLIFIC_PID={query}") for send in (Client().get, Client().post)):
            assert "personal link" in response.text
            assert annotator.secret not in f"{response.text} {response.headers} {response.cookies}"
    assert Client().post(path, {"platform_id": "p1"}).status_code == 400
    assert campaign.annotators.count() == 1


def test_the_platforms_own_link_works_on_another_device_until_the_lead_makes_a_new_one(
    project, lead, as_lead
):
    campaign, path = crowded(project)
    link, laptop = f"{path}?PROLIFIC_PID=p1&SESSION_ID={SESSION}", Client()
    assert laptop.post(link)["Location"] == Client().get(link)["Location"]
    annotator = campaign.annotators.get()
    page = as_lead.post(reverse("campaigns:renew_link", args=[annotator.pk]), follow=True)
    assert laptop.get(link).status_code == Client().get(link).status_code == 400
    assert campaign.annotators.get().path in page.text


def test_two_workers_can_share_a_browser(project):
    _, path = crowded(project)
    browser = Client()
    assert len({browser.post(f"{path}?PROLIFIC_PID={name}")["Location"] for name in ("p1", "p2")}) == 2


@pytest.mark.parametrize("parameter", ["", "PROLIFIC_PID"])
def test_start_can_be_pressed_again_when_its_reply_is_lost(project, parameter):
    campaign, path = crowded(project, crowd_parameter=parameter, crowd_size=1)
    link = f"{path}?PROLIFIC_PID=p1"
    form = {"ticket": Client().get(link).context["form"].ticket}
    replies = {Client().post(link, form)["Location"] for _ in range(2)}
    assert replies == {campaign.annotators.get().path}


def test_the_links_other_parameters_are_kept_exported_and_fill_the_return_address(project, as_lead):
    address = "https://a.example/end?who={uid}&batch={batch}&c={code}&none={absent}"
    campaign, path = crowded(project, crowd_parameter="uid", completion_url=address)
    Client().post(path, query_params={"uid": "u 1", "batch": "a&c=1", "code": "MINE", "minutes": "999"})
    visit = Visit(campaign.annotators.get())
    for screen in visit.work()["screens"]:
        visit.answer(screen, {"adequacy": 1})
    assert visit.work()["completion"]["url"] == "https://a.example/end?who=u%201&batch=a%26c%3D1&c=C0DE&none="
    row = pay_file(as_lead, campaign)["u 1"]
    assert [row[name] for name in ("batch", "minutes", "link: minutes", "code")] == [
        "a&c=1",
        "0.0",
        "999",
        "C0DE",
    ]


@pytest.mark.django_db(transaction=True)
def test_a_worker_from_a_survey_link_types_their_id_changes_device_and_gets_the_code(project, open_page):
    campaign, path = crowded(project, crowd_parameter="workerId")

    def arrive(**options):
        page = open_page(path, **options)
        page.get_by_label("Your Worker ID").fill(" A1B2C3 ")
        page.get_by_role("button", name="Start").click()
        return page

    laptop = arrive()
    expect(laptop.locator(".screen")).to_be_visible()
    with laptop.expect_response("**/answers/"):
        press(laptop, "1")
    laptop.goto(path)
    expect(laptop.locator("#count")).to_have_text("1 of 3")
    phone = arrive(phone=True)
    expect(phone.get_by_role("heading", name="This id has already started")).to_be_visible()
    laptop.get_by_role("button", name="Help").click()
    phone.goto(laptop.locator("#own-link").inner_text())
    expect(phone.locator("#count")).to_have_text("1 of 3")
    press(phone, "1 1")
    expect(phone.locator(".code")).to_have_text("C0DE")
    annotator = campaign.annotators.get()
    assert annotator.platform_id == "A1B2C3" and annotator.clock_offset > 0


@pytest.mark.django_db(transaction=True)
def test_the_page_tells_a_worker_without_a_code_what_to_do(project, open_page):
    campaign, _ = crowded(project)
    page = open_page(worker(campaign, "p1").path, locale="de")
    expect(page.locator(".screen")).to_be_visible()
    close_campaign(None, campaign)
    press(page, "1")
    expect(page.locator("#stage")).to_contain_text("kehren Sie zu Prolific zurück")
    expect(page.locator(".code")).to_have_count(0)


@pytest.mark.django_db(transaction=True)
def test_a_new_worker_appears_to_the_lead_without_a_reload(project, lead, open_page):
    campaign, _ = crowded(project)
    paths = [campaign.get_absolute_url(), reverse("quality:annotators", args=[campaign.pk])]
    pages = [watch(open_page, path, lead) for path in paths]
    worker(campaign, "p1", 1)
    for page in pages:
        poll(page, "#team")
        expect(page.get_by_role("link", name="Annotator 1", exact=True)).to_be_visible()
    campaign.annotators.update(failed_test=True)
    poll(page, "#team")
    expect(page.locator("#team")).to_contain_text("failed the test")
