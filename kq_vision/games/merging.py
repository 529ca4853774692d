"""Merge what several photos of one sheet show, and what a person said about each of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.games.answers import Answer, Topic
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.games.throws import digit_chances
from kq_vision.sheets import OWN
from kq_vision.weigh.clues import CLEAR, DICE

# The chance that two photos of one sheet differ in a cell: it was rewritten, or confidently
# misread.
CHANGED_CELL = 0.05
# The log odds from which two photos show the same digits. A clear digit that both have in the same
# cell adds about 2, and one that differs takes away 3.
SAME_DIGITS = 10.0
# A cell counts more in the merged reading the less doubt it and its photo have. These are added to
# the two doubts, so that no photo outweighs the others entirely.
LEAST_SHEET_DOUBT = 0.3
LEAST_CELL_DOUBT = 0.02
CONTESTED_DISCOUNT = 100  # a cell counts so many times less if the field's position is in doubt
RULED_OUT = 0.03  # a photo that leaves a digit less chance than this shows another digit
LEGIBLE = 0.1  # a cell with less chance of being unreadable shows a digit, and no scribble

# All photos of one sheet. The first is the *best* photo, which stands for the sheet in the ranking.
Photos = tuple[SheetPhoto, ...]


def same_digits(one: SheetPhoto, other: SheetPhoto) -> bool:
    """Tell whether two photos show the same digits in the same cells.

    A cell that is empty in either photo says nothing, as a sheet may be photographed early.
    """
    odds = (digit_chances(one.seen) * digit_chances(other.seen) / DICE).sum(axis=1)
    return bool(np.log(CHANGED_CELL + (1 - CHANGED_CELL) * odds).sum() > SAME_DIGITS)


def merge(photos: Photos, fuse: bool) -> SheetPhoto:
    """Return a sheet's best photo, with the answers that were given on any of its photos.

    With `fuse`, the other photos that show the same digits also improve the best photo's reading,
    and the cells on which they disagree are marked as disputed.
    """
    photos = tuple(map(_with_position_from_answers, photos))
    best = photos[0]
    if len(photos) == 1:
        return best
    alike = [best, *(other for other in photos[1:] if same_digits(best, other))]
    merged = replace(best, answers=_pooled_answers(photos, alike))
    if not fuse:
        return merged
    sighting = replace(
        best.sighting,
        reading=_fused_reading(alike),
        contested=np.logical_and.reduce([other.sighting.contested for other in alike]),
        candidates=(),  # each has a reading of its own, which would replace the fused one
        cut=np.logical_and.reduce([other.sighting.cut for other in alike]),
    )
    merged = replace(merged, sighting=sighting)
    return replace(merged, disputed=_disputed_cells(merged, alike))


def _with_position_from_answers(sheet_photo: SheetPhoto) -> SheetPhoto:
    """Let a photo's answered cells confirm its field's position, if that is in doubt."""
    if sheet_photo.sighting.candidates and sheet_photo.answered_cells:
        return sheet_photo.with_position_confirmed(sheet_photo.answered_cells)
    return sheet_photo


def _replaces_another(sheet_photo: SheetPhoto) -> bool:
    """Tell whether a person said that this photo is the retake of another."""
    return sheet_photo.answer("retake") not in ("", OWN)


def _pooled_answers(photos: Photos, alike: Sequence[SheetPhoto]) -> dict[Topic, Answer]:
    """Collect the latest answer on each topic from all photos of a sheet.

    An answer for a cell is taken only from the `alike` photos, which show the best photo's digits.
    Another photo's answer "empty" is ignored if the best photo shows that the cell has been filled
    since.
    """
    best = photos[0]
    pooled: dict[Topic, Answer] = {}
    for sheet_photo in photos:
        for topic, answer in sheet_photo.answers.items():
            if isinstance(topic, int) and sheet_photo is not best:
                filled_since = answer.value == EMPTY and best.seen[topic].argmax() != EMPTY
                if filled_since or sheet_photo not in alike:
                    continue
            if topic not in pooled or answer.at > pooled[topic].at:
                pooled[topic] = answer
    return pooled


def _cell_weights(sheet_photo: SheetPhoto) -> Floats:
    """Give each cell's weight [36]. It is higher the clearer the cell and its whole photo are."""
    digits = sheet_photo.sighting.reading.chances[:, :EMPTY]
    written = digits.sum(axis=1)
    sheet_doubt = LEAST_SHEET_DOUBT + (written - digits.max(axis=1)).sum()
    cell_doubt = LEAST_CELL_DOUBT + 1 - digits.max(axis=1)
    weight = sheet_doubt**-2 / (1 + CONTESTED_DISCOUNT * sheet_photo.sighting.contested)
    return np.asarray(weight * (written + 1e-4) / cell_doubt)


def _fused_reading(photos: Sequence[SheetPhoto]) -> Reading:
    """Average the photos' readings, cell by cell.

    The chances aren't multiplied, because all photos show the same ink and make the same mistakes.
    A photo that a person called a retake overrules the others wherever it is clear.
    """
    best = photos[0]
    weights = np.array([_cell_weights(sheet_photo) for sheet_photo in photos])
    chances = np.array([sheet_photo.sighting.reading.chances for sheet_photo in photos])
    mean = np.einsum("pc,pck->ck", weights / weights.sum(axis=0), chances)
    if _replaces_another(best):
        clear = best.seen[:, :EMPTY].max(axis=1) >= CLEAR
        mean[clear] = best.sighting.reading.chances[clear]
    return replace(best.sighting.reading, chances=mean)


def _disputed_cells(merged: SheetPhoto, photos: Sequence[SheetPhoto]) -> dict[int, int]:
    """Find the cells that may have been rewritten between two photos.

    Returns, for each such cell, the digit that a photo shows in place of the merged one.
    """
    guesses = merged.guesses
    disputed = {}
    for sheet_photo in photos:
        shown = sheet_photo.seen.argmax(axis=1)
        differs = (sheet_photo.seen[range(len(shown)), guesses] < RULED_OUT) & (shown != EMPTY)
        legible = ~sheet_photo.sighting.contested & ~sheet_photo.sighting.unreadable
        for cell in np.flatnonzero(differs & legible).tolist():
            if cell in merged.answers:
                is_news = _contradicts_answer(sheet_photo, cell, photos)
            else:
                is_news = sheet_photo is photos[0] or not _replaces_another(merged)
            if is_news:
                disputed[cell] = int(shown[cell])
    return disputed


def _contradicts_answer(sheet_photo: SheetPhoto, cell: int, photos: Sequence[SheetPhoto]) -> bool:
    """Tell whether a photo that differs from a cell's answer is a reason to ask again.

    It always is if the answer was given on a scribble or a hidden cell. If the answer corrected a
    misreading, the photo must be clear, and must not just repeat that misreading.
    """
    misread_as = [
        other.seen[cell].argmax()
        for other in photos
        if cell in other.answers and _was_legible(other, cell, sheet_photo)
    ]
    if not misread_as:
        return True
    chances = sheet_photo.seen[cell]
    return bool(chances.argmax() not in misread_as and chances.max() >= CLEAR)


def _was_legible(answered: SheetPhoto, cell: int, challenger: SheetPhoto) -> bool:
    """Tell whether the cell was legible in the photo on which it was `answered`.

    `challenger` is the photo that differs from the answer. If the answer was given on that very
    photo, the cell always counts as legible.
    """
    return answered is challenger or answered.sighting.reading.chances[cell, UNREADABLE] < LEGIBLE
