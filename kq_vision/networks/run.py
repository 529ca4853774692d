"""Run one of the package's networks with OpenCV."""

import threading
from pathlib import Path

import cv2
import numpy as np

from kq_vision.arrays import Chances, Floats, Patches
from kq_vision.photos.patches import network_input


class Network:
    """A network in an ONNX file, which is loaded on first use.

    Threads take turns to run it, because a `cv2.dnn.Net` stores its input and output.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._net: cv2.dnn.Net | None = None
        self._turn = threading.Lock()

    def __call__(self, patches: Patches) -> tuple[Floats, Floats]:
        """Run the network on patches [n, 48, 48]. Return logits and features, each [n, m]."""
        cells = network_input(patches)
        with self._turn:
            if self._net is None:
                # Load it from bytes, as OpenCV on Windows can't open a path with an umlaut.
                self._net = cv2.dnn.readNetFromONNX(np.fromfile(self._path, np.uint8))
            self._net.setInput(cells)
            logits, features = self._net.forward(["logits", "features"])
            return logits.astype(float), np.array(features)


def softmax(logits: Floats) -> Chances:
    """Turn log odds into chances that add up to 1 along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
