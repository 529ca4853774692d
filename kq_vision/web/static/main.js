// Puts the screen of the place in the address on show.

import { showBook } from "./book.js";
import { showDialog } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { showGame } from "./game.js";
import { finishTyping } from "./names.js";
import { tell } from "./notices.js";
import { showRules } from "./rules.js";
import { current, go, load, onChange, shown, shownSheet, watch } from "./server.js";
import { showSheet } from "./sheet.js";
import { acceptPhotos } from "./upload.js";
import { forPhones, words } from "./words.js";

let drawn = { place: null, above: "" }; // what was on the screen, and where its way back leads

function placeAbove({ screen, data }) {
  if (screen === "sheet") return data.id === current.id ? "" : `book/${data.id}`;
  if (screen === "game") return data.evening.day === current.evening.day ? "" : `book?year=${data.day.slice(0, 4)}`;
  if (screen === "rules") return "book";
  return screen === "book" && data.player ? `book?year=${data.year ?? ""}` : "";
}

// What was on the screen is gone, or the address never led anywhere.
function leave() {
  tell(shown.refusal.message);
  const above = drawn.place === shown.place ? drawn.above : "";
  history.replaceState(null, "", above ? `#${above}` : location.pathname + location.search);
  load();
}

function draw() {
  if (shown.refusal) return leave();
  const { place, screen, data } = shown, isNew = place !== drawn.place, above = placeAbove(shown);
  drawn = { place, above };
  if (isNew) finishTyping();
  document.body.dataset.screen = screen;
  byId("play").hidden = !data.sheets;
  byId("book").hidden = screen !== "book";
  byId("rules").hidden = screen !== "rules";
  const toBook = above.startsWith("book") && screen !== "sheet";
  setText("back", words(toBook ? "page.book" : screen === "sheet" ? "page.ranking" : "page.home"));
  if (data.sheets) showGame(data);
  if (screen === "sheet") showSheet(shownSheet(), data, isNew);
  if (screen === "book") showBook(data);
  if (screen === "rules") showRules(data, isNew);
  if (!isNew) return;
  showDialog();
  byId(screen === "home" ? "game" : screen).focus({ preventScroll: true });
  scrollTo(0, 0);
}

byId("back").onclick = byId("done").onclick = () => go(drawn.above);
byId("qr").hidden = !forPhones;
if (forPhones) byId("qr").setAttribute("src", "/api/qr.png");
setText("qr-hint", words(forPhones ? "page.qr-hint" : "page.no-phones"));
acceptPhotos();
onChange(draw);
watch();
