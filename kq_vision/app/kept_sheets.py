"""One sheet in the scorebook: how it gets there, is recognised, and is brought up to date.

The photos on hand may show a sheet worse than those that were kept, or lack what was said about
those. So what is kept gives way only to something that is known better.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kq_rules.sheet import CELL_NAMES, CELLS
from kq_vision.app.places import place_of
from kq_vision.arrays import Integers
from kq_vision.games.evidence import Evidence
from kq_vision.games.grouping import MAX_DIFFERENT_DIGITS
from kq_vision.games.throws import Candidates, sharing_odds
from kq_vision.sheets import EMPTY, Game, Sheet, digits_by_cell
from kq_vision.store.scorebook import NO_DIGIT, KeptSheet, Origin, Scorebook

# Equal digits in the same places, of the sure ones. Two players' sheets have about an eighth.
TWIN_SHARE, FEWEST_TWIN_CELLS = 0.8, 12
_NAMED_BY = ("", "handwriting", "file", "person")  # the weakest first


def from_hand(sheet: Sheet, game: Game, evidence: Mapping[str, Evidence]) -> KeptSheet:
    photos = [evidence[s.id] for s in game.sheets if sheet.id in (s.id, s.duplicate_of)]
    keys: dict[str, int | str] = {cell: CELL_NAMES.index(cell) for cell in sheet.answered}
    said: dict[str, Origin] = {}
    for name, key in (keys | {kind: kind for kind in ("name", "game", "dropped")}).items():
        if times := {photo.id: photo.said[key].at for photo in photos if key in photo.said}:
            said[name] = max(times.values()), sorted(times)
    return KeptSheet(
        id=sheet.id,
        player=sheet.player,
        named_by="" if sheet.unnamed else sheet.named_by,
        digits="".join(NO_DIGIT if d is None else str(d) for d in digits_by_cell(sheet).values()),
        total=sheet.score.total if sheet.score else None,
        options=sheet.options,
        photos={each.id: (each.digest, *place_of(each.sighting.crossings)) for each in photos},
        said=said,
    )


def _codes(digits: Sequence[str]) -> Integers:
    """[n, 36]"""
    return np.frombuffer("".join(digits).encode("ascii", "replace"), np.uint8).reshape(-1, CELLS)


def _likeness(sheet: KeptSheet, others: Integers) -> Integers:
    """[n]: for each of the `others` [n, 36] that is this sheet, its equal cells; else 0."""
    own, blank = _codes([sheet.digits]), ord(NO_DIGIT)
    compared = (others != blank) & (own != blank) & [c not in sheet.options for c in CELL_NAMES]
    equal = ((others == own) & compared).sum(axis=1)
    needed = np.maximum(TWIN_SHARE * compared.sum(axis=1), FEWEST_TWIN_CELLS)
    return np.asarray(equal * (equal >= needed))


def twins(book: Scorebook, sheets: Sequence[KeptSheet]) -> Iterator[tuple[KeptSheet, str, str]]:
    """The sheets that are kept from another photo, or typed: each with its game and id there."""
    rows = book.digits() if sheets else []
    kept = _codes([digits for *_, digits in rows])
    for sheet in sheets:
        likeness = _likeness(sheet, kept)
        for row in np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness)]:
            yield sheet, rows[row][0], rows[row][1]


def _word_holds(old: KeptSheet, new: KeptSheet, key: str) -> bool:
    """What was said about a photo that isn't on hand holds, until something later is said."""
    if key not in old.said:
        return False
    at, sightings = old.said[key]
    return new.photos.keys().isdisjoint(sightings) and not (
        key in new.said and new.said[key][0] > at
    )


def _cell(old: KeptSheet, new: KeptSheet, index: int, afresh: bool) -> tuple[str, list[int]]:
    """The digit that holds, and its options if it is uncertain."""
    cell = CELL_NAMES[index]
    was, now = ((sheet.digits[index], sheet.options.get(cell, [])) for sheet in (old, new))
    other_photo = not new.photos.keys() <= old.photos.keys()
    filled_since = was[0] == NO_DIGIT != now[0] and other_photo
    if _word_holds(old, new, cell) and not filled_since:
        return was
    if afresh or filled_since or cell in old.said or cell in new.said:
        return now
    if now[1] or now[0] == NO_DIGIT:
        return was
    if was[1]:  # the same photo, without its game's other sheets, only knows less
        answered_since = (new.said.keys() - old.said.keys()) & set(CELL_NAMES)
        return now if other_photo or (answered_since and now[0] == was[0]) else was
    differs = other_photo and was[0] != now[0]  # two photos, each sure of its own digit
    return (was[0], [int(was[0]), int(now[0])]) if differs else was


def merged(old: KeptSheet, new: KeptSheet, whole_game: bool) -> KeptSheet:
    """The kept sheet, brought up to date by the one on hand, with or without its `whole_game`."""
    all_photos = bool(old.photos) and old.photos.keys() <= new.photos.keys()
    placed_anew = any(old.photos.get(key, place) != place for key, place in new.photos.items())
    replaced = all_photos and old.photos != new.photos and not _likeness(new, _codes([old.digits]))
    afresh = (all_photos and whole_game) or placed_anew or replaced
    cells = [_cell(old, new, index, afresh) for index in range(CELLS)]
    holding = {key: origin for key, origin in old.said.items() if _word_holds(old, new, key)}
    for cell, (digit, _), was in zip(CELL_NAMES, cells, old.digits, strict=True):
        if digit != was:
            holding.pop(cell, None)
    ordered = (new, old) if new.named_by or all_photos else (old, new)  # the first wins a tie
    named = max(ordered, key=lambda sheet: _NAMED_BY.index(sheet.named_by))
    named = old if "name" in holding else new if "name" in old.said else named
    return KeptSheet(
        id=new.id if all_photos or not old.photos else old.id,
        player=named.player,
        named_by=named.named_by,
        digits="".join(digit for digit, _ in cells),
        total=new.total,
        options={cell: some for cell, (_, some) in zip(CELL_NAMES, cells, strict=True) if some},
        photos=old.photos | new.photos,
        said=new.said | holding,
    )


def _candidates(sheet: KeptSheet) -> Candidates:
    chances = np.eye(EMPTY + 1)[[EMPTY if d == NO_DIGIT else int(d) for d in sheet.digits]]
    for cell, digits in sheet.options.items():
        chances[CELL_NAMES.index(cell), digits] += 1 / len(digits)
    return Candidates(chances / chances.sum(axis=1, keepdims=True), rough=True)


def _different_digits(one: KeptSheet, other: KeptSheet) -> float:
    """Beyond what their empty and uncertain cells could explain."""
    apart = sum(abs(one.digits.count(digit) - other.digits.count(digit)) for digit in "0123456789")
    return apart / 2 - sum(len(s.options) + s.digits.count(NO_DIGIT) for s in (one, other))


def same_throws(some: Sequence[KeptSheet], others: Sequence[KeptSheet]) -> float:
    """The log odds that the two hold the same throws."""
    if all(_different_digits(a, b) > MAX_DIFFERENT_DIGITS for a in some for b in others):
        return -math.inf  # and spares the search
    return sharing_odds(list(map(_candidates, some)), list(map(_candidates, others)))
