"""What a person can change about a sheet. The terminal, the book and the page all call these.

A sheet goes by the id of any of its photos. Most edits are answers, which None takes back.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from kq_rules.sheet import CELL_NAMES
from kq_vision import pipeline
from kq_vision.arrays import Points
from kq_vision.book.answers import PLACEMENTS, now, put_answer, set_answer, with_answers
from kq_vision.book.database import ANY
from kq_vision.book.editing import Edit
from kq_vision.book.matching import games_holding
from kq_vision.book.players import player_id
from kq_vision.book.sightings import put_sighting
from kq_vision.book.uploads import photo_of
from kq_vision.digits.candidates import position_after_answer
from kq_vision.errors import ConflictError
from kq_vision.games.answers import Answer, Topic
from kq_vision.games.sheet_photo import MIGRATED, TYPED, SheetPhoto
from kq_vision.parsing import clean_name
from kq_vision.photos.patches import corners_of
from kq_vision.reading.pictures import sheet_picture
from kq_vision.sheets import OWN


def _kept_sheets(edit: Edit, sheet: str) -> list[str]:
    """The scorebook's id of the sheet, if it is kept."""
    photos = [photo.id for photo in edit.photos_of(sheet)]
    if not photos:
        return [sheet]
    return edit.db.column(f"SELECT DISTINCT sheet FROM sightings WHERE id {ANY}", photos)


def game_of(edit: Edit, sheet: str) -> str:
    """The kept game that holds the sheet, or nothing."""
    return edit.db.value(f"SELECT game FROM sheets WHERE id {ANY}", _kept_sheets(edit, sheet)) or ""


def answered_photos(edit: Edit, sheet: str) -> list[SheetPhoto]:
    """The sheet's photos with their answers, for an edit that needs digits."""
    if photos := edit.photos_of(sheet):
        return with_answers(edit.db, photos)
    raise ConflictError("book.total-only")


def _answer(edit: Edit, photos: Sequence[SheetPhoto], topic: Topic, value: object) -> None:
    """Write an answer on each photo, so that any of them alone brings it back."""
    at = now(edit.db)
    for photo in photos:
        set_answer(edit.db, photo, topic, value, at)
        edit.answered.add(photo.id)
    for game in games_holding(edit.db, [photo.id for photo in photos]):
        edit.touch(game)


def _touch_doubting(edit: Edit, sheet: str) -> None:
    """Have the games scored again that wait to hear where the sheet belongs."""
    for photo in edit.photos_of(sheet):
        doubting = "SELECT id FROM verdicts WHERE instr(doubts, json_quote(?))"
        edit.pending.edited.update(edit.db.column(doubting, photo.id))


def set_cell(edit: Edit, sheet: str, cell: int, value: int | None) -> None:
    """Say what is in a cell: 0..9 or EMPTY. The first answer may move a field that is in doubt."""
    for photo in answered_photos(edit, sheet):
        if value is None or cell != photo.telling_cell or photo.answered_cells:
            continue
        if (crossings := position_after_answer(photo.sighting, cell, value)) is not None:
            place(edit, photo.id, corners_of(crossings).ravel().tolist(), as_given=True)
    edit.describe("step.cell", cell=CELL_NAMES[cell])
    _answer(edit, answered_photos(edit, sheet), cell, value)


def set_name(edit: Edit, sheet: str, name: str | None) -> None:
    """Say whose sheet it is."""
    name = None if name is None else clean_name(name)
    edit.describe("step.name" if name else "step.unname", player=name)
    if photos := edit.photos_of(sheet):
        _answer(edit, photos, "name", name)
    else:
        edit.touch(game_of(edit, sheet))
        player = player_id(edit.db, name) if name else None
        edit.db.run("UPDATE sheets SET player = ? WHERE id = ?", player, sheet)


def move(edit: Edit, sheet: str, other: str | None) -> None:
    """Put a sheet into the game of the sheet `other`, or with OWN into its own. It counts there."""
    edit.describe("step.move")
    named = "" if other in (None, OWN) else str(other)
    photos, target = edit.photos_of(sheet), edit.photos_of(named) if named else ()
    if not photos or (named and not target):
        _move_row(edit, sheet, named and game_of(edit, named))
        return
    own = [photo.id for photo in photos]
    if any(photo.answer("game") in own for photo in with_answers(edit.db, target)):
        _answer(edit, target, "game", None)  # neither would lead anywhere
    _touch_doubting(edit, sheet)
    edit.pending.moved.update(_kept_sheets(edit, sheet))
    _answer(edit, photos, "game", None if other in own else other)
    _answer(edit, photos, "dropped", None)


def _move_row(edit: Edit, sheet: str, game: str) -> None:
    """Put a kept sheet into a kept game, where either has no photo to tie an answer to."""
    if not game or not game_of(edit, sheet):
        raise ConflictError("book.move-needs-game")
    edit.touch(game_of(edit, sheet))
    edit.touch(game)
    _answer(edit, edit.photos_of(sheet), "game", None)
    edit.db.run(f"UPDATE sheets SET game = ? WHERE id {ANY}", game, _kept_sheets(edit, sheet))


def drop(edit: Edit, sheet: str, dropped: bool = True) -> None:
    """Leave a sheet out of its game, or count it again. One that was only typed is removed."""
    edit.describe("step.drop" if dropped else "step.restore")
    photos = edit.photos_of(sheet)
    if dropped and all(photo.engine == TYPED for photo in photos):
        remove_sheet(edit, sheet)
    else:
        _touch_doubting(edit, sheet)
        _answer(edit, photos, "dropped", 1 if dropped else None)


