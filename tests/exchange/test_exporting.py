import io
import random
import zipfile

import pytest
from django.urls import reverse
from django.utils.http import parse_header_parameters

from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import open_campaign
from exchange.judgments.exports import FORMATS
from listings.models import Listing, ListingSet
from listings.sets import publish_set
from tests import make
from tests.exchange.formats.samples import as_zip
from tests.exchange.helpers import TRICKY, confirm, outputs_of, upload_listings
from translation.runs import add_outputs, publish_run, start_run


@pytest.fixture
def original(project):
    made = make.listing_set(
        project,
        [TRICKY, "=1+1", "NA"],
        name='Spring "25"/ü',
        references=["-5 % Rabatt", "zwei", "@drei"],
        picture_name=["a.jpg", "", "c.jpg"],
        document=["d1", "d1", "d2"],
        fields=[{"title": "x"}, {}, {"title": "y"}],
    )
    ListingSet.objects.update(field_names=["title"], target_language="fr")
    make.run(made, "Notes/2", ["+1", "", "drei"])
    make.run(made, "source", ["a", "b", "c"])
    return ListingSet.objects.get()


def download(client, listing_set, format):
    return b"".join(client.get(f"/sets/{listing_set.pk}/export/?as={format}").streaming_content)


def listings_of(listing_set, *more):
    return list(listing_set.listings.values("key", "source", "references", "picture_name", "document", *more))


def whole(listing_set):
    runs = listing_set.runs.filter(published=True)
    return {
        "languages": (listing_set.source_language, listing_set.target_language),
        "listings": listings_of(listing_set, "fields"),
        "runs": {
            (run.system_id, run.number): dict(run.outputs.values_list("listing__key", "text")) for run in runs
        },
    }


def imported_again(client, listing_set, format):
    """Under the name that the browser would save it by."""
    response = client.get(f"/sets/{listing_set.pk}/export/?as={format}")
    name = parse_header_parameters(response["Content-Disposition"])[1]["filename"]
    files = {name: b"".join(response.streaming_content)}
    return confirm(client, upload_listings(client, listing_set.project, files))


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


# Model-written, to look like what a reader might take for something else.
WORDS = [
    *("Title", "id", "reference", "output", "name", "de", "NA", "007", "1e5", "x", "#INFO", "a.jpg", "{}"),
    *("=1+1", "'=2", "-5", "'", '"', '13.3"', 'a\\"', "a,b", "c;d", "e|f", "g\th", "i\nj", "k\u2028l"),
    *("&amp;", "<b>", "_x000D_", "Größe", "橡木", "стул", "🔥", "[]", "Oak chair", "Stuhl aus Eiche"),
]
NAMES = [
    "Alpha",
    "Alpha",
    "Alpha",
    "B (run 2)",
    "A/B",
    "A:B",
    "ids",
    "source",
    "x.txt",
    "title_fr",
    "=1",
    "ü; ö",
]
SOURCES = ["en", "en-GB", "de", "zh-Hant", "id", "liv", ""]
TARGETS = ["fr", "pt-BR", "de", "en-US", "no", "sr-Latn-RS", "bho", ""]


def random_set(project, seed):
    rng = random.Random(seed)

    def text(chance=1.0):
        return " ".join(rng.choices(WORDS, k=rng.choice([1, 1, 3]))) if rng.random() < chance else ""

    fields = rng.sample(["title", "system", "language", "output: x", "Größe", "id"], rng.randrange(3))
    most, extras = rng.randrange(3), rng.choice([0, 0.6])
    made = ListingSet.objects.create(
        project=project,
        name=text(),
        source_language=SOURCES[seed % len(SOURCES)],
        target_language=TARGETS[seed % len(TARGETS)],
        field_names=fields,
    )
    listings = Listing.objects.bulk_create(
        Listing(
            listing_set=made,
            position=position,
            key=key,
            source=text(),
            references=[text() for _ in range(rng.randint(0, most))],
            picture_name=rng.choice(["a, b.png", "photo", "1"]) if text(extras) else "",
            document=text(extras),
            fields={name: value for name in fields if (value := text(0.7))},
        )
        for position, key in enumerate(rng.sample(WORDS, rng.choice([1, 2, 7])))
    )
    publish_set(made)
    for name in rng.sample(NAMES, rng.randrange(6)):
        run, share = start_run(made, name), rng.choice([0.5, 1])
        add_outputs(run, {listing.pk: text(0.8) for listing in listings if rng.random() < share})
        publish_run(run)
    return made


@pytest.mark.parametrize("seed", range(9))
def test_any_set_comes_back_from_any_export(as_admin, project, seed):
    made = random_set(project, seed)
    for format in ("csv", "xlsx", "zip"):
        assert whole(imported_again(as_admin, made, format)) == whole(made), format
    titles = imported_again(as_admin, made, "txt")
    assert whole(titles)["languages"] == whole(made)["languages"]
    assert [each.source for each in titles.listings.all()] == [
        each.source.replace("\n", " ") for each in made.listings.all()
    ]


