"""Sheets, rankings and the table of many games, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from kq_vision.report import notes, phrases
from kq_vision.report.grid import DOUBT_STYLE, sheet_lines
from kq_vision.report.overall import overall_winner
from kq_vision.sheets import Game, ScanResult, Sheet, standings_of
from kq_vision.words import Words, printable

WINNER_STYLE = "bold green"


def total_line(sheet: Sheet, words: Words) -> str:
    if sheet.score is None:
        return words("status.incomplete")
    return phrases.total(sheet.score.total, sheet.total_range, words)


def heading(sheet: Sheet) -> Text:
    where = f"  {sheet.photo}  {sheet.id}"
    return Text.assemble((printable(sheet.player), "bold"), (printable(where), "dim"))


def _sheet(sheet: Sheet, words: Words) -> Iterator[RenderableType]:
    yield heading(sheet)
    if not sheet.duplicate_of:
        yield from sheet_lines(sheet, words)
        if sheet.score:
            yield Text(total_line(sheet, words), "bold")
        if sheet.uncertain:
            yield Text(words("note.uncertain", cells=", ".join(sheet.uncertain)), DOUBT_STYLE)
        if sheet.answered:
            yield Text(words("note.answered", cells=", ".join(sheet.answered)))
    yield from map(Text, notes.sheet_notes(sheet, words))
    yield Text()


def grids(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    for game in result.games:
        for sheet in game.sheets:
            yield from _sheet(sheet, words)


def _table(words: Words, *columns: str) -> Table:
    table = Table(box=None, header_style="dim")
    for column in columns:
        table.add_column(
            words(f"column.{column}"),
            justify="left" if column in ("player", "open") else "right",
            overflow="fold",
        )
    return table


def game_title(game: Game, number: int, games: int, words: Words) -> Text:
    title = words("game", number=number) if games > 1 else words("ranking")
    when = game.played.strftime(f", {words('format.date')} %H:%M") if game.played else ""
    return Text(title + when, "bold underline")


def still_open(sheet: Sheet, words: Words) -> str:
    if not (sheet.uncertain and sheet.total_range):
        return ""
    low, high = sheet.total_range
    key = "open-range" if low < high else "open-cells"
    return words(key, count=len(sheet.uncertain), low=low, high=high)


def verdict(game: Game, sheets: Sequence[Sheet], words: Words) -> Iterator[Text]:
    """Who wins; or who leads, and the one thing to do. `sheets` are those of all games."""
    if winner := notes.winner(game, words):
        yield Text(winner, WINNER_STYLE if game.decided else "bold")
    if step := notes.next_step(game, sheets, words):
        yield Text(step, DOUBT_STYLE)


def _ranking(game: Game, words: Words) -> Table:
    sheets = [sheet for sheet in notes.in_order(game) if game.rank_of(sheet)]
    any_open = any(sheet.uncertain for sheet in sheets)
    table = _table(words, "rank", "player", "total", *["open"] * any_open)
    for sheet in sheets:
        rank = game.rank_of(sheet)
        row = [rank, phrases.player(sheet), sheet.score and sheet.score.total]
        row += [still_open(sheet, words)] * any_open
        table.add_row(*(Text(str(each)) for each in row), style="bold" if rank == 1 else "")
    return table


def _season(games: Sequence[Game], words: Words) -> Iterator[RenderableType]:
    table = _table(words, "player", "games", "wins", "best")
    for each in standings_of(games):
        row = each.player, each.games, each.wins, each.best
        table.add_row(*(Text(printable(str(value))) for value in row))
    if table.rows:
        yield from (Text(words("season"), "bold underline"), table)


def rankings(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    games = result.games
    for number, game in enumerate(games, 1):
        yield game_title(game, number, len(games), words)
        yield from [_ranking(game, words)] if game.ranking else []
        yield from verdict(game, result.sheets, words)
        remarks = notes.game_remarks if games[1:] else notes.game_notes
        yield from map(Text, [*remarks(game, words), *notes.retakes(game, words)])
        yield Text()
    if footnote := notes.recognised(result.sheets, words):
        yield from (Text(footnote, "dim"), Text())
    contests = [game for game in games if len(game.ranking) > 1]
    if len(contests) > 1:
        yield from _season(contests, words)
    if overall := overall_winner(games, words):
        yield Text(overall, WINNER_STYLE)
