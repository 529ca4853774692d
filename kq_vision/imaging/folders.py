"""The photos in a folder, among everything else that phones and computers leave there."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from kq_vision.errors import NotFoundError, ScanError, UnreadableError
from kq_vision.imaging.decoding import HEAD_BYTES, is_picture
from kq_vision.imaging.sources import Source, Unread

OWN_PICTURE_MARK = b"Made by kq-scan; not a photo."  # a JPEG comment, so it outlasts a rename
PHOTO_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".heic",
    ".heif",
    ".hif",
    ".png",
    ".webp",
    ".avif",
    ".tif",
    ".tiff",
    ".bmp",
)
# Pictures by content, but only companions of a photo: raw files and previews.
SIDE_CAR_SUFFIXES = (".dng", ".cr2", ".nef", ".arw", ".orf", ".pef", ".srw", ".thm")
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
_HIDDEN_ON_WINDOWS = 0x2


@dataclass(frozen=True)
class Failure:
    photo: str
    error: ScanError


def head_of(path: str | os.PathLike[str]) -> bytes:
    """The first bytes of a regular file, and none of anything else."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(HEAD_BYTES)
    except OSError:
        pass
    return b""


def _is_photo(path: str) -> bool:
    name, head = path.lower(), head_of(path)
    if OWN_PICTURE_MARK in head or name.endswith(SIDE_CAR_SUFFIXES):
        return False
    return name.endswith(PHOTO_SUFFIXES) or is_picture(head)


def _is_hidden(item: os.DirEntry[str]) -> bool:
    flags = getattr(item.stat(follow_symlinks=False), "st_file_attributes", 0)
    return (
        item.name.startswith(".") or item.name in SYSTEM_FOLDERS or bool(flags & _HIDDEN_ON_WINDOWS)
    )


def _natural(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _walk(folder: str, visited: set[str]) -> Iterator[str | Failure]:
    if (real := os.path.realpath(folder)) in visited:
        return
    visited.add(real)
    try:
        with os.scandir(folder) as items:
            names = sorted((item.name for item in items if not _is_hidden(item)), key=_natural)
    except OSError as error:
        yield Failure(folder, UnreadableError("error.cannot-open", reason=error))
        return
    paths = [os.path.join(folder, name) for name in names]
    yield from (path for path in paths if not os.path.isdir(path) and _is_photo(path))
    # Links last, so that a folder is met under its own name first.
    for path in sorted(filter(os.path.isdir, paths), key=os.path.islink):
        yield from _walk(path, visited)


def collect(arguments: Sequence[str]) -> list[str | Failure]:
    """Each photo once, in natural order. A path that is named outright is always tried."""
    found: dict[str, str | Failure] = {}
    for argument in arguments:
        items = list(_walk(argument, set())) if os.path.isdir(argument) else [argument]
        for item in items or [Failure(argument, NotFoundError("error.no-photos"))]:
            found.setdefault(os.path.realpath(item if isinstance(item, str) else item.photo), item)
    return list(found.values())


def gather(arguments: Sequence[str], since: date | None = None) -> list[Source | Unread]:
    """With `since`, only what is from that day on."""
    found = [
        Source(each) if isinstance(each, str) else Unread(each.photo, each.error)
        for each in collect(arguments)
    ]
    times = (each.time() if since and isinstance(each, Source) else None for each in found)
    return [
        each
        for each, time in zip(found, times, strict=True)
        if not since or not time or time.clock.date() >= since
    ]
