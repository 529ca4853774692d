"""Where a photo is, so that it can be opened again, also in another process."""

from collections.abc import Callable
from dataclasses import dataclass

from kq_vision.errors import ScanError
from kq_vision.imaging.photo import Photo, read_file
from kq_vision.imaging.times import PhotoTime


@dataclass(frozen=True)
class Source:
    path: str  # as it was given
    load: Callable[[], bytes] | None = None  # for bytes that are in no file
    page: int | None = None  # from 1, in a PDF or TIFF
    optional: bool = False  # it is no error if this holds no sheet

    @property
    def label(self) -> str:
        """For people and the JSON: "a.zip/b.jpg" in an archive."""
        return self.path

    def open(self) -> Photo:
        return Photo(self.load() if self.load else read_file(self.path))

    def time(self) -> PhotoTime | None:
        """From the header and the name, with nothing decoded. Never raises."""
        try:
            return self.open().time
        except ScanError:
            return None


@dataclass(frozen=True)
class Unread:
    """A file that gave no photo. A `skipped` one is no error, but may hold a sheet."""

    photo: str
    error: ScanError
    time: PhotoTime | None = None
    skipped: bool = False


def photos_in(source: Source) -> list[Source | Unread]:
    """The photos that one file holds."""
    return [source]
