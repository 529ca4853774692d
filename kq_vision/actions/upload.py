"""Read a file that was sent to the page, and keep its sheets."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kq_rules import Rules
from kq_rules.standings import name_key
from kq_vision.actions.changes import SendPhotos, SetCorners
from kq_vision.actions.confirmations import ConfirmationNeededError, players_added
from kq_vision.actions.page import page_step
from kq_vision.actions.reading import plan_reading, read_as_planned
from kq_vision.actions.step import Step, apply
from kq_vision.book import uploads
from kq_vision.book.players import players_in_use
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sheet_rows import player_of
from kq_vision.book.sightings import with_final_ids
from kq_vision.errors import KqError, ScanError, TooLargeError
from kq_vision.games.grouping.file_names import without_counter
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos import kinds
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source, UnreadFile, paths_without_a_sheet, photos_in
from kq_vision.words import printable

MAX_PAGES = 20  # The most pages in one PDF or TIFF. A phone waits while they are read.
MAX_PACKED = 60  # The most photos in one ZIP. That is six games of ten players.
# The name of a file that came without one. The page sends no name for a single photo, because the
# name that a camera gives says nothing about the player.
NO_FILE_NAME = "photo"


class Upload(NamedTuple):
    """A file, and what its request says about it."""

    data: bytes
    file_name: str = ""  # With any folders. As in the terminal, it may tell the player or the time.
    name: str = ""  # The player, for a file with a single sheet.
    corners: Sequence[float] | None = None
    replaces: str = ""  # The id of the sheet of which this is a retake.
    game_key: str | None = None  # The key of the game that the sender saw.
    anyway: bool = False  # With `replaces`: even if the photo seems to show another sheet.
    # With `ask`, a player who would be new in the scorebook must be in one of the two lists.
    ask: bool = False
    players: Sequence[str] = ()  # The sender has confirmed these new players.
    not_players: Sequence[str] = ()  # The sender said that these are no players' names.


class Added(NamedTuple):
    """What an upload has added."""

    step: int
    sheets: list[str]
    problems: list[KqError]  # The errors of pages that may have held further sheets.


def _sources_in(data: bytes, file_name: str = "") -> tuple[list[Source], list[ScanError]]:
    """Find the photos in a file, and the errors of its other parts. Raises if it has no photo."""
    parts = photos_in(Source(printable(file_name) or NO_FILE_NAME, lambda: data))
    is_zip = kinds.by_content(data[: kinds.HEAD_BYTES]) == "Zip"
    if is_zip and len(parts) > MAX_PACKED:
        raise TooLargeError("web.zip-too-large")
    if not is_zip and len(parts) > MAX_PAGES:
        raise TooLargeError("error.too-many-pages", limit=MAX_PAGES)
    sources = [part for part in parts if isinstance(part, Source)]
    errors = [part.error for part in parts if isinstance(part, UnreadFile)]
    if not sources:
        raise errors[0]
    return sources, errors


def first_photo(data: bytes) -> Photo:
    """Open a file's first photo, which is the one that an upload's corners refer to."""
    sources, _ = _sources_in(data)
    return sources[0].open()


def _read(book: Scorebook, upload: Upload) -> tuple[list[SheetPhoto], list[KqError]]:
    """Read a file's sheets, and the errors of pages that may hold more. Raises if it has none."""
    sources, errors = _sources_in(upload.data, upload.file_name)
    with book.read() as db:
        plan = plan_reading(db, sources[:1] if upload.corners else sources, corners=upload.corners)
    outcomes = list(read_as_planned(plan))
    errors = [outcome.error for outcome in outcomes if outcome.error] + errors
    sheet_photos = [photo for outcome in outcomes for photo in outcome.sheet_photos]
    if not sheet_photos:
        errors += [file.error for file in paths_without_a_sheet((s, False) for s in sources)]
        raise max(errors, key=lambda error: error.may_hold_sheet)
    return sheet_photos, [error for error in errors if error.may_be_missed]


class _WrongNamesError(Exception):
    """Rolls back a step in which the photos at these indexes were named after a non-player."""

    def __init__(self, indexes: set[int]) -> None:
        self.indexes = indexes


def _player_key(name: str) -> str:
    """Make a name's key without its counter, as "Anna 2" may become Anna once more files are in."""
    return name_key(without_counter(name))


def _check_names(step: Step, upload: Upload, photos: list[SheetPhoto], known: list[str]) -> None:
    """Raise unless the sender has confirmed each player whom an upload has added."""
    accepted = set(map(_player_key, [*known, *upload.players]))
    unconfirmed = [name for name in players_added(step, known) if _player_key(name) not in accepted]
    rejected = set(map(_player_key, unconfirmed)) & set(map(_player_key, upload.not_players))
    persons = [_player_key(player_of(step.db, photo.id) or "") for photo in photos]
    if wrongly_named := {index for index, person in enumerate(persons) if person in rejected}:
        raise _WrongNamesError(wrongly_named)
    if unconfirmed:
        names = list(dict.fromkeys(map(without_counter, unconfirmed)))
        raise ConfirmationNeededError("web.new-players", names)


def _without_file_name(photo: SheetPhoto) -> SheetPhoto:
    members = tuple((index, NO_FILE_NAME) for index, _ in photo.source.members)
    return replace(photo, source=replace(photo.source, path=NO_FILE_NAME, members=members))


def _keep(step: Step, upload: Upload, sheet_photos: list[SheetPhoto], rules: Rules) -> list[str]:
    """Add the sheets that were read from an upload, and hold its file. Returns the sheets' ids."""
    known_players = players_in_use(step.db) if upload.ask else []
    photos = with_final_ids(step.db, sheet_photos)
    if upload.corners:
        apply(step, SetCorners(photos[0], upload.corners))
    sheet_ids = apply(step, SendPhotos(photos, rules, upload.name, upload.replaces, upload.anyway))
    if upload.ask:
        _check_names(step, upload, photos, known_players)
    for members in {photo.source.members for photo in photos}:  # Only a ZIP has several.
        in_member = [photo for photo in photos if photo.source.members == members]
        uploads.hold(step.db, in_member[0].source.data(), [photo.digest for photo in in_member])
    return sheet_ids


def add_upload(
    book: Scorebook, upload: Upload, rules: Rules, refuse_if_cancelled: Callable[[], None]
) -> Added:
    """Read a file and keep its sheets, as one step. Sending the same file again adds nothing."""
    sheet_photos, problems = _read(book, upload)

    def keep_in_one_step() -> Added:
        with page_step(book, upload.game_key) as step:
            sheet_ids = _keep(step, upload, sheet_photos, rules)
            # Check just before the commit, so that even a late cancel takes effect.
            refuse_if_cancelled()
        return Added(step.id, sheet_ids, problems)

    # The names that files give to sheets are known only once the sheets are grouped. If the sender
    # has rejected one of them, roll back, and keep those photos without their file names.
    try:
        return keep_in_one_step()
    except _WrongNamesError as error:
        for index in error.indexes:
            sheet_photos[index] = _without_file_name(sheet_photos[index])
    upload = upload._replace(not_players=())
    return keep_in_one_step()
