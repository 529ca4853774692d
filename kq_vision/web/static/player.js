// The part of a player's page that shows their recent form, and their wins against each of the others.

import { byId, element, isolated, redraw } from "./dom.js";
import { totalText, words } from "./words.js";

const COLUMNS = ["ahead", "behind", "level"];

/** Make the link to one of the player's last games, which shows their place and their total. */
function formLink(result) {
  const link = element(
    "a", { href: `#book/${result.game}`, className: result.rank === 1 ? "won" : "", title: result.label },
    element("strong", {}, `${result.rank}.`),
    element("small", {}, totalText(result)),
  );
  link.setAttribute("aria-label", result.label);
  return element("li", {}, link);
}

function rivalRow(rivalry, year) {
  const query = new URLSearchParams({ year: year ?? "", player: rivalry.rival });
  const name = element("a", { href: `#book?${query}`, title: rivalry.rival }, isolated(rivalry.rival));
  const counts = COLUMNS.map((column) => element("td", { className: column === "ahead" ? "wins" : "" }, rivalry[column]));
  return element("tr", {}, element("th", { scope: "row" }, name), ...counts);
}

/**
 * Draw a player's record, or hide it if the scorebook's screen is not about one player.
 * @param {any} book The answer of GET /api/book.
 */
export function showPlayerRecord(book) {
  const { form, rivalries } = book.player_record;
  byId("form-card").hidden = form.length === 0;
  byId("rivals-card").hidden = rivalries.length === 0;
  redraw("recent-form", form.map(formLink));
  redraw("rivals", [
    element("tr", {}, element("td"), ...COLUMNS.map((column) => element("th", {}, words(`column.${column}`)))),
    ...rivalries.map((rivalry) => rivalRow(rivalry, book.year)),
  ]);
}
