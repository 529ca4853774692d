"""Run one of the package's networks with OpenCV."""

import threading
from pathlib import Path

import cv2
import numpy as np

from kq_vision.arrays import Chances, Floats, Patches
from kq_vision.imaging.patches import network_input


class Network:
    """Loaded on first use, once for each thread: a `cv2.dnn.Net` keeps its input and its output."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._local = threading.local()

    def __call__(self, patches: Patches) -> tuple[Floats, Floats]:
        """uint8 [n, 48, 48] to the logits [n, classes] and the features [n, many]."""
        if not hasattr(self._local, "net"):
            # From bytes, as OpenCV on Windows can't open a path with an umlaut.
            self._local.net = cv2.dnn.readNetFromONNX(np.fromfile(self._path, np.uint8))
        self._local.net.setInput(network_input(patches))
        logits, features = self._local.net.forward(["logits", "features"])
        return logits.astype(float), features.copy()


def softmax(logits: Floats) -> Chances:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
