"""Which known player wrote which sheet."""

import math
from collections.abc import Collection, Mapping, Sequence

from kq_rules.standings import name_key
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.weigh.handwriting import Handwriting, Lesson, Portrait, handwriting_of

# Odds for a player against a new guest, before the hand is seen. A regular has six lessons, and
# then it is as if they came to four evenings in five, and a new guest to one in three.
ODDS_PER_LESSON = 2.0
STATED, SUGGESTED = 0.98, 0.05  # chances from which a player is named, or offered
TRUSTED_HAND = 3.0  # log odds from which a hand is evidence for cells; 0 on a sheet with its name
# Log odds. A sheet that fits the other players better than this on average is only written in the
# forms that they all use, and its likeness to any of them is worth that much less.
UNLIKE_THE_OTHERS = -3.0
FAINTEST_ODDS, MAX_SEATINGS = 1e-3, 300  # what the search for who wrote which sheet keeps

Odds = Mapping[str, float]  # by player, against a guest


def _has_shapes(entry: PlayerSheet) -> bool:
    return bool(entry.best.sighting.reading.shapes.any())


def recognise(
    entry: PlayerSheet, name: str, lessons: Sequence[Lesson], alike: Sequence[PlayerSheet] = ()
) -> tuple[Handwriting | None, Odds]:
    """Find the known hand that a sheet is in, if any, and the odds of each player.

    `name` is whose it is said to be, and the `alike` sheets count as more of its writing.
    A sheet is never held against its own lesson.
    """
    if not _has_shapes(entry):
        return None, {}
    own, players = {photo.id for photo in entry.photos}, dict[str, list[Lesson]]()
    for lesson in lessons:
        if lesson.sheet not in own:
            players.setdefault(name_key(lesson.player), []).append(lesson)
    if not players:
        return None, {}
    hands = {key: handwriting_of(tuple(each)) for key, each in players.items()}
    writing = Portrait.pooled([each.best.portrait for each in (entry, *alike)])
    fits = {key: writing.same_writer(hand.portrait) for key, hand in hands.items()}
    others = sorted(fits.values())[:-1]
    common = max(sum(others) / len(others) - UNLIKE_THE_OTHERS, 0) if others else 0
    fits = {key: fit - common for key, fit in fits.items()}
    margins = {
        key: fit if key == name_key(name) else fit - TRUSTED_HAND for key, fit in fits.items()
    }
    best = max(margins, key=margins.__getitem__)
    odds = {
        each[0].player: ODDS_PER_LESSON * len(each) * math.exp(fits[key])
        for key, each in players.items()
    }
    return hands[best] if margins[best] > 0 else None, odds


def _best_match(entry: PlayerSheet, sheets: Sequence[PlayerSheet]) -> PlayerSheet | None:
    """Pick the sheet that is most like this one, if it is more likely the same hand than not."""
    fits = {e: entry.best.portrait.same_writer(e.best.portrait) for e in sheets if _has_shapes(e)}
    return max((each for each in fits if fits[each] > 0), key=fits.__getitem__, default=None)


def alike_sheets(
    entry: PlayerSheet,
    game: Sequence[PlayerSheet],
    others: Sequence[Sequence[PlayerSheet]],
    lessons: Sequence[Lesson],
) -> list[PlayerSheet]:
    """Find the sheets in `others` that are probably by the same writer as this one of the `game`.

    Each must be the other's best match. A lesson is left out, as it is part of a known hand.
    """
    taught, found = {lesson.sheet for lesson in lessons}, []
    for sheets in others:
        best = _best_match(entry, sheets)
        if best is None or any(photo.id in taught for photo in best.photos):
            continue
        if _best_match(best, game) is entry:
            found.append(best)
    return found


def chances_alone(odds: Odds) -> dict[str, float]:
    """Each player's chance of having written a sheet, whoever else has one in its game."""
    return {player: each / (1 + sum(odds.values())) for player, each in odds.items()}


def chances_in_game(sheets: Sequence[Odds], taken: Collection[str]) -> list[dict[str, float]]:
    """Each player's chance for each of a game's unnamed sheets, the likeliest first.

    No player has two sheets, and those who are `taken` have none of these.
    """
    seatings: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]  # "" is a guest
    for odds in sheets:
        free = {p: o for p, o in odds.items() if o > FAINTEST_ODDS and name_key(p) not in taken}
        longer = [
            (weight * each, (*seating, player))
            for weight, seating in seatings
            for player, each in {"": 1.0, **free}.items()
            if not player or name_key(player) not in map(name_key, seating)
        ]
        seatings = sorted(longer, reverse=True)[:MAX_SEATINGS]
    total = sum(weight for weight, _ in seatings)
    found: list[dict[str, float]] = [{} for _ in sheets]
    for weight, seating in seatings:
        for chances, player in zip(found, seating, strict=True):
            if player:
                chances[player] = chances.get(player, 0) + weight / total
    return [dict(sorted(each.items(), key=lambda item: -item[1])) for each in found]
