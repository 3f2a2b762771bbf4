"""Reading an upload with its choices. The preview and the import both do it this way."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from core.errors import Refusal
from core.text import UNSTORABLE
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem
from exchange.formats.judgments import Unsettled, read_judgments
from exchange.formats.judgments.base import JudgmentFile
from exchange.formats.listings.languages import tag_of
from exchange.judgments.choices import choices_of
from exchange.judgments.files import file_name, file_of
from exchange.models import Upload
from exchange.upload_files import local_path
from scoring.run_scores import LARGEST_SCORE

LONGEST = {"criterion": 100, "system": 200, "annotator": 200, "group": 200, "listing": 300}

_ERROR_RATE = re.compile(r"(?<![a-z])(h?ter|wer|cer)(?![a-z])", re.IGNORECASE)


def read_upload(upload: Upload) -> JudgmentFile:
    """The file as it will be stored: without fields that vary within a listing, and with language codes."""
    choices, file, texts = choices_of(upload), file_of(upload), file_of(upload, texts=True)
    if file is None:
        raise Refusal("The file of judgments is no longer stored. Upload it again.")
    with tempfile.TemporaryDirectory() as folder:
        judgments = InputFile(local_path(file, Path(folder)), file.name)
        name = file_name(upload, texts=True)
        beside = InputFile(local_path(texts, Path(folder), name), name) if texts else None
        found = read_judgments(judgments, choices, beside)
    if reason := next(_unstorable(found, file.name), None):
        raise Unsettled(reason, found.columns, found.weights)
    rows, problems = found.observations, found.problems
    varying = [name for name in found.fields if (rows.groupby("listing")[name].nunique() > 1).any()]
    if varying:
        names = ", ".join(f"“{name}”" for name in varying)
        problems.append(Problem(None, f"Not kept for slicing, as they vary for one text: {names}."))
    if "group" in rows and (rows.groupby("annotator")["group"].nunique() > 1).any():
        problems.append(Problem(None, "Some annotators are in several groups. Each keeps the first."))
    found.fields = [name for name in found.fields if name not in varying]
    found.source_language = tag_of(found.source_language)
    found.target_language = tag_of(found.target_language)
    return found


def metric_directions(upload: Upload, found: JudgmentFile) -> dict[str, bool]:
    """For each column of metric scores, whether lower is better."""
    choices, lower = choices_of(upload), {}
    for name in found.metrics.columns[2:]:
        if name in choices.directions:
            lower[name] = choices.directions[name] == "lower"
        elif isinstance(choices.lower_is_better, list):
            lower[name] = name in choices.lower_is_better
        else:
            lower[name] = bool(_ERROR_RATE.search(name))
    return lower


def _unstorable(found: JudgmentFile, file: str) -> Iterator[str]:
    """A sentence for each thing that the database cannot hold."""
    rows = found.observations
    if (rows["value"].abs() > LARGEST_SCORE).any():
        yield f"{file} has a score of {max(rows['value'], key=abs):g}. Correct it."
    named = [(column, rows[column]) for column in (*LONGEST, "document", *found.fields) if column in rows]
    texts = [("source", found.listings["source"]), ("reference", found.listings["reference"])]
    for column, cells in (*named, *texts, ("translation", found.outputs["translation"])):
        longest = LONGEST.get(column, limits.TEXT_CHARACTERS)
        for text in map(str, cells.unique()):
            if len(text) > longest:
                yield f"{file}: the {column} “{text[:40]}…” has over {longest:,} characters. Shorten it."
            if UNSTORABLE.search(text):
                yield f"{file}: the {column} {text[:40]!a} holds a character that is not text. Remove it."
