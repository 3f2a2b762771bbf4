// Answers wait here, and in localStorage, until the server has acknowledged them.
import { settings, storage } from "./dom.js";

export let signingIn = false;

const QUIET_MILLISECONDS = 15000;

/** A site that is only busy for a moment, as with an import, is asked again before the annotator is told. */
export async function post(url, body) {
  const began = performance.now();
  for (;;) {
    const response = await postOnce(url, body);
    const isBusy = response.status === 503 && response.headers.get("Retry-After") === "1";
    if (!isBusy || performance.now() - began > QUIET_MILLISECONDS) return response;
    await new Promise((resume) => setTimeout(resume, 1000));
  }
}

async function postOnce(url, body) {
  const headers = { "Content-Type": "application/json" };
  if (settings.csrf) headers["X-CSRFToken"] = settings.csrf;
  // Safari 15 has no AbortSignal.timeout.
  const patience = new AbortController();
  setTimeout(() => patience.abort(), 20000);
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body), signal: patience.signal });
  // Only a lead has a sign-in that can end. Their answer is sent when they are back.
  if (response.status === 401 && response.headers.has("Location")) {
    signingIn = true;
    location.assign(response.headers.get("Location"));
  }
  return response;
}

// crypto.randomUUID exists only in a secure context.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
// One item for each answer, under its link, so that tabs neither mix nor overwrite each other's.
const prefix = `evalsite ${settings.urls.answers} `;

export class Outbox {
  /** `listener` has changed(), stored(entry, reply), refused(entry, status, message) and gone(). */
  constructor(listener) {
    this.listener = listener;
    const kept = storage((items) => Object.keys(items).filter((name) => name.startsWith(prefix)).map((name) => JSON.parse(items[name])));
    this.waiting = (kept ?? []).sort((a, b) => a.sequence - b.sequence);
    this.failures = 0;
    addEventListener("online", () => this.send());
  }

  add(answer) {
    // A lead's try-out has nowhere to send to.
    if (!settings.urls.answers) return;
    const entry = { ...answer, key: newKey() };
    this.waiting.push(entry);
    storage((items) => items.setItem(prefix + entry.key, JSON.stringify(entry)));
    this.send();
  }

  async send() {
    if (this.sending) return;
    this.sending = true;
    clearTimeout(this.retry);
    while (this.waiting.length && (await this.sendFirst())) this.failures = 0;
    this.sending = false;
    if (this.waiting.length) this.retry = setTimeout(() => this.send(), Math.min(500 * 2 ** this.failures++, 8000));
    this.listener.changed();
  }

  async sendFirst() {
    const entry = this.waiting[0];
    let response, reply;
    try {
      response = await post(settings.urls.answers, entry);
      reply = await response.json();
    } catch {
      return false;
    }
    if (response.status === 404) this.listener.gone();
    // Only the site's own yes or no settles an answer; a proxy's error or a busy server does not.
    const refused = [400, 403, 409].includes(response.status) && reply.detail;
    if (!reply.stored && !refused) return false;
    this.waiting.shift();
    storage((items) => items.removeItem(prefix + entry.key));
    if (refused) this.listener.refused(entry, response.status, reply.detail);
    else this.listener.stored(entry, reply);
    return true;
  }
}
