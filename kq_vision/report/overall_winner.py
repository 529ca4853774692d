"""Who wins an evening of several games: by wins, and then by points."""

from collections.abc import Sequence
from dataclasses import dataclass

from kq_rules.standings import name_key
from kq_vision.photos.times import game_day
from kq_vision.sheets import Game
from kq_vision.words import Words


@dataclass
class _Tally:
    player: str
    unnamed: bool
    wins: int = 0
    points: int = 0
    low: int = 0  # the points, over the likely readings
    high: int = 0


def _tallies(games: Sequence[Game]) -> list[_Tally]:
    tallies: dict[str, _Tally] = {}
    for game in games:
        for sheet in game.counted:
            if sheet.total is not None and sheet.total_range:
                own = tallies.setdefault(
                    name_key(sheet.player), _Tally(sheet.player, sheet.unnamed)
                )
                own.wins += game.rank_of(sheet) == 1
                own.points += sheet.total
                own.low += sheet.total_range[0]
                own.high += sheet.total_range[1]
    return sorted(tallies.values(), key=lambda each: (-each.wins, -each.points))


def evening_winner(games: Sequence[Game], words: Words) -> str:
    """Say who wins several games; nothing for one, or while a game's best sheet has no player."""
    contests = [game for game in games if len(game.ranking) > 1]
    tallies = _tallies(contests)
    if len(contests) < 2 or any(each.unnamed and each.wins for each in tallies):
        return ""
    first, *rivals = (each for each in tallies if each.wins == tallies[0].wins)
    leaders = [first, *(each for each in rivals if each.points == first.points)]
    exact = all(each.low == each.high for each in (first, *rivals))
    by_points = exact or all(each.high < first.low for each in rivals)
    nameless = any(each.unnamed for each in tallies)  # its points may be a rival's
    sure = all(game.decided for game in contests) and (not rivals or (by_points and not nameless))
    times = [game.played for game in contests if game.played]
    span = "all" if len(set(map(game_day, times))) > 1 else "evening"
    players = f" {words('and')} ".join(each.player for each in leaders)
    verdict = words(
        f"overall.{span}.{'wins' if sure else 'leads'}", count=len(leaders), players=players
    )
    if rivals and len(leaders) == 1:
        return f"{verdict} {words('overall.points', own=first.points, other=rivals[0].points)}"
    return verdict
