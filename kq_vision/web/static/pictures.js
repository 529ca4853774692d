// Each picture of a sheet is fetched once. One that fails is fetched again until it comes.

import { refresh, send } from "./server.js";

const RETRY_MS = 2000;
const MARGIN = 1 / 8; // cells, around the field's picture
const MAX_PICTURES = 60; // several games' worth
const pictures = new Map();

async function load(path, picture) {
  try {
    picture.source = URL.createObjectURL((await send("GET", path)).response);
    picture.failed = false;
  } catch (error) {
    Object.assign(picture, { failed: error.passing, missing: !error.passing });
    if (error.passing) setTimeout(() => { picture.due = true; refresh(); }, RETRY_MS);
  }
  refresh();
}

// Has `source` once it is there, `failed` while it is retried, and `missing` where there is none.
export function pictureOf(sheet, kind) {
  // The corners are in the address, so that a field that was marked anew is fetched anew.
  const path = `/api/sheets/${sheet.id}/${kind}.jpg?at=${sheet.corners.flat()}`;
  if (!pictures.has(path)) pictures.set(path, { due: true, missing: false });
  for (const old of [...pictures.keys()].slice(0, -MAX_PICTURES)) {
    URL.revokeObjectURL(pictures.get(old).source);
    pictures.delete(old);
  }
  const picture = pictures.get(path);
  if (picture.due) load(path, Object.assign(picture, { due: false }));
  return picture;
}

// Fills a box with one cell of the field's picture, and with `around` cells on each side of it.
export function showCell(box, source, cell, around = 0) {
  const whole = 6 + 2 * MARGIN, part = 1 + 2 * around;
  const place = (index) => `${100 * (index + MARGIN - around) / (whole - part)}%`;
  const size = `${100 * whole / part}%`;
  Object.assign(box.style, {
    backgroundImage: source ? `url(${source})` : "",
    backgroundSize: `${size} ${size}`,
    backgroundPosition: `${place("ABCDEF".indexOf(cell[0]))} ${place(cell[1] - 1)}`,
  });
}
