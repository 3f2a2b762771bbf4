import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from analytics.stats.release import rule
from analytics.stats.release.standard import Evidence, Standard
from analytics.stats.release.tango import tango_p
from analytics.stats.variance import Significance, Uncertainty
from evalsite.cli import main
from exchange.formats.judgments import read_judgments


@pytest.mark.parametrize(
    ("n", "new", "mended", "tolerance"),
    [(1020, 5, 5, 0.01), (300, 0, 0, 0.01), (600, 9, 1, 0.02), (52, 6, 0, 0.05), (2000, 2, 30, 0.005)],
)
def test_tangos_test_matches_a_likelihood_that_is_maximised_by_search(n, new, mended, tolerance):
    def loss(share):
        chances = [share + tolerance, share, 1 - 2 * share - tolerance]
        return -stats.multinomial.logpmf([new, mended, n - new - mended], n, chances)

    share = optimize.minimize_scalar(loss, bounds=(0, 0.4), options={"xatol": 1e-12}).x
    variance = n * (2 * share + tolerance - tolerance**2)
    expected = stats.norm.cdf((new - mended + 0.5 - n * tolerance) / variance**0.5)
    assert tango_p(n, new, mended, tolerance) == pytest.approx(expected, rel=1e-4)


def judgments(leads, listings=240, annotators=3, own_ids=False):
    """Simulated. `leads` has each candidate's true lead in each language."""
    rng, rows = np.random.default_rng(23), []
    for tag in next(iter(leads.values())):
        for n in range(listings):
            usual = rng.normal(70, 8)
            for system, lead in {"Production": 0, **{name: own[tag] for name, own in leads.items()}}.items():
                listing, score = f"{tag}{n}" if own_ids else n, round(usual + lead + rng.normal(0, 4))
                rows.append((tag, f"{tag}{n % annotators}", listing, system, min(score, 100)))
    return pd.DataFrame(rows, columns=["language", "annotator", "listing", "system", "score"])


@pytest.fixture
def decide(tmp_path, capsys):
    def run(frame, *flags):
        frame.to_csv(path := tmp_path / "release.csv", index=False)
        code = main(["decide", str(path), "--baseline", "Production", "--margin", "2.5", "--json", *flags])
        out, error = capsys.readouterr()
        return code, json.loads(out)["candidates"] if out else error

    return run


def outcomes(candidate):
    return {tag: own["decision"] for tag, own in candidate["languages"].items()}


@pytest.mark.parametrize("own_ids", [False, True])
def test_each_language_is_decided_by_itself_and_the_worst_decides_the_candidate(decide, own_ids):
    frame = judgments({"New": {"de": 0.5, "fr": -2.2, "it": -6}}, own_ids=own_ids)
    code, found = decide(frame)
    assert (code, found["New"]["decision"]) == (3, "blocked")
    assert outcomes(found["New"]) == {"de": "ship", "fr": "blocked", "it": "blocked"}
    means = frame.pivot_table("score", "language", "system")
    assert [own["difference"] for own in found["New"]["languages"].values()] == pytest.approx(
        list(means["New"] - means["Production"])
    )
    assert decide(frame[frame["language"] == "de"])[0] == 0
    assert outcomes(decide(frame, "--lower-is-better", "--margin", "4")[1]["New"])["it"] == "ship"


def test_for_these_annotators_the_bound_is_the_paired_t_tests(decide):
    frame = judgments({"New": {"de": 0}}, 40, annotators=1)
    code, found = decide(frame, "--margin", "9")
    assert code == 4 and "One annotator" in found["New"]["languages"]["de"]["why"]
    code, found = decide(frame, "--margin", "9", "--these-annotators")
    scores = frame.pivot(index="listing", columns="system", values="score")
    bound = stats.ttest_rel(scores["New"], scores["Production"], alternative="greater").confidence_interval()
    assert code == 0 and found["New"]["languages"]["de"]["low"] == pytest.approx(bound.low, rel=0.01)


