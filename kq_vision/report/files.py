"""Write results to disk without ever replacing a user's own file."""

import itertools
import os
import re
from contextlib import suppress
from pathlib import Path

from kq_vision.errors import KqError, UsageError
from kq_vision.imaging import kinds

MAX_STEM_LENGTH = 50  # characters of up to four bytes, and file systems stop at 255 bytes
MAX_BLANK_BYTES = 200_000  # a blank sheet is a few lines and letters; a scan is larger


def _start_of(path: Path, count: int = kinds.HEAD_BYTES) -> bytes:
    """Of a regular file, and nothing of anything else."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
    return b""


def _is_blank_sheet(start: bytes) -> bool:
    """A PDF as `kq-sheet` writes it: not a scan, and not written on since."""
    ours = b"ReportLab" in start and b"Kreuz & Quer" in start
    return ours and b"/Subtype /Image" not in start and start.count(b"%%EOF") == 1


def _is_table(start: bytes, path: Path) -> bool:
    if kinds.by_content(start) or b"\0" in start:
        return False
    # Under another suffix, only with our byte order mark and a row of headings.
    return path.suffix.lower() == ".csv" or bool(re.match(rb"\xef\xbb\xbf([\w ]+[,;\t]){3}", start))


def refuse_overwriting(path: Path, kind: str) -> None:
    """An output of `kind` ("csv" or "pdf") replaces only an empty file, or one of its own kind."""
    start = _start_of(path, MAX_BLANK_BYTES)
    if start and not (_is_blank_sheet(start) if kind == "pdf" else _is_table(start, path)):
        raise UsageError("error.would-overwrite", path=path)


def write_file(path: Path, data: bytes) -> None:
    """Whole or not at all."""
    try:
        if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))  # through a link, not over it
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".kq-{os.getpid()}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KqError("error.cannot-write", path=path, reason=error) from error


def write_picture(folder: Path, name: str, tag: str, jpeg: bytes) -> None:
    """`name` is a user's text, and `tag` is unique. Only the scanner's own picture is replaced."""
    stem = re.sub(r"[^\w\-]+", "_", name).strip("_-")[:MAX_STEM_LENGTH] or "sheet"
    for suffix in itertools.chain([""], (f"-{number}" for number in itertools.count(2))):
        path = folder / f"{stem}-{tag}{suffix}.jpg"
        if not os.path.lexists(path) or kinds.OWN_PICTURE_MARK in _start_of(path):
            write_file(path, jpeg)
            return
