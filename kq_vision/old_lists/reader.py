"""Read a whole file's games, from all of its worksheets."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from kq_rules.house_rules import DEFAULT_RULES, Rules
from kq_rules.standings import name_key
from kq_vision.errors import KqError
from kq_vision.old_lists import other_games
from kq_vision.old_lists.checks import Checks
from kq_vision.old_lists.layouts import GameCandidate, find_candidates
from kq_vision.old_lists.listed import ListedGame, ListedSheet, OldList
from kq_vision.old_lists.own_csv import is_own_csv, read_own_csv
from kq_vision.old_lists.passed_over import MAX_QUOTED, PassedOver
from kq_vision.old_lists.sections import find_sections
from kq_vision.old_lists.tables import MAX_MB, MAX_ROWS, Row, Table, read_csv, too_large
from kq_vision.old_lists.workbooks import is_workbook, read_workbook

log = logging.getLogger(__name__)


def read_list(data: bytes, rules: Rules = DEFAULT_RULES, today: date | None = None) -> OldList:
    """Read the games in a CSV, xlsx, xls or ods file.

    `rules` decide which totals are plausible, and no game may be later than `today`, which is the
    computer's date by default. Raises `KqError` for a file without games, and for anything unclear,
    with its row, column and cause.
    """
    checks = Checks(rules, today or date.today())
    passed = PassedOver()
    tables = _read_tables(data)
    names_our_game = any(other_games.names_our_game(table.name) for table in tables)
    games: list[ListedGame] = []
    without_totals: list[GameCandidate] = []
    for table in tables:
        table_games = _games_in(table, checks, passed, without_totals)
        # Where a worksheet is named for our game, another one may well be named for another game.
        is_own_export = any(game.id for game in table_games)
        may_be_other_game = names_our_game and other_games.possible_game_name(table.name)
        if table_games and may_be_other_game and not is_own_export:
            raise KqError("list.which-worksheet", name=table.name[:MAX_QUOTED])
        games += _without_repeats(table_games, games, passed)
    if not games:
        for candidate in without_totals:  # Say what is wrong with the numbers that are there.
            checks.check_totals(candidate)
        raise KqError("list.no-games")
    log.info("The list has %d games.", len(games))
    return OldList(games, passed.remarks())


def _read_tables(data: bytes) -> list[Table]:
    """Return the worksheets that are not empty, or a CSV file's one table."""
    if len(data) > MAX_MB * 1e6:
        raise too_large()
    tables = read_workbook(data) if is_workbook(data) else [read_csv(data)]
    if sum(len(table.rows) for table in tables) > MAX_ROWS:
        raise too_large()
    return [table for table in tables if table.rows]


def _games_in(
    table: Table, checks: Checks, passed: PassedOver, without_totals: list[GameCandidate]
) -> list[ListedGame]:
    """Return one worksheet's games.

    A section whose numbers are no totals, such as one of ranks, is passed over. Its rows are added
    to `without_totals`, to explain the refusal if the file has nothing better.
    """
    if other_games.names_known_other_game(table.name):
        passed.add("list.passed-other-worksheets", table.name)
        return []
    rows = [] if table.hidden else other_games.without_other_games(table, passed)
    sections = find_sections(rows, passed)
    if not sections:
        passed.add("list.passed-worksheets", table.name)
    games = []
    for section in sections:
        if is_own_csv(section):
            games += read_own_csv(section, checks, passed)
            continue
        candidates = find_candidates(section, checks.plausible, passed)
        if checks.holds_no_totals(candidates):
            passed.add("list.passed-no-totals", section.row_in_file(section.header).label)
            without_totals += candidates
        else:
            games += map(_as_game, checks.real_games(candidates, passed))
    return games


def _as_game(candidate: GameCandidate) -> ListedGame:
    assert candidate.played, "the checks refuse a game without a date"
    row = candidate.section.row_in_file(candidate.row)
    sheets = [ListedSheet(result.player, result.total) for result in candidate.results]
    return ListedGame(candidate.played, row.number, sheets, row.worksheet)


def _results(game: ListedGame) -> frozenset[tuple[str, int | None]]:
    return frozenset((name_key(sheet.player or ""), sheet.total) for sheet in game.sheets)


def _without_repeats(
    games: Sequence[ListedGame], earlier_games: Sequence[ListedGame], passed: PassedOver
) -> list[ListedGame]:
    """Leave out those of a worksheet's games that an earlier worksheet has too.

    A file may have a worksheet of all years beside one for each year. Raises `KqError` if two
    worksheets each have a game that the other lacks, on the same day and with two or more of the
    same players. One is then likely to be a corrected copy, the evening's sums, or another game.
    """
    earlier_by_day = defaultdict(set)
    for game in earlier_games:
        earlier_by_day[game.played.date()].add(_results(game))
    unrepeated_by_day = {day: set(results) for day, results in earlier_by_day.items()}
    for game in games:
        unrepeated_by_day.get(game.played.date(), set()).discard(_results(game))

    new_games = []
    for game in games:
        day = game.played.date()
        label = Row(game.row, game.worksheet, []).label
        if _results(game) in earlier_by_day[day]:
            passed.add("list.passed-repeats", label)
            continue
        players = dict(_results(game)).keys()
        rivals = set() if game.id else unrepeated_by_day.get(day, set())
        if any(len(players & dict(results).keys()) > 1 for results in rivals):
            raise KqError("list.day-twice", row=label, day=day)
        new_games.append(game)
    return new_games
