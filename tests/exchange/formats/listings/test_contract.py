"""What every listing format does. A new format needs a sample here that holds TITLES."""

import gzip
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.listings import FORMATS
from tests.exchange.formats.samples import as_csv, as_json_lines, as_xlsx, read, save

TITLES = ['<NEW> 13.3" & <b>', "NA", "Schrägrock für Mädchen, weiß", "=1+1"]


def xml(frame, unit):
    return lambda titles: frame.format("".join(unit.format(n, escape(t)) for n, t in enumerate(titles, 1)))


def table(write):
    return lambda titles: write([["id", "title"], *([str(n), title] for n, title in enumerate(titles, 1))])


SAMPLES = {
    "wmt.xml": xml(
        '<dataset><doc id="d"><src lang="en"><p>{}</p></src></doc></dataset>', '<seg id="{}">{}</seg>'
    ),
    "tmx.tmx": xml(
        '<tmx version="1.4"><header srclang="en"/><body>{}</body></tmx>',
        '<tu tuid="{}"><tuv xml:lang="en"><seg>{}</seg></tuv></tu>',
    ),
    "xliff.1.xlf": xml(
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2"><file><body>{}</body></file></xliff>',
        '<trans-unit id="{}"><source>{}</source></trans-unit>',
    ),
    "xliff.2.xlf": xml(
        '<xliff srcLang="en"><file id="f">{}</file></xliff>',
        '<unit id="{}"><segment><source>{}</source></segment></unit>',
    ),
    "merchant.xml": xml(
        '<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>{}</channel></rss>',
        "<item><g:id>{}</g:id><g:title>{}</g:title></item>",
    ),
    "wmt-json.jsonl": lambda titles: as_json_lines(
        [["doc_id", "src_text"], *([f"d{n}", title] for n, title in enumerate(titles or [""]))]
    ),
    "table.csv": table(as_csv),
    "table.txt": table(lambda rows: as_csv(rows, delimiter="\t")),
    "table.jsonl": table(as_json_lines),
    "table.xlsx": table(lambda rows: as_xlsx(Sheet=rows)),
    "lines.txt": lambda titles: "".join(f"{title}\n" for title in titles),
}
every_sample = pytest.mark.parametrize("name", SAMPLES)


def content_of(name, titles=TITLES):
    content = SAMPLES[name](titles)
    return content.encode() if isinstance(content, str) else content


def test_every_format_has_a_sample():
    assert {name.partition(".")[0] for name in SAMPLES} == set(FORMATS)


@every_sample
@pytest.mark.parametrize("spelling", ["plain", "gzip", "UTF-16"])
def test_a_file_is_recognised_and_its_titles_stay_as_they_are(tmp_path, name, spelling):
    content = content_of(name)
    if spelling == "UTF-16" and not name.endswith("xlsx"):
        content = content.decode().encode("utf-16")
    file = (
        save(tmp_path, f"{name}.gz", gzip.compress(content))
        if spelling == "gzip"
        else save(tmp_path, name, content)
    )
    reader, listings = read(file)
    assert reader.format == name.partition(".")[0]
    assert [listing.source for listing in listings] == TITLES
    assert len({listing.id for listing in listings}) == len(TITLES)
    assert reader.problems == []


@every_sample
def test_a_file_without_listings_says_so(tmp_path, name):
    with pytest.raises(Refusal, match=f"{name} holds no texts"):
        read(save(tmp_path, name, content_of(name, [])))


@every_sample
def test_a_garbled_title_is_listed(tmp_path, name):
    reader, listings = read(save(tmp_path, name, content_of(name, [*TITLES, "Größe 38", "Rock fÃ¼r Damen"])))
    assert [(problem.row, "garbled" in problem.message) for problem in reader.problems] == [
        (listings[-1].row, True)
    ]


@every_sample
def test_a_title_past_the_limit_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="the limit is 10,000"):
        read(save(tmp_path, name, content_of(name, ["chair", "oak " * (limits.TEXT_CHARACTERS // 3)])))


@every_sample
def test_too_many_listings_are_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "LISTINGS", len(TITLES) - 1)
    with pytest.raises(Refusal, match="more than 3 texts to translate"):
        read(save(tmp_path, name, content_of(name)))


@every_sample
@given(
    damage=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), min_size=1, max_size=4
    )
)
def test_mangled_bytes_give_listings_or_a_message(tmp_path_factory, name, damage):
    content = bytearray(content_of(name))
    for share, length, inserted in damage:
        start = int(share * len(content))
        content[start : start + length] = inserted
    with suppress(Refusal):
        _, listings = read(save(tmp_path_factory.getbasetemp(), name, bytes(content)))
        assert all(listing.source and b"\0" not in listing.source.encode() for listing in listings)


@pytest.mark.parametrize("name", FORMATS)
def test_the_wrong_format_for_a_file_gives_a_message(tmp_path, name):
    with pytest.raises(Refusal, match=r"picture\.png"):
        read(save(tmp_path, "picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), format=name)


def test_xml_entities_are_refused(tmp_path):
    content = '<!DOCTYPE tmx [<!ENTITY shop "Our shop">]>' + SAMPLES["tmx.tmx"](["x"]).replace(
        ">x<", ">&shop;<"
    )
    with pytest.raises(Refusal, match="declares XML entities"):
        read(save(tmp_path, "a.tmx", content))


def test_other_xml_is_refused_by_its_root(tmp_path):
    with pytest.raises(Refusal, match="starts with <catalog>"):
        read(save(tmp_path, "a.xml", "<catalog><book/></catalog>"))
