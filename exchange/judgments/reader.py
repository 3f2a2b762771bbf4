"""Reading an upload with its choices. The preview and the import both do it this way."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from core.errors import Refusal
from core.text import UNSTORABLE
from exchange.formats import limits
from exchange.formats.files import Problem
from exchange.formats.judgments import Unsettled, read_judgments
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.listings.languages import CODES, normalised
from exchange.judgments.choices import choices_of
from exchange.judgments.files import file_name, file_of
from exchange.models import Upload
from exchange.upload_files import local_path
from scoring.run_scores import LARGEST_SCORE

LONGEST = {"criterion": 100, "system": 200, "annotator": 200, "group": 200, "listing": 300}

_ERROR_RATE = re.compile(r"(?<![a-z])(h?ter|wer|cer)(?![a-z])", re.IGNORECASE)


def read_upload(upload: Upload) -> JudgmentFile:
    """As it will be stored: its `fields` are those of listings, and its languages are codes."""
    choices, file, texts = choices_of(upload), file_of(upload), file_of(upload, texts=True)
    if file is None:
        raise Refusal("The file of judgments is no longer stored. Upload it again.")
    with tempfile.TemporaryDirectory() as folder:
        texts_name = file_name(upload, texts=True)
        found = read_judgments(
            local_path(file, Path(folder)),
            name=file.name,
            format=choices.format or None,
            texts=local_path(texts, Path(folder), texts_name) if texts else None,
            texts_name=texts_name,
            lower_is_better=choices.lower_is_better,
            directions=choices.directions,
            roles=choices.roles,
            weights=choices.weights,
            missing_rows=choices.missing_rows,
            score_columns=choices.score_columns,
            encoding=choices.encoding or None,
            sheet=choices.sheet or None,
        )
    try:
        _check(found, file.name)
    except Refusal as refusal:
        raise Unsettled(str(refusal), found.columns, found.weights) from None
    rows, problems = found.observations, list(found.problems)
    varying = [name for name in found.fields if (rows.groupby("listing")[name].nunique() > 1).any()]
    if varying:
        names = ", ".join(f"“{name}”" for name in varying)
        problems.append(Problem(None, f"Not kept for slicing, as they vary within a listing: {names}."))
    if "group" in rows and (rows.groupby("annotator")["group"].nunique() > 1).any():
        problems.append(Problem(None, "Some annotators are in several groups. Each keeps the first."))
    return replace(
        found,
        fields=tuple(name for name in found.fields if name not in varying),
        problems=tuple(problems),
        source_language=_language(choices.source_language or found.source_language),
        target_language=_language(choices.target_language or found.target_language),
    )


def metric_directions(upload: Upload, found: JudgmentFile) -> dict[str, bool]:
    """For each column of metric scores, whether lower is better."""
    choices, lower = choices_of(upload), {}
    for name in found.metrics.columns[2:]:
        if name in choices.directions:
            lower[name] = choices.directions[name] == "lower"
        elif choices.lower_is_better is not None:
            lower[name] = name in choices.lower_is_better
        else:
            lower[name] = bool(_ERROR_RATE.search(name))
    return lower


def _language(text: str) -> str:
    return CODES.get(text.strip().lower()) or normalised(text)[:35]


def _check(found: JudgmentFile, file: str) -> None:
    """Refuse what the database cannot hold."""
    rows = found.observations
    if (rows["value"].abs() > LARGEST_SCORE).any():
        raise Refusal(f"{file} has a score of {max(rows['value'], key=abs):g}. Correct it.")
    named = [(column, rows[column]) for column in (*LONGEST, "document", *found.fields) if column in rows]
    texts = [("source", found.listings["source"]), ("reference", found.listings["reference"])]
    for column, cells in (*named, *texts, ("translation", found.outputs["translation"])):
        longest = LONGEST.get(column, limits.TEXT_CHARACTERS)
        for text in map(str, cells.unique()):
            if len(text) > longest:
                raise Refusal(
                    f"{file}: the {column} “{text[:40]}…” has over {longest:,} characters. Shorten it."
                )
            if UNSTORABLE.search(text):
                raise Refusal(
                    f"{file}: the {column} {text[:40]!a} holds a character that is not text. Remove it."
                )
