// Ties the session to the page: what to show, the keys, and the time spent.
import { digitOf, fill, h, settings, words } from "./dom.js";
import { picturesOf } from "./gallery.js";
import { signingIn } from "./outbox.js";
import { draftOf } from "./drafts.js";
import { keepRemark, remarkOn, unsentRemark } from "./remarks.js";
import { Session } from "./session.js";
import { plain } from "./texts.js";
import { Timesheet } from "./timesheet.js";
import { endView, question, screenView, taskView, waitingView } from "./views.js";

const $ = (id) => document.getElementById(id);
const widgets = {};
await Promise.all(settings.widgets.map(async (name) => (widgets[name] = await import(`./widgets/${name}.js`))));
const { documentView } = settings.documents ? await import("./document.js") : {};

const session = new Session(draw);
const preloaded = new Map();
let view, drawn, introduced, lastTask;

const timesheet = new Timesheet(session.outbox);
document.addEventListener("visibilitychange", () => document.hidden || session.catchUp());

function give(given, { stay = false } = {}) {
  const screen = session.current, remark = given.skip ? {} : remarkOn(screen);
  keepRemark(screen, null);
  session.answer({ ...remark, ...given, seconds: timesheet.take(screen) }, { stay });
}

function forward() {
  sendRemark();
  session.moveTo(session.following);
}

const back = () => session.previous >= 0 && session.moveTo(session.previous);

function zoom() {
  if (!view.gallery) return;
  $("zoom").querySelector("img").src = view.gallery.shown();
  if (!$("zoom").open) $("zoom").showModal();
}

function nextPicture() {
  if (view.gallery) view.gallery.next();
  if ($("zoom").open) zoom();
}

/** A name for what should be on the stage, and how to build it. Redrawing the same would lose a half-made answer. */
function wanted() {
  const screen = session.current;
  if (!screen) {
    const waiting = session.outlook === "more" || (session.outbox.waiting.length && session.outlook !== "gone");
    if (!waiting && settings.urls.then) location.href = settings.urls.then;
    return waiting || settings.urls.then ? ["waiting", waitingView] : [`${session.outlook} ${Boolean(session.completion || session.advice)}`, () => endView(session)];
  }
  const prompt = session.prompts[screen.prompt];
  $("guide").textContent = prompt.guide;
  if (lastTask && lastTask !== prompt.task && !screen.given && introduced !== screen.token) {
    return [`task ${screen.token}`, () => taskView(prompt, () => ((introduced = screen.token), draw()))];
  }
  lastTask = prompt.task;
  const widget = widgets[prompt.widget];
  const ask = (texts) => question(screen, texts, prompt, widget, (answer) => session.current === screen && give({ answer }));
  const build = () => (screen.page ? documentView(session, widget, ask, zoom) : screenView(screen, ask(screen.texts), { next: forward, zoom }));
  return [`screen ${screen.token} ${screen.sequence} ${typeof screen.feedback}`, build];
}

function draw() {
  const [name, build] = wanted();
  if (name !== drawn) {
    [drawn, view] = [name, build()];
    const stays = view.element.isConnected;
    if (!stays) $("stage").replaceChildren(view.element);
    // A screen reader then reads the new screen from its top.
    (view.focus ?? $("stage")).focus({ preventScroll: true });
    if (!stays) scrollTo(0, 0);
    view.focus?.scrollIntoView({ block: view.focus.offsetHeight > innerHeight * 0.8 ? "start" : "nearest" });
    timesheet.turnTo(name.startsWith("screen") && session.current, Boolean(session.current) || name === "waiting");
  }
  timesheet.report();
  const screen = drawn.startsWith("screen") && session.current;
  $("back").hidden = session.previous < 0;
  $("forward").hidden = !screen?.given || screen.practice;
  $("skip").hidden = !screen || screen.practice || Boolean(settings.urls.then);
  $("remark").hidden = $("skip").hidden;
  $("flag").hidden = $("skip").hidden || !settings.flags || !session.textsOf(screen).length || Boolean(screen.given?.skip);
  $("remark").classList.toggle("given", Boolean(screen && remarkOn(screen).comment));
  $("flag").setAttribute("aria-pressed", Boolean(screen && remarkOn(screen).critical.length));

  const total = session.done + session.unanswered + session.later;
  $("progress").value = total ? session.done / total : 0;
  $("count").textContent = total ? fill(session.later ? words.estimate : words.progress, { done: session.done, total }) : "";
  const unsaved = session.outbox.waiting.length;
  say($("unsaved"), unsaved && (session.offline || unsaved > 1) ? fill(words.unsaved, { count: unsaved }) : "");
  say($("alert"), session.refusal || (session.offline && session.outlook !== "gone" ? words.offline : ""));
  $("alert").hidden = !$("alert").textContent;

  for (const picture of session.screens.slice(session.position, session.position + 12).flatMap(picturesOf)) {
    if (!preloaded.has(picture)) preloaded.set(picture, Object.assign(new Image(), { src: picture }));
  }
}

