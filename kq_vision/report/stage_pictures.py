"""A picture of each stage, for finding out why a photo went wrong."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from kq_vision.arrays import Colour, Points
from kq_vision.digits.sighting import Sighting
from kq_vision.locate.search import Trace
from kq_vision.photos.patches import corners_of
from kq_vision.photos.photo import Photo, View, shrink
from kq_vision.pipeline import straighten
from kq_vision.weigh.clues import CLEAR, weigh

LONGER_SIDE_PX = 1600
_RED, _BLUE, _GREEN = (220, 30, 30), (30, 80, 255), (0, 170, 60)


def _outlined(
    view: View, lines: Sequence[Points], colour: tuple[int, int, int], closed: bool
) -> Colour:
    points = [view.from_photo(line).round().astype(np.int32) for line in lines]
    return np.asarray(cv2.polylines(view.pixels.copy(), points, closed, colour, 2, cv2.LINE_AA))


def _cells(photo: Photo, sighting: Sighting) -> Colour:
    tiles, weighed = [], weigh(sighting.reading, {})
    for patch, guess, chances in zip(
        straighten(photo, sighting.crossings), weighed.argmax(axis=1), weighed, strict=True
    ):
        tile = cv2.cvtColor(
            np.pad(patch, ((2, 22), (2, 2)), constant_values=255), cv2.COLOR_GRAY2RGB
        )
        label = f"{'0123456789-'[guess]}  {chances.max():.3f}"
        colour = _GREEN if chances.max() > CLEAR else _RED
        tiles.append(
            cv2.putText(
                tile,
                label,
                (8, len(tile) - 6),
                cv2.FONT_HERSHEY_SIMPLEX,
                0.5,
                colour,
                1,
                cv2.LINE_AA,
            )
        )
    return np.vstack([np.hstack(tiles[start : start + 6]) for start in range(0, 36, 6)])


def stage_pictures(
    photo: Photo, trace: Trace, sightings: Sequence[Sighting]
) -> Iterator[tuple[str, Image.Image]]:
    pixels = photo.colour(LONGER_SIDE_PX / max(photo.size)).pixels
    pixels = shrink(pixels, LONGER_SIDE_PX / max(pixels.shape))
    view = View(pixels, max(pixels.shape) / max(photo.size))
    gridlines = [line for each in trace.lattices for line in (*each, *each.swapaxes(0, 1))]
    fields = _outlined(
        view, [corners_of(sighting.crossings) for sighting in sightings], _GREEN, True
    )
    for sighting in sightings:  # a dot on the top left corner shows the way up
        cv2.circle(
            fields, view.from_photo(sighting.crossings[0, 0]).astype(int).tolist(), 12, _RED, -1
        )
    pictures = {
        "1-photo": pixels,
        **{
            f"2-ink-{n}": 255 - cv2.convertScaleAbs(ink, alpha=3)
            for n, ink in enumerate(trace.inks, 1)
        },
        "3-seeds": _outlined(
            view, [quad for seed in trace.seeds for quad in seed.corners], _RED, True
        ),
        "4-lattices": _outlined(view, gridlines, _BLUE, False),
        "5-fields": fields,
        **{f"6-cells-{sighting.index + 1}": _cells(photo, sighting) for sighting in sightings},
    }
    return ((name, Image.fromarray(picture)) for name, picture in pictures.items())
