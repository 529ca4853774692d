"""Assign each sheet to its kept game, to the game that a person chose, or to the game it fits."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from kq_rules.standings import name_key
from kq_vision.games.grouping.same_game import Grouping, Members
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.times import game_day
from kq_vision.sheets import OWN


class Assignment(NamedTuple):
    """The sheets that go to one game."""

    game: str  # the id of a kept game; empty for a new game
    members: Members  # the sheets' indexes
    prior: float = 0.0  # the log odds that they share their throws, before their digits are seen
    # True if a person has just said which sheets the game has. That pins the sheets.
    by_person: bool = False


def assign_to_one_game(sheets: Sequence[PlayerSheet], scanned: Collection[str]) -> list[Assignment]:
    """Put all sheets that have a `scanned` photo into one game, and leave the others alone.

    That game is the kept game which holds most of those sheets, or else a new game.
    """
    chosen = [sheet for sheet in sheets if not sheet.photo_ids.isdisjoint(scanned)]
    kept_games = Counter(sheet.game for sheet in chosen if sheet.game)
    target = kept_games.most_common(1)[0][0] if kept_games else ""
    members_of: dict[str, list[int]] = {}
    for index, sheet in enumerate(sheets):
        members_of.setdefault(target if sheet in chosen else sheet.game, []).append(index)
    return [
        Assignment(game, tuple(members), by_person=game == target)
        for game, members in members_of.items()
    ]


def assign_sheets(
    sheets: Sequence[PlayerSheet],
    loose: Collection[str],
    players: Sequence[str],
    grouping: Grouping,
    kept: Sequence[UnscoredGame],
) -> list[Assignment]:
    """Assign the sheets as the `grouping` says, except for those that a person moved.

    Moves are obeyed after grouping, so that moving one sheet never drags its old game along.
    `loose` are the ids of the sheets that may move. `players` has each sheet's player, or an empty
    string if that isn't known yet.
    """
    index_of = {photo_id: index for index, s in enumerate(sheets) for photo_id in s.photo_ids}
    group_of = {index: members for members in grouping.games for index in members}

    def destination(index: int, visited: tuple[int, ...] = ()) -> Hashable:
        """Return a key that all sheets of one game share. For a kept game, that is its id.

        A move names another sheet, which may have been moved too. `visited` is the chain so far.
        """
        sheet = sheets[index]
        if sheet.id not in loose:
            return sheet.game
        if index in visited:  # these sheets were moved to each other, in a circle
            return min(visited[visited.index(index) :])
        move = sheet.best.answer("game")
        if move in index_of:
            return destination(index_of[move], (*visited, index))
        if move:
            return index if move == OWN else move
        fixed = [sheets[other] for other in group_of[index] if sheets[other].id not in loose]
        return fixed[0].game if fixed else group_of[index]

    members_of: dict[Hashable, list[int]] = {}
    # The sheets that a person moved, and the other sheets of the groups that they left.
    judged: set[int] = set()
    for index, sheet in enumerate(sheets):
        members_of.setdefault(destination(index), []).append(index)
        move = sheet.best.answer("game")
        if sheet.id in loose and (move == OWN or move in index_of):
            judged.update(group_of[index])

    game_ids = _kept_game_ids(members_of, sheets, players, kept)
    return [
        Assignment(
            game=game_ids[key],
            members=tuple(members),
            prior=round(max(grouping.priors[index] for index in members), 1),
            by_person=not judged.isdisjoint(members),
        )
        for key, members in members_of.items()
    ]


def _kept_game_ids(
    members_of: Mapping[Hashable, list[int]],
    sheets: Sequence[PlayerSheet],
    players: Sequence[str],
    kept: Sequence[UnscoredGame],
) -> dict[Hashable, str]:
    """Find the kept game that each set of sheets continues. The id is empty for a new game.

    If a kept game falls apart, its largest part keeps the id.
    """
    game_ids: dict[Hashable, str] = {game.id: game.id for game in kept if game.id in members_of}
    unassigned = members_of.keys() - game_ids
    for key in sorted(unassigned, key=lambda key: (-len(members_of[key]), members_of[key])):
        members = [sheets[index] for index in members_of[key]]
        names = [players[index] for index in members_of[key]]
        choices = [g.id for g in kept if not g.photographed and _match_totals(members, names, g)]
        origins = Counter(sheet.game for sheet in members if sheet.game)
        choices += [game for game, _ in origins.most_common()]
        game_ids[key] = next((game for game in choices if game not in game_ids.values()), "")
    return game_ids


def _match_totals(
    sheets: Sequence[PlayerSheet], players: Sequence[str], game: UnscoredGame
) -> bool:
    """Tell whether these are the sheets of a game that was entered with its totals alone.

    The next game of that evening has the same players, so at least half of the totals must agree
    too. The exception is a lone sheet with a player's name. Its total may differ, unless it is
    known to have been photographed after the totals were typed.
    """
    total_of = {name_key(known.naming.player): known.known_total for known in game.known_totals}
    agreeing = 0
    for sheet, player in zip(sheets, map(name_key, players), strict=True):
        clock = sheet.best.time.clock if sheet.best.time else None
        if not game.played or game_day(clock or game.entered) != game_day(game.played):
            return False
        if sheet.best.answer("game") or (player and player not in total_of):
            return False
        total = score_alone(sheet.best, game.rules).total
        possible_totals = [total_of[player]] if player else list(total_of.values())
        if total in possible_totals and (player or len(sheets) > 1):
            agreeing += 1
        elif player and len(sheets) == 1 and (not clock or clock < game.entered):
            return True
    return agreeing >= len(sheets) / 2
