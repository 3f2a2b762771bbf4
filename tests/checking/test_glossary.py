import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaigns.annotating.payload import describe_screens
from campaigns.assignment.leasing import work_for
from checking.glossary import entries_of, store_upload
from exchange.uploads import expire_uploads
from tests import make, study
from tests.site.test_manual import block
from translation.checks import Entry

TERMS = """source,target,do not translate,forbidden,note
chair,Stuhl|Sessel,,Hocker,Not a stool
Acme,,yes,,
,,,Replik,
=sum,Summe,,,
"""


def send(client, project, content=TERMS, name="terms.csv", **fields):
    file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
    return client.post(f"/projects/{project.pk}/glossary/uploads/", {"file": file, **fields})


def stored(project):
    return {row.entry for row in entries_of(project)}


def test_the_manuals_glossary_means_what_it_says(project, as_lead):
    as_lead.post(send(as_lead, project, block("checks.md", "csv"), target_language="German").url)
    assert {(one.term, one.translations, one.forbidden) for one in stored(project)} == {
        ("phone", ("Telefon", "Smartphone"), ("Handy",)),
        ("Apple", (), ()),
        ("", (), ("Replik",)),
    }


def test_an_upload_counts_once_added_and_taking_it_back_keeps_what_was_typed(project, as_lead):
    assert "which language its translations are in" in send(as_lead, project).text
    preview = send(as_lead, project, target_language="German").url
    assert "Stuhl | Sessel" in as_lead.get(preview).text and not stored(project)
    as_lead.post(preview)
    assert Entry("chair", ("Stuhl", "Sessel"), False, ("Hocker",), "Not a stool", "en", "de") in stored(
        project
    )
    found = as_lead.get(f"/projects/{project.pk}/glossary/", {"q": "SESSEL"}).context["entries"]
    assert [one.term for one in found] == ["chair"]
    edit = f"/glossary-entries/{found[0].pk}/"
    assert "Say which language" in as_lead.post(edit, {"term": "chair", "translations": "Sitz"}).text
    as_lead.post(edit, {"term": "chair", "translations": "Sitz | Stuhl", "target_language": "de"})
    assert as_lead.post(f"{preview}discard/").status_code == 400
    as_lead.post(preview, {"take_back": "1"})
    assert stored(project) == {Entry("chair", ("Sitz", "Stuhl"), target_language="de")}
    as_lead.post(f"{preview}discard/"), as_lead.post(f"{edit}delete/")
    assert not project.glossary_entries.exists()


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_reads_back_as_the_same_glossary(project, admin, as_admin, format):
    as_admin.post(send(as_admin, project, target_language="de").url)
    other = make.project("Other")
    other.memberships.create(user=admin, role="admin")
    exported = as_admin.get(f"/projects/{project.pk}/glossary.{format}").content
    as_admin.post(send(as_admin, other, exported, f"glossary.{format}").url)
    assert stored(other) == stored(project) and len(stored(project)) == 4


def test_what_a_stopped_upload_left_hidden_expires(project):
    for name in ("stopped", "being written", "previewed"):
        store_upload(project, name, [Entry(name, do_not_translate=True)], [])
    project.glossary_uploads.exclude(name="previewed").update(published=False)
    project.glossary_uploads.exclude(name="being written").update(created_at="2020-01-01T00:00Z")
    expire_uploads()
    expire_uploads()
    assert [one.term for one in project.glossary_entries.all()] == ["being written", "previewed"]


def test_the_api_uploads_lists_and_changes(project, api):
    file = SimpleUploadedFile("terms.csv", b"en,de,fr\nchair,Stuhl,chaise\n")
    upload = api.post(
        f"/api/v1/projects/{project.pk}/glossary/uploads/", {"file": file}, format="multipart"
    ).json()
    assert [one["language"] for one in upload["languages"]] == ["de", "fr"] and not upload["in_use"]
    api.patch(f"/api/v1/glossary-uploads/{upload['id']}/", {"in_use": True}, format="json")
    (entry,) = api.get(f"/api/v1/projects/{project.pk}/glossary/?language=fr").json()["results"]
    changed = api.patch(f"/api/v1/glossary-entries/{entry['id']}/", {"note": "Oak"}, format="json").json()
    assert changed == entry | {"note": "Oak", "upload": None}


@pytest.mark.parametrize("opened", [study.opened, study.of_products])
def test_annotators_see_their_languages_entries_at_no_further_query(project, as_lead, opened):
    campaign = opened(project, 2)
    screens = work_for(campaign.annotators.get()).screens

    def first_source():
        describe_screens(campaign, screens, None)
        with CaptureQueriesContext(connection) as queries:
            reply = describe_screens(campaign, screens, None)
        return [*(page["rows"][0] for page in reply["pages"].values()), *reply["screens"]][0], len(queries)

    without, before = first_source()
    as_lead.post(send(as_lead, project, "en,de,fr,note\nchair,Stuhl,chaise,Oak\ntable,Tisch,table,\n").url)
    shown, after = first_source()
    assert "terms" not in without and after == before
    assert shown["terms"] == [{"term": "chair", "translations": "Stuhl", "advice": "Oak"}]
