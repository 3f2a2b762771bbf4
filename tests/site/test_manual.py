import os
import re
import subprocess
import sys
import textwrap
import time

import pytest

from accounts.credentials import create_token
from tests.paths import ROOT
from worker.embedded import run_queued

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def block(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return textwrap.dedent(re.search(rf"```{language}\n(.*?) *```", text, re.DOTALL)[1])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_and_the_readme_lists_every_page(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_study_by_script_runs_as_written(admin, project, live_server, tmp_path):
    (tmp_path / "titles.csv").write_text(block("first-study.md", "csv"), "utf-8")
    access = {"EVALSITE_URL": live_server.url, "EVALSITE_TOKEN": create_token(admin, "manual")}
    command = [sys.executable, "-c", block("api.md", "python")]
    with subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | access, stdout=subprocess.PIPE, text=True
    ) as script:
        while script.poll() is None:
            run_queued()
            time.sleep(0.1)
        printed = script.stdout.read()
    assert script.returncode == 0
    campaign = project.campaigns.get()
    assert [str(pin.run) for pin in campaign.pins.all()] == ["Our engine", "Vendor"]
    assert [annotator.path in printed for annotator in campaign.annotators.all()] == [True] * 3
