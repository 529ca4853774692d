// Four dots to drag onto the field's corners, where the finder failed.

import { byId, element } from "./dom.js";
import { words } from "./words.js";

const START = [[0.2, 0.25], [0.8, 0.25], [0.8, 0.75], [0.2, 0.75]]; // shares of the photo
const KEY_STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const dialog = byId("corners"), preview = byId("preview"), points = [...START];

function place(index, x, y) {
  points[index] = [x, y].map((share) => Math.min(1, Math.max(0, share)));
  Object.assign(dots[index].style, { left: `${100 * points[index][0]}%`, top: `${100 * points[index][1]}%` });
  byId("outline").setAttribute("points", points.join(" "));
}

const dots = START.map((_, index) => {
  const dot = element("button");
  dot.setAttribute("aria-label", words("page.corner", { number: index + 1 }));
  dot.onpointerdown = (event) => dot.setPointerCapture(event.pointerId);
  dot.onpointermove = (event) => {
    if (!dot.hasPointerCapture(event.pointerId)) return;
    const box = preview.getBoundingClientRect();
    place(index, (event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  };
  dot.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    place(index, ...points[index].map((share, axis) => share + KEY_STEP * ARROWS[event.key][axis]));
  };
  return dot;
});
byId("stage").append(...dots);
byId("corners-close").onclick = () => dialog.close();

// Calls `onDone` with the corners in the photo's pixels. Rejects where it can't show the photo.
export async function markCorners(file, onDone) {
  URL.revokeObjectURL(preview.src);
  preview.src = URL.createObjectURL(file);
  await preview.decode();
  START.forEach((point, index) => place(index, ...point));
  byId("corners-done").onclick = () => {
    dialog.close();
    onDone(points.flatMap(([x, y]) => [x * preview.naturalWidth, y * preview.naturalHeight]).map(Math.round));
  };
  dialog.showModal();
}
