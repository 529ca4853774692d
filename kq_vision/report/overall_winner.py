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
    wins: int = 0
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
            tally.wins += sheet.id in game.winners
            tally.points += sheet.total
            tally.lowest_points += sheet.total_range[0]
            tally.highest_points += sheet.total_range[1]
    return sorted(tallies.values(), key=lambda tally: (-tally.wins, -tally.points))


def _tie_break_is_sure(best: Tally, rivals: Sequence[Tally], everyone: Sequence[Tally]) -> bool:
    """Tell whether the points of `best` are sure to decide against `rivals` with as many wins."""
    if any(tally.unnamed for tally in everyone):
        return False  # The points of a sheet without a player may be a rival's.
    all_exact = all(tally.lowest_points == tally.highest_points for tally in (best, *rivals))
    return all_exact or all(rival.highest_points < best.lowest_points for rival in rivals)


def _headline(
    games: Sequence[GameSummary], leaders: Sequence[Tally], is_sure: bool, words: Words
) -> str:
    days = {game_day(game.played) for game in games if game.played}
    span = "all" if len(days) > 1 else "evening"
    verb = "wins" if is_sure else "leads"
    players = words.join(leader.player for leader in leaders)
    return words(f"overall.{span}.{verb}", count=len(leaders), players=players)


def _points_text(tally: Tally, words: Words) -> str:
    if tally.lowest_points == tally.highest_points:
        return f"{tally.player} {tally.points}"
    return words("overall.about", player=tally.player, points=tally.points)


def verdict_sentences(games: Sequence[GameSummary], words: Words) -> list[str]:
    """Say who wins the games together, or who leads while anything that matters is in doubt.

    As in the standings, an undecided game is nobody's win. A second sentence mentions such games,
    or else explains a tie-break. The list is empty if there are fewer than two games with someone
    to beat, if none of them is decided, or if a winning sheet has no player yet.
    """
    contests = [game for game in games if len(game.ranking) > 1]
    tallies = tallies_of(contests)
    winners = [tally for tally in tallies if tally.wins]
    if len(contests) < 2 or not winners or any(winner.unnamed for winner in winners):
        return []
    best, *rivals = (winner for winner in winners if winner.wins == winners[0].wins)
    if undecided_count := sum(not game.decided for game in contests):
        headline = _headline(contests, [best, *rivals], False, words)
        return [headline, words("left-out.undecided", count=undecided_count)]

    leaders = [best, *(rival for rival in rivals if rival.points == best.points)]
    is_sure = not rivals or _tie_break_is_sure(best, rivals, tallies)
    headline = _headline(contests, leaders, is_sure, words)
    if rivals and len(leaders) == 1:
        points = ", ".join(_points_text(tally, words) for tally in (best, *rivals))
        return [headline, words("overall.points", points=points)]
    return [headline]


def evening_winner(games: Sequence[GameSummary], words: Words) -> str:
    """Return the `verdict_sentences` as one text."""
    return " ".join(verdict_sentences(games, words))
