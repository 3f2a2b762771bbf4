"""Importing outputs. They are written while hidden, and one transaction publishes them all."""

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.import_steps import ROWS_PER_WRITE, begin, finish, write_outputs
from exchange.output_uploads import OutputUpload
from exchange.upload_files import open_upload
from exchange.uploads import remove_files
from listings.models import ListingSet
from translation import hidden
from translation.runs import publish_run
from worker.attempts import Attempt


def import_outputs(attempt: Attempt, upload_id: int) -> None:
    upload = begin(attempt, upload_id)
    found, problems = OutputUpload(upload), list[Problem]()
    with open_upload(upload) as opened:
        for text in opened.texts:
            outputs = found.open(text).read()
            found.add(text.name, outputs)
            problems += outputs.problems + outputs.order.problems
    found.settle()
    attempt.save(present_run_ids=found.present)
    runs, done, total = [], 0, sum(len(new.outputs) for new in found.runs)
    for new in found.runs:
        runs.append(hidden.start_run(attempt, new.listing_set, new.system, ", ".join(new.files)))
        ids = list(new.listing_set.listings.values_list("id", flat=True))
        parts = found.targets.indexes[new.listing_set.target_language].parts
        for start in range(0, len(new.outputs), ROWS_PER_WRITE):
            attempt.progress(
                done + start, total, f"Storing the outputs of {new.system} for {new.listing_set}"
            )
            chunk = slice(start, min(start + ROWS_PER_WRITE, len(new.outputs)))
            write_outputs(attempt, runs[-1], ids[chunk], new.outputs[chunk], parts[chunk])
        done += len(new.outputs)
    with attempt.writing():
        for run in runs:
            publish_run(run)
            # Publishing has locked the set.
            unchanged = ListingSet.objects.filter(published=True, revision=run.listing_set.revision)
            if not unchanged.filter(pk=run.listing_set_id).exists():
                raise Refusal(f"{run.listing_set} was changed or deleted meanwhile. Try again.")
        finish(attempt, upload, upload.listing_set, problems)
    remove_files(upload.files.all())
