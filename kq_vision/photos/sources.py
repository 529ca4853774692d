"""Where a photo is, so that it can be opened again, also in another process."""

import hashlib
import io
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

# For one ZIP with all that it holds. Videos and other junk are never unpacked, and add no bytes.
MAX_UNPACKED_GB = 4  # twice a cloud's usual download
MAX_NESTING = 2  # a chat's export in a cloud's download


@dataclass(frozen=True)
class Source:
    path: str  # as it was given
    load: Callable[[], bytes] | None = None  # for bytes that are in no file
    page: int | None = None  # from 1, in a PDF or TIFF
    optional: bool = False  # it is no error if this holds no sheet
    members: tuple[tuple[int, str], ...] = ()  # index and name in each ZIP, from the outside in

    @property
    def label(self) -> str:
        """The photo's name for people and the JSON, such as "a.zip/b.jpg" in an archive."""
        return "/".join([self.path, *(name for _, name in self.members)])

    def data(self) -> bytes:
        """The bytes of the file or the ZIP's member, with all its pages. Raises `ScanError`."""
        if not self.members:
            return self.load() if self.load else read_file(self.path)
        size = check_bytes(_member_bytes(self))
        with _opened(self) as file:
            return file.read(size)  # no more than it claims, whatever it would unpack to

    def digest(self) -> str:
        """The same as `open().digest`, with nothing decoded. Raises `ScanError`."""
        if self.page is None:
            return hashlib.sha256(self.data()).hexdigest()
        _, digest = _read_once(replace(self, page=None), _version(self))
        return page_digest(digest, self.page)

    def open(self) -> Photo:
        """Reads the photo. Raises `ScanError`."""
        if self.page is None:
            return Photo(self.data(), self.label)
        data, digest = _read_once(replace(self, page=None), _version(self))
        return Photo(data, self.label, self.page, digest)

    def time(self) -> PhotoTime | None:
        """When the photo was taken, by its header and name. Decodes nothing, and never raises."""
        stated = None
        with suppress(ScanError):
            stated = _stated_time(replace(self, page=None), _version(self))
        return times.best(stated, times.from_name(self.label))


@dataclass(frozen=True)
class UnreadFile:
    """A file that gave no photo. A `skipped` one is no error, but may hold a sheet."""

    photo: str
    error: ScanError
    time: PhotoTime | None = None
    skipped: bool = False


def _version(source: Source) -> object:
    """A value that changes when the file does. It is part of the key of each cache below."""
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
    return _open_zip(
        Source(member.path, member.load, members=member.members[:-1]), _version(member)
    )


def _member_bytes(member: Source) -> int:
    with decoding.as_scan_error():
        return _zip_around(member).infolist()[member.members[-1][0]].file_size


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    with decoding.as_scan_error():
        if source.members:
            file = archives.open_member(_zip_around(source), source.members[-1][0])
        else:
            file = io.BytesIO(source.load()) if source.load else open_file(source.path)
        with file:
            yield file


@lru_cache(1)
def _read_once(source: Source, _version: object) -> tuple[bytes, str]:
    data = source.data()
    return data, hashlib.sha256(data).hexdigest()


def _head(source: Source) -> bytes:
    with suppress(ScanError), _opened(source) as file:
        return file.read(kinds.HEAD_BYTES)
    return b""


def _seekable(source: Source) -> IO[bytes]:
    """Opens a PDF or TIFF. A member is held whole, or each step back would unpack it anew."""
    if source.members or source.load:
        return io.BytesIO(_read_once(source, _version(source))[0])
    return open_file(source.path)


@lru_cache(1)
def _stated_time(source: Source, _version: object) -> PhotoTime | None:
    if source.members:
        check_bytes(_member_bytes(source))
    content = kinds.by_content(_head(source))
    if (content or kinds.by_name(source.label)) in ("Zip", "archive"):
        return None  # any EXIF in it is of just one of its photos
    jumps = content in ("Pdf", "Tiff")
    with decoding.as_scan_error(), (_seekable if jumps else _opened)(source) as file:
        return headers.peek_time(file)


@dataclass
class _Tally:
    """How much one ZIP has given so far."""

    members: int = 0
    unpacked: int = 0

    def add(self, members: int = 0, unpacked: int = 0) -> None:
        self.members += members
        self.unpacked += unpacked
        if self.members > MAX_MEMBERS:
            raise TooLargeError("error.too-many-members", limit=MAX_MEMBERS)
        if self.unpacked > MAX_UNPACKED_GB * 1e9:
            raise TooLargeError("error.too-much-packed", limit=MAX_UNPACKED_GB)


def _members(source: Source, tally: _Tally) -> list[Source | UnreadFile]:
    if len(source.members) >= MAX_NESTING:
        raise TooLargeError("error.too-deep", limit=MAX_NESTING)
    archive = _open_zip(replace(source, optional=False), _version(source))
    tally.add(members=len(archive.infolist()))
    found: list[Source | UnreadFile] = []
    for folder in archives.folders_in(archive):
        files = [replace(source, members=(*source.members, member)) for member in folder]
        found += photos_among(files, tally)
    if not found and not source.optional:
        raise NotFoundError("error.no-photos-packed")
    return found


def _expand(source: Source, content: str, tally: _Tally) -> list[Source | UnreadFile]:
    try:
        if content == "Zip":
            return _members(source, tally)
        if content not in ("Pdf", "Tiff"):
            return [source]
        with _seekable(source) as file:
            check_bytes(file.seek(0, io.SEEK_END))
            file.seek(0)
            count = pages.count_pdf(file) if content == "Pdf" else pages.count_tiff(file)
        tally.add(members=count - 1)
        return [replace(source, page=page) for page in range(1, count + 1)]
    except ScanError as error:
        # Without its traceback, which would keep the file in memory.
        error.__cause__ = error.__context__ = None
        if source.members:
            tally.add()  # past a limit, the outermost ZIP is refused as a whole
        return [
            UnreadFile(source.label, error.with_traceback(None), source.time(), source.optional)
        ]


def photos_in(source: Source) -> list[Source | UnreadFile]:
    """The photos that one file holds. A file of no known kind is tried as one photo."""
    return _expand(source, kinds.by_content(_head(source)), _Tally())


def photos_among(files: Iterable[Source], tally: _Tally | None = None) -> list[Source | UnreadFile]:
    """The photos that one folder's files hold, on disk or in a ZIP. Junk is passed over."""
    named = [(os.path.basename(file.label), file) for file in files]
    shots = kinds.shots(name for name, _ in named)
    found: list[Source | UnreadFile] = []
    for name, file in named:
        head = _head(file)
        kind, content = kinds.among(name, head, shots), kinds.by_content(head)
        if kind in ("Pdf", "Zip"):
            file, content = replace(file, optional=True), content or kind
        if kind in ("photo", "Pdf", "Zip"):
            if tally:
                tally.add(unpacked=_member_bytes(file))
            found += _expand(file, content, tally or _Tally())
        elif kind:
            found.append(
                UnreadFile(file.label, UnreadableError(f"error.{kind}"), file.time(), True)
            )
    return found
