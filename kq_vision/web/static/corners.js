// Four dots to drag onto the field's corners. The laptop draws the photo, so any format shows.

import { byId, element, setMessage, showDialog } from "./dom.js";
import { words } from "./words.js";

const START = [[0.2, 0.25], [0.8, 0.25], [0.8, 0.75], [0.2, 0.75]]; // shares of the photo
const OVERHANG = 0.12; // share of the photo by which a dot can leave it; the style leaves the room
const KEY_STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const preview = byId("preview");
let points = START, opened = 0;

function draw() {
  points.forEach(([x, y], index) => Object.assign(dots[index].style, { left: `${100 * x}%`, top: `${100 * y}%` }));
  byId("outline").setAttribute("points", points.join(" "));
}

function move(index, from, by) {
  points[index] = from.map((share, axis) => Math.min(1 + OVERHANG, Math.max(-OVERHANG, share + by[axis])));
  draw();
}

const dots = START.map((_, index) => {
  const dot = element("button");
  dot.setAttribute("aria-label", words("page.corner", { number: index + 1 }));
  dot.onpointerdown = (down) => {
    const from = points[index], { width, height } = preview.getBoundingClientRect();
    dot.setPointerCapture(down.pointerId);
    dot.onpointermove = (now) => dot.hasPointerCapture(now.pointerId)
      && move(index, from, [(now.clientX - down.clientX) / width, (now.clientY - down.clientY) / height]);
  };
  dot.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    move(index, points[index], ARROWS[event.key].map((step) => step * KEY_STEP));
  };
  return dot;
});
byId("stage").append(...dots);
byId("corners-close").onclick = () => showDialog(null);
// Until it is turned by hand, the digits tell which way is up.
byId("turn").onclick = () => {
  if (dots[0].textContent) points.push(points.shift());
  dots[0].textContent = "A1";
  draw();
};

// `fetching` gives the request for the picture. `onDone` gets the corners in the photo's pixels, or
// null to let the scanner find them, and whether the first is that of A1. It may reject.
export async function markCorners(fetching, corners, onDone) {
  const own = ++opened, stillOpen = () => own === opened && !byId("corners").hidden;
  const fail = (error) => stillOpen() && setMessage("corners-message", error.message);
  byId("stage").hidden = byId("corners-actions").hidden = true;
  setMessage("corners-message", words("page.loading"));
  showDialog("corners");
  byId("corners-close").focus();
  const request = await fetching.catch(fail);
  if (!request || !stillOpen()) return;
  const size = request.getResponseHeader("Photo-Size").split(",").map(Number);
  URL.revokeObjectURL(preview.src);
  preview.src = URL.createObjectURL(request.response);
  points = corners?.map((point) => point.map((pixels, axis) => pixels / size[axis])) ?? [...START];
  dots[0].textContent = "";
  draw();
  setMessage("corners-message", "");
  byId("stage").hidden = byId("corners-actions").hidden = false;
  byId("turn").hidden = byId("corners-reset").hidden = !corners;
  function finish(marked) {
    setMessage("corners-message", words("page.reading"));
    onDone(marked, Boolean(dots[0].textContent)).then(() => stillOpen() && showDialog(null), fail);
  }
  byId("corners-reset").onclick = () => finish(null);
  byId("corners-done").onclick = () =>
    finish(points.flatMap((point) => point.map((share, axis) => Math.round(share * size[axis]))).join());
}
