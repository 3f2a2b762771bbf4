import ast
import gettext
import re

from tests.paths import ROOT


def marked_texts():
    for path in (ROOT / "campaigns").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "gettext_lazy"):
                yield node.args[0].value
    for path in (ROOT / "templates" / "annotate").iterdir():
        yield from (text for _, text in re.findall(r"""translate (["'])(.*?)\1""", path.read_text("utf-8")))


def test_the_compiled_catalogue_has_every_text_with_its_placeholders():
    catalogue = gettext.translation("django", ROOT / "campaigns" / "locale", ["de"])._catalog
    assert set(catalogue) - {""} == set(marked_texts())
    for english, german in catalogue.items():
        assert re.findall(r"\{\w+\}", english) == re.findall(r"\{\w+\}", german)
