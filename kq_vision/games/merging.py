"""Merge what several photos show of one sheet."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.games.answers import Answer, Topic
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.sheets import OWN
from kq_vision.weigh.clues import CLEAR, DICE

CHANGED_CELL = 0.05  # chance that a cell was rewritten, or is misread without a doubt
SAME_SHEET = 10.0  # log odds; a clear digit in the same place adds about 2, another takes 3
LEAST_SHEET_DOUBT, LEAST_CELL_DOUBT = 0.3, 0.02  # so that no photo has all the say
RULED_OUT = 0.03  # a photo that leaves a digit less chance than this shows another one

Photos = tuple[SheetPhoto, ...]  # of one sheet, the one that is ranked first


def same_digits(one: SheetPhoto, other: SheetPhoto) -> bool:
    """Whether two photos show the same digits in the same places.

    A cell that is empty in either says nothing, as a sheet may be photographed early.
    """
    first, second = (each.seen[:, :EMPTY] + each.seen[:, EMPTY:] * DICE for each in (one, other))
    odds = (first * second / DICE).sum(axis=1)
    return bool(np.log(CHANGED_CELL + (1 - CHANGED_CELL) * odds).sum() > SAME_SHEET)


def _fused(photos: Sequence[SheetPhoto]) -> Reading:
    """Average the photos' readings by cell. It is no product, as all show the same ink."""

    def weights(photo: SheetPhoto) -> Floats:
        digits = photo.sighting.reading.chances[:, :EMPTY]
        written = digits.sum(axis=1)
        doubt = written - digits.max(axis=1)
        sheet = (LEAST_SHEET_DOUBT + doubt.sum()) ** -2 / (1 + 100 * photo.sighting.contested)
        return np.asarray(sheet * (written + 1e-4) / (LEAST_CELL_DOUBT + 1 - digits.max(axis=1)))

    best = photos[0]
    shares = np.array([weights(photo) for photo in photos])
    chances = np.array([photo.sighting.reading.chances for photo in photos])
    mean = np.einsum("pc,pck->ck", shares / shares.sum(axis=0), chances)
    if best.answer("retake") not in ("", OWN):  # it replaces the others wherever it is clear
        clear = best.seen[:, :EMPTY].max(axis=1) >= CLEAR
        mean[clear] = best.sighting.reading.chances[clear]
    return replace(best.sighting.reading, chances=mean)


def _pooled_answers(photos: Photos, alike: Sequence[SheetPhoto]) -> dict[Topic, Answer]:
    """Collect the latest answer on each topic, of cells only from photos with the same digits."""
    best, pooled = photos[0], dict[Topic, Answer]()
    for photo in photos:
        for topic, answer in photo.answers.items():
            if isinstance(topic, int) and photo is not best:
                filled_since = answer.value == EMPTY and best.seen[topic].argmax() != EMPTY
                if filled_since or photo not in alike:
                    continue
            if topic not in pooled or answer.at > pooled[topic].at:
                pooled[topic] = answer
    return pooled


def _disputed(merged: SheetPhoto, photos: Sequence[SheetPhoto]) -> dict[int, int]:
    """Find the cells that may have been rewritten between two photos, each with its other digit."""
    guesses, disputed = merged.chances.argmax(axis=1), {}
    replaced = merged.answer("retake") not in ("", OWN)
    for photo in photos:
        shown = photo.seen.argmax(axis=1)
        differing = (photo.seen[range(len(shown)), guesses] < RULED_OUT) & (shown != EMPTY)
        for cell in np.flatnonzero(differing & ~photo.sighting.contested).tolist():
            if cell in merged.answers:
                # The answer stands against the misreading that it has put right.
                corrected = [each.seen[cell].argmax() for each in photos if cell in each.answers]
                is_new = shown[cell] not in corrected and photo.seen[cell].max() >= CLEAR
            else:
                is_new = photo is photos[0] or not replaced
            if is_new and not photo.sighting.unreadable[cell]:
                disputed[cell] = int(shown[cell])
    return disputed


@lru_cache(maxsize=1024)  # the same result again keeps all that was worked out from it
def merge(photos: Photos, fuse: bool) -> SheetPhoto:
    """Give a sheet's best photo the answers on all, and with `fuse` what the others show."""
    best = photos[0]
    if len(photos) == 1:
        return best
    alike = [best, *(photo for photo in photos[1:] if same_digits(best, photo))]
    merged = replace(best, answers=_pooled_answers(photos, alike))
    if not fuse:
        return merged
    sighting = replace(
        best.sighting,
        reading=_fused(alike),
        contested=np.logical_and.reduce([each.sighting.contested for each in alike]),
        candidates=(),  # they would undo the fusing
        cut=np.logical_and.reduce([each.sighting.cut for each in alike]),
    )
    merged = replace(merged, sighting=sighting)
    return replace(merged, disputed=_disputed(merged, alike))
