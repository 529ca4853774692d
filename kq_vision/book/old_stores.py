"""Copy what releases 1.0 and 1.1 stored into the scorebook's tables.

Stored results are copied, and no game is weighed again. Where the old stores contradict each other,
the old scorebook wins, because that is what `kq-book` showed.
"""

import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import cv2
import numpy as np

from kq_rules import Rules, score_sheet
from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, CELLS, as_rows
from kq_vision.book import pictures
from kq_vision.book.answers import is_valid, put_answer, set_answer, with_answers
from kq_vision.book.database import BAD_ROW_ERRORS, Database
from kq_vision.book.ids import short_id
from kq_vision.book.players import player_id
from kq_vision.book.schema import GAME_KEY, TOKEN
from kq_vision.book.sheet_rows import sheets_holding
from kq_vision.book.sightings import DIGITS, load_sightings, put_sighting, sighting_from_digits
from kq_vision.book.unscored_games import store_game
from kq_vision.book.verdicts import decode_rules
from kq_vision.games.answers import Answer
from kq_vision.games.player_sheet import PlayerSheet
from kq_vision.games.sheet_photo import MIGRATED, TYPED, SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import EMPTY, Doubt, Game, Sheet
from kq_vision.total_range import total_range

# An old id is a hash of the photo's digest and the sheet's index in the photo. The index wasn't
# stored, so it is found by trying this many.
MAX_SHEETS_IN_PHOTO = 20
LESSON_CELL_PX = 72  # The side of a cell in an old lesson's picture.
LESSON_MARGIN_PX = 12  # What that picture shows around each cell.
# These doubts are found again whenever a game is scored. The others arose from grouping.
_DOUBTS_FROM_SCORING = (
    *("waiting", "same-player", "incomplete-sheet", "place-in-doubt", "uncertain-cells"),
)
_DOUBTS_FOR_A_SHEET = ("unread-photo", "cut-off-sheet")  # Each stood for one missing sheet.

Tables = dict[str, list[Any]]  # The rows of each table, keyed by its name.


class OldPage(NamedTuple):
    """What was on the page of an earlier release."""

    files: list[bytes]
    # The sheets of the game on the page. None for release 1.0, which kept no games.
    sheet_ids: list[str] | None
    removed: list[tuple[str, float, float]]  # The photo's digest, x and y of each removed sheet.


class _OldSheet(NamedTuple):
    """A row of the table `sheets` in a scorebook of version 1."""

    id: str
    player: str
    named_by: str | None  # None if `player` is only a file's name.
    digits: list[int]
    options: dict[str, list[int]]  # The likely digits of each uncertain cell.
    photos: dict[str, Any]  # The digest, x and y of each sighting, keyed by the sighting's id.
    # When each answer was given, keyed by its topic: a cell's name, "name" or "dropped".
    answered_at: dict[str, float]

    @classmethod
    def from_row(cls, row: Any) -> "_OldSheet":
        _, sheet_id, player, named_by, text, _, options, photos, answers = row
        digits = [DIGITS.index(digit) for digit in text]
        times = {topic: at for topic, (at, _) in json.loads(answers).items()}
        return cls(
            sheet_id, player, named_by, digits, json.loads(options), json.loads(photos), times
        )

    @property
    def options_by_number(self) -> dict[int, list[int]]:
        return {CELL_NAMES.index(cell): digits for cell, digits in self.options.items()}


def _copy_rows(db: Database, rows: list[Any], copy: Callable[[Any], None]) -> None:
    """Copy each row. One that makes no sense is skipped with a warning, and leaves no trace."""
    for row in rows:
        db.run("SAVEPOINT one_row")
        try:
            copy(row)
        except (*BAD_ROW_ERRORS, sqlite3.IntegrityError, cv2.error):
            db.run("ROLLBACK TO one_row")
            db.warn_of_bad_row()
        db.run("RELEASE one_row")


def copy_answers(db: Database, old: Tables) -> None:
    """Copy `answers.sqlite3`. Version 1 had a table for each kind, and version 2 has `notes`."""
    untimed = [(*row[:3], "cell", row[3]) for row in old.get("cells", [])]
    untimed += [(*row[:3], "name", row[3]) for row in old.get("names", [])]
    untimed += [(photo, 0, 0, "corners", value) for photo, value in old.get("corners", [])]

    def copy(row: Any) -> None:
        if not is_valid(Answer(*row)):
            raise ValueError(row)
        put_answer(db, Answer(*row))

    # Numbering the answers of version 1 keeps their order, and makes them older than all others.
    _copy_rows(db, [(*row, at) for at, row in enumerate(untimed)] + old.get("notes", []), copy)


