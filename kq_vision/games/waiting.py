"""Whether a game whose sheets come in one by one still waits for some."""

from collections.abc import Sequence
from dataclasses import replace

from kq_rules.standings import name_key
from kq_vision.games.circumstances import SAME_EVENING
from kq_vision.games.lineup import UnscoredGame
from kq_vision.sheets import Doubt

WAITING = Doubt("waiting")


def _players(game: UnscoredGame) -> list[str]:
    """The players of its sheets, with an empty name for each sheet that has none."""
    names = [entry.naming.player for entry in game.entries] + [each.player for each in game.totals]
    return [name_key(name) for name in names]


def _has_all_of(game: UnscoredGame, other: UnscoredGame) -> bool:
    """Whether everybody who played the other game has a sheet in this one."""
    if not (game.played and other.played and abs(game.played - other.played) < SAME_EVENING):
        return False
    here = _players(game)
    absent = set(_players(other)) - {"", *here}
    return game.size >= other.size > 1 and len(absent) <= here.count("")


def _waits(game: UnscoredGame, before: UnscoredGame | None, after: UnscoredGame | None) -> bool:
    if before and (before.closed or WAITING not in before.doubts) and _has_all_of(game, before):
        return False
    # Two games of the same players vouch for each other, so nobody has to say so.
    neighbours = [other for other in (before, after) if other]
    return not any(_has_all_of(game, other) and _has_all_of(other, game) for other in neighbours)


def mark_waiting(games: Sequence[UnscoredGame]) -> list[UnscoredGame]:
    """Give or take the doubt "waiting", on the page's recent games. They come in their order."""
    marked: list[UnscoredGame] = []
    for game, after in zip(games, [*games[1:], None], strict=False):
        if game.on_page and game.recent:
            others = tuple(doubt for doubt in game.doubts if doubt != WAITING)
            waits = _waits(game, marked[-1] if marked else None, after)
            if waits != (WAITING in game.doubts):
                game = replace(game, doubts=(WAITING, *others) if waits else others)
        marked.append(game)
    return marked
