import pytest

from core.errors import Refusal
from tests import make
from translation.runs import edit_system


def names(listing_set):
    return [run.name for run in listing_set.runs.filter(published=True)]


@pytest.mark.parametrize("systems", [["A", "A", "A (run 2)"], ["A (run 2)", "A", "A"]])
def test_a_run_cannot_take_the_name_of_another(project, systems):
    listing_set = make.listing_set(project, 2)
    for name in systems[:2]:
        make.run(listing_set, name, ["x", "y"])
    with pytest.raises(Refusal, match=r"two runs called A \(run 2\)"):
        make.run(listing_set, systems[2], ["x", "y"])
    assert sorted(names(listing_set)) == ["A", "A (run 2)"]


def test_nor_can_renaming_give_two_runs_one_name(project):
    listing_set = make.listing_set(project, 2)
    *_, other = (make.run(listing_set, name, ["x", "y"]) for name in "AAB")
    with pytest.raises(Refusal, match=r"two runs called A \(run 2\)"):
        edit_system(other.system, "A (run 2)", "")
    assert names(listing_set) == ["A", "A (run 2)", "B"]
