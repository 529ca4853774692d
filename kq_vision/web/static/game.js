// The screen of one game: its ranking, what is still open, and the rest of its evening.

import { gameLink, showTable } from "./book.js";
import { showChoices, showPicture } from "./dialogs.js";
import { byId, element, isolated, redraw, setMessage, setText, showNotes } from "./dom.js";
import { unsentName } from "./names.js";
import { attempt } from "./notices.js";
import { pictureOf } from "./pictures.js";
import { showGameQuestions } from "./questions.js";
import { change, current, go, shownSheet } from "./state.js";
import { enterTotal } from "./totals.js";
import { totalText, words } from "./words.js";

/**
 * Make the small print below a player's name in the ranking.
 * @param {Sheet} sheet
 */
function remarksOn(sheet) {
  const remarks = [];
  const add = (text, className = "") => remarks.push(element("small", { className }, text));
  if (sheet.dropped) add(words("status.dropped"));
  else if (sheet.total === null) add(words("status.incomplete"));
  if (sheet.named_by === "handwriting") add(words("page.recognised"));
  if (unsentName(sheet)) add(words("page.unsent"), "doubt");
  if (sheet.open_cells.length) add(words("page.to-check", { count: sheet.open_cells.length }), "doubt");
  return remarks;
}

/** @param {Sheet} sheet */
function rankingRow(sheet) {
  const button = element(
    "button",
    { id: `sheet-${sheet.id}`, className: sheet.won ? "won" : "", onclick: () => go(sheet.id) },
    element("span", { className: "rank" }, sheet.rank ?? "–"),
    element("span", { className: "who" }, isolated(unsentName(sheet) ?? sheet.player), ...remarksOn(sheet)),
    element("span", { className: "points" }, sheet.total === null ? "" : totalText(sheet)),
  );
  if (sheet === shownSheet()) button.setAttribute("aria-current", "true");
  // Show the top of a nameless sheet, where its player may have written their name.
  const source = sheet.unnamed && sheet.has_photo && pictureOf(sheet, "paper").source;
  if (source) button.append(element("img", { src: source, alt: "" }));
  return element("li", {}, button);
}

/**
 * @param {Game} game
 * @returns {Choice[]}
 */
function menuOf(game) {
  const path = `/api/book/${game.id}`;
  const menu = [];
  menu.push({ label: words("page.enter-total"), run: () => enterTotal(game) });
  if (game.accepted || !game.decided) {
    const label = words(game.accepted ? "page.reopen" : "page.accept");
    menu.push({ label, run: () => attempt(change("PATCH", path, { accepted: !game.accepted })) });
  }
  menu.push({ label: words("page.save-csv"), file: `${path}.csv` });
  const remove = () => attempt(change("DELETE", path), words("page.game-removed"));
  return [...menu, { label: words("page.remove-game"), run: remove, erases: true }];
}

/** @param {Game} game */
function showEvening({ evening, earlier, standings }) {
  byId("evening").hidden = earlier.length === 0;
  setText("evening-title", evening.is_tonight ? words("page.evening") : words("page.evening-of", { day: evening.title }));
  setMessage("evening-winner", evening.winner);
  setMessage("evening-note", evening.note);
  const rows = standings.map(({ player, games, wins, best }) => ({ cells: [player, games, wins, best] }));
  showTable("evening-table", ["games", "wins", "best"], rows);
  redraw("earlier", earlier.map(gameLink).reverse());
  byId("share-evening").onclick = () => showPicture(`/api/book.jpg?day=${evening.day}`);
}

/**
 * Draw a game's screen. On a laptop it also stands beside each of the game's sheets.
 * @param {Game} game
 */
export function showGame(game) {
  const { evening, number } = game;
  const sheets = game.sheets.filter((sheet) => !sheet.duplicate_of);
  const isOld = sheets.length > 0 && !evening.is_tonight;
  const title = isOld ? words("game.of-day", { day: evening.title, number }) : words("game", { number });
  setText("ranking-title", title);
  setMessage("winner", game.winner);
  byId("winner").className = game.decided ? "decided" : "";
  showGameQuestions(game);
  redraw("ranking", sheets.map(rankingRow));
  showNotes("game-notes", game.notes);
  showEvening(game);
  byId("nobody").hidden = byId("tip").hidden = sheets.length > 0;
  byId("game-actions").hidden = sheets.length === 0;
  byId("new-game").hidden = game.id !== current.id;
  byId("share-ranking").onclick = () => showPicture(`/api/book/${game.id}.jpg`);
  byId("game-more").onclick = () => showChoices(title, menuOf(game));
  // The request names the game that was seen, so that a phone which has slept can't end the next one.
  const path = `/api/game?game=${current.game}`;
  byId("new-game").onclick = () => attempt(change("DELETE", path), words("page.ended"));
}
