"""The members of a ZIP. Nothing is unpacked to disk."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from kq_vision.errors import TooLargeError, UnreadableError
from kq_vision.photos import kinds

MAX_MEMBERS = 10_000  # files and pages, with those of ZIPs within; years of a family's chat
MAX_DIRECTORY_BYTES = 400 * MAX_MEMBERS  # an entry takes 46, besides its name and times
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


class _Reopened(io.RawIOBase):
    """A file that is open only during a read: workers can share it, and Windows can delete it."""

    def __init__(self, path: str) -> None:
        self._path, self._position = path, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        with open(self._path, "rb", buffering=0) as file:
            file.seek(self._position)
            self._position = file.seek(offset, whence)
        return self._position

    def readinto(self, buffer: Any) -> int:
        with open(self._path, "rb", buffering=0) as file:
            file.seek(self._position)
            count = file.readinto(buffer) or 0
        self._position += count
        return count


class _Guarded(io.BufferedReader):
    """Refuses a ZIP's directory that is too large, before zipfile makes an object of each entry.

    zipfile has no limit of its own, but asks for the whole directory in one read.
    """

    is_opening = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.is_opening and size and size > MAX_DIRECTORY_BYTES:
            raise TooLargeError("error.too-many-members", limit=MAX_MEMBERS)
        return super().read(size)


def open_zip(content: str | bytes) -> zipfile.ZipFile:
    """Opens a ZIP from a path or from bytes. It needs no closing."""
    file = _Guarded(io.BytesIO(content) if isinstance(content, bytes) else _Reopened(content))
    archive = zipfile.ZipFile(file)
    file.is_opening = False
    return archive


def open_member(archive: zipfile.ZipFile, index: int) -> IO[bytes]:
    member = archive.infolist()[index]
    # Python can't unpack the other methods a little at a time, or not at all.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("error.archive")
    return archive.open(member)


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _NAMED_IN_UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def folders_in(archive: zipfile.ZipFile) -> Iterator[list[tuple[int, str]]]:
    """Each folder's members as index and name, without hidden ones, all in natural order."""
    folders: dict[str, list[tuple[int, str]]] = {}
    for index, member in enumerate(archive.infolist()):
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableError("error.encrypted")
        name = _name(member)
        if not name.endswith("/") and not any(map(kinds.is_hidden, name.split("/"))):
            folders.setdefault(name.rpartition("/")[0], []).append((index, name))
    for folder in sorted(folders, key=kinds.natural):
        yield sorted(folders[folder], key=lambda member: kinds.natural(member[1]))
