"""A project's glossary from a file, and as one."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpResponse

from accounts.models import Project
from checking import glossary
from checking.models import GlossaryUpload
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, XLSX_TYPE, csv_chunks, write_xlsx
from core.text import storable
from core.wording import counted, megabytes
from exchange.formats.files import InputFile
from exchange.formats.glossaries import read_glossary
from exchange.formats.limits import GLOSSARY_BYTES
from listings.access import sets_of
from web.downloads import download
from web.languages import language_name

COLUMNS = ["source", "target", "source language", "language", "do not translate", "forbidden", "note"]


def usual_languages(project: Project) -> dict[str, str]:
    """The sets' commonest source language, and their target language if they have only one."""
    pairs = list(
        sets_of(project).exclude(target_language="").values_list("source_language", "target_language")
    )
    sources, targets = Counter(source for source, _ in pairs if source), {target for _, target in pairs}
    return {
        "source_language": max(sources, key=sources.__getitem__, default="en"),
        "target_language": targets.pop() if len(targets) == 1 else "",
    }


def receive(
    project: Project, file: UploadedFile, source_language: str, target_language: str
) -> GlossaryUpload:
    """Read and store it, for a preview. `target_language` is that of translations which state none."""
    name, usual = storable(file.name or "glossary"), usual_languages(project)
    if (file.size or 0) > GLOSSARY_BYTES:
        raise Refusal(f"{name} is larger than {megabytes(GLOSSARY_BYTES)}. Split it by language.")
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "glossary").write_bytes(file.read())
        read = read_glossary(InputFile(path, name), source_language or usual["source_language"])
    notes, entries = [storable(str(problem)) for problem in read.problems], read.entries
    # Without a language, German translations would be demanded of French outputs too.
    if unstated := {
        one
        for one in entries
        if not one.target_language and (one.translations or (one.term and one.forbidden))
    }:
        if not (language := target_language or usual["target_language"]):
            raise Refusal(
                f"{name} does not say which language its translations are in. Name it, and upload it again."
            )
        entries = [one._replace(target_language=language) if one in unstated else one for one in entries]
        notes.append(f"Translations without a language are taken to be in {language_name(language)}.")
    present = set(glossary.entries_of(project).exclude(term="").values_list("term", "target_language"))
    if known := len({(one.term, one.target_language) for one in entries} & present):
        notes.append(
            f"The glossary already had an entry for {counted(known, 'term')} of these. Both entries hold, "
            "until you delete the earlier one or take its upload back."
        )
    return glossary.store_upload(project, name, entries, notes)


@dataclass(frozen=True)
class LanguageCount:
    language: str  # empty for entries that hold in any
    entries: int
    do_not_translate: int
    with_forbidden: int


def counts_of(upload: GlossaryUpload) -> list[LanguageCount]:
    counts: dict[str, Counter[str]] = {}
    for language, keep, forbidden in upload.entries.values_list(
        "target_language", "do_not_translate", "forbidden"
    ):
        own = counts.setdefault(language, Counter())
        own.update(["all", *(["kept"] if keep else []), *(["forbidding"] if forbidden else [])])
    return [
        LanguageCount(tag, own["all"], own["kept"], own["forbidding"]) for tag, own in sorted(counts.items())
    ]


def _rows(project: Project) -> Iterator[list[str]]:
    yield COLUMNS
    for one in glossary.entries_of(project).iterator():
        languages, keep = [one.source_language, one.target_language], "yes" if one.do_not_translate else ""
        yield [one.term, "|".join(one.translations), *languages, keep, "|".join(one.forbidden), one.note]


def glossary_file(project: Project, format: str) -> HttpResponse:
    if format == "csv":
        content, kind = b"".join(csv_chunks(_rows(project))), CSV_TYPE
    elif format == "xlsx":
        write_xlsx(file := io.BytesIO(), {"glossary": _rows(project)})
        content, kind = file.getvalue(), XLSX_TYPE
    else:
        raise Http404
    return download(f"glossary.{format}", content, kind)
