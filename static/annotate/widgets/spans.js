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

const covers = (span, piece) => (span.start === null || piece.start === null ? span.start === piece.start : span.start < piece.end && piece.start < span.end);

export default function spans({ prompt, screen, given, submit }) {
  const text = plain(screen.texts[0]);
  const errors = [...(given?.errors ?? [])];
  // `units` are the `pieces` that can be selected; the last stands for an omission. `anchor` and `caret` are the
  // selection's ends. Without a selection, the arrow keys go on from `lastMarked`.
  let pieces, units, anchor = null, caret = null, lastMarked = null, extending = false;
  const box = h("div", { class: "text translation markable", role: "listbox", "aria-multiselectable": "true", "aria-orientation": "horizontal", "aria-label": words.translation, tabindex: 0, ...settings.target });
  const category = prompt.categories.length && h("select", { "aria-label": prompt.category }, prompt.categories.map((name) => h("option", { value: name }, name)));
  const severities = [["minor", "N"], ["major", "M"]].map(([severity, letter]) =>
    button({ class: severity }, () => mark(severity), h("kbd", {}, letter), " ", prompt[severity]));
  const marked = h("ul", { class: "errors", "aria-live": "polite" });
  const fine = h("input", { type: "checkbox", onchange: () => build() });
  const score = scoreInput(prompt, given?.score, (value) => submit({ errors, score: value }));

  function build() {
    const omission = { text: prompt.omission, start: null, end: null };
    pieces = [...cut(text, fine.checked ? "grapheme" : "word"), { text: " " }, omission];
    units = pieces.filter((piece) => piece.text.trim());
    units.forEach((unit, index) => (unit.node = h("span", { role: "option", id: `unit-${index}`, onclick: (event) => tap(index, event.detail) }, unit.text)));
    for (const piece of pieces) piece.node ??= h("span", {}, piece.text);
    Object.assign(omission.node, { className: "omission", lang: document.documentElement.lang, dir: "ltr" });
    box.replaceChildren(...pieces.map((piece) => piece.node));
    [lastMarked, extending] = [null, false];
    select(null, null);
  }

  function select(from, to) {
    const omission = units.length - 1;
    [anchor, caret] = from === omission || to === omission ? [to, to] : [from, to];
    const [low, high] = [Math.min(anchor, caret), Math.max(anchor, caret)];
    units.forEach((unit, index) => unit.node.setAttribute("aria-selected", caret !== null && index >= low && index <= high));
    // The spaces are painted too, so that a span looks like one.
    for (const piece of pieces) {
      piece.node.classList.toggle("selected", caret !== null && covers({ start: units[low].start, end: units[high].end }, piece));
      const over = errors.filter((error) => covers(error, piece));
      piece.node.dataset.severity = over.some((error) => error.severity === "major") ? "major" : over.length ? "minor" : "";
    }
    if (caret === null) box.removeAttribute("aria-activedescendant");
    else box.setAttribute("aria-activedescendant", `unit-${caret}`);
    severities.forEach((control) => (control.disabled = caret === null));
    marked.replaceChildren(...errors.map(describe));
  }

  function describe(error) {
    const quoted = error.start === null ? h("span", {}, prompt.omission) : h("bdi", { class: "text", ...settings.target }, [...text].slice(error.start, error.end).join(""));
    const remove = button({ class: "link" }, () => (errors.splice(errors.indexOf(error), 1), (extending = false), select(null, null), box.focus()), prompt.remove);
    return h("li", {}, h("span", { "data-severity": error.severity }, prompt[error.severity]), " ", quoted, " ", h("span", { class: "muted" }, error.category), " ", remove);
  }

  function tap(index, clicks) {
    // A double click selects its word, as it does everywhere else.
    if (box.closest(".settled") || (clicks > 1 && index === caret)) return getSelection().removeAllRanges();
    if (extending && index === caret) select(null, null);
    else select(extending ? anchor : index, index);
    extending = caret !== null && anchor === caret;
  }

  // Dragging the mouse over words selects them too.
  box.onmouseup = () => {
    const selection = getSelection();
    const covered = units.flatMap((unit, index) => (unit.start !== null && selection.containsNode(unit.node.firstChild, true) ? [index] : []));
    if (selection.isCollapsed || covered.length < 2 || box.closest(".settled")) return;
    select(covered[0], covered.at(-1));
    extending = false;
    selection.removeAllRanges();
  };

  function mark(severity) {
    if (caret === null) return;
    const [first, last] = [units[Math.min(anchor, caret)], units[Math.max(anchor, caret)]];
    const error = { start: first.start, end: last.end, severity, category: category ? category.value : "" };
    // Marking the same words again changes the severity. Several things can be missing, though.
    const same = errors.findIndex((other) => other.start !== null && ["start", "end", "category"].every((name) => other[name] === error[name]));
    errors[same < 0 ? errors.length : same] = error;
    [lastMarked, extending] = [caret, false];
    box.focus({ preventScroll: true });
    select(null, null);
  }

  function key(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key] * (getComputedStyle(box).direction === "rtl" ? -1 : 1);
    const severity = { n: "minor", m: "major" }[event.key.toLowerCase()];
    const typing = event.target.matches("select, input:not([type=checkbox])");
    if (step && !typing) {
      const from = caret ?? lastMarked ?? (step > 0 ? -1 : units.length);
      const to = Math.min(units.length - 1, Math.max(0, from + step));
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
