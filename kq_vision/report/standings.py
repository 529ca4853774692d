"""The standings and records in words, the same in the terminal, in a picture and on the page."""

from datetime import date, datetime

from kq_rules.standings import Standing, name_key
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
    return COLOURS[view.colours.get(name_key(player), 0) % len(COLOURS)]


def _year(view: BookView) -> int | None:
    """The year that was asked for, if it was a whole one."""
    since, until = view.filter.since, view.filter.until
    if since and (since, until) == (date(since.year, 1, 1), date(since.year, 12, 31)):
        return since.year
    return None


def title(view: BookView, words: Words) -> str:
    """Name what the standings are of, as in "Standings 2026"."""
    text = printable(view.filter.player) if view.filter.player else words("book.standings")
    if year := _year(view):
        return f"{text} {year}"
    for key, day in (("book.since", view.filter.since), ("book.until", view.filter.until)):
        if day:
            text = words(key, title=text, day=phrases.day(day, words))
    return text


def rows(view: BookView, words: Words) -> list[list[str]]:
    """Give each player's `COLUMNS` as text. A best total that is unsure has a question mark."""
    sheets = (sheet for game in view.games for sheet in game.counted)
    sure = {(name_key(sheet.player), sheet.total) for sheet in sheets if not sheet.unsure}

    def row(each: Standing) -> list[str]:
        best = f"{each.best}" if (name_key(each.player), each.best) in sure else f"{each.best}?"
        average = f"{each.average:.1f}".replace(".", words("book.decimal-mark"))
        share = words("book.percent", share=round(100 * each.wins / each.games))
        return [printable(each.player), str(each.games), str(each.wins), share, best, average]

    return list(map(row, view.standings))


def leader(view: BookView, words: Words) -> str:
    """Say who has the most wins. Of a past year that is its champion, if it is beyond doubt."""
    wins = [each.wins for each in view.standings]
    if view.filter.player or not wins or not wins[0]:
        return ""
    names = [each.player for each in view.standings if each.wins == wins[0]]
    lead = wins[0] - (wins[1] if len(wins) > 1 else 0)
    undecided = sum(not game.decided for game in view.games)
    year = _year(view)
    is_over = year and year < game_day(datetime.now()).year and (not undecided or undecided < lead)
    players = f" {words('and')} ".join(names)
    return words(
        "book.champion" if is_over else "leads", count=len(names), players=players, year=year
    )


def records(view: BookView, words: Words) -> list[str]:
    """Give each record a line."""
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
