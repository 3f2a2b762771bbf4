"""A new campaign from a goal: what it fills in, what it says it takes, and when it does not fit."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from analytics.planning.estimates import estimate_saved, plan_for
from campaigns.access import pinned_run_ids
from campaigns.design.drafts import DRAFT_SETTINGS
from campaigns.design.goals import GOALS
from campaigns.design.workload import workload_of
from campaigns.lifecycle import open_campaign
from campaigns.models import Campaign, CatalogueCampaign, Screen
from campaigns.team.annotators import add_annotators
from listings.sets import publish_set
from tests import make, study
from tests.analytics.reading import words_of
from tests.browsers import PHONE, accessibility_faults, fits_its_width
from tests.campaigns.test_catalogues import shop


def translated(listing_set, systems=3):
    for system in range(systems):
        make.run(listing_set, f"System {system}", lambda n, system=system: f"Stuhl {n} von {system}")
    return listing_set


def url_of(listing_set):
    return reverse("planning:goals", args=[listing_set.pk])


def design_of(campaign):
    settings = {name: getattr(campaign, name) for name in DRAFT_SETTINGS if name != "seed"}
    settings["judged_parts"] = campaign.judged_parts or campaign.listing_set.parts
    tasks = [(task.protocol, task.options) for task in campaign.tasks.all()]
    return settings, tasks, {one.run_id for one in campaign.campaign_runs.all()}, campaign.annotators.count()


def as_shown(form):
    fields = [*form, *(field for options in form.option_forms.values() for field in options)]
    return {field.html_name: field.value() for field in fields if field.value() is not None}


@pytest.mark.parametrize("kind", ["titles", "products", "documents"])
def test_each_goal_takes_what_it_says_and_the_full_form_makes_the_same(project, as_lead, kind):
    if kind == "products":
        listing_set = make.products(project, 7, pictures=1)
        listing_set.listings.update(references=["Stuhl"])
        publish_set(listing_set)
    else:
        documents = {"document": "aabbccddeeffgg"} if kind == "documents" else {}
        listing_set = make.listing_set(project, 14 if documents else 7, pictures=True, **documents)
    url = url_of(translated(listing_set))
    for goal in GOALS:
        chosen = {"goal": goal, "annotators": 4, "system": "System 1"}
        said = as_lead.get(url, chosen).context["proposal"]
        as_lead.post(url, chosen | {"draft": ""})
        campaign = Campaign.objects.first()
        workload = workload_of(campaign)
        assert (said.size, said.judgments) == (workload.listings, workload.screens), goal
        full = as_lead.post(url, chosen | {"full": ""}, follow=True).context["form"]
        as_lead.post(reverse("campaigns:new", args=[listing_set.pk]), as_shown(full))
        again = Campaign.objects.first()
        assert (again.name, design_of(again)) == (f"{campaign.name} 2", design_of(campaign)), goal
        open_campaign(None, campaign)
    corrected = Campaign.objects.filter(tasks__protocol="post_editing").first().campaign_runs.get()
    assert corrected.run.name == "System 1"


@pytest.mark.parametrize(("systems", "task"), [(2, "preference"), (4, "ranking"), (6, "direct_assessment")])
def test_the_best_system_is_sought_with_the_planners_size(project, as_lead, systems, task):
    url, chosen = url_of(translated(make.listing_set(project, 400), systems)), {"annotators": 8}
    said = as_lead.get(url, chosen).context["proposal"]
    as_lead.post(url, chosen)
    campaign = Campaign.objects.get()
    found = estimate_saved(campaign)
    assert (campaign.tasks.get().protocol, campaign.stopping) == (task, "sequential")
    assert campaign.sample_size == said.size == found.recommended < 400
    assert said.hours == pytest.approx(found.plan.hours * said.size / found.plan.listings, rel=0.01)


def test_the_time_counts_a_shared_output_once_and_the_team_is_the_least_that_will_do(project, as_lead):
    listing_set = make.listing_set(project, 200)
    for name, word in (("A", "rot"), ("B", "rot"), ("C", "blau")):
        make.run(listing_set, name, lambda n, word=word: f"Stuhl {n} {word}")
    said = as_lead.get(url_of(listing_set), {"annotators": 3}).context["proposal"]
    assert said.hours == pytest.approx(said.judgments * 2 * 15 / 3600, rel=0.01)
    team = int(re.search(r"or (\d+) annotators", said.cautions[0])[1])
    assert f" With {team} annotators, this set would be enough." in said.estimate.plan.cautions[0]


def test_too_small_a_set_or_team_is_told_so_and_gets_a_plan_that_can_grow(project, as_lead):
    for size, annotators, told in ((12, 3, "You can start now"), (400, 1, "so 1 cannot show so")):
        url = url_of(translated(make.listing_set(project, size)))
        assert told in words_of(as_lead.get(url, {"annotators": annotators}))
        as_lead.post(url, {"annotators": annotators})
        assert Campaign.objects.first().stopping == "fixed"


@pytest.mark.parametrize(
    ("systems", "chosen", "why", "remedy"),
    [
        (0, {"goal": "errors"}, "no translations to judge", "Add a system"),
        (1, {"goal": "best"}, "there is only one", "Add a system"),
        (2, {"goal": "listing_study"}, "picture, and there are none", "Add pictures"),
        (2, {"goal": "metric_study"}, "human translations, and there are none", "See the columns"),
        (2, {"annotators": "0"}, "annotators: Ensure", "Number of annotators"),
        (2, {"goal": "other"}, "Goal: Select a valid choice", "Which system is best?"),
        (2, {"goal": "fix", "system": "Gone"}, "Select a valid choice", "System 1"),
    ],
)
def test_a_goal_that_does_not_fit_says_why_and_makes_nothing(project, admin, systems, chosen, why, remedy):
    url = url_of(translated(make.listing_set(project, ["a chair", "a lamp"]), systems))
    page = words_of(make.browser_of(admin).post(url, chosen))
    assert why in page and remedy in page and not Campaign.objects.exists()


def test_the_listing_study_needs_outputs_that_differ(project, as_lead):
    listing_set = make.listing_set(project, 3, pictures=True)
    for name in ("One", "Two"):
        make.run(listing_set, name, str)
    page = words_of(as_lead.post(url_of(listing_set), {"goal": "listing_study"}))
    assert "wrote the same for every listing" in page and not Campaign.objects.exists()


def test_the_metric_study_needs_its_three_judges_and_a_comparison_a_difference(project, as_lead):
    listing_set = make.listing_set(project, 3)
    for name in ("One", "Two"):
        make.run(listing_set, name, str)
    few = as_lead.post(url_of(listing_set), {"goal": "metric_study", "annotators": 2})
    assert "goes to 3 annotators" in words_of(few)
    assert "wrote the same for every listing" in words_of(as_lead.post(url_of(listing_set), {"goal": "best"}))
    assert not Campaign.objects.exists()


def test_a_catalogues_goal_leaves_out_the_languages_that_it_does_not_fit(project, as_lead):
    url = reverse("planning:catalogue_goals", args=[shop(project, 4).pk])
    assert "Not Italian (no system)" in words_of(as_lead.get(url))
    chosen = {"goal": "fix", "system": "Gamma", "annotators": 2}
    full = as_lead.get(url, chosen | {"full": ""}).context["form"]
    as_lead.post(url, chosen)
    as_lead.post(url.replace("/goal/", "/new/"), as_shown(full))
    (again,), (german,) = (group.members for group in CatalogueCampaign.objects.order_by("-id"))
    assert german.name.startswith("Corrections, ") and german.name.endswith(" (German)")
    assert (german.state, design_of(again)) == ("open", design_of(german))


@pytest.mark.parametrize(
    ("size", "stronger", "weaker"),
    [(40, (40, 2), (30, 2)), (400, (400, 2), (30, 2)), (250, (249, 2), (250, 4))],
)
def test_a_catalogues_goal_promises_only_what_its_weakest_language_can_show(
    project, as_lead, size, stronger, weaker
):
    catalogue = project.catalogues.create(name="Shop")
    for tag, (differing, systems) in (("de", stronger), ("fr", weaker)):
        titles = make.listing_set(project, size, name=f"Shop {tag}", target=tag)
        catalogue.sets.add(titles)
        for system in "ABCD"[:systems]:
            make.run(titles, system, [f"{n} {system if n < differing else ''}" for n in range(size)])
    together, alone = (
        as_lead.get(url, {"goal": "best", "annotators": 3}).context["proposal"]
        for url in (reverse("planning:catalogue_goals", args=[catalogue.pk]), url_of(titles))
    )
    assert together.is_short and together.can_show == alone.can_show


@pytest.mark.parametrize("goal", ["best", "errors"])
def test_a_catalogues_goal_counts_only_the_judgments_that_are_asked(project, as_lead, goal):
    catalogue = project.catalogues.create(name="Shop")
    for tag, differing in (("de", ["title", "description"]), ("fr", ["title"])):
        products = make.products(project, 7, name=f"Shop {tag}", target=tag, catalogue=catalogue)
        parts = list(products.listings.values_list("part", flat=True))
        for system in ("Live", "New"):
            texts = [f"{n} {system if part in differing else ''}" for n, part in enumerate(parts)]
            # The first product, or the first two. Where such are judged, chance decides the exact count.
            alike = len(products.parts) * len(differing) if goal == "best" else 0
            texts[:alike] = ["gleich"] * alike
            make.run(products, system, texts.__getitem__)
    url, chosen = reverse("planning:catalogue_goals", args=[catalogue.pk]), {"goal": goal, "annotators": 3}
    page = words_of(as_lead.get(url, chosen))
    as_lead.post(url, chosen)
    asked = []
    for campaign in Campaign.objects.all():
        study.judge(campaign)
        asked.append(Screen.objects.filter(task__campaign=campaign, kind=Screen.Kind.WORK).count())
    sizes = sorted({one.listing_count for one in Campaign.objects.all()})
    assert sizes == ([5, 6] if goal == "best" else [7]) and f"Products {'–'.join(map(str, sizes))} " in page
    assert f"Judgments {'–'.join(map(str, sorted(set(asked))))} " in page


def test_a_small_set_is_told_once_what_it_can_show_and_what_helps(project, as_lead):
    response = as_lead.get(url_of(translated(make.listing_set(project, 40))))
    page, found = words_of(response), response.context["proposal"].estimate
    gap = found.plan.detectable_difference
    assert plan_for(found.inputs | {"difference": gap}).power == pytest.approx(0.8)
    assert f"wins {0.5 + gap:.0%} or more" in page and "chance" not in page.lower()
    needed = plan_for(found.inputs | {"available": None}).listings
    assert f"To show a system that wins 65% takes {needed:,} listings." in page
    # 40 listings, a seventh of them twice, at 45 seconds, among three.
    assert "Time for each annotator 11 minutes" in page
    assert "seldom a winner" in words_of(as_lead.get(url_of(translated(make.listing_set(project, 5)))))


def test_the_page_follows_the_goal_and_the_team(open_page, lead, project):
    listing_set = make.listing_set(project, 210)
    study.graded_runs(listing_set)
    page = open_page(url_of(listing_set), lead)
    create = page.get_by_role("button", name="Open the campaign")
    page.get_by_label("Run the listing study").check()
    expect(page.get_by_text("One of the project's admins can add pictures.")).to_be_visible()
    expect(create).to_be_hidden()
    page.get_by_label("Can we ship this?").check()
    rules = reverse("releases:new_programme", args=[project.pk]) + f"?set={listing_set.pk}"
    expect(page.get_by_role("link", name="Set up a programme")).to_have_attribute("href", rules)
    page.get_by_label("Fix translations").check()
    page.get_by_label("System to correct").select_option("Beta")
    page.get_by_label("Number of annotators").fill("1")
    page.keyboard.press("Enter")
    # 210 titles at 15 seconds.
    expect(page.locator(".figures")).to_contain_text("Judgments210 Time for each annotator52 minutes")
    page.set_viewport_size(PHONE)
    assert accessibility_faults(page) == [] and fits_its_width(page)
    create.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Corrections, ")
    assert Campaign.objects.get(state="open").campaign_runs.get().run.name == "Beta"
    expect(page.get_by_text("The campaign is open. Send")).to_be_visible()


def test_a_goal_that_cannot_open_is_kept_as_a_draft(project, as_lead, monkeypatch):
    monkeypatch.setattr("campaigns.lifecycle._lack", lambda *_: "It lacks something.")
    page = as_lead.post(url_of(translated(make.listing_set(project, 5))), {"goal": "best"}, follow=True)
    assert "It is saved as a draft. It lacks something." in words_of(page)
    assert Campaign.objects.get().state == "draft"


def test_a_draft_without_annotators_is_planned_for_the_usual_team(project, as_lead):
    draft = study.draft(project, 30)
    assert (
        make.api_of(make.member(project, "lead", "script"))
        .get(reverse("api:plan", args=[draft.pk]))
        .json()["assumed_team"]
        == 3
    )
    form = {
        "runs": pinned_run_ids(draft),
        "tasks": "adequacy",
        "annotators": 0,
        "annotators_per_listing": 5,
        "stopping": "fixed",
    }
    assert "the plan starts from 5" in words_of(
        as_lead.post(reverse("planning:form_answer", args=[draft.listing_set_id]), form)
    )
    page = as_lead.get(reverse("planning:plan", args=[draft.pk]))
    assert page.context["estimate"].plan.annotators == 3 and "the plan starts from 3" in words_of(page)


def test_the_workload_says_where_all_systems_wrote_the_same(project, as_lead):
    titles = make.listing_set(project, 10, pictures=True)
    for name, differing in (("A", 0), ("B", 2), ("C", 6)):
        make.run(titles, name, [f"Stuhl {n} {name if n < differing else ''}" for n in range(10)])
    assert "One in 7 also goes to a second annotator" in words_of(as_lead.get(url_of(titles)))
    draft = as_lead.post(url_of(titles), {"goal": "listing_study", "draft": ""}, follow=True)
    assert "On 8 listings some systems wrote the same, and on 4 all did;" in words_of(draft)


def test_a_draft_tells_the_time_of_all_its_tasks(project, as_lead):
    draft = study.draft(project, 40, ["adequacy", "ranking"], overlap=False)
    # 40 listings with three outputs, each read once for each task, at 15 seconds.
    assert "Time in all ≈ 1 hour" in words_of(as_lead.get(draft.get_absolute_url()))
    add_annotators(draft, 4)
    assert "Time for each ≈ 15 minutes" in words_of(as_lead.get(draft.get_absolute_url()))
    short_of_people = study.draft(project, 40, annotators_per_listing=3)
    add_annotators(short_of_people, 1)
    assert "Time for each ≈ 30 minutes" in words_of(as_lead.get(short_of_people.get_absolute_url()))
