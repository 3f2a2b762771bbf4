"""What, beside a worker's id, lets them in from another device."""

import pytest
from django.test import Client

from tests.campaigns.annotating.test_crowd import SESSION, crowded, worker


def opens(path, **parameters):
    return {send(path, query_params=parameters).status_code for send in (Client().get, Client().post)} == {
        302
    }


@pytest.mark.parametrize(
    "details",
    [
        {"SESSION_ID": ""},
        {"SESSION_ID": "{%SESSION_ID%}"},
        {"SESSION_ID": "[SESSION_ID]"},
        {"assignmentId": "ASSIGNMENT_ID"},
        {"SESSION_ID": SESSION, "STUDY_ID": SESSION},
        {"SESSION_ID": "worker-0001"},
    ],
)
def test_a_submission_id_that_others_can_know_opens_nothing(project, details):
    campaign, path = crowded(project)
    worker(campaign, "worker-0001", **details)
    assert not opens(path, PROLIFIC_PID="worker-0001", **details)


def test_a_submission_id_that_everyone_came_with_opens_nothing(project):
    campaign, path = crowded(project)
    for name, session in [("p1", SESSION), ("p2", SESSION), ("p3", SESSION[::-1])]:
        worker(campaign, name, SESSION_ID=session)
    assert not opens(path, PROLIFIC_PID="p1", SESSION_ID=SESSION)
    assert opens(path, PROLIFIC_PID="p3", SESSION_ID=SESSION[::-1])


def test_a_link_that_lacked_the_id_was_not_made_for_one_worker(project):
    _, path = crowded(project, crowd_parameter="workerId")
    assert Client().post(f"{path}?assignmentId={SESSION}", {"platform_id": "A1"}).status_code == 302
    assert not opens(path, workerId="A1", assignmentId=SESSION)


def test_a_submission_id_cannot_be_guessed_at_for_long(project):
    campaign, path = crowded(project)
    link, laptop = {"PROLIFIC_PID": "p1", "SESSION_ID": SESSION}, Client()
    laptop.post(path, query_params=link)
    for guess in range(5):
        assert opens(path, **link)
        assert not opens(path, **link | {"SESSION_ID": f"{SESSION[:-1]}{guess}"})
    assert not opens(path, **link)
    assert laptop.get(path, query_params=link)["Location"] == campaign.annotators.get().path
