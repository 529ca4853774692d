"""Photos with the same digits in the same places show one sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from kq_vision.arrays import Chances, Floats
from kq_vision.digits.reader import EMPTY, Reading
from kq_vision.games.evidence import Evidence, Saying
from kq_vision.sheets import OWN
from kq_vision.weigh.clues import CLEAR, DICE

CHANGED_CELL = 0.05  # chance that a cell was rewritten, or is misread without a doubt
SAME_SHEET = 10.0  # log odds; a clear digit in the same place adds about 2, another takes 3
FEWEST_EQUAL_CELLS, LEAST_EQUAL_SHARE = 5, 0.4  # of the written ones; two players' have an eighth
SAME_INK = 0.65  # mean cosine by cell: a second photo gives over 0.75, another hand under 0.6
GOOD_PHOTO = 1.0  # cells expected to be misread; in a poorer one, blur changes the ink too much
LEAST_SHEET_DOUBT, LEAST_CELL_DOUBT = 0.3, 0.02  # so that no photo has all the say


@dataclass(frozen=True, eq=False)
class Retakes:
    """One sheet's photos. All of them hold whatever was said about any."""

    best: Evidence
    others: tuple[Evidence, ...] = ()
    copy_of: str | None = None  # a sheet with the same digits in other ink

    @property
    def all(self) -> tuple[Evidence, ...]:
        return self.best, *self.others


def _flaws(chances: Chances) -> float:
    """Cells that are empty, or expected to be misread."""
    return float((1 - chances[:, :EMPTY].max(axis=1)).sum())


def _poorness(photo: Evidence) -> float:
    """The reader's own doubt counts too, as weighing can make a blurred photo just as sure."""
    return round(_flaws(photo.seen) + _flaws(photo.sighting.reading.chances), 2)


def _same_digits(one: Evidence, other: Evidence) -> bool:
    """A cell that is empty in either says nothing, as a sheet may be photographed early."""
    first, second = (each.seen[:, :EMPTY] + each.seen[:, EMPTY:] * DICE for each in (one, other))
    odds = (first * second / DICE).sum(axis=1)
    return bool(np.log(CHANGED_CELL + (1 - CHANGED_CELL) * odds).sum() > SAME_SHEET)


def _other_ink(one: Evidence, other: Evidence) -> bool:
    """Whether two good photos show that somebody copied a neighbour."""
    first, second = one.sighting.reading.shapes, other.sighting.reading.shapes
    both = first.any(axis=1) & second.any(axis=1)
    good = max(_flaws(one.seen), _flaws(other.seen)) < GOOD_PHOTO and both.any()
    return bool(good and (first.astype(float) * second).sum(axis=1)[both].mean() < SAME_INK)


def _fused(photos: Sequence[Evidence]) -> Reading:
    """A weighted mean by cell, not a product: all photos show the same ink, with the same traps."""

    def weights(photo: Evidence) -> Floats:
        digits = photo.sighting.reading.chances[:, :EMPTY]
        written = digits.sum(axis=1)
        doubt = written - digits.max(axis=1)
        sheet = (LEAST_SHEET_DOUBT + doubt.sum()) ** -2 / (1 + 100 * photo.sighting.contested)
        return np.asarray(sheet * (written + 1e-4) / (LEAST_CELL_DOUBT + 1 - digits.max(axis=1)))

    shares = np.array([weights(photo) for photo in photos])
    chances = np.array([photo.sighting.reading.chances for photo in photos])
    mean = np.einsum("pc,pck->ck", shares / shares.sum(axis=0), chances)
    return replace(photos[0].sighting.reading, chances=mean)


def _pooled(photos: Sequence[Evidence], alike: Sequence[Evidence]) -> dict[int | str, Saying]:
    """The latest of each kind. "Empty" no longer holds where a better photo shows a digit."""
    best, said = photos[0], dict[int | str, Saying]()
    for photo in photos:
        for key, saying in photo.said.items():
            if isinstance(key, int) and photo is not best:
                filled_since = saying.value == EMPTY != best.seen[key].argmax()
                if filled_since or photo not in alike:
                    continue
            said[key] = max(saying, said.get(key, saying), key=lambda each: each.at)
    return said


