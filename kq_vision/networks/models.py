"""A folder of model files, with the manifest that `tools.training` writes beside them."""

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
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Models:
    """Each file is loaded on first use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.survey = Network(folder / "survey.onnx")
        self.framer = Network(folder / "framer.onnx")
        self.reader = Network(folder / "reader.onnx")

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / MANIFEST).read_bytes()))

    @cached_property
    def likeness(self) -> Floats:
        """[features, directions]: what tells one hand's digit from any other."""
        return np.asarray(np.load(self.folder / "likeness.npy"), np.float32)

    @cached_property
    def weighing(self) -> np.void:
        """A record of the arrays in `weigh.clues.Weights`."""
        record: np.void = np.load(self.folder / "weighing.npy")[0]
        return record

    @cached_property
    def calibration(self) -> dict[str, dict[str, float]]:
        """Refused for other files than it was fitted for: its confidences would mean nothing."""
        stored = self.manifest["calibration"]
        for name, digest in stored["fitted_for"].items():
            if sha256_of(self.folder / name) != digest:
                raise EngineError("error.stale-calibration", file=name)
        return dict(stored["weights"])


SHIPPED = Models(Path(__file__).parent)
