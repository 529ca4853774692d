"""Find the photos that show one and the same sheet."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from kq_rules.sheet import CELLS
from kq_vision.arrays import Chances, Floats, Integers
from kq_vision.digits.reader import EMPTY
from kq_vision.games.merging import Photos, same_digits
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import TYPED, SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.sheets import OWN

log = logging.getLogger(__name__)

# Two photos are compared closely only if so many cells are equal, and this share of the written
# ones. The sheets of two players agree in an eighth of their cells.
FEWEST_EQUAL_CELLS = 5
LEAST_EQUAL_SHARE = 0.4
# The mean cosine between the cells' shapes from which the ink is the same. A second photo of a
# sheet gives over 0.75, and the same digits from another writer give under 0.6.
SAME_INK = 0.65
# A photo is good if fewer cells than this are empty or expected to be misread. Only good photos
# have their ink compared, because blur changes it too much.
GOOD_PHOTO = 1.0


def make_sheets(
    photos: Sequence[SheetPhoto], kept: Sequence[UnscoredGame], rematch: Collection[str], fuse: bool
) -> tuple[list[PlayerSheet], dict[str, str]]:
    """Sort the scanned photos into the kept games' sheets and into new sheets.

    The photos of the kept sheets whose ids are in `rematch` are sorted anew. Each sheet with a
    scanned photo gets the value of `fuse`.

    Returns all sheets, and the copies: for the id of each photo that has another photo's digits
    in different ink, the id of that other photo.
    """
    scanned = {sheet_photo.id: sheet_photo for sheet_photo in photos}
    kept_sheets = [sheet for game in kept for sheet in game.photographed]
    kept_sheet_of = {photo_id: sheet for sheet in kept_sheets for photo_id in sheet.photo_ids}
    settled: list[Photos] = []
    unsorted: list[SheetPhoto] = []
    for sheet in kept_sheets:
        current = tuple(scanned.get(sheet_photo.id, sheet_photo) for sheet_photo in sheet.photos)
        if sheet.id in rematch:
            unsorted += current
        else:
            settled.append(current)
    unsorted += [sheet_photo for sheet_photo in photos if sheet_photo.id not in kept_sheet_of]

    photos_by_sheet, copies = _find_retakes(settled, unsorted)
    sheets = []
    for its_photos in photos_by_sheet:
        sheet = PlayerSheet(id=its_photos[0].id, photos=its_photos)
        kept_versions = [kept_sheet_of[p.id] for p in its_photos if p.id in kept_sheet_of]
        if kept_versions:
            sheet = _in_place_of(min(kept_versions, key=lambda old: old.id in rematch), sheet)
        sheets.append(sheet if sheet.photo_ids.isdisjoint(scanned) else replace(sheet, fuse=fuse))
    return sheets, copies


def _in_place_of(old: PlayerSheet, new: PlayerSheet) -> PlayerSheet:
    """Let a sheet inherit from the kept sheet that had its photos.

    If the kept sheet has turned out to be two sheets, only its game is inherited.
    """
    if old.photo_ids <= new.photo_ids:
        return replace(old, id=new.id, photos=new.photos)
    return replace(new, game=old.game)


def _find_retakes(
    settled: Sequence[Photos], unsorted: Sequence[SheetPhoto]
) -> tuple[list[Photos], dict[str, str]]:
    """Add each unsorted photo to the sheet that it shows, which is a `settled` one or a new one.

    Returns the photos of each sheet, in the order given, and the copies as `make_sheets` does.
    """
    sheet_of = {photo.id: sheet for sheet in map(list, settled) for photo in sheet}
    # The best photos come first, so that each sheet is represented by a good one.
    firsts = [sheet[0] for sheet in settled]
    queue = [*firsts, *sorted(unsorted, key=_poorness)]
    guesses = np.array([photo.seen.argmax(axis=1) for photo in queue], int).reshape(-1, CELLS)
    digests = np.array([photo.digest for photo in queue])
    similar = (equal_cells(guesses, guesses) > 0) | (digests[:, None] == digests)
    copies = {}
    for index in range(len(settled), len(queue)):
        photo = queue[index]
        matches: dict[str, str] = {}  # for each relation, the id of the first photo that has it
        for other in (queue[earlier] for earlier in np.flatnonzero(similar[index, :index])):
            if sheet_of[other.id][0] is other:
                matches.setdefault(_relation(other, photo), other.id)
        if "same" in matches:
            log.info("Photo %s shows the same sheet as %s", photo.id, matches["same"])
            sheet_of[photo.id] = sheet_of[matches["same"]]
            sheet_of[photo.id].append(photo)
            continue
        sheet_of[photo.id] = [photo]
        if "copied" in matches:
            log.info("Photo %s has the digits of %s in other ink", photo.id, matches["copied"])
            copies[photo.id] = matches["copied"]
    _join_declared_retakes(sheet_of, unsorted)
    sheets = {id(sheet_of[photo.id]): sheet_of[photo.id] for photo in (*firsts, *unsorted)}
    return [_best_first(sheet) for sheet in sheets.values()], copies


def equal_cells(some: Integers, others: Integers) -> Floats:
    """Count the cells that hold the same digit, for each pair of sheets.

    `some` [n, 36] and `others` [m, 36] are the sheets' digits. Returns [n, m], with 0 for a pair
    that agrees in no more cells than chance explains.
    """

    def one_hot(digits: Integers) -> Floats:
        flags = digits[..., None] == np.arange(EMPTY)
        return np.asarray(flags.reshape(len(digits), CELLS * EMPTY), np.float32)

    first = one_hot(some)
    second = one_hot(others)
    equal = first @ second.T
    written = np.minimum.outer(first.sum(axis=1), second.sum(axis=1))
    return np.asarray(equal * (equal >= (LEAST_EQUAL_SHARE * written).clip(FEWEST_EQUAL_CELLS)))


def _relation(one: SheetPhoto, other: SheetPhoto) -> Literal["same", "copied", "different"]:
    """Tell whether two photos show one sheet, the same digits in other ink, or different sheets."""
    if one.digest == other.digest:
        return "same" if one.sighting.index == other.sighting.index else "different"
    if OWN in (one.answer("retake"), other.answer("retake")) or not same_digits(one, other):
        return "different"
    return "copied" if _has_other_ink(one, other) else "same"


def _has_other_ink(one: SheetPhoto, other: SheetPhoto) -> bool:
    """Tell whether two good photos differ in their writing, as when a player copies a neighbour."""
    shapes = one.sighting.reading.shapes
    other_shapes = other.sighting.reading.shapes
    in_both = shapes.any(axis=1) & other_shapes.any(axis=1)
    if not in_both.any() or max(_flaws(one.seen), _flaws(other.seen)) >= GOOD_PHOTO:
        return False
    cosines = (shapes.astype(float) * other_shapes).sum(axis=1)
    return bool(cosines[in_both].mean() < SAME_INK)


def _join_declared_retakes(
    sheet_of: dict[str, list[SheetPhoto]], photos: Sequence[SheetPhoto]
) -> None:
    """Join two sheets in `sheet_of` wherever a person said that one replaces the other."""
    for photo in photos:
        retake = sheet_of[photo.id]
        replaced = sheet_of.get(photo.answer("retake"))
        if replaced is not None and retake is not replaced:
            replaced += retake
            sheet_of.update((moved.id, replaced) for moved in retake)


def _flaws(chances: Chances) -> float:
    """Count the cells that are empty, or are expected to be misread."""
    return float((1 - chances[:, :EMPTY].max(axis=1)).sum())


def _poorness(photo: SheetPhoto) -> float:
    """Measure how poor a photo is, by its flaws both before and after weighing.

    Weighing can make a blurred photo as sure as a sharp one, so its result alone isn't enough.
    """
    return round(_flaws(photo.seen) + _flaws(photo.sighting.reading.chances), 2)


def _best_first(photos: Collection[SheetPhoto]) -> Photos:
    """Order a sheet's photos: first the latest that a person called a retake, then the sharpest.

    Typed digits come after the photos, as they have no picture to show.
    """
    ids = {photo.id for photo in photos}

    def order(photo: SheetPhoto) -> tuple[float, bool, float]:
        declared_at = photo.answers["retake"].at if photo.answer("retake") in ids else 0
        return -declared_at, photo.engine == TYPED, _poorness(photo)

    return tuple(sorted(photos, key=order))
