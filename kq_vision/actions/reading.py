"""Get the sheets of many photos: from the scorebook if it has them, and else by reading them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from kq_vision.actions.photo_job import Job, Observer, Outcome
from kq_vision.book.answers import any_answers, field_positions
from kq_vision.book.database import Database
from kq_vision.book.pictures import open_picture
from kq_vision.book.sheet_rows import sheets_holding
from kq_vision.book.sightings import any_sightings, load_sightings, picture_of, usual_margins
from kq_vision.book.uploads import held_file
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError, UnreadableError
from kq_vision.games.sheet_photo import MIGRATED, SheetPhoto
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source

log = logging.getLogger(__name__)

DEFAULT_ENGINE = "network"
MIN_PHOTOS_FOR_WORKERS = 3  # Fewer photos are read in less time than a worker takes to start.
Plan = Sequence[Job | Outcome]  # For each photo, the job that reads it or what is known of it.


def digest_of(source: Source) -> str:
    """Return a photo's digest. It is empty if the file can't be opened; reading will say why."""
    with suppress(ScanError):
        return source.digest()
    return ""


# Return the same object for the same input, so that its cached properties are reused after each
# answer in a review.
@lru_cache(maxsize=1024)
def with_source(kept: SheetPhoto, source: Source) -> SheetPhoto:
    """Give a kept sheet photo the file that is being scanned. The scorebook has only its name."""
    return replace(kept, source=source, stored=False)


def suits_engine(kept: SheetPhoto, engine: str) -> bool:
    """Tell whether a kept reading may be used. If no `engine` was asked for, any reading may."""
    return not engine or kept.engine in (engine, MIGRATED)


def _kept_outcome(db: Database, source: Source, digest: str, engine: str) -> Outcome | None:
    """Return what the scorebook has of a photo, if it has all the photo's sheets in full."""
    kept = load_sightings(db, "photo", [digest])
    usable = [photo for photo in kept if picture_of(db, photo) and suits_engine(photo, engine)]
    if not usable or len(usable) != kept[0].sheets_in_photo:
        return None
    return Outcome(source, digest, kept[0].time, [with_source(photo, source) for photo in kept])


def plan_reading(
    db: Database,
    sources: Sequence[Source],
    engine: str = "",
    corners: Sequence[float] | None = None,
    observer: Observer | None = None,
) -> Plan:
    """Decide which photos must be read. This is quick, so the scorebook isn't held for long."""
    # Hashing every file takes time, which is wasted if the scorebook knows no photo at all.
    knows_photos = any_answers(db) or any_sightings(db)
    margins = usual_margins(db)
    plan: list[Job | Outcome] = []
    for source in sources:
        digest = digest_of(source) if knows_photos else ""
        kept = None if corners or observer else _kept_outcome(db, source, digest, engine)
        positions = field_positions(db, digest)
        job = Job(source, engine or DEFAULT_ENGINE, positions, corners, observer, margins)
        plan.append(kept or job)
    to_read = sum(isinstance(item, Job) for item in plan)
    log.info("Reading %d photos; the scorebook has the other %d", to_read, len(plan) - to_read)
    return plan


def read_as_planned(plan: Plan, parallel: bool = False) -> Iterable[Outcome]:
    """Yield the outcome of each photo, in order and as soon as it is there."""
    jobs = [item for item in plan if isinstance(item, Job)]
    outcomes: Iterator[Outcome] = map(Job.run, jobs)
    if parallel and len(jobs) >= MIN_PHOTOS_FOR_WORKERS:
        # Imported late, because multiprocessing is slow to load and one photo doesn't need it.
        from kq_vision.actions.workers import run_in_parallel

        outcomes = run_in_parallel(jobs)
    return (next(outcomes) if isinstance(item, Job) else item for item in plan)


def whole_photo(db: Database, sheet_photo: SheetPhoto, file: Source | None = None) -> Photo | None:
    """Open the whole photo that a sheet was read from. Returns None if it is gone.

    The photo comes from `file` if that is unchanged, and otherwise from tonight's uploads.
    """
    if file:
        with suppress(ScanError):
            photo = file.open()
            if photo.digest == sheet_photo.digest:
                return photo
    data = held_file(db, sheet_photo.digest)
    return Photo(data, page=sheet_photo.source.page or 1) if data else None


def best_picture(
    db: Database, sheet_photo: SheetPhoto, file: Source | None = None
) -> tuple[Photo, Sighting]:
    """Open the best picture that there is of a sheet, and return the sighting as it lies in there.

    That is the whole photo, or else its small picture, or else that of another photo of the sheet.
    Raises a `ScanError` if there is none.
    """
    if photo := whole_photo(db, sheet_photo, file):
        return photo, sheet_photo.sighting
    others = load_sightings(db, "sheet", sheets_holding(db, [sheet_photo.id]))
    for candidate in (sheet_photo, *others):
        if picture := picture_of(db, candidate):
            return open_picture(picture, candidate.sighting)
    raise UnreadableError("error.no-photo-kept")
