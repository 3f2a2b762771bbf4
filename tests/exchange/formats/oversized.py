"""Files that pass a limit, by their names. Each is a function of the size, and comes in pieces."""

import gzip
import zipfile
from itertools import chain
from string import ascii_uppercase

_SHEETS = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_LINKS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
)
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_ODS_CELL = '<table:table-row><table:table-cell office:value-type="string">'
_ODS_CELL_END = "</table:table-cell></table:table-row>"


def write(path, content):
    """`content` is pieces of text, or for a zip those of each entry."""
    if isinstance(content, dict):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, pieces in content.items():
                with archive.open(name, "w") as entry:
                    entry.writelines(piece.encode() for piece in pieces)
    else:
        encoding = "utf-16" if "utf-16" in path.name else "utf-8"
        options = {"encoding": encoding, "newline": ""}
        with (
            gzip.open(path, "wt", 1, **options) if path.suffix == ".gz" else path.open("w", **options) as file
        ):
            file.writelines(piece if isinstance(piece, str) else piece.decode() for piece in content)
    return path


def _long(before, unit, after):
    def pieces(size):
        many, rest = divmod(size // len(unit), 10_000)
        return chain([before], (unit * 10_000 for _ in range(many)), [unit * rest, after])

    return pieces


def _many(before, row, after=""):
    def pieces(count):
        starts = range(2, count + 2, 10_000)
        rows = (
            "".join(row.replace("#", str(n)) for n in range(at, min(at + 10_000, count + 2))) for at in starts
        )
        return chain([before], rows, [after])

    return pieces


def _xlsx(rows):
    return lambda size: {
        "[Content_Types].xml": [
            '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
        ],
        "_rels/.rels": [
            _LINKS.format(f'<Relationship Id="w" Type="{_OFFICE}/officeDocument" Target="xl/workbook.xml"/>')
        ],
        "xl/workbook.xml": [
            f'<workbook {_SHEETS} xmlns:r="{_OFFICE}"><sheets><sheet name="S" sheetId="1" r:id="s"/>',
            "</sheets></workbook>",
        ],
        "xl/_rels/workbook.xml.rels": [
            _LINKS.format(f'<Relationship Id="s" Type="{_OFFICE}/worksheet" Target="worksheets/sheet1.xml"/>')
        ],
        "xl/worksheets/sheet1.xml": chain(
            [f"<worksheet {_SHEETS}><sheetData>"], rows(size), ["</sheetData></worksheet>"]
        ),
    }


def _row(number, *texts):
    cells = (
        f'<c r="{at}{number}" t="inlineStr"><is><t>{text}</t></is></c>'
        for at, text in zip(ascii_uppercase, texts, strict=False)
    )
    return f'<row r="{number}">{"".join(cells)}</row>'


def _ods_row(text):
    return f"{_ODS_CELL}<text:p>{text}</text:p>{_ODS_CELL_END}"


def _ods(rows):
    spaces = " ".join(f'xmlns:{name}="{_ODF}:{name}:1.0"' for name in ("office", "table", "text"))
    start = f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">'
    close = "</table:table></office:spreadsheet></office:body></office:document-content>"
    return lambda size: {
        "mimetype": ["application/vnd.oasis.opendocument.spreadsheet"],
        "META-INF/manifest.xml": [f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0"/>'],
        "content.xml": chain([start], rows(size), [close]),
    }


def _around(template, unit):
    before, after = template.split("@")
    return _long(before, unit, after)


_WORDS, _TITLE = "grüner chair ", "Oak dining chair with a green seat and four legs no. #"
_FEED, _FEED_END = '<?xml version="1.0"?><rss><channel>', "</channel></rss>"
_ITEM = _FEED + "<item><id>1</id><title>@</title></item>" + _FEED_END
_XML = '<?xml version="1.0"?>'

LONG_CELL = {
    "line.csv": _around("id,title\n1,@\n", _WORDS),
    "lines.csv": _around('id,title\n1,"@"\n2,table\n', 'a ""b"" c, grün\r\n'),
    "lines.tsv.gz": _around('id\ttitle\n1\t"@"\n2\ttable\n', 'a ""b"" c, grün\n'),
    "line.txt": _around("@\ntable\n", _WORDS),
    "string.jsonl": _around('{"id": 1, "title": "@"}\n', 'a \\"b\\" grün \\\\'),
    "text.xml": _around(_ITEM, _WORDS),
    "cdata.xml": _around(_ITEM.replace("@", "<![CDATA[@]]>"), f"{_WORDS}<br>\n"),
    "cell.xlsx": _xlsx(_around(_row(1, "id", "title") + _row(2, "1", "@"), _WORDS)),
    "lines.ods": _ods(_long(_ods_row("title") + _ODS_CELL, f"<text:p>{_WORDS * 4}</text:p>", _ODS_CELL_END)),
    "set.zip": lambda size: {"ids.txt": ["1\n"], "source.en.txt": _around("@\n", _WORDS)(size)},
}
MANY_LISTINGS = {
    "table.csv": _many("id,title\n", f"#,{_TITLE}\n"),
    "quoted.csv.gz": _many('\ufeff"title";"id"\r\n', f'"{_TITLE}";#\r\n'),
    "utf-16.txt": _many("id\ttitle\r\n", f"#\t{_TITLE}\r\n"),
    "lines.txt": _many("", f"{_TITLE}\n"),
    "rows.jsonl": _many("", f'{{"id": #, "title": "{_TITLE}"}}\n'),
    "array.json": _many("[", f'{{"id": #, "name": {{"en": "{_TITLE}"}}}},', '{"id": "last"}]'),
    "wrapped.json": _many('{"products": [\n', f'{{\n  "title": "{_TITLE}"\n}},\n', "{}]}"),
    "headed.csv": _many("Spring catalogue\nid,title\n", f"#,{_TITLE}\n"),
    "systems.csv": _many("id,title,system,output\n", f"#,{_TITLE},A,Stuhl\n#,{_TITLE},B,Sessel\n"),
    "languages.csv": _many("id,title,lp\n", f"#,{_TITLE},en-de\n#,{_TITLE},en-fr\n"),
    "one-large-language.csv": _many("id,title,lp\n1,chair,en-fr\n", f"#,{_TITLE},en-de\n"),
    "magento.csv": _many("sku,store_view_code,name\n1,de,Stuhl\n", f"#,,{_TITLE}\n"),
    "language.csv": _many("id,title,language\n", f"#,{_TITLE},en\n"),
    "blocks.csv": lambda count: chain(
        _many("id,title,language\n", f"d#,{_TITLE},de\n")(count - count // 3),
        _many("", f"f#,{_TITLE}f,fr\n")(count // 3),
    ),
    "parts.csv": lambda count: _many(
        "id,part,source\n", f"#,title,{_TITLE}\n#,description,Solid oak\n", "0,title,chair\n" * (count % 2)
    )(count // 2),
    "shopify.csv": _many(
        "Type,Identification,Field,Locale,Default content,Translated content\n"
        "PRODUCT,1,title,fr,chair,chaise\n",
        f"PRODUCT,#,title,de,{_TITLE},Stuhl\nPRODUCT,#,handle,de,chair-#,stuhl-#\n",
    ),
    "feed.xml": _many(_FEED, f"<item><id>#</id><title>{_TITLE}</title></item>", _FEED_END),
    "memory.tmx": _many(
        f'{_XML}<tmx><header srclang="en"/><body>',
        f'<tu><tuv xml:lang="en"><seg>{_TITLE}</seg></tuv></tu>\n',
        "</body></tmx>",
    ),
    "units.xlf": _many(
        f'{_XML}<xliff version="1.2"><file source-language="en"><body>',
        f'<trans-unit id="#"><source>{_TITLE}</source></trans-unit>\n',
        "</body></file></xliff>",
    ),
    "wmt.xml": _many(
        f"{_XML}<dataset>",
        f'<doc id="#"><src lang="en"><seg>{_TITLE}</seg></src><ref lang="de"><seg>Stuhl</seg></ref></doc>\n',
        "</dataset>",
    ),
    "sheet.xlsx": _xlsx(_many(_row(1, "id", "title"), _row("#", "#", _TITLE))),
    "wide.xlsx": _xlsx(
        _many(
            _row(1, "id", "title", "title_de", "brand", "size"),
            _row("#", "#", _TITLE, "Stuhl #", "Acme", "XL"),
        )
    ),
    "sheet.ods": _ods(_many(_ods_row("title"), _ods_row(_TITLE))),
    "set.zip": lambda count: {
        "ids.txt": _many("", "#\n")(count),
        "source.en.txt": _many("", f"{_TITLE}\n")(count),
    },
}
# With all their parts, these pass the limit of a set. The count is that of the parts.
MANY_PARTS = {
    "wide.csv": lambda count: _many(
        "id,title,description,title_de,description_de,title_fr\n",
        f"#,{_TITLE},<p>Solid oak</p>,Stuhl,Eiche,Chaise\n",
    )(count // 2 + count % 2),
    "long.csv": lambda count: _many(
        "id,language,title,description\n", f"#,en,{_TITLE},<p>Solid oak</p>\n#,de,Stuhl #,Massive Eiche\n"
    )(count // 2 + count % 2),
}
_TEN = ("de", "fr", "it", "es", "pl", "nl", "pt", "sv", "da", "fi")
MANY_LANGUAGES = {
    "ten.csv": lambda count: _many(
        "id,title" + "".join(f",title_{tag}" for tag in _TEN) + "\n",
        f"#,{_TITLE}{',Stuhl' * 10}\n",
    )(-(-count // 10)),
    "views.csv": lambda count: _many(
        "id,language,title\n" + "".join(f"0,{tag},Stuhl\n" for tag in _TEN), f"#,en,{_TITLE}\n"
    )(-(-count // 10)),
}
LONG_NAME = {
    "name.csv": _around("title,@\nchair,7\ntable,8\n", "x"),
    "name.csv.gz": _around("title,@\nchair,7\ntable,8\n", "x"),
    "name.jsonl": _around('{"title": "chair", "@": 7}\n', "x"),
    "name.xlsx": _xlsx(_around(_row(1, "title", "@") + _row(2, "chair", "7"), "x")),
    "name.xml": _around(
        f'{_XML}<dataset><doc id="1"><src lang="en"><seg id="1">chair</seg></src>'
        '<hyp system="@" lang="de"><seg id="1">Stuhl</seg></hyp></doc></dataset>',
        "x",
    ),
    "name.zip": lambda size: (
        {"ids.txt": ["1\n"], "source.en.txt": ["chair\n"], "a.txt": ["7\n"]}
        | {"set.json": _around('{"files": [{"file": "a.txt", "column": "field: @"}]}', "x")(size)}
    ),
}
_JUDGED = "id,title,system,output,annotator,score\n"
MANY_ROWS = {
    "rows.csv": _many(_JUDGED, "1,chair,A,Stuhl #,Kim,5\n"),
    "broken-lines.csv": _many(_JUDGED, '1,"oak\nchair",A,"Stuhl ""#""",Kim,5\r\n'),
    "inches.csv": _many(_JUDGED, '1,24" TV,A,"Fernseher\n#\n",Kim,5\n'),
    "objects.jsonl": _many("", '{"id": 1, "title": "chair", "system": "A", "score": #}\n'),
}
MANY_COLUMNS = {
    "columns.csv": lambda count: _many(
        "id,title" + "".join(f",field {n}" for n in range(count - 2)) + "\n",
        f"#,{_TITLE}{',1' * (count - 2)}\n",
    )(20_000)
}
MANY_SYSTEMS = {
    "outputs.csv": lambda count: _many(
        _JUDGED,
        "".join(f"#,{_TITLE},S{n},Stuhl #,Kim,5\n" for n in range(count)),
    )(1_000),
    "wide-outputs.csv": lambda count: _many(
        "id,title" + "".join(f",output: S{n}" for n in range(count)) + "\n",
        f"#,{_TITLE}{',Stuhl #' * count}\n",
    )(20_000),
}
MANY_FILES = {"pictures.zip": lambda count: {f"{n}.jpg": [] for n in range(count)}}
FAR_CELL = {"stray.xlsx": _xlsx(lambda rows: [_row(1, "id", "title"), _row(rows, *ascii_uppercase)])}
