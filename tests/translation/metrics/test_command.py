import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sacrebleu

from evalsite.cli import main
from tests.paths import ROOT
from tests.translation.metrics.oracle import table
from translation.metrics import kinds

# Model-written titles.
FILES = {
    "ref.txt": [
        "Rote Tasche aus Leder, neu",
        "Schachspiel aus Holz mit 32 Figuren",
        "Blaues Hemd in Größe XL",
    ],
    "smt.txt": ["rote Tasche aus Leder , neu", "Schachspiel aus Holz mit Figuren", "Blaues Hemd Größe XL"],
    "nmt.txt": ["Rote Ledertasche, neu", "Holzschachset mit 32 Figuren", "Hemd in Größe XL blau"],
}
BOTH = "--ref ref.txt --hyp smt.txt nmt.txt"


def write(name, lines, encoding="utf-8", end="\n"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes("".join(line + end for line in lines).encode(encoding))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in FILES.items():
        write(name, lines)


@pytest.fixture
def score(capsys):
    def run(arguments, *more):
        assert main(["score", *arguments.split(), *map(str, more), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_it_gives_sacrebleus_scores_under_the_promised_keys(score):
    result = score(f"{BOTH} --sentences --significance")
    assert list(result["systems"]) == ["smt.txt", "nmt.txt"]
    for name, theirs in (
        ("bleu", sacrebleu.BLEU()),
        ("chrf3", sacrebleu.CHRF(beta=3)),
        ("ter", sacrebleu.TER()),
    ):
        entry = result["systems"]["smt.txt"][name]
        assert entry["score"] == pytest.approx(
            theirs.corpus_score(FILES["smt.txt"], [FILES["ref.txt"]]).score
        )
        assert entry["signature"].startswith(f"{name}|nrefs:1|")
        assert len(entry["sentences"]) == 3
        assert entry["interval"]["low"] <= entry["score"] <= entry["interval"]["high"]
    assert [(test["metric"], test["a"], test["b"]) for test in result["comparisons"]] == [
        (name, "smt.txt", "nmt.txt") for name in ("bleu", "chrf3", "ter")
    ]


def test_it_takes_every_metric_and_their_options(score):
    names = [*(name for name, kind in kinds().items() if not kind.needs_source), "impact:stem"]
    result = score(f"{BOTH} --metrics {','.join(names)} --corpus ref.txt")
    assert list(result["systems"]["nmt.txt"]) == names
    assert result["systems"]["nmt.txt"]["nmg_wn"]["label"] == "NMG_WN"
    assert result["systems"]["nmt.txt"]["wn"]["score"] == pytest.approx(13 / 3)
    assert "taken to be de" in result["notes"][-1]


def test_the_papers_setting_and_tokenised_text_show_in_score_and_signature(score):
    plain, paper, tokenised = (
        score(f"{BOTH} --sentences {flag}")["systems"]["smt.txt"]["bleu"]
        for flag in ("", "--paper", "--tokenized")
    )
    assert tokenised["sentences"][0] < plain["sentences"][0] < paper["sentences"][0] == pytest.approx(100)
    assert "|case:lc|tok:13a|" in paper["signature"]
    assert "|case:mixed|tok:none|" in tokenised["signature"]


def test_the_same_file_twice_gets_p_1_and_namesakes_keep_their_folders(score):
    result = score("--ref ref.txt --hyp smt.txt smt.txt --significance")
    assert list(result["systems"]) == ["smt.txt", "smt.txt (2)"]
    assert [test["p"] for test in result["comparisons"]] == [1, 1, 1]
    write("new/smt.txt", FILES["nmt.txt"])
    assert list(score("--ref ref.txt --hyp smt.txt new/smt.txt")["systems"]) == [
        "smt.txt",
        str(Path("new/smt.txt")),
    ]


def test_a_system_with_several_runs_gets_their_mean_and_spread(score):
    systems = score(f"{BOTH} --system both smt.txt nmt.txt --metrics ter --significance")["systems"]
    smt, nmt, both = (entry["ter"] for entry in systems.values())
    assert both["runs"] == [smt["score"], nmt["score"]]
    assert both["score"] == pytest.approx((smt["score"] + nmt["score"]) / 2)
    assert both["s_opt"] == pytest.approx(abs(smt["score"] - nmt["score"]) / 2**0.5)


def test_missing_references_and_empty_outputs_are_handled_and_named(score):
    write("gaps.txt", [FILES["ref.txt"][0], "", FILES["ref.txt"][2]])
    write("mute.txt", [FILES["ref.txt"][0], "Schach", ""])
    result = score("--ref gaps.txt --hyp mute.txt --metrics ter --sentences")
    ter = result["systems"]["mute.txt"]["ter"]
    assert (ter["score"], ter["sentences"], ter["listings"]) == (50, [0, None, 100], 2)
    assert "1 text, first on line 2" in result["notes"][0]
    assert "mute.txt has 1 empty output, first on line 3" in result["notes"][1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_scores_like_a_clean_one(score, encoding):
    clean = score(BOTH)
    write("ref.txt", FILES["ref.txt"], encoding, "\r\n")
    assert score(BOTH) == clean


@pytest.mark.parametrize("name", ["ref.txt", "nmt.txt"])
def test_blank_lines_past_the_last_listing_change_nothing(score, name):
    clean = score(BOTH)
    write(name, [*FILES[name], "", "  "])
    assert score(BOTH) == clean


def test_chinese_without_its_language_and_separate_accents_get_a_note(score):
    write("zh.txt", ["全新红色连衣裙", "木制国际象棋", "蓝色衬衫"])
    assert "--language zh" in score("--ref zh.txt --hyp zh.txt")["notes"][0]
    [note] = score("--ref zh.txt --hyp zh.txt --language zh")["notes"]
    assert "sacreBLEU's default TER splits only at spaces" in note
    write("nmt.txt", [line.replace("ö", "o\u0308") for line in FILES["nmt.txt"]])
    assert "NFC: nmt.txt." in score(BOTH)["notes"][0]


def test_it_reads_function_words_and_lists_invented_words(score):
    write("words.txt", ["aus ", "", "Mit"])
    write("training.txt", ["Ledertasche blau"])
    result = score(f"{BOTH} --metrics meteor --function-words words.txt --invented-words training.txt")
    assert "|function:custom-" in result["systems"]["smt.txt"]["meteor"]["signature"]
    assert result["invented_words"] == {
        "smt.txt": [],
        "nmt.txt": [{"word": "Holzschachset", "count": 1, "lines": [2]}],
    }


def test_without_json_it_prints_tables_and_signatures(capsys):
    arguments = "score --ref ref.txt --hyp ref.txt nmt.txt --metrics ter --significance --sentences"
    assert main([*arguments.split(), "--invented-words", "smt.txt"]) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"3 nmt.txt 40.0", "System TER (lower is better)", "ref.txt 0.0 [0.0, 0.0]"} <= set(rows)
    assert any(row.startswith("TER ref.txt nmt.txt -50.0 0.2") for row in rows)
    assert "nmt.txt has 3 invented words: Ledertasche (1), Holzschachset (1), blau (1)." in rows
    assert rows[-1] == "ter|nrefs:1|case:lc|tok:none|search:sacrebleu|version:1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--ref ref.txt --hyp short.txt", "short.txt has 1 line but ref.txt has 3."),
        ("--ref ref.txt short.txt --hyp smt.txt", "short.txt has 1 line but ref.txt has 3."),
        ("--ref short.txt --hyp smt.txt", "short.txt has 1 line but smt.txt has 3."),
        ("--ref blank.txt --hyp smt.txt", "blank.txt holds no reference"),
        ("--ref ref.txt --hyp absent.txt", "absent.txt"),
        ("--ref ref.txt", "--hyp"),
        ("--ref ref.txt --system smt.txt", "--system smt.txt has no file"),
        ("--ref ref.txt --hyp long.txt --metrics meteor", "long.txt. The output of text 3 is longer"),
        (f"{BOTH} --metrics bleu,bleurt", "no metric called 'bleurt'"),
        (f"{BOTH} --metrics ,", "--metrics is empty"),
        (f"{BOTH} --language German", "'German' is not a language tag"),
        (f"{BOTH} --corpus blank.txt", "blank.txt is empty"),
        (
            f"{BOTH} --metrics meteor --language en --wordnet nowhere",
            "evalsite: nowhere has no file index.noun",
        ),
    ],
)
def test_bad_input_is_refused_by_name(capsys, arguments, message):
    write("short.txt", ["Tasche"])
    write("blank.txt", ["", " ", ""])
    write("long.txt", ["", "", "neu " * 3000])
    assert main(["score", *arguments.split(), "--json"]) == 1
    printed = capsys.readouterr()
    assert message in printed.err
    assert not printed.out


