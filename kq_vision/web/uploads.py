"""From a file that a phone sent to sheets in the scorebook."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from kq_rules import Rules
from kq_vision.book import edits, page, uploads
from kq_vision.book.scan import Scan
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sightings import identify
from kq_vision.errors import KqError, ScanError, TooLargeError
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos import kinds
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source, UnreadFile, paths_without_a_sheet, photos_in
from kq_vision.web.bodies import RefusedError
from kq_vision.words import printable

MAX_PAGES = 20  # of a file
MAX_PACKED = 60  # photos in a ZIP: six games of ten players
LABEL = "photo"  # in place of a file's name, which on a phone tells nothing


class Upload(NamedTuple):
    """A file, and what its request says about it."""

    data: bytes
    name: str = ""
    corners: Sequence[float] | None = None
    replaces: str = ""
    game_key: str | None = None
    file_name: str = ""  # which may tell the player or the time, as in the terminal


class Added(NamedTuple):
    step: int
    sheets: list[str]
    problems: list[KqError]  # with other pages of the file


def _photos(data: bytes, label: str = "") -> tuple[list[Source], list[ScanError]]:
    found = photos_in(Source(printable(label) or LABEL, lambda: data))
    is_packed = kinds.by_content(data[: kinds.HEAD_BYTES]) == "Zip"
    if is_packed and len(found) > MAX_PACKED:
        raise TooLargeError("web.zip-too-large")
    if not is_packed and len(found) > MAX_PAGES:
        raise TooLargeError("error.too-many-pages", limit=MAX_PAGES)
    sources = [each for each in found if isinstance(each, Source)]
    errors = [each.error for each in found if isinstance(each, UnreadFile)]
    if not sources:
        raise errors[0]
    return sources, errors


def first_photo(data: bytes) -> Photo:
    """Open the photo that corners refer to."""
    return _photos(data)[0][0].open()


def _read(book: Scorebook, rules: Rules, upload: Upload) -> tuple[list[SheetPhoto], list[KqError]]:
    """Read a file's sheets, and the errors of pages that may hold more. With none, it raises."""
    sources, errors = _photos(upload.data, upload.file_name)
    scan = Scan(book, Settings(rules, datetime.now()))
    outcomes = list(scan.read(sources[:1] if upload.corners else sources, upload.corners))
    errors = [outcome.error for outcome in outcomes if outcome.error] + errors
    found = [photo for outcome in outcomes for photo in outcome.evidence]
    if not found:
        errors += [file.error for file in paths_without_a_sheet((s, False) for s in sources)]
        raise max(errors, key=lambda error: error.may_hold_sheet)
    return found, [error for error in errors if error.may_hold_sheet]


def add_file(
    book: Scorebook, rules: Rules, upload: Upload, is_cancelled: Callable[[], bool]
) -> Added:
    """Read a file and keep its sheets, as one step. The same file again adds nothing."""
    found, problems = _read(book, rules, upload)
    with page.page_edit(book, upload.game_key) as edit:
        photos = identify(edit.db, found)
        if upload.corners:
            edits.set_corners(edit, photos[0], upload.corners)
        sheets = page.add_photos(edit, photos, rules, upload.name, upload.replaces)
        for member in {photo.source.members for photo in photos}:  # one, unless it is a ZIP
            own = [photo for photo in photos if photo.source.members == member]
            uploads.hold(edit.db, own[0].source.data(), [photo.digest for photo in own])
        if is_cancelled():  # asked last, so that next to no time is left for a cancel to be missed
            raise RefusedError(408, "page.cancelled")
    return Added(edit.step, sheets, problems)
