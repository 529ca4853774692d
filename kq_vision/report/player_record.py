"""How one player has done: against each of the others, and in the most recent games.

Only decided games with somebody to beat count, as in the standings' wins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kq_rules.standings import name_key
from kq_vision.sheets import GameSummary, SheetSummary

FORM_GAMES = 10  # The recent form covers so many games, which is three or four evenings.


@dataclass
class Rivalry:
    """In how many shared games a player finished ahead of a rival, behind, or level."""

    rival: str
    ahead: int = 0
    behind: int = 0
    level: int = 0


@dataclass(frozen=True)
class Result:
    """A player's sheet in one game, and the rank that it reached."""

    game: GameSummary
    sheet: SheetSummary
    rank: int


def _results(games: Sequence[GameSummary], player: str) -> Iterator[Result]:
    for game in games:
        sheets = game.sheets_of(player) if game.winners else []
        if sheets and (rank := game.rank_of(sheets[0])):
            yield Result(game, sheets[0], rank)


def rivalries(games: Sequence[GameSummary], player: str) -> list[Rivalry]:
    """Compare a player with everyone whom they have played. The most frequent rival comes first."""
    by_rival: dict[str, Rivalry] = {}
    for result in _results(games, player):
        for sheet in result.game.counted:
            rival_rank = result.game.rank_of(sheet)
            if sheet.unnamed or not rival_rank or name_key(sheet.player) == name_key(player):
                continue
            rivalry = by_rival.setdefault(name_key(sheet.player), Rivalry(sheet.player))
            rivalry.ahead += result.rank < rival_rank
            rivalry.behind += result.rank > rival_rank
            rivalry.level += result.rank == rival_rank
    return sorted(
        by_rival.values(),
        key=lambda rivalry: (-(rivalry.ahead + rivalry.behind + rivalry.level), rivalry.rival),
    )


def recent_form(games: Sequence[GameSummary], player: str) -> list[Result]:
    """Return a player's last results, the earliest first. `games` are in the order played."""
    return list(_results(games, player))[-FORM_GAMES:]
