"""What every check keeps to. A new one needs a row in FAULTS."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.parts import DESCRIPTION, TITLE, StoredText, stored_text
from tests.translation.checks.checking import marked
from translation.checks import CHECKS, MOST_FINDINGS, Checker, Entry, RunContext, kinds

GLOSSARY = (
    Entry("boot", ("Stiefel",), forbidden=("Kofferraum",)),
    Entry("Red Wing", do_not_translate=True),
    Entry("", forbidden=("Replik",)),
)
SOURCE = "🥾 İ Red Wing boots for {name}, size 41, 20 cm"
OUTPUT = "🥾 Red Wing Stiefel für {name}, Größe 41, 20 cm"
KNOWN = {"stiefel", "für", "grösse"}
# The faulty output, and the texts marked in the source and in the output.
FAULTS = {
    "number": (OUTPUT.replace("41", "43"), ["41"], ["43"]),
    "unit": (OUTPUT.replace("cm", "mm"), ["20 cm"], ["20 mm"]),
    "term": (OUTPUT.replace("Red Wing", "Roter Flügel"), ["Red Wing"], []),
    "markup": (OUTPUT.replace("{name}", ""), ["{name}"], []),
    "untranslated": (SOURCE, [SOURCE], [SOURCE]),
    "empty": (" ", [SOURCE], []),
    "length": (f"{OUTPUT:.<80}Leder", [], ["Leder"]),
    "repetition": (OUTPUT.replace("Stiefel", "Stiefel Stiefel"), [], ["Stiefel Stiefel"]),
    "forbidden": (f"{OUTPUT} Repliken", [], ["Repliken"]),
    "invented": (f"{OUTPUT} Stiefelei", [], ["Stiefelei"]),
}
CHECKER = Checker(RunContext("en", "de", GLOSSARY, vocabulary=KNOWN))
PIECES = [
    *"012٣４½.,:/-'\"°%$€xhmk万İßǅ²\u0301ﬁ🥾靴",
    *("12", "000", "pm", "cm", "in", "ft", "million", "two", "zwei"),
    *"<b> </b> <p> < > &amp; { } {0} %s boots Stiefel Replik Kofferraum".split(),  # noqa: SIM905
    *(" ", " ", "\n", "\xa0", "Red Wing", "9" * 40),
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join)


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_marks_its_fault_in_code_points(name):
    output, in_source, in_output = FAULTS[name]
    found = CHECKER.findings(StoredText(SOURCE, ""), StoredText(output, ""), TITLE)
    [finding] = [each for each in found if each.check == name]
    assert (marked(SOURCE, finding.source), marked(output, finding.output)) == (in_source, in_output)
    assert finding.message.endswith(".")
    kind = kinds()[name]
    assert kind.name == name and kind.label and kind.summary.endswith(".")


def test_no_check_objects_to_a_sound_translation():
    assert [check.name for check in CHECKER.checks] == list(CHECKS)
    assert CHECKER.findings(StoredText(SOURCE, ""), StoredText(OUTPUT, ""), TITLE) == []


def test_an_empty_output_is_one_finding():
    assert [each.check for each in CHECKER.findings(StoredText(SOURCE, ""), StoredText("", ""))] == ["empty"]


def test_checks_that_lack_what_they_need_do_not_apply():
    left_out = set(CHECKS) - {
        check.name for check in Checker(RunContext("en", "en-GB", length_limit=0)).checks
    }
    assert left_out == {"term", "forbidden", "invented", "untranslated", "length"}


@pytest.mark.parametrize("languages", [("en", "de"), ("ja", "pl"), ("ar", "liv"), ("", "")])
def test_any_text_gives_spans_within_the_visible_texts(languages):
    checker = Checker(RunContext(*languages, GLOSSARY, 5, KNOWN))

    @settings(max_examples=150, derandomize=True, deadline=None, database=None)
    @given(texts, texts, st.sampled_from(["", TITLE, DESCRIPTION]))
    def holds(source, output, part):
        source, output = (
            stored_text(text.encode(errors="replace").decode(), part) for text in (source, output)
        )
        for finding in checker.findings(source, output, part):
            assert finding.check in CHECKS and finding.message
            for text, spans in ((source, finding.source), (output, finding.output)):
                assert all(0 <= start < end <= len(text.visible) for start, end in spans)

    holds()


@pytest.mark.parametrize(
    "language", ["ar", "fa", "hi", "th", "ko", "ru", "tr", "sr_Cyrl_RS", "zh-Hant", "xx-YY"]
)
def test_other_languages_get_their_numbers_checked(language):
    checker = Checker(RunContext("en", language, GLOSSARY))
    found = checker.findings(StoredText("size 41, 5 kg", ""), StoredText("ж 43, 5 kg", ""))
    assert [each.message for each in found] == ["“41” became “43”."]


def test_a_flood_of_findings_is_cut_short():
    source, output = (" ".join(map(str, range(start, start + 1500))) for start in (10_000, 20_000))
    assert len(CHECKER.findings(StoredText(source, ""), StoredText(output, ""), DESCRIPTION)) == MOST_FINDINGS
