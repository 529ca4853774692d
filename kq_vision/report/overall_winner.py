"""Who wins several games together, such as an evening's: most wins, and then most points."""

from collections.abc import Sequence
from dataclasses import dataclass

from kq_rules.standings import name_key
from kq_vision.photos.times import game_day
from kq_vision.sheets import GameSummary
from kq_vision.words import Words


@dataclass
class Tally:
    """One player's results, added up over the games."""

    player: str
    unnamed: bool  # `player` is only the name of a file
    wins: int = 0  # including undecided games in which the player leads
    points: int = 0
    lowest_points: int = 0  # what `points` could be, depending on the uncertain cells
    highest_points: int = 0


def tallies_of(games: Sequence[GameSummary]) -> list[Tally]:
    """Add up each player's results in the games. The best player comes first."""
    tallies: dict[str, Tally] = {}
    for game in games:
        for sheet in game.counted:
            if sheet.total is None or not sheet.total_range:
                continue
            tally = tallies.setdefault(name_key(sheet.player), Tally(sheet.player, sheet.unnamed))
            tally.wins += game.rank_of(sheet) == 1
            tally.points += sheet.total
            tally.lowest_points += sheet.total_range[0]
            tally.highest_points += sheet.total_range[1]
    return sorted(tallies.values(), key=lambda tally: (-tally.wins, -tally.points))


def _tie_break_is_sure(best: Tally, rivals: Sequence[Tally], everyone: Sequence[Tally]) -> bool:
    """Tell whether the points settle it between the `best` and the `rivals` with as many wins."""
    if any(tally.unnamed for tally in everyone):
        return False  # The points of a sheet without a player may be a rival's.
    all_exact = all(tally.lowest_points == tally.highest_points for tally in (best, *rivals))
    return all_exact or all(rival.highest_points < best.lowest_points for rival in rivals)


def verdict_sentences(games: Sequence[GameSummary], words: Words) -> list[str]:
    """Say who wins the games together, or who leads while anything that matters is in doubt.

    A second sentence explains the tie-break, if there was one. The list is empty if there are fewer
    than two games with someone to beat, or if the best sheet of a game has no player yet.
    """
    contests = [game for game in games if len(game.ranking) > 1]
    tallies = tallies_of(contests)
    if len(contests) < 2 or any(tally.unnamed and tally.wins for tally in tallies):
        return []
    best, *rivals = (tally for tally in tallies if tally.wins == tallies[0].wins)
    leaders = [best, *(rival for rival in rivals if rival.points == best.points)]
    is_sure = all(game.decided for game in contests)
    if rivals and not _tie_break_is_sure(best, rivals, tallies):
        is_sure = False

    days = {game_day(game.played) for game in contests if game.played}
    span = "all" if len(days) > 1 else "evening"
    verb = "wins" if is_sure else "leads"
    players = words.join(leader.player for leader in leaders)
    verdict = words(f"overall.{span}.{verb}", count=len(leaders), players=players)
    if rivals and len(leaders) == 1:
        points = ", ".join(f"{tally.player} {tally.points}" for tally in (best, *rivals))
        return [verdict, words("overall.points", points=points)]
    return [verdict]


def evening_winner(games: Sequence[GameSummary], words: Words) -> str:
    """Return the `verdict_sentences` as one text."""
    return " ".join(verdict_sentences(games, words))
