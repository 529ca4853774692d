// Two views: the ranking, and the sheet whose id stands after the # in the address.

import { showSheet } from "./board.js";
import { byId, setMessage } from "./dom.js";
import { askAbout } from "./keypad.js";
import { showRanking } from "./ranking.js";
import { change, changeSheet, watch } from "./server.js";
import { acceptPhotos } from "./upload.js";
import { words } from "./words.js";

let game = { sheets: [], notes: [], winner: "" };
const current = () => game.sheets.find((sheet) => `#${sheet.id}` === location.hash);
const showTrouble = (message) => setMessage("trouble", message);
const attempt = (promise) => promise.then(() => showTrouble(""), (error) => showTrouble(error.message));

function draw() {
  const sheet = current();
  byId("overview").hidden = Boolean(sheet);
  byId("sheet").hidden = byId("back").hidden = !sheet;
  showRanking(game, open);
  if (sheet) showSheet(sheet, (cell) => askAbout(sheet, cell));
  else byId("keypad").close();
}

function open(id) {
  history.pushState(null, "", id ? `#${id}` : location.pathname + location.search);
  draw();
  byId(id ? "sheet" : "ranking-title").focus();
  scrollTo(0, 0);
}

function checkDoubts() {
  const sheet = current();
  if (sheet?.uncertain.length) askAbout(sheet, sheet.uncertain[0]);
}

addEventListener("popstate", draw);
byId("back").onclick = () => open("");
byId("check").onclick = checkDoubts;
byId("player").onchange = ({ target }) => {
  if (target.value.trim()) attempt(changeSheet(current().id, { name: target.value }));
};
byId("remove").onclick = () => {
  const { id, player } = current();
  if (confirm(words("page.remove-sure", { player }))) attempt(change("DELETE", `/api/sheets/${id}`));
};
byId("new-game").onclick = () => {
  if (confirm(words("page.new-game-sure"))) attempt(change("DELETE", "/api/game"));
};
acceptPhotos((id) => {
  open(id);
  checkDoubts();
});
watch((latest) => {
  game = latest;
  draw();
}, showTrouble);
