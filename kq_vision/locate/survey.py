"""A quick look at every cell of a table: is something written there, and which way up?"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kq_vision.imaging.patches import MARGIN_PX, Array, cut_patches, paper_level
from kq_vision.locate.gridlines import inside
from kq_vision.networks.run import Network, softmax

MAX_HIDDEN = 0.3  # share of a cell beyond the photo's edge, past which it tells nothing
EMPTY, CLUTTER, PRINTED = 4, 5, 6  # the network's outputs after the four turns
MODEL = Path(__file__).with_name("survey.onnx")
_network = Network(MODEL)


@dataclass(frozen=True)
class Survey:
    """Each is [rows, columns]. All the chances of a cell beyond the photo's edge are 0."""

    turns: Array  # [rows, columns, 4]: the chance of a digit, turned clockwise by 0..3 quarters
    empty: Array
    clutter: Array  # letters, two digits, a thumb
    printed: Array
    # Log brightness gained across the rule from the cell before; NaN beyond the photo's edge.
    step_right: Array
    step_down: Array
    seen: Array  # bool

    @property
    def digit(self) -> Array:
        return np.asarray(self.turns.sum(axis=2))


def hidden_share(crossings: Array, shape: tuple[int, ...]) -> Array:
    """[rows, columns]: how much of each cell's middle lies outside a picture of this shape."""
    steps = np.linspace(0.12, 0.88, 5)
    u, v = (part.reshape(-1, 1, 1, 1) for part in np.meshgrid(steps, steps))
    upper = crossings[:-1, :-1] * (1 - u) + crossings[:-1, 1:] * u
    lower = crossings[1:, :-1] * (1 - u) + crossings[1:, 1:] * u
    return np.asarray(1 - inside(upper * (1 - v) + lower * v, shape).mean(axis=0))


def empty_and_clutter(patches: Array) -> tuple[Array, Array]:
    """The chances [n] of each, for patches [n, 48, 48]."""
    chances = softmax(_network(patches)[0][:, :PRINTED])
    return chances[:, EMPTY], chances[:, CLUTTER]


def _step(patches: Array) -> Array:
    """Close to the left rule, since shading starts at once and a shadow only gradually."""
    beside = patches[:, MARGIN_PX:-MARGIN_PX]
    before, after = beside[..., : MARGIN_PX - 1], beside[..., MARGIN_PX + 2 : 2 * MARGIN_PX + 1]
    return np.asarray(np.log(paper_level(after) / paper_level(before)))


def survey(grey: Array, crossings: Array) -> Survey:
    patches = cut_patches(grey, crossings)
    shape = crossings.shape[0] - 1, crossings.shape[1] - 1
    seen = hidden_share(crossings, grey.shape) < MAX_HIDDEN
    logits = _network(patches)[0].reshape(*shape, -1)
    chances = softmax(logits[..., :PRINTED]) * seen[..., None]
    return Survey(
        turns=chances[..., :EMPTY],
        empty=chances[..., EMPTY],
        clutter=chances[..., CLUTTER],
        printed=seen * (1 + np.tanh(logits[..., PRINTED] / 2)) / 2,
        step_right=np.where(seen, _step(patches).reshape(shape), np.nan),
        step_down=np.where(seen, _step(patches.swapaxes(1, 2)).reshape(shape), np.nan),
        seen=seen,
    )
