// The live view inside Streamlit: its socket, its address, and what the menus need of the browser.
import { BrowserAddress } from "./address.js";
import { link } from "./blocks.js";
import { LiveView } from "./live.js";

const UNKNOWN_VISIT = 4404;
const MOST_BYTES_KEPT = 300 * 2 ** 20;
const PATIENCE_MS = 15000;
const MENU = "[data-testid=stPopoverBody]";

// The server forgets a visit soon after its connection drops, so the tab is what remembers it.
const memory = {
  token: null, // of the visit that the last frame came from
  addresses: new Map(), // the last of each page, and the last with a file, oldest first
  files: [], // newest first
};

const lastQuery = () => [...memory.addresses.values()].at(-1) ?? location.search.slice(1);
let showLinks = null; // in the open Share menu

// A copy, because a File can no longer be read once it has been saved again on disk.
async function keepFiles({ target, dataTransfer }) {
  if (!target.closest?.("[data-testid=stFileUploader]") || target.closest(".st-key-predict")) return;
  for (const file of [...((dataTransfer ?? target).files ?? [])]) {
    if (file.size > MOST_BYTES_KEPT / 2) continue; // the server refuses it too
    const content = await file.arrayBuffer().catch(() => null); // a folder has none
    if (!content) continue;
    let bytes = 0;
    const files = [new File([content], file.name), ...memory.files];
    memory.files = files.filter(({ size }) => (bytes += size) <= MOST_BYTES_KEPT);
  }
}

class Mount {
  constructor(component) {
    this.component = component;
    this.address = new BrowserAddress((...event) => this.view.send(...event));
    this.view = new LiveView(component.parentElement, (listener) => this.connect(listener), this.address);
  }

  // Streamlit calls this after each of its own runs, and when the theme changes.
  update(component) {
    const moved = component.data.token !== this.component.data.token;
    this.component = component;
    if (moved) this.view.connect();
    this.view.reportTheme(); // whose reply also puts back an address that Streamlit has cleared
  }

  connect({ opened, receive, closed }) {
    const { token, page } = this.component.data;
    const socket = new WebSocket(new URL("socket", import.meta.url).href.replace(/^http/, "ws"));
    const send = (message) => socket.send(JSON.stringify(message));
    const addresses = token === memory.token ? [] : [...memory.addresses.values()];
    const files = [...memory.files];
    let settledAt = null;
    socket.onopen = () => {
      send({ token, page, addresses });
      if (!addresses.length) opened();
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message === "ready") return opened();
      if (message === "file") {
        send(files[0]?.name ?? null);
        return files.length && socket.send(files.shift());
      }
      memory.token = token;
      // An upload stays in the list of data when the address no longer names it.
      for (const key of new URLSearchParams(message.address).has("file") ? ["file", page] : [page]) {
        memory.addresses.delete(key);
        memory.addresses.set(key, message.address);
      }
      receive(message);
      showLinks?.();
      // A menu that lists what is on screen is built again when that has changed.
      const isNew = !message.working && settledAt !== message.address;
      settledAt = message.working ? null : message.address;
      if (isNew && document.querySelector(`${MENU}:not([aria-label="Your data"])`)) this.rerun();
    };
    socket.onclose = ({ code }) => {
      if (code === UNKNOWN_VISIT) this.rerun(); // which starts a visit, and brings its token
      closed();
    };
    const close = () => {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    };
    return { send, close };
  }

  rerun() {
    this.component.setTriggerValue("rerun", true);
  }

  destroy() {
    this.address.destroy();
    this.view.destroy();
  }
}

let mount = null;

export function liveView(component) {
  const { parentElement, data } = component;
  if (!parentElement.isConnected) return undefined; // its page was left while the scripts loaded
  if (mount?.component.parentElement === parentElement && mount.component.data.page === data.page) {
    mount.update(component);
  } else {
    mount?.destroy();
    mount = new Mount(component);
  }
  // Streamlit also cleans up after a call that a newer one has overtaken.
  return () => {
    if (mount?.component !== component) return;
    mount.destroy();
    mount = null;
  };
}

// From the frames, since the server's idea of the address may be stale, or a proxy's.
export function linkFields({ parentElement, data: embed }) {
  const fields = (parentElement.fields ??= [link(), link()]);
  const [plain, framed] = fields;
  const show = () => {
    plain.update({ label: "link", query: lastQuery(), template: "{link}" });
    if (embed) framed.update({ ...embed, label: "iframe", query: `${lastQuery()}&${embed.query}` });
  };
  if (!plain.el.isConnected) parentElement.append(plain.el, framed.el);
  framed.el.style.display = embed ? "" : "none";
  (showLinks = show)();
}

// A link to a lesson would load the app anew, and so leave the visit behind.
function followLink(event) {
  const anchor = event.target.closest?.(".live a[href^='./lessons']:not([target])");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(history.state, "", anchor.href);
  dispatchEvent(new PopStateEvent("popstate"));
}

// Until the server has heard every input so far, or the file could be of an older state.
async function allHeard() {
  const busy = ".live:is([data-state=waiting], [data-offline]), [data-test-script-state=running], [data-test-script-state=rerunRequested]";
  const deadline = performance.now() + PATIENCE_MS;
  while (document.querySelector(busy)) {
    if (performance.now() > deadline) throw new Error("The server does not answer");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

async function download(event) {
  const button = event.target.closest?.("[class*=st-key-download-] button");
  if (!button) return;
  event.stopPropagation(); // Streamlit need not rerun for it
  if (button.ariaBusy) return;
  const [, key] = button.closest("[class*=st-key-download-]").className.match(/st-key-download-(\S+)/);
  button.ariaBusy = true;
  try {
    await allHeard();
    const request = { method: "POST", headers: { "X-Svmviz-Token": memory.token } };
    const response = await fetch(new URL(`download?key=${key}`, import.meta.url), request);
    if (!response.ok) throw new Error(response.statusText);
    if (response.status === 204) return; // the live view says why
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch {
    mount?.view.warn("Nothing was downloaded, because the connection to the server was lost. Try again.");
  } finally {
    button.ariaBusy = null;
  }
}

// Streamlit draws a menu at the far end of the document, and leaves the focus on its button.
function enterMenu({ target }) {
  if (!target.closest?.("[data-testid=stPopoverButton][aria-expanded=false]")) return;
  const label = target.closest("button").innerText;
  let frames = 30;
  const enter = () => {
    const menu = [...document.querySelectorAll(MENU)].find(({ ariaLabel }) => label.includes(ariaLabel));
    if (menu) menu.tabIndex = -1;
    menu?.focus({ preventScroll: true });
    if (document.activeElement !== menu && frames--) requestAnimationFrame(enter);
  };
  requestAnimationFrame(enter);
}

document.addEventListener("change", keepFiles, true);
document.addEventListener("drop", keepFiles, true);
document.addEventListener("click", download, true);
document.addEventListener("click", enterMenu, true);
document.addEventListener("click", followLink);
