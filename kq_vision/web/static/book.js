// Kept games: the evening's, the whole scorebook, and one game's sheets.

import { showBoard } from "./board.js";
import { element, redraw, setMessage } from "./dom.js";
import { ask } from "./server.js";
import { language, words } from "./words.js";

const oneDecimal = new Intl.NumberFormat(language, { minimumFractionDigits: 1 });

function standingsTable(standings) {
  const line = (tag, first, ...figures) =>
    element("tr", {}, element("th", {}, element("bdi", {}, first)), ...figures.map((each) => element(tag, {}, each)));
  return element("div", { className: "standings" }, element(
    "table", {},
    line("th", "", words("page.wins"), words("page.games"), words("page.best"), words("page.average")),
    ...standings.map((s) => line("td", s.player, s.wins, s.games, s.best, oneDecimal.format(s.average))),
  ));
}

function gameLink(game, title) {
  const results = game.sheets.flatMap(({ player, total, won }) =>
    [" · ", element(won ? "strong" : "span", {}, element("bdi", {}, player), `:\u00a0${total ?? "–"}`)]);
  return element(
    "a", { id: `game-${game.id}`, className: "button kept", href: `#book/${game.id}` },
    element("small", {}, game.decided ? title : `${title} · ${words("page.undecided")}`),
    element("span", {}, ...results.slice(1)),
  );
}

// The latest game first.
export function showGames(id, standings, games, titleOf) {
  const links = games.map((game, index) => gameLink(game, titleOf(game, index))).reverse();
  redraw(id, [...standings.length ? [standingsTable(standings)] : [], ...links]);
}

function showKept(game) {
  setMessage("book-title", game.decided ? game.played : `${game.played} · ${words("page.undecided")}`);
  redraw("book-content", game.sheets.flatMap((sheet) => [
    element("h3", {}, `${sheet.rank ?? "–"}. `, element("bdi", {}, sheet.player), `: ${sheet.total ?? "–"}`),
    element("div", { id: `kept-${sheet.id}` }),
  ]));
  for (const sheet of game.sheets) showBoard(`kept-${sheet.id}`, sheet);
}

// `place` is "book", or "book/" and a game's id.
export async function showBook(place) {
  setMessage("book-title", words("page.book"));
  setMessage("book-message", words("page.loading"));
  redraw("book-content", []);
  try {
    const found = await ask("GET", `/api/${place}`);
    if (location.hash !== `#${place}`) return;
    setMessage("book-message", found.games?.length === 0 ? words("page.empty-book") : "");
    if (found.games) showGames("book-content", found.standings, found.games, (game) => game.played);
    else showKept(found);
  } catch (error) {
    setMessage("book-message", error.message);
  }
}
