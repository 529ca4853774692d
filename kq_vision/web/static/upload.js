// A photo's way to the laptop. It stays in memory until it has arrived, so it can be sent again.

import { markCorners } from "./corners.js";
import { byId, setMessage } from "./dom.js";
import { tell } from "./notices.js";
import { change, game, onChange, send, sheetOf } from "./server.js";
import { maxUploadMb, words } from "./words.js";

const inputs = ["camera", "gallery", "retake"].map(byId);
let onSheet, failedIn = null;

// With a `share` while it is under way, and else with the handlers of the buttons to offer.
function show(message, { share = null, ...handlers } = {}) {
  byId("upload").hidden = !message;
  setMessage("upload-message", message);
  byId("progress").hidden = share === null;
  if (share < 1) byId("progress").value = share ?? 0;
  else byId("progress").removeAttribute("value");
  if (share === null) handlers.dismiss = () => show("");
  failedIn = share === null ? game?.game : null;
  for (const id of ["cancel", "resend", "mark-corners", "dismiss"]) {
    Object.assign(byId(id), { hidden: !handlers[id], onclick: handlers[id] ?? null });
  }
  for (const input of inputs) input.disabled = share !== null;
}

async function upload(photo, query, meant) {
  const control = new AbortController();
  const onProgress = (share) =>
    show(words(share < 1 ? "page.uploading" : "page.reading"), { share, cancel: () => control.abort() });
  tell("");
  onProgress(0);
  try {
    const options = { timeout: 0, onProgress, signal: control.signal };
    const { added, problems, undo } = await change("POST", `/api/photos?${new URLSearchParams(query)}`, photo, options, meant);
    show(problems.length ? words("page.some-unread", { count: problems.length, reason: problems[0] }) : "");
    if (added.length > 1) return tell(words("page.several", { count: added.length }));
    if (query.replaces) tell(words("page.retaken"), undo);
    onSheet(added[0]);
  } catch (error) {
    const resend = () => upload(photo, sheetOf(query.replaces) ? query : { ...query, replaces: "" });
    const mark = () => markCorners(send("POST", "/api/preview", photo, { timeout: 0 }), null,
      async (corners) => { upload(photo, { ...query, corners }); });
    const unfound = ["no-sheet", "cut-off"].includes(error.code) || query.corners;
    show(error.message, error.passing ? { resend } : { "mark-corners": unfound && mark });
    if (error.passing) failedIn = null; // the photo may exist nowhere else
  }
}

async function take(input) {
  const [file] = input.files, meant = game?.game;
  if (!file) return;
  try {
    if (file.size > maxUploadMb * 1e6) return show(words("error.too-many-bytes", { limit: maxUploadMb }));
    // Android refuses to send a file that changed since it was chosen, as a fresh photo may.
    upload(new Blob([await file.arrayBuffer()]), { replaces: input.dataset.replaces ?? "" }, meant);
  } catch {
    show(words("page.file-unread"));
  } finally {
    input.value = ""; // so that the same photo can be chosen again
  }
}

export function acceptPhotos(listener) {
  onSheet = listener;
  for (const input of inputs) input.onchange = () => take(input);
  onChange(() => failedIn && failedIn !== game.game && show(""));
}
