"""Who wins an evening of several games: by wins, and then by points."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from kq_rules.standings import name_key
from kq_vision.sheets import Game
from kq_vision.words import Words

ONE_EVENING = timedelta(hours=12)  # from its first game to its last


@dataclass
class _Record:
    player: str
    unnamed: bool
    wins: int = 0
    points: int = 0
    low: int = 0  # the points, over the likely readings
    high: int = 0


def _records(games: Sequence[Game]) -> list[_Record]:
    records: dict[str, _Record] = {}
    for game in games:
        for sheet in game.counted:
            if sheet.score and sheet.total_range:
                own = records.setdefault(
                    name_key(sheet.player), _Record(sheet.player, sheet.unnamed)
                )
                own.wins += game.rank_of(sheet) == 1
                own.points += sheet.score.total
                own.low += sheet.total_range[0]
                own.high += sheet.total_range[1]
    return sorted(records.values(), key=lambda each: (-each.wins, -each.points))


def overall_winner(games: Sequence[Game], words: Words) -> str:
    """Nothing for a single game, or while a game's best sheet has no player."""
    contests = [game for game in games if len(game.ranking) > 1]
    records = _records(contests)
    if len(contests) < 2 or any(each.unnamed and each.wins for each in records):
        return ""
    first, *rivals = (each for each in records if each.wins == records[0].wins)
    leaders = [first, *(each for each in rivals if each.points == first.points)]
    exact = all(each.low == each.high for each in (first, *rivals))
    by_points = exact or all(each.high < first.low for each in rivals)
    nameless = any(each.unnamed for each in records)  # its points may be a rival's
    sure = all(game.decided for game in contests) and (not rivals or (by_points and not nameless))
    times = [game.played for game in contests if game.played]
    span = "all" if times and max(times) - min(times) > ONE_EVENING else "evening"
    players = f" {words('and')} ".join(each.player for each in leaders)
    said = words(
        f"overall.{span}.{'wins' if sure else 'leads'}", count=len(leaders), players=players
    )
    if rivals and len(leaders) == 1:
        return f"{said} {words('overall.points', own=first.points, other=rivals[0].points)}"
    return said
