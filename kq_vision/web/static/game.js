// One game's screen: its ranking, what is still open, and its evening.

import { gameLink, showTable } from "./book.js";
import { showChoices, showPicture } from "./dialogs.js";
import { byId, element, isolated, redraw, setMessage, setText, showNotes } from "./dom.js";
import { unsentName } from "./names.js";
import { attempt } from "./notices.js";
import { pictureOf } from "./pictures.js";
import { showQuestions } from "./questions.js";
import { change, current, go, shownSheet } from "./server.js";
import { enterTotal } from "./totals.js";
import { points, words } from "./words.js";

function remarks(sheet) {
  const count = sheet.open_cells.length;
  const plain = [
    sheet.dropped ? words("status.dropped") : sheet.total === null && words("status.incomplete"),
    sheet.named_by === "handwriting" && words("page.recognised"),
  ];
  const open = [unsentName(sheet) && words("page.unsent"), count && words("page.to-check", { count })];
  const small = (className) => (text) => element("small", { className }, text);
  return [...plain.filter(Boolean).map(small("")), ...open.filter(Boolean).map(small("doubt"))];
}

function row(sheet) {
  const button = element(
    "button",
    { id: `sheet-${sheet.id}`, className: sheet.won ? "won" : "", onclick: () => go(sheet.id) },
    element("span", { className: "rank" }, sheet.rank ?? "–"),
    element("span", { className: "who" }, isolated(unsentName(sheet) ?? sheet.player), ...remarks(sheet)),
    element("span", { className: "points" }, sheet.total === null ? "" : points(sheet)),
  );
  if (sheet === shownSheet()) button.setAttribute("aria-current", "true");
  // Its name line tells whose it is.
  const source = sheet.unnamed && sheet.has_photo && pictureOf(sheet, "paper").source;
  if (source) button.append(element("img", { src: source, alt: "" }));
  return element("li", {}, button);
}

function gameChoices(game) {
  const path = `/api/book/${game.id}`, choices = [];
  choices.push({ label: words("page.enter-total"), run: () => enterTotal(game) });
  if (game.accepted || !game.decided) {
    const label = words(game.accepted ? "page.reopen" : "page.accept");
    choices.push({ label, run: () => attempt(change("PATCH", path, { accepted: !game.accepted })) });
  }
  choices.push({ label: words("page.save-csv"), file: `${path}.csv` });
  const remove = () => attempt(change("DELETE", path), words("page.game-removed"));
  return [...choices, { label: words("page.remove-game"), run: remove, erases: true }];
}

function showEvening({ evening, earlier, standings }) {
  byId("evening").hidden = earlier.length === 0;
  setText("evening-title", evening.is_tonight ? words("page.evening") : words("page.evening-of", { day: evening.title }));
  setMessage("evening-winner", evening.winner);
  const rows = standings.map(({ player, games, wins, best }) => ({ cells: [player, games, wins, best] }));
  showTable("evening-table", ["games", "wins", "best"], rows);
  redraw("earlier", earlier.map(gameLink).reverse());
  byId("share-evening").onclick = () => showPicture(`/api/book.jpg?day=${evening.day}`);
}

export function showGame(game) {
  const sheets = game.sheets.filter((sheet) => !sheet.duplicate_of), { evening, number } = game;
  const isOld = sheets.length > 0 && !evening.is_tonight;
  const title = isOld ? words("game.of-day", { day: evening.title, number }) : words("game", { number });
  setText("ranking-title", title);
  setMessage("winner", game.winner);
  byId("winner").className = game.decided ? "decided" : "";
  showQuestions("questions", game);
  redraw("ranking", sheets.map(row));
  showNotes("game-notes", game.notes);
  showEvening(game);
  byId("nobody").hidden = byId("tip").hidden = sheets.length > 0;
  byId("game-actions").hidden = sheets.length === 0;
  byId("new-game").hidden = game.id !== current.id;
  byId("share-ranking").onclick = () => showPicture(`/api/book/${game.id}.jpg`);
  byId("game-more").onclick = () => showChoices(title, gameChoices(game));
  // With the key of the game that was seen, so that a phone which slept can't end the next one.
  const ending = `/api/game?game=${current.game}`;
  byId("new-game").onclick = () => attempt(change("DELETE", ending), words("page.ended"));
}
