// Time on one screen beyond this is a break. The server holds to the same limit.
const LONGEST = 600;

/** Counts the seconds for which the page is visible. */
export class Stopwatch {
  constructor() {
    this.seconds = 0;
    this.since = performance.now();
    this.visible = !document.hidden;
    document.addEventListener("visibilitychange", () => this.tick());
  }

  tick() {
    const now = performance.now();
    if (this.visible) this.seconds += (now - this.since) / 1000;
    [this.since, this.visible] = [now, !document.hidden];
  }

  /** The seconds since the last lap. */
  lap() {
    this.tick();
    const seconds = Math.min(this.seconds, LONGEST);
    this.seconds = 0;
    return seconds;
  }
}
