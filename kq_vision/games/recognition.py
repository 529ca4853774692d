"""Which known player wrote which sheet."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from kq_rules.standings import name_key
from kq_vision.games.evidence import Evidence
from kq_vision.games.retakes import Retakes
from kq_vision.weigh.hands import Hand, Lesson, hand_of

KNOWN_TO_GUEST = 4.0  # odds that a sheet is some known player's, before its hand is seen
STATED, SUGGESTED = 0.98, 0.05  # chances from which a player is named, or offered
TRUSTED_HAND = 3.0  # log odds from which a hand is evidence for cells; 0 on a sheet with its name
# Log odds. A sheet that fits the other players better than this on average is only written in the
# forms that they all use, and its likeness to any of them is worth that much less.
UNLIKE_THE_OTHERS = -3.0
FAINTEST_ODDS, MAX_SEATINGS = 1e-3, 300  # what the search for who wrote which sheet keeps

Odds = Mapping[str, float]  # by player, against a guest


@lru_cache(maxsize=512)
def _helped(evidence: Evidence, hand: Hand) -> Evidence:
    return replace(evidence, hand=hand)


def recognise(
    sheet: Retakes, name: str, lessons: Sequence[Lesson]
) -> tuple[Retakes, dict[str, float]]:
    """The sheet with the hand that it is in, if any, and the odds of each player.

    `name` is whose it is said to be. A sheet is never held against itself.
    """
    own, players = {photo.id for photo in sheet.all}, dict[str, list[Lesson]]()
    for lesson in lessons if sheet.best.sighting.reading.shapes.any() else ():
        if lesson.sheet not in own:
            players.setdefault(name_key(lesson.player), []).append(lesson)
    hands = {key: hand_of(tuple(each)) for key, each in players.items()}
    fits = {key: sheet.best.portrait.same_hand(hand.portrait) for key, hand in hands.items()}
    others = sorted(fits.values())[:-1]
    common = max(sum(others) / len(others) - UNLIKE_THE_OTHERS, 0) if others else 0
    fits = {key: fit - common for key, fit in fits.items()}
    margins = {key: fit - TRUSTED_HAND * (key != name_key(name)) for key, fit in fits.items()}
    if margins and margins[best := max(margins, key=margins.__getitem__)] > 0:
        sheet = replace(sheet, best=_helped(sheet.best, hands[best]))
    prior = KNOWN_TO_GUEST / max(len(hands), KNOWN_TO_GUEST)
    return sheet, {players[key][0].player: prior * math.exp(fit) for key, fit in fits.items()}


def chances_alone(odds: Odds) -> dict[str, float]:
    return {player: each / (1 + sum(odds.values())) for player, each in odds.items()}


def chances_in_game(sheets: Sequence[Odds], taken: Collection[str]) -> list[dict[str, float]]:
    """For a game's unnamed sheets, likeliest first. No player has two, and those `taken` none."""
    seatings: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]  # "" is a guest
    for odds in sheets:
        free = {p: o for p, o in odds.items() if o > FAINTEST_ODDS and name_key(p) not in taken}
        longer = [
            (weight * each, (*seating, player))
            for weight, seating in seatings
            for player, each in {"": 1.0, **free}.items()
            if not player or player not in seating
        ]
        seatings = sorted(longer, reverse=True)[:MAX_SEATINGS]
    total, found = (
        sum(weight for weight, _ in seatings),
        [defaultdict[str, float](float) for _ in sheets],
    )
    for weight, seating in seatings:
        for chances, player in zip(found, seating, strict=True):
            chances[player] += weight / total
    return [{p: each[p] for p in sorted(each, key=lambda p: -each[p]) if p} for each in found]
