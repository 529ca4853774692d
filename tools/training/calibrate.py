"""Make the stated chances true: of the cells that are 99% sure, one in a hundred should be wrong.

Two sets of weights are fitted, both on writers whom the reader has never seen. The first corrects
the reader's own outputs, in `network.calibrated`. The second weighs the clues in `weigh.clues`.
"""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from kq_vision.arrays import Floats, Integers
from kq_vision.digits import network
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.digits.reader import Reading
from kq_vision.networks.models import Models
from kq_vision.networks.run import softmax
from kq_vision.weigh import clues
from tools.datasets.digits import held_out
from tools.training import manifest
from tools.training.cells import DROPPED
from tools.training.held_out_sheets import NO_WEAR, HeldOutSheet, draw_sheets, report

# On a worn sheet every cell looks a little overwritten. The fit needs some such sheets, to learn
# that this look is a warning mainly on a tidy sheet.
_WEAR = ("shaken", "scanner-app", "trembling", "sleeve-glints", "stained", "school-script")
ORDINARY_FOR_EACH_WORN = 6  # sheets
WEAR_MIX = _WEAR + (NO_WEAR,) * ORDINARY_FOR_EACH_WORN * len(_WEAR)
# On every second sheet, the most doubtful cells are answered, to learn what an answer tells.
ANSWERED_CELLS = 2
# An unbounded fit may put the weight of the clue "hard_writing" near 0. This bound makes sure that
# the reader is trusted less on a sheet that it finds hard to read.
HARD_WRITING_AT_MOST = -0.2
PENALTY = 0.05  # on a weight's square; it keeps a weight small where few errors speak for it
# For each argument of `network.calibrated`: the value at which the fit starts, and its bounds.
READER_WEIGHTS = {
    "sharpness": (1.2, (0.5, 2)),
    "unreadable_bias": (-5, (-9, 0)),
    "number_bias": (-1.5, (-6, 0)),
    "untidy_weight": (-0.6, (-2, 0)),
    "sign_bias": (-2, (-6, 3)),
    "reversed_bias": (2.5, (0, 9)),
    "reversal_trust": (0.7, (0, 1)),
}


def _fit_reader(logits: Floats, labels: Integers) -> dict[str, float]:
    """Fit the `READER_WEIGHTS` to the logits [sheets, 36, outputs] and the labels [sheets, 36]."""
    # Outputs that mean the same digit are all right, such as "0" and "10".
    is_right = network.COUNTS_AS[labels, None] == network.COUNTS_AS

    def loss(values: Floats) -> float:
        right = (network.calibrated(logits, *values) * is_right).sum(axis=2)[labels != DROPPED]
        return float(-np.log(right).sum() + PENALTY * values @ values)

    starts, bounds = zip(*READER_WEIGHTS.values(), strict=True)
    values = minimize(loss, starts, bounds=bounds, tol=1e-6).x.round(3).tolist()
    return dict(zip(READER_WEIGHTS, values, strict=True))


def _clues(
    sheets: list[HeldOutSheet],
    readings: list[Reading],
    direct: Floats | None,
    usual: Floats | None = None,
) -> tuple[Floats, Integers]:
    """Give the clues [cells, 10, k] of all legible, unanswered cells, and their true digits.

    `clues.clues` explains `direct` and `usual`.
    """
    clue_rows = []
    truths = []
    for index, (sheet, reading) in enumerate(zip(sheets, readings, strict=True)):
        legible = sheet.legible
        asked = np.argsort(reading.chances.max(axis=1))[: ANSWERED_CELLS * (index % 2)].tolist()
        legible[asked] = False
        answers = {cell: int(sheet.digits[cell]) for cell in asked}
        clue_rows.append(clues.clues(reading, answers, direct, usual)[legible])
        truths.append(sheet.digits[legible])
    return np.concatenate(clue_rows), np.concatenate(truths)


