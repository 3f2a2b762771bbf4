"""A picker of sets says why it leaves one out."""

from types import SimpleNamespace

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from listings.models import ListingSet
from tests import make
from tests.exchange.helpers import confirm, upload_listings
from tests.training.helpers import ask_for, monolingual_set, needs_neural
from training.models import TrainedModel


@pytest.fixture
def odd(project, sets):
    german, synthetic = monolingual_set(project, ["roter Stuhl"]), make.listing_set(project, name="Machine")
    unknown = make.listing_set(project, name="Unknown")
    ListingSet.objects.filter(pk=synthetic.pk).update(synthetic=True)
    ListingSet.objects.filter(pk=unknown.pk).update(source_language="", target_language="")
    return SimpleNamespace(german=german, synthetic=synthetic, unknown=unknown)


def finished_model(sets, engine, **choices):
    """Only its page is needed, so it is not trained."""
    model = ask_for(sets, backwards=choices.get("backwards", False))
    TrainedModel.objects.filter(pk=model.pk).update(archive="a.zip", engine=engine, record={"settings": {}})
    return model


@pytest.mark.parametrize(
    ("route", "reasons"),
    [
        ("training:new", ["German only has no reference", "Machine is synthetic", "train has reference"]),
        pytest.param("study:studies", ["German only has no ref", "train has reference"], marks=needs_neural),
        ("training:split", ["German only has no reference", "Machine is synthetic"]),
        ("training:corpora", ["Unknown does not say which language"]),
    ],
)
def test_a_form_accounts_for_every_set(project, odd, as_admin, route, reasons):
    response = as_admin.get(reverse(route, args=[project.pk]))
    assert all(reason in strip_tags(response.text) for reason in reasons)
    form = response.context["form"]
    for name in form.offered:
        shown = form[name].as_field_group()
        assert shown in response.text
        for each in project.sets.all():
            assert (f'value="{each.pk}"' in shown) != (f'href="{each.get_absolute_url()}"' in shown)


@pytest.mark.parametrize(
    "route", ["training:new", "training:split", pytest.param("study:studies", marks=needs_neural)]
)
def test_a_form_with_nothing_to_offer_names_the_sets_too(project, as_admin, route):
    monolingual_set(project, ["roter Stuhl"])
    assert "German only has no reference" in strip_tags(as_admin.get(reverse(route, args=[project.pk])).text)


@pytest.mark.parametrize("guessed_target", ["", "fr"])
def test_a_german_only_set_is_offered_wherever_it_is_of_use(project, sets, as_admin, guessed_target):
    files = {"t.csv": "Titel\nRoter Stuhl aus Eiche\nBlaue Lampe mit Schirm\n"}
    german = confirm(as_admin, upload_listings(as_admin, project, files))
    if guessed_target:  # as earlier releases did
        ListingSet.objects.filter(pk=german.pk).update(target_language=guessed_target)
    for route, field in [
        ("training:new", "monolingual_sets"),
        ("study:studies", "monolingual_set"),
        ("training:corpora", "training_sets"),
    ]:
        form = as_admin.get(reverse(route, args=[project.pk])).context["form"]
        assert german in form.offered[field]
    assert [code for code, _ in form.fields["language"].choices] == ["de", "en"]
    page = as_admin.get(finished_model(sets, "pbsmt", backwards=True).get_absolute_url())
    assert page.context["to_back_translate"].offered == [german]
    assert "train is in English, and the model reads German" in strip_tags(page.text)


@needs_neural
def test_a_models_page_says_which_sets_it_cannot_work_on(project, sets, odd, as_admin):
    ListingSet.objects.filter(pk=sets.dev.pk).update(target_language="fr")
    model = finished_model(sets, "nmt_m")
    text = strip_tags(as_admin.get(model.get_absolute_url()).text)
    assert "German only is in German, and the model reads English" in text
    assert "dev is for translation into French, and the model writes German" in text
    assert "test has fewer than two pictures" in text
    page = as_admin.get(reverse("training:choose_model", args=[odd.german.pk])).text
    assert "PBSMT (English to German)" in strip_tags(page)
