"""The games in a list that a family kept: with a row for each game, or for each sheet."""

from datetime import datetime, time

from kq_rules import Points
from kq_rules.standings import name_key
from kq_vision.errors import KqError
from kq_vision.old_lists import cells
from kq_vision.old_lists.columns import Section, player_columns
from kq_vision.old_lists.headings import Heading
from kq_vision.old_lists.listed import ListedGame, ListedSheet
from kq_vision.old_lists.rows import (
    MAX_QUOTED,
    PassedOver,
    date_below,
    is_labelled_sum,
    played_on,
    total_in,
)

HIGHEST_USUAL_TOTAL = cells.LINES * Points().six


class _Sums:
    """Each player's points so far, by which a row of sums is known that has no label."""

    def __init__(self) -> None:
        self._points: dict[int, int] = {}
        self._games = 0

    def add(self, totals: dict[int, int]) -> None:
        self._games += 1
        for column, total in totals.items():
            self._points[column] = self._points.get(column, 0) + total

    def match(self, totals: dict[int, int]) -> bool:
        return self._games > 1 and all(self._points.get(at, 0) == n for at, n in totals.items())


def games_by_row(section: Section, passed: PassedOver) -> list[ListedGame]:
    """The games of a list with a column for each player."""
    sum_rows = {row.number for row in section.rows if is_labelled_sum(section, row)}
    players = player_columns(section, [row for row in section.rows if row.number not in sum_rows])
    passed.add_columns(section, [section.date_column, section.clock_column, *players])
    games: list[ListedGame] = []
    day: datetime | None = None
    overall, evening = _Sums(), _Sums()
    for row in section.rows:
        if row.number in sum_rows:
            passed.add("list.passed-sums", row.label)
            day = None
            continue
        totals = {at: n for at in players if (n := total_in(section, row, at)) is not None}
        undated = cells.is_ditto(row.cell(section.date_column))
        if not totals:
            passed.add("list.passed-rows", row.label)
            day = date_below(section, row, day)
        elif undated and (overall.match(totals) or evening.match(totals)):
            passed.add("list.passed-sums", row.label)
            day = None
        elif undated and max(totals.values()) > HIGHEST_USUAL_TOTAL:
            raise KqError("list.sum-or-game", row=row.label)
        else:
            played = played_on(section, row, day)
            if games and games[-1].played.date() != played.date():
                evening = _Sums()
            day = datetime.combine(played, time())
            sheets = [ListedSheet(players[at], total) for at, total in totals.items()]
            games.append(ListedGame(played, row.number, sheets, row.worksheet))
            overall.add(totals)
            evening.add(totals)
    return games


def games_by_sheet(
    section: Section, player: int, total: int, passed: PassedOver
) -> list[ListedGame]:
    """The games of a list with a row for each sheet, and its name and total in these columns."""
    numbered = section.column(Heading.GAME)
    passed.add_columns(
        section, [section.date_column, section.clock_column, numbered, player, total]
    )
    games: dict[tuple[object, str], ListedGame] = {}
    seen: set[tuple[int, str]] = set()
    above: datetime | None = None
    number = ""
    for row in section.rows:
        if is_labelled_sum(section, row):
            passed.add("list.passed-sums", row.label)
            above = None
            continue
        name, points = row.cell(player), total_in(section, row, total)
        if not name and points is not None:
            raise KqError("list.no-player", row=row.label)
        played = played_on(section, row, above) if name else date_below(section, row, above)
        if not cells.is_ditto(row.cell(numbered)):
            number = row.cell(numbered)
        elif not (played and above and played.date() == above.date()):
            number = ""
        above = played
        if played is None or points is None:
            passed.add("list.passed-rows", row.label)
            continue
        # Where the games have no numbers, only their times can tell two of one day apart.
        key = played.date() if number else played, name_key(number)
        game = games.setdefault(key, ListedGame(played, row.number, [], row.worksheet))
        if (game.row, name_key(name)) in seen:
            raise KqError("list.player-twice", row=row.label, player=name[:MAX_QUOTED])
        seen.add((game.row, name_key(name)))
        game.sheets.append(ListedSheet(name, points))
    return list(games.values())
