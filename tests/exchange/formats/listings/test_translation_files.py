"""XLIFF, TMX and WMT's files. The sample texts are model-written."""

import json

import pytest

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.files import InputFile
from exchange.formats.listings import ColumnRole
from exchange.formats.listings.suggestions import EVERY_TARGET
from exchange.formats.outputs import OutputsFile
from exchange.formats.set_index import SetIndex
from tests.exchange.formats.samples import read, save, texts_of
from tests.paths import FAULTS


def xliff(folder, units):
    frame = '<xliff xmlns:v="vendor"><file source-language="en" target-language="de">{}</file></xliff>'
    return save(folder, "t.xlf", frame.format(units))


def tmx(folder, *units):
    return save(folder, "t.tmx", f'<tmx><header srclang="en"/><body>{"".join(units)}</body></tmx>')


def tu(attributes="", **texts):
    variants = (f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in texts.items())
    return f"<tu {attributes}>{''.join(variants)}</tu>"


def json_lines(folder, *lines):
    return save(folder, "t.jsonl", "\n".join(map(json.dumps, lines)))


@pytest.mark.parametrize(
    ("name", "texts", "problem"),
    [
        (
            "inline-break.xlf",
            [("1", "Oak chair set of two", "Eichenstuhl Zweierset"), ("2", "Salt mill", "Mühle für Salz")],
            "",
        ),
        ("tracked-changes.sdlxliff", [("u1", "Leather boots", "Lederstiefel")], ""),
        ("translate-no.xlf", [("1", "Oak chair", "Eichenstuhl")], ""),
        ("two-target-languages.xlf", [("1", "Oak chair", "Eichenstuhl")], "en to fr (1 text)"),
    ],
)
def test_xliff_gives_the_texts_that_a_reader_would_see(name, texts, problem):
    reader, listings = read(InputFile.at(FAULTS / name))
    assert (texts_of(listings), reader.source_language, reader.target_language) == (texts, "en", "de")
    assert [problem in each.message for each in reader.problems] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('Oak,<ph type="fmt" subType="xlf:lb"/>new', "Oak, new"),
        ("Oak<ph>\\tab</ph>(new)", "Oak (new)"),
        ('Oak<cp hex="000B"/>new', "Oak new"),
        ('Oak<x id="1"/>new<x id="2"/>.', "Oak new."),
        ("Oak <ph>{0}</ph> new", "Oak new"),
        ("Oak<ept>&lt;/li></ept><bpt>&lt;li></bpt>new", "Oak new"),
        ("<bpt>&lt;b></bpt>O<ept>&lt;/b></ept>a<g>k</g>", "Oak"),
        ("Oak<ph>&amp;shy;</ph>wood", "Oakwood"),
        ("R<ph>&amp;amp;</ph>D", "R&D"),
        ('Oak <mrk mtype="x-mq-tc" tctype="del">old </mrk>new', "Oak new"),
        ('<mrk mtype="seg">Oak.</mrk><mrk mtype="seg">New.</mrk>', "Oak. New."),
        ('<mrk translate="no">Acme</mrk> oak', "Acme oak"),
    ],
)
def test_codes_keep_words_apart_and_formatting_keeps_them_whole(tmp_path, markup, text):
    unit = f"<unit><segment><source>{markup}</source></segment></unit>"
    for file in (xliff(tmp_path, unit), tmx(tmp_path, tu(en=markup), tu(en="<ph>&lt;hr></ph>"))):
        reader, [listing] = read(file)
        assert (listing.source, reader.problems) == (text, [])


def test_translate_no_holds_for_a_whole_group_unless_a_unit_says_yes(tmp_path):
    units = """<group translate="no">
        <group><unit id="a"><segment><source>tpl</source></segment></unit></group>
        <unit id="b" translate="yes"><segment><source>Oak</source></segment></unit></group>"""
    assert texts_of(read(xliff(tmp_path, units))[1]) == [("b", "Oak")]


