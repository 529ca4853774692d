"""A picture of each stage of reading a photo, for finding out why it went wrong."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from kq_rules.sheet import as_rows
from kq_vision.arrays import Chances, Colour, Grey, Points
from kq_vision.digits.cutting import straighten
from kq_vision.digits.sighting import Sighting
from kq_vision.locate.search import Trace
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo, View, shrink
from kq_vision.weigh.clues import CLEAR, weigh

LONGER_SIDE_PX = 1600  # The photo is shrunk to this size, at which single gridlines still show.
_RED = (220, 30, 30)
_BLUE = (30, 80, 255)
_GREEN = (0, 170, 60)


def _outlined(
    view: View, lines: Sequence[Points], colour: tuple[int, int, int], closed: bool
) -> Colour:
    """Draw lines, given in the photo's own coordinates, over a copy of the view."""
    points = [view.from_photo(line).round().astype(np.int32) for line in lines]
    return np.asarray(cv2.polylines(view.pixels.copy(), points, closed, colour, 2, cv2.LINE_AA))


def _fields(view: View, sightings: Sequence[Sighting]) -> Colour:
    """Outline each field. A red dot on the corner of A1 shows which way is up."""
    outlines = [corners_of(sighting.crossings) for sighting in sightings]
    picture = _outlined(view, outlines, _GREEN, closed=True)
    for sighting in sightings:
        corner = view.from_photo(sighting.crossings[0, 0]).astype(int).tolist()
        cv2.circle(picture, corner, 12, _RED, cv2.FILLED)
    return picture


def _cell_tile(patch: Grey, chances: Chances) -> Colour:
    """Show a cell above its likeliest digit and that digit's chance, in red if it is not clear."""
    padded = np.pad(patch, ((2, 22), (2, 2)), constant_values=255)
    tile = cv2.cvtColor(padded, cv2.COLOR_GRAY2RGB)
    label = f"{'0123456789-'[chances.argmax()]}  {chances.max():.3f}"
    colour = _GREEN if chances.max() > CLEAR else _RED
    cv2.putText(
        tile, label, (8, len(tile) - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA
    )
    return np.asarray(tile)


def _cells(photo: Photo, sighting: Sighting) -> Colour:
    """Show a sheet's 36 straightened cells, each with what was read."""
    patches = straighten(photo, sighting.crossings)
    tiles = list(map(_cell_tile, patches, weigh(sighting.reading, {})))
    return np.vstack([np.hstack(row) for row in as_rows(tiles)])


def stage_pictures(
    photo: Photo, trace: Trace, sightings: Sequence[Sighting]
) -> Iterator[tuple[str, Image.Image]]:
    """Draw the stages of reading a photo. Each picture has a name that sorts in their order.

    `trace` holds what the search for the field noted on its way, and `sightings` what it found.
    """
    pixels = photo.colour(LONGER_SIDE_PX / max(photo.size)).pixels
    pixels = shrink(pixels, LONGER_SIDE_PX / max(pixels.shape))
    view = View(pixels, max(pixels.shape) / max(photo.size))
    yield "1-photo", Image.fromarray(pixels)

    for number, ink in enumerate(trace.inks, 1):
        yield f"2-ink-{number}", Image.fromarray(255 - cv2.convertScaleAbs(ink, alpha=3))

    seed_cells = [corners for seed in trace.seeds for corners in seed.corners]
    yield "3-seeds", Image.fromarray(_outlined(view, seed_cells, _RED, closed=True))

    gridlines: list[Points] = []
    for crossings in trace.lattices:
        gridlines += [*crossings, *crossings.swapaxes(0, 1)]  # across, and then down
    yield "4-lattices", Image.fromarray(_outlined(view, gridlines, _BLUE, closed=False))

    yield "5-fields", Image.fromarray(_fields(view, sightings))
    for sighting in sightings:
        yield f"6-cells-{sighting.index + 1}", Image.fromarray(_cells(photo, sighting))
