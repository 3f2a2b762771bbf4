"""The demo's whole products. The system that reads better gets a size wrong, which the checks find."""

from itertools import groupby
from operator import itemgetter

from django.db import transaction

from accounts.models import Project
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import open_campaign
from campaigns.team.annotators import add_annotators
from checking.status import kept_checked
from core.parts import stored_text
from evalsite.demo import PRODUCTS_NAME
from evalsite.demo.sample_sets import SampleRows, add_example_run, read_rows, start_sample_set
from listings.models import ListingSet, Picture
from listings.picture_files import prepare_picture
from listings.pictures import store_picture
from listings.sets import publish_set
from studies.product_drawings import draw_product
from translation.access import latest_runs

SYSTEMS = ("Example A", "Example B")
PICTURES = 3


def build_products(project: Project) -> None:
    if project.sets.filter(name=PRODUCTS_NAME).exists():
        return
    rows = read_rows("products.tsv")
    products = [list(own) for _, own in groupby(rows, itemgetter("product"))]
    pictures = [_pictures(project, own[0]["product"], own[0]["colour"]) for own in products]
    with transaction.atomic():
        made = start_sample_set(project, PRODUCTS_NAME, "de", parts=[row["part"] for row in products[0]])
        for number, own in enumerate(products):
            _add_product(made, number, own, pictures[number])
        for system in SYSTEMS:
            add_example_run(made, system, [row[system] for row in rows])
        publish_set(made)
        kept_checked(made)
        campaign = create_campaign(made, latest_runs(made), {"adequacy": {}}, name="Try a product", seed=1)
        add_annotators(campaign, 1)
        open_campaign(None, campaign)


def _pictures(project: Project, product: str, colour: str) -> list[Picture]:
    drawn = (draw_product(product, colour, seed) for seed in range(PICTURES))
    return [store_picture(project, prepare_picture(one, product)) for one in drawn]


def _add_product(products: ListingSet, number: int, rows: SampleRows, pictures: list[Picture]) -> None:
    key, (picture, *further) = f"P{number + 1}", pictures
    for at, row in enumerate(rows):
        source = stored_text(row["source"], row["part"])
        listing = products.listings.create(
            position=number * len(rows) + at,
            key=f"{key}#{row['part']}" if at else key,
            document=key,
            part=row["part"],
            source=source.visible,
            source_html=source.html,
            picture=picture,
        )
        for place, one in enumerate([] if at else further, 2):
            listing.further_pictures.create(number=place, picture=one)
