import re
import tomllib
from collections import Counter

from django.apps import apps

from tests.paths import ROOT


def test_no_app_lies_inside_another():
    names = [config.name for config in apps.get_app_configs()]
    assert [(outer, inner) for outer in names for inner in names if inner.startswith(f"{outer}.")] == []


def test_no_two_classes_have_the_same_name():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
    names = Counter(
        name
        for package in packages
        for file in (ROOT / package).rglob("*.py")
        for name in re.findall(r"^class (\w+)", file.read_text(encoding="utf-8"), re.MULTILINE)
    )
    assert {name for name, count in names.items() if count > 1} == {"Migration"}
