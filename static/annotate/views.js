// What stands on the stage. Each view is { element, focus, key(event) }; key returns true if it used the key.
import { button, h, labelled, settings, words } from "./dom.js";
import { draftOf, keepDraft } from "./drafts.js";
import { gallery, picturesOf } from "./gallery.js";
import { termsOf } from "./hints.js";
import { post } from "./outbox.js";
import { markupOf, written } from "./texts.js";

function listing(screen) {
  const neighbours = (side) => (screen.context?.[side] ?? []).map((text) => h("p", { class: "text context", ...settings.source }, text));
  const label = screen.part || (screen.texts.length ? words.source : words.listing);
  return [
    screen.source !== null && labelled(label, neighbours("before"), written(screen.source, "source", settings.source), neighbours("after"), termsOf(screen),
      markupOf([[words.source, screen.source], [words.translation, screen.finding && screen.texts[0]]])),
    screen.reference !== null && labelled(words.reference, written(screen.reference, "reference", settings.target)),
  ];
}

/** The widget for a screen's `texts`. `notes(element)` gives that element among the notes about an earlier answer. */
export function question(screen, texts, prompt, widget, submit) {
  const { feedback, given } = screen;
  const unconfirmed = h("p", { class: "notice warning", hidden: "" }, words.unconfirmed);
  function keep(draft) {
    keepDraft(screen, draft);
    unconfirmed.hidden = !(given && draft);
    document.body.dataset.answer = given ? (draft ? "changed" : "unchanged") : "";
  }
  const draft = draftOf(screen);
  keep(draft);
  const send = (answer) => (keepDraft(screen, null), submit(answer));
  const asked = widget.default({ prompt, screen: { ...screen, texts }, given: (feedback?.expected ?? given?.answer) || null, draft, keep, submit: send });
  const note = screen.practice
    ? h("p", { class: "label" }, words.practice)
    : given && h("p", { class: "notice" }, given.skip ? words.skipped : words.correcting);
  return {
    element: asked.element,
    notes: (element) => [note || "", element, unconfirmed],
    // While the answer stands as it was given, Enter is Forward.
    key: (event) => !(event.key === "Enter" && given && !draftOf(screen)) && asked.key(event),
  };
}

export function screenView(screen, asked, { next, zoom }) {
  const pictures = screen.picture && gallery(picturesOf(screen), zoom);
  const card = h("div", { class: `card screen ${pictures ? "illustrated" : ""} ${screen.finding ? "found" : ""}` }, pictures?.element, h("div", { class: "work" }, listing(screen), asked.element));
  const view = { element: h("div", {}, asked.notes(card)), gallery: pictures };
  if (!screen.practice || !screen.given) return { ...view, key: asked.key };

  for (const control of asked.element.querySelectorAll("button, input, select, textarea")) control.disabled = true;
  asked.element.classList.add("settled");
  if (screen.feedback === undefined) return view.element.append(h("p", { class: "notice" }, words.loading)), view;
  const verdict = view.element.appendChild(verdictOn(screen.feedback, next));
  return { ...view, focus: verdict, key: onEnter(next) };
}

const onEnter = (action) => (event) => event.key === "Enter" && (action(), true);
const continueButton = (next) => button({ class: "primary" }, next, words.next, " ", h("kbd", { "aria-hidden": "true" }, "↵"));

/** `feedback` is false if the lead has withdrawn the example. */
function verdictOn(feedback, next) {
  return h("div", { class: `notice verdict ${feedback.passed ? "success" : "warning"}`, tabindex: -1 },
    feedback && h("p", {}, h("strong", {}, feedback.passed ? words.right : words.wrong)),
    feedback.explanation && h("p", { class: "text", dir: "auto" }, feedback.explanation),
    continueButton(next));
}

export function taskView(prompt, next) {
  const text = prompt.question ?? prompt.questions[0].text;
  const parts = [h("h2", {}, words.newTask), h("p", { class: "question", dir: "auto" }, text), h("p", { class: "muted" }, prompt.guide)];
  return { element: h("div", { class: "card end" }, parts, continueButton(next)), key: onEnter(next) };
}

export const waitingView = () => ({ element: h("p", { class: "end muted" }, words.loading) });

export function endView(session) {
  const tooLate = session.outlook === "done" && (!session.done || session.advice);
  const [title, usual] = words.ends[tooLate ? "too_late" : session.outlook];
  const inbox = /^#\/p\/\w+\/$/.test(location.hash) && location.hash.slice(1);
  // Findings to confirm follow a release's sample, so whoever has an inbox is not sent away.
  const leadsOn = inbox && session.outlook === "done" && !session.completion;
  const text = leadsOn && !tooLate ? words.mayFollow : usual;
  const { code, url } = session.completion ?? {};
  const finished = ["done", "share_done"].includes(session.outlook);
  const element = h(
    "div", { class: "card end" },
    h("h2", {}, title),
    !(finished && session.advice) && h("p", {}, finished && session.completion ? words.lastStep : text),
    session.advice && h("p", {}, session.advice),
    code && labelled(words.code, h("p", { class: "code" }, code)),
    url && h("p", {}, h("a", { class: "button primary", href: url, rel: "noreferrer" }, words.returnToPlatform)),
    session.outlook === "share_done" && h("p", {}, button({ class: "primary" }, () => session.goOn(), words.goOn)),
    inbox && h("p", {}, h("a", { class: leadsOn ? "button primary" : "button", href: inbox }, "← ", words.inbox)),
    finished && feedbackBox(),
  );
  return { element };
}

function feedbackBox() {
  const text = h("textarea", { id: "feedback", rows: 2, maxlength: 5000 });
  const status = h("span", { role: "status", class: "muted" });
  async function send() {
    if (!text.value.trim()) return text.focus();
    const response = await post(settings.urls.feedback, { text: text.value }).catch(() => null);
    status.textContent = response?.ok ? words.sent : words.notSent;
  }
  return h("div", { class: "field feedback" }, h("label", { for: "feedback" }, words.feedback), text, h("p", { class: "row" }, button({}, send, words.send), status));
}
