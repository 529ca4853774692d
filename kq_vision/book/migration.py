"""Bring a home folder up to date: the four stores of releases 1.0 and 1.1 become one scorebook.

It is one transaction, so one that is killed runs again. Where the stores contradict each other,
what `kq-book` showed stands. The old files stay as copies, such as `answers.version-2`.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_vision.book import uploads
from kq_vision.book.answers import (
    is_sound,
    placements,
    put_answer,
    set_answer,
    with_answers,
)
from kq_vision.book.database import ANY, Database
from kq_vision.book.editing import Edit
from kq_vision.book.lessons import renew_lessons
from kq_vision.book.lineups import store_game
from kq_vision.book.matching import Pending, games_holding
from kq_vision.book.players import player_id
from kq_vision.book.schema import STATEMENTS, VERSION
from kq_vision.book.sightings import (
    DIGITS,
    identify,
    load_sightings,
    made_from_digits,
    put_sighting,
)
from kq_vision.book.verdicts import NONSENSE, decode_rules
from kq_vision.errors import KqError, StoreError
from kq_vision.games.answers import Answer, lies_at
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.player_sheet import Naming, PlayerSheet
from kq_vision.games.scoring.score_game import score_game
from kq_vision.games.sheet_photo import MIGRATED, TYPED, SheetPhoto
from kq_vision.games.unscored_game import UnscoredGame
from kq_vision.home import home_rules
from kq_vision.photos.sources import Source, photos_in
from kq_vision.photos.times import PhotoTime
from kq_vision.reading import pictures
from kq_vision.reading.job import Job, short_id
from kq_vision.sheets import Doubt, Sheet

OLD_STORES = ("answers", "hands", "table")
MAX_SHEETS_IN_PHOTO = 20
LESSON_CELL_PX, LESSON_MARGIN_PX = 72, 12  # of the 36 patches in an old lesson's picture
_FOUND_BY_SCORING = ("same-player", "incomplete-sheet", "place-in-doubt", "uncertain-cells")
_ONE_MISSING = ("unread-photo", "cut-off-sheet")  # each such doubt stood for one sheet

Tables = dict[str, list[Any]]
Warn = Callable[[KqError], None]


def old_files(home: Path) -> list[Path]:
    paths = [home / f"{name}.sqlite3" for name in OLD_STORES]
    return [path for path in paths if os.path.exists(path)]


def _tables(connection: sqlite3.Connection) -> Tables:
    names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return {
        n: connection.execute(f'SELECT * FROM "{n}" ORDER BY rowid').fetchall() for (n,) in names
    }


def _old_tables(home: Path, warn: Warn) -> Tables:
    """Read the old files whole. A damaged one costs only what it held."""
    tables: Tables = {}
    for path in old_files(home):
        try:
            with closing(sqlite3.connect(path)) as connection:
                tables |= _tables(connection)
        except sqlite3.OperationalError:
            raise  # locked or not readable, which may pass
        except sqlite3.DatabaseError:
            warn(StoreError("store.old-damaged", path=path))
    return tables


def _each(db: Database, rows: list[Any], take: Callable[[Any], None]) -> None:
    """Take the rows over, passing over any that makes no sense."""
    for row in rows:
        db.run("SAVEPOINT one_row")
        try:
            take(row)
        except (*NONSENSE, sqlite3.IntegrityError, cv2.error):
            db.run("ROLLBACK TO one_row")
            db.pass_over()
        db.run("RELEASE one_row")


def _take_answers(db: Database, old: Tables) -> None:
    first = [(*row[:3], "cell", row[3]) for row in old.get("cells", [])]
    first += [(*row[:3], "name", row[3]) for row in old.get("names", [])]
    first += [(photo, 0, 0, "corners", value) for photo, value in old.get("corners", [])]

    def take(row: Any) -> None:
        if not is_sound(Answer(*row)):
            raise ValueError(row)
        put_answer(db, Answer(*row))

    _each(db, [(*row, at) for at, row in enumerate(first)] + old.get("notes", []), take)


def _field_picture(patches: bytes) -> bytes:
    """Join an old lesson's 36 overlapping patches into a picture of the field."""
    grid = np.asarray(cv2.imdecode(np.frombuffer(patches, np.uint8), cv2.IMREAD_GRAYSCALE))
    side, margin = LESSON_CELL_PX + 2 * LESSON_MARGIN_PX, LESSON_MARGIN_PX
    inner = [cell * side + margin + n for cell in range(SIZE) for n in range(LESSON_CELL_PX)]
    lines = [*range(margin), *inner, *range(SIZE * side - margin, SIZE * side)]
    padding = pictures.MARGIN_PX * LESSON_CELL_PX // pictures.CELL_PX - margin
    field = np.pad(grid[np.ix_(lines, lines)], padding, mode="edge")
    size = SIZE * pictures.CELL_PX + 2 * pictures.MARGIN_PX
    return pictures.encode(
        np.asarray(cv2.resize(field, (size, size), interpolation=cv2.INTER_AREA))
    )


