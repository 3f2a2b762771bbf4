"""Compiling LaTeX tables as a paper would."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

COLUMNS = ["onecolumn", "twocolumn"]
# The log gets a line for each table, and for each box that is shrunk.
PREAMBLE = r"""
\usepackage{booktabs,graphicx}
\let\shrink\resizebox
\renewcommand{\resizebox}[3]{\typeout{SHRUNK \the\wd0 to \the\linewidth}\shrink{#1}{#2}{#3}}
"""
FAULT = re.compile(r"^(!|Overfull|Missing character|LaTeX Warning: Float too large)")


def program(name, package):
    return shutil.which(name) or pytest.skip(f"no {name}: install {package}")


def text_of(pdf):
    command = [program("pdftotext", "poppler-utils"), "-raw", pdf, "-"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


@dataclass(frozen=True)
class Paper:
    pdf: Path
    log: list[tuple[str, str]]  # each line, with the table that it is about

    @property
    def faults(self):
        return [(table, line) for table, line in self.log if FAULT.match(line)]

    def shrunk_below(self, scale):
        found = ((table, re.match(r"SHRUNK ([\d.]+)pt ?to ([\d.]+)pt", line)) for table, line in self.log)
        scales = [(table, float(widths[2]) / float(widths[1])) for table, widths in found if widths]
        return {table: round(one, 2) for table, one in scales if one < scale}


def compiled(tables, folder, options, *, engine="pdflatex", preamble=""):
    """`tables` has the files' contents by name. `options` are those of the article class."""
    body = []
    for number, latex in enumerate(tables.values()):
        (folder / f"table-{number}.tex").write_bytes(latex)
        body.append(rf"\typeout{{TABLE {number}}}\input{{table-{number}}}\clearpage")
    source = [rf"\documentclass[{options}]{{article}}", PREAMBLE, preamble, r"\begin{document}", *body]
    (folder / "paper.tex").write_text("\n".join([*source, r"\end{document}"]), "utf-8")
    command = [
        program(engine, "texlive-latex-recommended and texlive-luatex"),
        "-interaction=batchmode",
        "paper.tex",
    ]
    subprocess.run(command, cwd=folder, capture_output=True, timeout=300, check=False)
    log, names, table = [], list(tables), ""
    for line in (folder / "paper.log").read_text("utf-8", "replace").splitlines():
        if start := re.fullmatch(r"TABLE (\d+)", line):
            table = names[int(start[1])]
        log.append((table, line))
    assert table == names[-1] and (folder / "paper.pdf").exists(), log[-30:]
    return Paper(folder / "paper.pdf", log)
