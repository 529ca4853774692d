// "Mark the corners": four dots to drag onto the corners of the field.
// The laptop draws the photo, so any format shows. All positions are [x, y] in the photo's pixels.

import { closeDialog, isOpen, openDialog } from "./dialogs.js";
import { byId, element, setMessage } from "./dom.js";
import { tell, tellDone } from "./notices.js";
import { send } from "./requests.js";
import { changeSheet } from "./state.js";
import { words } from "./words.js";

const VIEW_OF_FIELD = 1.6; // At first, this many times the field's size is in view.
const VIEW_OF_PHOTO = 1.2; // The same for the whole photo. A corner may lie a little outside it.
const ZOOM_STEP = 1.5;
const MAX_ZOOM = 12; // Enough to hit a corner of one sheet among six.
// Where each dot lies, seen from the middle.
const DIRECTIONS = [[-1, -1], [1, -1], [1, 1], [-1, 1]];
const START_SHARE = 0.25; // Of the photo's shorter side: how far from its middle the dots start.
const EDGE_SHARE = 0.04; // Of the view: a dot that is dragged stops this far from the edge.
const KEY_SHARE = 0.01; // Of the view: how far an arrow key moves a dot.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const stage = byId("stage");
const preview = /** @type {HTMLImageElement} */ (byId("preview"));

let photoSize = [1, 1];
let view = { centre: [0, 0], side: 1 }; // The square of the photo that is on the screen.
let points = []; // Where the four dots are.
let isPlaced = []; // For each dot, whether it marks a corner, and isn't just where it started.
let lastMoved = null; // The dot that was moved last, which is the one to zoom in on.
let timesOpened = 0;

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const shareOfView = (point) => point.map((pixels, axis) => 0.5 + (pixels - view.centre[axis]) / view.side);
const percent = (share) => `${100 * share}%`;
const middleOf = (corners) => [0, 1].map((axis) => corners.reduce((sum, point) => sum + point[axis], 0) / 4);

function draw() {
  const [left, top] = shareOfView([0, 0]).map(percent);
  Object.assign(preview.style, { left, top, width: percent(photoSize[0] / view.side) });
  const shares = points.map(shareOfView);
  shares.forEach(([x, y], index) => Object.assign(dots[index].style, { left: percent(x), top: percent(y) }));
  byId("outline").setAttribute("points", shares.join(" "));
}

/** Return the nearest point that a finger can reach. */
function withinView(point) {
  const reach = (0.5 - EDGE_SHARE) * view.side;
  return point.map((pixels, axis) => clamp(pixels, view.centre[axis] - reach, view.centre[axis] + reach));
}

function moveDot(index, point) {
  points[index] = withinView(point);
  isPlaced[index] = true;
  lastMoved = index;
  draw();
}

/** Show another square of the photo. Placed dots stay on their corners, and the others come along. */
function lookAt(centre, side) {
  const wholePhoto = VIEW_OF_PHOTO * Math.max(...photoSize);
  view = {
    centre: centre.map((pixels, axis) => clamp(pixels, 0, photoSize[axis])),
    side: clamp(side, wholePhoto / MAX_ZOOM, ZOOM_STEP * wholePhoto),
  };
  points = points.map((point, index) => (isPlaced[index] ? point : withinView(point)));
  draw();
}

/**
 * Let a finger drag a point of the photo.
 * @param {HTMLElement} handle The element that the finger lands on.
 * @param {() => number[]} getPoint
 * @param {(point: number[]) => void} setPoint
 * @param {number} direction -1 moves the point against the finger.
 */
function onDrag(handle, getPoint, setPoint, direction = 1) {
  handle.onpointerdown = (down) => {
    const [x, y] = getPoint();
    const scale = direction * view.side / stage.clientWidth;
    down.stopPropagation();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (now) => {
      if (now.pointerId !== down.pointerId || !handle.hasPointerCapture(now.pointerId)) return;
      setPoint([x + scale * (now.clientX - down.clientX), y + scale * (now.clientY - down.clientY)]);
    };
  };
}

