"""Read one photo, as a job that a worker process can do."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from kq_vision import pipeline
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError, ScanError, TooLargeError, UnreadableError, UsageError
from kq_vision.games.answers import Answer
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.locate.search import Trace
from kq_vision.photos.photo import Photo
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.reading.pictures import sheet_picture
from kq_vision.sheets import EMPTY

MAX_SPECKS = 2  # digits that dirt makes on a blank sheet
# Is called for each photo with what was found in it, even if that is nothing.
Observer = Callable[[Source, Photo, Trace, Sequence[Sighting]], None]


@dataclass
class Outcome:
    """What reading a photo gave."""

    source: Source
    digest: str = ""  # nothing where the photo couldn't be opened
    time: PhotoTime | None = None
    evidence: list[SheetPhoto] = field(default_factory=list)
    error: ScanError | None = None
    warnings: list[KqError] = field(default_factory=list)


def short_id(text: str) -> str:
    """Make the id of a sheet or a game: eight hex digits."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _has_digits(sighting: Sighting) -> bool:
    return bool((sighting.reading.chances.argmax(axis=1) < EMPTY).sum() > MAX_SPECKS)


@dataclass(frozen=True)
class Job:
    """A photo, and how to read it."""

    source: Source
    engine: str = "network"
    placements: Sequence[Answer] = ()  # its answers of the kinds "corners" and "field"
    corners: Sequence[float] | None = None  # given now, in place of those
    observer: Observer | None = None
    usual_margins: Sequence[str] = ()  # the sides on which the kept sheets have their bars

    def _placed(self, photo: Photo, kind: str) -> Iterator[Sighting]:
        read = pipeline.reader_for(self.engine)
        for answer in sorted(self.placements, key=lambda answer: answer.at):
            if answer.kind == kind:
                with suppress(UsageError, ScanError):  # an earlier release took any corners
                    corners = json.loads(answer.value)
                    yield from pipeline.read_photo(photo, read, corners, as_given=kind == "field")

    def _sightings(self, photo: Photo, trace: Trace) -> list[Sighting]:
        read = pipeline.reader_for(self.engine)
        if self.corners:
            return pipeline.read_photo(photo, read, self.corners)
        found = list(self._placed(photo, "corners"))[-1:]
        if not found:
            found = pipeline.read_photo(photo, read, trace=trace, usual_margins=self.usual_margins)
        for moved in self._placed(photo, "field"):
            apart = [np.linalg.norm(each.crossings[3, 3] - moved.crossings[3, 3]) for each in found]
            index = int(np.argmin(apart))
            found[index] = replace(moved, index=index)
        return found

    def _read(self, outcome: Outcome) -> None:
        photo, trace, found = self.source.open(), Trace(), list[Sighting]()
        outcome.digest, outcome.time = photo.digest, photo.time
        try:
            found = self._sightings(photo, trace)
        finally:
            try:
                if self.observer:
                    self.observer(self.source, photo, trace, found)
            except KqError as error:
                outcome.warnings.append(error)
        if self.source.optional:  # such as the blank sheet's own PDF
            found = list(filter(_has_digits, found))
        outcome.evidence = [
            SheetPhoto(
                id=short_id(f"{photo.digest}/{sighting.index}"),
                digest=photo.digest,
                source=self.source,
                time=photo.time,
                sighting=sighting,
                engine=self.engine,
                sheets_in_photo=len(found),
                picture=sheet_picture(photo, sighting),
            )
            for sighting in found
        ]

    def run(self) -> Outcome:
        """Read the photo. Whatever is wrong with it ends up in the outcome."""
        outcome = Outcome(self.source)
        try:
            self._read(outcome)
        except ScanError as error:
            # Without its traceback, which would keep the decoded photo in memory.
            error.__cause__ = error.__context__ = None
            outcome.error = error.with_traceback(None)
        except KqError:
            raise
        except MemoryError:
            outcome.error = TooLargeError("error.memory")
        except Exception as error:
            outcome.error = UnreadableError("error.internal", reason=repr(error))
        if not outcome.digest:
            outcome.time = self.source.time()
        return outcome
