import csv
import io
from datetime import date, timedelta

import pytest
from django.utils import timezone

from campaigns.assignment.leasing import screens_left, work_for
from campaigns.assignment.quotas import release_unfinished
from campaigns.lifecycle import delete_campaign, open_campaign, purge_campaign
from campaigns.models import Annotator, Campaign, Judgment
from campaigns.progress import is_finished
from campaigns.simulation import answer_screen
from campaigns.team.annotators import add_annotators, exclude, start
from core.errors import Refusal
from listings.models import ListingSet
from people import engagements, roster
from people.engagements import assign, latest_campaigns
from people.models import Engagement, KeptTime, Person
from people.workload import open_work
from tests import make, study
from tests.campaigns.annotating.driving import Visit


def person(project, name="Ada", languages=("de",), **values):
    return project.people.create(name=name, languages=list(languages), **values)


def assigned(lead, project, people, listings=4, **options):
    campaign = study.draft(project, listings, **options)
    assign(lead, {campaign: people})
    return campaign


def test_people_are_added_from_typed_or_pasted_lines_all_or_none(project, as_lead):
    def add(text):
        return as_lead.post(f"/projects/{project.pk}/people/", {"people": text})

    assert "“Klingon” is not a language" in add("Ada, de\nBo, Klingon").text
    assert "Put a comma after the name" in add("Ada de").text
    assert "Two people would be called Ada" in add("Ada, de\nAda, fr").text and not Person.objects.exists()
    add("Ada, de, pt_br ada@shop.example\r\nLee, Bo\tbo@shop.example\tFrench, it\n\n")
    assert list(Person.objects.values_list("name", "languages", "address")) == [
        ("Ada", ["de", "pt-BR"], "ada@shop.example"),
        ("Lee, Bo", ["fr", "it"], "bo@shop.example"),
    ]


@pytest.mark.parametrize(
    ("own", "asked", "fits"),
    [("pt", "pt-BR", True), ("pt-BR", "pt", True), ("pt-PT", "pt-BR", False), ("de", "da", False)],
)
def test_a_language_fits_its_regions_but_no_other_region(own, asked, fits):
    assert roster.judges(Person(languages=[own]), asked) == fits


def test_assigning_opens_a_draft_and_unused_links_keep_no_share(project, api):
    ada, _ = person(project), person(project, "Bo", ["fr"])
    campaign = study.draft(project, 6)
    add_annotators(campaign, 3)
    reply = api.put(f"/api/v1/campaigns/{campaign.pk}/people/", {}, format="json").json()
    assert reply == {"teams": [{"campaign": campaign.pk, "people": [ada.pk]}], "job": None}
    (work,) = open_work(ada)
    assert (screens_left(work.annotator), work.minutes) == (18, 5)
    study.simulate(work.annotator, study.careful())
    campaign.refresh_from_db()
    assert is_finished(campaign) and open_work(ada) == []
    assert "Ada" not in api.get(f"/api/v1/campaigns/{campaign.pk}/results/").text
    (done,) = api.get(f"/api/v1/people/{ada.pk}/work/").json()["results"]
    assert (done["answers"], done["minutes"], done["agreement"]) == (18, 1.5, None)


@pytest.mark.parametrize(("seconds", "minutes"), [(0.2, 2), (10, 3), (30, 8)])
def test_a_rushing_colleague_at_most_halves_an_estimate(project, lead, seconds, minutes):
    ada, bo = person(project), person(project, "Bo")
    assigned(lead, project, [ada, bo], 10)
    Annotator.objects.filter(engagement__person=bo).update(answer_count=15, seconds=15 * seconds)
    (work,) = open_work(ada)
    assert (screens_left(work.annotator), work.minutes) == (15, minutes)


def test_a_draft_that_cannot_open_does_not_hold_up_the_others(project, lead):
    alike = study.draft(project, 2, name="Alike", systems={"Alpha": "gut", "Beta": "gut"})
    sound = study.draft(project, 2)
    with pytest.raises(Refusal, match="The people are assigned, but Alike could not open"):
        assign(lead, dict.fromkeys([alike, sound], (person(project),)))
    assert (alike.state, sound.state) == ("draft", "open")


def test_drafts_that_someone_else_opens_or_deletes_meanwhile_are_no_fault(project, lead, monkeypatch):
    drafts = first, deleted, last = [study.draft(project, 2, name=name) for name in "ABC"]

    def overtaken(user, campaign, wait):
        if campaign == first:
            open_campaign(lead, Campaign.objects.get(pk=first.pk))
            delete_campaign(lead, deleted)
            purge_campaign(deleted.pk)
        open_campaign(user, campaign, wait=wait)

    monkeypatch.setattr(engagements, "open_campaign", overtaken)
    assign(lead, dict.fromkeys(drafts, (ada := person(project),)))
    assert {work.campaign for work in open_work(ada)} == {first, last}


def test_someone_who_is_unticked_and_ticked_again_goes_on(project, lead):
    ada, bo = person(project), person(project, "Bo")
    campaign = assigned(lead, project, [ada, bo])
    assign(lead, {campaign: [bo]})
    assert open_work(ada) == [] and screens_left(open_work(bo)[0].annotator) == 12
    assign(lead, {campaign: [ada, bo]})
    assert [screens_left(open_work(one)[0].annotator) for one in (ada, bo)] == [6, 6]
    assert campaign.annotators.count() == 2


def test_assigning_again_keeps_the_deadline_unless_one_is_given(project, lead):
    campaign, day = study.draft(project, 4), timezone.localdate()
    assign(lead, {campaign: [ada := person(project)]}, day)
    assign(lead, {campaign: [ada, person(project, "Bo")]})
    assert list(Engagement.objects.values_list("deadline", flat=True)) == [day, day]
    assign(lead, {campaign: [ada]}, None)
    assert open_work(ada)[0].deadline is None