@lru_cache(maxsize=512)  # the same result again keeps all that was worked out from it
def _merge(photos: tuple[Evidence, ...], fuse: bool) -> tuple[Evidence, ...]:
    best = photos[0]
    alike = [best, *(photo for photo in photos[1:] if _same_digits(best, photo))]
    said = _pooled(photos, alike)
    # The person may have rewritten a cell between the photos, after answering for the first.
    disputed = frozenset(
        cell
        for photo in alike[1:]
        for cell, value in photo.answers.items()
        if cell in said and cell not in best.said and best.seen[cell].max() >= CLEAR
        if best.seen[cell].argmax() not in (value, photo.seen[cell].argmax())
    )
    sighting = best.sighting
    if fuse:
        sighting = replace(
            sighting,
            reading=_fused(alike),
            contested=np.logical_and.reduce([each.sighting.contested for each in alike]),
            cut=np.logical_and.reduce([each.sighting.cut for each in alike]),
        )
    merged = replace(best, sighting=sighting, said=said, disputed=disputed)
    return merged, *(replace(photo, said=said) for photo in photos[1:])


def _relation(one: Evidence, other: Evidence) -> str:
    """One of "same", "copied" and nothing."""
    if one.digest == other.digest:
        return "same" if one.sighting.index == other.sighting.index else ""
    if OWN in (one.told("retake"), other.told("retake")) or not _same_digits(one, other):
        return ""
    return "copied" if _other_ink(one, other) else "same"


def _worth_comparing(photos: Sequence[Evidence]) -> list[list[int]]:
    guesses = np.array([photo.seen.argmax(axis=1) for photo in photos])
    digits = (guesses[..., None] == np.arange(EMPTY)).reshape(len(photos), -1).astype(np.float32)
    equal, written = digits @ digits.T, digits.sum(axis=1)
    needed = (LEAST_EQUAL_SHARE * np.minimum.outer(written, written)).clip(FEWEST_EQUAL_CELLS)
    same_file = np.equal.outer(*[np.array([photo.digest for photo in photos])] * 2)
    return [np.flatnonzero(row).tolist() for row in (equal >= needed) | same_file]


def find_retakes(evidence: Sequence[Evidence], fuse: bool) -> list[Retakes]:
    """Each sheet once, in the order given. With `fuse`, its best photo is helped by the others."""
    photos = sorted(evidence, key=_poorness)
    sheets: dict[int, list[Evidence]] = {}
    copies: dict[Evidence, str] = {}
    for index, near in enumerate(_worth_comparing(photos) if photos else []):
        photo = photos[index]
        found = {_relation(photos[best], photo): best for best in reversed(near) if best in sheets}
        sheets.setdefault(found.get("same", index), []).append(photo)
        if "copied" in found:
            copies[photo] = photos[found["copied"]].id
    sheet_of = {photo.id: sheet for sheet in sheets.values() for photo in sheet}
    told = [photo for photo in photos if photo.told("retake") in sheet_of]
    for photo in sorted(told, key=lambda each: each.said["retake"].at):
        new, old = sheet_of[photo.id], sheet_of[photo.told("retake")]
        if new is not old:  # the person's word joins them, and the retake replaces the other
            new += old
            sheet_of |= dict.fromkeys((each.id for each in old), new)
    found_sheets = {id(sheet_of[photo.id]): sheet_of[photo.id] for photo in evidence}.values()
    merged = (_merge(tuple(sheet), fuse) if sheet[1:] else sheet for sheet in found_sheets)
    return [
        Retakes(best, tuple(others), copies.get(sheet[0]))
        for sheet, (best, *others) in zip(found_sheets, merged, strict=True)
    ]
