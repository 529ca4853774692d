"""A quick look at every cell of a lattice: is something written there, and which way up?"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kq_vision.arrays import Flags, Floats, Grey, Patches, Points, check_shapes
from kq_vision.locate.gridlines import inside
from kq_vision.networks.models import SHIPPED
from kq_vision.networks.run import softmax
from kq_vision.photos.patches import MARGIN_PX, cut_patches, dark_on_light, paper_level

MAX_HIDDEN = 0.3  # share of a cell beyond the photo's edge, past which it tells nothing
PLAINLY_INKED = 0.95  # chance; the paper's edge in a cell looks like a 1, but seldom so much
TURNS, WAYS = 4, 8  # a digit lies turned clockwise by 0..3 quarters; from way 4 on, mirrored too
BLANK, CLUTTER, PRINTED = WAYS, WAYS + 1, WAYS + 2  # the network's outputs after the ways
Kind = TypeVar("Kind", bound=np.generic)


@dataclass(frozen=True)
class Survey:
    """Each is [rows, columns]. All the chances of a cell beyond the photo's edge are 0."""

    ways: Floats  # [rows, columns, WAYS]: the chance of a digit that lies each way
    blank: Floats
    clutter: Floats  # letters, two digits, a thumb
    printed: Floats
    # Log brightness gained across the gridline from the cell before; NaN beyond the photo's edge.
    step_right: Floats
    step_down: Floats
    seen: Flags
    inverted: bool  # the ink is lighter than the ground

    def __post_init__(self) -> None:
        grids = ("blank", "clutter", "printed", "step_right", "step_down")
        check_shapes(self, ways=(*self.seen.shape, WAYS), **dict.fromkeys(grids, self.seen.shape))

    @property
    def digit(self) -> Floats:
        return np.asarray(self.ways.sum(axis=2))

    @property
    def inked(self) -> Flags:
        """The cells that plainly hold something."""
        return np.asarray(self.digit + self.clutter > PLAINLY_INKED)


def set_upright(grid: NDArray[Kind], way: int) -> NDArray[Kind]:
    """[rows, columns, ...] as it stands once digits that lie this way read rightly."""
    return np.rot90(grid.swapaxes(0, 1) if way >= TURNS else grid, way)


def hidden_share(crossings: Points, shape: tuple[int, ...]) -> Floats:
    """[rows, columns]: how much of each cell's middle lies outside a picture of this shape."""
    steps = np.linspace(0.12, 0.88, 5)
    u, v = (part.reshape(-1, 1, 1, 1) for part in np.meshgrid(steps, steps))
    upper = crossings[:-1, :-1] * (1 - u) + crossings[:-1, 1:] * u
    lower = crossings[1:, :-1] * (1 - u) + crossings[1:, 1:] * u
    return np.asarray(1 - inside(upper * (1 - v) + lower * v, shape).mean(axis=0))


def _step(patches: Patches) -> Floats:
    """Close to the left gridline, since shading starts at once and a shadow only gradually."""
    beside = patches[:, MARGIN_PX:-MARGIN_PX]
    before, after = beside[..., : MARGIN_PX - 1], beside[..., MARGIN_PX + 2 : 2 * MARGIN_PX + 1]
    return np.asarray(np.log(paper_level(after) / paper_level(before)))


def survey(grey: Grey, crossings: Points) -> Survey:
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
