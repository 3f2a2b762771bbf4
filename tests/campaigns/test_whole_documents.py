import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from analytics.quality.assessment import QualityQuestion
from campaigns.assignment.leasing import work_for
from campaigns.design.drafts import create_campaign
from campaigns.design.sample import identical_listings, sampled_listings
from campaigns.design.stretches import MOST_SEGMENTS
from campaigns.design.workload import workload_of
from campaigns.growth import grow, plan_growth
from campaigns.lifecycle import close_campaign, delete_campaign, purge_campaign
from campaigns.models import Annotator, DocumentPage, Quota, Screen
from campaigns.progress import is_finished
from campaigns.protocols import PROTOCOLS
from campaigns.records import observations_of, planned_listings_of
from campaigns.simulation import answer_screen
from campaigns.team.annotators import start
from core.errors import Refusal
from core.markup import visible_text
from listings.models import Listing
from tests import make, study
from tests.campaigns.annotating.driving import Visit


def documents_in(campaign):
    return Counter(
        Listing.objects.filter(pk__in=sampled_listings(campaign)).values_list("document", flat=True)
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_sample_is_whole_documents_and_no_larger_than_it_must_be(project, seed):
    sizes = random.Random(seed).choices(range(1, 12), k=20)
    campaign = study.of_documents(project, sizes, sample_size=30, seed=seed)
    found = documents_in(campaign)
    assert found == {name: sizes[int(name[1:])] for name in found}
    last = Quota.objects.latest("order")
    assert found.total() - len(last.listing_ids) < 30 <= found.total() == campaign.listing_count


def test_a_sample_of_products_counts_products(project):
    campaign = study.of_products(project, 9, sample_size=4)
    assert list(documents_in(campaign).values()) == [3] * 4 and campaign.listing_count == 4


def test_languages_draw_the_same_products_though_one_has_fewer(project):
    many, fewer = (set(documents_in(study.of_products(project, count, sample_size=5))) for count in (14, 13))
    assert len(many & fewer) >= 4


def test_one_document_that_is_longer_than_the_sample_is_not_taken_whole(project):
    campaign = study.of_documents(project, [10 * MOST_SEGMENTS, 2], sample_size=40, systems={"A": "gut"})
    assert 40 <= campaign.listing_count < 40 + MOST_SEGMENTS


def test_a_set_of_release_1_is_still_sampled_by_listing(project):
    listing_set = make.listing_set(project, 12, document=["a"] * 6 + ["b"] * 6)
    listing_set.document_count = 0
    campaign = study.opened_on(listing_set, study.graded_runs(listing_set), ["adequacy"], sample_size=4)
    assert not campaign.whole_documents and campaign.listing_count == 4
    assert not work_for(campaign.annotators.get()).screens[0].page


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("wholes", [False, True])
def test_every_protocol_finishes_with_the_screens_that_were_planned(project, protocol, wholes):
    campaign = study.of_products(project, 5, [protocol], annotators=2, pictures=1, compare_wholes=wholes)
    planned = workload_of(campaign).screens
    study.judge(campaign)
    assert is_finished(campaign)
    assert Screen.objects.count() == planned == campaign.tasks.get().screen_count
    size = PROTOCOLS[protocol]({}).screen_size
    assert planned == {0: 5 * 2, 1: 5 * 3 * 3}.get(size, 5 if wholes else 5 * 3)
    # One annotator has all of a product.
    frame = observations_of(campaign)
    assert frame.groupby(["document", "group"], observed=True)["annotator"].nunique().max() == 1


def test_a_page_shows_one_systems_translation_of_the_whole_product(project):
    campaign = study.of_products(project, 2)
    screens = work_for(campaign.annotators.get()).screens
    assert [screen.page_id for screen in screens] == sorted(screen.page_id for screen in screens)
    for page in DocumentPage.objects.all():
        own = page.screens.order_by("id")
        assert [screen.listing.part for screen in own] == ["title", "description", "Colour"]
        assert len({screen.texts[0].split()[-1] for screen in own}) == 1
    assert DocumentPage.objects.count() == 2 * 3


def test_systems_are_judged_once_only_where_they_agree_on_the_whole_product(project):
    listing_set = make.products(project, 1)
    texts = {"A": ["Stuhl", "<p>Gut</p>", "rot"], "B": ["Stuhl", "<p>Gut</p>", "rot"]}
    texts["C"] = ["Stuhl", "<p><b>Gut</b></p>", "rot"]
    runs = [make.run(listing_set, name, own) for name, own in texts.items()]
    campaign = study.judge(study.opened_on(listing_set, runs, ["adequacy", "ranking"]))
    adequacy, ranking = campaign.tasks.all()
    assert adequacy.screens.count() == 2 * 3
    # Part by part, only the description differs, in its markup. The others tie unseen.
    assert sorted(ranking.screens.values_list("listing__part", "kind")) == [
        ("Colour", "tie"), ("description", "work"), ("title", "tie"),
    ]  # fmt: skip
    frame = observations_of(campaign)
    assert set(frame.groupby(["criterion", "listing", "system"], observed=True).size()) == {1}
    assert len(frame) == 2 * 3 * 3


@pytest.mark.parametrize("whole_documents", [True, False])
def test_descriptions_that_differ_only_in_their_spaces_are_judged_once(project, whole_documents):
    listing_set = make.products(project, 1)
    descriptions = {"A": "<p>Größe L</p>", "B": " <p>Gro\u0308ße \t L</p>", "C": "<p><b>Größe</b> L</p>"}
    runs = [make.run(listing_set, name, ["Stuhl", text, "rot"]) for name, text in descriptions.items()]
    description = listing_set.listings.get(part="description")
    a, b, c = (run.pk for run in runs)
    assert description.pk in identical_listings([a, b])
    campaign = study.opened_on(listing_set, runs, ["adequacy"], whole_documents=whole_documents)
    judged = campaign.candidates.filter(listing=description).values_list("run_ids", flat=True)
    assert set(map(tuple, judged)) == {(a, b), (c,)}


def test_a_product_for_which_all_wrote_the_same_is_left_out(project):
    listing_set = make.products(project, 2)
    runs = [make.run(listing_set, name, ["a", "b", "c", "d", "e", name]) for name in "AB"]
    campaign = study.opened_on(listing_set, runs, ["adequacy"])
    assert documents_in(campaign) == {"P1": 3}
    assert (campaign.identical_listings, campaign.differing_listings) == (3, 3)


def test_parts_that_are_not_judged_are_context_in_the_source_language(project):
    campaign = study.of_products(project, 1, judged_parts=["title"])
    reply = Visit(campaign.annotators.get()).work()
    assert len(reply["screens"]) == 3
    for page in reply["pages"].values():
        rows = [(row["part"], row["asked"], len(row["texts"])) for row in page["rows"]]
        assert rows == [("Title", True, 1), ("Description", False, 0), ("Colour", False, 0)]
    with pytest.raises(Refusal, match="no part “Size”"):
        create_campaign(campaign.listing_set, [], {"picture_study": {}}, judged_parts=["Size"])


def test_a_parts_name_is_shown_with_a_capital(project):
    listing_set = make.products(project, 1, sources={"title": "chair", "colour of LED": "red"})
    campaign = study.opened_on(listing_set, [make.run(listing_set, "A", ["Stuhl", "rot"])], ["adequacy"])
    [page] = Visit(campaign.annotators.first()).work()["pages"].values()
    assert [row["part"] for row in page["rows"]] == ["Title", "Colour of LED"]


def test_a_long_document_is_cut_into_stretches_with_both_languages_around_them(project):
    campaign = study.of_documents(project, [2 * MOST_SEGMENTS + 3], systems={"A": "gut", "B": "mittel"})
    study.judge(campaign)
    assert sorted(len(quota.listing_ids) for quota in Quota.objects.all()) == [21, 21, 21]
    assert set(Counter(Screen.objects.values_list("listing", flat=True)).values()) == {2}
    positions = dict(Listing.objects.values_list("id", "position"))
    middle = [page for page in DocumentPage.objects.all() if len(page.rows) == 25]
    assert len(middle) == 2
    for page in middle:
        assert [row["asked"] for row in page.rows] == [False] * 2 + [True] * 21 + [False] * 2
        word = page.rows[5]["texts"][0][0].split()[-1]
        texts = [row["texts"][0][0] for row in page.rows]
        assert texts == [f"roter Stuhl Modell {positions[row['listing']]} {word}" for row in page.rows]


@pytest.mark.parametrize(("seed", "places"), [(0, 1), (1, 1), (2, 2)])
def test_shares_are_even_in_length_though_documents_are_not(project, seed, places):
    sizes = random.Random(seed).choices([1, 1, 2, 12], k=48)
    campaign = study.of_documents(
        project, sizes, systems={"A": "gut"}, annotators=4, annotators_per_listing=places, seed=seed
    )
    study.judge(campaign)
    assert is_finished(campaign)
    segments = list(Counter(Screen.objects.values_list("annotator", flat=True)).values())
    assert sum(segments) == places * sum(sizes)
    assert max(segments) - min(segments) <= 2 * max(sizes)


def test_half_a_product_does_not_count_once_its_lease_has_gone_to_another(project):
    campaign = study.of_products(project, 1, annotators=2)
    first, second = campaign.annotators.all()
    start(first, {})
    answer_screen(first, work_for(first).screens[0], study.careful())
    Annotator.objects.filter(pk=first.pk).update(lease_expires_at=timezone.now() - timedelta(minutes=1))
    study.simulate(second, study.careful())
    frame = observations_of(campaign)
    assert set(frame["annotator"]) == {second.name} and len(frame) == 9


@pytest.mark.parametrize(("protocol", "wholes"), [("adequacy", False), ("ranking", False), ("ranking", True)])
def test_hidden_checks_are_whole_pages_that_keep_their_formatting(project, protocol, wholes):
    campaign = study.of_products(project, 12, [protocol], check_rate=50, compare_wholes=wholes)
    study.judge(campaign, noise=0)
    damaged = Screen.objects.filter(kind="degraded")
    assert damaged and Screen.objects.filter(kind="repeat")
    for screen in damaged:
        assert screen.page.screens.count() == (1 if wholes else 3)
        assert screen.texts == screen.page.texts_for(screen.listing_id)
        visible, html = screen.page.rows[1]["texts"][screen.degraded_position]
        assert "<li>" in html and "<b>" in html and visible == visible_text(html)
    (person,) = QualityQuestion().compute(campaign).annotators
    assert person.degraded.passed > damaged.count() / 2 and person.consistency.repeats
    assert set(
        observations_of(campaign, ["counted"]).groupby(["listing", "system"], observed=True).size()
    ) == {1}


def test_a_campaign_grows_by_whole_documents(project):
    campaign = study.judge(study.of_documents(project, [3] * 8, sample_size=5))
    before = documents_in(campaign)
    grow(None, plan_growth(campaign, sample_size=10))
    after = documents_in(campaign)
    assert list(before.values()) == [3] * 2 and list(after.values()) == [3] * 4 and before <= after
    assert is_finished(study.judge(campaign)) and len(observations_of(campaign)) == 12 * 3


def test_only_those_who_were_shown_a_product_get_its_photographs(project):
    campaign = study.of_products(project, 12, pictures=3, judged_parts=["description"], sample_size=2)
    visit = Visit(annotator := campaign.annotators.get())
    screens = visit.work()["screens"]
    for screen in screens:
        title = Listing.objects.get(key=Screen.objects.get(token=screen["token"]).listing.document)
        wanted = [title.picture, *(one.picture for one in title.further_pictures.all())]
        got = [visit.client.get(url).content for url in (screen["picture"], *screen["further"])]
        assert got == [picture.file.read() for picture in wanted]
    other = Listing.objects.exclude(document__in=documents_in(campaign)).filter(part="title").first()
    assert visit.client.get(f"{annotator.path}pictures/{other.pk}/2/").status_code == 404
    assert visit.client.get(f"{screens[0]['picture']}4/").status_code == 404


def test_deleting_a_campaign_takes_its_pages(project, admin):
    campaign = study.judge(study.of_products(project, 2))
    close_campaign(None, campaign)
    delete_campaign(admin, campaign)
    purge_campaign(campaign.pk)
    assert not DocumentPage.objects.exists()


def test_the_form_offers_what_fits_the_set(project, as_lead):
    def offered(listing_set):
        study.graded_runs(listing_set)
        form = as_lead.get(f"/sets/{listing_set.pk}/campaigns/new/").context["form"]
        return {
            name: form[name].value() for name in ("whole_documents", "judged_parts") if name in form.fields
        }

    assert offered(make.listing_set(project, 4)) == {}
    assert offered(make.listing_set(project, 4, document="aabb")) == {"whole_documents": True}
    assert offered(make.products(project, 2)) == {"judged_parts": ["title", "description", "Colour"]}


def test_a_stretch_keeps_to_its_length_however_uneven_its_segments(project):
    sources = ["long " * 590] * 10 + ["short"] * 20
    listing_set = make.listing_set(project, sources, document=["D"] * 30)
    study.opened_on(listing_set, study.graded_runs(listing_set), ["adequacy"])
    assert [len(quota.listing_ids) for quota in Quota.objects.order_by("order")] == [2] * 5 + [20]


def test_each_listing_of_a_document_is_asked_about_its_own_picture(project):
    listing_set = make.listing_set(project, 4, pictures=True, document="aaab")
    study.judge(study.opened_on(listing_set, [], ["picture_study"], annotators=2))
    assert list(Counter(Screen.objects.values_list("listing", flat=True)).values()) == [2] * 4


@pytest.mark.parametrize(("wholes", "rows"), [(False, 12), (True, 4)])
def test_the_confidence_sequence_is_tuned_to_what_will_be_counted(project, wholes, rows):
    campaign = study.judge(study.of_documents(project, [3] * 4, ["ranking"], compare_wholes=wholes))
    assert planned_listings_of(campaign) == observations_of(campaign)["listing"].nunique() == rows


def test_more_annotators_on_each_leave_the_sample_as_it_is(project):
    for seed in range(4):
        campaign = study.of_documents(project, [25, 41], sample_size=40, seed=seed, systems={"A": "gut"})
        growth = plan_growth(campaign, campaign.listing_count, 2)
        assert growth.after.listing_count == campaign.listing_count > 40
