"""List and open the members of a ZIP. Nothing is unpacked to disk."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from kq_vision.errors import TooLargeError, UnreadableError
from kq_vision.photos import kinds

# The most files and pages in one ZIP, counting those of ZIPs inside it. This is enough for years of
# a family's chat.
MAX_MEMBERS = 10_000
# An entry in the table of contents takes 46 bytes, plus its name and times. 400 is generous.
MAX_DIRECTORY_BYTES = 400 * MAX_MEMBERS
# Bits in a member's flags.
_ENCRYPTED = 0x1
_NAMED_IN_UTF8 = 0x800


class _Reopened(io.RawIOBase):
    """A file that is opened anew for each read, and is closed in between.

    An open ZIP is cached. If it held its file open, forked workers would move each other's
    position in the file, and Windows would not let the user delete it.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._position = 0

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
    """A reader that refuses a ZIP whose table of contents is too large.

    zipfile makes an object of every entry, without any limit, which can use up the memory. It asks
    for the whole table in one read while it opens the ZIP, so the size of that read gives it away.
    """

    is_opening = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.is_opening and size and size > MAX_DIRECTORY_BYTES:
            raise TooLargeError("error.too-many-members", limit=MAX_MEMBERS)
        return super().read(size)


def open_zip(content: str | bytes) -> zipfile.ZipFile:
    """Open a ZIP from a path or from bytes. The result needs no closing."""
    file = _Guarded(io.BytesIO(content) if isinstance(content, bytes) else _Reopened(content))
    archive = zipfile.ZipFile(file)
    file.is_opening = False
    return archive


def open_member(archive: zipfile.ZipFile, index: int) -> IO[bytes]:
    """Open the member that has this index in the ZIP's table of contents."""
    member = archive.infolist()[index]
    # With any other compression method, Python either can't unpack the member or can't limit the
    # memory that unpacking takes.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("error.archive")
    return archive.open(member)


def _name(member: zipfile.ZipInfo) -> str:
    """Return a member's path inside the ZIP, with forward slashes."""
    name = member.filename
    if not member.flag_bits & _NAMED_IN_UTF8:
        with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def folders_in(archive: zipfile.ZipFile) -> Iterator[list[tuple[int, str]]]:
    """Yield the files of each folder in a ZIP, each file as its index and its path.

    Hidden files are left out. Folders and files come in natural order.
    """
    folders: dict[str, list[tuple[int, str]]] = {}
    for index, member in enumerate(archive.infolist()):
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableError("error.encrypted")
        name = _name(member)
        if not name.endswith("/") and not any(map(kinds.is_hidden, name.split("/"))):
            folders.setdefault(name.rpartition("/")[0], []).append((index, name))
    for folder in sorted(folders, key=kinds.natural):
        yield sorted(folders[folder], key=lambda member: kinds.natural(member[1]))