def _field_picture(patches: bytes) -> bytes:
    """Join the 36 overlapping patches of an old lesson's picture into one picture of the field."""
    grid = np.asarray(cv2.imdecode(np.frombuffer(patches, np.uint8), cv2.IMREAD_GRAYSCALE))
    margin = LESSON_MARGIN_PX
    patch = LESSON_CELL_PX + 2 * margin
    # Keep the pixel rows and columns of the cells themselves, and of the outer margin.
    inner = [cell * patch + margin + n for cell in range(SIZE) for n in range(LESSON_CELL_PX)]
    lines = [*range(margin), *inner, *range(SIZE * patch - margin, SIZE * patch)]
    padding = pictures.MARGIN_PX * LESSON_CELL_PX // pictures.CELL_PX - margin
    field = np.pad(grid[np.ix_(lines, lines)], padding, mode="edge")
    side = SIZE * pictures.CELL_PX + 2 * pictures.MARGIN_PX
    resized = cv2.resize(field, (side, side), interpolation=cv2.INTER_AREA)
    return pictures.encode(np.asarray(resized))


def copy_lessons(db: Database, old: Tables) -> None:
    """Copy the learned handwriting from `hands.sqlite3`."""

    def copy(row: Any) -> None:
        sheet_id, digest, player, _, at, labels, model, shapes, patches = row
        db.put(
            "lessons",
            id=sheet_id,
            photo=digest,
            player=player_id(db, player),
            at=float(at),
            labels=labels,
            model=model,
            shapes=shapes,
            picture=_field_picture(patches),
        )

    _copy_rows(db, old.get("lessons", []), copy)


def _sheet_photos(old: _OldSheet, played: datetime) -> list[SheetPhoto]:
    """Make a sheet photo for each photo of an old sheet, all with the sheet's stored digits.

    The photo that counted in the ranking comes first.
    """
    has_file_name = not old.named_by and old.player != old.id
    photos = []
    for photo_id, (digest, x, y) in ({old.id: (f"{TYPED} {old.id}", 0, 0)} | old.photos).items():
        if "-" in photo_id and photo_id != old.id:  # This is only a second copy of a file.
            continue
        ids_by_index = [short_id(f"{digest}/{index}") for index in range(MAX_SHEETS_IN_PHOTO)]
        index = ids_by_index.index(photo_id) if photo_id in ids_by_index else 0
        sighting = sighting_from_digits(old.digits, old.options_by_number, x, y)
        photo = SheetPhoto(
            id=photo_id,
            digest=digest,
            source=Source(f"{old.player}.jpg" if has_file_name else ""),
            time=PhotoTime(played, origin="sent"),
            sighting=replace(sighting, index=index),
            engine=MIGRATED if old.photos else TYPED,
            sheets_in_photo=0,
            stored=True,
        )
        photos.append(photo)
    return photos


def _copy_sheet_answers(db: Database, old: _OldSheet, photo: SheetPhoto) -> None:
    """Make a photo's answers agree with what the old scorebook showed of its sheet."""
    for cell, name in enumerate(CELL_NAMES):
        if name in old.answered_at:
            set_answer(db, photo, cell, old.digits[cell], old.answered_at[name])
    latest = max(old.answered_at.values(), default=0)
    set_answer(db, photo, "name", old.player if old.named_by == "person" else None, latest)
    set_answer(db, photo, "dropped", 1 if "dropped" in old.answered_at else None, latest)


def _scored_sheet(old: _OldSheet, photo: SheetPhoto, rules: Rules) -> Sheet:
    """Make the result that the old scorebook showed for a sheet."""
    is_complete = EMPTY not in old.digits
    options = {
        cell: sorted({old.digits[cell], *digits} - {EMPTY})
        for cell, digits in old.options_by_number.items()
    }
    confidence = photo.sighting.reading.chances[range(CELLS), old.digits].round(4)
    return Sheet(
        id=photo.id,
        index=photo.sighting.index,
        taken=None,
        digits=as_rows([None if digit == EMPTY else digit for digit in old.digits]),
        confidence=as_rows(confidence.tolist()),
        uncertain=list(old.options),
        settled=[],
        corners=[],
        score=score_sheet(as_rows(old.digits), rules) if is_complete else None,
        total_range=total_range(old.digits, options, rules) if is_complete else None,
        player=old.player,
        named_by=old.named_by or "file",
        unnamed=not old.named_by,
        duplicate_of=None if photo.id == old.id else old.id,
        dropped="dropped" in old.answered_at,
        answered=[name for name in CELL_NAMES if name in old.answered_at],
        options=old.options,
    )


