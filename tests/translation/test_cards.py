import random
from itertools import combinations

from tests import make, study
from translation.cards import find_cards


def cards(client, listing_set, **query):
    found = client.get(listing_set.get_absolute_url(), query).context["cards"]
    return [[row.listing.key for row in card.rows] for card in found]


def test_no_product_is_split_over_pages(as_lead, project):
    products = make.products(project, 23)
    products.listings.filter(key="P22#Colour").delete()
    type(products).objects.update(listing_count=68)
    pages = [cards(as_lead, products, page=number) for number in (1, 2)]
    assert [len(page) for page in pages] == [20, 3]
    assert pages[1][0] == ["P20", "P20#description", "P20#Colour"]
    assert pages[1][-1] == ["P22", "P22#description"]


def test_any_stretch_of_products_with_gaps_is_found_by_one_query(project, django_assert_max_num_queries):
    products, draw = make.products(project, 9), random.Random(1)
    further = list(products.listings.filter(key__contains="#"))
    products.listings.filter(pk__in=[each.pk for each in draw.sample(further, 8)]).delete()
    for position, listing in enumerate(products.listings.all()):
        products.listings.filter(pk=listing.pk).update(position=position)
    products.listing_count -= 8
    whole = [[each.position for each in products.listings.filter(document=f"P{n}")] for n in range(9)]
    for start, stop in combinations(range(10), 2):
        with django_assert_max_num_queries(1) as queries:
            assert list(map(list, find_cards(products, "")[start:stop])) == whole[start:stop]
        assert f"LIMIT {stop - start + 1}" in queries[0]["sql"]


def test_a_search_finds_the_whole_product_by_any_part_but_not_by_its_markup(as_lead, project):
    products = make.products(project, 3)
    study.translated_products(products)
    assert cards(as_lead, products, q="größe 1") == [["P1", "P1#description", "P1#Colour"]]
    assert cards(as_lead, products, q="<li>") == []


def test_a_description_is_shown_cleaned_with_its_differences_marked(as_lead, project):
    products = make.products(project, 1, pictures=3)
    study.translated_products(products, {"A": "gut", "B": "schlecht"})
    page = as_lead.get(products.get_absolute_url()).text
    assert "<li>Größe 0 <mark>gut</mark></li>" in page
    assert (page.count("Show the markup"), page.count('<img src="/pictures/')) == (3, 3)
    assert "1 product, English to German, 1 with a picture" in page


def test_a_documents_segments_stand_together(as_lead, project):
    documents = make.listing_set(project, 5, document=["a", "a", "a", "b", "b"])
    assert [len(card) for card in cards(as_lead, documents)] == [3, 2]
    assert [len(card) for card in cards(as_lead, documents, q="b")] == [2]
    assert "2 documents of 5 segments" in as_lead.get(documents.get_absolute_url()).text


def test_a_card_shows_each_reference_with_its_markup(as_lead, project):
    products = make.products(project, 1)
    references = {"references": ["Ganz rot", "Sehr rot"], "references_html": ["", "<p><b>Sehr</b> rot</p>"]}
    products.listings.filter(part="description").update(**references)
    page = as_lead.get(products.get_absolute_url()).text
    assert "Reference 2" in page and "Ganz rot" in page and "&lt;b&gt;Sehr&lt;/b&gt;" in page
