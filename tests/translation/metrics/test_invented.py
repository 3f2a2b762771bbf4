import unicodedata

import pytest

from translation.metrics import Settings
from translation.metrics.invented import InventedWord, invented_words, vocabulary


def invented(outputs, known, language="de"):
    return invented_words(outputs, vocabulary(known, Settings(language)), Settings(language))


def test_invented_words_are_counted_and_lead_to_their_listings():
    outputs = ["Sammlerset mit Schneidsattel", "Sattel mit Set", "schneidsattel, SCHNEIDSATTEL!"]
    assert invented(outputs, ["Sattel mit Set", "collector's set"]) == [
        InventedWord("Schneidsattel", 3, (0, 2)),
        InventedWord("Sammlerset", 1, (0,)),
    ]


@pytest.mark.parametrize(
    "output", ["„GRÖSSE“ 42,5", "Leder-Tasche/Shirt", unicodedata.normalize("NFD", "Größe"), "iPhone 👜", ""]
)
def test_case_punctuation_numbers_and_unicode_forms_invent_nothing(output):
    assert invented([output], ["Tasche (Leder), Größe M", "T-Shirt", "全新iPhone手机"]) == []


def test_combining_marks_stay_in_their_word():
    assert [found.word for found in invented(["लाल कमीज़"], ["लाल"], "hi")] == ["कमीज़"]


def test_in_chinese_an_unknown_character_is_invented_and_a_new_sentence_is_not():
    assert [found.word for found in invented(["红色手机壳"], ["手机", "红色"], "zh")] == ["壳"]
