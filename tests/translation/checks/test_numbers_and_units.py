import random

import pytest
from babel.numbers import format_decimal

from core.parts import StoredText
from tests.translation.checks.checking import checks, findings
from translation.checks.reading import comparison
from translation.checks.reading.skim import agree_at_a_glance
from translation.checks.reading.words import CheckedText


def cases(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


SOUND = """
    en de | 1,000.5 | 1.000,5
    en de | 13.3" laptop | Laptop 13,3 Zoll
    en de | 13.3-inch laptop | 13.3-Zoll-Laptop
    en de | two chairs | 2 Stühle
    en de | 2 chairs | zwei Stühle
    en de | 3-piece set | dreiteiliges Set
    en de | twenty-one cards | 21 Karten
    en de | 13.3" | 33,8 cm
    en de | 10 x 20 in | 25 x 50 cm
    en de | 10"W x 20"H | 25,4 cm B x 50,8 cm H
    en de | 10 L x 20 W x 5 H cm | 10 x 20 x 5 cm
    en de | 5 lb | 2,3 kg
    en de | 1 lb | 450 g
    en de | 350 °F | 180 °C
    en de | -4°F | -20 °C
    en de | 5'10" | 178 cm
    en de | 12 oz mug | Becher 355 ml
    en de | 12 inch (30 cm) | 30 cm
    en de | 12 inch | 12 Zoll (30,5 cm)
    en de | 1.5 m | 150 cm
    en de | 1 1/2 inch | 1,5 Zoll
    en de | ½ cup | 0,5 Tassen
    en de | 1.5 million | 1,5 Mio.
    en de | $1,299.00 | 1.299 $
    en de | at 2:30 pm | um 14.30 Uhr
    en de | on 12/24/2020 | am 24.12.2020
    en de | March 5, 2020 | 05.03.2020
    en de | call 030 1234567 | Tel. 030 123 45 67
    en de | until 12/24 | bis 24.12.
    en de | 2 in 1 | 2-in-1
    en de | 50% cotton | 50 Prozent Baumwolle
    en de | 20 sq ft | 1,86 m2
    en de | sizes 8,10,12 | Größen 8, 10, 12
    en de | 30 cm long | Länge (cm): 30
    en de | of 3 meters | von 3 Metern
    en de | 80s dress | Kleid der 1980er
    en de | .5 mm | 0,5 mm
    en de | iPhone 12 128GB | iPhone 12, 128 GB
    en fr | 1,250.75 kg and 64 GB | 1 250,75 kg et 64 Go
    en fr | 15 inches, eighty pieces | 15 pouces, 80 pièces
    en fr | at 10:30 | à 10h30
    en es | 2 shirts, 15.6 inch | dos camisas, 15,6 pulgadas
    en es-MX | 1,500 ml | 1,500 ml
    en it | 3 lamps, 2 lb | tre lampade, 0,9 kg
    en pt | 2 bags, 10 inches | duas malas, 10 polegadas
    en pl | 13-inch, with 2 pockets | 13-calowy, z dwiema kieszeniami
    en nl | 4 legs, 1,000 g | vier poten, 1 kg
    en ja | 13.3-inch, 15,000 yen | １３．３インチ、1万5000円
    en ja | 2 cups, 10 cm | カップ二個、10センチです
    en zh | 1.5 million, 5 kg, 2 bags | 150万，5公斤，两个袋子
    zh en | 长30厘米，三件 | 30 cm long, 3 pieces
    en ar | size 41 | مقاس ٤١
    en de-CH | 1,000.5 | 1’000.5
"""
WRONG_NUMBERS = """
    en de | size 41 | Größe 43
    en de | size 41 | Größe
    en de | blue shirt | blaues Hemd 42
    en de | 1.5 l | 15 l
    en de | 13.3 | 3,13
    en de | 1,000 ml | 1,000 ml
    en de | 10 inch | 30 cm
    en de | 5 lb | 3 kg
    en de | 350 °F | 150 °C
    en de | -5 °C | 5 °C
    en de | two chairs | 3 Stühle
    en de | two chairs | drei Stühle
    en de | 5 billion | 5 Billionen
    en de | 10 x 10 x 5 cm | 10 x 5 x 5 cm
    en de | model XR500 | Modell XR550
    en de | 1/2 inch | 1/4 Zoll
    en de | 1 1/2 inch | 1/2 Zoll
    en de | 3/4 inch | 3 3/4 Zoll
    en fr | 1,000 pieces | 1 pièce
    en ja | size 41 | サイズ４３
    en zh | 1.5 million | 15万
"""
WRONG_UNITS = """
    en de | 13.3" | 13,3 cm
    en de | 10 x 20 in | 10 x 20 cm
    en de | 5 lb | 5 kg
    en de | 5 mm | 5 m
    en de | 12 V | 12 W
    en de | 90 °F | 90 °C
    en de | $20 | 20 €
    en de | 500 ml bottle | Flasche 500
    en de | 2 years | 2 Monate
    en fr | 64 GB | 64 Mo
    en es | 15 inches | 15 pies
    en it | 15 inches | 15 centimetri
    en pt | 3 kg | 3 libras
    en pl | 13 inches | 13 metrów
    en nl | 3 liters | 3 milliliter
    en ja | 13 inch | 13センチ
    en zh | 5 lb | 5公斤
"""


def of_quantities(languages, source, output):
    return [check for check in checks(source, output, languages) if check in ("number", "unit")]


@pytest.mark.parametrize("languages, source, output", cases(SOUND))
def test_the_same_quantity_in_another_form_is_no_finding(languages, source, output):
    assert of_quantities(languages, source, output) == []


@pytest.mark.parametrize("languages, source, output", cases(WRONG_NUMBERS))
def test_a_wrong_number_is_one_finding(languages, source, output):
    assert of_quantities(languages, source, output) == ["number"]


@pytest.mark.parametrize("languages, source, output", cases(WRONG_UNITS))
def test_a_wrong_unit_is_one_finding(languages, source, output):
    assert of_quantities(languages, source, output) == ["unit"]


@pytest.mark.parametrize("source, output", [("size 10.5", "Größe 10, 5"), ("sizes 41 42", "Größen 4142")])
def test_a_number_that_is_torn_apart_or_run_together_is_found(source, output):
    assert "number" in checks(source, output)


def test_a_copied_number_that_changes_its_meaning_is_explained():
    [finding] = findings("1,500 ml", "1,500 ml")
    assert finding.message == "“1,500” means 1500 in the source, but “1,500” means 1.5 in the translation."


@pytest.mark.parametrize("language", ["de", "fr", "es", "it", "pt", "pl", "nl", "ja", "zh", "hi", "ru"])
def test_any_number_may_take_its_local_form_but_no_other_value(language):
    rng = random.Random(language)
    for _ in range(100):
        value = rng.randrange(1, 10 ** rng.randint(1, 8)) / 10 ** rng.randint(0, 3)
        source = f"a {format_decimal(value, locale='en')} kg"
        right, wrong = (f"b {format_decimal(each, locale=language)} kg" for each in (value, value * 10))
        assert of_quantities(f"en {language}", source, right) == [], (source, right)
        assert of_quantities(f"en {language}", source, wrong) == ["number"], (source, wrong)


def test_the_quick_look_passes_nothing_that_a_full_reading_finds(monkeypatch):
    rng = random.Random(1)
    numbers = ["5", "5", "1,000", "1.000", "2.5", "2,5", "-5", "$5", "1/2"]
    words = ["", "cm", "inch", "Zoll", "m", "million", "km", "km/h", "miles per hour", "miles", "°C"]
    words += ["° F", "pm", "W", "red", "sq ft", "sq m", "%", "US dollars"]
    words += ["K", "k m", "b", "l", "L cm", "L x 5 cm", "Watt", "t", "h"]
    monkeypatch.setattr(comparison, "agree_at_a_glance", lambda *texts: False)
    passed = 0
    for _ in range(30_000):
        source, output = (
            CheckedText(StoredText(f"{rng.choice(numbers)} {rng.choice(words)}", ""), each)
            for each in ("en", "de")
        )
        if agree_at_a_glance(source, output):
            passed += 1
            assert not any(comparison.differences(source, output)), (source.visible, output.visible)
    assert passed > 50
