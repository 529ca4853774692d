"""A whole file's games, from all its worksheets and whichever shape each has."""

from kq_rules.standings import name_key
from kq_vision.errors import KqError
from kq_vision.old_lists.columns import Section, sections
from kq_vision.old_lists.family_lists import games_by_row, games_by_sheet
from kq_vision.old_lists.listed import ListedGame, OldList
from kq_vision.old_lists.own_csv import own_games
from kq_vision.old_lists.rows import PassedOver
from kq_vision.old_lists.tables import Row, Table, read_tables


def _section_games(section: Section, passed: PassedOver) -> list[ListedGame]:
    if section.digit_columns:
        return own_games(section, passed)
    if columns := section.player_and_total:
        return games_by_sheet(section, *columns, passed)
    return games_by_row(section, passed)


def _table_games(table: Table, passed: PassedOver) -> list[ListedGame]:
    found = [] if table.hidden else list(sections(table.rows))
    if not found:
        passed.add("list.passed-worksheets", table.name)
        return []
    for row in table.rows:
        if row.number < found[0].header.number:
            passed.add("list.passed-title", row.label)
    return [game for section in found for game in _section_games(section, passed)]


def _results(game: ListedGame) -> object:
    totals = frozenset((name_key(sheet.player or ""), sheet.total) for sheet in game.sheets)
    return game.played, totals


def read_list(data: bytes) -> OldList:
    """Reads the games in a CSV, xlsx, xls or ods file.

    Raises `KqError` for a file without games, and names the row of anything that is ambiguous.
    """
    games: list[ListedGame] = []
    earlier: set[object] = set()
    passed = PassedOver()
    for table in read_tables(data):
        found = _table_games(table, passed)
        for game in found:
            if _results(game) in earlier:  # a worksheet of all years, beside one for each year
                passed.add("list.passed-repeats", Row(game.row, game.worksheet, []).label)
            else:
                games.append(game)
        earlier.update(map(_results, found))
    if not games:
        raise KqError("list.no-games")
    return OldList(games, passed.remarks())
