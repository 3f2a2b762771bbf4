import random

import pytest

from core.differences import highlight_differences


def marked(*texts):
    return [[piece.text for piece in pieces if piece.differs] for pieces in highlight_differences(texts)]


def test_neighbouring_words_that_differ_are_one_piece():
    assert marked("ein roter großer Stuhl", "ein Stuhl aus Holz") == [["roter großer"], ["aus Holz"]]


def test_chinese_is_compared_by_character():
    assert marked("红色椅子", "蓝色椅子") == [["红"], ["蓝"]]


def longest_common(first, second):
    row = [0] * (len(second) + 1)
    for word in first:
        above, row = row, [0]
        for index, other in enumerate(second):
            row.append(above[index] + 1 if word == other else max(above[index + 1], row[index]))
    return row[-1]


@pytest.mark.parametrize("seed", range(5))
def test_the_pieces_join_to_the_text_and_mark_as_few_words_as_possible(seed):
    rng = random.Random(seed)
    for _ in range(100):
        texts = [
            rng.choice([" ", "  ", "\t"]).join(rng.choices(["a", "b", "ab", "ö", "🙂"], k=rng.randrange(9)))
            for _ in range(2)
        ]
        for text, pieces in zip(texts, highlight_differences(texts), strict=True):
            assert "".join(piece.text for piece in pieces) == text
            plain = " ".join(piece.text for piece in pieces if not piece.differs).split()
            assert len(plain) == longest_common(*(one.split() for one in texts))
