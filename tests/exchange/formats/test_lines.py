import gzip
import subprocess
import sys

import pytest

from core.errors import Refusal
from exchange.formats import limits
from exchange.formats.lines import read_lines
from tests.exchange.formats.samples import save

TEXT = "Schrägrock für Mädchen\n\nGröße 38, weiß\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac_roman"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_lines_read_the_same_however_they_were_saved(tmp_path, encoding, end, pack):
    file = save(tmp_path, "a", pack(TEXT.replace("\n", end).encode(encoding)))
    assert read_lines(file.path) == ["Schrägrock für Mädchen", "", "Größe 38, weiß"]


def test_only_a_line_feed_ends_a_line(tmp_path):
    assert read_lines(save(tmp_path, "a", "a\u2028b\x85c\td\x0ce\nf").path) == ["a\u2028b\x85c\td\x0ce", "f"]


def test_a_chosen_encoding_is_used(tmp_path):
    assert read_lines(save(tmp_path, "a", "красный стул\n".encode("cp1251")).path, "cp1251") == [
        "красный стул"
    ]


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (TEXT.encode() + b"white\xa0top\n", "utf-8", "a.de, line 4 is not valid utf-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", None, "holds zero bytes"),
        (gzip.compress(TEXT.encode())[:-9], None, "damaged or incomplete gzip"),
        (b"one\rtwo\r", None, "CR alone"),
        (b"one\n", "klingon", "“klingon” is not an encoding"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused_by_name(tmp_path, content, encoding, message):
    with pytest.raises(Refusal, match=message):
        read_lines(save(tmp_path, "a.de", content).path, encoding)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_past_the_limit_is_refused_even_if_it_packs_small(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    with pytest.raises(Refusal, match="more than 1 MB"):
        read_lines(save(tmp_path, "a", pack(b"a\n" * limits.MEGABYTE)).path)


def test_reading_clean_lines_imports_nothing_slow(tmp_path):
    path = save(tmp_path, "a", TEXT).path
    code = f"import sys, exchange.formats.lines as m; m.read_lines({str(path)!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"ftfy", "django", "python_calamine"}.isdisjoint(modules.split())
