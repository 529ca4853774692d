"""Sheets, rankings and the table of many evenings, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from kq_vision.games.scoring import Game, Result, Standing
from kq_vision.report import notes, phrases
from kq_vision.report.grid import DOUBT_STYLE, grid_lines
from kq_vision.words import Words, printable


def total_line(result: Result, words: Words) -> str:
    sheet = result.sheet
    if sheet.score is None:
        return words("status.incomplete")
    return phrases.total(sheet.score.total, sheet.total_range, words)


def heading(result: Result) -> Text:
    where = f"  {result.entry.photo}  {result.sheet.id}"
    return Text.assemble((printable(result.entry.player), "bold"), (printable(where), "dim"))


def _sheet(result: Result, game: Game, words: Words) -> Iterator[RenderableType]:
    sheet = result.sheet
    yield heading(result)
    if not result.duplicate_of:
        yield from grid_lines(sheet.digits, sheet.score, words, sheet.uncertain)
        if sheet.score:
            yield Text(total_line(result, words), "bold")
        if sheet.uncertain:
            yield Text(words("note.uncertain", cells=", ".join(sheet.uncertain)), DOUBT_STYLE)
    yield from map(Text, notes.sheet_notes(result, game, words))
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


def _ranking(game: Game, title: str, words: Words) -> Iterator[RenderableType]:
    yield Text(title, "bold underline")
    table = _table(
        words,
        "rank",
        "player",
        "total",
        *["open"] * any(s.result.sheet.uncertain for s in game.ranking),
    )
    for standing in game.ranking:
        sheet = standing.result.sheet
        low, high = sheet.total_range or (standing.total, standing.total)
        row = [str(standing.rank), printable(standing.result.entry.player), str(standing.total)]
        row += [words("open-range", count=len(sheet.uncertain), low=low, high=high)] * bool(
            sheet.uncertain
        )
        table.add_row(*map(Text, row), style="bold" if standing.rank == 1 else "")
    if game.ranking:
        yield table
    if winner := notes.winner(game, words):
        yield Text(winner, "bold green")
    yield from map(Text, notes.game_notes(game, words))
    yield Text()


def _season(games: Sequence[Game], words: Words) -> Iterator[RenderableType]:
    players: dict[str, list[Standing]] = {}
    for game in games:
        for standing in game.ranking:
            players.setdefault(standing.result.entry.player.casefold(), []).append(standing)
    rows = [
        (
            own[0].result.entry.player,
            len(own),
            sum(s.rank == 1 for s in own),
            max(s.total for s in own),
        )
        for own in players.values()
    ]
    table = _table(words, "player", "games", "wins", "best")
    for row in sorted(rows, key=lambda row: (-row[2], -row[3], row[0])):
        table.add_row(*(Text(printable(str(value))) for value in row))
    yield from (Text(words("season"), "bold underline"), table, Text())


def report(games: Sequence[Game], words: Words) -> Iterator[RenderableType]:
    for game in games:
        for result in game.results:
            yield from _sheet(result, game, words)
    for number, game in enumerate(games, 1):
        if len(game.distinct) > 1:
            taken = next((r.sheet.taken for r in game.results if r.sheet.taken), None)
            title = words("game", number=number) if len(games) > 1 else words("ranking")
            when = taken.strftime(f", {words('format.date')} %H:%M") if taken else ""
            yield from _ranking(game, title + when, words)
    contests = [game for game in games if len(game.ranking) > 1]
    if len(contests) > 1:
        yield from _season(contests, words)
