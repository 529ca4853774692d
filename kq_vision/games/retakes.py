"""Find the photos that show one sheet, and merge what they show."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kq_vision.arrays import Chances, Floats, Integers
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.games.answers import Answer, Topic
from kq_vision.games.evidence import TYPED, SheetPhoto
from kq_vision.sheets import OWN
from kq_vision.weigh.clues import CLEAR, DICE

CHANGED_CELL = 0.05  # chance that a cell was rewritten, or is misread without a doubt
SAME_SHEET = 10.0  # log odds; a clear digit in the same place adds about 2, another takes 3
FEWEST_EQUAL_CELLS, LEAST_EQUAL_SHARE = 5, 0.4  # of the written ones; two players' have an eighth
SAME_INK = 0.65  # mean cosine by cell: a second photo gives over 0.75, another hand under 0.6
GOOD_PHOTO = 1.0  # cells expected to be misread; in a poorer one, blur changes the ink too much
LEAST_SHEET_DOUBT, LEAST_CELL_DOUBT = 0.3, 0.02  # so that no photo has all the say
RULED_OUT = 0.03  # a photo that leaves a digit less chance than this shows another one

Photos = tuple[SheetPhoto, ...]  # of one sheet, the one that is ranked first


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


def same_digits(one: SheetPhoto, other: SheetPhoto) -> bool:
    """Whether two photos show the same digits in the same places.

    A cell that is empty in either says nothing, as a sheet may be photographed early.
    """
    first, second = (each.seen[:, :EMPTY] + each.seen[:, EMPTY:] * DICE for each in (one, other))
    odds = (first * second / DICE).sum(axis=1)
    return bool(np.log(CHANGED_CELL + (1 - CHANGED_CELL) * odds).sum() > SAME_SHEET)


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
