// The results page replaces itself while a campaign runs. site/polling.js keeps the reader's place, and this the charts.

const all = (selector) => [...document.querySelectorAll(`#results ${selector}`)];
const isResults = (event) => event.target.id === "results";
let charts = [];

document.addEventListener("htmx:beforeRequest", (event) => {
  if (isResults(event) && document.hidden) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", (event) => {
  if (isResults(event)) charts = all(".exhibit img").map((chart) => [chart.closest(".exhibit").id, chart.currentSrc]);
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (!isResults(event)) return;
  for (const [id, address] of charts) {
    // The old chart stays until the new one is drawn.
    const chart = document.querySelector(`#${id} img`);
    if (!chart || chart.complete) continue;
    chart.style.background = `url("${address}") 0 0 / contain no-repeat`;
    chart.addEventListener("load", () => (chart.style.background = ""));
  }
});

document.addEventListener("change", (event) => event.target.closest("form[data-choosing]")?.requestSubmit());