def _take_lesson(db: Database, row: Any) -> None:
    sheet, photo, player, _, at, labels, model, shapes, patches = row
    values = {"at": float(at), "labels": labels, "model": model, "shapes": shapes}
    picture, player = _field_picture(patches), player_id(db, player)
    db.put("lessons", id=sheet, photo=photo, player=player, picture=picture, **values)


def _entry(db: Database, row: Any, played: datetime) -> PlayerSheet:
    """Make a sighting of a kept sheet's digits for each of its photos, with its answers."""
    _, key, player, named_by, text, _, *more = row
    options, places, said = map(json.loads, more)
    digits = [DIGITS.index(digit) for digit in text]
    likely = {CELL_NAMES.index(cell): own for cell, own in options.items()}
    engine = MIGRATED if places else TYPED
    label = "" if named_by or player == key else f"{player}.jpg"
    photos = []
    for sighting, (digest, x, y) in ({key: (f"{TYPED} {key}", 0, 0)} | places).items():
        if "-" in sighting and sighting != key:  # a second copy of a file
            continue
        ids = [short_id(f"{digest}/{index}") for index in range(MAX_SHEETS_IN_PHOTO)]
        seen = made_from_digits(digits, likely, x, y)
        seen = replace(seen, index=ids.index(sighting) if sighting in ids else 0)
        time = PhotoTime(played, origin="sent")
        photo = SheetPhoto(sighting, digest, Source(label), time, seen, engine, 0, stored=True)
        for topic, (at, _) in said.items():
            if topic in CELL_NAMES:
                cell = CELL_NAMES.index(topic)
                set_answer(db, photo, cell, digits[cell], at)
        at = max([0, *(at for at, _ in said.values())])
        set_answer(db, photo, "name", player if named_by == "person" else None, at)
        set_answer(db, photo, "dropped", 1 if "dropped" in said else None, at)
        photos.append(photo)
    naming = Naming(player, named_by) if named_by else Naming()
    return PlayerSheet(
        id=photos[0].id,
        photos=tuple(with_answers(db, photos)),
        naming=naming,
        pinned=True,
        fuse=False,
    )


def _as_it_was(sheet: Sheet, row: Any) -> Sheet:
    options = json.loads(row[6])
    return replace(sheet, player=row[2], uncertain=list(options), options=options)


def _take_game(db: Database, row: Any, sheets: list[Any]) -> None:
    key, played, entered, stands, rules, doubts = row
    played = datetime.fromisoformat(played)
    doubts = [Doubt(code, sheet, tuple(cells)) for code, sheet, cells in json.loads(doubts)]
    lineup = UnscoredGame(
        id=key,
        rules=decode_rules(rules),
        played=played,
        entered=datetime.fromisoformat(entered),
        sheets=tuple(_entry(db, sheet, played) for sheet in sheets),
        on_page=Doubt("waiting") in doubts,
        waiting=Doubt("waiting") in doubts,
        doubts=tuple(
            doubt for doubt in doubts if doubt.code not in (*_FOUND_BY_SCORING, "waiting")
        ),
        expected=len(sheets) + sum(doubt.code in _ONE_MISSING for doubt in doubts),
    )
    game, rows = score_game(replace(lineup, prior=None)), {sheet[1]: sheet for sheet in sheets}
    shown = [_as_it_was(each, rows[each.duplicate_of or each.id]) for each in game.sheets]
    store_game(
        db, lineup, replace(game, sheets=shown, doubts=doubts, accepted=bool(stands), questions=[])
    )


