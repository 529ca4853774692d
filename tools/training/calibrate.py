"""Make the confidences mean what they say, on hands that the network has never seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from kq_vision.arrays import Chances, Flags, Floats, Integers, Patches
from kq_vision.digits import network
from kq_vision.digits.ghosts import without_ghosts
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.networks.models import Models
from kq_vision.networks.run import softmax
from kq_vision.weigh import clues, questions
from tools.datasets.digits import held_out
from tools.synth import spoil
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.photos import throw_digits
from tools.synth.players import HABITS, with_habit
from tools.training import cells, manifest

ODD_HANDS = "odd strokes"
ODD_SLOPPINESS = 1.6  # beyond anything in training, so these writers have habits never seen
SPOILED_SHARE = 0.004  # of the cells: about one sheet in seven has one
HABIT_SHARE, GHOST_SHARE, DESIGNED_SHARE = 0.3, 0.25, 0.3  # of the sheets
RARE_HABIT_SHARES = {"joker signs": 0.06, "back to front": 0.03}  # likewise
ANSWERED_CELLS = 2  # the most doubtful of every second sheet, to learn what an answer tells
HARD_HAND_AT_MOST = -0.2  # left free it is near 0; a hard hand should cost trust to be safe
CLUE_PENALTY = 0.05  # keeps a weight small where few errors speak for it
# The arguments of `network.calibrated`: where the fit starts, and its bounds.
READER_WEIGHTS = {
    "sharpness": (1.2, (0.5, 2)),
    "unreadable_bias": (-5, (-9, 0)),
    "number_bias": (-1.5, (-6, 0)),
    "untidy_weight": (-0.6, (-2, 0)),
    "sign_bias": (-2, (-6, 3)),
    "reversed_bias": (2.5, (0, 9)),
    "reversal_trust": (0.7, (0, 1)),
}


@dataclass(frozen=True)
class HeldOutSheet:
    source: str
    patches: Patches
    digits: Integers  # what was written, whatever hides it
    labels: Integers  # as in training

    @property
    def legible(self) -> Flags:
        return (self.labels != cells.DROPPED) & (network.COUNTS_AS[self.labels] < EMPTY)


def draw_sheets(folder: Path | None, count: int, seed: int) -> Iterator[HeldOutSheet]:
    """One writer a sheet, from each held-out source in turn."""
    rng = np.random.default_rng(seed)
    writers = held_out(folder)
    names = [*writers, ODD_HANDS]
    for index in range(count):
        source = names[index % len(names)]
        hand = (
            invented_handwriting(rng, ODD_SLOPPINESS, rare=True)
            if source == ODD_HANDS
            else writers[source][rng.integers(len(writers[source]))].handwriting(rng)
        )
        chosen, pen = np.flatnonzero(rng.random(36) < SPOILED_SHARE).tolist(), Pen.random(rng)
        spoiled = {cell: str(rng.choice(spoil.INKED + spoil.COVERS)) for cell in chosen}
        ghosts = rng.uniform(0, 0.15) * pen.opacity**2 * (rng.random() < GHOST_SHARE)
        filling = Filling(throw_digits(rng), hand, pen, ghosts=ghosts, spoiled=spoiled)
        if rng.random() < HABIT_SHARE:
            filling = with_habit(filling, str(rng.choice(HABITS)), rng)
        for habit, share in RARE_HABIT_SHARES.items():
            if rng.random() < share:
                filling = with_habit(filling, habit, rng)
        page = cells.random_page(filling, rng, DESIGNED_SHARE)
        seen = cells.close_up(page, rng)
        labels = cells.label_cells(filling, page, seen.glare)
        yield HeldOutSheet(source, seen.patches, np.array(filling.digits), labels)


def _fit_reader(logits: Floats, labels: Integers) -> dict[str, float]:
    alike = network.COUNTS_AS[labels, None] == network.COUNTS_AS

    def loss(values: Floats) -> float:
        right = (network.calibrated(logits, *values) * alike).sum(axis=2)[labels != cells.DROPPED]
        return float(-np.log(right).sum() + CLUE_PENALTY * values @ values)

    starts, bounds = zip(*READER_WEIGHTS.values(), strict=True)
    values = minimize(loss, starts, bounds=bounds, tol=1e-6).x.round(3).tolist()
    return dict(zip(READER_WEIGHTS, values, strict=True))


def _clues(
    sheets: list[HeldOutSheet],
    readings: list[Reading],
    direct: Floats | None,
    usual: Floats | None = None,
) -> tuple[Floats, Integers]:
    """Those of the legible cells, and their true digits."""
    clue_rows, truths = [], []
    for index, (sheet, reading) in enumerate(zip(sheets, readings, strict=True)):
        legible = sheet.legible
        asked = np.argsort(reading.chances.max(axis=1))[: ANSWERED_CELLS * (index % 2)].tolist()
        legible[asked] = False
        answers = {cell: int(sheet.digits[cell]) for cell in asked}
        clue_rows.append(clues.clues(reading, answers, direct, usual)[legible])
        truths.append(sheet.digits[legible])
    return np.concatenate(clue_rows), np.concatenate(truths)


def _fit_direct(found: Floats, digits: Integers) -> Floats:
    truth = np.eye(10)[digits]

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = softmax(found @ weights + np.log(clues.DICE))
        slope = np.tensordot(chances - truth, found, 2) + 2 * CLUE_PENALTY * weights
        surprise = -np.log((chances * truth).sum(axis=1)).sum()
        return surprise + CLUE_PENALTY * weights @ weights, slope

    bounds = [(None, HARD_HAND_AT_MOST if name == "hard_writing" else None) for name in clues.CLUES]
    return np.asarray(minimize(loss, np.eye(len(bounds))[0], jac=True, bounds=bounds).x.round(3))


def _fit_weights(sheets: list[HeldOutSheet], readings: list[Reading], seed: int) -> clues.Weights:
    from tools.training.weighing import fit_layer  # late: only fitting needs PyTorch

    first_round = _fit_direct(*_clues(sheets, readings, None))
    direct = _fit_direct(*_clues(sheets, readings, first_round))
    digits = np.eye(10)[np.concatenate([sheet.digits for sheet in sheets])]
    usual = digits.T @ np.concatenate([reading.shapes for reading in readings])
    usual /= np.linalg.norm(usual, axis=1, keepdims=True)
    return clues.Weights(
        direct, usual, *fit_layer(*_clues(sheets, readings, direct, usual), direct, seed)
    )


def _save(models: Models, weights: clues.Weights, seed: int) -> None:
    fields = [(name, np.float32, part.shape) for name, part in weights._asdict().items()][1:]
    np.save(models.folder / "weighing.npy", np.array([weights[1:]], fields))
    manifest.record(models.folder, "weighing.npy", seed=seed)


def report(title: str, sheets: list[HeldOutSheet], chances: list[Chances]) -> None:
    rows = []
    for sheet, sheet_chances in zip(sheets, chances, strict=True):
        hidden = np.isin(sheet.labels, (UNREADABLE, network.SIGN))
        wrong = (sheet_chances.argmax(axis=1) != sheet.digits) | hidden
        asked = questions.doubtful_cells(sheet_chances)
        silent = not set(np.flatnonzero(wrong).tolist()) <= asked
        rows.append((100 - 100 * wrong[~hidden].mean(), len(asked), 100 * silent))
    for source in [*dict.fromkeys(sheet.source for sheet in sheets), "all"]:
        chosen = [source in (sheet.source, "all") for sheet in sheets]
        right, asked_mean, silent_share = np.array(rows)[chosen].mean(axis=0)
        figures = f"cells {right:.2f} asked {asked_mean:.2f} silent {silent_share:.1f}"
        print(f"{title:14} {source:12} {figures}")


def calibrate(models: Models, folder: Path | None, count: int, seed: int) -> None:
    """Fit on two thirds of the sheets, and print the figures of the last third."""
    sheets, fitted = list(draw_sheets(folder, count, seed)), 2 * count // 3
    logits, features = zip(*(network.look(sheet.patches, models) for sheet in sheets), strict=True)
    labels = np.array([sheet.labels for sheet in sheets[:fitted]])
    reader = _fit_reader(np.array(logits[:fitted]), labels)
    readings = []
    for sheet, sheet_logits, sheet_features in zip(sheets, logits, features, strict=True):
        chances = network.calibrated(sheet_logits, **reader)
        reading = network.reading_of(chances, network.shapes_of(sheet_features, models))
        readings.append(without_ghosts(reading, sheet.patches))
    weights = _fit_weights(sheets[:fitted], readings[:fitted], seed)
    _save(models, weights, seed)
    manifest.record_calibration(
        models.folder,
        seed=seed,
        sheets=count,
        writers={name: len(writers) for name, writers in held_out(folder).items()},
        weights={
            "reader": reader,
            "clues": dict(zip(clues.CLUES, weights.direct.tolist(), strict=True)),
        },
    )
    linear = weights._replace(mixed=0 * weights.mixed)
    alone = linear._replace(direct=np.eye(len(clues.CLUES))[0])
    for title, used in (
        ("cell by cell", alone),
        ("with the hand", linear),
        ("in context", weights),
    ):
        weighed = [clues.weigh(reading, {}, used) for reading in readings[fitted:]]
        report(title, sheets[fitted:], weighed)