def _copy_game(db: Database, row: Any, sheet_rows: Sequence[Any]) -> None:
    game_id, played_text, entered, accepted, rules_text, doubts_text = row
    played = datetime.fromisoformat(played_text)
    rules = decode_rules(rules_text)
    doubts = [Doubt(code, sheet, tuple(cells)) for code, sheet, cells in json.loads(doubts_text)]
    player_sheets = []
    scored_sheets = []
    for old in map(_OldSheet.from_row, sheet_rows):
        photos = _sheet_photos(old, played)
        for photo in photos:
            _copy_sheet_answers(db, old, photo)
            scored_sheets.append(_scored_sheet(old, photo, rules))
        player_sheets.append(PlayerSheet(id=old.id, photos=tuple(photos), pinned=True))
    is_waiting = Doubt("waiting") in doubts
    unscored = UnscoredGame(
        id=game_id,
        rules=rules,
        played=played,
        entered=datetime.fromisoformat(entered),
        sheets=tuple(player_sheets),
        on_page=is_waiting,
        waiting=is_waiting,
        doubts=tuple(doubt for doubt in doubts if doubt.code not in _DOUBTS_FROM_SCORING),
        expected=len(sheet_rows) + sum(doubt.code in _DOUBTS_FOR_A_SHEET for doubt in doubts),
    )
    scored = Game(
        id=game_id,
        played=played,
        rules=rules,
        sheets=scored_sheets,
        cross_checked=False,
        disagreements=[],
        doubts=doubts,
        accepted=bool(accepted),
    )
    store_game(db, unscored, scored)


def copy_games(db: Database, old: Tables) -> None:
    """Copy the games of a scorebook of version 1. It stored digits, but no readings or pictures."""
    sheets_by_game: dict[str, list[Any]] = {}
    for row in old.get("sheets", []):
        sheets_by_game.setdefault(row[0], []).append(row)
    _copy_rows(db, old.get("games", []), lambda row: _copy_game(db, row, sheets_by_game[row[0]]))


def copy_page_settings(db: Database, old: Tables) -> OldPage:
    """Copy the token and the game's key from `table.sqlite3`, and return the rest of the page."""
    settings = dict(old.get("settings", []))
    if isinstance(settings.get("token"), str):
        db.put("settings", id=TOKEN, value=settings["token"])
    try:
        evening = json.loads(settings["evening"])
        db.put("settings", id=GAME_KEY, value=str(evening["key"]))
        sheet_ids = list(evening["on_hand"])
    except BAD_ROW_ERRORS:
        sheet_ids = None
    removed = [row for row in old.get("removed", []) if all(isinstance(n, float) for n in row[1:])]
    files = [data if isinstance(data, bytes) else b"" for _, data in old.get("photos", [])]
    return OldPage(files, sheet_ids, removed)


def add_missing_picture(db: Database, read: SheetPhoto) -> None:
    """Store the picture of a sighting that has none, now that its photo was `read` again.

    A migrated sighting keeps its digits, and gets the true position of its field in place of a
    made-up one. Any other sighting, such as one from an automatic back-up, gets the new reading.
    """
    for old in with_answers(db, load_sightings(db, "id", [read.id])):
        new = read
        if old.engine == MIGRATED:
            sighting = replace(
                old.sighting,
                crossings=read.sighting.crossings,
                index=read.sighting.index,
                inverted=read.sighting.inverted,
            )
            new = replace(read, sighting=sighting, engine=MIGRATED, time=read.time or old.time)
            # Move the answers from the made-up field to the true one. Answers that lay on the true
            # field already had no effect on the result, so they are replaced or deleted.
            for topic in (*range(CELLS), "name", "dropped"):
                answer = old.answers.get(topic)
                set_answer(db, old, topic, None, 0)
                set_answer(db, new, topic, answer and answer.value, answer.at if answer else 0)
        put_sighting(db, new, min(sheets_holding(db, [read.id])))
