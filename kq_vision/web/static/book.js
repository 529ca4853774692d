// The scorebook: the standings of a year or a player, and the games by evening.

import { showChoices, showForm, showPicture } from "./dialogs.js";
import { byId, element, inputById, isolated, redraw, setMessage, setText, showNotes } from "./dom.js";
import { attempt, tell } from "./notices.js";
import { showPlot } from "./plot.js";
import { change, go } from "./server.js";
import { enterGame } from "./totals.js";
import { maxUploadMb, points, words } from "./words.js";

const PAGE_GAMES = 20; // as the server sends them

// The address of the scorebook as it is shown, with these `changes`.
const queryFor = (book, changes = {}) => new URLSearchParams({ year: book.year ?? "", player: book.player ?? "", ...changes });
const link = (query, properties, ...children) => element("a", { href: `#book?${query}`, ...properties }, ...children);

// A row has its `cells`, the player first. With the `book`, it has a `colour` and leads to the player's record.
export function showTable(id, columns, rows, book = null) {
  function name({ cells: [player], colour }) {
    if (!book) return isolated(player);
    const dot = element("i");
    dot.style.background = colour;
    return link(queryFor(book, { player }), { title: player }, dot, isolated(player));
  }
  const figures = (tag, texts) => texts.map((text, index) => element(tag, { className: columns[index] }, text));
  byId(id).hidden = rows.length === 0;
  redraw(id, [
    element("tr", {}, element("td"), ...figures("th", columns.map((column) => words(`column.${column}`)))),
    ...rows.map((row) => element("tr", {}, element("th", { scope: "row" }, name(row)), ...figures("td", row.cells.slice(1)))),
  ]);
}

export function gameLink(game) {
  const title = words("game", { number: game.number });
  const results = game.sheets.map((sheet) =>
    element(sheet.won ? "strong" : "span", {}, isolated(sheet.player), `:\u00a0${points(sheet)}`));
  return element(
    "a", { id: `game-${game.id}`, className: "button kept", href: `#book/${game.id}` },
    element("small", {}, game.decided ? title : `${title} · ${words("page.undecided")}`),
    element("span", { className: "results" }, ...results),
  );
}

function showGames(book) {
  const skip = Number(new URLSearchParams(location.hash.split("?")[1]).get("skip"));
  redraw("evenings", book.evenings.map(({ day, title, winner }) => element(
    "section", { className: "card" },
    element("h3", {}, title),
    element("p", { className: "verdict" }, winner),
    ...book.games.filter((game) => game.day === day).map(gameLink).reverse(),
  )).reverse());
  const turn = (key, to) => link(queryFor(book, { skip: to }), { className: "button" }, words(key));
  redraw("pages", [
    skip > 0 && turn("page.newer", Math.max(skip - PAGE_GAMES, 0)),
    skip + PAGE_GAMES < book.count && turn("page.older", skip + PAGE_GAMES),
  ].filter(Boolean));
}

function showPlayer(book) {
  const { player } = book;
  byId("player-actions").hidden = !player;
  setText("guest", words(book.is_guest ? "page.regular" : "page.guest"));
  byId("guest").onclick = () => attempt(change("PATCH", "/api/players", { player, guest: !book.is_guest }),
    words(book.is_guest ? "book.done.regular" : "book.done.guest", { player }));
  const field = { name: "name", label: words("page.rename-hint"), value: player, maxLength: 40 };
  byId("rename").onclick = () => showForm(words("page.rename"), [field], async ({ name }) => {
    await change("PATCH", "/api/players", { player, name });
    await go(`book?${queryFor(book, { player: name })}`);
    tell(words("page.renamed", { old: player, new: name }));
  });
  const guests = player ? [] : book.guests.map((name) => link(queryFor(book, { player: name }), {}, isolated(name)));
  redraw("guests", guests.length ? [element("span", {}, words("page.guests")), ...guests] : []);
}

export function showBook(book) {
  const year = (value, label) => link(queryFor(book, { year: value ?? "" }), {
    className: value === book.year ? "button primary" : "button",
  }, label);
  redraw("years", book.years.length ? [year(null, words("page.all-years")), ...book.years.map((each) => year(each, each))] : []);
  setText("book-title", book.title);
  setMessage("leader", book.leader);
  setMessage("book-message", book.count ? words("book.games", { count: book.count }) : words("page.empty-book"));
  showTable("standings", ["games", "wins", "share", "best", "average"], book.table, book);
  showNotes("records", book.records);
  showPlayer(book);
  showPlot(book.plot);
  showGames(book);
  byId("share-book").hidden = book.table.length === 0;
  byId("share-book").onclick = () => showPicture(`/api/book.jpg?${queryFor(book)}`);
}

byId("book-more").onclick = () => showChoices(words("page.book"), [
  { label: words("page.enter-game"), run: enterGame },
  { label: words("page.import"), run: () => byId("import").click() },
  { label: words("page.backup"), file: "/api/backup" },
  { label: words("page.book-csv"), file: "/api/book.csv" },
]);
byId("import").onchange = async () => {
  const input = inputById("import"), [file] = input.files;
  if (!file) return;
  if (file.size > maxUploadMb * 1e6) tell(words("page.import-too-large", { limit: maxUploadMb }));
  else {
    tell(words("page.importing"));
    await attempt(change("POST", `/api/import?${new URLSearchParams({ file: file.name })}`, file, { timeout: 0 }));
  }
  input.value = "";
};
