"""Files as COMET and mt-metrics-eval write them, uploaded as scores."""

import json
import math

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from scoring.models import RunScores
from tests import make
from tests.paths import FAULTS

TITLES = ["Oak chair", "Wool scarf", "Table lamp"]
BOTH = {"Alpha": [0.81, 0.72, 0.93], "Beta": [0.5, 0.6, 0.7]}
COMET = "".join(
    f"out/{name.lower()}.de\tSegment {at}\tscore: {scores[at]:.4f}\n"
    for at in range(3)
    for name, scores in BOTH.items()
)
BLOCKS = "".join(f"{name}\t{score}\n" for name, scores in BOTH.items() for score in scores)


def comet_json(titles):
    return json.dumps(
        {
            f"{name}.txt": [
                {"src": src, "mt": "x", "COMET": score} for src, score in zip(titles, scores, strict=True)
            ]
            for name, scores in BOTH.items()
        },
        indent=4,
    )


@pytest.fixture
def runs(project):
    listing_set = make.listing_set(project, TITLES)
    return {name: make.run(listing_set, name, ["Stuhl", "Schal", "Lampe"]) for name in BOTH}


@pytest.fixture
def upload(api, runs):
    def send(name, content=None, /, **given):
        content = (FAULTS / name).read_bytes() if content is None else content
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        url = f"/api/v1/sets/{runs['Alpha'].listing_set_id}/scores/uploads/"
        return api.post(url, {"file": file, "higher_is_better": True, **given})

    return send


def stored(label):
    return {
        each.run.name: [None if math.isnan(score) else score for score in each.sentences.tolist()]
        for each in RunScores.objects.filter(label=label)
    }


def test_comets_printed_scores_go_to_the_chosen_system(upload, runs):
    assert upload("comet-score.txt", run=runs["Beta"].pk, name="Kiwi").status_code == 201
    assert stored("Kiwi") == {"Beta": [0.81, 0.72, 0.93]}


def test_mt_metrics_evals_blocks_go_to_their_systems(upload):
    assert upload("mtme.seg.score").status_code == 201
    assert stored("mtme") == {"Alpha": [0.81, 0.72, 0.93], "Beta": [0.5, None, 0.7]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.txt", f"Seed set to 1\nPredicting: 100%\n{COMET}out/alpha.de\tscore: 0.8200\n"),
        ("log.txt", COMET.replace("\n", "\r\n").encode("utf-16")),
        ("log.csv", COMET.replace("\t", ",")),
        ("log.txt", "".join(reversed(COMET.splitlines(keepends=True)))),
        ("out.json", comet_json(TITLES)),
        ("COMET.seg.score", BLOCKS.replace("\t", " ")),
        ("COMET.csv", BLOCKS.replace("\t", ";").replace(".", ",")),
        ("COMET.txt", BLOCKS.lower()),
    ],
    ids=[
        "with its log",
        "from PowerShell",
        "commas",
        "reversed",
        "to_json",
        "spaces",
        "semicolons",
        "renamed",
    ],
)
def test_several_systems_are_known_by_their_files_names(upload, name, content):
    assert upload(name, content).status_code == 201
    assert stored("COMET") == BOTH


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("log.txt", COMET.replace("Segment 1", "Segment 3"), "lacks segment 1"),
        ("log.txt", COMET * 2, "a second time"),
        ("log.txt", "alpha.txt\tscore: 0.8200\n", "only the systems' means"),
        ("out.json", comet_json(TITLES[::-1]), "segment 0 is “Table lamp”"),
        ("COMET.seg.score", BLOCKS.replace("Beta\t0.6\n", ""), "2 scores for Beta, but the set has 3"),
        ("COMET.sys.score", "Alpha\t0.8\nBeta\t0.6\nGamma\t0.1\n", "Upload COMET.seg.score"),
        ("log.txt", COMET.replace("alpha.de", "a/beta.de"), "no outputs of"),
    ],
    ids=lambda value: value[:20],
)
def test_scores_that_might_land_on_the_wrong_output_are_refused(upload, name, content, cause):
    response = upload(name, content)
    assert response.status_code == 400 and cause in str(response.json())
    assert not RunScores.objects.exists()
