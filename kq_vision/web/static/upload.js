import { markCorners } from "./corners.js";
import { byId, setMessage } from "./dom.js";
import { change } from "./server.js";
import { maxUploadMb, words } from "./words.js";

function showProgress(share) {
  byId("sending").hidden = share === null;
  byId("pickers").hidden = share !== null;
  byId("sending-text").textContent = words(share < 1 ? "page.uploading" : "page.reading");
  if (share < 1) byId("progress").value = share ?? 0;
  else byId("progress").removeAttribute("value");
}

function showOutcome(message, again = false, onCorners = null) {
  setMessage("upload-message", message);
  byId("camera-text").textContent = words(again ? "page.again" : "page.camera");
  Object.assign(byId("mark-corners"), { hidden: !onCorners, onclick: onCorners });
}

async function upload(file, corners, onSheet) {
  if (file.size > maxUploadMb * 1e6) return showOutcome(words("error.too-many-bytes", { limit: maxUploadMb }), true);
  showOutcome("");
  showProgress(0);
  try {
    const query = new URLSearchParams({ name: byId("name").value, corners });
    const { added } = await change("POST", `/api/photos?${query}`, file, showProgress);
    if (added.length === 1) onSheet(added[0]);
    else showOutcome(words("page.several", { count: added.length }));
  } catch (error) {
    const mark = () => markCorners(file, (marked) => upload(file, marked, onSheet))
      .catch(() => showOutcome(words("page.no-preview"), true));
    showOutcome(error.message, true, ["no-sheet", "cut-off"].includes(error.code) || corners ? mark : null);
  } finally {
    showProgress(null);
  }
}

export function acceptPhotos(onSheet) {
  for (const input of [byId("camera"), byId("gallery")]) {
    input.onchange = async () => {
      if (input.files.length) await upload(input.files[0], "", onSheet);
      input.value = ""; // so that the same photo can be chosen again
    };
  }
  try {
    byId("name").value ||= localStorage.getItem("name") ?? "";
    byId("name").oninput = () => localStorage.setItem("name", byId("name").value);
  } catch {
    // Storage is switched off; the name is then typed anew.
  }
}
