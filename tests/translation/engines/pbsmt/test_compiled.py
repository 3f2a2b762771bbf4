"""Compiled loops are cached, and an upgrade leaves the cache behind."""

import shutil
import subprocess
import sys

from translation.engines.pbsmt import compiled

TYPES = """
from typing import NamedTuple
from compiled import helper

class {name}(NamedTuple):
    count: int

Given = {name}

@helper
def scaled(given):
    return {factor} * given.count
"""
LOOP = """
from compiled import kernel
from parts import Given, scaled

@kernel
def loop(given):
    return scaled(given)

print(loop(Given(5)), sum(loop.stats.cache_hits.values()))
"""


def test_a_kernel_is_compiled_again_only_when_any_file_of_its_package_changes(tmp_path):
    shutil.copy(compiled.__file__, tmp_path)
    (tmp_path / "loop.py").write_text(LOOP)

    def result_and_hits(name, factor):
        (tmp_path / "parts.py").write_text(TYPES.format(name=name, factor=factor))
        return subprocess.check_output([sys.executable, "-B", "loop.py"], cwd=tmp_path, text=True).split()

    assert result_and_hits("Old", 2) == ["10", "0"]
    assert result_and_hits("Old", 2) == ["10", "1"]
    assert result_and_hits("Renamed", 3) == ["15", "0"]
