"""Find the bars around a field that a player has written in.

Nothing is assumed about a bar's outline. The six bars of a side are printed alike, so whatever
differs between them is writing: that finds the numbers, and cancels frames, tints and labels.
Positions are in cells, as x and y from the outer corner of A1.
"""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_vision.arrays import Flags, Floats, Patches, Points, middle_value
from kq_vision.locate.lattice import extend
from kq_vision.locate.survey import BLANK, PRINTED, hidden_share
from kq_vision.networks.models import SHIPPED
from kq_vision.photos.patches import cell_size, cut_patches, flatten_smoothly
from kq_vision.photos.photo import Photo

BARS = 2 * SIZE + 2  # In this order: rows 1 to 6, columns A to F, and the two diagonals.
MAIN = BARS - 2
ANTI = BARS - 1

CELL_PX = 54  # The size of a cell in the copy of the photo, the same as for reading the field.
REACH = 2  # So many cells beyond the field are searched, as a bar may be twice as wide as a cell.
# Photo pixels between two samples. It is coarse, so that a sheet with empty bars costs little.
STRIDE = 2.2
STEP_PX = 28  # A cell's side in the flattened copy. The next three lengths are in its pixels.
STROKE_PX = 7  # No marker's stroke is as wide as this.
SLACK_PX = 3  # The print of a side's six bars coincides to within a square of this size.
RIM_PX = 3  # This rim of a bar is ignored, as gridlines and the neighbours' digits run there.
NUMBER_WIDTH = 0.6  # The width of a written number, in cells.
FURTHEST = 1.25  # In cells from the field. Marks further away are a title, a legend or the table.
NARROWEST_BAR = 0.6  # In cells.
FAINTEST_INK = 0.4  # A share of the darkness of the field's ink. Wiped points stay below it.
BLANK_FIELD = 0.05  # This darkness stands in for the ink of a blank field. It is above the noise.
LEAST_INK = 0.008  # A share of a cell's area. Even a short dash in a fine pen covers more.
FEWEST_BARS = 2  # A side needs so many written bars, as a lone mark is a smudge or a name.
# The survey's mean log odds of print. Neat handwriting stays below this, and most headings don't.
SURELY_PRINTED = 1.5
DASH_SHAPE = 2.2  # A dash is at least so many times as wide as high. No digit comes near that.
DASH_WIDTHS = (0.2, 0.9)  # In cells. Anything shorter is a speck, and anything longer a gridline.
_REACH_PX = REACH * STEP_PX
_DISTANCES = (np.arange(_REACH_PX) + 0.5) / STEP_PX  # From the field to each pixel, in cells.


class Side(NamedTuple):
    """One of the field's four sides."""

    axis: int  # The axis that leads away from the field: 0 for x, 1 for y.
    direction: int  # 1 to the right or down, -1 to the left or up.


RIGHT = Side(0, 1)
LEFT = Side(0, -1)
BELOW = Side(1, 1)
ABOVE = Side(1, -1)


class Bar(NamedTuple):
    """A box in which a line's points may be written."""

    box: Points  # [2, 2]: its top left and bottom right
    faint: bool = False  # it holds nothing as dark as ink, apart from print
    flat: bool = False  # its writing has the shape of a dash


class Strip(NamedTuple):
    """The six bars along one side."""

    side: Side
    distance: float  # From the field to the middle of the numbers, in cells.
    bars: list[Bar]