// Writing the same text again would have a screen reader say it again.
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** An answer that stands is sent again with its new remark. Otherwise the remark waits for the answer. */
function sendRemark() {
  const screen = session.current;
  if (!screen.given || !unsentRemark(screen) || draftOf(screen)) return;
  const { answer, skip } = screen.given;
  give(skip ? { skip, comment: remarkOn(screen).comment } : { answer }, { stay: true });
}

function setRemark(remark) {
  keepRemark(session.current, { ...remarkOn(session.current), ...remark });
  sendRemark();
  draw();
}

function remark() {
  const screen = session.current, { comment, critical } = remarkOn(screen);
  const boxes = session.textsOf(screen).map((_, at) => h("input", { type: "checkbox", checked: critical.includes(at) && "" }));
  // The dialog covers the translations, so it shows how each begins.
  const name = (at) => h("bdi", settings.target, plain(session.textsOf(screen)[at]).slice(0, 200) || words.empty);
  $("flags").replaceChildren(...boxes.map((box, at) => h("label", {}, box, h("kbd", {}, at + 1), " ", name(at))));
  $("flags").parentElement.hidden = $("flag").hidden;
  $("remark-text").value = comment;
  const typed = () => ({ comment: $("remark-text").value.trim(), critical: boxes.flatMap((box, at) => (box.checked ? at : [])) });
  $("remarking").oninput = () => keepRemark(screen, typed());
  $("remarking").onclose = () => session.current === screen && JSON.stringify(typed()) !== JSON.stringify({ comment, critical }) && setRemark(typed());
  $("remarking").showModal();
}

function comment() {
  remark();
  $("remark-text").focus();
}

function flag() {
  if (session.textsOf(session.current).length > 1) remark();
  else setRemark({ critical: remarkOn(session.current).critical.length ? [] : [0] });
}

function skip() {
  $("comment").value = remarkOn(session.current).comment;
  $("skipping").returnValue = "";
  $("rest").checked = false;
  $("rest").parentElement.hidden = !session.restOfPage.length;
  $("skipping").showModal();
}

$("back").onclick = back;
$("forward").onclick = forward;
$("skip").onclick = skip;
// The focus leaves these buttons, or the Enter that confirms the answer would press them again.
for (const [id, action] of [["flag", flag], ["remark", comment]]) $(id).onclick = () => ((view.focus ?? $("stage")).focus({ preventScroll: true }), action());
$("remark-text").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), $("remarking").close();
};
$("help-button").onclick = () => $("help").showModal();
$("skipping").onsubmit = ({ submitter }) => {
  $("skipping").close();
  if (!submitter.value || !session.current) return false;
  const rest = $("rest").checked ? session.restOfPage : [];
  for (const screen of rest) session.answer({ skip: submitter.value, seconds: 0 }, { screen, stay: true });
  give({ skip: submitter.value, comment: $("comment").value });
  return false;
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea")) return;
  // A held-down key answers one screen only. Arrows may repeat, as they answer nothing.
  if (event.repeat && !/^(Arrow|Tab|Page)/.test(event.key)) return event.preventDefault();
  const key = event.key.toLowerCase();
  if ($("skipping").open) return $("skipping").querySelectorAll(".reasons button")[digitOf(event) - 1]?.click();
  if ($("remarking").open && key === "enter") return event.preventDefault(), $("remarking").close();
  if ($("remarking").open) return $("flags").querySelectorAll("input")[digitOf(event) - 1]?.click();
  if ($("zoom").open && key === "z") return $("zoom").close();
  if ($("zoom").open && key === "p") return nextPicture();
  if (document.querySelector("dialog[open]")) return;
  if (event.target.matches("button, a, summary") && (key === "enter" || key === " ")) return;
  if (view.key?.(event)) return event.preventDefault();
  if (event.target.matches("select")) return;
  // One Backspace too many in the score must not leave the screen.
  if (key === "backspace" && event.target.matches("input[type=number]")) return;
  const action = { backspace: back, enter: !$("forward").hidden && forward, s: !$("skip").hidden && skip, c: !$("flag").hidden && !document.querySelector("[data-marks=critical]") && flag, k: !$("remark").hidden && comment, z: zoom, p: nextPicture, "?": $("help-button").onclick }[key];
  if (action) {
    event.preventDefault();
    action();
  }
});

addEventListener("beforeunload", (event) => session.outbox.waiting.length && !signingIn && event.preventDefault());
if (!document.body.matches(".outdated")) {
  draw();
  session.outbox.send();
}
