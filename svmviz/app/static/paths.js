// Spells out for plotly the paths that live_figure.py sends as whole numbers.

export function withPath({ pieces, powers, sign, ...shape }) {
  if (!pieces) return shape;
  const [across, up] = [`e${powers[0]},`, `e${powers[1]}`];
  const point = (x, y) => x + across + y + up;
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
  return { ...shape, path };
}