def test_another_language_of_an_xliff_file_can_be_chosen_and_a_stray_target_is_no_reference(tmp_path):
    listings = read(InputFile.at(FAULTS / "two-target-languages.xlf"), target_language="fr")[1]
    assert texts_of(listings) == [("1", "Oak chair", "Chaise en chêne")]
    unit = '<trans-unit id="{0}"><source>Oak</source><target xml:lang="{0}">{1}</target></trans-unit>'
    reader, listings = read(xliff(tmp_path, unit.format("fr", "Chêne") + unit.format("de-DE", "Eiche")))
    assert texts_of(listings) == [("fr", "Oak"), ("de-DE", "Oak", "Eiche")]
    assert "en to fr" in reader.problems[0].message


@pytest.mark.parametrize(
    ("target", "is_reference"),
    [
        ('<target state="translated" state-qualifier="mt-suggestion">Eiche</target>', False),
        ('<target state-qualifier="leveraged-mt">Eiche</target>', False),
        ('<target state-qualifier="fuzzy-match">Eiche</target>', False),
        ('<target>Eiche</target><v:seg-defs><v:seg conf="Draft" origin="nmt"/></v:seg-defs>', False),
        ('<target state="final" state-qualifier="mt-suggestion">Eiche</target>', True),
        (
            '<target>Eiche</target><v:seg-defs><v:seg conf="Translated" origin="interactive"/></v:seg-defs>',
            True,
        ),
    ],
)
def test_a_machines_suggestion_is_no_reference_but_can_be_an_output(tmp_path, target, is_reference):
    units = f"""<trans-unit id="1"><source>Oak</source>{target}</trans-unit>
        <trans-unit id="2"><source>Ash</source><target>Esche</target></trans-unit>"""
    file = xliff(tmp_path, units)
    reader, listings = read(file)
    assert (bool(listings[0].references), not reader.problems) == (is_reference, is_reference)
    [system] = OutputsFile(file, SetIndex(["1", "2"], ["Oak", "Ash"])).read().systems
    assert (system.name, system.outputs) == ("t", ["Eiche", "Esche"])
    if not is_reference:
        assert read(file, roles={EVERY_TARGET: ColumnRole.OUTPUT})[1][0].outputs == ["Eiche"]


def test_tmx_takes_no_reference_from_a_machine_or_another_variant(tmp_path):
    file = tmx(
        tmp_path,
        tu('creationid="MT!"', en="Bus", pt_BR="Barramento"),
        tu('creationid="MT!" changeid="ana"', en="Train", pt_BR="Trem"),
        tu(en="Suit", pt_PT="Fato"),
    )
    reader, listings = read(file)
    assert (reader.target_language, [each.references for each in listings]) == ("pt-BR", [[], ["Trem"], []])
    assert "Machine" in reader.problems[0].message and "pt-PT are left out" in reader.problems[1].message


def test_tmx_without_seg_is_refused_for_that():
    with pytest.raises(Refusal, match="unit 1: a <tuv> has no <seg>"):
        read(InputFile.at(FAULTS / "tmx-without-seg.tmx"))


def test_wmt_xml_with_two_target_languages_keeps_them_apart(tmp_path):
    parts = '<src lang="en"><seg>Oak</seg></src><ref lang="cs"><seg>Dub</seg></ref>'
    parts += '<ref lang="de"><seg>Eiche</seg></ref><hyp lang="cs" system="A"><seg>Doub</seg></hyp>'
    reader, [listing] = read(save(tmp_path, "t.xml", f"<dataset><doc>{parts}</doc></dataset>"))
    assert (listing.references, reader.systems) == (["Eiche"], [])
    assert "en to cs" in reader.problems[0].message


def test_wmt25_states_its_languages_and_references():
    reader, listings = read(InputFile.at(FAULTS / "wmt25-style.jsonl"))
    assert (reader.source_language, reader.target_language) == ("cs", "de-DE")
    assert (reader.systems, reader.problems, len(listings)) == ([], [], 3)
    assert texts_of(listings)[0] == (
        "cs-de_DE_#_shop_#_0",
        "Dubová jídelní židle",
        "Esszimmerstuhl aus Eiche",
    )


