"""What docs/api.md says of all endpoints."""

import pytest
from django.urls import reverse

from tests import make, study
from tests.production.schema import current_schema
from translation.models import System


@pytest.mark.parametrize("route", ["project", "set", "system", "annotator", "member"])
def test_a_patch_changes_only_what_it_names(api, project, lead, route):
    campaign = study.opened(project, 1)
    campaign.annotators.update(group="translators")
    System.objects.update(type="SMT")
    thing, change = {
        "project": (project, {"name": "New"}),
        "set": (make.listing_set(project), {"name": "New"}),
        "system": (System.objects.first(), {"name": "New"}),
        "annotator": (campaign.annotators.get(), {"name": "New"}),
        "member": (lead.memberships.get(), {"role": "admin"}),
    }[route]
    url = reverse(f"api:{route}", args=[thing.pk])
    before = api.patch(url, {}, format="json").json()
    assert api.patch(url, change, format="json").json() == before | change != before
    assert api.patch(url, {}, format="json").json() == before | change


def test_other_objects_are_named_by_their_ids_under_plain_keys():
    for name, shape in current_schema()["components"]["schemas"].items():
        for key, field in shape.get("properties", {}).items():
            assert not key.endswith(("_id", "_ids")), (name, key)
            if key in ("job", "run", "listing", "listing_set", "campaign", "project"):
                assert field.get("type") == "integer", (name, key)
