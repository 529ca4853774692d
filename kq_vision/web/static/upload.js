// Sends photos to the laptop, one after the other, and offers what to do about each that fails.

import { markCorners } from "./corners.js";
import { isTouchDevice, recall, remember } from "./device.js";
import { closeDialog, isOpen, showForm } from "./dialogs.js";
import { byId, element, inputById, isolated, questionItem, redraw, setText } from "./dom.js";
import { droppedPhotos, pickedPhotos } from "./files.js";
import { attempt, tell, tellDone, undoStep } from "./notices.js";
import { openSheet } from "./questions.js";
import { fetchJson, send } from "./requests.js";
import { change, current, go } from "./state.js";
import { maxUploadMb, words } from "./words.js";

// Sending fills this share of a photo's part of the progress bar, and reading fills the rest.
const SENDING_SHARE = 0.5;
const CAMERA_KEY = "camera opened at";
const CAMERA_MS = 10 * 60 * 1000; // A page that is loaded later than this was not reloaded by the camera.

const cameraInputs = ["camera", "retake", "next-photo"].map(inputById);
const photoInputs = [...cameraInputs, inputById("gallery")];
const allInputs = [...photoInputs, inputById("folder")];

/**
 * @typedef {object} Photo
 * @property {Blob} file
 * @property {Record<string, string>} query That of POST /api/photos.
 * @property {string[][]} [verdicts] More of the query: ["player", name] or ["not_player", name].
 */

/** @type {(Question & {isUnsent?: boolean})[]} What went wrong with the last photos. */
let failures = [];
/** @type {Promise<unknown>} Settles when all photos that were handed to `uploadAll` have had their turn. */
let queue = Promise.resolve();

/** @param {Photo} photo */
const withQuery = (photo, more) => ({ ...photo, query: { ...photo.query, ...more } });

function showFailures(list) {
  failures = list;
  byId("failed").hidden = list.length === 0;
  redraw("failures", list.map(questionItem));
}

/** @param {Photo} photo */
async function upload(photo, options = {}) {
  if (photo.file.size > maxUploadMb * 1e6) {
    const isZip = /\.zip$/i.test(photo.file["name"] ?? "");
    throw { message: isZip ? words("web.zip-too-large") : words("error.too-many-bytes", { limit: maxUploadMb }) };
  }
  // Send a copy. Android refuses to send a file that has changed since it was chosen, as a fresh photo may.
  const bytes = await photo.file.arrayBuffer().catch(() => {
    throw { message: words("page.file-unread") };
  });
  photo.file = new Blob([bytes]);
  const query = new URLSearchParams([...Object.entries(photo.query), ["ask", "true"], ...photo.verdicts ?? []]);
  return change("POST", `/api/photos?${query}`, photo.file, { timeout: 0, ...options });
}

/**
 * Take back several uploads, the last one first. Each file is a step of its own.
 * @param {Changed[]} answers
 */
async function undoAll(answers) {
  const steps = answers.filter(({ action }) => action).map(({ undo }) => undo);
  for (const step of steps.reverse()) await undoStep(step);
  return current;
}

/**
 * Go to the one sheet that was added, or else to the game of the last one. Somebody who has opened
 * a dialog in the meantime is left there.
 * @param {Changed[]} answers One for each file.
 * @param {boolean} isRetake
 */
async function showAdded(answers, isRetake) {
  const ids = [...new Set(answers.flatMap((answer) => answer.added))];
  let message = isRetake ? words("page.retaken") : "";
  if (ids.length > 1) message = words("page.several", { count: ids.length });
  if (answers.length === 1) tellDone(answers[0], message);
  else tell(message, () => attempt(undoAll(answers), words("page.photos-undone")));
  const game = await fetchJson("GET", `/api/sheets/${ids[ids.length - 1]}`).catch(() => null);
  if (!game || isOpen()) return;
  if (ids.length > 1) return go(game.id === current.id ? "" : `book/${game.id}`);
  // The keypad waits while nobody knows whose sheet it is.
  const isNameless = game.sheets.some((sheet) => sheet.id === ids[0] && sheet.unnamed);
  return openSheet(ids[0], isNameless ? "" : "cells");
}

