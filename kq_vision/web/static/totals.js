// The forms for results of which no photo exists.

import { formField, showForm } from "./dialogs.js";
import { tellDone } from "./notices.js";
import { change, go } from "./state.js";
import { words } from "./words.js";

const nameField = () => formField(words("page.name"), { name: "player", maxLength: 40 });
const pointsField = () => formField(words("points"), { name: "points", inputMode: "numeric", maxLength: 5 });

/**
 * Ask for a player's total in a game.
 * @param {Game} game
 * @param {string} player Whose total to correct. Without one, the form asks for the name too.
 */
export function enterTotal(game, player = "") {
  const fields = player ? [pointsField()] : [nameField(), pointsField()];
  showForm(player || words("page.enter-total"), fields, async (values) => {
    const total = { player: player || values.get("player"), points: values.get("points") };
    tellDone(await change("PATCH", `/api/book/${game.id}`, { total }));
  });
}

/** Ask for the day and a total of a game that isn't in the scorebook yet. */
export function enterGame() {
  const today = new Date().toLocaleDateString("sv"); // Swedish writes a date as 2026-11-07.
  const dayField = formField(words("column.date"), { name: "day", type: "date", value: today });
  showForm(words("page.enter-game"), [dayField, nameField(), pointsField()], async (values) => {
    const total = { player: values.get("player"), points: values.get("points") };
    const answer = await change("POST", "/api/book", { day: values.get("day"), total });
    await go(`book/${answer.added}`);
    tellDone(answer);
  });
}
