"""Which listings an upload's pictures would go to."""

import base64
from contextlib import suppress
from itertools import islice

from core.errors import Refusal
from exchange.formats.files import Problem
from exchange.formats.pictures import PictureFile, is_address
from exchange.picture_matching import PicturePlan, plan_pictures
from exchange.picture_storing import pictures_wanted_by, sharing_pictures
from exchange.preview_contents import SAMPLES, Preview, PreviewListing
from exchange.upload_files import OpenUpload, set_of
from listings.picture_files import make_thumbnail


def preview_pictures(preview: Preview, opened: OpenUpload) -> None:
    listing_set = set_of(opened.upload)
    preview.source_language = listing_set.source_language
    plan = plan_pictures(pictures_wanted_by(sharing_pictures(listing_set)), opened.pictures())
    count_pictures(preview, plan)
    preview.listings = len({each.id for each in plan.wanted})
    preview.problems = [Problem(None, f"{text.name} is not a picture or a zip.") for text in opened.texts]
    preview.problems += plan.problems
    first = {plan.wanted[at].id: plan.matches[at] for at in reversed(list(islice(plan.matches, SAMPLES)))}
    for listing in listing_set.listings.filter(key__in=first):
        thumbnail = thumbnail_of(first[listing.key])
        preview.samples.append(PreviewListing(listing.key, listing.source, thumbnail=thumbnail))
    if not plan.matches and not (plan.addresses and opened.upload.fetch_pictures):
        raise Refusal(
            f"None of these pictures belongs to a {listing_set.unit}. Name each as in your table, or after "
            f"its id: “{plan.wanted[0].id}.jpg”, for example."
        )


def count_pictures(preview: Preview, plan: PicturePlan) -> None:
    matched = [plan.wanted[at] for at in plan.matches]
    preview.pictures, preview.photographs = len({each.id for each in matched}), len(matched)
    preview.addresses = plan.addresses
    preview.pictures_replaced = len({each.id for each in matched if each.has_picture})
    preview.pictures_named = len(
        {each.id for each in plan.wanted if each.picture and not is_address(each.picture)}
    )


def thumbnail_of(picture: PictureFile) -> str:
    with suppress(Refusal):  # the import lists every unreadable picture
        jpeg = make_thumbnail(picture.read(), picture.name)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    return ""
