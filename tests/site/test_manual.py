import json
import os
import re
import subprocess
import sys
import textwrap
import time

import pandas as pd
import pytest

from accounts.credentials import create_token
from evalsite.cli import main
from tests.jobs import run_queued
from tests.paths import ROOT
from translation.engines.folder import unpack

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# For each page, something that its example prints or works out.
EXAMPLES = {"meta-evaluation.md": "Use ter", "metrics.md": "low=", "pbsmt.md": "→", "statistics.md": "NMT"}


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


def test_every_python_example_is_run_by_a_test():
    """That of api.md is run below, and those of protocols.md and releases.md by their apps' tests."""
    counts = {page.name: page.read_text("utf-8").count("```python") for page in PAGES}
    assert {name: n for name, n in counts.items() if n} == dict.fromkeys(
        ["api.md", "protocols.md", "releases.md", *EXAMPLES], 1
    )


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_python_example_runs_as_written(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    scores = {"PBSMT": [4, 2, 3, 3] * 3, "NMT": [5, 1, 4, 4] * 3}
    wide = pd.DataFrame(scores).rename_axis("listing")
    (100 - 20 * wide).to_csv("ter.csv")
    long = wide.reset_index().melt("listing", var_name="system", value_name="score")
    pd.concat([long.assign(annotator=name) for name in "AB"]).to_csv("ratings.csv", index=False)
    unpack(ROOT / "tests/production/released/1.0.0/pbsmt.zip", tmp_path / "my-model")
    names = {}
    exec(block(page, "python"), names)
    assert EXAMPLES[page] in capsys.readouterr().out + repr(names.get("interval"))


def test_the_architecture_names_only_files_that_exist():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    paths = re.findall(r"`([a-z_]+/[\w/.]*)`", text)
    assert len(paths) > 30
    for row in re.findall(r"^\|.*\|.*`\w+/.*", text, re.MULTILINE):
        folder = ""  # a file without one lies beside the one before it
        for path in re.findall(r"`([\w/]+(?:/|\.py|\.html|\.js|\.css))`", row):
            folder = path.rpartition("/")[0] or folder
            paths.append(f"{folder}/{path.rpartition('/')[2]}")
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_leads_sample_is_a_catalogue_of_two_systems(tmp_path, capsys):
    (path := tmp_path / "shop.csv").write_text(block("guide-lead.md", "csv"), "utf-8")
    assert main(["import_listings", str(path), "--parts", "all", "--dry-run", "--json"]) == 0
    read = json.loads(capsys.readouterr().out)
    assert [(one["target_language"], one["systems"], len(one["listings"])) for one in read["sets"]] == [
        (language, ["Production", "Candidate"], 4) for language in ("de", "fr")
    ]
    assert read["problems"] == []
    shown = json.loads(block("importing.md", "json"))
    assert (read.keys(), read["listings"][0].keys()) == (shown.keys(), shown["listings"][0].keys())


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
    assert [str(entry.run) for entry in campaign.campaign_runs.all()] == ["Our engine", "Vendor"]
    assert [annotator.path in printed for annotator in campaign.annotators.all()] == [True] * 3
