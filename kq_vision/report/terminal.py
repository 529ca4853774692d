"""Show the result of a scan in a terminal: its sheets, its rankings and the overall winner.

The functions return rich's objects, and print nothing. Users' text is always wrapped in `Text`,
so that rich doesn't take square brackets in a name for markup.
"""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.report import notes, phrases
from kq_vision.report.overall_winner import evening_winner, tallies_of
from kq_vision.report.text_grid import DOUBT_STYLE, sheet_lines
from kq_vision.sheets import Game, ScanResult, Sheet, standings_of
from kq_vision.words import Words, printable

WINNER_STYLE = "bold green"
TITLE_STYLE = "bold underline"


def total_line(sheet: Sheet, words: Words) -> str:
    """Write a sheet's total, or that the sheet is incomplete."""
    if sheet.total is None:
        return words("status.incomplete")
    return phrases.total(sheet.total, sheet.total_range, words)


def heading(sheet: Sheet, with_id: bool) -> Text:
    """Write a sheet's player and file, and its id if that is wanted or the sheet has no player."""
    details = [sheet.photo, sheet.id if with_id or sheet.unnamed else ""]
    where = "".join(f"  {detail}" for detail in details if detail)
    return Text.assemble((printable(sheet.player), "bold"), (printable(where), "dim"))


def sheet_report(sheet: Sheet, words: Words, with_id: bool = False) -> Iterator[RenderableType]:
    """Show a sheet with its bars, its total and all notes about it. A retake gets only notes."""
    yield heading(sheet, with_id)
    if not sheet.duplicate_of:
        if sheet.digits:
            yield from sheet_lines(sheet, words)
        if sheet.total is not None:
            yield Text(total_line(sheet, words), "bold")
        if sheet.uncertain:
            yield Text(words("note.uncertain", cells=", ".join(sheet.uncertain)), DOUBT_STYLE)
        for cell in sheet.uncertain:
            if (digit := phrases.disputed_digit(sheet, cell)) is not None:
                yield Text(words("note.disputed", cell=cell, other=digit), DOUBT_STYLE)
        if cells := phrases.less_sure_cells(sheet):
            yield Text(words("note.less-sure", cells=", ".join(cells)), "dim")
        if sheet.answered:
            yield Text(words("note.answered", cells=", ".join(sheet.answered)))
    yield from map(Text, notes.sheet_notes(sheet, words))
    yield Text()


def grids(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    """Show every sheet of a scan, game by game."""
    for game in result.games:
        for sheet in game.sheets:
            yield from sheet_report(sheet, words)


def new_table(words: Words, *columns: str) -> Table:
    """Begin a table. A column such as "player" gets its heading from the text "column.player"."""
    table = Table(box=None, header_style="dim")
    for column in columns:
        table.add_column(
            words(f"column.{column}"),
            justify="left" if column in ("player", "rival", "open", "photo") else "right",
            overflow="fold",
        )
    return table


def game_title(game: Game, number: int, games: int, words: Words) -> Text:
    """Head a ranking with its time, and with its `number` if the scan has several `games`."""
    title = words("game", number=number) if games > 1 else words("ranking")
    if game.played:
        title += f", {phrases.day(game.played.date(), words)} {phrases.time_played(game)}".rstrip()
    return Text(title, TITLE_STYLE)


def still_open(sheet: Sheet, words: Words) -> str:
    """Say how many of a sheet's cells are uncertain, and which totals they allow."""
    if not (sheet.uncertain and sheet.total_range):
        return ""
    low, high = sheet.total_range
    key = "open-range" if low < high else "open-cells"
    return words(key, count=len(sheet.uncertain), low=low, high=high)


def winner_line(game: Game, words: Words) -> Iterator[Text]:
    """Say who wins or leads a game, if there is anybody to beat."""
    if winner := notes.winner(game, words):
        yield Text(winner, WINNER_STYLE if game.decided else "bold")


def verdict(game: Game, sheets: Sequence[Sheet], words: Words) -> Iterator[Text]:
    """Say who wins a game; or who leads it, and the first thing to do to decide it.

    `sheets` are those of all games that are shown, because a doubt may mention another game's.
    """
    yield from winner_line(game, words)
    if step := notes.next_step(game, sheets, words):
        yield Text(step, DOUBT_STYLE)


def ranking_table(game: Game, words: Words) -> Table:
    """Build a game's ranking. It has a column of cells to check only if there are any."""
    sheets = [sheet for sheet in notes.in_order(game) if game.rank_of(sheet)]
    any_uncertain = any(sheet.uncertain for sheet in sheets)
    columns = ["rank", "player", "total"]
    if any_uncertain:
        columns.append("open")
    table = new_table(words, *columns)
    for sheet in sheets:
        rank = game.rank_of(sheet)
        row = [str(rank), phrases.player(sheet), str(sheet.total)]
        if any_uncertain:
            row.append(still_open(sheet, words))
        table.add_row(*map(Text, row), style="bold" if rank == 1 else "")
    return table


def _overall_table(games: Sequence[Game], words: Words) -> Iterator[RenderableType]:
    """Show how each player has done over several games, with the points that break a tie."""
    points = {name_key(tally.player): tally.points for tally in tallies_of(games)}
    rows = [
        (
            standing.player,
            standing.games,
            standing.wins,
            points[name_key(standing.player)],
            standing.best,
        )
        for standing in standings_of(games)
    ]
    table = new_table(words, "player", "games", "wins", "points", "best")
    for row in sorted(rows, key=lambda row: row[2:4], reverse=True):  # by wins, then by points
        table.add_row(*(Text(printable(str(value))) for value in row))
    if table.rows:
        yield Text(words("season"), TITLE_STYLE)
        yield table


def rules_notes(games: Sequence[Game], in_force: Rules, words: Words) -> list[str]:
    """Name the house rules `in_force` today, and each kept game that had different rules."""
    lines = []
    if any(game.rules == in_force for game in games):
        lines.append(phrases.house_rules(in_force, words))
    for game in games:
        if game.rules != in_force:
            its_rules = phrases.house_rules(game.rules, words) or words("rule.usual")
            lines.append(words("rule.kept", game=game.label, rules=its_rules))
    return [line for line in lines if line]


def rankings(result: ScanResult, words: Words) -> Iterator[RenderableType]:
    """Show each game's ranking and verdict. After several games, show who wins them together."""
    games = result.games
    # The note that the sheets were checked against each other is shown only for a single game.
    remarks = notes.game_remarks if len(games) > 1 else notes.game_notes
    for number, game in enumerate(games, 1):
        yield game_title(game, number, len(games), words)
        if game.ranking:
            yield ranking_table(game, words)
        yield from verdict(game, result.sheets, words)
        yield from map(Text, [*remarks(game, words), *notes.retakes(game, words)])
        yield Text()
    if footnote := notes.recognised(result.sheets, words):
        yield Text(footnote, "dim")
        yield Text()
    contests = [game for game in games if len(game.ranking) > 1]
    if len(contests) > 1:
        yield from _overall_table(contests, words)
    if overall := evening_winner(games, words):
        yield Text(overall, WINNER_STYLE)
