// One function a kind of block. Each makes its element and says how to update it.
import { courier, drop } from "./courier.js";
import { make, setText } from "./dom.js";
import { plot } from "./plot.js";
import { entry, field, points } from "./points.js";

const PLAY_MS = 50;
const SETTLED_MS = 700;
const COPIED_MS = 2000;
const MOST_LINES = 14; // of an open list

function element(view, id, { tag }) {
  const el = make(tag);
  const update = (props, changed) => {
    if ("text" in changed && !props.children.length) setText(el, props.text);
    if ("attributes" in changed) {
      for (const name of el.getAttributeNames()) if (name !== "open") el.removeAttribute(name);
      for (const [name, value] of Object.entries(props.attributes)) el.setAttribute(name, value);
    }
  };
  return { el, update };
}

// Left to itself, a browser would break a line inside 1e-6, or inside a long name.
function code() {
  const el = make("p", null, { className: "formula code" });
  const update = ({ text }) => el.replaceChildren(...text.match(/[^ (]*[ (]?/g).map((textContent) => make("span", null, { textContent })));
  return { el, update };
}

function button(view, id) {
  const el = make("button", null, { type: "button", onclick: () => view.send(id, null, false) });
  const update = ({ label, look, disabled, help }) => {
    Object.assign(el, { textContent: label, className: `button ${look}`, disabled, title: help });
  };
  return { el, update };
}

// A range over Python's list of stops, and a box to type in. With no stops, just the box.
function slider(view, id) {
  const el = make("div", null, { className: "slider" });
  const label = make("label", el, { htmlFor: `${view.prefix}live-${id}` });
  const follow = make("button", el, { textContent: "Auto", title: "Follow the data" });
  follow.onclick = () => view.send(id, "auto");
  const box = make("input", el, { type: "text", inputMode: "decimal", autocomplete: "off" });
  const range = make("input", el, { type: "range", min: 0 });
  const help = make("small", el, { id: `${view.prefix}live-${id}-help` });
  range.setAttribute("aria-describedby", help.id);
  let typing = false, shown;
  range.oninput = () => view.send(id, range.valueAsNumber);
  const setTyping = (now) => box.toggleAttribute("data-typing", (typing = now));
  box.oninput = () => setTyping(true);
  box.onblur = () => setTyping(false);
  box.onreset = () => {
    setTyping(false);
    box.value = shown;
  };
  box.onchange = () => {
    setTyping(false);
    view.send(id, box.value);
  };
  const update = (props) => {
    setText(label, props.label);
    setText(help, props.help);
    el.title = props.help;
    el.classList.toggle("disabled", props.disabled);
    range.disabled = box.disabled = follow.disabled = props.disabled;
    follow.hidden = props.follows === null;
    follow.ariaPressed = props.follows;
    range.hidden = !props.stops;
    (props.stops ? range : box).id = label.htmlFor;
    if (props.stops) box.setAttribute("aria-label", `${props.label} value`);
    range.max = props.stops - 1;
    range.setAttribute("aria-valuetext", props.text);
    shown = props.text;
    if (!typing) box.value = shown;
    if (!view.awaits(id)) range.value = props.stop;
  };
  return { el, update };
}

// The system's own pop-up would swallow a clicker's keys, so a presenter's list opens in the page.
function openInPage(view, list, holder) {
  const open = (event) => {
    if (list.size || view.page.dataset.mode !== "presenting" || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    const { left, top, width } = list.getBoundingClientRect();
    holder.style.height = `${holder.offsetHeight}px`;
    list.className = "open";
    list.size = Math.min(Math.max(list.length, 2), MOST_LINES);
    list.style.cssText = `left: ${left}px; width: ${width}px; top: ${Math.min(top, innerHeight - list.offsetHeight)}px`;
    list.focus();
  };
  const close = () => {
    list.size = 0;
    list.className = list.style.cssText = holder.style.cssText = "";
  };
  list.onmousedown = open;
  list.onblur = close;
  list.onclick = ({ target }) => target === list || close();
  list.onkeydown = (event) => {
    if (!list.size && [" ", "Enter", "ArrowUp", "ArrowDown"].includes(event.key)) open(event);
    else if (list.size && [" ", "Enter", "Escape"].includes(event.key)) {
      event.preventDefault();
      event.stopPropagation();
      close();
    }
  };
}

function select(view, id) {
  const el = make("div", null, { className: "select" });
  const label = make("label", el, { htmlFor: `${view.prefix}live-${id}` });
  const list = make("select", el, { id: label.htmlFor });
  const help = make("small", el);
  list.onchange = () => view.send(id, list.value);
  openInPage(view, list, el);
  const update = (props, changed) => {
    setText(label, props.label);
    setText(help, props.reason);
    el.title = props.help;
    list.disabled = Boolean(props.reason);
    if (changed.options) {
      list.replaceChildren();
      for (const [value, text, why] of props.options) {
        make("option", list, { value, textContent: why ? `${text} (${why})` : text, disabled: !!why });
      }
    }
    if (!view.awaits(id)) list.value = props.value;
  };
  return { el, update };
}

function segments(view, id) {
  const el = make("div", null, { className: "segments", role: "group" });
  const update = (props, changed) => {
    el.setAttribute("aria-label", props.label);
    if (changed.options) {
      el.replaceChildren();
      for (const [value, textContent, why] of props.options) {
        const onclick = () => view.send(id, value);
        make("button", el, { value, textContent, onclick, disabled: !!why, title: why || props.help });
      }
    }
    for (const choice of el.children) choice.setAttribute("aria-pressed", choice.value === props.value);
  };
  return { el, update };
}

function menu(view, id) {
  const el = make("div", null, { className: "menu" });
  const opener = make("button", el, { type: "button", className: "button" });
  const inside = make("div", el, { className: "controls", role: "group", tabIndex: -1 });
  const show = (open) => open === inside.hidden && view.send(id, open);
  const dismiss = ({ target }) => el.contains(target) || show(false);
  opener.onclick = () => show(inside.hidden);
  const escape = ({ key }) => {
    if (key !== "Escape" || inside.hidden) return;
    opener.focus();
    show(false);
  };
  // It lies over other controls, so it closes when the keyboard leaves it for one.
  const listeners = Object.entries({ pointerdown: dismiss, focusin: dismiss, keydown: escape });
  for (const listener of listeners) document.addEventListener(...listener);
  // A button that has done its work may go, and would take the keyboard's place with it.
  let focused = null;
  inside.addEventListener("focusin", ({ target }) => (focused = target));
  new MutationObserver(() => {
    if (focused && !focused.isConnected && !inside.hidden && document.activeElement === document.body) inside.focus();
  }).observe(inside, { childList: true, subtree: true });
  const update = ({ label, open }) => {
    setText(opener, (inside.ariaLabel = label));
    opener.ariaExpanded = open;
    inside.hidden = !open;
  };
  const destroy = () => listeners.forEach((listener) => document.removeEventListener(...listener));
  return { el, inside, update, destroy };
}

function player(view, id, { label: name }) {
  const el = make("div", null, { className: "player", role: "group", ariaLabel: "Replay" });
  const control = (className, title, onclick) =>
    make("button", el, { className, title, ariaLabel: title, onclick });
  const back = control("back", "Step back", () => step(-1));
  const play = control("play", "Play", () => (timer ? pause() : start()));
  const forward = control("forward", "Step forward", () => step(1));
  const range = make("input", el, { type: "range", min: 0, ariaLabel: name });
  const label = make("span", el);
  let timer = null;
  const go = (position) => {
    range.value = position;
    view.send(id, range.valueAsNumber);
  };
  const atEnd = () => range.value === range.max;
  const setTimer = (next) => {
    clearInterval(timer);
    timer = next;
    play.className = timer ? "pause" : "play";
    play.title = play.ariaLabel = timer ? "Pause" : "Play";
  };
  const pause = () => setTimer(null);
  const step = (by) => {
    pause();
    go(range.valueAsNumber + by);
  };
  const start = () => {
    if (atEnd()) go(0);
    const tick = () => view.awaits(id) || (atEnd() ? pause() : go(range.valueAsNumber + 1));
    setTimer(setInterval(tick, PLAY_MS));
  };
  range.oninput = () => step(0);
  const update = (props) => {
    setText(label, props.text);
    for (const part of [back, play, forward, range]) part.disabled = !props.stops;
    range.max = props.stops - 1;
    range.setAttribute("aria-valuetext", props.text);
    if (!view.awaits(id)) range.value = props.stop;
  };
  return { el, update, pause, destroy: pause };
}

function announcement() {
  const el = make("p", null, { className: "unseen", role: "status" });
  let timer;
  const update = ({ words }) => {
    clearTimeout(timer);
    if (words) timer = setTimeout(() => setText(el, words), SETTLED_MS);
  };
  return { el, update, destroy: () => clearTimeout(timer) };
}

// The address is the browser's to know: Python may be behind a proxy, or inside a frame.
function link() {
  const el = make("div", null, { className: "link" });
  const field = make("input", el, { readOnly: true, onfocus: () => field.select() });
  const copy = make("button", el, { type: "button", ariaLive: "polite" });
  let label;
  copy.onclick = () => {
    field.focus();
    field.select();
    // navigator.clipboard is missing on plain http, and is refused inside most frames.
    if (!document.execCommand("copy")) return;
    copy.focus();
    copy.textContent = "Copied";
    setTimeout(() => (copy.textContent = `Copy ${label}`), COPIED_MS);
  };
  const update = ({ query, template, ...props }) => {
    if (label !== props.label) copy.textContent = `Copy ${(field.ariaLabel = label = props.label)}`;
    const address = `${location.origin}${location.pathname}?${query}`;
    const text = template.replace("{link}", () => (template === "{link}" ? address : address.replaceAll("&", "&amp;")));
    if (field.value !== text) field.value = text;
  };
  return { el, update };
}

// The first row and the first column are headings.
function table() {
  const el = make("div", null, { tabIndex: 0, role: "group" }); // it may scroll
  const grid = make("table", el);
  const update = ({ rows, look, label }) => {
    el.className = `table ${look}`;
    el.ariaLabel = grid.ariaLabel = label;
    // In a drag only the numbers change, and new cells would have to be styled again.
    if (`${rows.map(({ length }) => length)}` !== `${[...grid.rows].map(({ cells }) => cells.length)}`) grid.replaceChildren();
    rows.forEach((cells, row) => {
      const line = grid.rows[row] ?? grid.insertRow();
      cells.forEach((text, column) => {
        const cell = line.cells[column] ?? make(row && column ? "td" : "th", line);
        setText(cell, text);
        cell.classList.toggle("diagonal", row === column && Boolean(text));
      });
    });
  };
  return { el, update };
}

export const BLOCKS = { element, code, button, slider, select, segments, menu, player, announcement, link, table, drop, courier, plot, entry, field, points };
