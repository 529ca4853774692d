// What stands after the # in the address is on the screen: nothing for the game, a sheet's id, or the scorebook.

import { showBook, showGames } from "./book.js";
import { byId, showDialog } from "./dom.js";
import { askAbout } from "./keypad.js";
import { chooseName, finishTyping } from "./names.js";
import { attempt, tell, undo } from "./notices.js";
import { showQuestions } from "./questions.js";
import { showRanking } from "./ranking.js";
import { change, game, onChange, refresh, sheetOf, watch } from "./server.js";
import { placeField, showSheet } from "./sheet.js";
import { acceptPhotos } from "./upload.js";
import { words } from "./words.js";

const ABOUT_A_SHEET = ["retake", "same-player"]; // the doubts that its own screen asks about too
let place = "", shown = null; // the sheet on the screen, and the key of its game

function showOverview() {
  showRanking(game, open);
  // Each sheet's row tells of its cells, so they are a question only when nothing else is.
  showQuestions("questions", game.doubts.filter((doubt, index) => !index || doubt.code !== "uncertain-cells"), open);
  byId("evening").hidden = game.earlier.length === 0;
  showGames("earlier", game.standings, game.earlier, (_, index) => words("game", { number: index + 1 }));
}

function draw() {
  const inBook = place.startsWith("book"), sheet = sheetOf(place);
  if (place && !inBook && !sheet) {
    if (shown) tell(words(shown.game === game.game ? "page.was-removed" : "page.was-ended", shown));
    history.replaceState(null, "", location.pathname + location.search);
    return arrive();
  }
  byId("overview").hidden = Boolean(place);
  byId("back").hidden = !place;
  byId("book").hidden = !inBook;
  byId("sheet").hidden = !sheet;
  if (!place) showOverview();
  if (!sheet) return;
  showSheet(sheet, !shown, () => open(""));
  showQuestions("sheet-questions", game.doubts.filter(({ code, sheet: id, other }) =>
    code === "next-game" ? sheet.upcoming : ABOUT_A_SHEET.includes(code) && [id, other].includes(sheet.id)), open);
  shown = { player: sheet.player, game: game.game };
}

function arrive() {
  [place, shown] = [location.hash.slice(1), null];
  finishTyping();
  showDialog(null);
  if (place.startsWith("book")) showBook(place);
  refresh();
  document.querySelector("main:not([hidden])")?.focus();
  scrollTo(0, 0);
}

// With a `part` of the sheet's screen: "name", "corners", or "cells" with those to ask about first.
function open(id, part, cells) {
  if (id !== place) history.pushState(null, "", id ? `#${id}` : location.pathname + location.search);
  arrive();
  if (part === "name") chooseName();
  if (part === "corners") placeField(sheetOf(id));
  if (part === "cells") askAbout(id, null, cells);
}

function startNextGame() {
  const carry = game.sheets.filter((sheet) => sheet.upcoming).map((sheet) => sheet.id);
  attempt(change("DELETE", `/api/game?carry=${carry}`), ({ earlier }) =>
    words(earlier[earlier.length - 1]?.decided ? "page.ended" : "page.ended-undecided"));
}

addEventListener("popstate", arrive);
byId("back").onclick = () => open("");
byId("new-game").onclick = startNextGame;
byId("way-back").onclick = () => attempt(undo(game.way_back), words("page.undone"));
// A sheet without a player is asked about that first. Somebody who is in a dialog is left there.
acceptPhotos((id) => byId("backdrop").hidden && open(id, sheetOf(id).named_by !== "file" && "cells", []));
onChange(draw);
arrive();
watch();
