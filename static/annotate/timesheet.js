// Time worked. An answer carries its screen's time, and the rest is reported on its own.
import { settings } from "./dom.js";
import { post } from "./outbox.js";
import { Stopwatch } from "./stopwatch.js";

// Less than this waits for the next report, unless the work is over.
const WORTH_A_REQUEST = 5;

export class Timesheet {
  watch = new Stopwatch();
  // Seconds that no answer has carried yet, by screen.
  onScreens = new Map();
  // Seconds that no answer will carry: on feedback, looking back, or waiting for the next screen.
  aside = 0;
  working = false;

  constructor(outbox) {
    this.outbox = outbox;
    document.addEventListener("visibilitychange", () => document.hidden && this.beacon());
    addEventListener("pagehide", () => {
      this.lap();
      this.setAside(...this.onScreens.keys());
      this.beacon();
    });
  }

  /** The stage has changed. `screen` is the one on it, if any; a closing message is not `working`. */
  turnTo(screen, working) {
    this.lap();
    if (!working) this.setAside(...this.onScreens.keys());
    else if (this.screen?.given) this.setAside(this.screen);
    Object.assign(this, { screen, working });
  }

  /** The seconds for an answer to this screen. */
  take(screen) {
    this.lap();
    const seconds = this.onScreens.get(screen) ?? 0;
    this.onScreens.delete(screen);
    return Math.round(seconds * 1000) / 1000;
  }

  report() {
    // The server takes a report to mean that it has every answer.
    if (!settings.urls.time || this.outbox.waiting.length || this.aside <= (this.working ? WORTH_A_REQUEST : 0)) return;
    const seconds = this.aside;
    this.aside = 0;
    post(settings.urls.time, { seconds }).catch(() => (this.aside += seconds));
  }

  /** Unlike a request, a beacon outlives its page. */
  beacon() {
    if (!settings.urls.time || !this.aside || !navigator.onLine) return;
    if (navigator.sendBeacon(settings.urls.time, JSON.stringify({ seconds: this.aside }))) this.aside = 0;
  }

  lap() {
    const seconds = this.watch.lap();
    if (this.screen) this.onScreens.set(this.screen, (this.onScreens.get(this.screen) ?? 0) + seconds);
    else if (this.working) this.aside += seconds;
  }

  setAside(...screens) {
    for (const screen of screens) {
      this.aside += this.onScreens.get(screen) ?? 0;
      this.onScreens.delete(screen);
    }
  }
}
