"""The question about rows that seem out of order, on the site and in the command."""

from argparse import ArgumentParser

import pytest
from django.urls import reverse

from core.errors import Refusal
from evalsite.commands import import_listings
from tests import make
from tests.exchange.formats.samples import as_csv, save
from tests.exchange.formats.test_row_order import OUTPUTS, TITLES
from tests.exchange.helpers import confirm, files, outputs_of, upload_listings

FILES = {"val.en": "\n".join(TITLES), "val.de": "\n".join(OUTPUTS)}
SORTED = "\n".join(sorted(OUTPUTS))


def test_files_dropped_together_are_asked_about_if_one_is_out_of_order(project, as_admin):
    assert confirm(as_admin, upload_listings(as_admin, project, FILES)).reference_count == 40
    upload = upload_listings(as_admin, project, FILES | {"vendor.txt": SORTED})
    url, answer = upload.get_absolute_url(), {"f0-file": "", "alternative": "f0-trust_order=on"}
    assert confirm(as_admin, upload) is None
    assert "Many lines of vendor.txt do not fit" in as_admin.get(url).context["preview"].error
    assert not as_admin.post(url, answer).context["preview"].error

    as_admin.post(f"{url}files/", {"files": files({"other.txt": SORTED})})
    assert "other.txt" in as_admin.get(url).context["preview"].error
    assert outputs_of(confirm(as_admin, upload, **answer))["vendor"] == sorted(OUTPUTS)
    assert "do not fit" in upload.problems[0]["message"]


def test_the_command_refuses_references_out_of_order_unless_they_are_trusted(tmp_path, capsys):
    parser = ArgumentParser()
    import_listings.add_arguments(parser)
    titles, references = save(tmp_path, "a.en", FILES["val.en"]), save(tmp_path, "a.de", SORTED)
    command = [str(titles.path), "--dry-run", "--ref", str(references.path)]
    with pytest.raises(Refusal, match="--trust-order"):
        import_listings.run(parser.parse_args(command))
    import_listings.run(parser.parse_args([*command, "--trust-order"]))
    assert "Many lines of a.de do not fit" in capsys.readouterr().out


def test_scores_in_doubt_can_be_confirmed_on_the_page_and_in_the_api(project, as_admin, api):
    titles = confirm(as_admin, upload_listings(as_admin, project, FILES))
    make.run(titles, "A", OUTPUTS)

    def form(**more):
        return {"file": files({"s.csv": as_csv([["id", "comet"], [1, 0.5], [2, 0.7]])})[0], **more}

    page, box = reverse("meta:upload", args=[titles.pk]), 'name="trust_order"'
    assert box not in as_admin.get(page).text
    assert box in as_admin.post(page, form(higher_is_better="higher")).text
    assert as_admin.post(page, form(higher_is_better="higher", trust_order="on")).status_code == 302
    url = reverse("api:score_uploads", args=[titles.pk])
    for trust_order, status in [(False, 400), (True, 201)]:
        sent = form(higher_is_better=True, trust_order=trust_order)
        assert api.post(url, sent, format="multipart").status_code == status
