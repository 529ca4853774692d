"""What `tools.training.hands` fits, for telling players' hands apart and reading them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kq_vision.arrays import Floats


@dataclass(frozen=True)
class HandModel:
    table: Floats  # [10, 1 + m, m]: `means` over `whitening`
    same_hand: tuple[float, ...] = ()  # the weights of `Portrait.clues`
    digits: tuple[float, ...] = ()  # the weights of `Hand.clues`
    key: str = ""  # changes with the models that make the shapes

    @property
    def means(self) -> Floats:
        """[10, m]: each digit's shape over all writers."""
        return self.table[:, 0]

    @property
    def whitening(self) -> Floats:
        """[10, m, m]: evens out how much one writer's digit varies in each direction."""
        return self.table[:, 1:]


@cache
def hand_model() -> HandModel:
    folder = Path(__file__).parent
    about = json.loads((folder / "hands.json").read_bytes())
    table = np.load(folder / "hands.npy").astype(np.float32)
    return HandModel(
        table, about["same_hand"], about["digits"], about["fitted_for"]["likeness.npy"]
    )