def give_picture(db: Database, photo: SheetPhoto) -> None:
    """Add what a migrated sighting lacks, now that its photo was read. Its digits stay."""
    for old in with_answers(db, load_sightings(db, "id", [photo.id])):
        new = photo
        if old.engine == MIGRATED:
            seen = photo.sighting
            moved = replace(
                old.sighting, crossings=seen.crossings, index=seen.index, inverted=seen.inverted
            )
            new = replace(photo, sighting=moved, engine=MIGRATED, time=photo.time or old.time)
            # The answers that held move to the real field, and those that lay there unheeded go.
            for topic in (*range(len(CELL_NAMES)), "name", "dropped"):
                answer = old.answers.get(topic)
                set_answer(db, old, topic, None, 0)
                set_answer(db, new, topic, answer and answer.value, answer.at if answer else 0)
        put_sighting(db, new, db.value("SELECT sheet FROM sightings WHERE id = ?", photo.id))


def _uploaded(db: Database, old: Tables, warn: Warn) -> Iterator[SheetPhoto]:
    """Read the photos that were on the page, and hold them as uploads."""
    for _, data in old.get("photos", []):
        content = data if isinstance(data, bytes) else b""
        found = photos_in(Source("photo", content.__bytes__))
        jobs = [
            Job(s, placements=placements(db, s.digest())) for s in found if isinstance(s, Source)
        ]
        photos = [photo for job in jobs for photo in job.run().evidence]
        if photos:
            uploads.hold(db, content, [photo.digest for photo in photos])
        else:
            warn(KqError("serve.photo-lost"))
        yield from identify(db, photos)


def _take_page(db: Database, old: Tables, home: Path, warn: Warn) -> None:
    settings, photos = dict(old.get("settings", [])), list(_uploaded(db, old, warn))
    if isinstance(settings.get("token"), str):
        db.put("settings", id="token", value=settings["token"])
    on_page = [photo.id for photo in photos]
    try:
        evening = json.loads(settings["evening"])
        db.put("settings", id="game key", value=str(evening["key"]))
        on_page = list(evening["on_hand"])
    except NONSENSE:  # release 1.0 had no scorebook, so its game is kept now
        removed = [
            row for row in old.get("removed", []) if all(isinstance(n, float) for n in row[1:])
        ]
        new = [
            photo
            for photo in photos
            if not any(
                p == photo.digest and lies_at(photo.sighting.crossings, x, y) for p, x, y in removed
            )
            if not games_holding(db, [photo.id])
        ]
        Edit(
            db,
            pending=Pending(
                new, Settings(home_rules(home), datetime.now(), one_game=True, on_page=True)
            ),
        ).settle()
    for photo in photos:
        give_picture(db, photo)
    games = f"SELECT id FROM games WHERE id {ANY} ORDER BY entered DESC"
    if game := db.value(games, games_holding(db, on_page)):
        db.put("settings", id=uploads.CURRENT_GAME, value=game)
    uploads.tidy(db)


def _copy_aside(path: Path) -> None:
    copy, partial = path.with_suffix(".version-1"), path.with_suffix(".partial")
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as target:
            source.backup(target)
        partial.replace(copy)
    finally:
        partial.unlink(missing_ok=True)


def _retire(path: Path) -> None:
    """Rename an old file, so that it is plainly a copy."""
    version = "damaged"
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
    with suppress(OSError):
        if not (copy := path.with_suffix(f".version-{version}")).exists():
            path.rename(copy)


def _migrate(db: Database, home: Path | None, warn: Warn) -> None:
    old = _tables(db.connection)
    for table in old:
        db.run(f'DROP TABLE "{table}"')
    for statement in STATEMENTS:
        db.run(statement)
    db.run(f"PRAGMA user_version = {VERSION}")
    if home:
        old |= _old_tables(home, warn)
        sheets: dict[str, list[Any]] = {}
        for sheet in old.get("sheets", []):
            sheets.setdefault(sheet[0], []).append(sheet)
        _take_answers(db, old)
        _each(db, old.get("lessons", []), lambda row: _take_lesson(db, row))
        _each(db, old.get("games", []), lambda row: _take_game(db, row, sheets[row[0]]))
        renew_lessons(db)
        _take_page(db, old, home, warn)


def upgrade(db: Database, home: Path | None, warn: Warn, on_disk: bool) -> None:
    """Make the tables, and fill them from the old stores in `home`, unless that was done."""
    if db.value("PRAGMA user_version") < VERSION:
        if not db.value("PRAGMA page_count"):
            db.run("PRAGMA auto_vacuum = FULL")
        with db.connection:
            db.run("BEGIN IMMEDIATE")
            found = db.value("PRAGMA user_version")  # another command may have been quicker
            if home and on_disk and found == 1:
                _copy_aside(home / "scorebook.sqlite3")
            if found < VERSION:
                _migrate(db, home, warn)
    if home and on_disk:
        for path in old_files(home):
            _retire(path)
