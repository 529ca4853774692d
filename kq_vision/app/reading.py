"""One photo's way from its source to evidence, as a job that a worker can do."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from kq_vision import pipeline
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import KqError, ScanError, TooLargeError, UnreadableError, UsageError
from kq_vision.games.evidence import Evidence
from kq_vision.imaging.photo import Photo
from kq_vision.imaging.sources import Source
from kq_vision.imaging.times import PhotoTime
from kq_vision.locate.search import Trace
from kq_vision.sheets import EMPTY
from kq_vision.store.answers import Note

MAX_SPECKS = 2  # digits that dirt makes on a blank sheet
# Is shown each photo with what was found in it, even if that is nothing.
Witness = Callable[[Source, Photo, Trace, Sequence[Sighting]], None]


@dataclass
class Outcome:
    source: Source
    digest: str = ""  # nothing where the photo couldn't be opened
    time: PhotoTime | None = None
    evidence: list[Evidence] = field(default_factory=list)
    error: ScanError | None = None
    warnings: list[KqError] = field(default_factory=list)


def without_traceback(error: ScanError) -> ScanError:
    """Which would keep the decoded photo in memory."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)


@dataclass(frozen=True)
class Job:
    engine: str
    notes: Sequence[Note] = ()  # of the kinds "corners" and "field", about any photo
    corners: Sequence[float] | None = None  # given now, in place of those
    witness: Witness | None = None

    def _sightings(self, photo: Photo, trace: Trace) -> list[Sighting]:
        read = pipeline.reader_for(self.engine)
        if self.corners:
            return pipeline.read_photo(photo, read, self.corners)
        notes = sorted((n for n in self.notes if n.photo == photo.digest), key=lambda n: n.at)

        def remembered(kind: str) -> Iterator[Sighting]:
            for note in (note for note in notes if note.kind == kind):
                with suppress(UsageError, ScanError):  # an earlier release took any corners
                    corners = json.loads(note.value)
                    yield from pipeline.read_photo(photo, read, corners, as_given=kind == "field")

        found = list(remembered("corners"))[-1:] or pipeline.read_photo(photo, read, None, trace)
        for moved in remembered("field"):
            apart = [np.linalg.norm(each.crossings[3, 3] - moved.crossings[3, 3]) for each in found]
            index = int(np.argmin(apart))
            found[index] = replace(moved, index=index)
        return found

    def _read(self, outcome: Outcome) -> None:
        photo, trace, found = outcome.source.open(), Trace(), list[Sighting]()
        outcome.digest, outcome.time = photo.digest, photo.time
        try:
            found = self._sightings(photo, trace)
        finally:
            try:
                if self.witness:
                    self.witness(outcome.source, photo, trace, found)
            except KqError as error:
                outcome.warnings.append(error)
        if outcome.source.optional:  # such as the blank sheet's own PDF
            found = [
                s for s in found if (s.reading.chances.argmax(axis=1) < EMPTY).sum() > MAX_SPECKS
            ]
        for sighting in found:
            key = hashlib.sha256(f"{photo.digest}/{sighting.index}".encode()).hexdigest()[:8]
            about = photo.digest, outcome.source, photo.time
            outcome.evidence.append(Evidence(key, *about, sighting, alone=len(found) == 1))

    def __call__(self, source: Source) -> Outcome:
        """Whatever is wrong with the photo ends up in the outcome."""
        outcome = Outcome(source)
        try:
            self._read(outcome)
        except ScanError as error:
            outcome.error = without_traceback(error)
        except KqError:
            raise
        except MemoryError:
            outcome.error = TooLargeError("error.memory")
        except Exception as error:
            outcome.error = UnreadableError("error.internal", reason=repr(error))
        if not outcome.digest:
            outcome.time = source.time()
        return outcome


def reopen(evidence: Evidence) -> Photo:
    """The photo that was read, and no other that has taken its name since."""
    photo = evidence.source.open()
    if photo.digest != evidence.digest:
        raise UnreadableError("error.changed")
    return photo
