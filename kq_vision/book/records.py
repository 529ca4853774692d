"""The few records that a family talks about. Of equal ones, the earliest stands."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kq_rules import LineScore
from kq_rules.standings import name_key
from kq_vision.sheets import Game, Sheet

SHORTEST_RUN = 2  # of wins


class Record(NamedTuple):
    player: str
    value: int  # points, or wins in a row
    game: Game  # in which it was set
    line: LineScore | None = None


class Records(NamedTuple):
    best_game: Record | None
    best_line: Record | None
    longest_run: Record | None


def _best(records: Sequence[Record]) -> Record | None:
    return max(records, key=lambda record: record.value, default=None)


def _runs(games: Sequence[Game], counts: Callable[[str], bool]) -> list[Record]:
    """List each run of wins as it grows. A game that a player missed doesn't end theirs."""
    wins: dict[str, int] = {}
    runs = []
    for game in games:
        for sheet in game.counted if len(game.counted) > 1 else ():
            key = name_key(sheet.player)
            wins[key] = wins.get(key, 0) + 1 if sheet.id in game.winners else 0
            if wins[key] >= SHORTEST_RUN and not sheet.unnamed and counts(sheet.player):
                runs.append(Record(sheet.player, wins[key], game))
    return runs


def records_of(
    games: Sequence[Game], with_digits: Sequence[Game], counts: Callable[[str], bool]
) -> Records:
    """Find the records of the players who count. A total that is still unsure sets none."""

    def sure(game: Game) -> list[Sheet]:
        return [s for s in game.counted if not s.unnamed and not s.unsure and counts(s.player)]

    totals = [Record(s.player, s.total, g) for g in games for s in sure(g) if s.total is not None]
    lines = [
        Record(sheet.player, line.points, game, line)
        for game in with_digits
        for sheet in sure(game)
        if sheet.score
        for line in sheet.score.lines
    ]
    return Records(_best(totals), _best(lines), _best(_runs(games, counts)))