class Surroundings:
    """A field and what lies around it in a photo, always dark on light."""

    def __init__(self, photo: Photo, crossings: Points, inverted: bool) -> None:
        view = photo.grey(CELL_PX / cell_size(crossings))
        self._grey = ~view.pixels if inverted else view.pixels
        inner = view.from_photo(crossings)
        plane = extend(inner, REACH, REACH, REACH, REACH)
        # Beyond the field, the sheet is taken to have the same bow as at the field's edge.
        bow = inner - plane[REACH:-REACH, REACH:-REACH]
        self._crossings = plane + np.pad(bow, ((REACH, REACH), (REACH, REACH), (0, 0)), "edge")

    def darkness(self) -> Floats:
        """Make a flattened copy of all thin strokes, where the field's ink has darkness 1."""
        flat = flatten_smoothly(self._grey, self._crossings, STEP_PX, 0, STRIDE)
        paper = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, np.ones((STROKE_PX, STROKE_PX), np.uint8))
        darkness = 1 - (flat + np.float32(1)) / (paper + np.float32(1))
        field = darkness[_REACH_PX:-_REACH_PX, _REACH_PX:-_REACH_PX]
        cells = field.reshape(SIZE, STEP_PX, SIZE, STEP_PX)
        middle = slice(2 * RIM_PX, -2 * RIM_PX)
        ink = middle_value(cells[:, middle, :, middle].max(axis=(1, 3)))
        return np.asarray(darkness / np.maximum(ink, BLANK_FIELD))

    def _outline(self, box: Points) -> Points:
        """Give a box's crossings in the photo, [2, 2, 2]."""
        x, y = np.meshgrid(*(box + REACH).astype(np.float32).T)
        grid = self._crossings.astype(np.float32)
        return np.asarray(cv2.remap(grid, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))

    def cut(self, boxes: Iterable[Points], large: bool = True) -> Patches:
        """Cut a patch out of the photo for each box."""
        return np.vstack([cut_patches(self._grey, self._outline(box), large) for box in boxes])

    def is_cut_off(self, box: Points) -> bool:
        """Tell whether the photo's edge runs through a box."""
        return bool(hidden_share(self._outline(box), self._grey.shape).any())


def _beyond(darkness: Floats, side: Side) -> Floats:
    """Cut out the darkness beyond one side of the field, as [6 lines, along, outwards]."""
    turned = darkness if side.axis == 0 else darkness.T
    return turned[_REACH_PX:-_REACH_PX, :: side.direction][:, -_REACH_PX:].reshape(
        SIZE, STEP_PX, -1
    )


def _writing(beyond: Floats) -> Flags:
    """Flag the pixels beyond a side that are handwriting.

    That is ink which neither repeats in all six bars nor is part of a long straight line.
    """
    spread = cv2.dilate(np.concatenate(beyond), np.ones((SLACK_PX, SLACK_PX), np.uint8))
    repeated = spread.reshape(beyond.shape).min(axis=0)
    straight = cv2.morphologyEx(spread, cv2.MORPH_OPEN, np.ones((STEP_PX + 1, 1), np.uint8))
    writing = beyond - np.maximum(repeated, straight.reshape(beyond.shape)) > FAINTEST_INK
    writing[:, :RIM_PX] = writing[:, -RIM_PX:] = writing[..., :RIM_PX] = False
    return np.asarray(writing)


def _middle(profile: Floats, around: float) -> float:
    """Give the mean distance of the ink in a profile that is within half a cell of `around`."""
    near = profile * (np.abs(_DISTANCES - around) < 0.5)
    return float(np.average(_DISTANCES, weights=near)) if near.any() else around


def _distance(profiles: Floats) -> float:
    """Find how far from the field the numbers of a side stand, in cells.

    `profiles` [6, outwards] has each bar's amount of ink at each distance. The nearest peak is
    taken, as a legend or the table's pattern may lie beyond the bars.
    """
    window = round(NUMBER_WIDTH * STEP_PX)
    in_window = cv2.blur(profiles, (window, 1), borderType=cv2.BORDER_CONSTANT).clip(0)
    ink = np.sqrt(in_window).sum(axis=0)  # The root favours ink that several bars have.
    start = int(np.argmax(ink >= ink.max() / 2))
    peak = start + int(ink[start : start + window].argmax())
    return _middle(profiles.sum(axis=0), _DISTANCES[peak])


def _span(side: Side, distance: float) -> list[float]:
    """Give where a box at this distance from the field begins and ends, along the side's axis."""
    half = float(np.clip(distance, NARROWEST_BAR / 2, 0.5))
    middle = SIZE / 2 + side.direction * (SIZE / 2 + distance)
    return [middle - half, middle + half]


def _is_flat(darkness: Floats, writing: Flags) -> bool:
    """Tell whether the strokes that this writing is part of have the shape of a dash."""
    _, strokes = cv2.connectedComponents((darkness > FAINTEST_INK).astype(np.uint8))
    whole = np.isin(strokes, strokes[writing])
    _, _, width, height = cv2.boundingRect(whole.astype(np.uint8))
    return width >= DASH_SHAPE * height and DASH_WIDTHS[0] < width / STEP_PX < DASH_WIDTHS[1]


