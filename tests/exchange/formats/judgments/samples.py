"""One small, simulated study, written in every format: A is better than B, and B than C."""

import csv
import io
import json

from exchange.formats.files import InputFile
from exchange.formats.judgments import read_judgments
from exchange.formats.judgments.choices import JudgmentChoices

SYSTEMS = ("A", "Bé", "C")
# Annotator, listing, and each system's rank. The last ranking has a tie.
RANKINGS = [
    ("ann", "1", (1, 2, 3)),
    ("ann", "2", (1, 3, 2)),
    ("bob", "1", (1, 2, 3)),
    ("bob", "2", (1, 2, 3)),
    ("bob", "3", (1, 1, 3)),
]
RANKS = [
    (who, listing, system, rank)
    for who, listing, ranks in RANKINGS
    for system, rank in zip(SYSTEMS, ranks, strict=True)
]
EXPORT_ROW = {
    **{"campaign": "Spring", "task": "1", "protocol": "adequacy", "criterion": "adequacy", "kind": "score"},
    **{"best": "low", "minimum": 1, "maximum": 4, "annotator": "ann", "group": None, "listing": "1"},
    **{"document": None, "screen": None, "candidate": None, "position": 0, "system": "A", "value": 1},
    **{"status": "counted", "seconds": 2.5, "answered_at": "2026-01-05T10:00:00Z", "simulated": False},
    **{"planned_listings": None, "source": "red shoe", "translation": "roter Schuh", "comment": None},
    "details": None,
}


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def export_rows(**changes):
    return [
        EXPORT_ROW
        | {"annotator": who, "listing": listing, "system": system, "value": rank, "screen": n}
        | changes
        for n, (who, listing, system, rank) in enumerate(RANKS)
    ]


def export(rows):
    return as_csv([EXPORT_ROW, *(row.values() for row in rows)])


def pearmut_entry(user, number, scores, **item):
    return {
        "user_id": user,
        "item_i": number,
        "item": [{"src": f"title {number}", "tgt": {system: f"Titel {system}" for system in scores}, **item}],
        "annotation": [{system: {"score": score, "error_spans": []} for system, score in scores.items()}],
    }


def _wmt():
    rows = [
        ("eng", "deu", listing, listing, who, SYSTEMS[a], ranks[a], SYSTEMS[b], ranks[b], number)
        for number, (who, listing, ranks) in enumerate(RANKINGS)
        for a, b in ((0, 1), (0, 2), (1, 2))
    ]
    header = (
        "srclang trglang srcIndex segmentId judgeID system1Id system1rank system2Id system2rank rankingID"
    )
    return as_csv([header.split(), *rows])


def _xml():
    items = (
        f'<ranking-item src-id="{listing}" user="{who}" duration="00:01:02.5">'
        + "".join(f'<translation rank="{p}" system="{s}"/>' for s, p in zip(SYSTEMS, ranks, strict=True))
        + "</ranking-item>\n"
        for who, listing, ranks in RANKINGS
    )
    return f"<appraise-results>\n<ranking-result>\n{''.join(items)}</ranking-result>\n</appraise-results>\n"


def _mqm():
    rows = [
        (system, "doc", listing, listing, who, '13" case', "<v>Fall</v> 13", "Accuracy/Omission", "Minor")
        for who, listing, system, rank in RANKS
        for _ in range(rank)
    ]
    header = ("system", "doc", "doc_id", "seg_id", "rater", "source", "target", "category", "severity")
    return "".join("\t".join(row) + "\n" for row in [header, *rows])


def _pearmut():
    entries = [
        pearmut_entry(who, int(n), {s: 100 - 20 * p for s, p in zip(SYSTEMS, ranks, strict=True)}, item_id=n)
        for who, n, ranks in RANKINGS
    ]
    return json.dumps({"campaign": entries}, ensure_ascii=False)


def wmt_segment(doc_id, scores, **more):
    return {"scores": scores, "src_text": "red shoe", "tgt_text": {}, "doc_id": doc_id, **more}


def _wmt_segments():
    segments = {}
    for who, listing, system, rank in RANKS:
        annotation = {"score": 100 - 20 * rank, "annotator": who, "errors": [], "times": [1, 3]}
        segments.setdefault(listing, {}).setdefault(system, []).append(annotation)
    return "".join(json.dumps(wmt_segment(*item), ensure_ascii=False) + "\n" for item in segments.items())


def _winners():
    rows = [
        (who, listing, SYSTEMS[a], SYSTEMS[b], "tie" if p[a] == p[b] else SYSTEMS[a if p[a] < p[b] else b])
        for who, listing, p in RANKINGS
        for a, b in ((0, 1), (0, 2), (1, 2))
    ]
    return as_csv([("rater", "item", "system A", "system B", "winner"), *rows])


SAMPLES = {
    "table": as_csv([("rater", "item", "system", "score"), *((*row[:3], 5.5 - row[3]) for row in RANKS)]),
    "wmt-ranking": _wmt(),
    "appraise-xml": _xml(),
    "appraise-scores": as_csv(
        (who, system, listing, "TGT", "eng", "deu", 100 - 20 * rank, 1700000000 + n, 1700000001.5 + n)
        for n, (who, listing, system, rank) in enumerate(RANKS)
    ),
    "mqm": _mqm(),
    "pearmut": _pearmut(),
    "wmt-jsonl": _wmt_segments(),
    "winners": _winners(),
    "evalsite": export(export_rows()),
}


def read_with(path, name=None, texts=None, **choices):
    file = InputFile(path, name or path.name)
    return read_judgments(file, JudgmentChoices(**choices), texts and InputFile.at(texts))
