"""Notice a strip in another pen at a field's edge. It is a bar, or part of a sheet underneath."""

from collections.abc import Sequence

import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Floats, Points
from kq_vision.photos.patches import MARGIN_PX, cell_size, cut_patches
from kq_vision.photos.photo import Photo, View

COLOUR_CELL_PX = 30  # Cells of this size are large enough for a stroke to keep its hue.
INSET_PX = MARGIN_PX + 5  # This rim of a patch is left out, as the gridlines run there.
INK_PIXELS = 25  # A cell's ink is judged by so many darkest pixels.
# How much the light alone changes one ink's darkness and its three hues, in log brightness.
SAME_PEN = np.array([0.05, 0.01, 0.01, 0.01])
# How much a strip's ink differs from the next strip's, in multiples of the scatter among cells. The
# first value can happen by chance, and the second plainly means another pen.
ODD_STRIP = (1.2, 3.0)
ODD_STRIP_WEIGHT = -10.0  # Log odds. Hardly anybody fills just one outer strip with another pen.


def _ink_colours(view: View, crossings: Points) -> Floats:
    """Measure how much red, green and blue each cell's ink absorbs, as logarithms [6, 6, 3]."""
    channels = [
        cut_patches(view.pixels[..., channel].copy(), view.from_photo(crossings))
        for channel in range(3)
    ]
    middles = np.stack(channels, axis=-1)[:, INSET_PX:-INSET_PX, INSET_PX:-INSET_PX]
    light = np.log(middles.reshape(SIZE * SIZE, -1, 3) + 8.0)
    darkest = np.argsort(light.sum(axis=2), axis=1)[:, :INK_PIXELS, None]
    ink = np.take_along_axis(light, darkest, axis=1).mean(axis=1)
    return np.asarray(np.median(light, axis=1) - ink).reshape(SIZE, SIZE, 3)


def _one_pen_weight(colours: Floats) -> float:
    """Weigh a field by the outer strip whose ink is most unusual, as log odds of 0 or less."""
    # How dark a digit comes out varies far more than its hue, so each is judged on its own.
    darkness = colours.mean(axis=2, keepdims=True)
    inks = np.concatenate([darkness, colours - darkness], axis=2)
    oddest = 0.0
    for quarters in range(4):
        strips = np.rot90(inks, quarters)
        scatter = np.median(np.abs(np.diff(strips[1:], axis=0)), axis=(0, 1)) + SAME_PEN
        steps = np.sort(strips[0] - strips[1], axis=0)
        # Take the step that all cells but one show, since a shadow covers only some of them.
        step = np.maximum(steps[1], -steps[-2])
        oddest = max(oddest, float((step / scatter).max()))
    return float(np.interp(oddest, ODD_STRIP, (0, ODD_STRIP_WEIGHT)))


def one_pen_weights(photo: Photo, positions: Sequence[Points]) -> list[float]:
    """Give log odds for each position of a field, which is given by its crossings.

    They are 0 if the field is in one pen, and negative if an outer strip is in another.
    """
    view = photo.colour(COLOUR_CELL_PX / cell_size(positions[0]))
    return [_one_pen_weight(_ink_colours(view, crossings)) for crossings in positions]
