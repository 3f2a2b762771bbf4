import argparse
import json
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from typing import IO

from core.errors import Refusal
from core.http import Fetcher
from core.wording import counted, listed
from evalsite.site import add_project_argument, open_site
from exchange.formats.ambiguity import Ambiguity
from exchange.formats.files import InputFile, Problem, in_order
from exchange.formats.line_order import LineOrder
from exchange.formats.listings import Choices, ColumnRole, ReadListing
from exchange.formats.listings.aligned import column_names
from exchange.formats.listings.catalogue import CatalogueReader, merged_problems
from exchange.formats.listings.languages import chosen_language
from exchange.formats.listings.part_names import ALL_PARTS
from exchange.formats.pictures import is_address, open_pictures
from exchange.formats.row_order import check_files_beside
from exchange.picture_matching import PicturePlan, WantedPictures, plan_pictures, prepare_pictures

PROBLEMS_SHOWN = 100


@dataclass
class _Set:
    target_language: str
    systems: list[str]
    products: int = 0
    count: int = 0
    listings: list[ReadListing] = field(default_factory=list)  # only for --json
    problems: list[Problem] = field(default_factory=list)


@dataclass
class _Found:
    source_language: str
    guessed_languages: list[str]
    parts: list[str]
    unread_parts: list[str]
    order: LineOrder
    sets: list[_Set] = field(default_factory=list)
    has_documents: bool = False  # of several segments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table, an XML file, or text with one title or segment on each line")
    add("--images", metavar="ZIP_OR_FOLDER", help="the pictures that the file names, or named after its ids")
    add("--ref", metavar="FILE", nargs="+", action="extend", default=[], help="references, one on each line")
    add("--source-language", default="", metavar="TAG", help="by default the file's own, or else a guess")
    add(
        "--target-language",
        default="",
        metavar="TAG",
        help="by default all in the file; none for one language",
    )
    add(
        "--parts",
        default="",
        metavar="NAMES",
        help=f"such as title,description, or {ALL_PARTS} (default: title)",
    )
    add("--encoding", default="", metavar="NAME", help="of files that are not Unicode (default: detected)")
    add("--trust-order", action="store_true", help="take references that do not seem to fit their titles")
    add("--fetch-images", action="store_true", help="fetch the pictures that the file gives as addresses")
    add("--dry-run", action="store_true", help="read and check everything, but store nothing")
    add("--json", action="store_true", help="print the texts and problems as JSON")
    add_project_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    files = [InputFile.at(path) for path in [arguments.file, *arguments.ref]]
    references = column_names(files)[1:]
    choices = Choices(
        source_language=chosen_language(arguments.source_language),
        target_language=chosen_language(arguments.target_language),
        encoding=arguments.encoding,
        roles=dict.fromkeys(references, ColumnRole.REFERENCE),
        trust_order=arguments.trust_order,
        parts=[part.strip() for part in arguments.parts.split(",") if part.strip()],
    )
    found, pictures = _read(files, choices, keeps_texts=arguments.json)
    with open_pictures([InputFile.at(arguments.images)] if arguments.images else []) as index:
        plan = plan_pictures(pictures.wanted, index, _fetcher() if arguments.fetch_images else None)
        del pictures
        if arguments.dry_run:
            for _ in prepare_pictures(plan):
                pass
            outcome = "Nothing was stored."
        else:
            outcome = _store(arguments, files, choices, plan, sum(each.count for each in found.sets))
    problems = merged_problems({each.target_language: each.problems for each in found.sets}) + plan.problems
    if arguments.json:
        # As text, the statements of the order are printed themselves, and so are not repeated as problems.
        json.dump(_as_json(found, plan, in_order(problems + found.order.problems)), sys.stdout)
        print()
    else:
        _print_summary(found, in_order(problems), outcome)


def _read(files: list[InputFile], choices: Choices, *, keeps_texts: bool) -> tuple[_Found, WantedPictures]:
    """Keeps nothing that holds the file's text, since the import reads it again."""
    catalogue, pictures = CatalogueReader(files, choices), WantedPictures()
    layout = catalogue.first.layout
    try:
        order = check_files_beside(catalogue.first, choices)
    except Ambiguity as question:
        example = question.alternatives[0].example
        raise Refusal(f"{question} {example} --trust-order takes them as they are.") from None
    unread = [
        part
        for part, is_translated in layout.found_parts.items()
        if is_translated and part not in layout.parts
    ]
    found = _Found(
        catalogue.first.source_language, layout.guessed_languages, catalogue.first.parts, unread, order
    )
    for reader in catalogue:
        found.sets.append(own := _Set(reader.target_language, reader.systems))
        documents = set[str]()
        for product in pictures.noting(reader.products()):
            if not found.parts and not found.has_documents and (document := product[0].document):
                found.has_documents = document in documents
                documents.add(document)
            own.products, own.count = own.products + 1, own.count + len(product)
            own.listings += product if keeps_texts else []
        own.problems = reader.problems
    return found, pictures


def _fetcher() -> Fetcher:
    import environ

    return Fetcher(allow_private=environ.Env().bool("EVALSITE_FETCH_PRIVATE_ADDRESSES", False))


