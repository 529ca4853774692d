// The game on the page.

import { byId, element, redraw, setMessage, showNotes } from "./dom.js";
import { unsentName } from "./names.js";
import { pictureOf } from "./pictures.js";
import { words } from "./words.js";

function remarks(sheet) {
  const count = sheet.uncertain.length;
  const plain = [
    sheet.upcoming && words("page.upcoming"),
    sheet.dropped ? words("status.dropped") : sheet.total === null && words("status.incomplete"),
    sheet.named_by === "handwriting" && words("page.recognised"),
  ];
  const open = [unsentName(sheet) && words("page.unsent"), count && words("page.to-check", { count })];
  const small = (className) => (text) => element("small", { className }, text);
  return [...plain.filter(Boolean).map(small("")), ...open.filter(Boolean).map(small("doubt"))];
}

function row(sheet, onOpen) {
  const button = element(
    "button",
    { id: `sheet-${sheet.id}`, className: sheet.rank === 1 ? "first" : "", onclick: () => onOpen(sheet.id) },
    element("span", { className: "rank" }, sheet.rank ?? "–"),
    element("span", { className: "who" }, element("bdi", {}, unsentName(sheet) ?? sheet.player), ...remarks(sheet)),
    element("span", { className: "points" }, sheet.total ?? ""),
  );
  // Its name line tells whose it is.
  const source = sheet.named_by === "file" && pictureOf(sheet, "paper").source;
  if (source) button.append(element("img", { src: source, alt: "" }));
  return element("li", {}, button);
}

export function showRanking(game, onOpen) {
  const rows = game.sheets.filter((sheet) => !sheet.duplicate_of).map((sheet) => row(sheet, onOpen));
  redraw("ranking", rows);
  showNotes("game-notes", game.notes);
  setMessage("ranking-title", words("game", { number: game.number }));
  setMessage("winner", game.winner);
  byId("winner").className = game.decided ? "decided" : "";
  byId("nobody").hidden = byId("tip").hidden = rows.length > 0;
  byId("game-actions").hidden = rows.length === 0;
  byId("new-game").className = game.decided ? "primary" : "";
  byId("way-back").hidden = !game.way_back || (rows.length > 0 && game.earlier.every((each) => each.decided));
}
