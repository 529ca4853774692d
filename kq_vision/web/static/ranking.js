import { byId, element, redraw, showNotes } from "./dom.js";
import { words } from "./words.js";

function remark(sheet) {
  const count = sheet.uncertain.length;
  if (sheet.status === "scored") return "";
  if (sheet.status !== "check") return element("small", {}, words(`status.${sheet.status}`));
  return element("small", { className: "doubt" }, words("page.to-check", { count }));
}

export function showRanking(game, openSheet) {
  const rows = game.sheets.map((sheet) =>
    element("li", {}, element(
      "button",
      { id: `sheet-${sheet.id}`, className: sheet.rank === 1 ? "first" : "", onclick: () => openSheet(sheet.id) },
      element("span", { className: "rank" }, sheet.rank ?? "–"),
      element("span", { className: "who" }, element("bdi", {}, sheet.player), remark(sheet)),
      element("span", { className: "points" }, sheet.total ?? ""),
    )));
  redraw("ranking", rows);
  showNotes("game-notes", game.notes);
  byId("winner").textContent = game.winner;
  byId("nobody").hidden = rows.length > 0;
  byId("game-actions").hidden = rows.length === 0;
}
