"""The photos in a folder, among everything else that phones and computers leave there."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from kq_vision.errors import NotFoundError, UnreadableError
from kq_vision.photos import kinds
from kq_vision.photos.kinds import OWN_PICTURE_MARK as OWN_PICTURE_MARK
from kq_vision.photos.since import is_only_in_cloud, is_ruled_out, last_written, wanted
from kq_vision.photos.sources import Source, UnreadFile, photos_among, photos_in
from kq_vision.photos.times import PhotoTime

_HIDDEN_ON_WINDOWS = 0x2


def _is_hidden(item: os.DirEntry[str]) -> bool:
    flags = getattr(item.stat(follow_symlinks=False), "st_file_attributes", 0)
    return kinds.is_hidden(item.name) or bool(flags & _HIDDEN_ON_WINDOWS)


class _Search:
    """Finds the photos under one path, and notes what it left alone."""

    def __init__(self, since: date | None) -> None:
        self._since = since
        self._visited: set[str] = set()
        self.met_library = self.met_old_file = False

    def _stays_in_cloud(self, path: str) -> bool:
        """Whether a file would be downloaded for nothing, being too old or no picture."""
        with suppress(OSError, ValueError):
            if not is_only_in_cloud(os.stat(path)):
                return False
            if self._since and is_ruled_out(path, self._since):
                self.met_old_file = True
                return True
            return bool(os.path.splitext(path)[1]) and not kinds.by_name(path)
        return False

    def _walk(self, folder: str) -> Iterator[Source | UnreadFile]:
        if (real := os.path.realpath(folder)) in self._visited:
            return
        self._visited.add(real)
        try:
            with os.scandir(folder) as items:
                names = [item.name for item in items if not _is_hidden(item)]
        except OSError as error:
            key = "error.photo-library" if kinds.is_photo_library(folder) else "error.cannot-open"
            yield UnreadFile(folder, UnreadableError(key, reason=error))
            return
        paths = [os.path.join(folder, name) for name in sorted(names, key=kinds.natural)]
        files = [path for path in paths if not os.path.isdir(path)]
        yield from photos_among(Source(path) for path in files if not self._stays_in_cloud(path))
        # Links last, so that a folder is met under its own name first.
        for path in sorted(filter(os.path.isdir, paths), key=os.path.islink):
            if kinds.is_photo_library(path):
                self.met_library = True
            if not kinds.is_package(path):
                yield from self._walk(path)

    def photos(self, path: str) -> list[Source | UnreadFile]:
        """The photos in a folder or file, or an error that says why it has none."""
        if os.path.isdir(path):
            items = list(self._walk(path))
            key = "error.photo-library" if self.met_library else "error.no-photos"
        else:
            is_too_old = self._stays_in_cloud(path) and self.met_old_file
            items = [] if is_too_old else photos_in(Source(path))
            key = "error.no-photos-packed"
        if not self.met_old_file and all(isinstance(i, UnreadFile) and i.skipped for i in items):
            items.append(UnreadFile(path, NotFoundError(key)))
        return items


def _identity(item: Source | UnreadFile) -> object:
    if isinstance(item, UnreadFile):
        return os.path.realpath(item.photo)
    return os.path.realpath(item.path), item.members, item.page


def _time(item: Source | UnreadFile, named: set[str]) -> PhotoTime | None:
    """A photo's own time, or else its file's, unless that file was named outright."""
    time, path = (item.time(), item.path) if isinstance(item, Source) else (item.time, item.photo)
    if time or path in named:
        return time
    return last_written(path)


def _from_day(
    items: list[Source | UnreadFile], since: date, named: set[str]
) -> list[Source | UnreadFile]:
    times = [_time(item, named) for item in items]
    kept = []
    for item, time, is_wanted in zip(items, times, wanted(times, since), strict=True):
        # An earlier photo is wanted for its sheet alone, so its failure is not worth a message.
        is_earlier_failure = isinstance(item, UnreadFile) and time and time.day < since
        if is_wanted and not is_earlier_failure:
            kept.append(item)
    return kept


def find_photos(arguments: Sequence[str], since: date | None = None) -> list[Source | UnreadFile]:
    """Finds each photo once, in natural order. A path that is named outright is always tried.

    With `since`, photos from before that day are left out, except those that may share a game
    with a later one. That goes for named files too, since a shell turns `*.jpg` into names.
    """
    found: dict[object, Source | UnreadFile] = {}
    met_library = False
    for argument in arguments:
        search = _Search(since)
        for item in search.photos(argument):
            found.setdefault(_identity(item), item)
        met_library = met_library or search.met_library
    if not since or not arguments:
        return list(found.values())
    key = "error.photo-library-since" if met_library else "error.no-photos-since"
    recent = _from_day(list(found.values()), since, set(arguments))
    return recent or [UnreadFile(arguments[0], NotFoundError(key, day=since))]
