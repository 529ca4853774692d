"""Open the family's scorebook."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from kq_vision.actions.changes import AddPhotos
from kq_vision.actions.photo_job import Job
from kq_vision.actions.step import Step, apply
from kq_vision.book import page_state, uploads
from kq_vision.book.answers import field_positions
from kq_vision.book.database import Database
from kq_vision.book.old_stores import OldPage, add_missing_picture
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.sightings import with_final_ids
from kq_vision.errors import KqError, Warn
from kq_vision.games.answers import lies_at
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.home import home_rules
from kq_vision.photos.sources import Source, photos_in


def open_scorebook(home: Path | None, warn: Warn = lambda warning: None) -> Scorebook:
    """Return the scorebook of a home folder, or with None an empty one in memory.

    `warn` is told of what doesn't stop the work, such as a row that makes no sense. The file isn't
    touched until it is first used. If an earlier release wrote it, it is migrated then.
    """
    return Scorebook(home, warn, _take_old_page)


def _read_old_uploads(db: Database, page: OldPage, warn: Warn) -> Iterator[SheetPhoto]:
    """Read the files that were on the old page, and hold them like files sent today."""
    for data in page.files:
        sheet_photos = []
        for source in photos_in(Source("photo", data.__bytes__)):
            if isinstance(source, Source):
                job = Job(source, positions=field_positions(db, source.digest()))
                sheet_photos += job.run().sheet_photos
        if sheet_photos:
            uploads.hold(db, data, [photo.digest for photo in sheet_photos])
        else:
            warn(KqError("serve.photo-lost"))
        yield from with_final_ids(db, sheet_photos)


def _was_removed(sheet_photo: SheetPhoto, page: OldPage) -> bool:
    crossings = sheet_photo.sighting.crossings
    return any(
        digest == sheet_photo.digest and lies_at(crossings, x, y) for digest, x, y in page.removed
    )


def _take_old_page(db: Database, page: OldPage, home: Path, warn: Warn) -> None:
    """Finish a migration by putting the old page's game on today's page."""
    sheet_photos = list(_read_old_uploads(db, page, warn))
    sheet_ids = page.sheet_ids
    if sheet_ids is None:  # Release 1.0 had no scorebook, so its game is kept now.
        sheet_ids = [photo.id for photo in sheet_photos]
        new = [photo for photo in sheet_photos if not games_holding(db, [photo.id])]
        new = [photo for photo in new if not _was_removed(photo, page)]
        if new:
            settings = Settings(home_rules(home), datetime.now(), one_game=True, on_page=True)
            apply(Step(db), AddPhotos(new, settings))
    for photo in sheet_photos:
        add_missing_picture(db, photo)
    if game_id := page_state.latest_game(db, games_holding(db, sheet_ids)):
        page_state.set_current_game(db, game_id)
    uploads.erase_unneeded(db)
