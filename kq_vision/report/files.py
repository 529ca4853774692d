"""Write results to disk without ever replacing a user's own file."""

import itertools
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from kq_vision.book.backup import is_backup
from kq_vision.errors import KqError, UsageError
from kq_vision.photos import kinds
from kq_vision.report.canvas import as_jpeg

MAX_STEM_LENGTH = 60  # characters of up to four bytes, and file systems stop at 255 bytes
MAX_BLANK_BYTES = 200_000  # a blank sheet is a few lines and letters; a scan is larger


def _start_of(path: Path, count: int = kinds.HEAD_BYTES) -> bytes:
    """Read the first bytes of a regular file, and nothing of anything else."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
    return b""


def _is_blank_sheet(start: bytes) -> bool:
    """Whether this is a PDF that `kq-sheet` wrote, and nobody has written on since."""
    ours = b"ReportLab" in start and b"Kreuz & Quer" in start
    return ours and b"/Subtype /Image" not in start and start.count(b"%%EOF") == 1


def _is_table(start: bytes, path: Path) -> bool:
    if kinds.by_content(start) or b"\0" in start:
        return False
    # Under another suffix, only with our byte order mark and a row of headings.
    return path.suffix.lower() == ".csv" or bool(re.match(rb"\xef\xbb\xbf([\w ]+[,;\t]){3}", start))


def refuse_overwriting(path: Path, kind: str) -> None:
    """Let a "csv", "pdf" or "backup" replace only an empty file, or one of its own kind."""
    start = _start_of(path, MAX_BLANK_BYTES)
    own = {"csv": _is_table(start, path), "pdf": _is_blank_sheet(start), "backup": is_backup(start)}
    if start and not own[kind]:
        raise UsageError("error.would-overwrite", path=path)


def _is_special(path: Path) -> bool:
    """Whether the path is a device, a pipe or a folder."""
    return os.path.exists(path) and not os.path.isfile(path)


def write_whole(path: Path, write: Callable[[Path], object]) -> None:
    """Have `write` fill a new file, which then takes the path's place. It is whole or not there."""
    try:
        if _is_special(path):  # a device or a pipe is written to, not replaced
            write(path)
            return
        target = Path(os.path.realpath(path))  # through a link, not over it
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".kq-{os.getpid()}.partial")
        try:
            write(partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KqError("error.cannot-write", path=path, reason=error) from error


def write_file(path: Path, data: bytes) -> None:
    write_whole(path, lambda target: target.write_bytes(data))


def file_stem(*parts: object) -> str:
    """Join words and users' text into a name that any file system takes."""
    return re.sub(r"[\W_]+", "-", " ".join(map(str, parts))).strip("-")[:MAX_STEM_LENGTH] or "sheet"


def write_picture(folder: Path, stem: str, subject: str, image: Image.Image) -> None:
    """Write a picture. It replaces only the scanner's own of the same `subject`, such as an id."""
    mark = kinds.OWN_PICTURE_MARK + subject.encode()
    for suffix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
        path = folder / f"{stem}{suffix}.jpg"
        if not os.path.lexists(path) or mark in _start_of(path):
            write_file(path, as_jpeg(image, subject))
            return
