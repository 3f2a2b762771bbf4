"""What each release made still opens, and what it promised clients still holds."""

import copy
import json
import shutil

import pytest

from tests.production.crowd import Browser
from tests.production.release import ENGINES, RELEASED
from tests.production.schema import breaking_changes, current_schema
from tests.production.site import Site
from translation.engines import get_engine
from translation.engines.folder import unpack
from translation.engines.models import load

RELEASES = sorted(schema.parent for schema in RELEASED.glob("*/openapi.json"))
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
RENAMED = {
    "campaigns.Need": "campaigns.Quota",
    "campaigns.Pin": "campaigns.CampaignRun",
    "planning.StoredLook": "analytics.StoredLook",
}
# Django adds rows to these for each new model.
GROWING = ("auth.Permission", "contenttypes.ContentType")


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


@every_release
@pytest.mark.parametrize("kept_as", ["data folder", "backup"])
def test_a_released_site_opens_whole_and_its_work_goes_on(release, kept_as, tmp_path):
    expected = read(release / "site.json")
    with Site(tmp_path) as site:
        if kept_as == "backup":
            site.restore(release / "backup.zip")
        else:
            shutil.unpack_archive(release / "data.zip", tmp_path / "data")
        contents = site.call("contents")
        for name, kept in expected["contents"].items():
            if isinstance(kept, str):
                assert contents[name] == kept, name
            elif kept[0] and name not in GROWING:
                assert contents[RENAMED.get(name, name)][0] == kept[0], name
        assert site.call("ledger") == {"answers": expected["answers"], "faults": {}}
        assert site.call("means", campaign=expected["study"]["campaign"]) == pytest.approx(expected["means"])

        server = site.serve()
        token = {"Authorization": f"Bearer {expected['study']['token']}"}
        browser = Browser(site.port, expected["study"]["links"][-1], headers=token)
        browser.judge_one()
        assert json.loads(browser.request("/api/v1/projects/"))["count"] == 1
        assert not browser.errors

        # A log left beside the database would corrupt the copy that someone puts in its place to go back.
        server.terminate()
        assert server.wait(30) == 0
        assert not any(log.stat().st_size for log in (tmp_path / "data").glob("*-wal"))


@every_release
@pytest.mark.parametrize("engine", ENGINES)
def test_a_released_model_translates_as_it_did(release, engine, tmp_path):
    if not get_engine(engine).installed:
        pytest.skip("the neural extra is not installed")
    expected = read(release / "translations.json")[engine]
    unpack(release / f"{engine}.zip", tmp_path / "model")
    assert load(tmp_path / "model").translate(list(expected)) == list(expected.values())


@every_release
def test_the_api_keeps_what_a_release_promised(release):
    assert breaking_changes(read(release / "openapi.json"), current_schema()) == []


def parts(schema):
    return schema["components"]["schemas"]


JOBS = "/api/v1/projects/{project_id}/jobs/"
NEW = {"name": "state", "in": "query", "schema": {"type": "string"}}
CHANGES = {
    "jobs/ is gone": lambda schema: schema["paths"].pop(JOBS),
    "no longer answers 200": lambda schema: schema["paths"][JOBS]["get"]["responses"].clear(),
    "state is now required": lambda schema: schema["paths"][JOBS]["get"]["parameters"].append(
        NEW | {"required": True}
    ),
    "response.results[].label is gone": lambda schema: parts(schema)["Job"]["properties"].pop("label"),
    "label has another type": lambda schema: parts(schema)["Job"]["properties"]["label"].update(
        type="integer"
    ),
    "can be null": lambda schema: parts(schema)["Job"]["properties"]["label"].update(nullable=True),
    "tighter maxLength": lambda schema: parts(schema)["ProjectRequest"]["properties"]["name"].update(
        maxLength=5
    ),
    "fewer choices": lambda schema: parts(schema)["RoleEnum"]["enum"].pop(),
}


@pytest.mark.parametrize("message", CHANGES)
def test_a_breaking_change_is_found(message):
    old = read(RELEASES[0] / "openapi.json")
    new = copy.deepcopy(old)
    CHANGES[message](new)
    assert any(message in change for change in breaking_changes(old, new))


def test_additions_break_nothing():
    old = read(RELEASES[0] / "openapi.json")
    new = copy.deepcopy(old)
    new["paths"]["/api/v1/more/"] = new["paths"][JOBS]
    new["paths"][JOBS]["get"]["parameters"].append(NEW)
    parts(new)["Job"]["properties"]["cost"] = {"type": "number"}
    parts(new)["Job"]["required"].append("cost")
    parts(new)["RoleEnum"]["enum"].append("guest")
    assert breaking_changes(old, new) == []
