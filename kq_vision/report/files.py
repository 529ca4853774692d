"""Write results to disk without ever replacing a user's picture."""

import itertools
import os
import re
from pathlib import Path

from kq_vision.errors import KqError, UsageError
from kq_vision.imaging.decoding import is_picture
from kq_vision.imaging.folders import OWN_PICTURE_MARK, head_of

MAX_STEM_LENGTH = 50  # characters of up to four bytes, and file systems stop at 255 bytes


def refuse_picture(path: Path) -> None:
    if is_picture(head_of(path)):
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
        if not os.path.lexists(path) or OWN_PICTURE_MARK in head_of(path):
            write_file(path, jpeg)
            return
