// The pictures of sheets. Each is fetched once, and one that fails is fetched again until it comes.

import { send } from "./requests.js";
import { refresh } from "./state.js";

const RETRY_MS = 2000;
const FIELD_MARGIN = 1 / 8; // In cells. The laptop leaves this much around the picture of a field.
const MAX_PICTURES = 60; // Enough for several games. Older ones are dropped to free their memory.

/**
 * @typedef {object} Picture
 * @property {string} [source] The address to show it from, once it is there.
 * @property {boolean} [isRetrying] It didn't arrive, and will be asked for again.
 * @property {boolean} [isMissing] The laptop has no such picture.
 * @property {boolean} isDue It is to be fetched the next time that it is wanted.
 */

/** @type {Map<string, Picture>} By path, the oldest first. */
const pictures = new Map();

async function fetchPicture(path, picture) {
  picture.isDue = false;
  try {
    picture.source = URL.createObjectURL((await send("GET", path)).response);
    picture.isRetrying = false;
  } catch (error) {
    picture.isRetrying = error.mayPass;
    picture.isMissing = !error.mayPass;
    if (error.mayPass) {
      setTimeout(() => {
        picture.isDue = true;
        refresh();
      }, RETRY_MS);
    }
  }
  refresh();
}

/**
 * Return a sheet's picture as far as it is known, and fetch it if need be. The screen is drawn
 * again when it arrives.
 * @param {Sheet} sheet
 * @param {"field" | "paper"} kind The field alone, or with the paper around it.
 * @returns {Picture}
 */
export function pictureOf(sheet, kind) {
  // With the corners in the path, a field that was marked anew is fetched anew.
  const path = `/api/sheets/${sheet.id}/${kind}.jpg?at=${sheet.corners.flat()}`;
  if (!pictures.has(path)) pictures.set(path, { isDue: true, isMissing: false });
  for (const oldPath of [...pictures.keys()].slice(0, -MAX_PICTURES)) {
    URL.revokeObjectURL(pictures.get(oldPath).source);
    pictures.delete(oldPath);
  }
  const picture = pictures.get(path);
  if (picture.isDue) fetchPicture(path, picture);
  return picture;
}

/**
 * Fill a box with one cell of a field's picture.
 * @param {HTMLElement} box
 * @param {string} source The picture's address, or "" to empty the box.
 * @param {string} cell
 * @param {number} margin How much to show on each side of the cell, in cells.
 */
export function showCell(box, source, cell, margin = 0) {
  const pictureSide = 6 + 2 * FIELD_MARGIN;
  const boxSide = 1 + 2 * margin;
  const position = (index) => `${100 * (index + FIELD_MARGIN - margin) / (pictureSide - boxSide)}%`;
  const size = `${100 * pictureSide / boxSide}%`;
  Object.assign(box.style, {
    backgroundImage: source ? `url(${source})` : "",
    backgroundSize: `${size} ${size}`,
    backgroundPosition: `${position("ABCDEF".indexOf(cell[0]))} ${position(Number(cell[1]) - 1)}`,
  });
}