def retake(edit: Edit, photo: str, of: str | None) -> None:
    """Say that this photo replaces the sheet `of`; or with OWN, that it repeats no other."""
    edit.describe("step.retake")
    if of not in (None, OWN):
        answered_photos(edit, str(of))
    if of != photo:
        _touch_doubting(edit, photo)
        edit.pending.rematch.update(_kept_sheets(edit, photo))
        _answer(
            edit, [each for each in answered_photos(edit, photo) if each.id == photo], "retake", of
        )


def complete(edit: Edit, sheets: Sequence[str], is_complete: bool = True) -> None:
    """Say that no sheet is missing from the game of these."""
    edit.describe("step.complete")
    for sheet in sheets:
        _answer(edit, edit.photos_of(sheet), "complete", 1 if is_complete else None)


def restore(edit: Edit, sheet: str) -> None:
    """Take back all that was said about where a sheet belongs."""
    edit.describe("step.restore")
    photos = with_answers(edit.db, edit.photos_of(sheet))
    if any(photo.answer("game") for photo in photos):
        edit.pending.moved.update(_kept_sheets(edit, sheet))
    if any(photo.answer("retake") for photo in photos):
        edit.pending.rematch.update(_kept_sheets(edit, sheet))
    for kind in ("game", "dropped", "complete", "retake"):
        _answer(edit, photos, kind, None)


def remove_sheet(edit: Edit, sheet: str) -> None:
    """Take a sheet out of the scorebook, with its photos and its lesson.

    Its answers stay, so that keeping the photo again brings it back as it was.
    """
    edit.describe("step.remove-sheet")
    db, kept, photos = edit.db, _kept_sheets(edit, sheet), edit.photos_of(sheet)
    _touch_doubting(edit, sheet)
    edit.touch(game_of(edit, sheet))
    typed = [photo.digest for photo in photos if photo.engine == TYPED]
    db.run(f"DELETE FROM answers WHERE photo {ANY}", typed)
    for table in ("lessons", "pictures", "sightings"):
        db.run(f"DELETE FROM {table} WHERE id {ANY}", [photo.id for photo in photos])
    db.run(f"DELETE FROM sheets WHERE id {ANY}", kept)


def replace_sighting(edit: Edit, photo: SheetPhoto) -> None:
    """Store a new reading of a sighting, if that is kept."""
    if sheet := edit.db.value("SELECT sheet FROM sightings WHERE id = ?", photo.id):
        put_sighting(edit.db, replace(photo, answers={}), sheet)
        edit.touch(edit.db.value("SELECT game FROM sheets WHERE id = ?", sheet))


def set_corners(edit: Edit, photo: SheetPhoto, corners: Sequence[float]) -> None:
    """Store the corners with which a photo was just read, as those of its only field."""
    edit.describe("step.corners")
    db = edit.db
    db.run(f"DELETE FROM answers WHERE photo = ? AND kind {ANY}", photo.digest, PLACEMENTS)
    put_answer(db, Answer(photo.digest, 0, 0, "corners", json.dumps(corners), now(db)))
    replace_sighting(edit, photo)


def _mapped(points: Points, source: Points, target: Points) -> Points:
    """Carry points from one picture of a field to another, given the crossings in both."""
    here, there = (corners_of(each).astype(np.float32) for each in (source, target))
    matrix = cv2.getPerspectiveTransform(here, there)
    return np.asarray(cv2.perspectiveTransform(points, matrix))


def place(edit: Edit, photo: str, corners: Sequence[float] | None, as_given: bool = False) -> None:
    """Read a photo's field again from other corners, or with None from where the scanner finds it.

    The corners come in any order, or `as_given` from A1 past F1. The photo's other fields stay.
    Raises `UsageError` or a `ScanError` where there is no field.
    """
    edit.describe("step.corners")
    (old,) = (each for each in answered_photos(edit, photo) if each.id == photo)
    picture, inside = photo_of(edit.db, old)
    engine = "network" if old.engine in (TYPED, MIGRATED) else old.engine
    there = None
    if corners:
        points = np.reshape(corners, (1, 4, 2)).astype(float)
        there = _mapped(points, old.sighting.crossings, inside.crossings).ravel().tolist()
    found = pipeline.read_photo(
        picture, pipeline.reader_for(engine), there, None, as_given and bool(corners)
    )
    seen = min(found, key=lambda s: np.linalg.norm(s.crossings[3, 3] - inside.crossings[3, 3]))
    crossings = _mapped(seen.crossings, inside.crossings, old.sighting.crossings)
    sighting = replace(seen, index=old.sighting.index, crossings=crossings)
    new = replace(old, sighting=sighting, engine=engine, picture=sheet_picture(picture, seen))
    _answer(edit, [old], "field", None)
    if corners:
        final = list(corners) if as_given else corners_of(crossings).ravel().tolist()
        _answer(edit, [new], "field", json.dumps(final))
    else:
        edit.db.run("DELETE FROM answers WHERE photo = ? AND kind = 'corners'", old.digest)
    replace_sighting(edit, new)
    edit.scanned = {  # the step's further answers lie on the new field
        key: tuple(new if each.id == photo else each for each in photos)
        for key, photos in edit.scanned.items()
    }