def test_a_language_that_gets_its_first_person_later_has_the_others_deadline(project, lead):
    german, italian, day = study.draft(project, 2), study.draft(project, 2), timezone.localdate()
    assign(lead, {german: [ada := person(project)], italian: []}, day)
    assign(lead, {german: [ada], italian: [bo := person(project, "Bo")]})
    assert open_work(bo)[0].deadline == day


def test_a_catalogues_people_do_not_go_to_a_campaign_that_confirms_findings(project):
    catalogue = project.catalogues.create(name="Shop")
    drafted, confirming = (study.draft(project, 2) for _ in range(2))
    ListingSet.objects.update(catalogue=catalogue)
    Campaign.objects.filter(pk=confirming.pk).update(confirms_findings=True)
    assert latest_campaigns(catalogue) == [drafted]


def test_work_that_a_colleague_took_over_leaves_the_inbox(project, lead):
    campaign = assigned(lead, project, [ada := person(project), bo := person(project, "Bo")])
    start(absent := open_work(ada)[0].annotator, {})
    work_for(absent)
    release_unfinished(absent)
    assert len(open_work(ada)) == 1
    Annotator.objects.update(beyond_share=True)
    study.simulate(open_work(bo)[0].annotator, study.careful())
    campaign.refresh_from_db()
    assert is_finished(campaign) and open_work(ada) == []


def test_what_is_left_counts_down_as_they_answer(project, lead):
    assigned(lead, project, [ada := person(project)], 12)
    start(annotator := open_work(ada)[0].annotator, {})
    for screen in work_for(annotator).screens[:5]:
        answer_screen(annotator, screen, study.careful(), 5)
    assert screens_left(annotator) == 36 - 5


def test_revoking_a_link_stops_the_links_that_it_led_to(project, lead, client):
    assigned(lead, project, [ada := person(project)])
    inbox, campaign_link = ada.path, open_work(ada)[0].annotator.path
    assert campaign_link in client.get(inbox).text
    roster.revoke(lead, ada)
    roster.renew_link(lead, ada)
    assert [client.get(path).status_code for path in (inbox, campaign_link)] == [404, 404]
    assert client.get(open_work(ada)[0].annotator.path).status_code == 200


def test_the_pay_file_has_the_time_of_its_days_alone(project, lead, monkeypatch):
    assigned(lead, project, [ada := person(project, "=Ada")])
    annotator, now = open_work(ada)[0].annotator, timezone.now().replace(2027, 1, 30, 12)
    monkeypatch.setattr(timezone, "now", lambda: now)
    start(annotator, {})
    screens = iter(work_for(annotator).screens)
    for minutes in ([1, 2], [4], [8, 0.5]):  # on 30 and 31 January, and 1 February
        for each in minutes:
            answer_screen(annotator, next(screens), study.careful(), 60 * each)
        now += timedelta(days=1)
    as_lead = make.browser_of(lead)

    def paid(first, last):
        reply = as_lead.get(f"/projects/{project.pk}/people/time-worked.csv", {"first": first, "last": last})
        rows = csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig")))
        return [(row["person"], int(row["answers"]), float(row["minutes"])) for row in rows]

    assert paid(date(2027, 1, 1), date(2027, 1, 31)) == [("'=Ada", 3, 7)]
    assert paid(date(2027, 1, 31), date(2027, 1, 31)) == [("'=Ada", 1, 4)]
    assert paid(date(2027, 2, 1), date(2027, 2, 28)) == [("'=Ada", 2, 8.5)]
    assert paid(date(2027, 3, 1), date(2027, 3, 2)) == []
    Campaign.objects.update(published=False)
    purge_campaign(annotator.campaign_id)
    assert paid(date(2027, 1, 1), date(2027, 1, 31)) == [("'=Ada", 3, 7)]


def test_erasing_a_person_covers_every_campaign(project, lead, as_lead):
    ada = person(project, "Ada Example", address="ada@shop.example")
    for _ in range(2):
        assigned(lead, project, [ada], tasks=["post_editing"])
    for work in open_work(ada):
        visit = Visit(work.annotator)
        visit.answer(visit.work()["screens"][0], {"text": "Ada's"}, comment="Ada Example")
    exclude(lead, work.annotator, "Ada Example was careless")
    as_lead.post(f"/people/{ada.pk}/erase/")
    assert not (
        Person.objects.exists() or Engagement.objects.exists() or Annotator.objects.filter(revoked=False)
    )
    assert list(Judgment.objects.values_list("answer", "comment")) == [({"text": None}, "")] * 2
    assert "Ada" not in str([*project.log.values(), *Annotator.objects.values(), *KeptTime.objects.values()])


def test_a_shared_link_and_a_viewer_get_the_report_without_names_or_links(project, lead, api, client):
    campaign = study.draft(project, 12, annotators_per_listing=2)
    team = add_annotators(campaign, names=["Ada Example", "Bo Example"])
    study.open_campaign(lead, campaign)
    study.judge(campaign)
    link = api.post(f"/api/v1/campaigns/{campaign.pk}/shared-links/").json()["link"]
    viewer, results = make.browser_of(make.member(project, "viewer")), f"/campaigns/{campaign.pk}/results/"
    for page in (client.get(link), viewer.get(results), viewer.get(f"{results}files/report.html?names=true")):
        assert "Alpha" in page.text and "Example" not in page.text and team[0].secret not in page.text
    assert results in viewer.get(f"/projects/{project.pk}/").text
