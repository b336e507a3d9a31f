// Draws Python's figures with plotly, and reports the plot's size, zoom and pointer.
import { asMesh, withPath } from "./paths.js";
import { lightenScene, moveShapes, moveVertices, plotArea, presentCamera, removeShapesFrom } from "./plotly_internals.js";

const REST_MS = 90; // side charts wait for a pause in the frames
const LONGEST_WAIT_MS = 500;
const TOOLTIP_MS = 1500;
const HOME_ICON = { width: 24, height: 24, path: "M12 2 1 12h3v9h6v-6h4v6h6v-9h3z" };

const SLOP = 8; // pixels that a tap may slip
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TURN = Math.PI / 18; // of a 3-D picture, for each press of an arrow
const STEEPEST = 0.49 * Math.PI;
const TURNING_KEYS = "Arrow keys turn the picture.";
const KEYS = "Arrow keys move a cursor, further with Shift. Enter clicks; Space takes hold and lets go.";

// A finger scrolls the page, and zooms with the buttons.
const byFinger = () => matchMedia("(pointer: coarse)").matches;

const groups = new Map(); // plots that zoom together

function legendEntry({ name, path }) {
  const svg = (tag, attributes) => {
    const el = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const entry of Object.entries(attributes)) el.setAttribute(...entry);
    return el;
  };
  const entry = document.createElement("span");
  entry.append(svg("svg", { viewBox: "-10 -8 20 16", "stroke-width": 1.4 }), name);
  entry.firstChild.append(svg("path", path));
  return entry;
}

