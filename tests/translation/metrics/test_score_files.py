"""`evalsite score` reads the files that the site reads, or refuses them. The texts are model-written."""

import json
import os
import threading

import pytest

from evalsite.cli import main
from tests.exchange.formats.samples import as_csv, as_json_lines, as_xlsx, save
from tests.paths import FAULTS

PLAIN = FAULTS / "score-plain.de"
GERMAN = PLAIN.read_text().splitlines()
TITLES = ["Solid oak chair with backrest", "Red scarf of pure wool", "Lamp with a fabric shade"]
POOR = ["Stuhl von Eiche", "Rot Schal Wolle", "Lampe und Schirm"]
IDS = ["a", "b", "c"]
PERFECT = [100, 100, 0]


@pytest.fixture
def score(capsys):
    def run(references, outputs):
        assert main(["score", "--ref", str(references), "--hyp", str(outputs), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        scores = {
            name: [round(m["score"], 6) for m in own.values()] for name, own in found["systems"].items()
        }
        return scores, " ".join(found["notes"])

    return run


def table(header, *columns):
    return [header, *map(list, zip(*columns, strict=True))]


def xliff(ids, titles, targets):
    units = map(
        '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>'.format, ids, titles, targets
    )
    return f"<xliff><file>{''.join(units)}</file></xliff>"


def test_json_is_not_scored_as_text(score):
    assert score(PLAIN, FAULTS / "score-outputs.jsonl")[0] == {"score-outputs.jsonl": PERFECT}


def test_references_may_be_separated_by_tabs(score):
    scores, notes = score(FAULTS / "score-two-refs.tsv", PLAIN)
    assert (scores, "“column 1” and “column 2”" in notes) == ({"score-plain.de": PERFECT}, True)


def test_a_bleu_of_zero_for_want_of_four_words_says_so(score):
    short = FAULTS / "score-short-titles.de"
    scores, notes = score(short, short)
    assert (scores, "no output has 4 words" in notes) == ({short.name: [0, 100, 0]}, True)
    assert "4 words" not in score(PLAIN, PLAIN)[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", as_json_lines(table(["id", "translation"], IDS, GERMAN))),
        ("t.json", json.dumps([{"text": text} for text in GERMAN])),
        ("t.csv", as_csv(table(["ID", "Title", "Übersetzung"], IDS, TITLES, GERMAN), delimiter=";")),
        ("t.csv", as_csv([[text] for text in GERMAN], quoting=1)),
        ("t.txt", as_csv(table(["Translation"], GERMAN)).encode("utf-16")),
        ("t.de", "".join(f"{n}\t{text}\n" for n, text in enumerate(GERMAN))),
        ("t.tsv", as_csv(enumerate(GERMAN), delimiter="\t", quoting=1)),
        ("t.xlsx", as_xlsx(S=table(["id", "Deutsch"], IDS, GERMAN))),
        ("t.xlf", xliff(IDS, TITLES, GERMAN)),
    ],
    ids=lambda each: each if len(each) < 8 else "",
)
def test_any_file_scores_as_its_texts_do(score, tmp_path, name, content):
    path = save(tmp_path, name, content).path
    assert score(PLAIN, path)[0] == {name: PERFECT}
    assert score(path, PLAIN)[0] == {PLAIN.name: PERFECT}


def test_one_table_gives_the_references_and_every_system(score, tmp_path):
    rows = table(["source", "reference", "output: Good", "output: Poor"], TITLES, GERMAN, GERMAN, POOR)
    path, poor = save(tmp_path, "t.csv", as_csv(rows)).path, save(tmp_path, "p", "\n".join(POOR)).path
    assert score(path, path)[0] == {"t.csv: Good": PERFECT, "t.csv: Poor": score(PLAIN, poor)[0]["p"]}


def test_files_in_different_orders_are_matched_by_id_or_title(score, tmp_path):
    references = save(tmp_path, "r.xlf", xliff(IDS, TITLES, GERMAN)).path
    for rows in (
        table(["id", "mt"], IDS[::-1], GERMAN[::-1]),
        table(["src", "mt"], TITLES[::-1], GERMAN[::-1]),
    ):
        assert score(references, save(tmp_path, "t.csv", as_csv(rows)).path)[0] == {"t.csv": PERFECT}


def test_an_empty_output_in_json_keeps_its_place(score, tmp_path):
    texts = [GERMAN[0], "", GERMAN[2]]
    lines, objects = (
        save(tmp_path, "a/t", "\n".join(texts)),
        save(tmp_path, "b/t", as_json_lines(table(["mt"], texts))),
    )
    assert score(PLAIN, objects.path)[0] == score(PLAIN, lines.path)[0]


def test_a_pipe_is_read(score, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[PLAIN.read_bytes()], daemon=True).start()
    assert score(PLAIN, pipe)[0] == {"pipe": PERFECT}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.de", json.dumps(GERMAN, indent=0), "is not a JSON object"),
        ("t.de", '{"mt": "Stuhl"}\n{"mt": \n{"mt": "Lampe"}\n', "line 2 is not valid JSON"),
        ("t.de", as_json_lines(table(["a", "b"], TITLES, GERMAN)), "needs a column named “output”"),
        ("t.de", as_csv(table([], TITLES, GERMAN)[1:], delimiter="\t"), "a tab in every line"),
        ("t.csv", "Stuhl, Eiche\nSchal, rot\nLampe, Stoff\n", "no known header"),
        ("t.csv", as_csv(table(["id", "mt"], "312", GERMAN)), "ids of t.csv are out of order"),
        ("t.sgm", '<doc docid="a"><seg id="1">Stuhl</seg></doc>', "starts with <doc>"),
    ],
    ids=lambda each: each[:12],
)
def test_what_is_in_doubt_is_refused(capsys, tmp_path, name, content, message):
    assert main(["score", "--ref", str(PLAIN), "--hyp", str(save(tmp_path, name, content).path)]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("titles", [False, True])
def test_shuffled_line_numbers_are_never_passed_over(score, capsys, tmp_path, titles):
    def saved(name, header, *columns):
        extra = [TITLES[at - 1] for at in columns[-1]]
        rows = table([*header, "title"], *columns, extra) if titles else table(header, *columns)
        return save(tmp_path, name, as_csv(rows)).path

    order = [3, 1, 2]
    texts = [GERMAN[at - 1] for at in order]
    shuffled = saved("a.csv", ["Translation", "Listing No."], texts, order)
    references = save(tmp_path, "r.csv", as_csv(table(["id", "reference"], [1, 2, 3], GERMAN))).path
    assert score(references, shuffled)[0] == {"a.csv": PERFECT}
    renumbered = saved("b.csv", ["No", "Translation", "Your ID"], [1, 2, 3], texts, order)
    for outputs, cause in [(shuffled, "out of order"), (renumbered, "numbers its rows in two ways")]:
        assert main(["score", "--ref", str(PLAIN), "--hyp", str(outputs)]) != 0
        assert cause in capsys.readouterr().err