@pytest.mark.parametrize("words", [(1, 0), ("yes", "")])
def test_a_candidate_that_is_better_on_average_but_changes_sizes_is_blocked(decide, words):
    frame = judgments({"New": {"de": 5, "fr": 5}})
    wrong = (frame["system"] == "New") & (frame["language"] == "fr") & (frame["listing"] % 20 == 0)
    code, found = decide(frame.assign(critical=wrong.map(dict(zip((True, False), words, strict=True)))))
    assert code == 3 and outcomes(found["New"]) == {"de": "not_shown", "fr": "blocked"}
    assert found["New"]["languages"]["fr"]["new_critical"] == 12
    assert decide(frame.assign(critical=words[1]))[0] == 0
    assert decide(frame[frame["listing"] < 60].assign(critical=0))[0] == 4


def test_a_language_in_which_a_candidate_was_not_judged_does_not_ship(decide):
    frame = judgments({"New": {"de": 3, "fr": 3}, "Other": {"de": -9, "fr": 0}})
    code, found = decide(frame[(frame["system"] != "New") | (frame["language"] == "de")])
    assert code == 4 and outcomes(found["New"]) == {"de": "ship", "fr": "not_shown"}


def test_scores_that_never_differ_ship_only_on_enough_listings(decide):
    assert [decide(judgments({"New": {"de": 0}}, n).assign(score=90))[0] for n in (20, 240)] == [4, 0]


def test_a_wrong_baseline_is_refused_by_name(decide):
    code, message = decide(judgments({"New": {"de": 0}}, 5), "--baseline", "Prod")
    assert code == 1 and "It has: New, Production" in message


def test_mqm_can_be_chosen_in_a_file_of_several_languages(tmp_path):
    span = json.dumps([{"start_i": 0, "end_i": 3, "severity": "major", "error_type": "Accuracy"}])
    rows = [
        ["anna", "A", n, "TGT", "eng", language, 80, "doc", False, span, 1, 2]
        for n, language in enumerate(["deu", "fra"])
    ]
    pd.DataFrame(rows).to_csv(path := tmp_path / "scores.csv", index=False, header=False)
    assert set(read_judgments(path).observations["criterion_in_any_language"]) == {"score", "mqm"}


def test_listings_that_did_not_change_do_not_dilute_a_loss(decide):
    frame = judgments({"New": {"de": -6}}, 300)
    old = frame[frame["system"] == "Production"].set_index("listing")["score"]
    same = frame["listing"] >= 30
    frame["score"] = frame["score"].mask(same, frame["listing"].map(old))
    frame["translation"] = ("Stuhl " + frame["system"]).mask(same, "Tisch")
    german = decide(frame)[1]["New"]["languages"]["de"]
    assert german["listings"] == 30 and german["difference"] < -4


def test_where_languages_ship_separately_the_bound_agrees_with_holms_test():
    rng, margin = np.random.default_rng(2), 2.0
    spread = Uncertainty(general=Significance(1.0, 12), effective_annotators=3)
    for leads in -np.sort(rng.uniform(-1.5, 0.5, (40, 4))):
        evidence = {str(at): Evidence(lead, spread, 100) for at, lead in enumerate(leads)}
        found = rule.decide({"New": evidence}, Standard(margin, None, together=False))[
            "New"
        ].languages.values()
        passed = np.logical_and.accumulate(stats.t.sf(leads + margin, 12) * [4, 3, 2, 1] < 0.05)
        assert (
            [one.decision == "ship" for one in found] == [one.low > -margin for one in found] == list(passed)
        )


def test_the_worst_rise_in_critical_errors_is_printed(tmp_path, capsys):
    judgments({"New": {"de": 5}}, 16).assign(critical=0).to_csv(path := tmp_path / "small.csv", index=False)
    assert main(["decide", str(path), "--baseline", "Production", "--margin", "2.5"]) == 4
    assert "Critical errors at worst rise by 19.4 in 100." in capsys.readouterr().out