export function plot(view, id) {
  const frame = document.createElement("figure");
  const legend = frame.appendChild(document.createElement("figcaption"));
  const el = frame.appendChild(document.createElement("div"));
  const self = { setZoom };
  const stale = new Set();
  let props, drawn, revision, zoom, camera, reported, timer, waitingSince, pointerDown, held, pressed, undecided, isUnpainted, isRough, inView = true;

  const goHome = () => shareZoom(null);
  const config = () => ({
    displaylogo: false,
    doubleClick: false,
    showTips: false,
    displayModeBar: props.revision && !props.pointer ? "hover" : false,
    modeBarButtons: [
      [...(byFinger() ? [] : ["zoom2d"]), "pan2d", "zoomIn2d", "zoomOut2d"],
      [{ name: "home", title: "Show everything", icon: HOME_ICON, click: goHome }],
    ],
  });

  function draw({ withHover = false } = {}) {
    const first = !el.layout;
    const whole = first || ["data", "layout", "pointer", "revision"].some((name) => stale.has(name));
    if (held || !el.isConnected || (whole && !el.clientWidth)) return; // asking costs a reflow
    let { data, layout } = el;
    if (whole || (withHover && stale.has("hover"))) {
      data = props.data.map((trace, index) => ({ ...asMesh(trace), ...props.hover?.[index] }));
      stale.delete("hover");
    }
    if (whole) {
      layout = structuredClone(props.layout);
      Object.assign(layout, { width: el.clientWidth, height: el.clientHeight });
      const dragZooms = props.revision && !byFinger();
      if (props.pointer || !(dragZooms || layout.scene)) layout.dragmode = false;
      if (camera && layout.scene) layout.scene.camera = presentCamera(el) ?? camera;
      if (zoom) [layout.xaxis.range, layout.yaxis.range] = [zoom.slice(0, 2), zoom.slice(2)];
    }
    isRough = props.rough;
    // New axes take several frames' time, so those of a 3-D picture wait for the end of a drag.
    const keepsScene = isRough && !first;
    const [before, images] = [drawn, structuredClone(props.images)];
    const keepsTraces = !whole && data === el.data;
    if (keepsTraces && stale.has("images")) Plotly.relayout(el, { images });
    for (const name of stale) if (name !== "hover") stale.delete(name);
    [waitingSince, drawn, isUnpainted] = [null, props.shapes, true];
    requestAnimationFrame(beforePaint);
    if (keepsTraces && moveShapes(el, before, drawn)) return;
    if (keepsScene && moveVertices(el, data)) return lightenScene(el, isRough);
    const shapes = drawn.map(withPath);
    removeShapesFrom(el, shapes.length);
    // Plotly.react would check the whole figure again, which takes as long as drawing the shapes.
    if (props.revision && keepsTraces && shapes.length) return void Plotly.relayout(el, { shapes });
    Plotly.react(el, data, { ...layout, shapes, images }, config()).then(() => {
      if (whole) report();
      if (whole && cursorAt && area()) moveCursor(); // the plot may have shifted under it
    });
    lightenScene(el, isRough);
    if (!first) return;
    el.on("plotly_relayout", zoomed);
    el.on("plotly_beforehover", () => !hasLeft); // plotly hovers again after each redraw
  }

  // Of the frames that arrive before the browser paints, only the last is drawn, just before it does.
  // A timer would wait behind the drag's input, and let a paint go by with nothing new.
  function beforePaint() {
    isUnpainted = false;
    if (stale.size && el.isConnected) schedule();
  }

  function schedule() {
    clearTimeout(timer);
    const urgent = [...stale].some((name) => name !== "hover");
    if (urgent) waitingSince ??= performance.now();
    const overdue = urgent && performance.now() - waitingSince > LONGEST_WAIT_MS;
    const cheap = !stale.has("data") && !stale.has("layout");
    const sharpens = isRough && !props.rough; // which is slow, and the hand may only be pausing
    if (urgent && !isUnpainted && !sharpens && (!props.lazy || (inView && (cheap || overdue)))) draw();
    if (stale.size) timer = setTimeout(() => catchUp(el.matches(":hover")), REST_MS);
  }

  // New hover values cost a redraw of every point, so they wait until they can be asked for.
  function catchUp(isPointedAt) {
    const withHover = isPointedAt && Boolean(props.hover);
    if ([...stale].some((name) => withHover || name !== "hover")) draw({ withHover });
  }
  el.addEventListener("pointerenter", () => catchUp(true));

  const area = () => plotArea(el);
  const ranges = () => [...el.layout.xaxis.range, ...el.layout.yaxis.range];

  function report() {
    const box = props.revision && area();
    if (!box?.width || !box.height) return;
    const pixels = [Math.round(box.width), Math.round(box.height)];
    const seen = { pixels, bounds: zoom ? ranges() : null, revision: props.revision };
    // A tick label at the edge can push the margin back and forth, so each size is said once.
    const setting = JSON.stringify([el.layout.width, el.layout.height, seen.bounds]);
    if (reported?.setting !== setting) reported = { setting, sizes: new Set() };
    if (!reported.sizes.has(`${pixels}`)) view.send(`${id}:view`, seen);
    reported.sizes.add(`${pixels}`);
  }

  function zoomed(change) {
    camera = change["scene.camera"] ?? camera;
    if (Object.keys(change).some((name) => name.includes("axis.range"))) shareZoom(ranges());
  }

  function shareZoom(bounds) {
    for (const member of groups.get(props.group) ?? [self]) member.setZoom(bounds);
  }

  function setZoom(bounds) {
    zoom = bounds;
    stale.add("layout");
    setTimeout(schedule);
  }

  function placeOf(event) {
    const box = area();
    const [left, right, bottom, top] = ranges();
    const across = (event.clientX - box.left) / box.width;
    const up = (box.bottom - event.clientY) / box.height;
    return {
      x: left + across * (right - left),
      y: bottom + up * (top - bottom),
      pixel: [(right - left) / box.width, (top - bottom) / box.height],
      isInside: across >= 0 && across <= 1 && up >= 0 && up <= 1,
    };
  }

  // A click that is neither a tool's nor a zoom, for any block that lists the points.
  function pick(event) {
    if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > SLOP || !area()) return;
    const { x, y, pixel, isInside } = placeOf(event);
    const detail = { pick: [x, y], pixel, touch: event.pointerType === "touch" };
    if (isInside) frame.dispatchEvent(new CustomEvent("pick", { bubbles: true, detail }));
  }

  function relay(event, phase) {
    const { x, y, isInside } = placeOf(event);
    if (phase === "down" && !isInside) return false;
    if (phase === "down" && props.revision) {
      zoom ??= ranges(); // the view must not slide away under the hand
      report();
    }
    view.send(id, { phase, x, y, touch: event.pointerType === "touch" }, phase === "move");
    return true;
  }

  el.addEventListener("pointerdown", (event) => {
    if (!el.layout || event.button || !event.isPrimary) return;
    held = !props.pointer; // redrawing in the middle of plotly's own drag would break it off
    pressed = held && props.revision && !event.target.closest("a, button") && event;
    // On a chart, a finger may be starting to scroll. It counts once it lifts, or moves across.
    undecided = props.pointer && !props.revision && event.pointerType === "touch" && event;
    pointerDown = props.pointer && !undecided && relay(event, "down");
    if (pointerDown) el.setPointerCapture(event.pointerId);
  });
  el.addEventListener("pointermove", (event) => {
    if (!event.isPrimary || "holding" in cursor.dataset) return;
    if (undecided && Math.abs(event.clientX - undecided.clientX) > SLOP + Math.abs(event.clientY - undecided.clientY)) {
      [pointerDown, undecided] = [relay(undecided, "down"), null];
    }
    if (pointerDown) relay(event, "move");
  });
  const release = (event) => {
    const tapped = undecided && event?.type === "pointerup" && Math.abs(event.clientY - undecided.clientY) < SLOP;
    if (tapped) pointerDown = relay(undecided, "down");
    if (held) setTimeout(schedule);
    if (pointerDown) view.send(`${id}:release`, null, false);
    if (pressed && event?.type === "pointerup") pick(event);
    pointerDown = held = pressed = undecided = false;
    delete cursor.dataset.holding;
  };

  // The keyboard moves a cursor of its own, and presses with it.
  const cursor = Object.assign(frame.appendChild(document.createElement("span")), { className: "cursor", ariaHidden: true });
  let cursorAt = null; // across and down, as shares of the plot
  function moveCursor(right = 0, down = 0, far = false) {
    const [box, outer] = [area(), frame.getBoundingClientRect()];
    const [left, rightmost, bottom, top] = ranges();
    const cells = [rightmost - left, top - bottom];
    const strides = props.cells ? cells.map((count) => 1 / count) : [box.width, box.height].map((size) => (far ? 50 : 8) / size);
    cursorAt ??= props.cells ? cells.map((count) => (Math.floor(count / 2) + 0.5) / count) : [0.5, 0.5];
    cursorAt = cursorAt.map((share, axis) => {
      const next = share + [right, down][axis] * strides[axis];
      return next > 0 && next < 1 ? next : share;
    });
    const [clientX, clientY] = [box.left + cursorAt[0] * box.width, box.top + cursorAt[1] * box.height];
    cursor.style.translate = `${clientX - outer.left}px ${clientY - outer.top}px`;
    return { clientX, clientY, pointerType: "touch" }; // which has the longer reach
  }
  // Round the upright axis and over the top, as a drag does.
  function turn([right, down]) {
    const { eye, center, ...rest } = presentCamera(el);
    const [x, y, z] = [..."xyz"].map((axis) => eye[axis] - center[axis]);
    const around = Math.atan2(y, x) - right * TURN;
    const above = Math.max(-STEEPEST, Math.min(Math.atan2(z, Math.hypot(x, y)) + down * TURN, STEEPEST));
    const [out, up] = [Math.cos(above), Math.sin(above)].map((share) => share * Math.hypot(x, y, z));
    const turned = { x: center.x + out * Math.cos(around), y: center.y + out * Math.sin(around), z: center.z + up };
    Plotly.relayout(el, { "scene.camera": { ...rest, center, eye: turned } });
  }
  frame.onfocus = () => props.pointer && el.layout && moveCursor();
  frame.onblur = () => "holding" in cursor.dataset && release();
  frame.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    const isOwnKey = props.space ? arrow && presentCamera(el) : props.pointer && (arrow || event.key === "Enter" || event.key === " ");
    if (!isOwnKey || !el.layout || !frame.matches(":focus-visible") || event.ctrlKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (props.space) return turn(arrow);
    const place = moveCursor(...(arrow ?? [0, 0]), event.shiftKey);
    if (arrow) return pointerDown && relay(place, "move");
    if (pointerDown) return release();
    pointerDown = relay(place, "down");
    cursor.dataset.holding = "";
    if (event.key === "Enter") release();
  };
  el.addEventListener("mousedown", (event) => (props.pointer || props.space) && event.preventDefault()); // no focus, so arrows turn steps
  for (const name of ["pointerup", "pointercancel"]) window.addEventListener(name, release);
  // Plotly reports a 3-D camera on mouseup, which a finger does not send.
  el.addEventListener("touchend", ({ target }) => {
    if (el.layout?.scene) target.dispatchEvent(new MouseEvent("mouseup"));
  });
  // Plotly sees neither a finger leave nor a captured mouse move on, so its tooltip would stay behind.
  let tooltipTimer, hasLeft;
  function leave() {
    hasLeft = true;
    if (el.layout) Plotly.Fx.unhover(el);
  }
  el.addEventListener("touchend", () => {
    clearTimeout(tooltipTimer);
    tooltipTimer = setTimeout(leave, props.pointer ? 100 : TOOLTIP_MS);
  });
  el.addEventListener("pointerdown", () => (hasLeft = false));
  el.addEventListener("pointermove", () => {
    if (!pointerDown) hasLeft = false;
    else if (!hasLeft) leave();
  });
  el.addEventListener("dblclick", () => props.revision && !props.pointer && goHome());

  const resizes = new ResizeObserver(() => {
    if (el.layout?.width !== el.clientWidth || el.layout?.height !== el.clientHeight) setZoom(zoom);
  });
  resizes.observe(el);
  const scrolls = new IntersectionObserver((entries) => (inView = entries.at(-1).isIntersecting));
  scrolls.observe(el);

  function update(all, changed) {
    props = all;
    if (changed.rough === false) stale.add("layout");
    if (props.revision !== revision) [revision, zoom, reported] = [props.revision, null, null];
    if ("hover" in changed) frame.toggleAttribute("data-dragging", !props.hover);
    if ("look" in changed) frame.dataset.look = props.look;
    if ("legend" in changed) legend.replaceChildren(...props.legend.map(legendEntry));
    if ("pointer" in changed) {
      frame.dataset.pointer = props.pointer;
      const keys = props.space ? TURNING_KEYS : props.pointer ? KEYS : null;
      Object.assign(frame, { tabIndex: keys ? 0 : -1, role: keys ? "application" : null });
      frame.ariaDescription = keys; // the style sheet shows it too
    }
    if ("label" in changed) frame.ariaLabel = props.label;
    if ("group" in changed) {
      for (const members of groups.values()) members.delete(self);
      if (props.group) groups.set(props.group, (groups.get(props.group) ?? new Set()).add(self));
    }
    for (const name of Object.keys(changed)) stale.add(name);
    schedule();
  }

  function destroy() {
    clearTimeout(timer);
    resizes.disconnect();
    scrolls.disconnect();
    groups.get(props.group)?.delete(self);
    for (const name of ["pointerup", "pointercancel"]) window.removeEventListener(name, release);
    Plotly.purge(el);
  }

  frame.className = "plot";
  el.id = `${view.prefix}plot-${id}`;
  return { el: frame, update, destroy };
}
