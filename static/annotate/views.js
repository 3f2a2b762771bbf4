// What stands on the stage. Each view is { element, focus, key(event) }; key returns true if it used the key.
import { button, h, labelled, settings, words } from "./dom.js";
import { draftOf, keepDraft } from "./drafts.js";
import { post } from "./outbox.js";

function listing(screen, zoom) {
  const source = (text, kind) => h("p", { class: `text ${kind}`, ...settings.source }, text);
  const neighbours = (side) => (screen.context?.[side] ?? []).map((text) => source(text, "context"));
  const label = screen.texts.length ? words.source : words.listing;
  const texts = [
    screen.source !== null && labelled(label, ...neighbours("before"), source(screen.source, "source"), ...neighbours("after")),
    screen.reference !== null && labelled(words.reference, h("p", { class: "text reference", ...settings.target }, screen.reference)),
  ];
  return [screen.picture && button({ class: "picture" }, zoom, h("img", { src: screen.picture, alt: words.picture })), texts];
}

export function screenView(screen, prompt, widget, { submit, next, zoom }) {
  const { feedback, given } = screen;
  const reviewing = screen.practice && given;
  const element = h("div", {});
  const unconfirmed = h("p", { class: "notice warning", hidden: "" }, words.unconfirmed);
  function keep(draft) {
    keepDraft(screen, draft);
    unconfirmed.hidden = !(given && draft);
    if (given) element.className = draft ? "changed" : "unchanged";
  }
  const draft = draftOf(screen);
  keep(draft);
  const send = (answer) => (keepDraft(screen, null), submit(answer));
  const asked = widget({ prompt, screen, given: (feedback?.expected ?? given?.answer) || null, draft, keep, submit: send });
  const [picture, texts] = listing(screen, zoom);
  const note = screen.practice
    ? h("p", { class: "label" }, words.practice)
    : given && h("p", { class: "notice" }, given.skip ? words.skipped : words.correcting);
  const card = h("div", { class: `card screen ${picture ? "illustrated" : ""}` }, picture, h("div", { class: "work" }, texts, asked.element));
  if (!reviewing) {
    element.append(note || "", card, unconfirmed);
    // While the answer stands as it was given, Enter is Forward.
    return { element, key: (event) => !(event.key === "Enter" && given && !draftOf(screen)) && asked.key(event) };
  }

  for (const control of asked.element.querySelectorAll("button, input, select")) control.disabled = true;
  asked.element.classList.add("settled");
  if (feedback === undefined) return { element: h("div", {}, note, card, h("p", { class: "notice" }, words.loading)) };
  const verdict = verdictOn(feedback, next);
  return { element: h("div", {}, note, card, verdict), focus: verdict, key: onEnter(next) };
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
  const question = prompt.question ?? prompt.questions[0].text;
  const parts = [h("h2", {}, words.newTask), h("p", { class: "question", dir: "auto" }, question), h("p", { class: "muted" }, prompt.guide)];
  return { element: h("div", { class: "card end" }, parts, continueButton(next)), key: onEnter(next) };
}

export const waitingView = () => ({ element: h("p", { class: "end muted" }, words.loading) });

export function endView(session) {
  const tooLate = session.outlook === "done" && (!session.done || session.advice);
  const [title, text] = words.ends[tooLate ? "too_late" : session.outlook];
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
