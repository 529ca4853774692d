"""The scorebook for a terminal."""

from collections.abc import Iterator
from datetime import time

from rich.console import RenderableType
from rich.text import Text

from kq_rules import Rules
from kq_vision.book.queries import BookView
from kq_vision.report import notes, phrases, standings, terminal
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.text_grid import DOUBT_STYLE
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words, printable

RECENT_GAMES = 10
TITLE_STYLE = "bold underline"


def _name(sheet: Sheet) -> str:
    """The sheet's player, in brackets where it is nobody's name."""
    return printable(f"({sheet.player})" if sheet.unnamed else sheet.player)


def game_line(game: Game, words: Words) -> Text:
    """Put a game on one line: its day and number, and each player's total."""
    results = [
        Text(f"{_name(sheet)} {phrases.points(sheet)}", "bold" if sheet.id in game.winners else "")
        for sheet in notes.in_order(game)
        if not sheet.dropped
    ]
    day = f"{phrases.day(game.day, words)}/{game.number}  "
    doubt = "" if game.decided else f"  {words('book.undecided')}"
    return Text.assemble(day, Text(", ").join(results), (doubt, DOUBT_STYLE))


def game_ranking(game: Game, words: Words) -> Iterator[RenderableType]:
    """Show a kept game's ranking, its doubts, and the commands that put it right."""
    timed = game.played and game.played.time() != time()
    yield Text(
        phrases.game_title(game, words) + (f", {game.played:%H:%M}" if timed else ""), TITLE_STYLE
    )
    if game.ranking:
        yield terminal.ranking_table(game, words)
    if winner := notes.winner(game, words):
        yield Text(winner, terminal.WINNER_STYLE if game.decided else "bold")
    sheets = {sheet.id: sheet for sheet in game.sheets}
    for doubt in dict.fromkeys(doubt.describe(sheets, words) for doubt in game.doubts):
        yield Text(doubt, "dim" if game.accepted else DOUBT_STYLE)
    yield from map(Text, notes.game_remarks(game, words))
    if footnote := notes.recognised(game.counted, words):
        yield Text(footnote, "dim")
    if game.doubts:
        yield Text(words("book.accepted" if game.accepted else "book.accept-hint", game=game.label))
    for sheet in notes.in_order(game):
        if sheet.dropped:
            yield Text(words("book.dropped", player=_name(sheet), sheet=sheet.id))
    if nameless := [sheet.id for sheet in game.counted if sheet.unnamed]:
        yield Text(words("book.name-hint", sheet=nameless[0]))


def _standings(view: BookView, words: Words) -> Iterator[RenderableType]:
    table = terminal.new_table(words, *standings.COLUMNS)
    for row in standings.rows(view, words):
        table.add_row(*map(Text, row))
    yield from (Text(standings.title(view, words), TITLE_STYLE), table)
    one_evening = view.filter.since and view.games[0].day == view.games[-1].day
    winner = evening_winner(view.games, words) if one_evening else ""
    if verdict := winner or standings.leader(view, words):
        yield Text(verdict, terminal.WINNER_STYLE)
    yield from map(Text, standings.records(view, words))
    yield Text()


def _hints(view: BookView, in_force: Rules, words: Words) -> list[str]:
    hints = []
    if undecided := [game.label for game in view.games if not game.decided]:
        hints.append(words("book.undecided-hint", count=len(undecided), game=undecided[-1]))
    if nameless := [game.label for game in view.games for sheet in game.counted if sheet.unnamed]:
        hints.append(words("book.nameless-hint", count=len(nameless), game=nameless[-1]))
    if unsure := sum(sheet.unsure for game in view.games for sheet in game.counted):
        hints.append(words("book.unsure-hint", count=unsure))
    if other := sum(game.rules != in_force for game in view.games):
        hints.append(words("book.rules-hint", count=other))
    elif house_rules := phrases.house_rules(in_force, words):
        hints.append(house_rules)
    return hints or [words("book.game-hint")]


def report(
    view: BookView, in_force: Rules, words: Words, every_game: bool
) -> Iterator[RenderableType]:
    """Show one game with its sheets, or else the standings and the last games."""
    if not view.games:
        yield Text(words("book.empty" if view.is_empty else "book.none-found"))
    elif view.filter.game is not None:
        (game,) = view.games
        for sheet in notes.in_order(game):
            if not sheet.dropped:
                yield from terminal.sheet_report(sheet, words)
        yield from game_ranking(game, words)
        yield from map(Text, terminal.rules_notes([game], in_force, words))
        return
    else:
        if view.standings:
            yield from _standings(view, words)
        shown = view.games if every_game else view.games[-RECENT_GAMES:]
        heading = "book.games" if len(shown) == len(view.games) else "book.last-games"
        yield Text(words(heading, count=len(view.games), shown=len(shown)), TITLE_STYLE)
        yield from (Text("\n").join(game_line(game, words) for game in shown), Text())
        yield from map(Text, _hints(view, in_force, words))
    if view.known:
        known = ", ".join(f"{player} ({count})" for player, count in sorted(view.known.items()))
        yield Text(words("book.known", players=known))
