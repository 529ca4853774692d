"""Find the directions in the reader's features that tell one hand's digit from any other.

Linear discriminant analysis, in which each digit of each sheet is a class of its own.
"""

from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from kq_vision.digits import network
from kq_vision.imaging.patches import Array
from tools.synth.glyphs import Pen, stroke_hand
from tools.synth.page import Filling
from tools.synth.photos import throw_digits
from tools.training import cells, sources

SHEETS = 1500
STROKE_SHARE = 0.4  # of the sheets; generated writers are many, and real ones only 53
DIRECTIONS = 96
SHRINKAGE = 1.0  # of the mean variance, against directions that only look quiet


def _scatters(folder: Path, seed: int) -> tuple[Array, Array]:
    """The features' scatter within one hand's digit, and over whole sheets."""
    rng = np.random.default_rng(seed)
    writers, deviations, centred = sources.training_writers(folder), [], []
    for _ in range(SHEETS):
        generated = rng.random() < STROKE_SHARE
        hand = stroke_hand(rng, 1.3) if generated else writers[rng.integers(len(writers))].hand(rng)
        filling = Filling(throw_digits(rng), hand, Pen.random(rng))
        seen = cells.close_up(cells.random_page(filling, rng), rng)
        features = network.look(seen.patches)[1]
        same = np.equal.outer(np.array(filling.digits), np.array(filling.digits))
        deviations.append(
            features - (same @ features / same.sum(axis=1, keepdims=True)).astype("f")
        )
        centred.append(features - features.mean(axis=0))
    return np.cov(np.concatenate(deviations).T), np.cov(np.concatenate(centred).T)


def fit_likeness(folder: Path, seed: int) -> None:
    within, total = _scatters(folder, seed)
    ridge = SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    np.save(network.LIKENESS, eigh(total, within + ridge)[1][:, -DIRECTIONS:].astype(np.float16))
