"""Markup, copies, length and repetition."""

import pytest

from core.markup import visible_text
from core.parts import DESCRIPTION, TITLE
from tests.translation.checks.checking import checks, findings, marked
from translation.checks import Entry

LONG = " ".join(
    ["Wunderschöne handgefertigte Umhängetasche aus echtem Rindsleder", "mit verstellbarem Riemen"]
)


@pytest.mark.parametrize(
    "source, output, expected",
    [
        ("<b>Red</b> bag", "<b>Rote Tasche", ["“</b>” is missing."]),
        ("<b>Red</b> bag", "Rote Tasche", ["“<b>” is missing."]),
        ('<a href="x">Red</a> bag', "Rote Tasche", ['“<a href="x">” is missing.']),
        ("Red bag", "<b>Rote</b> Tasche", ["“<b>” is not in the source."]),
        (
            "<b>Red</b> bag",
            "<b><b>Rote Tasche",
            ["“<b>”: 2 in the translation, but 1 in the source.", "“</b>” is missing."],
        ),
        ("<b>Red</b> bag", "</b>Rote<b> Tasche", ["“</b>” is out of order."]),
        ("a<br>b<br>c", "d<br>e f", ["“<br>”: 1 in the translation, but 2 in the source."]),
        ("Hi {name}", "Hallo {Name}", ["“{name}” is missing.", "“{Name}” is not in the source."]),
        ("Hi %s", "Hallo", ["“%s” is missing."]),
        ("Hi {{x}}", "Hallo {{x}", ["“{{x}}” is missing.", "“{x}” is not in the source."]),
        (
            '<a href="/1">x</a>',
            '<a href="/2">y</a>',
            ['“<a href="/1">” is missing.', '“<a href="/2">” is not in the source.'],
        ),
        ("<b>Red</b> <i>bag</i><br>", "<i>Sac</i> <B>rouge</B><br />", []),
        ("<img alt='red' src='a.png'>x", '<img src="a.png" alt="rot">y', []),
        ("%s has %d, {{ x }}", "%2$d hat %1$s, {{x}}", []),
        ("<NEW> 100%silk, 20% discount", "<NEU> 100% Seide, 20%d'économie", []),
    ],
)
def test_markup(source, output, expected):
    assert [finding.message for finding in findings(source, output)] == expected


def test_a_descriptions_lost_tag_is_marked_in_its_visible_text():
    source = "<h1>Bag</h1><p>Of <b>real leather</b> &amp; 5 kg</p>"
    output = "<h1>Tasche</h1><p>Aus <b>echtem Leder &amp; 6 kg</p>"
    number, markup = findings(source, output, part=DESCRIPTION)
    assert marked(visible_text(output), number.output) == ["6 kg"]
    assert marked(visible_text(source), markup.source) == ["leather"]


@pytest.mark.parametrize(
    "source, output, is_found",
    [
        ("red dress", "Red dress", True),
        ("Red Leather Wallet", "Red Leather Wallet", True),
        (
            "Nice bag, and it comes with a strap for free",
            "Schöne Tasche, and it comes with a strap for free",
            True,
        ),
        ("Kuyichi Jeans ANNA 32", "Kuyichi Jeans ANNA 32", False),
        ("The North Face Hoodie", "The North Face Hoodie", False),
        ("Book Harry Potter and the Goblet of Fire", "Buch Harry Potter and the Goblet of Fire", False),
    ],
)
def test_untranslated(source, output, is_found):
    glossary = [Entry("The North Face", do_not_translate=True)]
    assert checks(source, output, glossary=glossary) == (["untranslated"] if is_found else [])


@pytest.mark.parametrize(
    "source, part, limit, is_found",
    [
        ("Leather bag", "", None, True),
        ("Leather bag, brown.", TITLE, None, True),
        ("This is a leather bag.", "", None, False),
        ("Leather bag", DESCRIPTION, None, False),
        ("Leather bag", DESCRIPTION, 50, False),
        (LONG[::-1], TITLE, None, False),
        (LONG[::-1], TITLE, 80, True),
        ("Leather bag", TITLE, len(LONG), False),
        ("Leather bag", TITLE, 0, False),
    ],
)
def test_length(source, part, limit, is_found):
    assert checks(source, LONG, part=part, length_limit=limit) == (["length"] if is_found else [])


@pytest.mark.parametrize(
    "source, output, expected",
    [
        ("red bag", "rot rot rot Tasche", ["rot rot rot"]),
        ("bag of leather", "Tasche aus Leder aus Leder", ["aus Leder aus Leder"]),
        ("leather bag", "Lederlederlederlederledertasche", ["Lederlederlederlederleder"]),
        ("leather bag", "革のバッグバッグバッグ", ["バッグバッグバッグ"]),
        ("women who carry the bag", "Frauen, die die Tasche tragen", []),
        ("Duran Duran shirt", "Duran Duran Hemd", []),
    ],
)
def test_repetition(source, output, expected):
    assert [text for each in findings(source, output) for text in marked(output, each.output)] == expected
