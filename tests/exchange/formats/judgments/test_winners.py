import pytest

from core.errors import Refusal

PAIRS = [("X", "Y"), ("Y", "X"), ("X", "Y"), ("X", "Y")]


def table(header, winners, pairs=PAIRS):
    rows = (f"{n},{a},{b},{winner}\n" for n, ((a, b), winner) in enumerate(zip(pairs, winners, strict=True)))
    return f"item,{header}\n{''.join(rows)}"


def firsts(found):
    rows = found.observations
    return (
        rows[rows["value"] == 1]
        .groupby("listing")["system"]
        .agg(lambda names: "".join(sorted(names)))
        .tolist()
    )


@pytest.mark.parametrize(
    ("header", "winners"),
    [
        ("System A,System B,Winner", ["X", "x", "Y", "Tie"]),
        ("System A,System B,Preference", ["A", "B", "b", "="]),
        ("model_a,model_b,winner", ["model_a", "model_b", "model_b", "tie (bothbad)"]),
        ("left,right,choice", ["left", "right", "right", "both"]),
        ("system1,system2,better", [1, 2, 2, 0]),
    ],
)
def test_a_winner_is_named_or_pointed_at(read, header, winners):
    assert firsts(read(table(header, winners))) == ["X", "X", "Y", "XY"]


def test_columns_of_translations_are_the_systems(read):
    texts = [(f"Stuhl {n}", f"Sessel {n}") for n in range(4)]
    found = read(table("System A,System B,Winner", ["A", "A", "B", ""], texts))
    assert firsts(found) == ["System A", "System A", "System B"] and len(found.outputs) == 6
    assert found.problems[0].message == "Left out 1 row without a winner."


def test_a_loser_names_the_other_system(read):
    assert firsts(read("item,winner,loser\n1,X,Y\n2,Z,X\n")) == ["X", "Z"]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (table("System A,System B,Winner", ["X", "Y", "Z", "X"]), "row 4, column “Winner”: “Z” is neither"),
        (table("system1,system2,winner", [0, 1, 1, 0]), "“0” is neither"),
        ("item,winner\n1,X\n2,Y\n3,Z\n", "which two systems"),
        ("item,winner\n1,X\n2,tie\n", "which two systems"),
        ("item,rating\n1,good\n2,bad\n", "“good” is not a number"),
        ("item,system,rating\n1,A,X\n1,B,Y\n", "“X” is not a number"),
    ],
    ids=lambda value: value[-24:],
)
def test_what_is_unclear_is_refused(read, file, message):
    with pytest.raises(Refusal, match=message):
        read(file)


def test_a_few_rows_of_different_systems_are_not_taken_for_translations(read):
    assert firsts(read(table("system_a,system_b,winner", "AB", ["PQ", "RS"]))) == ["P", "S"]
