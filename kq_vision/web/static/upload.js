// The photos' way to the laptop, one after the other. One that didn't arrive can be sent again.

import { markCorners } from "./corners.js";
import { isOpen, showDialog } from "./dialogs.js";
import { byId, inputById, redraw, setText } from "./dom.js";
import { dropped, picked } from "./files.js";
import { tell } from "./notices.js";
import { openSheet, questionItem } from "./questions.js";
import { ask, change, current, go, send } from "./server.js";
import { maxUploadMb, words } from "./words.js";

const inputs = ["camera", "gallery", "folder", "retake"].map(inputById);
const UPLOAD_SHARE = 0.5; // of a photo's part of the progress bar; reading is the rest
// A photo is a `file` with the `query` of its request. A failure has a `message` and `choices`.
let failures = [];

function showFailures(list) {
  failures = list;
  byId("failed").hidden = list.length === 0;
  redraw("failures", list.map(questionItem));
}

async function upload(photo, options = {}) {
  if (photo.file.size > maxUploadMb * 1e6) {
    const isZip = /\.zip$/i.test(photo.file.name ?? "");
    throw { message: isZip ? words("web.zip-too-large") : words("error.too-many-bytes", { limit: maxUploadMb }) };
  }
  // Android refuses to send a file that changed since it was chosen, as a fresh photo may.
  photo.file = new Blob([await photo.file.arrayBuffer().catch(() => {
    throw { message: words("page.file-unread") };
  })]);
  return change("POST", `/api/photos?${new URLSearchParams(photo.query)}`, photo.file, { timeout: 0, ...options });
}

// Goes to the one sheet, or else to the game of the last. Somebody who is in a dialog is left there.
async function showAdded(ids, isRetake = false) {
  if (isRetake) tell(words("page.retaken"));
  if (ids.length > 1) tell(words("page.several", { count: ids.length }));
  const game = await ask("GET", `/api/sheets/${ids[ids.length - 1]}`).catch(() => null);
  if (!game || isOpen()) return;
  if (ids.length > 1) return go(game.id === current.id ? "" : `book/${game.id}`);
  // A sheet without a player is asked about that first.
  const isNameless = game.sheets.some((sheet) => sheet.id === ids[0] && sheet.unnamed);
  return openSheet(ids[0], isNameless ? "" : "cells");
}

// `photos` are the one that failed and, where the laptop is out of reach, all after it.
function failure(error, photos) {
  const [photo] = photos, { file, replaces } = photo.query;
  const message = file && !error.passing ? `${file}: ${error.message}` : error.message;
  const own = { message, choices: [], isUnsent: error.passing };
  const forget = () => showFailures(failures.filter((each) => each !== own));
  const offer = (key, run) => own.choices.push({ label: words(key), run });
  if (error.passing) offer("page.resend", () => { forget(); uploadAll(photos); });
  if (replaces && [404, 409].includes(error.status)) {
    offer("page.send-as-own", () => { forget(); uploadAll([{ ...photo, query: {} }]); });
  }
  if (["no-sheet", "cut-off"].includes(error.code)) {
    offer("page.corners", () => markCorners(send("POST", "/api/preview", photo.file, { timeout: 0 }), null, async (corners) => {
      const { added } = await upload({ ...photo, query: { ...photo.query, corners } });
      forget();
      showDialog();
      showAdded(added, Boolean(replaces));
    }));
  }
  return own;
}

function setBusy(isBusy) {
  byId("upload").hidden = !isBusy;
  document.body.classList.toggle("reading", isBusy); // the questions wait until all is read
  for (const input of inputs) input.disabled = isBusy;
}

function showProgress(done, count, share) {
  const one = words(share < 1 ? "page.uploading" : "page.reading");
  setText("upload-message", count > 1 ? words("page.reading-many", { number: done + 1, count }) : one);
  if (count === 1 && share === 1) byId("progress").removeAttribute("value");
  else byId("progress").setAttribute("value", String(count > 1 ? (done + UPLOAD_SHARE * share) / count : share));
}

async function uploadAll(photos) {
  if (!byId("upload").hidden) return tell(words("page.still-reading"));
  const control = new AbortController(), ids = [];
  const fail = (error, failed) => showFailures([...failures, failure(error, failed)]);
  byId("cancel").onclick = () => control.abort();
  tell("");
  setBusy(true);
  for (const [done, photo] of photos.entries()) {
    const onProgress = (share) => showProgress(done, photos.length, share);
    onProgress(0);
    try {
      const { added, problems } = await upload(photo, { onProgress, signal: control.signal });
      ids.push(...added);
      if (problems.length) fail({ message: words("page.some-unread", { count: problems.length, reason: problems[0] }) }, [photo]);
    } catch (error) {
      fail(error, photos.slice(done));
      if (error.passing) break;
    }
  }
  setBusy(false);
  if (ids.length) await showAdded([...new Set(ids)], Boolean(photos[0].query.replaces));
}

// Of several files, the names may tell players and times, as in the terminal. A camera's own tell nothing.
function take(found, replaces = "") {
  showFailures(failures.filter((each) => each.isUnsent)); // such a photo may exist nowhere else
  if (found.length === 0) return tell(words("page.no-photos"));
  return uploadAll(found.map(({ file, path }) => ({ file, query: found.length > 1 ? { file: path } : { replaces } })));
}

export function acceptPhotos() {
  for (const input of inputs) {
    input.onchange = async () => {
      if (input.files.length) await take(picked(input.files), input.dataset.replaces);
      input.value = ""; // so that the same photo can be chosen again
    };
  }
  byId("dismiss").onclick = () => showFailures([]);
  // A picture that is dragged from the page itself, such as the QR code, is no photo.
  addEventListener("dragstart", (event) => event.preventDefault());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dropped(event.dataTransfer).then(take, () => tell(words("page.file-unread")));
  });
}