/**
 * List a failure, with the buttons that lead on from it.
 * @param {Failure} error
 * @param {Photo[]} photos The photo that failed, and all that were to follow it.
 */
function addFailure(error, photos) {
  const [photo] = photos;
  const { file: fileName, replaces } = photo.query;
  const message = fileName && !error.mayPass ? `${fileName}: ${error.message}` : error.message;
  const failure = { message, choices: [], isUnsent: error.mayPass };
  const forget = () => showFailures(failures.filter((other) => other !== failure));
  function offerToSend(key, photosToSend) {
    const run = () => {
      forget();
      uploadAll(photosToSend);
    };
    failure.choices.push({ label: words(key), run });
  }
  async function sendWithCorners(corners) {
    // Somebody who marks the corners is looking at this one sheet, and is asked for its name next.
    const answer = await upload(withQuery(photo, { corners, file: "" }));
    forget();
    closeDialog();
    showAdded([answer], Boolean(replaces));
  }
  if (error.mayPass) offerToSend("page.resend", photos);
  if (replaces && [404, 409].includes(error.status)) offerToSend("page.send-as-own", [{ ...photo, query: {} }]);
  if (error.code === "other-sheet") offerToSend("page.replace-anyway", [withQuery(photo, { anyway: "true" })]);
  if (["no-sheet", "cut-off"].includes(error.code)) {
    const run = () => markCorners(send("POST", "/api/preview", photo.file, { timeout: 0 }), null, sendWithCorners);
    failure.choices.push({ label: words("page.corners"), run });
  }
  showFailures([...failures, failure]);
}

/**
 * Ask whether the names of some files are those of new players, and then send the files again.
 * @param {string[]} names
 * @param {Photo[]} photos
 */
function askAboutNewPlayers(names, photos) {
  function sendAgain(players) {
    const verdicts = names.map((name) => [players.includes(name) ? "player" : "not_player", name]);
    showFailures(failures.filter((other) => other !== question));
    uploadAll(photos.map((photo) => ({ ...photo, verdicts: [...photo.verdicts ?? [], ...verdicts] })));
  }
  function choose() {
    const box = (name) => element("input", { type: "checkbox", name: "player", value: name, checked: true });
    const fields = names.map((name) => element("label", { className: "tick" }, box(name), isolated(name)));
    showForm(words("page.who-plays"), fields, async (values) => sendAgain(values.getAll("player")));
  }
  const count = names.length;
  const choices = [{ label: words("page.add-players", { count }), run: () => sendAgain(names) }];
  if (count > 1) choices.push({ label: words("page.only-some"), run: choose });
  choices.push({ label: words("page.no-players", { count }), run: () => sendAgain([]) });
  const question = { message: words("page.names-of-files", { count, names: names.join(", ") }), choices, isUnsent: true };
  showFailures([...failures, question]);
}

function setBusy(isBusy) {
  byId("upload").hidden = !isBusy;
  document.body.classList.toggle("reading", isBusy); // This hides the questions until all is read.
  for (const input of allInputs) input.disabled = isBusy;
}

/** Show that `doneCount` of `count` photos are read, and `share` of the next one is sent. */
function showProgress(doneCount, count, share) {
  if (count > 1) {
    setText("upload-message", words("page.reading-many", { number: doneCount + 1, count }));
    byId("progress").setAttribute("value", String((doneCount + SENDING_SHARE * share) / count));
  } else if (share < 1) {
    setText("upload-message", words("page.uploading"));
    byId("progress").setAttribute("value", String(share));
  } else {
    setText("upload-message", words("page.reading"));
    byId("progress").removeAttribute("value"); // Nobody knows how long the reading takes.
  }
}

/**
 * Send photos one after the other, and list those that fail.
 * @param {Photo[]} photos
 * @returns {Promise<Changed[]>} The answers for those that arrived.
 */
