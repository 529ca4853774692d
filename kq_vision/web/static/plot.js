// The totals, game by game. The games are evenly spaced, as an evening's would lie on top of each other.

import { byId, redraw } from "./dom.js";

const WIDTH = 400, HEIGHT = 210, LEFT = 34, INSET = 10, FOOT = 26;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function showPlot(plot) {
  byId("plot-card").hidden = !plot;
  if (!plot) return;
  const { games, ticks, series, days, joined } = plot, [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const x = (at) => LEFT + INSET + at / (games - 1) * (WIDTH - LEFT - 2 * INSET);
  const y = (total) => INSET + (high - total) / (high - low) * (HEIGHT - FOOT - INSET);
  const axis = ticks.flatMap((total) => [
    shape("line", { x1: LEFT, x2: WIDTH, y1: y(total), y2: y(total) }),
    shape("text", { x: LEFT - 6, y: y(total) + 4, "text-anchor": "end" }, total),
  ]);
  const players = series.flatMap(({ colour, points }) => [
    shape("polyline", { stroke: colour, points: joined ? points.map(([at, total]) => [x(at), y(total)]).join(" ") : "" }),
    ...points.map(([at, total]) => shape("circle", { cx: x(at), cy: y(total), r: joined ? 3 : 1.8, fill: colour })),
  ]);
  byId("plot").setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  redraw("plot", [
    ...axis,
    shape("text", { x: LEFT, y: HEIGHT - 6 }, days[0]),
    shape("text", { x: WIDTH, y: HEIGHT - 6, "text-anchor": "end" }, days[1]),
    ...players,
  ]);
}
