"""Load a folder of model files, and the manifest that `tools.training` writes beside them."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kq_vision.arrays import Floats
from kq_vision.errors import EngineError
from kq_vision.networks.run import Network

MANIFEST = "manifest.json"


def sha256_of(path: Path) -> str:
    """Give the SHA-256 digest of a file, as the manifest records it."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Models:
    """The models in one folder. Each file is loaded once, on first use.

    There are three networks. `survey` takes a quick look at the cells of a grid while the field is
    searched for. `framer` finds where the ink lies in a cell, and `reader` reads the digit there.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.survey = Network(folder / "survey.onnx")
        self.framer = Network(folder / "framer.onnx")
        self.reader = Network(folder / "reader.onnx")

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The record of how each file was made, with its digest and the fitted numbers."""
        return dict(json.loads((self.folder / MANIFEST).read_bytes()))

    @cached_property
    def likeness(self) -> Floats:
        """The matrix that projects the reader's features to a cell's shape.

        Its directions are those in which one writer's digit differs from all other digits.
        """
        return np.asarray(np.load(self.folder / "likeness.npy"), np.float32)

    @cached_property
    def weighing(self) -> np.void:
        """The fitted arrays of `weigh.clues.Weights`, as one NumPy record."""
        record: np.void = np.load(self.folder / "weighing.npy")[0]
        return record

    @cached_property
    def calibration(self) -> dict[str, dict[str, float]]:
        """The fitted numbers that turn the reader's logits and the clues of `weigh` into chances.

        They are fitted so that, of the cells that get a chance of 90%, about 90% are right.

        Raises `EngineError` if they were fitted for other model files, as the chances would then
        mean nothing.
        """
        stored = self.manifest["calibration"]
        for name, digest in stored["fitted_for"].items():
            if sha256_of(self.folder / name) != digest:
                raise EngineError("error.stale-calibration", file=name)
        return dict(stored["weights"])


SHIPPED = Models(Path(__file__).parent)
