"""The default reader: a small convolutional network that `tools.training` makes."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from kq_vision.digits.framing import find_ink, frame
from kq_vision.digits.reader import UNREADABLE, Reading
from kq_vision.imaging.patches import Array
from kq_vision.networks.run import Network, softmax

MODEL = Path(__file__).with_name("reader.onnx")
CALIBRATION = Path(__file__).with_name("calibration.json")
LIKENESS = Path(__file__).with_name("likeness.npy")  # float16 [features, shapes]
SECOND_LOOK_BELOW = 0.99  # a cell this sure doesn't change on a second look
MAX_SECOND_LOOKS = 6  # cells a sheet; it bounds the time that a poor photo takes
SECOND_LOOKS = ((0.86, 0), (1.05, 5), (0.96, -5))  # zoom, and turn in degrees
_network = Network(MODEL)


@cache
def _likeness() -> Array:
    return np.asarray(np.load(LIKENESS), np.float32)


def shapes_of(features: Array) -> Array:
    """Without the sheet's mean, which holds what all its cells share: pen, paper and light."""
    shapes = (features - features.mean(axis=0)) @ _likeness()
    return np.asarray(shapes / (np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6), np.float16)


def look(patches: Array) -> tuple[Array, Array]:
    """Logits [n, 12] before calibration, and the features under them."""
    inks = find_ink(patches)
    logits, features = _network(np.array(list(map(frame, patches, inks))))
    sureness = softmax(logits).max(axis=1)
    again = [i for i in np.argsort(sureness)[:MAX_SECOND_LOOKS] if sureness[i] < SECOND_LOOK_BELOW]
    if again:
        varied = np.array([frame(patches[i], inks[i], *how) for i in again for how in SECOND_LOOKS])
        more = _network(varied)[0].reshape(len(again), len(SECOND_LOOKS), -1)
        logits[again] = (logits[again] + more.sum(axis=1)) / (1 + len(SECOND_LOOKS))
    return logits, features


def calibrated(logits: Array, sharpness: float, unreadable_bias: float) -> Array:
    return softmax(sharpness * logits + unreadable_bias * (np.arange(12) == UNREADABLE))


@cache
def _calibration() -> dict[str, float]:
    return dict(json.loads(CALIBRATION.read_bytes()))


def read(patches: Array) -> Reading:
    logits, features = look(patches)
    return Reading(calibrated(logits, **_calibration()), shapes_of(features))
