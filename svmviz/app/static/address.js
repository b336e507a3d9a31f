// The browser's address bar and history, for a live view that has the tab to itself.
const PAUSE_MS = 120; // browsers limit how often the address may change
const RETURNED = ":returned";

// Where Back or Forward has led, until the view of that page has told Python.
let returned = null;
addEventListener("popstate", () => (returned = { path: location.pathname, query: location.search.slice(1) }));

export class BrowserAddress {
  // `send` is the live view's.
  constructor(send) {
    this.send = send;
    this.path = location.pathname;
    this.onReturn = () => this.query !== undefined && this.reportReturn();
    addEventListener("popstate", this.onReturn);
  }

  reportReturn() {
    if (returned?.path !== this.path) return;
    this.send(RETURNED, returned.query, false);
    returned = null;
  }

  // Each new slide is an entry in the history. Any other change replaces the present one.
  show(query, { slide, mode, causes }) {
    const isFirst = this.query === undefined;
    if (!isFirst && slide !== this.slide && mode !== "embedded" && !causes.includes(RETURNED)) {
      this.write();
      history.pushState(history.state, "", `${this.path}?${query}`);
    }
    if (query !== this.query || !this.timer) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.write(), PAUSE_MS);
    }
    Object.assign(this, { query, slide });
    if (isFirst) this.reportReturn();
  }

  write() {
    clearTimeout(this.timer);
    this.timer = null;
    const isStale = location.pathname === this.path && location.search.slice(1) !== this.query;
    if (isStale) history.replaceState(history.state, "", `${this.path}?${this.query}`);
  }

  destroy() {
    clearTimeout(this.timer);
    removeEventListener("popstate", this.onReturn);
  }
}
