// What is marked or typed on a screen but not confirmed yet. It outlasts Back, Forward and a reload.
import { settings, storage } from "./dom.js";

const held = new Map();
// A lead's example is one screen, whose token is new each time.
const nameOf = (screen) => `evalsite draft ${settings.urls.answers} ${settings.urls.then ? "" : screen.token}`;

export function draftOf(screen) {
  const name = nameOf(screen);
  const draft = held.get(name) ?? storage((items) => JSON.parse(items.getItem(name)));
  // An answer given since, perhaps on another device, outdates it.
  return draft?.sequence === screen.sequence ? draft.state : null;
}

/** Without a state, the draft is dropped. */
export function keepDraft(screen, state) {
  const [name, draft] = [nameOf(screen), { sequence: screen.sequence, state }];
  held.set(name, draft);
  // A lead's try-out records nothing.
  if (settings.urls.answers) storage((items) => (state ? items.setItem(name, JSON.stringify(draft)) : items.removeItem(name)));
}
