import argparse
import json
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from dataclasses import asdict
from typing import IO

from core.errors import Refusal
from core.http import Fetcher
from core.wording import counted
from evalsite.site import add_project_argument, open_site
from exchange.formats.ambiguity import Ambiguity
from exchange.formats.files import InputFile, Problem, in_order
from exchange.formats.listings import Choices, ColumnRole, ReadListing, read_listings
from exchange.formats.listings.aligned import column_names
from exchange.formats.listings.languages import chosen_language
from exchange.formats.pictures import PictureFile, is_address, open_pictures
from exchange.formats.row_order import check_files_beside
from exchange.picture_matching import PicturePlan, Wanted, plan_pictures, prepare_pictures

PROBLEMS_SHOWN = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table, an XML file, or text with one title on each line")
    add("--images", metavar="ZIP_OR_FOLDER", help="the listings' pictures")
    add("--ref", metavar="FILE", nargs="+", action="extend", default=[], help="references, one on each line")
    add("--source-language", default="", metavar="TAG", help="by default the file's own, or else a guess")
    add("--target-language", default="", metavar="TAG", help="likewise; none for a monolingual set")
    add("--encoding", default="", metavar="NAME", help="of files that are not Unicode (default: detected)")
    add("--trust-order", action="store_true", help="take references that do not seem to fit their titles")
    add("--fetch-images", action="store_true", help="fetch the pictures that the file gives as addresses")
    add("--dry-run", action="store_true", help="read and check everything, but store nothing")
    add("--json", action="store_true", help="print the listings and problems as JSON")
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
    )
    reader = read_listings(files, choices)
    try:
        order = check_files_beside(reader, choices)
    except Ambiguity as question:
        example = question.alternatives[0].example
        raise Refusal(f"{question} {example} --trust-order takes them as they are.") from None
    # As text, the statements are printed themselves, and so are not repeated as problems.
    line_order, unconfirmed = order.statements, order.problems if arguments.json else []
    wanted, texts = [], []
    for listing in reader.listings():
        wanted.append(Wanted(listing.row, listing.id, listing.picture))
        if arguments.json:
            texts.append(listing)
    systems, problems = reader.systems, reader.problems
    about = {"source_language": reader.source_language, "target_language": reader.target_language}
    guessed = reader.layout.guessed_languages
    del reader, order  # they hold the file's text, and the import reads it again
    with open_pictures([InputFile.at(arguments.images)] if arguments.images else []) as index:
        plan = plan_pictures(wanted, index, _fetcher() if arguments.fetch_images else None)
        count = len(wanted)
        del wanted
        if arguments.dry_run:
            for _ in prepare_pictures(plan):
                pass
            outcome = "Nothing was stored."
        else:
            outcome = _store(arguments, files, choices, plan)
    problems = in_order(problems + plan.problems + unconfirmed)
    if arguments.json:
        listings = [_described(each, systems, plan.matches.get(at)) for at, each in enumerate(texts)]
        found = {"systems": systems, "listings": listings, "problems": [asdict(each) for each in problems]}
        json.dump({**about, "guessed_languages": guessed, **found, "line_order": line_order}, sys.stdout)
        print()
    else:
        for statement in line_order:
            print(statement)
        _print_summary(count, " to ".join(filter(None, about.values())), systems, problems, outcome)
        for side in guessed:
            print(
                f"The {side} language ({about[f'{side}_language'] or 'none'}) is a guess: the file does not "
                f"show it clearly. --{side}-language TAG states it."
            )


def _fetcher() -> Fetcher:
    import environ

    return Fetcher(allow_private=environ.Env().bool("EVALSITE_FETCH_PRIVATE_ADDRESSES", False))


def _store(arguments: argparse.Namespace, files: list[InputFile], choices: Choices, plan: PicturePlan) -> str:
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
        job = uploads.confirm(None, upload, name=files[0].stem[:200], listings=len(plan.wanted))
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
    return f"They are the set “{upload.name}” of the project “{project}”."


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


def _described(listing: ReadListing, systems: list[str], picture: PictureFile | None) -> dict[str, object]:
    outputs = zip(systems, listing.outputs, strict=True)
    return {
        "id": listing.id,
        "source": listing.source,
        "references": listing.references,
        "image": picture.name if picture else listing.picture or None,
        "document": listing.document,
        "outputs": {system: text for system, text in outputs if text is not None},
    }


def _print_summary(
    count: int, languages: str, systems: list[str], problems: list[Problem], outcome: str
) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        print(problem)
    if len(problems) > PROBLEMS_SHOWN:
        print(f"--json lists all {len(problems):,} problems.")
    outputs = f", with the outputs of {', '.join(systems)}" if systems else ""
    pair = f" ({languages})" if languages else ""
    print(f"Read {counted(count, 'listing')}{pair}{outputs}. {outcome}")
