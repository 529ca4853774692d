"""Find the directions in the reader's features that tell one writer's digit from any other.

The method is linear discriminant analysis, in which each digit of each writer is a class of its
own. Every writer fills several sheets, so that differences of pen, paper and light are left out.
"""

from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from kq_vision.arrays import Floats, Integers
from kq_vision.digits import network
from kq_vision.networks.models import Models
from tools.datasets.digits import training_writers
from tools.synth.filling import Filling
from tools.synth.glyphs import GlyphSource, Pen, invented_handwriting
from tools.synth.photos import throw_digits
from tools.training import manifest
from tools.training.close_ups import close_up, random_page

DIRECTIONS = 96
SHEETS_EACH = 3  # for each writer
# A difference between two sheets of a writer counts so much more than one within a sheet, because
# the shapes must not change with the pen.
PEN_WEIGHT = 3.0
SHRINKAGE = 0.5  # of the mean variance, added so that no direction looks steady by mere chance


def _sheet(
    handwriting: GlyphSource, models: Models, rng: np.random.Generator
) -> tuple[Floats, Integers]:
    """Draw a sheet. Give its cells' features less their mean, and its digits."""
    filling = Filling(throw_digits(rng), handwriting, Pen.random(rng))
    photographed = close_up(random_page(filling, rng), rng)
    features = network.look(photographed.patches, models)[1]
    return features - features.mean(axis=0), np.array(filling.digits)


def _digit_means(features: Floats, digits: Integers) -> Floats:
    """Give, for each cell, the mean features of all the cells with the same digit."""
    same = np.equal.outer(digits, digits).astype(np.float32)
    return np.asarray(same @ features / same.sum(axis=1, keepdims=True))


def _scatters(models: Models, folder: Path | None, sheets: int, seed: int) -> tuple[Floats, Floats]:
    """Give the features' covariance within one writer's digit, and over all cells."""
    rng = np.random.default_rng(seed)
    sources = [*training_writers(folder).values(), None]  # None stands for invented writers
    within = []
    total = []
    for index in range(sheets // SHEETS_EACH):
        if writers := sources[index % len(sources)]:
            handwriting = writers[rng.integers(len(writers))].handwriting(rng)
        else:
            handwriting = invented_handwriting(rng, 1.3, rare=True)
        writers_sheets = [_sheet(handwriting, models, rng) for _ in range(SHEETS_EACH)]
        features, digits = map(np.concatenate, zip(*writers_sheets, strict=True))
        sheet_means = np.concatenate([_digit_means(*sheet) for sheet in writers_sheets])
        between_sheets = sheet_means - _digit_means(features, digits)
        within.append(features - sheet_means + PEN_WEIGHT**0.5 * between_sheets)
        total.append(features)
    return np.cov(np.concatenate(within).T), np.cov(np.concatenate(total).T)


def fit_likeness(models: Models, folder: Path | None, sheets: int, seed: int) -> None:
    """Find the directions on so many simulated `sheets`, and save them as likeness.npy."""
    within, total = _scatters(models, folder, sheets, seed)
    ridge = SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    directions = eigh(total, within + ridge)[1][:, -DIRECTIONS:]
    np.save(models.folder / "likeness.npy", directions.astype(np.float16))
    manifest.record(models.folder, "likeness.npy", seed=seed, sheets=sheets)
