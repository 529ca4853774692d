"""Notice a strip in another pen at a field's edge: it is a bar, or part of the sheet below."""

from collections.abc import Sequence

import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Floats, Points
from kq_vision.photos.patches import MARGIN_PX, cell_size, cut_patches
from kq_vision.photos.photo import Photo, View

COLOUR_CELL_PX = 30  # enough for a stroke to keep its hue
INSET_PX = MARGIN_PX + 5  # clear of the gridlines
INK_PIXELS = 25  # the darkest of a cell's middle
# Log brightness: how much the light alone changes one ink's darkness, and its three hues.
SAME_PEN = np.array([0.05, 0.01, 0.01, 0.01])
ODD_STRIP = (1.2, 3.0)  # times the scatter among cells: from chance, to plainly another pen
ODD_STRIP_WEIGHT = -10.0  # log odds; hardly anybody fills just one outer strip with another pen


def _ink_colours(view: View, crossings: Points) -> Floats:
    """[6, 6, 3]: how much of the red, green and blue light each cell's ink takes, as logarithms."""
    channels = [
        cut_patches(view.pixels[..., c].copy(), view.from_photo(crossings)) for c in range(3)
    ]
    middles = np.stack(channels, axis=-1)[:, INSET_PX:-INSET_PX, INSET_PX:-INSET_PX]
    light = np.log(middles.reshape(SIZE * SIZE, -1, 3) + 8.0)
    darkest = np.argsort(light.sum(axis=2), axis=1)[:, :INK_PIXELS, None]
    ink = np.take_along_axis(light, darkest, axis=1).mean(axis=1)
    return np.asarray(np.median(light, axis=1) - ink).reshape(SIZE, SIZE, 3)


def _one_pen_weight(colours: Floats) -> float:
    # How dark a digit comes out varies far more than its hue, so each is judged on its own.
    darkness = colours.mean(axis=2, keepdims=True)
    inks = np.concatenate([darkness, colours - darkness], axis=2)
    oddest = 0.0
    for quarters in range(4):
        strips = np.rot90(inks, quarters)
        scatter = np.median(np.abs(np.diff(strips[1:], axis=0)), axis=(0, 1)) + SAME_PEN
        steps = np.sort(strips[0] - strips[1], axis=0)
        step = np.maximum(steps[1], -steps[-2])  # what all but one share: a shadow takes only some
        oddest = max(oddest, float((step / scatter).max()))
    return float(np.interp(oddest, ODD_STRIP, (0, ODD_STRIP_WEIGHT)))


def one_pen_weights(photo: Photo, places: Sequence[Points]) -> list[float]:
    """Log odds for each place of a field: low where an outer strip's ink is unlike the next's."""
    view = photo.colour(COLOUR_CELL_PX / cell_size(places[0]))
    return [_one_pen_weight(_ink_colours(view, crossings)) for crossings in places]
