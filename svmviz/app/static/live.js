// Relays input to Python and applies the frames that come back. It knows nothing of SVMs.
import { BLOCKS } from "./blocks.js";

const RETRY_MS = 700;
const NO_REPLY_MS = 15000;
const ADDRESS_MS = 120; // browsers limit how often the address may change
const UNKNOWN_VISIT = 4404;

class LiveView {
  constructor(parent) {
    this.root = parent.appendChild(document.createElement("div"));
    this.root.className = "live";
    this.nodes = new Map();
    this.pending = [];
    this.inFlight = null;
    this.seq = 0;
    this.keys = (event) => this.pressShortcut(event);
    document.addEventListener("keydown", this.keys);
  }

  // Streamlit calls this after each of its own runs, and when the theme changes.
  update({ data }) {
    const moved = data.token !== this.data?.token;
    this.data = data;
    this.address = null; // Streamlit may have rewritten it
    if (moved) this.connect();
    this.send(":dark", this.isDark());
  }

  connect() {
    this.hangUp();
    const socket = new WebSocket(new URL("socket", import.meta.url).href.replace(/^http/, "ws"));
    socket.onopen = () => {
      socket.send(JSON.stringify(this.data));
      this.send(":dark", this.isDark());
    };
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = ({ code }) => {
      // A restarted server has forgotten the visit, but the address holds it all.
      if (code === UNKNOWN_VISIT && this.nodes.size) return location.reload();
      this.root.dataset.offline = "The server cannot be reached. Trying again…";
      this.retry = setTimeout(() => this.connect(), RETRY_MS);
    };
    this.socket = socket;
  }

  hangUp() {
    clearTimeout(this.retry);
    clearTimeout(this.watchdog);
    if (this.socket) this.socket.onclose = this.socket.onmessage = null;
    this.socket?.close();
    // A value can safely be said twice; an action cannot.
    this.pending.unshift(...(this.inFlight ?? []).filter((event) => event.replaceable));
    this.inFlight = null;
  }

  // A replaceable event gives way to the next from its block, so a drag never builds a queue.
  send(id, value, replaceable = true) {
    const last = this.pending.at(-1);
    if (replaceable && last?.replaceable && last.id === id) this.pending.pop();
    this.pending.push({ id, value, replaceable });
    this.flush();
  }

  flush() {
    this.root.dataset.state = "waiting";
    if (this.inFlight || this.socket.readyState !== WebSocket.OPEN) return;
    this.inFlight = this.pending.splice(0);
    const events = this.inFlight.map(({ id, value }) => [id, value]);
    this.socket.send(JSON.stringify({ seq: ++this.seq, events }));
    this.watchdog = setTimeout(() => this.connect(), NO_REPLY_MS);
  }

  isDark() {
    const [red, green, blue] = getComputedStyle(this.root).color.match(/[\d.]+/g).map(Number);
    return red + green + blue > 384;
  }

  awaits(id) {
    return [...this.pending, ...(this.inFlight ?? [])].some((event) => event.id === id);
  }

  receive({ seq, changes, gone, address, mode, working }) {
    delete this.root.dataset.offline;
    // The first frame of a connection is the whole page.
    if (changes.root?.kind) gone = [...this.nodes.keys()].filter((id) => !(id in changes));
    if (seq === this.seq && this.inFlight) {
      clearTimeout(this.watchdog);
      // A control is set back to Python's value even if that did not change: input can be refused.
      for (const { id } of this.inFlight) {
        if (this.nodes.has(id) && !gone.includes(id)) changes[id] ??= {};
      }
      this.inFlight = null;
      if (this.pending.length) this.flush(); // before drawing, so that Python works meanwhile
    }
    const page = document.documentElement;
    if (page.dataset.mode !== mode) page.dataset.mode = mode;
    this.apply(changes, gone);
    if (!this.inFlight) this.root.dataset.state = working ? "working" : "idle";
    if (address !== this.address) this.showAddress(address);
  }

  showAddress(address) {
    this.address = address;
    clearTimeout(this.addressTimer);
    const show = () => history.replaceState(history.state, "", `?${address}`);
    this.addressTimer = setTimeout(show, ADDRESS_MS);
  }

  apply(changes, gone) {
    const changed = Object.entries(changes);
    for (const id of gone) this.remove(id);
    for (const [id, props] of changed) {
      if (!this.nodes.has(id)) this.nodes.set(id, { props: {}, ...BLOCKS[props.kind](this, id, props) });
      Object.assign(this.nodes.get(id).props, props);
    }
    for (const [id, { children }] of changed) {
      const { el, inside = el } = this.nodes.get(id);
      if (children) this.arrange(inside, children);
    }
    if (changes.root) this.arrange(this.root, ["root"]);
    for (const [id, props] of changed) this.nodes.get(id).update(this.nodes.get(id).props, props);
  }

  // Elements already in place are left alone, or a slider would lose the hand that holds it.
  arrange(parent, ids) {
    const wanted = ids.map((id) => this.nodes.get(id).el);
    for (const child of [...parent.children]) if (!wanted.includes(child)) child.remove();
    wanted.forEach((el, index) => {
      if (parent.children[index] !== el) parent.insertBefore(el, parent.children[index] ?? null);
    });
  }

  remove(id) {
    this.nodes.get(id)?.destroy?.();
    this.nodes.get(id)?.el.remove();
    this.nodes.delete(id);
  }

  pressShortcut(event) {
    const inField = event.target.matches?.("input:not([type=range]), textarea, select");
    const typing = inField && !event.key.startsWith("Page"); // a clicker works wherever the focus is
    const sliding = event.target.type === "range" && event.key.startsWith("Arrow");
    if (typing || sliding || event.altKey || event.target.closest?.("[role=dialog]")) return;
    const held = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey ? "Shift+" : "");
    const key = (held + event.key).toLowerCase();
    for (const { el, props } of this.nodes.values()) {
      if (props.keys?.some((shortcut) => shortcut.toLowerCase() === key)) {
        event.preventDefault();
        return el.click();
      }
    }
  }

  destroy() {
    this.hangUp();
    clearTimeout(this.addressTimer);
    document.removeEventListener("keydown", this.keys);
    for (const id of [...this.nodes.keys()]) this.remove(id);
    this.root.remove();
  }
}

const views = new WeakMap();

export default function mount(component) {
  const parent = component.parentElement;
  if (!views.has(parent)) views.set(parent, new LiveView(parent));
  views.get(parent).update(component);
  return () => {
    views.get(parent)?.destroy();
    views.delete(parent);
  };
}
