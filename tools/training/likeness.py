"""Find the directions in the reader's features that tell one hand's digit from any other.

Linear discriminant analysis, in which each writer's digit is a class of its own. A writer fills
several sheets, so that what only pen, paper and light change is left out.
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
from tools.training import cells, manifest

DIRECTIONS = 96
SHEETS_EACH = 3  # for each writer
PEN_WEIGHT = 3.0  # of what differs between a writer's sheets, against what differs within one
SHRINKAGE = 0.5  # of the mean variance, against directions that only look quiet


def _sheet(hand: GlyphSource, models: Models, rng: np.random.Generator) -> tuple[Floats, Integers]:
    """Draw a sheet, and give its cells' features without their mean, and its digits."""
    filling = Filling(throw_digits(rng), hand, Pen.random(rng))
    seen = cells.close_up(cells.random_page(filling, rng), rng)
    features = network.look(seen.patches, models)[1]
    return features - features.mean(axis=0), np.array(filling.digits)


def _digit_means(features: Floats, digits: Integers) -> Floats:
    """For each cell, the mean features of all cells with its digit."""
    same = np.equal.outer(digits, digits).astype(np.float32)
    return np.asarray(same @ features / same.sum(axis=1, keepdims=True))


def _scatters(models: Models, folder: Path | None, sheets: int, seed: int) -> tuple[Floats, Floats]:
    """The features' scatter within one hand's digit, and over whole sheets."""
    rng = np.random.default_rng(seed)
    sources, within, total = [*training_writers(folder).values(), None], [], []
    for index in range(sheets // SHEETS_EACH):
        if writers := sources[index % len(sources)]:
            hand = writers[rng.integers(len(writers))].handwriting(rng)
        else:
            hand = invented_handwriting(rng, 1.3, rare=True)
        own = [_sheet(hand, models, rng) for _ in range(SHEETS_EACH)]
        features, digits = map(np.concatenate, zip(*own, strict=True))
        on_sheet = np.concatenate([_digit_means(*sheet) for sheet in own])
        by_pen = on_sheet - _digit_means(features, digits)
        within.append(features - on_sheet + PEN_WEIGHT**0.5 * by_pen)
        total.append(features)
    return np.cov(np.concatenate(within).T), np.cov(np.concatenate(total).T)


def fit_likeness(models: Models, folder: Path | None, sheets: int, seed: int) -> None:
    within, total = _scatters(models, folder, sheets, seed)
    ridge = SHRINKAGE * np.trace(within) / len(within) * np.eye(len(within))
    directions = eigh(total, within + ridge)[1][:, -DIRECTIONS:]
    np.save(models.folder / "likeness.npy", directions.astype(np.float16))
    manifest.record(models.folder, "likeness.npy", seed=seed, sheets=sheets)
