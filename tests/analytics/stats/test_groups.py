import pytest
from scipy import stats

from core.criteria import Criterion
from tests.analytics.stats.observations import DIRECT, RANKING, result, study, table

DIFFICULTY = Criterion(
    "difficulty", "Difficulty", lower_is_better=True, minimum=1, maximum=5, about_listing=True
)


def picture_study():
    ratings = {"listing only": [2, 2, 3, 3, 3, 4], "listing and picture": [1, 2, 2, 2, 2, 2, 2, 2, 3]}
    rows = [
        (f"{arm} {n}", listing, None, rating, arm)
        for arm, given in ratings.items()
        for n, rating in enumerate(given)
        for listing in range(n + 1)  # a busy annotator still counts once
    ]
    return table(rows, "annotator listing system value group")


def test_the_picture_study_gives_the_table_of_calixto_et_al():
    found = result(picture_study(), DIFFICULTY)
    arms = [(arm.name, arm.annotators, round(arm.mean, 2), round(arm.sd, 2)) for arm in found.groups.arms]
    assert arms == [("listing and picture", 9, 2.0, 0.5), ("listing only", 6, 2.83, 0.75)]
    assert "differ" in found.groups.verdict[0] and "F(1, 13) = 6.72, p = 0.022" in found.groups.verdict[0]
    assert (found.systems, found.pairs, found.agreement.unit) == ((), (), "listings")


def test_an_open_picture_study_names_no_difference():
    groups = result(picture_study(), DIFFICULTY, planned_listings=20).groups
    assert "differ" not in " ".join(groups.verdict) and groups.anova.p is None


def test_a_question_put_to_one_arm_has_its_mean_and_no_test():
    groups = result(picture_study().query("group == 'listing only'"), DIFFICULTY).groups
    assert groups.arms[0].mean == pytest.approx(17 / 6) and "two groups" in groups.anova.reason


def test_a_group_that_joined_in_a_later_round_is_not_set_apart_by_the_drift():
    visits = [
        ("ann", "staff", 1, 40),
        ("bo", "staff", 1, 44),
        ("ann", "staff", 2, 70),
        ("cy", "agency", 2, 70),
    ]
    rows = [(who, 1, system, score, group, round) for who, group, round, score in visits for system in "AB"]
    groups = result(table(rows, "annotator listing system value group judged_in_round"), DIRECT).groups
    assert [(arm.name, arm.annotators, arm.mean) for arm in groups.arms] == [
        ("agency", 1, 70),
        ("staff", 1, 70),
    ]


def test_an_annotator_in_both_groups_rules_the_anova_out():
    groups = result(picture_study().assign(annotator="ann"), DIFFICULTY).groups
    assert groups.anova.f is None and "several groups" in groups.anova.reason


@pytest.mark.parametrize("criterion", [DIRECT, RANKING])
def test_an_arm_that_reverses_a_pair_is_found(criterion):
    observations = study(criterion, annotators=12, quality=(-1, 1))
    pictured = observations["annotator"] < "a04"
    observations["group"] = pictured.map({True: "picture", False: "text"})
    assert not result(observations, criterion).groups.pairs[0].differs

    observations.loc[pictured, "system"] = observations["system"].map({"A": "B", "B": "A"})
    groups = result(observations, criterion).groups
    (effect,) = groups.pairs
    wide = observations.pivot(index=["group", "annotator", "listing"], columns="system", values="value")
    gap = wide[effect.a] - wide[effect.b]
    own = (gap if criterion is DIRECT else gap[gap != 0] < 0).groupby(["group", "annotator"]).mean()
    assert [arm.mean for arm in effect.arms] == pytest.approx([own["picture"].mean(), own["text"].mean()])
    assert effect.anova.f == pytest.approx(stats.f_oneway(own["picture"], own["text"]).statistic)
    assert effect.differs and groups.verdict[-1].startswith("The groups differ on")
