// Plots the players' totals, game by game.
// The games are evenly spaced, because by date those of one evening would lie on top of each other.

import { byId, redraw } from "./dom.js";

// In the units of the drawing, which is scaled to fit.
const WIDTH = 400;
const HEIGHT = 210;
const LEFT = 34; // Room for the totals beside the axis.
const FOOT = 26; // Room for the first and the last day.
const INSET = 10; // Keeps the outermost dots clear of the edge.

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Draw the plot, or hide it.
 * @param {any} plot The `plot` of GET /api/book, which is null with fewer than two games.
 */
export function showPlot(plot) {
  byId("plot-card").hidden = !plot;
  if (!plot) return;
  const { games, ticks, series, days, joined } = plot;
  const low = ticks[0];
  const high = ticks[ticks.length - 1];
  const x = (game) => LEFT + INSET + game / (games - 1) * (WIDTH - LEFT - 2 * INSET);
  const y = (total) => INSET + (high - total) / (high - low) * (HEIGHT - FOOT - INSET);
  const axis = ticks.flatMap((total) => [
    shape("line", { x1: LEFT, x2: WIDTH, y1: y(total), y2: y(total) }),
    shape("text", { x: LEFT - 6, y: y(total) + 4, "text-anchor": "end" }, total),
  ]);
  const players = series.flatMap(({ colour, points, runs }) => [
    // A player's line breaks at each game that they missed.
    ...(joined ? runs : []).map((run) => shape("polyline", { stroke: colour, points: run.map(([game, total]) => [x(game), y(total)]).join(" ") })),
    ...points.map(([game, total]) => shape("circle", { cx: x(game), cy: y(total), r: joined ? 3 : 1.8, fill: colour })),
  ]);
  byId("plot").setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  redraw("plot", [
    ...axis,
    shape("text", { x: LEFT, y: HEIGHT - 6 }, days[0]),
    shape("text", { x: WIDTH, y: HEIGHT - 6, "text-anchor": "end" }, days[1]),
    ...players,
  ]);
}
