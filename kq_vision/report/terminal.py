"""Sheets, rankings and the table of many games, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from kq_rules import Rules
from kq_vision.report import notes, phrases
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.text_grid import DOUBT_STYLE, sheet_lines
from kq_vision.sheets import Game, ScanResult, Sheet, standings_of
from kq_vision.words import Words, printable

WINNER_STYLE = "bold green"


def total_line(sheet: Sheet, words: Words) -> str:
    if sheet.total is None:
        return words("status.incomplete")
    return phrases.total(sheet.total, sheet.total_range, words)


def heading(sheet: Sheet) -> Text:
    """Head a sheet with its player and file. The id is only for one that has no other name."""
    where = f"  {sheet.photo}  {sheet.id}" if sheet.unnamed else f"  {sheet.photo}"
    return Text.assemble((printable(sheet.player), "bold"), (printable(where), "dim"))


def sheet_report(sheet: Sheet, words: Words) -> Iterator[RenderableType]:
    """Show a sheet with its bars and all that is noted about it."""
    yield heading(sheet)
    if not sheet.duplicate_of:
        if sheet.digits:
            yield from sheet_lines(sheet, words)
        if sheet.total is not None:
            yield Text(total_line(sheet, words), "bold")
        if sheet.uncertain:
            yield Text(words("note.uncertain", cells=", ".join(sheet.uncertain)), DOUBT_STYLE)
        if cells := phrases.less_sure_cells(sheet):
            yield Text(words("note.less-sure", cells=", ".join(cells)), "dim")
        if sheet.answered:
            yield Text(words("note.answered", cells=", ".join(sheet.answered)))
    yield from map(Text, notes.sheet_notes(sheet, words))
    yield Text()


def grids(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    for game in result.games:
        for sheet in game.sheets:
            yield from sheet_report(sheet, words)


def new_table(words: Words, *columns: str) -> Table:
    """Begin a table with these columns, given by the keys of their headings."""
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
    """Say who wins; or who leads, and the one thing to do. `sheets` are those of all games."""
    if winner := notes.winner(game, words):
        yield Text(winner, WINNER_STYLE if game.decided else "bold")
    if step := notes.next_step(game, sheets, words):
        yield Text(step, DOUBT_STYLE)


def ranking_table(game: Game, words: Words) -> Table:
    sheets = [sheet for sheet in notes.in_order(game) if game.rank_of(sheet)]
    any_open = any(sheet.uncertain for sheet in sheets)
    columns = ["rank", "player", "total", "open"] if any_open else ["rank", "player", "total"]
    table = new_table(words, *columns)
    for sheet in sheets:
        rank = game.rank_of(sheet)
        row = [rank, phrases.player(sheet), sheet.total, still_open(sheet, words)][: len(columns)]
        table.add_row(*(Text(str(each)) for each in row), style="bold" if rank == 1 else "")
    return table


def _season(games: Sequence[Game], words: Words) -> Iterator[RenderableType]:
    table = new_table(words, "player", "games", "wins", "best")
    for each in standings_of(games):
        row = each.player, each.games, each.wins, each.best
        table.add_row(*(Text(printable(str(value))) for value in row))
    if table.rows:
        yield from (Text(words("season"), "bold underline"), table)


def rules_notes(games: Sequence[Game], in_force: Rules, words: Words) -> list[str]:
    """Name the house rules, and say where a kept game has others than those in force."""
    lines = []
    if any(game.rules == in_force for game in games):
        lines.append(phrases.house_rules(in_force, words))
    for game in games:
        if game.rules != in_force:
            own = phrases.house_rules(game.rules, words) or words("rule.usual")
            lines.append(words("rule.kept", game=game.label, rules=own))
    return [line for line in lines if line]


def rankings(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    """Show each game's ranking and verdict, and of several games who won them."""
    games = result.games
    for number, game in enumerate(games, 1):
        yield game_title(game, number, len(games), words)
        if game.ranking:
            yield ranking_table(game, words)
        yield from verdict(game, result.sheets, words)
        remarks = notes.game_remarks if games[1:] else notes.game_notes
        yield from map(Text, [*remarks(game, words), *notes.retakes(game, words)])
        yield Text()
    if footnote := notes.recognised(result.sheets, words):
        yield from (Text(footnote, "dim"), Text())
    contests = [game for game in games if len(game.ranking) > 1]
    if len(contests) > 1:
        yield from _season(contests, words)
    if overall := evening_winner(games, words):
        yield Text(overall, WINNER_STYLE)
