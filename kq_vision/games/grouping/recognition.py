"""Tell by its handwriting which known player wrote a sheet."""

import math
from collections.abc import Collection, Mapping, Sequence

from kq_rules.standings import name_key
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.weigh.handwriting import Handwriting, Lesson, Portrait, handwriting_of

# What each lesson adds to a player's odds against a new guest, before the writing is seen. A
# regular player has six lessons, and so odds of 12. That fits a regular who comes to four evenings
# in five (odds of 4), against a new guest who comes with odds of 1 in 3.
ODDS_PER_LESSON = 2.0
STATED = 0.98  # the chance from which a sheet is given a player's name
SUGGESTED = 0.05  # the chance from which a player is offered as a choice
# The log odds from which a handwriting helps to read a sheet that doesn't bear its player's name.
TRUSTED_HANDWRITING = 3.0
# How well, in log odds, a sheet usually fits the players who didn't write it. If a sheet fits them
# better than this, its forms are common in the family. The excess is then taken off every player's
# fit.
USUAL_FIT_OF_OTHERS = -3.0
# The search for who wrote which sheet leaves out fainter odds, and keeps only so many seatings.
FAINTEST_ODDS = 1e-3
MAX_SEATINGS = 300

# For each known player, the odds that they wrote a sheet, against a new guest having written it.
Odds = Mapping[str, float]


def lessons_by_player(
    lessons: Sequence[Lesson], without: Collection[str]
) -> dict[str, list[Lesson]]:
    """Group lessons by their player's `name_key`. `without` are ids of photos to leave out."""
    lessons_of: dict[str, list[Lesson]] = {}
    for lesson in lessons:
        if lesson.sheet not in without:
            lessons_of.setdefault(name_key(lesson.player), []).append(lesson)
    return lessons_of


def recognise(
    sheet: PlayerSheet, name: str, lessons: Sequence[Lesson], alike: Sequence[PlayerSheet] = ()
) -> tuple[Handwriting | None, Odds]:
    """Find the known handwriting that a sheet is in, if any, and the odds of each player.

    `name` is the player whose sheet it is said to be, or empty. The `alike` sheets count as more
    writing from the same person. A sheet is never compared with the lesson that was made from it.
    """
    lessons_of = lessons_by_player(lessons, without=sheet.photo_ids)
    if not lessons_of or not _has_shapes(sheet):
        return None, {}

    handwritings = {key: handwriting_of(tuple(samples)) for key, samples in lessons_of.items()}
    writing = Portrait.pooled([written.best.portrait for written in (sheet, *alike)])
    fits = {key: writing.same_writer(known.portrait) for key, known in handwritings.items()}
    fits_of_others = sorted(fits.values())[:-1]
    if fits_of_others:
        commonness = max(sum(fits_of_others) / len(fits_of_others) - USUAL_FIT_OF_OTHERS, 0)
        fits = {key: fit - commonness for key, fit in fits.items()}

    odds = {
        samples[0].player: ODDS_PER_LESSON * len(samples) * math.exp(fits[key])
        for key, samples in lessons_of.items()
    }
    margins = {
        key: fit if key == name_key(name) else fit - TRUSTED_HANDWRITING
        for key, fit in fits.items()
    }
    best = max(margins, key=margins.__getitem__)
    return handwritings[best] if margins[best] > 0 else None, odds


def alike_sheets(
    sheet: PlayerSheet,
    game: Sequence[PlayerSheet],
    other_games: Sequence[Sequence[PlayerSheet]],
    lessons: Sequence[Lesson],
) -> list[PlayerSheet]:
    """Find the sheet of each other game that is probably by the same writer as this `sheet`.

    The two must be each other's best match, among the sheets of their games. A sheet that gave a
    lesson is left out, because it is already part of a known handwriting.
    """
    taught = {lesson.sheet for lesson in lessons}
    alike = []
    for other_game in other_games:
        match = _best_match(sheet, other_game)
        if match and match.photo_ids.isdisjoint(taught) and _best_match(match, game) is sheet:
            alike.append(match)
    return alike


def chances_alone(odds: Odds) -> dict[str, float]:
    """Give each player's chance of having written a sheet, ignoring the game's other sheets."""
    total = 1 + sum(odds.values())  # the 1 is a guest
    return {player: player_odds / total for player, player_odds in odds.items()}


def chances_in_game(sheets: Sequence[Odds], taken: Collection[str]) -> list[dict[str, float]]:
    """Give each player's chance for each of a game's nameless sheets, the likeliest player first.

    No player has two sheets. `taken` are the `name_key`s of the players who have one already.
    """
    # A seating names a player for each sheet so far, or "" for a guest. Each has a weight.
    seatings: list[tuple[float, tuple[str, ...]]] = [(1.0, ())]
    for odds in sheets:
        longer = []
        for weight, seating in seatings:
            longer.append((weight, (*seating, "")))
            seated = {*taken, *map(name_key, seating)}
            for player, player_odds in odds.items():
                if player_odds > FAINTEST_ODDS and name_key(player) not in seated:
                    longer.append((weight * player_odds, (*seating, player)))
        seatings = sorted(longer, reverse=True)[:MAX_SEATINGS]

    total = sum(weight for weight, _ in seatings)
    by_sheet: list[dict[str, float]] = [{} for _ in sheets]
    for weight, seating in seatings:
        for chances, player in zip(by_sheet, seating, strict=True):
            if player:
                chances[player] = chances.get(player, 0) + weight / total
    return [dict(sorted(chances.items(), key=lambda item: -item[1])) for chances in by_sheet]


def _has_shapes(sheet: PlayerSheet) -> bool:
    """Tell whether a sheet has any writing to compare. Typed digits have none."""
    return bool(sheet.best.sighting.reading.shapes.any())


def _best_match(sheet: PlayerSheet, others: Sequence[PlayerSheet]) -> PlayerSheet | None:
    """Pick the sheet most like this one, if the same writer is more likely than not."""
    portrait = sheet.best.portrait
    fits = {
        other: portrait.same_writer(other.best.portrait) for other in filter(_has_shapes, others)
    }
    return max((other for other in fits if fits[other] > 0), key=fits.__getitem__, default=None)