const dots = DIRECTIONS.map((_, index) => {
  const dot = element("button");
  dot.setAttribute("aria-label", words("page.corner", { number: index + 1 }));
  onDrag(dot, () => points[index], (point) => moveDot(index, point));
  dot.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const point = points[index].map((pixels, axis) => pixels + ARROWS[event.key][axis] * KEY_SHARE * view.side);
    if (String(withinView(points[index])) !== String(points[index])) lookAt(point, view.side); // It was out of sight.
    moveDot(index, point);
  };
  return dot;
});

function startAt(corners) {
  if (corners) {
    const centre = middleOf(corners);
    const distances = corners.flatMap((point) => point.map((pixels, axis) => Math.abs(pixels - centre[axis])));
    view = { centre, side: 2 * VIEW_OF_FIELD * Math.max(...distances) };
    points = corners.slice();
  } else {
    const centre = photoSize.map((pixels) => pixels / 2);
    const distance = START_SHARE * Math.min(...photoSize);
    view = { centre, side: VIEW_OF_PHOTO * Math.max(...photoSize) };
    points = DIRECTIONS.map((signs) => signs.map((sign, axis) => centre[axis] + sign * distance));
  }
  isPlaced = points.map(() => Boolean(corners));
  lastMoved = null;
  dots[0].textContent = "";
  draw();
}

/**
 * Let a person mark the corners of a field.
 * @param {Promise<XMLHttpRequest>} fetching The request for the photo's preview.
 * @param {number[][] | null} corners Where the dots start, if the field has been found before.
 * @param {(marked: string | null, startsAtA1: boolean) => Promise<unknown>} onDone Gets the corners
 *   as "x,y,…", or null to let the scanner find them. If it rejects, the dialog stays as it is.
 */
export async function markCorners(fetching, corners, onDone) {
  timesOpened += 1;
  const thisTime = timesOpened;
  const isStillOpen = () => thisTime === timesOpened && isOpen("corners");
  const fail = (error) => (isStillOpen() ? setMessage("corners-message", error.message) : tell(error.message));
  byId("framing").hidden = byId("corners-actions").hidden = true;
  setMessage("corners-message", words("page.loading"));
  openDialog("corners");
  const request = await fetching.catch(fail);
  if (!request || !isStillOpen()) return;
  photoSize = request.getResponseHeader("Photo-Size").split(",").map(Number);
  URL.revokeObjectURL(preview.src);
  preview.src = URL.createObjectURL(request.response);
  startAt(corners);
  setMessage("corners-message", "");
  byId("framing").hidden = byId("corners-actions").hidden = false;
  byId("turn").hidden = byId("corners-reset").hidden = !corners;
  function finish(marked) {
    setMessage("corners-message", words("page.reading"));
    onDone(marked, Boolean(dots[0].textContent)).then(() => isStillOpen() && closeDialog(), fail);
  }
  byId("corners-reset").onclick = () => finish(null);
  byId("corners-done").onclick = () => finish(points.flat().map(Math.round).join());
}

/**
 * Let a person correct the corners of a sheet that has been read, and read it again.
 * @param {Sheet} sheet
 */
export function correctCorners({ id, corners }) {
  markCorners(send("GET", `/api/sheets/${id}/photo.jpg`), corners, async (marked, startsAtA1) => {
    tellDone(await changeSheet(id, { corners: marked, as_given: startsAtA1 }), words("page.read-again"));
  });
}

stage.append(...dots);
onDrag(stage, () => view.centre, (centre) => lookAt(centre, view.side), -1);
byId("zoom-in").onclick = () => lookAt(lastMoved === null ? view.centre : points[lastMoved], view.side / ZOOM_STEP);
byId("zoom-out").onclick = () => lookAt(view.centre, view.side * ZOOM_STEP);
// The first tap labels a dot as A1, and each further tap moves the label to the next corner.
// Without a tap, the scanner works out from the digits which way up the sheet is.
byId("turn").onclick = () => {
  if (dots[0].textContent) points.push(points.shift());
  dots[0].textContent = "A1";
  lastMoved = null;
  draw();
};
