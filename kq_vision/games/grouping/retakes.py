"""Find the photos that show one sheet, and merge what they show."""

from collections.abc import Collection, Sequence

import numpy as np

from kq_vision.arrays import Chances, Floats, Integers
from kq_vision.digits.reader import EMPTY
from kq_vision.games.merging import Photos, same_digits
from kq_vision.games.sheet_photo import TYPED, SheetPhoto
from kq_vision.sheets import OWN

FEWEST_EQUAL_CELLS, LEAST_EQUAL_SHARE = 5, 0.4  # of the written ones; two players' have an eighth
SAME_INK = 0.65  # mean cosine by cell: a second photo gives over 0.75, another hand under 0.6
GOOD_PHOTO = 1.0  # cells expected to be misread; in a poorer one, blur changes the ink too much


def _flaws(chances: Chances) -> float:
    """Count the cells that are empty, or expected to be misread."""
    return float((1 - chances[:, :EMPTY].max(axis=1)).sum())


def _poorness(photo: SheetPhoto) -> float:
    """Add up a photo's flaws before and after weighing, which can make a blurred one as sure."""
    return round(_flaws(photo.seen) + _flaws(photo.sighting.reading.chances), 2)


def equal_cells(some: Integers, others: Integers) -> Floats:
    """Count the equal digits of sheets [n, 36] and [m, 36] as [n, m]; 0 where it is chance."""
    first, second = (
        (guesses[..., None] == np.arange(EMPTY)).reshape(len(guesses), 36 * EMPTY).astype("f")
        for guesses in (some, others)
    )
    equal = first @ second.T
    written = np.minimum.outer(first.sum(axis=1), second.sum(axis=1))
    return np.asarray(equal * (equal >= (LEAST_EQUAL_SHARE * written).clip(FEWEST_EQUAL_CELLS)))


def _other_ink(one: SheetPhoto, other: SheetPhoto) -> bool:
    """Whether two good photos show that somebody copied a neighbour."""
    first, second = one.sighting.reading.shapes, other.sighting.reading.shapes
    both = first.any(axis=1) & second.any(axis=1)
    good = max(_flaws(one.seen), _flaws(other.seen)) < GOOD_PHOTO and both.any()
    return bool(good and (first.astype(float) * second).sum(axis=1)[both].mean() < SAME_INK)


def _relation(one: SheetPhoto, other: SheetPhoto) -> str:
    """Say "same" for two photos of one sheet, "copied" for its digits in other ink, or nothing."""
    if one.digest == other.digest:
        return "same" if one.sighting.index == other.sighting.index else ""
    if OWN in (one.answer("retake"), other.answer("retake")) or not same_digits(one, other):
        return ""
    return "copied" if _other_ink(one, other) else "same"


def _best_first(photos: Collection[SheetPhoto]) -> Photos:
    """Order a sheet's photos: the latest that a person called a retake, and else the sharpest."""
    ids = {photo.id for photo in photos}

    def order(photo: SheetPhoto) -> tuple[float, bool, float]:
        replaces = photo.answer("retake") in ids
        return (
            -photo.answers["retake"].at if replaces else 0,
            photo.engine == TYPED,
            _poorness(photo),
        )

    return tuple(sorted(photos, key=order))


def _obey_retakes(sheet_of: dict[str, list[SheetPhoto]], photos: Sequence[SheetPhoto]) -> None:
    """Join the sheets of which a person said that one replaces the other."""
    for photo in photos:
        new, old = sheet_of[photo.id], sheet_of.get(photo.answer("retake"))
        if old is not None and new is not old:
            old += new
            sheet_of.update((each.id, old) for each in new)


def find_retakes(
    known: Sequence[Photos], photos: Sequence[SheetPhoto]
) -> tuple[list[Photos], dict[str, str]]:
    """Add each photo to the sheet that it shows, which may be one of the `known` or a new one.

    Returns all sheets in the order given, and by photo the one whose digits it has in other ink.
    """
    sheet_of = {photo.id: sheet for sheet in map(list, known) for photo in sheet}
    every = [*(sheet[0] for sheet in known), *sorted(photos, key=_poorness)]
    guesses = np.array([photo.seen.argmax(axis=1) for photo in every], int).reshape(-1, 36)
    digests = np.array([photo.digest for photo in every])
    near = (equal_cells(guesses, guesses) > 0) | (digests[:, None] == digests)
    copies = {}
    for index in range(len(known), len(every)):
        photo = every[index]
        earlier = [every[other] for other in np.flatnonzero(near[index, :index])]
        firsts = [other for other in earlier if sheet_of[other.id][0] is other]
        found = {_relation(other, photo): other.id for other in reversed(firsts)}
        sheet_of[photo.id] = sheet_of[found["same"]] if "same" in found else []
        sheet_of[photo.id].append(photo)
        if "copied" in found and "same" not in found:
            copies[photo.id] = found["copied"]
    _obey_retakes(sheet_of, photos)
    in_order = [sheet_of[photo.id] for photo in (*every[: len(known)], *photos)]
    return [_best_first(sheet) for sheet in {id(each): each for each in in_order}.values()], copies
