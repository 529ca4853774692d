// Tells a person when another device has ended, changed or removed their game or their sheet.
//
// The news stands above everything else, an open keypad too, until it is closed or the person
// goes to another screen.

import { byId, setText } from "./dom.js";
import { current, onNews, onRefresh, sheetOf, shown, shownGame, shownSheet } from "./state.js";
import { shieldPage } from "./taps.js";
import { words } from "./words.js";

let ownSheetId = ""; // The sheet that was open last on this device.

/**
 * Show news above the page and its dialogs.
 * @param {string} message "" takes the news away.
 */
export function showNews(message) {
  if (byId("news").hidden === Boolean(message)) shieldPage(); // The page below it moves.
  setText("news-text", message);
  byId("news").hidden = !message;
}

/**
 * Sum up what people have said about a sheet. What the scanner works out from it is left out,
 * because that changes with every other player's photo.
 * @param {Sheet} sheet
 * @param {string} ignoredCell
 */
function saidAbout(sheet, ignoredCell) {
  const answers = sheet.answered.filter((cell) => cell !== ignoredCell).map((cell) => [cell, sheet.digits[cell]]);
  const knownTotal = "A1" in sheet.digits ? null : sheet.total;
  // An answer can settle where the field lies, so then new corners are no news.
  const corners = ignoredCell ? [] : sheet.corners;
  return JSON.stringify([sheet.name, sheet.dropped, answers, knownTotal, corners]);
}

/** @param {CurrentGame} earlier The game that was being played until now. */
function newsOfCurrentGame(earlier) {
  if (earlier.id === current.id) return "";
  const hasEnded = current.earlier.some((game) => game.id === earlier.id) || current.day !== earlier.day && current.id !== "";
  return words(hasEnded ? "page.news.game-ended" : "page.news.game-gone", { number: earlier.number });
}

/**
 * @param {Game} earlier The game on the screen, as it was until now.
 * @param {string} ownCell
 */
function newsOfOwnSheet(earlier, ownCell) {
  const before = sheetOf(ownSheetId, earlier);
  const now = sheetOf(ownSheetId);
  if (!before) return "";
  if (!now) return words("page.news.sheet-gone", { player: before.player });
  if (shownGame().id !== earlier.id) return words("page.news.sheet-moved", { player: before.player });
  if (saidAbout(before, ownCell) === saidAbout(now, ownCell)) return "";
  return words("page.news.sheet-changed", { player: before.player });
}

onNews((before, ownCell) => {
  const earlier = before.shown.data;
  if (before.shown.address !== shown.address || !earlier?.sheets?.length || !shownGame()) return;
  const wasBeingPlayed = earlier.id === before.current.id;
  // A sheet's own screen goes on showing it, wherever it has been moved to.
  const hasMoved = shown.screen === "sheet" && shownGame().id !== earlier.id;
  const news = (wasBeingPlayed && !hasMoved && newsOfCurrentGame(before.current)) || newsOfOwnSheet(earlier, ownCell);
  if (news) showNews(news);
});

onRefresh(() => {
  ownSheetId = shownSheet()?.id ?? ownSheetId;
});
byId("news-close").onclick = () => showNews("");
