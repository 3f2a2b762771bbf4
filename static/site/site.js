// Behaviour that pages ask for with attributes, since the content security policy allows no inline script.
import "./forms.js";
import "./polling.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  // The clipboard API is missing over plain HTTP; this works everywhere.
  button.parentElement.querySelector("input, textarea").select();
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = label), 1500);
});

// A browser cannot point at a missing value that is folded away.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-fill]");
  if (!button) return;
  const field = button.form.elements[button.dataset.fill];
  field.value = button.value;
  field.dispatchEvent(new Event("change", { bubbles: true }));
});

// A boosted form's error page would otherwise be dropped without a word.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.boosted && detail.xhr.status !== 503) detail.shouldSwap = true;
});

// htmx shows nothing of a failed request, so an outage would look like a button that does nothing.
let outage;
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const isOurs = xhr.status === 503 && xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  // A part that polls may be served while a change is still refused.
  if (isOurs || requestConfig.verb !== "get" || outage?.dataset.verb === "get") outage?.remove();
  if (!isOurs) return;
  outage = Object.assign(document.createElement("p"), { className: "notice error outage", role: "alert", textContent: xhr.responseText });
  outage.dataset.verb = requestConfig.verb;
  document.querySelector("main").prepend(outage);
});
