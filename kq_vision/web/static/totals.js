// The forms for results of which no photo exists.

import { formField, showForm } from "./dialogs.js";
import { element } from "./dom.js";
import { tellDone } from "./notices.js";
import { change, go } from "./state.js";
import { words } from "./words.js";

const MAX_PLAYERS = 10; // The game is for two to ten.

const nameField = (required = true) => formField(words("page.name"), { name: "player", maxLength: 40, required });
const pointsField = (required = true) => formField(words("points"), { name: "points", inputMode: "numeric", maxLength: 5, required });

/** Make the laptop ask before it replaces a total or takes in a new player, unless the person has said yes. */
const asking = (isConfirmed) => (isConfirmed ? "" : "?ask=true");

/**
 * Ask for a player's total in a game.
 * @param {Game} game
 * @param {string} player Whose total to correct. Without one, the form asks for the name too.
 */
export function enterTotal(game, player = "") {
  const fields = player ? [pointsField()] : [nameField(), pointsField()];
  showForm(player || words("page.enter-total"), fields, async (values, isConfirmed) => {
    const total = { player: player || values.get("player"), points: values.get("points") };
    tellDone(await change("PATCH", `/api/book/${game.id}${asking(isConfirmed || player)}`, { total }));
  });
}

/** Make the name and the points of one player. A row that is left empty is ignored. */
function playerRow(isRequired = false) {
  const row = element("div", { className: "player-row" }, nameField(isRequired), pointsField(isRequired));
  const inputs = [...row.querySelectorAll("input")];
  row.oninput = () => {
    for (const input of inputs) input.required = isRequired || inputs.some(({ value }) => value.trim());
  };
  return row;
}

/**
 * Ask for the day and the totals of a game that isn't in the scorebook yet.
 * @param {string} today The day to suggest. The laptop's day runs until five in the morning.
 */
export function enterGame(today) {
  const dayField = formField(words("column.date"), { name: "day", type: "date", value: today });
  const rows = element("div", { className: "stack" }, playerRow(true), playerRow());
  const addButton = element("button", { type: "button", className: "quiet" }, words("page.add-player"));
  addButton.onclick = () => {
    rows.append(playerRow());
    rows.lastElementChild.querySelector("input").focus();
    addButton.hidden = rows.children.length >= MAX_PLAYERS;
  };
  showForm(words("page.enter-game"), [dayField, rows, addButton], async (values, isConfirmed) => {
    const points = values.getAll("points");
    const filledIn = values.getAll("player").map((player, row) => ({ player: String(player).trim(), points: points[row] }));
    const body = { day: values.get("day"), totals: filledIn.filter(({ player }) => player) };
    const answer = await change("POST", `/api/book${asking(isConfirmed)}`, body);
    await go(`book/${answer.added}`);
    tellDone(answer, words("page.game-entered"));
  });
}
