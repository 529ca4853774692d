"""Scan photos. `scan_photos` lists the steps, for the command and the library alike."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from kq_vision import pipeline
from kq_vision.actions.changes import ForgetPhotos, SetCorners
from kq_vision.actions.photo_job import Observer, Outcome
from kq_vision.actions.reading import DEFAULT_ENGINE, digest_of, plan_reading, read_as_planned
from kq_vision.actions.regrouping import no_progress
from kq_vision.actions.scan_book import ScanBook
from kq_vision.actions.scanned_games import Scan, UnreadPage
from kq_vision.actions.step import apply
from kq_vision.book.answers import has_answers
from kq_vision.book.database import Database
from kq_vision.book.lessons import lessons_from
from kq_vision.book.old_stores import add_missing_picture
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sightings import kept_digests, with_final_ids, without_picture
from kq_vision.errors import KqError, UsageError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.grouping.same_game import Progress
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos.sources import Source, UnreadFile, paths_without_a_sheet

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScanOptions:
    """How a person wants photos to be scanned."""

    settings: Settings
    force_rules: bool = False  # The settings' rules also hold for games that are kept already.
    engine: str = ""  # If set, kept photos that another engine read are read again.
    corners: Sequence[float] | None = None  # The field's corners. Only one photo may be scanned.
    since: date | None = None  # Games from before this day are left out.
    forget: bool = False  # First erase what was said about these photos.
    parallel: bool = False  # Read the photos in several processes.


@dataclass(frozen=True)
class Watcher:
    """Functions that let a program follow a scan, to show progress or save each stage's picture."""

    reading: Callable[[Iterable[Outcome]], Iterable[Outcome]] = iter  # Passes each outcome on.
    grouping: Progress = no_progress
    stages: Observer | None = None


def scan_photos(
    scorebook: Scorebook,
    files: Sequence[Source | UnreadFile],
    options: ScanOptions,
    watcher: Watcher | None = None,
) -> Scan:
    """Read photos, and sort them into games beside those in the scorebook.

    `files` is what `photos.folders.find_photos` found. No game is stored until `Scan.keep` is
    called. A photo that can't be scored raises nothing, and is listed in the result's `errors`.
    """
    book = ScanBook(scorebook)
    watcher = watcher or Watcher()
    sources = [file for file in files if isinstance(file, Source)]
    _check_options(options, sources)

    if options.forget:
        _forget(book, sources)
    outcomes = _read_new_photos(book, sources, options, watcher)
    photos = sheet_photos_in(book, outcomes)
    if options.corners and photos:
        corners = SetCorners(photos[0], options.corners)
        book.step(lambda step: apply(step, corners), continues=True)

    # This adds the photos to the scorebook, loads their games, and takes the adding back.
    scan = Scan(
        book,
        photos,
        unread_pages(files, outcomes),
        options.settings,
        force_rules=options.force_rules,
        engine=options.engine,
        progress=watcher.grouping,
    )
    scan.stage_failures = [warning for outcome in outcomes for warning in outcome.warnings]
    if options.since:
        scan.leave_out_before(options.since)
    scan.pass_answers_on()
    log.info("Found %d sheets in %d games", len(scan.result.sheets), len(scan.result.games))
    return scan


def _check_options(options: ScanOptions, sources: Sequence[Source]) -> None:
    if options.corners and len(sources) > 1:
        raise UsageError("error.corners-many", count=len(sources))
    pipeline.reader_for(options.engine or DEFAULT_ENGINE)  # Report a missing Tesseract just once.


def _forget(book: ScanBook, sources: Sequence[Source]) -> None:
    """Erase the photos' answers and lessons. Where there are none, the scorebook isn't touched."""
    digests = {digest_of(source) for source in sources}
    kept = book.read(lambda db: kept_digests(db, digests))
    if book.read(lambda db: lessons_from(db, digests) or has_answers(db, digests - kept)):
        book.step(lambda step: apply(step, ForgetPhotos(digests)), continues=False)
    if kept:
        book.book.warn(KqError("book.forget-kept"))


def _read_new_photos(
    book: ScanBook, sources: Sequence[Source], options: ScanOptions, watcher: Watcher
) -> list[Outcome]:
    """Read the photos that the scorebook doesn't have, and load the others from it."""
    plan = book.read(
        lambda db: plan_reading(db, sources, options.engine, options.corners, watcher.stages)
    )
    return list(watcher.reading(read_as_planned(plan, options.parallel)))


def sheet_photos_in(book: ScanBook, outcomes: Sequence[Outcome]) -> list[SheetPhoto]:
    """List all sheets in the photos, under the ids that they have or would get in the scorebook."""
    photos = [photo for outcome in outcomes for photo in outcome.sheet_photos]
    just_read = [photo for photo in photos if photo.picture]
    final = dict(zip(just_read, book.read(lambda db: with_final_ids(db, just_read)), strict=True))
    migrated = book.read(lambda db: without_picture(db, [photo.id for photo in final.values()]))

    def add_pictures(db: Database) -> None:
        for photo in final.values():
            if photo.id in migrated:
                add_missing_picture(db, photo)

    if migrated:
        book.write(add_pictures)
    return [final.get(photo, photo) for photo in photos]


def unread_pages(
    files: Sequence[Source | UnreadFile], outcomes: Sequence[Outcome]
) -> list[UnreadPage]:
    """List the files and pages that gave no sheet, with the reason."""
    unread = [UnreadPage(file, None) for file in files if isinstance(file, UnreadFile)]
    for outcome in outcomes:
        source, error = outcome.source, outcome.error
        # Don't report an optional file that plainly shows something else, such as a letter.
        if error and (error.may_be_missed or not source.optional):
            file = UnreadFile(source.label, error, outcome.time, skipped=source.optional)
            unread.append(UnreadPage(file, source.page))
    empty = paths_without_a_sheet((each.source, bool(each.sheet_photos)) for each in outcomes)
    return unread + [UnreadPage(file, None) for file in empty]
