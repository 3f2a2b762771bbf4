// The results page replaces itself while a campaign runs. This keeps that from disturbing the reader.

const all = (selector) => [...document.querySelectorAll(`#results ${selector}`)];
const isResults = (event) => event.target.id === "results";
let before = null;

document.addEventListener("htmx:beforeRequest", (event) => {
  if (isResults(event) && (document.hidden || !getSelection().isCollapsed)) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", (event) => {
  if (!isResults(event)) return;
  const byExhibit = (selector, read) => all(selector).map((one) => [one.closest(".exhibit").id, read(one)]);
  before = {
    open: all("details[open]").map((fold) => fold.id),
    charts: byExhibit(".exhibit img", (chart) => chart.currentSrc),
    scrolled: byExhibit(".exhibit .scroll", (table) => table.scrollLeft),
    focused: all(":is(a, summary, .scroll)").indexOf(document.activeElement),
  };
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (!isResults(event) || !before) return;
  for (const id of before.open) document.getElementById(id)?.setAttribute("open", "");
  for (const [id, left] of before.scrolled) document.querySelector(`#${id} .scroll`)?.scrollTo(left, 0);
  all(":is(a, summary, .scroll)")[before.focused]?.focus({ preventScroll: true });
  for (const [id, address] of before.charts) {
    // The old chart stays until the new one is drawn.
    const chart = document.querySelector(`#${id} img`);
    if (!chart || chart.complete) continue;
    chart.style.background = `url("${address}") 0 0 / contain no-repeat`;
    chart.addEventListener("load", () => (chart.style.background = ""));
  }
});

document.addEventListener("change", (event) => event.target.closest("form[data-choosing]")?.requestSubmit());
