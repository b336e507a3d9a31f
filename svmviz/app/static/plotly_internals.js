// All that relies on what plotly does not document, with the styles in plotly_internals.css.
// Run the browser tests before raising plotly's upper bound in requirements.txt.
import { lookOf, spelled, withPath } from "./paths.js";

const VERTICES = ["x", "y", "z", "i", "j", "k", "intensity"];
const SOFTWARE = /SwiftShader|llvmpipe|Basic Render|Software/i;
const ROUGH_PIXEL_RATIO = 0.6;

const sceneOf = (el) => el._fullLayout?.scene?._scene;
const shapeAt = (el, index) => el.querySelector(`.shapelayer [data-index="${index}"]`);

// The rectangle within the axes.
export const plotArea = (el) => el.querySelector(".nsewdrag")?.getBoundingClientRect();

// A scene coasts on after the release, which is when plotly reports its camera.
export const presentCamera = (el) => sceneOf(el)?.getCamera();

let renderer; // asked for once, since the answer waits for all that is being drawn
function lacksGraphicsCard(gl) {
  renderer ??= gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return SOFTWARE.test(renderer);
}

// Spares a scene what it can do without, once its traces have been updated. Plotly draws it at twice
// the size, and outlines each dot. Without a graphics card, that is most of a drag's time.
export function lightenScene(el, isRough) {
  const { glplot, pixelRatio, traces } = sceneOf(el) ?? {};
  if (!glplot) return;
  const isCoarse = isRough && lacksGraphicsCard(glplot.gl);
  glplot.pixelRatio = isCoarse ? ROUGH_PIXEL_RATIO : pixelRatio;
  for (const { scatterPlot, data } of Object.values(traces)) {
    if (scatterPlot) scatterPlot.lineWidth = isCoarse ? 0 : data.marker.line.width;
  }
  // It would also be drawn and read back a second time, for hovering, which is off.
  if (glplot.objects.some((object) => object.pickSlots)) {
    for (const object of glplot.objects) object.pickSlots = 0;
    const last = glplot.objects.at(-1);
    glplot.remove(last); // which frees the slots
    glplot.add(last);
  }
}

// Moves a scene's traces, if only their vertices differ, and says whether it did.
// Plotly would check the whole figure again, and lay out its axes.
export function moveVertices(el, traces) {
  const looks = (list) => JSON.stringify(list, (name, value) => (VERTICES.includes(name) && Array.isArray(value) ? undefined : value));
  const drawn = el._fullData.map(({ uid }) => sceneOf(el)?.traces?.[uid]);
  if (!drawn.every(Boolean) || !traces.every(({ x }) => x.length) || looks(el.data) !== looks(traces)) return false;
  traces.forEach((trace, index) => {
    const vertices = Object.fromEntries(VERTICES.filter((name) => name in trace).map((name) => [name, trace[name]]));
    Object.assign(el.data[index], vertices);
    // A mesh would also make the texture of its colours again.
    const { mesh } = drawn[index];
    if (mesh) mesh.update = ({ colormap, ...rest }) => Object.getPrototypeOf(mesh).update.call(mesh, rest);
    drawn[index].update(Object.assign(el._fullData[index], vertices, { _length: trace.x.length }));
    delete mesh?.update;
  });
  sceneOf(el).glplot.update();
  return true;
}

// Plotly clears a shape in the "between" layer only when it draws another of the same index.
export function removeShapesFrom(el, first) {
  for (let index = first; index < el.layout?.shapes?.length; index++) shapeAt(el, index)?.remove();
}

function toPixels({ range, _offset: offset, _length: length }, power, start) {
  const scale = (start ? -length : length) / (range[1] - range[0]);
  const [unit, origin] = [10 ** power, range[start]];
  return (units) => Math.round(100 * (offset + (units * unit - origin) * scale)) / 100;
}

// Moves the shapes that plotly has drawn, if only their paths differ, and says whether it did.
// Plotly would parse every path again and replace its element, which is most of a frame's script.
export function moveShapes(el, before, shapes) {
  const { xaxis, yaxis, shapes: checked } = el._fullLayout;
  const looks = (list) => JSON.stringify(list.map(lookOf));
  if (![xaxis, yaxis].every((axis) => axis?.type === "linear" && axis._length) || looks(before) !== looks(shapes)) return false;
  const paths = shapes.map((_, index) => shapeAt(el, index)?.querySelector("path"));
  if (!paths.every(Boolean)) return false;
  shapes.forEach((shape, index) => {
    if (!shape.pieces) return;
    const { path } = withPath(shape);
    if (path === checked[index].path) return;
    el.layout.shapes[index].path = checked[index].path = path; // for when plotly next redraws
    const [across, up] = [toPixels(xaxis, shape.powers[0], 0), toPixels(yaxis, shape.powers[1], 1)];
    paths[index].setAttribute("d", spelled(shape, (x, y) => `${across(x)},${up(y)}`));
  });
  return true;
}
