// Each seat's chance of winning through a game. Dashes tell the lines apart as well as colours.
import { html, svg } from "./companion/static/shared/elements.js";
import { inPercent } from "./companion/static/shared/words.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [42, 356, 8, 148];
const LEAST_EVENTS = 30; // so that the first few rolls are not stretched across the whole width

export function graph(chances, names, exact) {
  const x = (event) => LEFT + ((RIGHT - LEFT) * event) / Math.max(chances.length - 1, LEAST_EVENTS);
  const y = (chance) => BOTTOM - (BOTTOM - TOP) * chance;
  const grid = [0, 0.25, 0.5, 0.75, 1].flatMap((chance) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(chance), y2: y(chance) }),
    svg("text", { x: LEFT - 4, y: y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`),
  ]);
  const trace = (seat, path) => svg("polyline", { class: `trace trace-${seat}`, points: path });
  const traces = names.map((_, seat) => trace(seat, chances.map((now, event) => `${x(event)},${y(now[seat])}`).join(" ")));
  const axis = svg("text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 15, "text-anchor": "middle" }, "rolls and decisions so far");
  const legend = names.map((name, seat) =>
    html("span", {}, svg("svg", { "aria-hidden": "true" }, trace(seat, "0,5 28,5")), `${name} ${inPercent(chances.at(-1)[seat], exact)}`),
  );
  const frame = { class: "graph", viewBox: "0 0 360 168", role: "img", "aria-label": "Win chances through the game" };
  return [svg("svg", frame, ...grid, axis, ...traces), html("div", { class: "legend" }, ...legend)];
}
