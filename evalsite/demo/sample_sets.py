"""What the demo's sets have in common: each says that its texts are model-written."""

import csv
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from accounts.models import Project
from listings.models import ListingSet
from translation.runs import add_outputs, publish_run, start_run

SampleRows = Sequence[Mapping[str, str]]  # each with a product and its colour


def read_rows(name: str) -> SampleRows:
    lines = files("evalsite.demo").joinpath(name).read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def start_sample_set(project: Project, name: str, language: str, **values: Any) -> ListingSet:
    note = "All its texts are model-written."
    return project.sets.create(name=name, source_language="en", target_language=language, note=note, **values)


def add_example_run(listing_set: ListingSet, system: str, texts: Sequence[str]) -> None:
    run = start_run(listing_set, system, system_type="example", note="model-written")
    add_outputs(run, dict(zip(listing_set.listings.values_list("pk", flat=True), texts, strict=True)))
    publish_run(run)