async function uploadEach(photos) {
  const cancelling = new AbortController();
  const answers = [];
  const heldBack = []; // The photos whose file names would add a player. They are asked about together.
  const newNames = new Set();
  byId("cancel").onclick = () => cancelling.abort();
  tell("");
  setBusy(true);
  for (const [doneCount, photo] of photos.entries()) {
    const onProgress = (share) => showProgress(doneCount, photos.length, share);
    onProgress(0);
    try {
      const answer = await upload(photo, { onProgress, signal: cancelling.signal });
      const { problems } = answer;
      answers.push(answer);
      if (problems.length) addFailure({ message: words("page.some-unread", { count: problems.length, reason: problems[0] }) }, [photo]);
    } catch (error) {
      if (error.code === "confirm") {
        heldBack.push(photo);
        for (const name of error.names) newNames.add(name);
        continue;
      }
      addFailure(error, photos.slice(doneCount));
      if (error.mayPass) break; // The laptop is out of reach, or the person has cancelled.
    }
  }
  setBusy(false);
  if (heldBack.length) askAboutNewPlayers([...newNames], heldBack);
  return answers;
}

/**
 * Send photos, and show what they added. If others are under way, these wait for their turn.
 * @param {Photo[]} photos
 */
async function uploadAll(photos) {
  if (!byId("upload").hidden) tell(words("page.still-reading"));
  const turn = queue.then(() => uploadEach(photos));
  queue = Promise.allSettled([turn]);
  const answers = await turn;
  if (answers.length) await showAdded(answers, Boolean(photos[0].query.replaces));
}

/**
 * @param {import("./files.js").FoundFile[]} files
 * @param {string} replaces The sheet of which the one file is a retake.
 */
function sendFiles(files, replaces = "") {
  // Keep unsent photos listed, as a camera's photo may exist nowhere else.
  showFailures(failures.filter((failure) => failure.isUnsent));
  if (files.length === 0) return tell(words("page.no-photos"));
  // Send the names only with several files, where they may tell players and times, as in the
  // terminal. A single photo usually has the name that the camera gave it, which tells nothing.
  return uploadAll(files.map(({ file, path }) => ({ file, query: files.length > 1 ? { file: path } : { replaces } })));
}

/** Android may reload the page while the camera is open, which loses the photo. Say so afterwards. */
function watchCamera() {
  const openedAt = recall(CAMERA_KEY);
  if (openedAt && Date.now() - openedAt < CAMERA_MS) showFailures([{ message: words("page.camera-reloaded"), choices: [] }]);
  const cameraClosed = () => remember(CAMERA_KEY, null);
  cameraClosed();
  for (const input of cameraInputs) {
    input.addEventListener("click", () => remember(CAMERA_KEY, Date.now()));
    input.addEventListener("change", cameraClosed);
    input.addEventListener("cancel", cameraClosed);
  }
  // Older browsers send no "cancel". A touch shows just as well that the page has outlived the camera.
  addEventListener("pointerdown", cameraClosed, true);
}

/** Make the file inputs and the window take photos. */
export function acceptPhotos() {
  if (isTouchDevice) watchCamera();
  // Any other kind in the filter turns off the photo picker of Chrome on Android. A laptop gets no
  // filter, because one that names HEIC makes Safari convert and rename JPEGs.
  for (const input of photoInputs) input.accept = isTouchDevice ? "image/*" : "";
  for (const input of allInputs) {
    input.onchange = async () => {
      if (input.files.length) await sendFiles(pickedPhotos(input.files), input.dataset.replaces);
      input.value = ""; // Otherwise, choosing the same photo again would be no change.
    };
  }
  byId("dismiss").onclick = () => showFailures([]);
  // A picture that is dragged from the page itself, such as the QR code, is no photo.
  addEventListener("dragstart", (event) => event.preventDefault());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    droppedPhotos(event.dataTransfer).then(sendFiles, () => tell(words("page.file-unread")));
  });
}
