"""Let the sheets of one game correct each other, as far as they share their throws.

In this file, `prior` is the log odds that they do, before their digits are compared.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from kq_vision.arrays import Chances, Integers
from kq_vision.games.scoring.single_sheet import cells_in, names_of, open_cells
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.throws import (
    MAX_DIFFERENT_DIGITS,
    Fillings,
    count_digits,
    cross_check,
    different_digits,
    sharing_log_odds,
)
from kq_vision.games.unscored_game import MAX_PLAYERS
from kq_vision.sheets import MAX_SLIPS, Disagreement, Game
from kq_vision.weigh.clues import weigh
from kq_vision.weigh.odd_forms import SHARED_THROWS

MAX_SUSPECTS = 3  # cells that are asked about before a player is said to have miswritten
SUSPECT_SHARE = 0.1  # a suspect needs this share of the likeliest suspect's chance


def with_positions_confirmed(photos: Sequence[SheetPhoto], prior: float) -> list[SheetPhoto]:
    """Try to confirm each doubtful field position by the throws on the other sheets.

    Only complete sheets whose own position is sure are used as evidence.
    """
    witnesses = [photo for photo in photos if photo.complete and not photo.contested.any()]

    def confirmed(photo: SheetPhoto) -> SheetPhoto:
        if not photo.sighting.candidates or not witnesses:
            return photo
        others = [witness.rough_fillings for witness in witnesses]
        log_odds = []
        for candidate in photo.sighting.candidates:
            fillings = Fillings(weigh(candidate.reading, {}), rough=True)
            # The sheet may have throws of its own, so the digits never speak against a candidate.
            log_odds.append(float(np.logaddexp(sharing_log_odds([fillings], others) + prior, 0)))
        return photo.with_position_confirmed({}, log_odds)

    return [confirmed(photo) for photo in photos]


def beside_the_others(photos: Sequence[SheetPhoto]) -> tuple[SheetPhoto, ...]:
    """Give each sheet the digit counts of the others, which confirm or refute its odd forms."""
    counts = {photo.id: count_digits(photo.guesses) for photo in photos if photo.complete}
    informed = []
    for photo in photos:
        beside = replace(photo, others=tuple(counts[key] for key in counts if key != photo.id))
        # Without odd forms the counts change nothing, so keep the original photo with its cached
        # chances.
        informed.append(beside if photo.forms or beside.forms else photo)
    return tuple(informed)


def weigh_together(
    photos: Sequence[SheetPhoto], chances: Mapping[str, Chances], prior: float
) -> tuple[dict[str, Chances], list[Disagreement]]:
    """Weigh the sheets that share their throws together.

    `chances` [36, 11] are each sheet's own, by its id. Returns new chances for just the sheets
    that share their throws, and the ways in which any sheet differs from those throws.
    """
    complete = [photo for photo in photos if photo.complete]
    sharing_sets = sorted(_sets_sharing_throws(complete, prior), key=len)
    if not sharing_sets:
        return {}, []
    checked: dict[str, Chances] = {}
    throws: dict[str, Integers] = {}
    for sharers in sharing_sets:
        check = cross_check([chances[photo.id] for photo in sharers], prior)
        for photo, new_chances in zip(sharers, check.chances, strict=True):
            checked[photo.id] = new_chances
            throws[photo.id] = check.throws

    # A sheet that shares nobody's throws is compared with the throws of the largest set.
    commonest_throws = throws[sharing_sets[-1][0].id]
    disagreements = []
    for photo in complete:
        weighed = checked.get(photo.id, chances[photo.id])
        if disagreement := _disagreement(photo, weighed, throws.get(photo.id, commonest_throws)):
            disagreements.append(disagreement)
    return checked, disagreements


def digits_borne_out(game: Game, sheet_id: str) -> list[int]:
    """List the digits that a sheet holds just as often as another sheet with the same throws.

    If a player's 5s are taken for 3s, neither digit is among them.
    """
    counts = {s.id: count_digits(np.array(s.digits).ravel()) for s in game.counted if s.score}
    ours = counts.pop(sheet_id, None)
    if ours is None or not game.cross_checked:
        return []
    witnesses = [other for other in counts.values() if np.abs(other - ours).sum() <= SHARED_THROWS]
    return [digit for digit in range(10) if any(other[digit] == ours[digit] for other in witnesses)]


def _sets_sharing_throws(photos: Sequence[SheetPhoto], prior: float) -> list[list[SheetPhoto]]:
    """Find the sets of two or more sheets whose digits show that they share their throws."""
    chances = [photo.chances for photo in photos]
    different = different_digits(chances, chances)
    set_of = [[photo] for photo in photos]
    for first, second in sorted(combinations(range(len(photos)), 2), key=different.item):
        some = set_of[first]
        others = set_of[second]
        too_different = different[first, second] >= MAX_DIFFERENT_DIGITS
        if some is others or too_different or len(some + others) > MAX_PLAYERS:
            continue
        log_odds = sharing_log_odds(
            [p.rough_fillings for p in some], [p.rough_fillings for p in others]
        )
        if log_odds + prior > 0:
            some += others
            set_of = [some if members is others else members for members in set_of]
    return list({id(members): members for members in set_of if len(members) > 1}.values())


def _disagreement(photo: SheetPhoto, chances: Chances, throws: Integers) -> Disagreement | None:
    """Find how a sheet differs from the game's `throws` [10], and which cells may be to blame."""
    guesses = chances.argmax(axis=1)
    surplus = count_digits(guesses) - throws
    extra = np.repeat(np.arange(10), surplus.clip(0)).tolist()
    missing = np.repeat(np.arange(10), (-surplus).clip(0)).tolist()
    suspects = cells_in(np.isin(guesses, extra))
    asked_anyway = suspects & open_cells(photo, photo.chances) & open_cells(photo, chances)
    if len(missing) <= len(asked_anyway):  # those cells can explain the difference
        return None
    if len(missing) > MAX_SLIPS:
        return Disagreement(photo.id, extra, missing, [])
    # The suspects are ranked without the answers. Otherwise each answer would bring up a new
    # suspect.
    odds = {cell: photo.seen[cell, missing].max() for cell in suspects - asked_anyway}
    likeliest = sorted(odds, key=lambda cell: (-odds[cell], cell))[:MAX_SUSPECTS]
    to_ask = {cell for cell in likeliest if odds[cell] >= SUSPECT_SHARE * odds[likeliest[0]]}
    return Disagreement(photo.id, extra, missing, names_of(to_ask - set(photo.answered_cells)))
