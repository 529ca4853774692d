"""Say where each photo is: in a file, on a page of a PDF or TIFF, or in a ZIP.

A `Source` holds no pixels and no open file, so it can be sent to a worker process and opened there.
"""

import hashlib
import io
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import IO
from zipfile import ZipFile

from kq_vision.errors import NotFoundError, ScanError, TooLargeError, UnreadableError
from kq_vision.photos import archives, decoding, headers, kinds, pages, times
from kq_vision.photos.archives import MAX_MEMBERS
from kq_vision.photos.photo import Photo, check_bytes, open_file, page_digest, read_file
from kq_vision.photos.times import PhotoTime

log = logging.getLogger(__name__)

# The most that the photos of one ZIP may unpack to. This is twice the usual size of a ZIP that a
# cloud service offers for download. Videos and other files are never unpacked, and don't count.
MAX_UNPACKED_GB = 4
MAX_NESTING = 2  # ZIPs inside each other, such as a chat's export in a cloud's download.


@dataclass(frozen=True)
class Source:
    """Where one photo is: a file, perhaps inside ZIPs, and perhaps one page of that file."""

    path: str  # The file's path, as the user gave it.
    load: Callable[[], bytes] | None = None  # Gives the bytes of a photo that isn't on disk.
    page: int | None = None  # The page of a PDF or TIFF, counted from 1.
    # True if it is no error that the photo shows no sheet. This holds for the PDFs and ZIPs that
    # are met in a folder, as most of those have nothing to do with the game.
    optional: bool = False
    # For a photo in a ZIP, the member's index and name in each ZIP, from the outermost inwards.
    members: tuple[tuple[int, str], ...] = ()
    # The folder or ZIP that the user named, if all its photos are optional. See `expect_a_sheet`.
    sheet_expected_in: str = ""

    @property
    def label(self) -> str:
        """The photo's name for people and the JSON, such as "a.zip/b.jpg" in an archive."""
        return "/".join([self.path, *(name for _, name in self.members)])

    def data(self) -> bytes:
        """Read the whole file or member of a ZIP, with all its pages. Raises `ScanError`."""
        if not self.members:
            return self.load() if self.load else read_file(self.path)
        size = check_bytes(_member_bytes(self))
        with _opened(self) as file:
            return file.read(size)  # A member may unpack to far more than it claims.

    def digest(self) -> str:
        """Return what `open().digest` would, without decoding anything. Raises `ScanError`."""
        if self.page is None:
            return hashlib.sha256(self.data()).hexdigest()
        _, digest = _read_once(replace(self, page=None), _version(self))
        return page_digest(digest, self.page)

    def open(self) -> Photo:
        """Open the photo. Raises `ScanError`."""
        if self.page is None:
            return Photo(self.data(), self.label)
        data, digest = _read_once(replace(self, page=None), _version(self))
        return Photo(data, self.label, self.page, digest)

    def time(self) -> PhotoTime | None:
        """Return when the photo was taken, going by its header and name. This never raises."""
        stated = None
        with suppress(ScanError):
            stated = _stated_time(replace(self, page=None), _version(self))
        return times.most_reliable(stated, times.from_name(self.label))


@dataclass(frozen=True)
class UnreadFile:
    """A file or folder that gave no photo, and why.

    `photo` is its name for people. A `skipped` file doesn't make the scan fail, but the user is
    told about it, because it may hold a sheet.
    """

    photo: str
    error: ScanError
    time: PhotoTime | None = None
    skipped: bool = False