def _bar(side: Side, line: int, distance: float, darkness: Floats, writing: Flags) -> Bar:
    """Make the bar of one line, from that line's part of `_beyond` and of `_writing`."""
    box = np.zeros((2, 2))
    box[:, side.axis] = _span(side, _middle(writing.sum(axis=0), distance))
    box[:, 1 - side.axis] = line, line + 1
    writing = writing & (np.abs(_DISTANCES - distance) < NUMBER_WIDTH / 2)
    flat = _is_flat(darkness, writing) if side.axis == 0 else _is_flat(darkness.T, writing.T)
    return Bar(box, not writing.any(), flat)


def _is_handwriting(patches: Patches) -> bool:
    """Tell by a quick look whether these patches hold handwriting, and not print."""
    logits = SHIPPED.survey(patches)[0]
    printed = logits[logits[:, :PRINTED].argmax(axis=1) != BLANK, PRINTED]
    return len(printed) >= FEWEST_BARS and printed.mean() < SURELY_PRINTED


def _filled_strip(around: Surroundings, darkness: Floats, side: Side) -> Strip | None:
    """Find the bars of one side, or return None if nothing is written there."""
    beyond = _beyond(darkness, side)
    writing = _writing(beyond)
    if (writing.sum(axis=(1, 2)) >= LEAST_INK * STEP_PX**2).sum() < FEWEST_BARS:
        return None
    distance = _distance(writing.sum(axis=1, dtype=np.float32))
    if distance > FURTHEST:
        return None
    bars = [_bar(side, line, distance, beyond[line], writing[line]) for line in range(SIZE)]
    inked = [bar.box for bar in bars if not bar.faint]
    if len(inked) < FEWEST_BARS:
        return None
    if side in (LEFT, ABOVE) and not _is_handwriting(around.cut(inked, large=False)):
        return None  # These are headings.
    return Strip(side, distance, bars)


def _is_inked(darkness: Floats, box: Points) -> bool:
    """Tell whether there is ink in the middle of a box."""
    x, y = (box.mean(axis=0) + REACH) * STEP_PX
    side = round(NUMBER_WIDTH * STEP_PX / 2)
    middle = cv2.getRectSubPix(darkness, (side, side), (float(x), float(y)))
    return bool(middle.max() > FAINTEST_INK)


def _diagonal_bars(
    around: Surroundings, darkness: Floats, beside: Strip, across: Strip
) -> dict[int, Bar]:
    """Find the bars of the two diagonals, if each has a written box at one of its ends.

    `beside` is the strip of the rows' bars, and `across` that of the columns' bars. A lone box in a
    corner isn't read, since it may as well hold the sum of both diagonals, or the total.
    """
    x = _span(beside.side, beside.distance)
    y = _span(across.side, across.distance)
    opposite = [Side(strip.side.axis, -strip.side.direction) for strip in (across, beside)]
    other_y, other_x = (_span(side, 0.5) for side in opposite)
    corners = np.array([[x, y], [x, other_y], [other_x, y]]).swapaxes(1, 2)
    # The first corner is where the two strips meet. The other two are at their far ends.
    shared, *far = (_is_inked(darkness, box) for box in corners)
    if not shared or sum(far) != 1:
        return {}
    if _filled_strip(around, darkness, opposite[far.index(True)]):
        return {}  # The box is the end of a row of another sheet, which lies underneath.
    lines = (MAIN, ANTI) if beside.side.direction == across.side.direction else (ANTI, MAIN)
    return {lines[0]: Bar(corners[0]), lines[1]: Bar(corners[1 + far.index(True)])}


def find_bars(around: Surroundings) -> dict[int, Bar]:
    """Find the bars that are worth reading, keyed by their index among the `BARS`.

    The right side and the bottom are tried first, as bars usually lie there.
    """
    darkness = around.darkness()
    beside = _filled_strip(around, darkness, RIGHT) or _filled_strip(around, darkness, LEFT)
    across = _filled_strip(around, darkness, BELOW)
    if beside and not across:  # Look above only then, as most sheets have a title there.
        across = _filled_strip(around, darkness, ABOVE)
    bars: dict[int, Bar] = {}
    if beside:
        bars.update(enumerate(beside.bars))
    if across:
        bars.update(enumerate(across.bars, SIZE))
    if beside and across:
        bars.update(_diagonal_bars(around, darkness, beside, across))
    return bars
