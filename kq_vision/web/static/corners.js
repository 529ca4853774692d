// Four dots to drag onto the field's corners. The laptop draws the photo, so any format shows.

import { isOpen, showDialog } from "./dialogs.js";
import { byId, element, setMessage } from "./dom.js";
import { tell } from "./notices.js";
import { changeSheet, send } from "./server.js";
import { words } from "./words.js";

const AROUND_FIELD = 1.6, AROUND_PHOTO = 1.2; // times its longer side is in view at first
const ZOOM_STEP = 1.5, MAX_ZOOM = 12;
const START = [[-1, -1], [1, -1], [1, 1], [-1, 1]], START_SHARE = 0.25; // of the view, from its centre
const EDGE = 0.04, KEY_STEP = 0.01; // shares of the view
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const stage = byId("stage"), preview = /** @type {HTMLImageElement} */ (byId("preview"));
// All in the photo's pixels: its `size`, the dots, and the square of it that is in view.
let size = [1, 1], points = [], view = { centre: [0, 0], side: 1 };
let opened = 0;

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const inView = (point) => point.map((pixels, axis) => 0.5 + (pixels - view.centre[axis]) / view.side);
const percent = (share) => `${100 * share}%`;

function draw() {
  const [left, top] = inView([0, 0]).map(percent), shares = points.map(inView);
  Object.assign(preview.style, { left, top, width: percent(size[0] / view.side) });
  shares.forEach(([x, y], index) => Object.assign(dots[index].style, { left: percent(x), top: percent(y) }));
  byId("outline").setAttribute("points", shares.join(" "));
}

// Puts a dot there, or as near as keeps it within reach.
function putDot(index, point) {
  const reach = (0.5 - EDGE) * view.side;
  points[index] = point.map((pixels, axis) => clamp(pixels, view.centre[axis] - reach, view.centre[axis] + reach));
  draw();
}

function lookAt(centre, side) {
  const whole = AROUND_PHOTO * Math.max(...size);
  view = { centre: centre.map((pixels, axis) => clamp(pixels, 0, size[axis])), side: clamp(side, whole / MAX_ZOOM, ZOOM_STEP * whole) };
  points.forEach((point, index) => putDot(index, point));
}

// While a finger drags the element, `to` gets where the point from `from` has been carried.
function onDrag(handle, from, to, direction = 1) {
  handle.onpointerdown = (down) => {
    const [x, y] = from(), scale = direction * view.side / stage.clientWidth;
    down.stopPropagation();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (now) => {
      if (now.pointerId !== down.pointerId || !handle.hasPointerCapture(now.pointerId)) return;
      to([x + scale * (now.clientX - down.clientX), y + scale * (now.clientY - down.clientY)]);
    };
  };
}

const dots = START.map((_, index) => {
  const dot = element("button");
  dot.setAttribute("aria-label", words("page.corner", { number: index + 1 }));
  onDrag(dot, () => points[index], (point) => putDot(index, point));
  dot.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    putDot(index, points[index].map((pixels, axis) => pixels + ARROWS[event.key][axis] * KEY_STEP * view.side));
  };
  return dot;
});

const middleOf = (corners) => [0, 1].map((axis) => corners.reduce((sum, point) => sum + point[axis], 0) / 4);

function begin(corners) {
  const centre = corners ? middleOf(corners) : size.map((pixels) => pixels / 2);
  const reach = corners && Math.max(...corners.flatMap((point) => point.map((pixels, axis) => Math.abs(pixels - centre[axis]))));
  view = { centre, side: corners ? 2 * AROUND_FIELD * reach : AROUND_PHOTO * Math.max(...size) };
  points = corners?.slice() ?? START.map((signs) => signs.map((sign, axis) => centre[axis] + sign * START_SHARE * Math.min(...size)));
  dots[0].textContent = "";
  draw();
}

// `fetching` gives the request for the picture. `onDone` gets the corners in the photo's pixels, or null
// to let the scanner find them, and whether the first is that of A1. If it rejects, the dots stay.
export async function markCorners(fetching, corners, onDone) {
  const own = ++opened, stillOpen = () => own === opened && isOpen("corners");
  const fail = (error) => (stillOpen() ? setMessage("corners-message", error.message) : tell(error.message));
  byId("framing").hidden = byId("corners-actions").hidden = true;
  setMessage("corners-message", words("page.loading"));
  showDialog("corners");
  const request = await fetching.catch(fail);
  if (!request || !stillOpen()) return;
  size = request.getResponseHeader("Photo-Size").split(",").map(Number);
  URL.revokeObjectURL(preview.src);
  preview.src = URL.createObjectURL(request.response);
  begin(corners);
  setMessage("corners-message", "");
  byId("framing").hidden = byId("corners-actions").hidden = false;
  byId("turn").hidden = byId("corners-reset").hidden = !corners;
  function finish(marked) {
    setMessage("corners-message", words("page.reading"));
    onDone(marked, Boolean(dots[0].textContent)).then(() => stillOpen() && showDialog(), fail);
  }
  byId("corners-reset").onclick = () => finish(null);
  byId("corners-done").onclick = () => finish(points.flat().map(Math.round).join());
}

export function placeField({ id, corners }) {
  markCorners(send("GET", `/api/sheets/${id}/photo.jpg`), corners, async (marked, asGiven) => {
    await changeSheet(id, { corners: marked, as_given: asGiven });
    tell(words("page.read-again"));
  });
}

stage.append(...dots);
onDrag(stage, () => view.centre, (centre) => lookAt(centre, view.side), -1);
byId("zoom-in").onclick = () => lookAt(middleOf(points), view.side / ZOOM_STEP);
byId("zoom-out").onclick = () => lookAt(view.centre, view.side * ZOOM_STEP);
// Until it is turned by hand, the digits tell which way is up.
byId("turn").onclick = () => {
  if (dots[0].textContent) points.push(points.shift());
  dots[0].textContent = "A1";
  draw();
};
