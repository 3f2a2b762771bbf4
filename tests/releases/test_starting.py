import pytest

from core.errors import Refusal
from people.workload import open_work
from releases import drafts, scheduler
from releases.offers import offer_of
from releases.programmes import save_programme
from tests import make, study
from tests.releases import shop
from tests.releases.shop import text


def test_cancelling_stops_the_work_and_restores_the_baseline(admin, in_german):
    shop.add(in_german, "New", text("gut"))
    release = shop.started(admin, in_german, "Production", baseline="New")
    with pytest.raises(Refusal, match="still being judged"):
        drafts.new_draft(admin, in_german)
    scheduler.cancel(admin, release)
    assert set(shop.baselines(in_german).values()) == {"Production"}
    assert not any(open_work(person) for person in in_german.project.people.all())
    assert not shop.started(admin, in_german, "Production", baseline="New").comparisons.first().earlier_tries


def test_a_candidate_without_changes_or_with_gaps_is_refused(admin, programme):
    shop.add(programme, "Same", lambda n: text("alt")(n) + " ")
    with pytest.raises(Refusal, match="nothing to decide"):
        shop.started(admin, programme, "Same")
    run = make.run(drafts.current_sets(programme)[0], "Gaps", text("gut"))
    run.outputs.filter(listing__position=3).delete()
    with pytest.raises(Refusal, match="In German, Gaps lacks the outputs of 1 listing"):
        shop.started(admin, programme, "Gaps")


def test_outputs_that_the_baseline_lacks_do_not_ship_unnoticed(admin, project):
    products = make.products(project, 4)
    old, _ = study.translated_products(products, {"Production": "alt", "New": "gut"})
    programme = shop.programme(admin, [products])

    def proposal():
        old.output_count = old.outputs.count()
        old.save()
        release = drafts.new_draft(admin, programme)
        return drafts.propose(release, offer_of(release))

    old.outputs.filter(listing__document="P0").delete()
    assert "New translates 1 product that the baseline lacks. Nobody judges those." in proposal().cautions
    old.outputs.filter(listing__part="description").delete()
    with pytest.raises(Refusal, match="New translates “description” and Production does not"):
        proposal()


def test_starting_does_not_take_back_a_baseline_that_changed_meanwhile(admin, in_german, monkeypatch):
    shop.add(in_german, "Shipped", text("gleich"))
    shop.add(in_german, "New", text("gut"))
    plan_for = drafts.plan_for

    def interrupted(*arguments):
        save_programme(admin, in_german, baseline="Shipped")
        return plan_for(*arguments)

    monkeypatch.setattr(drafts, "plan_for", interrupted)
    with pytest.raises(Refusal, match="baseline was changed just now"):
        shop.started(admin, in_german, "New")
    assert set(shop.baselines(in_german).values()) == {"Shipped"}
