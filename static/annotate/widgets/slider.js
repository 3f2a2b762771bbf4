// A score from 0 to 100. It starts empty, since a preset value would anchor the answer.
import { button, h, labelled, translation, words } from "../dom.js";

export function scoreInput(prompt, score, submit) {
  const number = h("input", { type: "number", min: 0, max: 100, step: 1, required: "", inputmode: "numeric", placeholder: "0–100", "aria-label": prompt.score, value: score });
  const range = h("input", { type: "range", min: 0, max: 100, "aria-labelledby": "question", value: score ?? 50 });
  const show = () => range.classList.toggle("untouched", number.value === "");
  range.oninput = range.onclick = () => ((number.value = range.value), show());
  number.oninput = () => ((range.value = number.value), show());
  const send = () => number.reportValidity() && submit(Number(number.value));

  function key(event) {
    if (event.key === "Enter") return send(), true;
    // A digit typed anywhere starts the number; the browser then puts it into the field.
    if (/^\d$/.test(event.key) && event.target !== number) number.focus(), number.select();
    if (/^Arrow(Left|Right)$/.test(event.key) && event.target.id === "stage") range.focus();
    return false;
  }

  show();
  const element = h("div", { class: "asked" },
    h("p", { class: "question", id: "question" }, prompt.question), range,
    h("div", { class: "anchors muted small" }, prompt.anchors.map((anchor) => h("span", {}, anchor))),
    h("div", { class: "row controls" }, h("span", { class: "spacer" }), number, button({ class: "primary" }, send, prompt.confirm, " ", h("kbd", { "aria-hidden": "true" }, "↵"))));
  return { element, key };
}

export default function slider({ prompt, screen, given, submit }) {
  const score = scoreInput(prompt, given?.score, (value) => submit({ score: value }));
  return { element: h("div", {}, labelled(words.translation, translation(screen.texts[0])), score.element), key: score.key };
}
