import re
import tomllib
from collections import Counter

from django.apps import apps

from tests.paths import ROOT

# A class, or an alias: a module's own name in CamelCase.
TYPE_NAME = re.compile(r"^class (\w+)|^([A-Z]\w*[a-z]\w*)(?:: .+?)? = ", re.MULTILINE)


def test_no_app_lies_inside_another():
    names = [config.name for config in apps.get_app_configs()]
    assert [(outer, inner) for outer in names for inner in names if inner.startswith(f"{outer}.")] == []


def test_no_two_classes_or_type_aliases_have_the_same_name():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
    names = Counter(
        defined or assigned
        for package in packages
        for file in (ROOT / package).rglob("*.py")
        for defined, assigned in TYPE_NAME.findall(file.read_text(encoding="utf-8"))
    )
    assert {name for name, count in names.items() if count > 1} == {"Migration"}