@pytest.mark.parametrize("format", ["csv", "xlsx", "zip"])
def test_runs_keep_their_system_and_number_and_a_missing_output_stays_missing(as_admin, project, format):
    made = make.listing_set(project, ["Oak chair", "Red scarf"], target="pt-BR")
    first, second, third = (make.run(made, "Alpha", ["Cadeira", ""]) for _ in range(3))
    second.delete()
    third.outputs.filter(text="").delete()
    made.runs.filter(pk=third.pk).update(output_count=1)
    copy = imported_again(as_admin, made, format)
    assert outputs_of(copy) == {"Alpha": ["Cadeira", ""], "Alpha (run 3)": ["Cadeira"]}
    assert (copy.target_language, list(project.systems.all())) == ("pt-BR", [first.system])


def test_the_zip_also_imports_unpacked_and_with_lines_edited_and_a_system_added(as_admin, project, original):
    contents = unzipped(download(as_admin, original, "zip"))
    assert whole(confirm(as_admin, upload_listings(as_admin, project, contents))) == whole(original)
    contents |= {"outputs/source.txt": "d\ne\nf\n", "outputs/New.txt": "g\nh\ni\n"}
    copy = confirm(as_admin, upload_listings(as_admin, project, {"edited.zip": as_zip(contents)}))
    assert outputs_of(copy) == {"Notes/2": ["+1", "", "drei"], "source": [*"def"], "New": [*"ghi"]}


def test_whatever_systems_were_renamed_to_comes_back(api, as_admin, project):
    made = make.listing_set(project, 2)
    for name in ("alpha", " Be\n ta", "x" * 200):
        run = make.run(made, "Alpha", ["a", "b"])
        api.patch(f"/api/v1/runs/{run.pk}/", {"system_name": name}, format="json")
    make.run(made, "Alpha", ["c", "d"])
    copy = confirm(
        as_admin, upload_listings(as_admin, project, {"Shop.zip": download(as_admin, made, "zip")})
    )
    assert (copy.name, outputs_of(copy)) == ("Shop", outputs_of(made))
    assert set(outputs_of(copy)) == {"Alpha", "alpha", "Be ta", "x" * 200}


def test_the_exports_of_the_first_release_still_import(as_admin, project):
    table = "id,source (en),reference (fr),output: Alpha (run 2)\n7,Oak chair,Chaise,Siège\n"
    lines = {"ids.txt": "7\n", "source.en.txt": "Oak chair\n", "reference.fr.txt": "Chaise\n"}
    for files in ({"a.csv": table}, {"a.zip": as_zip(lines | {"outputs/Alpha (run 2).txt": "Siège\n"})}):
        copy = confirm(as_admin, upload_listings(as_admin, project, files))
        [listing] = copy.listings.all()
        assert (listing.key, listing.references, copy.target_language) == ("7", ["Chaise"], "fr")
        assert outputs_of(copy) == {"Alpha": ["Siège"]}


@pytest.mark.parametrize("format", ["csv", "xlsx", "txt", "zip"])
def test_an_export_with_nothing_in_it_says_so(as_lead, project, format):
    response = as_lead.get(f"/sets/{make.listing_set(project, ['', '']).pk}/export/?as={format}")
    assert (response.status_code, "there is nothing to export" in response.text) == (400, True)
    assert not project.log.filter(action="exported").exists()


def test_a_formula_is_text_in_the_csv_and_the_export_is_logged(as_lead, project, original):
    assert b"L1,'=1+1,zwei" in download(as_lead, original, "csv")
    assert project.log.first().action == "exported"


def test_a_title_stays_on_one_line_in_text(as_lead, project):
    assert download(as_lead, make.listing_set(project, ["oak\nchair", "=1+1"]), "txt") == b"oak chair\n=1+1\n"


def test_a_campaign_without_judgments_says_so_and_offers_no_file(api, as_admin, admin, project):
    made = make.listing_set(project, 3)
    campaign = create_campaign(made, [make.run(made, "Alpha", ["a", "b", "c"])], {"adequacy": {}})
    open_campaign(admin, campaign)
    for format in FORMATS:
        response = as_admin.get(reverse("judgments:export", args=[campaign.pk]), {"as": format})
        assert (response.status_code, "there is nothing to export" in response.text) == (400, True)
    for format in ("csv", "jsonl", "appraise-scores"):
        response = api.get(f"/api/v1/campaigns/{campaign.pk}/judgments/", {"as": format})
        assert (response.status_code, "no judgments yet" in response["Evalsite-Notice"]) == (200, True)
        assert "-empty." in response["Content-Disposition"]
    page = as_admin.get(reverse("analytics:export", args=[campaign.pk])).text
    assert ("nothing to export" in page, "as=csv" in page) == (True, False)
