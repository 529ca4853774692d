"""Find the photos in a folder, among everything else that phones and computers leave there."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from kq_vision.errors import NotFoundError, UnreadableError
from kq_vision.photos import kinds
from kq_vision.photos.since import is_only_in_cloud, is_ruled_out, last_written, which_to_read
from kq_vision.photos.sources import Source, UnreadFile, expect_a_sheet, photos_among, photos_in
from kq_vision.photos.times import PhotoTime

log = logging.getLogger(__name__)

_HIDDEN_ON_WINDOWS = 0x2  # FILE_ATTRIBUTE_HIDDEN


def find_photos(paths: Sequence[str], since: date | None = None) -> list[Source | UnreadFile]:
    """Find each photo in these files and folders once, in natural order.

    A file in `paths` is always tried, whatever its name. The result has a `Source` for each photo,
    and an `UnreadFile` for each file or folder that the user must be told about.

    With `since`, photos from before that day are left out, except those that may share a game
    with a later one. That goes for named files too, since a shell turns `*.jpg` into names.
    """
    by_identity: dict[object, Source | UnreadFile] = {}
    met_library = False
    for path in paths:
        search = _Search(since)
        for item in search.photos(path):
            by_identity.setdefault(_identity(item), item)
        met_library = met_library or search.met_library
    items = list(by_identity.values())
    photo_count = sum(isinstance(item, Source) for item in items)
    log.info("Photos found: %d. Files that give none: %d.", photo_count, len(items) - photo_count)
    if not since or not paths:
        return items
    recent = _from_day(items, since, set(paths))
    log.info("Of these, %d may belong to games from %s on.", len(recent), since)
    key = "error.photo-library-since" if met_library else "error.no-photos-since"
    return recent or [UnreadFile(paths[0], NotFoundError(key, day=since))]


class _Search:
    """The search for photos under one path. It notes what it skips, to explain an empty result."""

    def __init__(self, since: date | None) -> None:
        self._since = since
        self._visited_folders: set[str] = set()  # Links can lead in a circle.
        self._met_old_cloud_file = False
        self.met_library = False  # True once the library of Apple's Photos was passed over.

    def photos(self, path: str) -> list[Source | UnreadFile]:
        """Return the photos in a folder or file, or an error that says why it has none."""
        if os.path.isdir(path):
            items = list(self._walk(path))
            if not self._since:  # With `since`, `find_photos` reports that no photo is new enough.
                items = expect_a_sheet(items, path)
            key = "error.photo-library" if self.met_library else "error.no-photos"
        else:
            is_too_old = self._stays_in_cloud(path) and self._met_old_cloud_file
            items = [] if is_too_old else photos_in(Source(path))
            key = "error.no-photos-packed"
        all_skipped = all(isinstance(item, UnreadFile) and item.skipped for item in items)
        if all_skipped and not self._met_old_cloud_file:
            items.append(UnreadFile(path, NotFoundError(key)))
        return items

    def _walk(self, folder: str) -> Iterator[Source | UnreadFile]:
        """Yield the photos of a folder, and then those of the folders in it."""
        real_path = os.path.realpath(folder)
        if real_path in self._visited_folders:
            return
        self._visited_folders.add(real_path)
        try:
            with os.scandir(folder) as entries:
                names = [entry.name for entry in entries if not _is_hidden(entry)]
        except OSError as error:
            key = "error.photo-library" if kinds.is_photo_library(folder) else "error.cannot-open"
            yield UnreadFile(folder, UnreadableError(key, reason=error))
            return
        paths = [os.path.join(folder, name) for name in sorted(names, key=kinds.natural)]
        files = [path for path in paths if not os.path.isdir(path)]
        yield from photos_among(Source(path) for path in files if not self._stays_in_cloud(path))
        # Links come last, so that a folder is met under its real name first.
        for path in sorted(filter(os.path.isdir, paths), key=os.path.islink):
            if kinds.is_photo_library(path):
                self.met_library = True
            if kinds.is_package(path):
                log.info("Passing over %r, which is another program's store.", path)
            else:
                yield from self._walk(path)

    def _stays_in_cloud(self, path: str) -> bool:
        """Tell whether a file is only in the cloud and is not worth downloading.

        That is so if the file is too old, or if its name shows that it holds no photo.
        """
        with suppress(OSError, ValueError):
            if not is_only_in_cloud(os.stat(path)):
                return False
            if self._since and is_ruled_out(path, self._since):
                self._met_old_cloud_file = True
                return True
            has_suffix = bool(os.path.splitext(path)[1])
            return has_suffix and not kinds.by_name(path)
        return False


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    """Tell whether a file or folder is hidden, by its name or by its attribute on Windows."""
    # A network drive may mark every name with a dot in front as hidden. For such a name, ignore
    # the attribute, so that iCloud's placeholders are still reported.
    if entry.name.startswith("."):
        return kinds.is_hidden(entry.name)
    flags = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    return kinds.is_hidden(entry.name) or bool(flags & _HIDDEN_ON_WINDOWS)


def _identity(item: Source | UnreadFile) -> object:
    """Return a key that is equal for one photo, by whichever path or link it was reached."""
    if isinstance(item, UnreadFile):
        return os.path.realpath(item.photo)
    return os.path.realpath(item.path), item.members, item.page


def _time(item: Source | UnreadFile, named_paths: set[str]) -> PhotoTime | None:
    """Return a photo's time, or else when its file was last written.

    For a file that the user named, the time of writing is not used. If its photo has no time of its
    own, the result is None, and the photo is always read.
    """
    time = item.time() if isinstance(item, Source) else item.time
    path = item.path if isinstance(item, Source) else item.photo
    if time or path in named_paths:
        return time
    return last_written(path)


def _from_day(
    items: list[Source | UnreadFile], since: date, named_paths: set[str]
) -> list[Source | UnreadFile]:
    """Leave out the items that have nothing to do with the games from the day `since` on."""
    times = [_time(item, named_paths) for item in items]
    recent = []
    for item, time, is_needed in zip(items, times, which_to_read(times, since), strict=True):
        # A photo from before that day is read only in case it belongs to a later game. If it can't
        # be read, that is not worth a message.
        is_earlier_failure = isinstance(item, UnreadFile) and time and time.day < since
        if is_needed and not is_earlier_failure:
            recent.append(item)
    return recent
