"""Read one photo, as a job that a worker process can do."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from kq_vision import pipeline
from kq_vision.book.ids import short_id
from kq_vision.book.pictures import sheet_picture
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError, ScanError, TooLargeError, UnreadableError, UsageError
from kq_vision.games.answers import Answer
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.locate.search import Trace
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import EMPTY

MAX_SPECKS = 2  # Dirt on a blank sheet may be read as this many digits.
# Is called with each photo and what was found in it, even if that is nothing. --debug uses it.
Observer = Callable[[Source, Photo, Trace, Sequence[Sighting]], None]


@dataclass
class Outcome:
    """What reading a photo gave: its sheets, or else an error."""

    source: Source
    digest: str = ""  # Empty if the photo couldn't be opened.
    time: PhotoTime | None = None
    sheet_photos: list[SheetPhoto] = field(default_factory=list)
    error: ScanError | None = None
    warnings: list[KqError] = field(default_factory=list)  # What went wrong in the observer.


def _has_digits(sighting: Sighting) -> bool:
    return bool((sighting.reading.chances.argmax(axis=1) < EMPTY).sum() > MAX_SPECKS)


def nearest_sighting(sightings: Sequence[Sighting], target: Sighting) -> int:
    """Return the index of the sighting whose field's centre is closest to that of `target`."""
    centre = target.crossings[3, 3]
    return int(np.argmin([np.linalg.norm(other.crossings[3, 3] - centre) for other in sightings]))


@dataclass(frozen=True)
class Job:
    """A photo, and how to read it."""

    source: Source
    engine: str = "network"
    positions: Sequence[Answer] = ()  # The stored answers that say where its fields lie.
    corners: Sequence[float] | None = None  # If given, these overrule the stored positions.
    observer: Observer | None = None
    usual_margins: Sequence[str] = ()  # The sides on which the kept sheets have their bars.

    def run(self) -> Outcome:
        """Read the photo. Whatever is wrong with it ends up in the outcome, and isn't raised."""
        outcome = Outcome(self.source)
        try:
            self._read_into(outcome)
        except ScanError as error:
            # Drop the traceback, which would keep the decoded photo in memory.
            error.__cause__ = error.__context__ = None
            outcome.error = error.with_traceback(None)
        except KqError:
            raise  # An error such as a missing Tesseract would hit every photo.
        except MemoryError:
            outcome.error = TooLargeError("error.memory")
        except Exception as error:
            outcome.error = UnreadableError("error.internal", reason=repr(error))
        if not outcome.digest:
            outcome.time = self.source.time()
        return outcome

    def _read_into(self, outcome: Outcome) -> None:
        photo = self.source.open()
        outcome.digest = photo.digest
        outcome.time = photo.time
        trace = Trace()
        sightings: list[Sighting] = []
        try:
            sightings = self._find_sightings(photo, trace)
        finally:
            try:
                if self.observer:
                    self.observer(self.source, photo, trace, sightings)
            except KqError as error:
                outcome.warnings.append(error)
        # Such a file may be the PDF of the blank sheet, which is nobody's sheet.
        if self.source.optional:
            sightings = list(filter(_has_digits, sightings))
        outcome.sheet_photos = [
            SheetPhoto(
                id=short_id(f"{photo.digest}/{sighting.index}"),
                digest=photo.digest,
                source=self.source,
                time=photo.time,
                sighting=sighting,
                engine=self.engine,
                sheets_in_photo=len(sightings),
                picture=sheet_picture(photo, sighting),
            )
            for sighting in sightings
        ]

    def _find_sightings(self, photo: Photo, trace: Trace) -> list[Sighting]:
        """Read the fields where a person put them, and otherwise where the scanner finds them."""
        reader = pipeline.reader_for(self.engine)
        if self.corners:
            return pipeline.read_photo(photo, reader, self.corners)
        sightings = list(self._read_at_positions(photo, "corners"))[-1:]
        if not sightings:
            margins = self.usual_margins
            sightings = pipeline.read_photo(photo, reader, trace=trace, usual_margins=margins)
        for moved in self._read_at_positions(photo, "field"):
            index = nearest_sighting(sightings, moved)
            sightings[index] = replace(moved, index=index)
        return sightings

    def _read_at_positions(self, photo: Photo, kind: str) -> Iterator[Sighting]:
        """Read the photo at each stored position of one kind, the oldest first."""
        reader = pipeline.reader_for(self.engine)
        for answer in sorted(self.positions, key=lambda answer: answer.at):
            if answer.kind == kind:
                # Release 1.0 stored any corners, also those around no field.
                with suppress(UsageError, ScanError):
                    corners = json.loads(answer.value)
                    yield from pipeline.read_photo(photo, reader, corners, as_given=kind == "field")