def _store(
    arguments: argparse.Namespace, files: list[InputFile], choices: Choices, plan: PicturePlan, count: int
) -> str:
    """Go the way of an upload, so that the site shows the job and can retry it."""
    open_site()
    from django.core.files import File
    from django.db import transaction

    from accounts.projects import project_for_command
    from exchange import uploads
    from exchange.choices import ALL_FILES, choose
    from exchange.models import Upload
    from worker import jobs
    from worker.execution import run_job

    project = project_for_command(arguments.project)
    with ExitStack() as stack:
        names = column_names(files)
        named = [
            (name, File(stack.enter_context(f.path.open("rb")))) for name, f in zip(names, files, strict=True)
        ]
        if arguments.images:
            named.append(("pictures.zip", File(_pack(plan, stack.enter_context(tempfile.TemporaryFile())))))
        upload = uploads.start_upload(None, project, Upload.Kind.LISTINGS, named)
    choose(upload, ALL_FILES, asdict(choices))
    upload.fetch_pictures = arguments.fetch_images
    with transaction.atomic():
        uploads.save_choices(upload)
        job = uploads.confirm(None, upload, name=files[0].stem[:200], listings=count)
    if not arguments.json:
        plan.wanted = []  # the job reads the file again, and needs the memory
    try:
        while job.is_live:
            run_job(job.pk)  # it returns at once if a runner of the site was quicker
            job.refresh_from_db()
            time.sleep(0.5 if job.is_live else 0)
    except KeyboardInterrupt:
        jobs.cancel(job)
        raise
    upload = Upload.objects.get(pk=upload.pk)
    if not upload.imported:
        uploads.discard(upload)
        raise Refusal(job.error or "The import was cancelled.")
    listed = {problem.row for problem in plan.problems} - {None}
    plan.problems += [Problem(**problem) for problem in upload.problems if problem["row"] not in listed]
    kind = "catalogue" if upload.catalogue_id else "set"
    return f"They are the {kind} “{upload.name}” of the project “{project}”."


def _pack(plan: PicturePlan, file: IO[bytes]) -> IO[bytes]:
    """Only the pictures that are used: a folder may hold those of a whole shop."""
    with zipfile.ZipFile(file, "w") as archive:
        rows = {picture: plan.wanted[position].row for position, picture in plan.matches.items()}
        for picture, row in rows.items():
            try:
                if not is_address(picture.name):
                    archive.writestr(picture.name, picture.read())
            except Refusal as refusal:
                plan.problems.append(Problem(row, str(refusal)))
    file.seek(0)
    return file


def _as_json(found: _Found, plan: PicturePlan, problems: list[Problem]) -> dict[str, object]:
    files = {
        (plan.wanted[at].id, plan.wanted[at].picture): picture.name for at, picture in plan.matches.items()
    }

    def described(listing: ReadListing, systems: list[str]) -> dict[str, object]:
        product = listing.document if found.parts else listing.id
        outputs = zip(systems, listing.outputs, strict=True)
        return {
            "id": listing.id,
            "source": listing.source,
            "references": listing.references,
            "image": files.get((product, listing.picture), listing.picture) or None,
            "further_images": [files.get((product, name), name) for name in listing.further_pictures],
            "document": listing.document,
            "part": listing.part,
            "outputs": {system: text for system, text in outputs if text is not None},
        }

    sets = [
        {
            "target_language": each.target_language,
            "systems": each.systems,
            "listings": [described(listing, each.systems) for listing in each.listings],
        }
        for each in found.sets
    ]
    return {
        "source_language": found.source_language,
        "guessed_languages": found.guessed_languages,
        **sets[0],
        "sets": sets,
        "problems": [asdict(each) for each in problems],
        "line_order": found.order.statements,
    }


def _print_summary(found: _Found, problems: list[Problem], outcome: str) -> None:
    for line in [*found.order.statements, *problems[:PROBLEMS_SHOWN]]:
        print(line)
    if len(problems) > PROBLEMS_SHOWN:
        print(f"--json lists all {len(problems):,} problems.")
    first = found.sets[0]
    systems = dict.fromkeys(system for each in found.sets for system in each.systems)
    outputs = f", with the outputs of {', '.join(systems)}" if systems else ""
    targets = ", ".join(each.target_language for each in found.sets)
    pair = (
        f" ({languages})"
        if (languages := " to ".join(filter(None, (found.source_language, targets))))
        else ""
    )
    read = (
        f"{counted(first.products, 'product')} with {listed(found.parts)}"
        if found.parts
        else counted(first.count, "segment" if found.has_documents else "listing")
    )
    print(f"Read {read}{pair}{outputs}. {outcome}")
    if found.unread_parts:
        print(
            f"The file also has translations of {listed(found.unread_parts)}. --parts {ALL_PARTS} reads them."
        )
    for side in found.guessed_languages:
        language = found.source_language if side == "source" else first.target_language
        print(
            f"The {side} language ({language or 'none'}) is a guess: the file does not show it clearly. "
            f"--{side}-language TAG states it."
        )
