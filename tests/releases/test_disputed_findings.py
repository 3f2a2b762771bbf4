from campaigns.findings.confirming import open_confirming, outcomes_in
from campaigns.simulation import simulate_block
from releases.findings import findings_of
from tests.releases import shop


def test_wrong_sizes_do_not_ship_because_people_disagree_about_them(admin, in_german):
    shop.add(in_german, "New", shop.text("gut", wrong=lambda n: n % 2))
    release = shop.judge(shop.started(admin, in_german), flagging=False, kinds=["sample"])
    one = release.comparisons.get()
    again = open_confirming(admin, one.listing_set, findings_of(one).new.found, "Again", 1)
    while simulate_block(again.annotators.get(), lambda screen: [1]):
        pass
    shop.judge(release, flagging=False)
    assert set(outcomes_in(one.listing_set).values()) == {"disputed"}
    assert shop.outcomes(release) == {("New", "de"): "not_shown"}
