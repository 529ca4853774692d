"""Find the few records that a family talks about. Of two equal records, the earlier one stands."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kq_rules import LineScore
from kq_rules.standings import name_key
from kq_vision.sheets import Game, GameSummary, SheetSummary

SHORTEST_RUN = 2  # Wins in a row. A single win is no run.
Counts = Callable[[str], bool]  # Tells whether a player's results count. A guest's don't.


class Record(NamedTuple):
    """One player's best result of some kind."""

    player: str
    value: int  # Points, or wins in a row.
    game: GameSummary  # The game in which the record was set.
    line: LineScore | None = None  # Only for the best line.


class Records(NamedTuple):
    """All records of some games. A record is None if nobody has set it."""

    best_game: Record | None
    best_line: Record | None
    longest_run: Record | None


def _best(records: Sequence[Record]) -> Record | None:
    return max(records, key=lambda record: record.value, default=None)


def _may_set_record(sheet: SheetSummary, counts: Counts) -> bool:
    return not sheet.unnamed and not sheet.unsure and counts(sheet.player)


def _totals(games: Sequence[GameSummary], counts: Counts) -> list[Record]:
    totals = []
    for game in games:
        for sheet in game.counted:
            if sheet.total is not None and _may_set_record(sheet, counts):
                totals.append(Record(sheet.player, sheet.total, game))
    return totals


def _lines(games: Sequence[Game], counts: Counts) -> list[Record]:
    lines = []
    for game in games:
        for sheet in game.counted:
            if sheet.score and _may_set_record(sheet, counts):
                lines += [
                    Record(sheet.player, line.points, game, line) for line in sheet.score.lines
                ]
    return lines


def _runs(games: Sequence[GameSummary], counts: Counts) -> list[Record]:
    """List a record for every win that makes a run of wins longer.

    Missing a game doesn't end a player's run.
    """
    wins_in_a_row: dict[str, int] = {}
    runs = []
    for game in games:
        if len(game.counted) < 2:
            continue
        for sheet in game.counted:
            key = name_key(sheet.player)
            wins = wins_in_a_row.get(key, 0) + 1 if sheet.id in game.winners else 0
            wins_in_a_row[key] = wins
            if wins >= SHORTEST_RUN and not sheet.unnamed and counts(sheet.player):
                runs.append(Record(sheet.player, wins, game))
    return runs


def records_of(
    games: Sequence[GameSummary], with_digits: Sequence[Game], counts: Counts
) -> Records:
    """Find the records of the players who count. A total that is still unsure sets no record.

    A `GameSummary` has no digits, so the best line is looked for only among the full games in
    `with_digits`.
    """
    return Records(
        best_game=_best(_totals(games, counts)),
        best_line=_best(_lines(with_digits, counts)),
        longest_run=_best(_runs(games, counts)),
    )
