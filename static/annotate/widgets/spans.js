// Mark errors in a translation, then score it. Offsets count code points, as the server does.
import { button, h, labelled, plain, settings, words } from "../dom.js";
import { scoreInput } from "./slider.js";

/** Words or graphemes, so that no selection splits an emoji or a letter from its marks. */
function cut(text, granularity) {
  let start = 0;
  return [...new Intl.Segmenter(undefined, { granularity }).segment(text)].map(({ segment }) => {
    const piece = { text: segment, start, end: start + [...segment].length };
    start = piece.end;
    return piece;
  });
}

export default function spans({ prompt, screen, given, submit }) {
  const text = plain(screen.texts[0]);
  const errors = [...(given?.errors ?? [])];
  // `units` can be selected; the last stands for an omission. `anchor` and `caret` are the selection's ends.
  let units, anchor = null, caret = null, extending = false;
  const box = h("div", { class: "text translation markable", role: "listbox", "aria-multiselectable": "true", "aria-orientation": "horizontal", "aria-label": words.translation, tabindex: 0, ...settings.target });
  const category = prompt.categories.length && h("select", { "aria-label": prompt.category }, prompt.categories.map((name) => h("option", { value: name }, name)));
  const severities = [["minor", "N"], ["major", "M"]].map(([severity, letter]) =>
    button({ class: severity }, () => mark(severity), h("kbd", {}, letter), " ", prompt[severity]));
  const marked = h("ul", { class: "errors", "aria-live": "polite" });
  const fine = h("input", { type: "checkbox", onchange: () => build() });
  const score = scoreInput(prompt, given?.score, (value) => submit({ errors, score: value }));

  function build() {
    const omission = { text: prompt.omission, start: null, end: null };
    const pieces = [...cut(text, fine.checked ? "grapheme" : "word"), { text: " " }, omission];
    units = pieces.filter((piece) => piece.text.trim());
    units.forEach((unit, index) => (unit.node = h("span", { role: "option", id: `unit-${index}`, onclick: () => tap(index) }, unit.text)));
    Object.assign(omission.node, { className: "omission", lang: document.documentElement.lang, dir: "ltr" });
    box.replaceChildren(...pieces.map((piece) => piece.node ?? piece.text));
    select(null, null);
  }

  function select(from, to) {
    const omission = units.length - 1;
    [anchor, caret] = from === omission || to === omission ? [to, to] : [from, to];
    const [low, high] = [Math.min(anchor, caret), Math.max(anchor, caret)];
    units.forEach((unit, index) => {
      unit.node.setAttribute("aria-selected", caret !== null && index >= low && index <= high);
      const over = errors.filter((error) => (unit.start === null || error.start === null ? unit.start === error.start : error.start < unit.end && unit.start < error.end));
      unit.node.dataset.severity = over.some((error) => error.severity === "major") ? "major" : over.length ? "minor" : "";
    });
    if (caret === null) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", `unit-${caret}`);
    severities.forEach((control) => (control.disabled = caret === null));
    marked.replaceChildren(...errors.map(describe));
  }

  function describe(error) {
    const quoted = error.start === null ? h("span", {}, prompt.omission) : h("bdi", { class: "text", ...settings.target }, [...text].slice(error.start, error.end).join(""));
    const remove = button({ class: "link" }, () => (errors.splice(errors.indexOf(error), 1), select(null, null), box.focus()), prompt.remove);
    return h("li", {}, h("span", { "data-severity": error.severity }, prompt[error.severity]), " ", quoted, " ", h("span", { class: "muted" }, error.category), " ", remove);
  }

  function tap(index) {
    if (box.closest(".settled")) return;
    if (extending && index === caret) select(null, null);
    else select(extending ? anchor : index, index);
    extending = caret !== null && anchor === caret;
  }

  // Dragging the mouse over words selects them too.
  box.onmouseup = () => {
    const selection = getSelection();
    const covered = units.flatMap((unit, index) => (unit.start !== null && selection.containsNode(unit.node.firstChild, true) ? [index] : []));
    if (selection.isCollapsed || covered.length < 2) return;
    select(covered[0], covered.at(-1));
    extending = false;
    selection.removeAllRanges();
  };

  function mark(severity) {
    if (caret === null) return;
    const [first, last] = [units[Math.min(anchor, caret)], units[Math.max(anchor, caret)]];
    errors.push({ start: first.start, end: last.end, severity, category: category ? category.value : "" });
    extending = false;
    box.focus({ preventScroll: true });
    select(caret, caret);
  }

  function key(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key] * (getComputedStyle(box).direction === "rtl" ? -1 : 1);
    const severity = { n: "minor", m: "major" }[event.key.toLowerCase()];
    const typing = event.target.matches("input:not([type=checkbox])");
    if (step && !typing) {
      const to = caret === null ? (step > 0 ? 0 : units.length - 1) : Math.min(units.length - 1, Math.max(0, caret + step));
      box.focus({ preventScroll: true });
      select(event.shiftKey && anchor !== null ? anchor : to, to);
    } else if (severity) mark(severity);
    else if (event.key === "Backspace" && errors.length && !(typing && event.target.value) && !given) errors.pop(), select(anchor, caret);
    else return score.key(event);
    return true;
  }

  build();
  const controls = h("div", { class: "row controls" }, category || null, severities, h("label", { class: "muted small" }, fine, prompt.byCharacter));
  return { element: h("div", {}, labelled(`${words.translation} · ${prompt.instruction}`, box), controls, marked, score.element), key };
}
