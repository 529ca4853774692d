"""Which known player wrote which sheet."""

import math
from collections.abc import Collection, Mapping, Sequence

from kq_rules.standings import name_key
from kq_vision.games.lineup import Entry
from kq_vision.weigh.hands import Hand, Lesson, hand_of

KNOWN_TO_GUEST = 4.0  # odds that a sheet is some known player's, before its hand is seen
STATED, SUGGESTED = 0.98, 0.05  # chances from which a player is named, or offered
TRUSTED_HAND = 3.0  # log odds from which a hand is evidence for cells; 0 on a sheet with its name
# Log odds. A sheet that fits the other players better than this on average is only written in the
# forms that they all use, and its likeness to any of them is worth that much less.
UNLIKE_THE_OTHERS = -3.0
FAINTEST_ODDS, MAX_SEATINGS = 1e-3, 300  # what the search for who wrote which sheet keeps

Odds = Mapping[str, float]  # by player, against a guest


def recognise(entry: Entry, name: str, lessons: Sequence[Lesson]) -> tuple[Hand | None, Odds]:
    """Find the known hand that a sheet is in, if any, and the odds of each player.

    `name` is whose it is said to be. A sheet is never held against its own lesson.
    """
    if not entry.best.sighting.reading.shapes.any():
        return None, {}
    own, players = {photo.id for photo in entry.photos}, dict[str, list[Lesson]]()
    for lesson in lessons:
        if lesson.sheet not in own:
            players.setdefault(name_key(lesson.player), []).append(lesson)
    if not players:
        return None, {}
    hands = {key: hand_of(tuple(each)) for key, each in players.items()}
    fits = {key: entry.best.portrait.same_hand(hand.portrait) for key, hand in hands.items()}
    others = sorted(fits.values())[:-1]
    common = max(sum(others) / len(others) - UNLIKE_THE_OTHERS, 0) if others else 0
    fits = {key: fit - common for key, fit in fits.items()}
    margins = {
        key: fit if key == name_key(name) else fit - TRUSTED_HAND for key, fit in fits.items()
    }
    best = max(margins, key=margins.__getitem__)
    prior = KNOWN_TO_GUEST / max(len(hands), KNOWN_TO_GUEST)
    odds = {players[key][0].player: prior * math.exp(fit) for key, fit in fits.items()}
    return hands[best] if margins[best] > 0 else None, odds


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
