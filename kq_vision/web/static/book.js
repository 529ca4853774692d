// The scorebook: the standings of a year or a player, and the games by evening.

import { isTouchDevice } from "./device.js";
import { formField, showChoices, showForm, showPicture, showReport } from "./dialogs.js";
import { byId, element, inputById, isolated, redraw, setMessage, setText, showNotes } from "./dom.js";
import { attempt, tell, tellDone } from "./notices.js";
import { showPlayerRecord } from "./player.js";
import { showPlot } from "./plot.js";
import { change, go } from "./state.js";
import { enterGame } from "./totals.js";
import { maxUploadMb, totalText, words } from "./words.js";

const PAGE_GAMES = 20; // The laptop sends this many games at a time.

/** Make the query for the part of the scorebook that is shown, with some `changes` to it. */
const queryFor = (book, changes = {}) => new URLSearchParams({ year: book.year ?? "", player: book.player ?? "", ...changes });
const link = (query, properties, ...children) => element("a", { href: `#book?${query}`, ...properties }, ...children);

/**
 * Fill a table of standings.
 * @param {string} id
 * @param {string[]} columns The names of the columns after the player's.
 * @param {{cells: any[], colour?: string}[]} rows The first cell of each is the player.
 * @param {any} book With the answer of GET /api/book, each player has a colour and a link to their record.
 */
export function showTable(id, columns, rows, book = null) {
  function name({ cells, colour = "" }) {
    const [player] = cells;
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

/**
 * Make the link to a game, which shows its totals.
 * @param {GameSummary} game
 */
export function gameLink(game) {
  const title = words("game", { number: game.number });
  const results = game.sheets.map((sheet) =>
    element(sheet.won ? "strong" : "span", {}, isolated(sheet.player), `:\u00a0${totalText(sheet)}`));
  return element(
    "a", { id: `game-${game.id}`, className: "button kept", href: `#book/${game.id}` },
    element("small", {}, game.decided ? title : `${title} · ${words("page.undecided")}`),
    element("span", { className: "results" }, ...results),
  );
}

function showGames(book) {
  const skip = Number(new URLSearchParams(location.hash.split("?")[1]).get("skip"));
  redraw("evenings", book.evenings.map(({ day, title, winner, note }) => element(
    "section", { className: "card" },
    element("h3", {}, title),
    element("p", { className: "verdict" }, winner),
    element("p", { className: "muted" }, note),
    ...book.games.filter((game) => game.day === day).map(gameLink).reverse(),
  )).reverse());
  const pageLink = (key, to) => link(queryFor(book, { skip: to }), { className: "button" }, words(key));
  redraw("pages", [
    skip > 0 && pageLink("page.newer", Math.max(skip - PAGE_GAMES, 0)),
    skip + PAGE_GAMES < book.count && pageLink("page.older", skip + PAGE_GAMES),
  ].filter(Boolean));
}

function rename(book) {
  const { player } = book;
  const field = formField(words("page.rename-hint"), { name: "name", value: player, maxLength: 40 });
  showForm(words("page.rename"), [field], async (values) => {
    const name = values.get("name");
    const answer = await change("PATCH", "/api/players", { player, name });
    await go(`book?${queryFor(book, { player: name })}`);
    tellDone(answer, words("page.renamed", { old: player, new: name }));
  });
}

function showPlayer(book) {
  const { player } = book;
  byId("player-actions").hidden = !player;
  setText("guest", words(book.is_guest ? "page.regular" : "page.guest"));
  byId("guest").onclick = () => attempt(change("PATCH", "/api/players", { player, guest: !book.is_guest }),
    words(book.is_guest ? "book.done.regular" : "book.done.guest", { player }));
  byId("rename").onclick = () => rename(book);
  const guests = player ? [] : book.guests.map((name) => link(queryFor(book, { player: name }), {}, isolated(name)));
  redraw("guests", guests.length ? [element("span", {}, words("page.guests")), ...guests] : []);
}

/**
 * Draw the scorebook's screen.
 * @param {any} book The answer of GET /api/book.
 */
export function showBook(book) {
  const year = (value, label) => link(queryFor(book, { year: value ?? "" }), {
    className: value === book.year ? "button primary" : "button",
  }, label);
  redraw("years", book.years.length ? [year(null, words("page.all-years")), ...book.years.map((value) => year(value, value))] : []);
  setText("book-title", book.title);
  setMessage("leader", book.leader);
  setMessage("book-message", book.count ? words("book.games", { count: book.count }) : words("page.empty-book"));
  showTable("standings", ["games", "wins", "share", "best", "average"], book.table, book);
  showNotes("records", [...book.left_out, ...book.records]);
  showPlayer(book);
  showPlayerRecord(book);
  showPlot(book.plot);
  showGames(book);
  byId("book-more").onclick = () => showMenu(book);
  byId("share-book").hidden = book.table.length === 0;
  byId("share-book").onclick = () => showPicture(`/api/book.jpg?${queryFor(book)}`);
}

function showMenu(book) {
  /** @type {Choice[]} */
  const menu = [
    { label: words("page.enter-game"), run: () => enterGame(book.today) },
    { label: words("page.import"), run: () => byId("import").click() },
    { label: words("page.book-csv"), file: "/api/book.csv" },
  ];
  // Chrome on Android calls such a download unsafe, as it comes over plain HTTP.
  if (!isTouchDevice) menu.push({ label: words("page.backup"), file: "/api/backup" });
  showChoices(words("page.book"), menu);
}

/** @param {File} file An old list or a back-up. */
async function importFile(file) {
  if (file.size > maxUploadMb * 1e6) return showReport([words("page.import-too-large", { limit: maxUploadMb })], []);
  tell(words("page.importing"));
  try {
    tellDone(await change("POST", `/api/import?${new URLSearchParams({ file: file.name })}`, file, { timeout: 0 }));
  } catch (error) {
    tell("");
    showReport(error.message.split("\n"), []);
  }
}

byId("import").onchange = async () => {
  const input = inputById("import");
  if (input.files.length) await importFile(input.files[0]);
  input.value = ""; // Otherwise, choosing the same file again would be no change.
};
