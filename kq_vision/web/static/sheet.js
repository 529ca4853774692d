// One sheet's screen.

import { showBoard } from "./board.js";
import { markCorners } from "./corners.js";
import { byId, setMessage, showNotes } from "./dom.js";
import { askAbout } from "./keypad.js";
import { showName } from "./names.js";
import { attempt, tell } from "./notices.js";
import { pictureOf } from "./pictures.js";
import { change, changeSheet, refresh, send } from "./server.js";
import { words } from "./words.js";

let comparing = false;

export function placeField({ id, corners }) {
  markCorners(send("GET", `/api/sheets/${id}/photo.jpg`), corners, async (marked, asGiven) => {
    const { undo } = await changeSheet(id, { corners: marked, as_given: asGiven });
    tell(words("page.read-again"), undo);
  });
}

function totalNote(sheet) {
  if (sheet.total === null) return words("status.incomplete");
  const [low, high] = sheet.range;
  return low < high ? words("page.range", { low, high }) : words("points");
}

export function showSheet(sheet, isNew, onRemove) {
  const { id, player } = sheet, { source, failed } = pictureOf(sheet, "field"), count = sheet.uncertain.length;
  showName(sheet, isNew, () => askAbout(id));
  const onCell = (cell) => askAbout(id, cell);
  showBoard("board", sheet, { onCell, photo: comparing && source, hint: words("page.tap-hint") });
  setMessage("total", String(sheet.total ?? "–"));
  setMessage("total-note", totalNote(sheet));
  setMessage("check", count ? words("page.to-check", { count }) : "");
  setMessage("picture-message", failed ? words("page.no-picture") : comparing && !source ? words("page.loading") : "");
  showNotes("sheet-notes", sheet.notes);
  byId("compare").setAttribute("aria-pressed", comparing);
  byId("count-it").hidden = !sheet.dropped;
  byId("retake").dataset.replaces = id;
  byId("save-picture").href = `/api/sheets/${id}/result.jpg`;
  byId("check").onclick = () => askAbout(id);
  byId("place").onclick = () => placeField(sheet);
  byId("count-it").onclick = () => attempt(changeSheet(id, { dropped: false }), words("page.counts", { player }));
  byId("remove").onclick = () => {
    onRemove();
    attempt(change("DELETE", `/api/sheets/${id}`), words("page.removed", { player }));
  };
}

byId("compare").onclick = () => {
  comparing = !comparing;
  refresh();
};
