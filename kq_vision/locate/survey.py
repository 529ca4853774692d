"""Take a quick look at every cell of a lattice: is something written there, and which way up?

A tiny network does this, so that the slower reader only has to read the cells of the field.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kq_vision.arrays import Flags, Floats, Grey, Patches, Points, check_shapes
from kq_vision.locate.gridlines import inside
from kq_vision.networks.models import SHIPPED
from kq_vision.networks.run import softmax
from kq_vision.photos.patches import MARGIN_PX, cut_patches, dark_on_light, paper_level

MAX_HIDDEN = 0.3  # A cell tells nothing if a larger share of it lies beyond the photo's edge.
# A cell surely holds something if the chance of that is above this. The paper's edge can look like
# a 1, but seldom gets so high a chance.
PLAINLY_INKED = 0.95
# A *way* is an orientation. In the ways 0 to 3, a digit is turned clockwise by so many quarters.
# The ways 4 to 7 are the same in a mirror.
TURNS = 4
WAYS = 8
# The network has one output for each way, and then these three.
BLANK = WAYS
CLUTTER = WAYS + 1
PRINTED = WAYS + 2
Kind = TypeVar("Kind", bound=np.generic)


@dataclass(frozen=True)
class Survey:
    """What the cells of a lattice hold. Arrays are [rows, columns] unless noted.

    All the chances of a cell beyond the photo's edge are 0.
    """

    ways: Floats  # [rows, columns, WAYS]: the chance of a digit that lies in each way
    blank: Floats  # The chance that the cell is empty.
    clutter: Floats  # The chance of something else, such as letters, two digits or a thumb.
    printed: Floats  # The chance that its content is printed, and not handwritten.
    # How much brighter the cell's paper is than that of the cell to its left, and of the cell above
    # it, as a logarithm. NaN beyond the photo's edge.
    step_right: Floats
    step_down: Floats
    seen: Flags  # The cell lies in the photo.
    inverted: bool  # The ink is lighter than the paper.

    def __post_init__(self) -> None:
        grids = ("blank", "clutter", "printed", "step_right", "step_down")
        check_shapes(self, ways=(*self.seen.shape, WAYS), **dict.fromkeys(grids, self.seen.shape))

    @property
    def digit(self) -> Floats:
        """The chance that each cell holds a digit, whichever way it lies."""
        return np.asarray(self.ways.sum(axis=2))

    @property
    def has_digit(self) -> Flags:
        """The cells that probably hold a digit."""
        return np.asarray(self.digit > 0.5)

    @property
    def inked(self) -> Flags:
        """The cells that plainly hold something."""
        return np.asarray(self.digit + self.clutter > PLAINLY_INKED)


def set_upright(grid: NDArray[Kind], way: int) -> NDArray[Kind]:
    """Turn and mirror an array [rows, columns, ...] so that digits in this way stand upright."""
    return np.rot90(grid.swapaxes(0, 1) if way >= TURNS else grid, way)


def hidden_share(crossings: Points, shape: tuple[int, ...]) -> Floats:
    """Give the share of each cell's middle that lies outside a picture, [rows, columns]."""
    if inside(crossings, shape).all():  # This is the usual case, and needs no samples.
        return np.zeros(crossings[1:, 1:].shape[:2])
    steps = np.linspace(0.12, 0.88, 5)
    u, v = (part.reshape(-1, 1, 1, 1) for part in np.meshgrid(steps, steps))
    upper = crossings[:-1, :-1] * (1 - u) + crossings[:-1, 1:] * u
    lower = crossings[1:, :-1] * (1 - u) + crossings[1:, 1:] * u
    return np.asarray(1 - inside(upper * (1 - v) + lower * v, shape).mean(axis=0))


def _step(patches: Patches) -> Floats:
    """Measure the step in log brightness across each patch's left gridline.

    It is measured close to the line, since shading starts at once and a shadow only gradually.
    """
    beside = patches[:, MARGIN_PX:-MARGIN_PX]
    before = beside[..., : MARGIN_PX - 1]
    after = beside[..., MARGIN_PX + 2 : 2 * MARGIN_PX + 1]
    return np.asarray(np.log(paper_level(after) / paper_level(before)))


def survey(grey: Grey, crossings: Points) -> Survey:
    """Look at each cell between the crossings, which are given in the pixels of `grey`."""
    patches, inverted = dark_on_light(cut_patches(grey, crossings))
    shape = crossings.shape[0] - 1, crossings.shape[1] - 1
    seen = hidden_share(crossings, grey.shape) < MAX_HIDDEN
    logits = SHIPPED.survey(patches)[0].reshape(*shape, -1)
    chances = softmax(logits[..., :PRINTED]) * seen[..., None]
    return Survey(
        ways=chances[..., :WAYS],
        blank=chances[..., BLANK],
        clutter=chances[..., CLUTTER],
        printed=seen * (1 + np.tanh(logits[..., PRINTED] / 2)) / 2,
        step_right=np.where(seen, _step(patches).reshape(shape), np.nan),
        step_down=np.where(seen, _step(patches.swapaxes(1, 2)).reshape(shape), np.nan),
        seen=seen,
        inverted=inverted,
    )
