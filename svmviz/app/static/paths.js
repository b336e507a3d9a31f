// Spells out the paths that live_figure.py sends as whole numbers.

function spelled({ pieces, sign }, point) {
  const [commands, corners] = sign ?? [];
  let path = "";
  for (const steps of pieces) {
    for (let at = 0, x = 0, y = 0; at < steps.length; at += 2) {
      x += steps[at];
      y += steps[at + 1];
      if (!sign) path += (at ? "L" : "M") + point(x, y);
      else path += corners.reduce((text, [dx, dy], n) => text + point(x + dx, y + dy) + commands[n + 1], commands[0]);
    }
  }
  return path;
}

const lookOf = ({ pieces, powers, sign, ...look }) => look;

// For plotly, in the data's units.
export function withPath(shape) {
  if (!shape.pieces) return shape;
  const [across, up] = [`e${shape.powers[0]},`, `e${shape.powers[1]}`];
  return { ...lookOf(shape), path: spelled(shape, (x, y) => x + across + y + up) };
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
  const paths = shapes.map((_, index) => el.querySelector(`.shapelayer [data-index="${index}"] path`));
  if (paths.includes(null)) return false;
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
