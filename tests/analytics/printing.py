"""Printing a report in Chromium."""

from collections import Counter
from dataclasses import dataclass

from tests.papers import text_of

A4_TEXT_WIDTH = 672  # CSS pixels within the report's margins

# Chromium shrinks a whole document that is a little too wide, so the PDF alone does not show every fault.
FAULTS = """() => [...document.querySelectorAll("table")].flatMap((table) => {
  const name = table.closest("[id]")?.id, faults = [];
  if (table.getBoundingClientRect().right > innerWidth + 1) faults.push(`${name} is too wide`);
  for (const cell of table.querySelectorAll("th, td")) {
    const text = document.createRange();
    text.selectNodeContents(cell);
    const inner = text.getBoundingClientRect(), outer = cell.getBoundingClientRect();
    if (inner.right > outer.right + 1) return [...faults, `${name} spills "${cell.textContent}"`];
  }
  return faults;
})"""
FIGURES = """() => [...document.querySelectorAll("td.number")].flatMap(
  (cell) => cell.firstChild?.textContent.match(/\\d+\\.\\d+/g) ?? []
)"""


@dataclass(frozen=True)
class Printed:
    faults: list[str]
    figures: Counter  # the decimal numbers in the tables
    text: str  # of the PDF


def printed(chromium, html, pdf):
    page = chromium.new_page(viewport={"width": A4_TEXT_WIDTH, "height": 900})
    page.emulate_media(media="print")
    page.set_content(html)
    faults, figures = page.evaluate(FAULTS), Counter(page.evaluate(FIGURES))
    page.pdf(path=pdf, format="A4")
    page.close()
    return Printed(faults, figures, text_of(pdf))
