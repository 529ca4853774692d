"""The standings and records in words, the same in the terminal, in a picture and on the page."""

from datetime import date, datetime

from kq_rules.standings import name_key
from kq_vision.book.queries import BookView
from kq_vision.photos.times import game_day
from kq_vision.report import phrases
from kq_vision.words import Words, printable

COLUMNS = "player", "games", "wins", "share", "best", "average"
# Okabe and Ito's colours, which the colour-blind tell apart too, and three more of Paul Tol's.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"),
    *("#882255", "#999933", "#332288"),
)


def colour_of(player: str, view: BookView) -> str:
    """Return a player's colour, which is the same in every picture. After ten, colours repeat."""
    return COLOURS[view.colours.get(name_key(player), 0) % len(COLOURS)]


def _whole_year(view: BookView) -> int | None:
    """Return the year that the view covers, if it covers exactly one calendar year."""
    since = view.filter.since
    if since and (since, view.filter.until) == (date(since.year, 1, 1), date(since.year, 12, 31)):
        return since.year
    return None


def title(view: BookView, words: Words) -> str:
    """Name what the standings cover, as in "Standings 2026" or "Oma since 2026-11-07"."""
    text = printable(view.filter.player) if view.filter.player else words("book.standings")
    if year := _whole_year(view):
        return f"{text} {year}"
    if view.filter.since:
        text = words("book.since", title=text, day=view.filter.since)
    if view.filter.until:
        text = words("book.until", title=text, day=view.filter.until)
    return text


def rows(view: BookView, words: Words) -> list[list[str]]:
    """Write a row of the `COLUMNS` for each player. An unsure best total gets a question mark."""
    sure_totals = set()
    for game in view.games:
        for sheet in game.counted:
            if not sheet.unsure:
                sure_totals.add((name_key(sheet.player), sheet.total))

    table = []
    for standing in view.standings:
        best_is_sure = (name_key(standing.player), standing.best) in sure_totals
        table.append(
            [
                printable(standing.player),
                str(standing.games),
                str(standing.wins),
                words("book.percent", share=round(100 * standing.wins / standing.games)),
                str(standing.best) if best_is_sure else f"{standing.best}?",
                f"{standing.average:.1f}".replace(".", words("book.decimal-mark")),
            ]
        )
    return table


def leader(view: BookView, words: Words) -> str:
    """Say who has the most wins. The text is empty for one player's view, or if nobody has won.

    The leader of a year that is over is called its champion, unless undecided games could still
    change that.
    """
    wins = [standing.wins for standing in view.standings]
    if view.filter.player or not wins or not wins[0]:
        return ""
    names = [standing.player for standing in view.standings if standing.wins == wins[0]]
    lead = wins[0] - (wins[1] if len(wins) > 1 else 0)
    undecided_count = sum(not game.decided for game in view.games)
    is_beyond_doubt = undecided_count == 0 or undecided_count < lead
    year = _whole_year(view)
    year_is_over = year is not None and year < game_day(datetime.now()).year
    key = "book.champion" if year_is_over and is_beyond_doubt else "leads"
    return words(key, count=len(names), players=words.join(names), year=year)


def left_out(view: BookView, words: Words) -> list[str]:
    """Say what the standings don't count: undecided games, and sheets without a player."""
    counts = {
        "left-out.undecided": sum(not game.decided for game in view.games),
        "left-out.nameless": sum(sheet.unnamed for game in view.games for sheet in game.counted),
    }
    return [words(key, count=count) for key, count in counts.items() if count]


def records(view: BookView, words: Words) -> list[str]:
    """Write a line for each record: the best game, the best line and the longest run of wins."""
    return [
        words(
            f"book.record.{name}",
            player=record.player,
            value=record.value,
            day=phrases.day(record.game.day, words),
            combination=record.line and phrases.combination(record.line, words),
        )
        for name, record in view.records._asdict().items()
        if record
    ]
