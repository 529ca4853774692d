"""The photos in a folder, among everything else that phones and computers leave there."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from kq_vision.errors import NotFoundError, UnreadableError
from kq_vision.imaging import kinds
from kq_vision.imaging.kinds import OWN_PICTURE_MARK as OWN_PICTURE_MARK
from kq_vision.imaging.sources import Source, Unread, photos_among, photos_in

_HIDDEN_ON_WINDOWS = 0x2


def _is_hidden(item: os.DirEntry[str]) -> bool:
    flags = getattr(item.stat(follow_symlinks=False), "st_file_attributes", 0)
    return kinds.is_hidden(item.name) or bool(flags & _HIDDEN_ON_WINDOWS)


def _walk(folder: str, visited: set[str]) -> Iterator[Source | Unread]:
    if (real := os.path.realpath(folder)) in visited:
        return
    visited.add(real)
    try:
        with os.scandir(folder) as items:
            names = sorted((item.name for item in items if not _is_hidden(item)), key=kinds.natural)
    except OSError as error:
        yield Unread(folder, UnreadableError("error.cannot-open", reason=error))
        return
    paths = [os.path.join(folder, name) for name in names]
    yield from photos_among(Source(path) for path in paths if not os.path.isdir(path))
    # Links last, so that a folder is met under its own name first.
    for path in sorted(filter(os.path.isdir, paths), key=os.path.islink):
        yield from _walk(path, visited)


def _identity(item: Source | Unread) -> object:
    if isinstance(item, Unread):
        return os.path.realpath(item.photo)
    return os.path.realpath(item.path), item.members, item.page


def _is_since(item: Source | Unread, since: date, argument: str) -> bool:
    time, path = (item.time(), item.path) if isinstance(item, Source) else (item.time, item.photo)
    if time:
        return time.clock.date() >= since
    # Copying makes a file newer, never older: one last written before the day is from before it.
    if path != argument:
        with suppress(OSError, ValueError, OverflowError):
            return date.fromtimestamp(os.path.getmtime(path)) >= since
    return True


def gather(arguments: Sequence[str], since: date | None = None) -> list[Source | Unread]:
    """Each photo once, in natural order. A path that is named outright is always tried.

    With `since`, all is left out that is known to be from before that day. That goes for named
    files too, since a shell turns `*.jpg` into names.
    """
    found: dict[object, Source | Unread] = {}
    for argument in arguments:
        is_folder = os.path.isdir(argument)
        items = list(_walk(argument, set())) if is_folder else photos_in(Source(argument))
        if all(isinstance(item, Unread) and item.skipped for item in items):
            key = "error.no-photos" if is_folder else "error.no-photos-packed"
            items.append(Unread(argument, NotFoundError(key)))
        for item in items:
            if not since or _is_since(item, since, argument):
                found.setdefault(_identity(item), item)
    if since and arguments and not found:
        return [Unread(arguments[0], NotFoundError("error.no-photos-since", day=since))]
    return list(found.values())
