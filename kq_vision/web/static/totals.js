// The forms for a sheet of which only the total is known.

import { showForm } from "./dialogs.js";
import { change, go } from "./server.js";
import { words } from "./words.js";

const nameField = { name: "player", label: words("page.name"), maxLength: 40 };
const pointsField = { name: "points", label: words("points"), inputMode: "numeric", maxLength: 5 };

// With a `player`, it corrects that one's total.
export function enterTotal(game, player = "") {
  showForm(player || words("page.enter-total"), player ? [pointsField] : [nameField, pointsField],
    (values) => change("PATCH", `/api/book/${game.id}`, { total: { player, ...values } }));
}

export function enterGame() {
  const today = new Date().toLocaleDateString("sv"); // which Swedish writes as 2026-11-07
  const dayField = { name: "day", label: words("column.date"), type: "date", value: today };
  showForm(words("page.enter-game"), [dayField, nameField, pointsField], async ({ day, ...total }) => {
    const { added } = await change("POST", "/api/book", { day, total });
    await go(`book/${added}`);
  });
}
