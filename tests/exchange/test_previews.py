from tests import make
from tests.exchange.helpers import files, send
from tests.paths import FAULTS


def test_pictures_that_would_be_replaced_are_counted(project, as_admin):
    made = make.listing_set(project, 3, pictures=True)
    made.listings.filter(key="L0").update(picture=None)
    upload = send(as_admin, f"/sets/{made.pk}/pictures/", {"L0.png": make.png(), "L1.png": make.png()})
    assert "1 listing has a picture already" in as_admin.get(upload.get_absolute_url()).text


def test_a_preview_of_judgments_names_no_flag_of_the_command_line(project, api):
    def preview(content):
        form = {"file": files({"j.tsv": content})[0]}
        upload = api.post(f"/api/v1/projects/{project.pk}/judgment-uploads/", form, format="multipart")
        return api.get(f"/api/v1/judgment-uploads/{upload.json()['id']}/preview/").json()

    error = preview((FAULTS / "mqm-critical.tsv").read_text().replace("Critical", "Stop (now)"))["error"]
    assert error.endswith("Give each a weight, or 0 if it is not to count.")
    (problem,) = preview("item\tsystem\tscore\n1\tA\t3\n1\tB\t4\n")["problems"]
    assert problem["message"].endswith("If one does, give it that role.")
