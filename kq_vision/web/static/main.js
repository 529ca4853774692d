// Starts the page, and draws the screen that the address names. address.js lists the addresses. In
// all these scripts, "the laptop" is the server, which is the computer that runs kq-serve.

import { followHistory, replaceAddress } from "./address.js";
import { showBook } from "./book.js";
import { celebrate } from "./celebration.js";
import { closeDialog } from "./dialogs.js";
import { byId, setText } from "./dom.js";
import { showGame } from "./game.js";
import { showHistory } from "./history.js";
import { finishTyping } from "./names.js";
import { showNews } from "./news.js";
import { watchForDamage } from "./repair.js";
import { showRules } from "./rules.js";
import { showSheet } from "./sheet.js";
import { current, go, isChanging, load, onRefresh, shown, shownSheet, watch } from "./state.js";
import { acceptPhotos } from "./upload.js";
import { isOpenToPhones, words } from "./words.js";

let drawnAddress = null;
let wayBack = ""; // The address that the back button of the drawn screen leads to.

function addressAbove({ screen, data }) {
  if (screen === "sheet") return data.id === current.id ? "" : `book/${data.id}`;
  if (screen === "game") return data.evening.day === current.evening.day ? "" : `book?year=${data.day.slice(0, 4)}`;
  if (screen === "rules" || screen === "history") return "book";
  return screen === "book" && data.player ? `book?year=${data.year ?? ""}` : "";
}

function backLabel(screen) {
  if (screen === "sheet") return words("page.ranking");
  return words(wayBack.startsWith("book") ? "page.book" : "page.home");
}

/** Leave a screen whose sheet or game is gone, or an address that never led anywhere. */
async function leave() {
  // A person who has just removed it on this device needs no news of that.
  const news = isChanging() ? "" : shown.refusal.message;
  replaceAddress(drawnAddress === shown.address ? wayBack : "");
  await load();
  showNews(news);
}

function draw() {
  if (shown.refusal) return void leave();
  const { address, screen, data } = shown;
  const isNew = address !== drawnAddress;
  drawnAddress = address;
  wayBack = addressAbove({ screen, data });
  if (isNew) finishTyping();
  document.body.dataset.screen = screen;
  byId("play").hidden = !data.sheets;
  for (const part of ["book", "rules", "history"]) byId(part).hidden = screen !== part;
  setText("back", backLabel(screen));
  // Where the back button leads to the scorebook, a second button for it would only puzzle.
  byId("to-book").classList.toggle("invisible", screen === "book" || (screen !== "sheet" && wayBack.startsWith("book")));
  if (data.sheets) showGame(data);
  if (data.sheets) celebrate(data);
  if (screen === "sheet") showSheet(shownSheet(), data, isNew);
  if (screen === "book") showBook(data);
  if (screen === "rules") showRules(data, isNew);
  if (screen === "history") showHistory(data);
  if (!isNew) return;
  closeDialog();
  showNews("");
  byId(screen === "home" ? "game" : screen).focus({ preventScroll: true });
  scrollTo(0, 0);
}

byId("back").onclick = byId("done").onclick = () => go(wayBack);
byId("qr").hidden = !isOpenToPhones;
if (isOpenToPhones) byId("qr").setAttribute("src", "/api/qr.png");
setText("qr-hint", words(isOpenToPhones ? "page.qr-hint" : "page.no-phones"));
acceptPhotos();
followHistory(closeDialog, load);
onRefresh(draw);
watch();
watchForDamage();