def _version(source: Source) -> object:
    """Return a value that changes when the source's file does.

    The caches below spare reading a file anew for each of its pages or members. They take this
    value as an otherwise unused argument, so that a changed file is read again.
    """
    if source.load:
        return None
    with open_file(source.path) as file:
        status = os.fstat(file.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(MAX_NESTING)
def _open_zip(source: Source, _version: object) -> ZipFile:
    with decoding.as_scan_error("error.damaged-file"):
        return archives.open_zip(source.data() if source.load or source.members else source.path)


def _zip_around(member: Source) -> ZipFile:
    """Open the innermost ZIP that holds this member."""
    return _open_zip(
        Source(member.path, member.load, members=member.members[:-1]), _version(member)
    )


def _member_bytes(member: Source) -> int:
    """Return the size that a member of a ZIP claims to have when it is unpacked."""
    with decoding.as_scan_error():
        return _zip_around(member).infolist()[member.members[-1][0]].file_size


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    """Open a source's file for reading from the start, wherever its bytes are."""
    with decoding.as_scan_error():
        if source.members:
            file = archives.open_member(_zip_around(source), source.members[-1][0])
        else:
            file = io.BytesIO(source.load()) if source.load else open_file(source.path)
        with file:
            yield file


@lru_cache(1)
def _read_once(source: Source, _version: object) -> tuple[bytes, str]:
    """Return the bytes and the digest of a file with several pages."""
    data = source.data()
    return data, hashlib.sha256(data).hexdigest()


def _head(source: Source) -> bytes:
    """Return a file's first bytes, or none if it can't be read. Opening it reports the cause."""
    with suppress(ScanError), _opened(source) as file:
        return file.read(kinds.HEAD_BYTES)
    return b""


def _seekable(source: Source) -> IO[bytes]:
    """Open a PDF or TIFF, whose readers jump back and forth in the file.

    A member of a ZIP is read into memory, because each jump back would unpack it from its start.
    """
    if source.members or source.load:
        return io.BytesIO(_read_once(source, _version(source))[0])
    return open_file(source.path)


@lru_cache(1)
def _stated_time(source: Source, _version: object) -> PhotoTime | None:
    """Return the time in a file's header, if it has one."""
    if source.members:
        check_bytes(_member_bytes(source))
    content = kinds.by_content(_head(source))
    if (content or kinds.by_name(source.label)) in ("Zip", "archive"):
        return None  # Any EXIF in an archive belongs to just one of its photos.
    open_source = _seekable if content in ("Pdf", "Tiff") else _opened
    with decoding.as_scan_error(), open_source(source) as file:
        return headers.peek_time(file)


@dataclass
class _Tally:
    """How many members and unpacked bytes one ZIP has given so far, with the ZIPs inside it."""

    members: int = 0
    unpacked: int = 0

    def add(self, members: int = 0, unpacked: int = 0) -> None:
        """Count more members or bytes, and raise `TooLargeError` if either is over its limit."""
        self.members += members
        self.unpacked += unpacked
        if self.members > MAX_MEMBERS:
            raise TooLargeError("error.too-many-members", limit=MAX_MEMBERS)
        if self.unpacked > MAX_UNPACKED_GB * 1e9:
            raise TooLargeError("error.too-much-packed", limit=MAX_UNPACKED_GB)


def _photos_in_zip(source: Source, tally: _Tally) -> list[Source | UnreadFile]:
    """List the photos in all folders of a ZIP. Raises `ScanError` if the ZIP is refused."""
    if len(source.members) >= MAX_NESTING:
        raise TooLargeError("error.too-deep", limit=MAX_NESTING)
    archive = _open_zip(replace(source, optional=False), _version(source))
    tally.add(members=len(archive.infolist()))
    items: list[Source | UnreadFile] = []
    for folder in archives.folders_in(archive):
        files = [replace(source, members=(*source.members, member)) for member in folder]
        items += photos_among(files, tally)
    if not items and not source.optional:
        raise NotFoundError("error.no-photos-packed")
    return items


def _expand(source: Source, content: str, tally: _Tally) -> list[Source | UnreadFile]:
    """List a file's photos: the members of a ZIP, the pages of a PDF or TIFF, or the file itself.

    `content` is the file's format, as `kinds.by_content` names it.
    """
    try:
        if content == "Zip":
            return _photos_in_zip(source, tally)
        if content not in ("Pdf", "Tiff"):
            return [source]
        with _seekable(source) as file:
            check_bytes(file.seek(0, io.SEEK_END))
            file.seek(0)
            count = pages.count_pdf(file) if content == "Pdf" else pages.count_tiff(file)
        tally.add(members=count - 1)
        return [replace(source, page=page) for page in range(1, count + 1)]
    except ScanError as error:
        # Drop the error's causes and traceback, which would keep the file's bytes in memory.
        error.__cause__ = None
        error.__context__ = None
        if source.members:
            # If a limit was passed, this raises again, so that the outermost ZIP is refused whole.
            tally.add()
        return [
            UnreadFile(source.label, error.with_traceback(None), source.time(), source.optional)
        ]


def photos_in(source: Source) -> list[Source | UnreadFile]:
    """List the photos in a file that the user named. A file of unknown kind is tried as a photo."""
    items = _expand(source, kinds.by_content(_head(source)), _Tally())
    return expect_a_sheet(items, source.label)


def photos_among(files: Iterable[Source], tally: _Tally | None = None) -> list[Source | UnreadFile]:
    """List the photos in the files of one folder, and pass over the files that hold none.

    The folder is on disk, or else in the ZIP whose contents `tally` counts.
    """
    named_files = [(os.path.basename(file.label), file) for file in files]
    shots = kinds.shots(name for name, _ in named_files)
    items: list[Source | UnreadFile] = []
    for name, file in named_files:
        head = _head(file)
        kind = kinds.in_folder(name, head, shots)
        content = kinds.by_content(head)
        if kind in ("Pdf", "Zip"):
            file = replace(file, optional=True)
            content = content or kind  # A damaged file then gets the error that suits its name.
        if kind in ("photo", "Pdf", "Zip"):
            if tally:
                tally.add(unpacked=_member_bytes(file))
            items += _expand(file, content, tally or _Tally())
        elif kind:
            error = UnreadableError(f"error.{kind}")
            items.append(UnreadFile(file.label, error, file.time(), skipped=True))
        else:
            log.info("Passing over %r, which is no photo.", file.label)
    return items


def expect_a_sheet(items: list[Source | UnreadFile], path: str) -> list[Source | UnreadFile]:
    """Set `sheet_expected_in` on the photos of a folder or ZIP, if all of them are optional.

    An optional photo without a sheet is passed over in silence. But whoever names a folder expects
    a sheet in it, and must be told if there is none. That is known only once the photos have been
    read. `paths_without_a_sheet` then uses `sheet_expected_in` to report the folder.
    """
    if not all(item.optional if isinstance(item, Source) else item.skipped for item in items):
        return items
    return [
        replace(item, sheet_expected_in=path) if isinstance(item, Source) else item
        for item in items
    ]


def paths_without_a_sheet(photos: Iterable[tuple[Source, bool]]) -> list[UnreadFile]:
    """Return an error for each named folder or ZIP that gave neither a sheet nor another error.

    `photos` holds the source of every photo that was read, and whether the photo showed a sheet.
    """
    has_sheet: dict[str, bool] = {}
    for source, shows_sheet in photos:
        if path := source.sheet_expected_in:
            has_sheet[path] = has_sheet.get(path, False) or shows_sheet
    empty_paths = [path for path in has_sheet if not has_sheet[path]]
    return [UnreadFile(path, NotFoundError("error.no-sheet-inside")) for path in empty_paths]
