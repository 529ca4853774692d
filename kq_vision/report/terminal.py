"""Sheets, rankings and the table of many evenings, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from kq_vision.report import notes, phrases
from kq_vision.report.grid import DOUBT_STYLE, grid_lines
from kq_vision.sheets import Game, ScanResult, Sheet, standings_of
from kq_vision.words import Words, printable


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
        yield from grid_lines(sheet.digits, sheet.score, words, sheet.uncertain)
        if sheet.score:
            yield Text(total_line(sheet, words), "bold")
        if sheet.uncertain:
            yield Text(words("note.uncertain", cells=", ".join(sheet.uncertain)), DOUBT_STYLE)
    yield from map(Text, notes.sheet_notes(sheet, words))
    yield Text()


def _table(words: Words, *columns: str) -> Table:
    table = Table(box=None, header_style="dim")
    for column in columns:
        table.add_column(
            words(f"column.{column}"),
            justify="left" if column in ("player", "open") else "right",
            overflow="fold",
        )
    return table


def _ranking(
    game: Game, sheets: Sequence[Sheet], title: str, words: Words
) -> Iterator[RenderableType]:
    yield Text(title, "bold underline")
    table = _table(
        words,
        "rank",
        "player",
        "total",
        *["open"] * any(sheet.uncertain for sheet in game.counted),
    )
    for placing in game.ranking:
        sheet = next(each for each in game.sheets if each.id == placing.sheet)
        low, high = sheet.total_range or (placing.total, placing.total)
        row = [str(placing.rank), printable(sheet.player), str(placing.total)]
        row += [words("open-range", count=len(sheet.uncertain), low=low, high=high)] * bool(
            sheet.uncertain
        )
        table.add_row(*map(Text, row), style="bold" if placing.rank == 1 else "")
    if game.ranking:
        yield table
    if winner := notes.winner(game, words):
        yield Text(winner, "bold green")
    if step := notes.next_step(game, sheets, words):
        yield Text(step, DOUBT_STYLE)
    yield from map(Text, notes.game_notes(game, words))
    yield Text()


def _season(games: Sequence[Game], words: Words) -> Iterator[RenderableType]:
    table = _table(words, "player", "games", "wins", "best")
    for each in standings_of(games):
        row = each.player, each.games, each.wins, each.best
        table.add_row(*(Text(printable(str(value))) for value in row))
    if table.rows:
        yield from (Text(words("season"), "bold underline"), table, Text())


def report(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    games = result.games
    for game in games:
        for sheet in game.sheets:
            yield from _sheet(sheet, words)
    for number, game in enumerate(games, 1):
        if len(result.sheets) > 1:
            title = words("game", number=number) if len(games) > 1 else words("ranking")
            when = game.played.strftime(f", {words('format.date')} %H:%M") if game.played else ""
            yield from _ranking(game, result.sheets, title + when, words)
    contests = [game for game in games if len(game.ranking) > 1]
    if len(contests) > 1:
        yield from _season(contests, words)