def _fit_direct(cell_clues: Floats, digits: Integers) -> Floats:
    """Fit one weight for each clue, by logistic regression."""
    truth = np.eye(10)[digits]

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        chances = softmax(cell_clues @ weights + np.log(clues.DICE))
        slope = np.tensordot(chances - truth, cell_clues, 2) + 2 * PENALTY * weights
        surprise = -np.log((chances * truth).sum(axis=1)).sum()
        return surprise + PENALTY * weights @ weights, slope

    bounds = [
        (None, HARD_WRITING_AT_MOST if name == "hard_writing" else None) for name in clues.CLUES
    ]
    reader_alone = np.eye(len(bounds))[0]
    return np.asarray(minimize(loss_and_slope, reader_alone, jac=True, bounds=bounds).x.round(3))


def _fit_weighing(sheets: list[HeldOutSheet], readings: list[Reading], seed: int) -> clues.Weights:
    """Fit all the weights of `weigh.clues`. Like the weighing itself, that takes two rounds."""
    from tools.training.weighing import fit_layer  # only this step needs PyTorch

    first_round = _fit_direct(*_clues(sheets, readings, None))
    direct = _fit_direct(*_clues(sheets, readings, first_round))
    digits = np.eye(10)[np.concatenate([sheet.digits for sheet in sheets])]
    usual = digits.T @ np.concatenate([reading.shapes for reading in readings])
    usual /= np.linalg.norm(usual, axis=1, keepdims=True)
    hidden, mixed = fit_layer(*_clues(sheets, readings, direct, usual), direct, seed)
    return clues.Weights(direct, usual, hidden, mixed)


def _save_weighing(models: Models, weights: clues.Weights, seed: int) -> None:
    """Save all weights but the first, `direct`. Those are few, and go into the manifest."""
    fields = [(name, np.float32, part.shape) for name, part in weights._asdict().items()][1:]
    np.save(models.folder / "weighing.npy", np.array([weights[1:]], fields))
    manifest.record(models.folder, "weighing.npy", seed=seed)


def _report_steps(
    sheets: list[HeldOutSheet], readings: list[Reading], weights: clues.Weights
) -> None:
    """Print the figures after each step of the weighing, to show what the step gains."""
    linear = weights._replace(mixed=0 * weights.mixed)
    reader_alone = linear._replace(direct=np.eye(len(clues.CLUES))[0])
    steps = {"cell by cell": reader_alone, "with the clues": linear, "in context": weights}
    for title, step_weights in steps.items():
        report(title, sheets, [clues.weigh(reading, {}, step_weights) for reading in readings])


def calibrate(
    models: Models, folder: Path | None, count: int, seed: int, weighing_of: Models | None = None
) -> None:
    """Draw `count` sheets, fit on two thirds of them, and print the figures of the last third.

    With `weighing_of`, only the reader's weights are fitted, and the weighing is taken over.
    """
    sheets = list(draw_sheets(folder, count, seed, WEAR_MIX))
    split = 2 * count // 3
    logits, features = zip(*(network.look(sheet.patches, models) for sheet in sheets), strict=True)
    labels = np.array([sheet.labels for sheet in sheets[:split]])
    reader_weights = _fit_reader(np.array(logits[:split]), labels)
    readings = []
    for sheet, sheet_logits, sheet_features in zip(sheets, logits, features, strict=True):
        chances = network.calibrated(sheet_logits, **reader_weights)
        reading = network.reading_of(chances, network.shapes_of(sheet_features, models))
        readings.append(without_ghosts(reading, sheet.patches))
    if weighing_of:
        weights = clues.Weights.of(weighing_of)
        manifest.take_over_fit(weighing_of.folder, models.folder, "weighing.npy")
    else:
        weights = _fit_weighing(sheets[:split], readings[:split], seed)
        _save_weighing(models, weights, seed)
    manifest.record_calibration(
        models.folder,
        seed=seed,
        sheets=count,
        writers={source: len(writers) for source, writers in held_out(folder).items()},
        weights={
            "reader": reader_weights,
            "clues": dict(zip(clues.CLUES, weights.direct.tolist(), strict=True)),
        },
    )
    _report_steps(sheets[split:], readings[split:], weights)
