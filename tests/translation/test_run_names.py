from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from core.errors import Refusal
from listings.sets import delete_set
from tests import make, study
from tests.jobs import run_queued
from translation.runs import delete_run, publish_run, reassign_run, start_run
from translation.systems import edit_system


def names(listing_set):
    return [run.name for run in listing_set.runs.filter(published=True)]


@pytest.mark.parametrize("systems", [["A", "A", "A (run 2)"], ["A (run 2)", "A", "A"]])
def test_a_run_cannot_take_the_name_of_another(project, systems):
    listing_set = make.listing_set(project, 2)
    for name in systems[:2]:
        make.run(listing_set, name, ["x", "y"])
    with pytest.raises(Refusal, match=r"two runs called A \(run 2\)"):
        make.run(listing_set, systems[2], ["x", "y"])
    assert sorted(names(listing_set)) == ["A", "A (run 2)"]


def test_nor_can_renaming_give_two_runs_one_name(project):
    listing_set = make.listing_set(project, 2)
    *_, other = (make.run(listing_set, name, ["x", "y"]) for name in "AAB")
    with pytest.raises(Refusal, match=r"two runs called A \(run 2\)"):
        edit_system(None, other.system, "A (run 2)", "")
    assert names(listing_set) == ["A", "A (run 2)", "B"]


def set_with(project, *systems, name="Titles"):
    listing_set = make.listing_set(project, 2, name=name)
    return listing_set, [make.run(listing_set, system, ["x", "y"]) for system in systems]


def test_a_run_goes_to_a_new_system_on_its_set_alone(as_admin, project):
    spring, (run,) = set_with(project, "output", name="Spring")
    autumn, _ = set_with(project, "output", name="Autumn")
    page = as_admin.post(f"/runs/{run.pk}/", {"system_name": "DeepL"}, follow=True).text
    assert (names(spring), names(autumn)) == (["DeepL"], ["output"])
    assert "On Spring, these outputs are now those of DeepL." in page
    assert str(project.log.first()) == "admin moved the outputs of output for Spring to DeepL"


def test_a_run_joins_an_existing_system_and_can_come_back(api, project):
    listing_set, (first, _, other) = set_with(project, "A", "A", "B")
    moved = api.patch(f"/api/v1/runs/{first.pk}/", {"system_name": "B"}).json()
    assert (moved["name"], moved["system"]["id"]) == ("B (run 2)", other.system_id)
    assert names(listing_set) == ["A", "B", "B (run 2)"]
    api.patch(f"/api/v1/runs/{first.pk}/", {"system_name": "A"})
    assert names(listing_set) == ["A", "A (run 2)", "B"]


def test_a_move_that_would_repeat_a_name_changes_nothing(project):
    listing_set, (*_, other) = set_with(project, "A", "A", "B")
    with pytest.raises(Refusal, match="two runs called"):
        reassign_run(None, other, "A (run 2)")
    assert (names(listing_set), project.systems.count()) == (["A", "A (run 2)", "B"], 2)


def test_judgments_stay_with_the_outputs(api, project):
    campaign = study.judged(project)
    address = f"/api/v1/campaigns/{campaign.pk}/results/"
    run, before = campaign.campaign_runs.first().run, api.get(address).text
    api.patch(f"/api/v1/runs/{run.pk}/", {"system_name": "Omega"})
    after = api.get(address).text
    assert '"Omega"' in after
    assert (before.count(f'"{run}"'), after.count(f'"{run}"')) == (after.count('"Omega"'), 0)


def test_renaming_says_what_it_touches_and_is_logged(api, as_admin, project):
    campaign = study.opened(project)
    run = campaign.campaign_runs.first().run
    autumn, _ = set_with(project, run.name, name="Autumn")
    set_with(project, "Other", name="Untouched")
    page = as_admin.get(f"/runs/{run.pk}/").text
    assert (autumn.get_absolute_url() in page, campaign.get_absolute_url() in page) == (True, True)
    assert "Untouched" not in page
    system = api.get(f"/api/v1/systems/{run.system_id}/").json()
    assert [each["id"] for each in system["sets"]] == [autumn.pk, campaign.listing_set_id]
    assert system["campaigns"] == [{"id": campaign.pk, "name": campaign.name}]

    where = f"in the sets Autumn and {campaign.listing_set}, and the campaign {campaign}"
    assert where in as_admin.post(f"/runs/{run.pk}/system/", {"name": "Omega"}, follow=True).text
    api.patch(f"/api/v1/systems/{run.system_id}/", {"type": "NMT"})
    assert str(project.log.first()) == f"admin renamed system {run} to Omega, {where}"


@pytest.mark.parametrize("purged", [False, True])
@pytest.mark.parametrize("deleted", ["run", "set"])
def test_a_name_without_outputs_is_free(admin, project, deleted, purged):
    old, (gone,) = set_with(project, "A")
    listing_set, (run,) = set_with(project, "B")
    with pytest.raises(Refusal, match="already has a system called A"):
        edit_system(admin, project.systems.get(name="B"), "A", "")
    delete_run(admin, gone) if deleted == "run" else delete_set(admin, old)
    if purged:
        run_queued()
    edit_system(admin, run.system, "A", "")
    run_queued()
    assert (names(listing_set), run.system.runs.get(), project.systems.get()) == (["A"], run, run.system)


def test_a_name_that_is_used_again_brings_no_type_with_it(admin, project):
    listing_set = make.listing_set(project, 2)
    delete_run(admin, make.run(listing_set, "A", ["x", "y"], "SMT"))
    assert make.run(listing_set, "A", ["x", "y"]).system.type == ""


def test_an_import_under_way_survives_a_rename_to_its_name(project):
    listing_set, (run,) = set_with(project, "B")
    arriving = start_run(listing_set, "A")
    edit_system(None, run.system, "A", "")
    publish_run(arriving)
    assert names(listing_set) == ["A", "A (run 2)"]


def test_a_lone_run_has_no_number(admin, project):
    listing_set, runs = set_with(project, "A", "A", "A")
    delete_run(admin, runs[0])
    assert names(listing_set) == ["A (run 2)", "A (run 3)"]
    delete_run(admin, runs[1])
    assert names(listing_set) == ["A"]


def test_an_upgrade_takes_the_number_from_lone_runs(project):
    listing_set, runs = set_with(project, "A", "A", "B", "B")
    runs[0].delete()
    migration = import_module("translation.migrations.0003_lone_runs")
    migration.unnumber_lone_runs(apps, SimpleNamespace(connection=connection))
    assert names(listing_set) == ["A", "B", "B (run 2)"]
