"""Put each sheet into a game: where it is kept, where a person moved it, or where it fits."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kq_rules.standings import name_key
from kq_vision.games.grouping.same_game import Grouping, Members
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.times import game_day
from kq_vision.sheets import OWN


class Assignment(NamedTuple):
    """The sheets of one game, by their index."""

    game: str  # the kept one, or nothing
    members: Members
    prior: float = 0.0  # log odds that they share their throws, before digits are seen
    by_person: bool = False  # who has just said which sheets belong to it


def place_together(entries: Sequence[PlayerSheet], given: Collection[str]) -> list[Assignment]:
    """Put the sheets with a `given` photo into one game, and leave the others where they are."""
    chosen = [entry for entry in entries if any(photo.id in given for photo in entry.photos)]
    kept = Counter(entry.game for entry in chosen if entry.game)
    target = kept.most_common(1)[0][0] if kept else ""
    games: dict[str, list[int]] = {}
    for index, entry in enumerate(entries):
        games.setdefault(target if entry in chosen else entry.game, []).append(index)
    return [Assignment(game, tuple(own), by_person=game == target) for game, own in games.items()]


def _fills_totals(
    entries: Sequence[PlayerSheet], players: Sequence[str], game: UnscoredGame
) -> bool:
    """Whether these sheets are those of a game that was entered with its totals alone.

    The next game of that evening has the same players, so the totals must agree too. Only a single
    photo that was taken before the totals were typed may differ.
    """
    known = {name_key(each.naming.player): each.known_total for each in game.known_totals}
    agreeing = 0
    for entry, player in zip(entries, map(name_key, players), strict=True):
        clock = entry.best.time.clock if entry.best.time else None
        if not game.played or game_day(clock or game.entered) != game_day(game.played):
            return False
        if entry.best.answer("game") or (player and player not in known):
            return False
        total = score_alone(entry.best, game.rules).total
        candidates = [known[player]] if player else list(known.values())
        if total in candidates and (player or len(entries) > 1):
            agreeing += 1
        elif player and len(entries) == 1 and (not clock or clock < game.entered):
            return True
    return agreeing >= len(entries) / 2


def place_sheets(
    entries: Sequence[PlayerSheet],
    players: Sequence[str],
    grouping: Grouping,
    kept: Sequence[UnscoredGame],
) -> list[Assignment]:
    """Follow the grouping, but for the sheets that a person moved.

    Moves are obeyed after grouping, so that moving one sheet never drags its old game along.
    """
    index_of = {photo.id: index for index, entry in enumerate(entries) for photo in entry.photos}
    group_of = {index: members for members in grouping.games for index in members}
    kept_ids = {game.id for game in kept}

    def destination(index: int, passed: tuple[int, ...] = ()) -> object:
        """A kept game's id, or anything else that the sheets of one game have in common."""
        entry, move = entries[index], entries[index].best.answer("game")
        if entry.pinned:
            return entry.game
        if index in passed:  # moved to each other
            return min(passed[passed.index(index) :])
        if move in index_of:
            return destination(index_of[move], (*passed, index))
        if move:
            return index if move == OWN else move
        placed = [entries[other].game for other in group_of[index] if entries[other].pinned]
        return placed[0] if placed else group_of[index]

    games: dict[object, list[int]] = {}
    touched: set[int] = set()  # the moved sheets, and those that they were taken from
    for index, entry in enumerate(entries):
        games.setdefault(destination(index), []).append(index)
        if not entry.pinned and entry.best.answer("game") in (OWN, *index_of):
            touched.update(group_of[index])
    # Of a kept game that falls apart, the largest part has its id.
    ids: dict[object, str] = {key: str(key) for key in games if key in kept_ids}
    for key in sorted(games.keys() - ids, key=lambda key: (-len(games[key]), games[key])):
        own, names = [entries[n] for n in games[key]], [players[n] for n in games[key]]
        typed = [
            game.id for game in kept if not game.photographed and _fills_totals(own, names, game)
        ]
        earlier = [game for game, _ in Counter(entry.game for entry in own).most_common() if game]
        ids[key] = next((game for game in typed + earlier if game not in ids.values()), "")
    return [
        Assignment(
            ids[key],
            tuple(members),
            round(max(grouping.priors[index] for index in members), 1),
            not touched.isdisjoint(members),
        )
        for key, members in games.items()
    ]
