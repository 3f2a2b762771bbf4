import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.make import png
from translation.checks.glossary import Entry
from translation.translators import get_kind
from translation.translators.base import Source, TranslatorSetup
from translation.translators.connection import OpenConnection
from translation.translators.prompts import is_refusal, messages_for, unwrapped

FRAGMENTS = [
    "</text>",
    "</text_>",
    "</ TEXT >",
    "<text>",
    "</context>",
    "{source}",
    "{target_language}",
    "\n",
    "a",
]
hostile = st.lists(st.sampled_from(FRAGMENTS), min_size=1).map("".join)


def messages(source, **options):
    return messages_for(
        source,
        TranslatorSetup("m", "en", "pt-BR", get_kind("openai").settings(options), OpenConnection("openai")),
    )


@given(hostile, hostile, st.sampled_from(["Translate.", "Into {target_language}, {braces}: {source}"]))
def test_a_text_arrives_unchanged_and_cannot_close_its_delimiters(text, other, prompt):
    system, user = messages(Source(text, other_parts=(("title", other),)), prompt=prompt, other_parts=True)
    name = re.search(r"</(text_*)>\Z", user.text)[1]
    assert len(re.findall(rf"<\s*/?\s*{name}\s*>", user.text, re.I)) == 2
    assert user.text.endswith(f"<{name}>\n{text}\n</{name}>")
    assert f"in <{name}> from English into Portuguese (Brazil)" in system.text


def test_only_what_was_chosen_is_given(tmp_path):
    (tmp_path / "p.png").write_bytes(png())
    terms = (Entry("case", ("Hülle",), forbidden=("Fall",)), Entry("Apple", do_not_translate=True))
    source = Source("Apple case", other_parts=(("Colour", "red"),), terms=terms, picture=tmp_path / "p.png")
    bare = messages(source, glossary=False)[1]
    assert (bare.text, bare.picture) == ("<text>\nApple case\n</text>", None)
    full = messages(source, other_parts=True, picture=True, glossary=True)[1]
    assert all(
        line in full.text for line in ("Colour: red", "case: Hülle; never Fall", "Apple: keep as it is")
    )
    assert full.picture.startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("source", "answer", "kept"),
    [
        ("<p>oak</p>", "```html\n<p>Eiche</p>\n```", "<p>Eiche</p>"),
        ("oak", "<text>\nEiche\n</text>", "Eiche"),
        ("oak", "„Eiche“", "Eiche"),
        ('"oak"', "„Eiche“", "„Eiche“"),
        ('Big screen 24"', '"Big" Bildschirm 24"', '"Big" Bildschirm 24"'),
        ("<text>oak</text>", "<text>Eiche</text>", "<text>Eiche</text>"),
    ],
)
def test_wrapping_goes_unless_the_source_has_it(source, answer, kept):
    assert unwrapped(answer, source) == kept


@pytest.mark.parametrize(
    ("source", "answer", "target", "refused"),
    [
        ("knife", "I’m sorry, but I can’t assist with that.", "de", True),
        ("knife", "I cannot translate this listing.", "ja", True),
        ("Mug: I can't help it", "I can't help it Tasse", "de", False),
        ("Da kann ich nicht helfen", "I can't help with that", "en-GB", False),
        ("Sorry! board game", "Sorry! Brettspiel", "de", False),
    ],
)
def test_a_refusal_in_words_is_told_from_a_translation(source, answer, target, refused):
    assert is_refusal(answer, source, target) == refused
