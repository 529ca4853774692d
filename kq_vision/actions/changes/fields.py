"""The changes that say where a field lies in its photo."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from kq_vision import pipeline
from kq_vision.actions.photo_job import nearest_sighting
from kq_vision.actions.reading import DEFAULT_ENGINE, best_picture
from kq_vision.actions.step import Step
from kq_vision.arrays import Points
from kq_vision.book.pictures import sheet_picture
from kq_vision.book.sightings import usual_margins
from kq_vision.errors import ConflictError, GoneError
from kq_vision.games.sheet_photo import MIGRATED, TYPED, SheetPhoto
from kq_vision.photos.patches import corners_of


def require_photos(step: Step, sheet_id: str) -> list[SheetPhoto]:
    """Load a sheet's photos. Raises `ConflictError` for a known total, which has none."""
    if photos := step.photos_of(sheet_id):
        return photos
    raise ConflictError("book.total-only")


def require_photo(step: Step, photo_id: str) -> SheetPhoto:
    """Load one particular photo of a sheet, with its answers."""
    for photo in require_photos(step, photo_id):
        if photo.id == photo_id:
            return photo
    raise GoneError("error.gone")


def _carry_over(points: Points, source: Points, target: Points) -> Points:
    """Map points from one picture of a field to another, given the field's crossings in both."""
    matrix = cv2.getPerspectiveTransform(
        corners_of(source).astype(np.float32), corners_of(target).astype(np.float32)
    )
    return np.asarray(cv2.perspectiveTransform(points, matrix))


@dataclass(frozen=True)
class SetCorners:
    """Remember the corners with which a photo was just read. The photo then has only that field."""

    photo: SheetPhoto = field(repr=False)
    corners: Sequence[float]

    def carry_out(self, step: Step) -> None:
        """Store the corners, and the new reading if the photo is kept."""
        step.describe_on(self.photo.id, "step.corners")
        step.answer([self.photo], "corners", json.dumps(self.corners))
        step.replace_reading(self.photo)


@dataclass(frozen=True)
class MoveField:
    """Read one field of a photo again from other corners. The photo's other fields stay.

    The corners are eight numbers, in pixels of the photo. They come in any order, unless they are
    `as_given`: then the first is at A1, and the second at F1. With None for the corners, the field
    goes back to where the scanner finds it.
    """

    photo: str
    corners: Sequence[float] | None
    as_given: bool = False

    def carry_out(self, step: Step) -> None:
        """Read and store the field. Raises `UsageError` or a `ScanError` if there is none."""
        step.describe_on(self.photo, "step.corners")
        old = require_photo(step, self.photo)
        new = self._read_again(step, old)
        step.answer([old], "field", None)
        if not self.corners:
            step.answer([old], "corners", None)
        elif self.as_given:
            step.answer([new], "field", json.dumps(list(self.corners)))
        else:
            in_order = corners_of(new.sighting.crossings).ravel().tolist()
            step.answer([new], "field", json.dumps(in_order))
        step.replace_reading(new)

    def _read_again(self, step: Step, old: SheetPhoto) -> SheetPhoto:
        # The photo may be gone, and only its small picture left. Then the corners must be mapped
        # into that picture, and the field that is found there mapped back.
        picture, in_picture = best_picture(step.db, old, step.files.get(old.digest))
        engine = DEFAULT_ENGINE if old.engine in (TYPED, MIGRATED) else old.engine
        corners = None
        if self.corners:
            points = np.reshape(self.corners, (1, 4, 2)).astype(float)
            points = _carry_over(points, old.sighting.crossings, in_picture.crossings)
            corners = points.ravel().tolist()
        as_given = self.as_given and bool(corners)
        # Search as the first scan did, with what the sheets that were kept by then had shown.
        margins = [] if corners else usual_margins(step.db, before=old.id)
        sightings = pipeline.read_photo(
            picture, pipeline.reader_for(engine), corners, as_given=as_given, usual_margins=margins
        )
        read = sightings[nearest_sighting(sightings, in_picture)]
        crossings = _carry_over(read.crossings, in_picture.crossings, old.sighting.crossings)
        sighting = replace(read, index=old.sighting.index, crossings=crossings)
        return replace(old, sighting=sighting, engine=engine, picture=sheet_picture(picture, read))
