"""What `tools.training.hands` fits, for telling players' hands apart and reading them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.errors import EngineError
from kq_vision.networks.models import SHIPPED, Models

FILE_NAME = "handwriting.npy"


class HandwritingModel(NamedTuple):
    table: Floats  # [10, 1 + m, m]: `means` over `whitening`
    same_writer: tuple[float, ...] = ()  # the weights of `Portrait.clues`
    digits: tuple[float, ...] = ()  # the weights of `Handwriting.clues`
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
def handwriting_model(models: Models = SHIPPED) -> HandwritingModel:
    """Refused for other models than it was fitted for, like the calibration."""
    about = models.manifest[FILE_NAME]
    if about["fitted_for"] != models.manifest["calibration"]["fitted_for"]:
        raise EngineError("error.stale-calibration", file=FILE_NAME)
    table = np.load(models.folder / FILE_NAME).astype(np.float32)
    return HandwritingModel(
        table, about["same_writer"], about["digits"], "".join(about["fitted_for"].values())
    )
