"""The demo study's sets, and models small enough to learn them in minutes."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

from listings.models import Listing, ListingSet, Picture
from listings.picture_files import prepare_picture
from listings.pictures import store_picture
from studies.access import job_inputs
from studies.design import Design
from studies.models import Study
from studies.product_drawings import draw_product
from studies.titles import PRODUCTS, Title, write_titles
from training.new_sets import start_sets
from translation import hidden
from translation.models import Run
from worker.attempts import Attempt
from worker.bulk import create_in_chunks

SIZES = {"test": 150, "dev": 100, "train": 1200, "German only": 400}
# With its epochs stated, so small a corpus is not trained for longer.
NEURAL = {"preset": "tiny", "epochs": 10, "precision": "full"}
OPTIONS: dict[str, dict[str, Any]] = {"pbsmt": {"tuning_rounds": 4}, "nmt_t": NEURAL, "nmt_m": NEURAL}


def catalogue_job(attempt: Attempt, study_id: int) -> None:
    project = attempt.job.project
    job_inputs(attempt.job)
    hidden.discard(attempt.job)
    sets = start_sets(attempt, "Generated catalogue", {part: _set_fields(part) for part in SIZES})

    @cache
    def picture_of(product: str, colour: str, variant: int) -> Picture:
        seed = sum(f"{product}{colour}".encode()) * 3 + variant
        return store_picture(project, prepare_picture(draw_product(product, colour, seed), product))

    total, done = sum(SIZES.values()), 0
    titles = iter(write_titles(total))
    for part, size in SIZES.items():
        listings = []
        for position, title in enumerate(islice(titles, size)):
            attempt.progress(done := done + 1, total, "Drawing the pictures")
            # No picture of the test set is seen in training.
            picture = picture_of(title.product, title.colour, 2 if part == "test" else position % 2)
            listings.append(_listing(sets[part], position, title, picture))
        create_in_chunks(attempt, listings)
    with hidden.publishing(attempt, sets.values()):
        if study := Study.objects.filter(pk=study_id).first():
            Design([sets["train"]], sets["test"], sets["dev"], sets["German only"]).assign_to(study)
        attempt.finish({"url": sets["test"].get_absolute_url()})


def products_named(run: Run) -> Sequence[bool]:
    """For each ambiguous title, whether the output names the pictured product and no other."""
    outputs = run.outputs.filter(listing__fields__ambiguous="yes").values_list("text", "listing__fields")
    return [
        [name for name, product in PRODUCTS.items() if product.german in text] == [fields["category"]]
        for text, fields in outputs
    ]


def _set_fields(part: str) -> dict[str, Any]:
    source, target = ("de", "") if part == "German only" else ("en", "de")
    return {
        "source_language": source,
        "target_language": target,
        "field_names": ["category", "ambiguous"] if target else ["category"],
        "note": "Its titles are generated from model-written patterns.",
    }


def _listing(listing_set: ListingSet, position: int, title: Title, picture: Picture) -> Listing:
    listing = Listing(listing_set=listing_set, position=position, key=f"{position + 1:04}", picture=picture)
    listing.source, listing.fields = title.german, {"category": title.product}
    if listing_set.target_language:
        listing.source, listing.references = title.english, [title.german]
        listing.fields["ambiguous"] = "yes" if title.ambiguous else "no"
    return listing
