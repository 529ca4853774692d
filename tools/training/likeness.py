"""Find the directions in the reader's features that tell one hand's digit from any other.

Linear discriminant analysis, in which each digit of each sheet is a class of its own.
"""

from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from kq_vision.arrays import Floats
from kq_vision.digits import network
from kq_vision.networks.models import Models
from tools.datasets.digits import training_writers
from tools.synth.glyphs import Pen, stroke_hand
from tools.synth.page import Filling
from tools.synth.photos import throw_digits
from tools.training import cells, manifest

DIRECTIONS = 96
SHRINKAGE = 1.0  # of the mean variance, against directions that only look quiet


def _scatters(models: Models, folder: Path | None, sheets: int, seed: int) -> tuple[Floats, Floats]:
    """The features' scatter within one hand's digit, and over whole sheets."""
    rng = np.random.default_rng(seed)
    sources, deviations, centred = [*training_writers(folder).values(), None], [], []
    for index in range(sheets):
        writers = sources[index % len(sources)]
        hand = (
            writers[rng.integers(len(writers))].hand(rng)
            if writers
            else stroke_hand(rng, 1.3, True)
        )
        filling = Filling(throw_digits(rng), hand, Pen.random(rng))
        seen = cells.close_up(cells.random_page(filling, rng), rng)
        features = network.look(seen.patches, models)[1]
        same = np.equal.outer(np.array(filling.digits), np.array(filling.digits))
        deviations.append(
            features - (same @ features / same.sum(axis=1, keepdims=True)).astype("f")
        )
        centred.append(features - features.mean(axis=0))
    return np.cov(np.concatenate(deviations).T), np.cov(np.concatenate(centred).T)


def fit_likeness(models: Models, folder: Path | None, sheets: int, seed: int) -> None:
    within, total = _scatters(models, folder, sheets, seed)
    ridge = SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    directions = eigh(total, within + ridge)[1][:, -DIRECTIONS:]
    np.save(models.folder / "likeness.npy", directions.astype(np.float16))
    manifest.record(models.folder, "likeness.npy", seed=seed, sheets=sheets)
