// A double click sends a form once. accounts/submissions.py catches the repeats that still get through.

// Tells the server a form that is used again, after Back or with other values, from one that is repeated.
let showing, last;
function renew() {
  [showing, last] = [crypto.getRandomValues(new Uint32Array(4)).join("-"), null];
}
renew();
for (const name of ["pageshow", "input", "change", "drop"]) addEventListener(name, renew, true);

addEventListener("formdata", ({ target, formData }) => target.getAttribute("method") === "post" && formData.set("showing", showing), true);
addEventListener("htmx:configRequest", ({ detail }) => detail.verb === "post" && (detail.parameters.showing = showing));

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

// If the server is quick, the second click falls on the next page, where the same button may stand.
addEventListener("click", (event) => {
  const button = event.target.closest("button, input");
  if (event.detail > 1 && button?.type === "submit" && button.form) drop(event);
}, true);

addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  // A repeat would cut off the page that is on its way, which may show a secret only once.
  if (last?.form === form && last.submitter === submitter && timeStamp - last.timeStamp < 1000) return drop(event);
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return drop(event);
  last = { form, submitter, timeStamp };
}, true);
