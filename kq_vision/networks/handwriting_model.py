"""Load the fitted model that tells players' handwriting apart and helps to read it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.errors import EngineError
from kq_vision.networks.models import SHIPPED, Models

FILE_NAME = "handwriting.npy"


class HandwritingModel(NamedTuple):
    """The average shapes of digits, and the weights for comparing one handwriting with another.

    A "shape" is a vector of length m that describes how the digit in a cell is written. It comes
    from the reader's features, through `Models.likeness`.
    """

    table: Floats  # [10, 1 + m, m]: for each digit, its row of `means` and then its `whitening`
    same_writer: tuple[float, ...] = ()  # The weights for `Portrait.clues`.
    digits: tuple[float, ...] = ()  # The weights for `Handwriting.clues`.
    # Identifies the models that make the shapes. Shapes from different models can't be compared.
    key: str = ""

    @property
    def means(self) -> Floats:
        """Each digit's mean shape over all writers, [10, m]."""
        return self.table[:, 0]

    @property
    def whitening(self) -> Floats:
        """For each digit, the matrix that evens out one writer's variation, [10, m, m]."""
        return self.table[:, 1:]


@cache
def handwriting_model(models: Models = SHIPPED) -> HandwritingModel:
    """Load the model once. Raises `EngineError` if it was fitted for other model files."""
    about = models.manifest[FILE_NAME]
    if about["fitted_for"] != models.manifest["calibration"]["fitted_for"]:
        raise EngineError("error.stale-calibration", file=FILE_NAME)
    table = np.load(models.folder / FILE_NAME).astype(np.float32)
    return HandwritingModel(
        table, about["same_writer"], about["digits"], "".join(about["fitted_for"].values())
    )