def test_it_starts_without_django(tmp_path):
    script = (
        "import sys; from evalsite.cli import main; main(sys.argv[1:]); sys.exit('django' in sys.modules)"
    )
    arguments = [
        "score",
        "--ref",
        tmp_path / "ref.txt",
        "--hyp",
        tmp_path / "ref.txt",
        "--metrics",
        "wer",
        "--json",
    ]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=ROOT, capture_output=True, check=True
    )
    assert json.loads(done.stdout)["systems"]["ref.txt"]["wer"]["score"] == 0


def test_it_gives_wmt22s_published_scores_against_two_references(score, data):
    folder = data / "metrics" / "wmt22"
    result = score(
        "--metrics bleu,chrf --hyp", folder / "en-de.hyp.PROMT.txt", "--ref", *folder.glob("en-de.ref.*")
    )
    published = {
        row["metric"]: row["score"]
        for row in table(folder / "published_scores.tsv")
        if row["system"] == "PROMT"
    }
    for name, entry in result["systems"]["en-de.hyp.PROMT.txt"].items():
        assert entry["score"] == pytest.approx(float(published[f"{name}-all"]), abs=1e-8)


def test_it_prints_the_keys_and_the_signature_that_the_manual_shows(score):
    manual = (ROOT / "docs" / "metrics.md").read_text("utf-8")
    result = score(f"{BOTH} --metrics bleu --significance --sentences --invented-words ref.txt")
    own = result["systems"]["smt.txt"]["bleu"]
    assert f"\n{own['signature']}\n" in manual
    printed = {
        *result,
        *own,
        *own["interval"],
        *result["comparisons"][0],
        *result["invented_words"]["nmt.txt"][0],
    }
    assert printed == set(re.findall(r'"(\w+)"', re.search(r'(?s)\n{"systems".*?```', manual)[0]))