def test_wmt25s_evaluation_gives_its_systems_and_keeps_missing_outputs_apart_from_empty_ones(tmp_path):
    file = json_lines(
        tmp_path,
        {
            "doc_id": "en-is_IS_#_a_#_d_#_0",
            "src_text": "Oak",
            "tgt_text": {"refA": "Eik", "A": "", "B": "Tré"},
        },
        {"doc_id": "en-is_IS_#_a_#_d_#_1", "src_text": "Ash", "tgt_text": {"A": "Askur"}},
        {"doc_id": "en-ja_JP_#_a_#_d_#_0", "src_text": "Oak", "tgt_text": {"C": "樫"}},
    )
    reader, listings = read(file)
    assert (reader.target_language, reader.systems) == ("is-IS", ["A", "B"])
    assert [(each.document, each.references, each.outputs) for each in listings] == [
        ("en-is_IS_#_a_#_d", ["Eik"], ["", "Tré"]),
        ("en-is_IS_#_a_#_d", [], ["Askur", None]),
    ]
    assert read(file, target_language="ja")[0].systems == ["C"]


def test_a_story_past_the_limit_is_split_at_its_paragraphs(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 8)
    line = {"doc_id": "d", "src_text": "Oak.\n\nAsh.", "refs": {"refA": {"ref": "Eiche.\n\nEsche."}}}
    assert texts_of(read(json_lines(tmp_path, line))[1]) == [
        ("d#1", "Oak.", "Eiche."),
        ("d#2", "Ash.", "Esche."),
    ]


def test_wmt24_gives_one_listing_for_a_segment_however_often_it_was_judged(tmp_path):
    segment = {"langs": "en-cs", "line_id": 4, "doc_id": "d", "src": "Oak", "esa_score": 80}
    outputs = [("A", "Dub"), ("A", "Dub"), ("refA", "Dubový"), ("B", "Doub")]
    reader, listings = read(json_lines(tmp_path, *(segment | {"system": s, "tgt": t} for s, t in outputs)))
    assert (texts_of(listings), listings[0].outputs) == ([("4", "Oak", "Dubový")], ["Dub", "Doub"])
    assert (reader.target_language, reader.systems, reader.problems) == ("cs", ["A", "B"], [])


def test_wmt24_plus_plus_is_read_without_its_bad_sources(tmp_path):
    line = {
        "lp": "en-pt_BR",
        "document_id": "d",
        "source": "Oak",
        "target": "Carvalho",
        "original_target": "Pau",
    }
    file = json_lines(tmp_path, *(line | {"segment_id": n, "is_bad_source": n == 0} for n in range(2)))
    reader, listings = read(file)
    assert (texts_of(listings), reader.target_language, reader.systems) == (
        [("1", "Oak", "Carvalho")],
        "pt-BR",
        [],
    )
    assert "marks the source as bad: 1 line" in reader.problems[0].message


@pytest.mark.parametrize(
    ("markup", "source", "title"),
    [
        ("&lt;br/>", 'Oak chair,<ph dataRef="d"/>(red)', "Oak chair, (red)"),
        ("&lt;wbr>", 'Arm<ph dataRef="d"/>chair', "Armchair"),
        ("&lt;li>", '<pc dataRefStart="d">Oak</pc><pc dataRefStart="d">chair</pc>', "Oak chair"),
        ("&lt;b>", '<pc dataRefStart="d">Arm</pc>chair', "Armchair"),
    ],
)
def test_a_code_of_xliff_2_is_known_by_its_original_data(tmp_path, markup, source, title):
    data = f'<originalData><data id="d">{markup}</data></originalData>'
    content = f"<xliff><file><unit>{data}<segment><source>{source}</source></segment></unit></file></xliff>"
    assert read(save(tmp_path, "a.xlf", content))[1][0].source == title
