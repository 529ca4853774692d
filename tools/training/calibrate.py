"""Make the confidences mean what they say, on hands that the network has never seen."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from kq_vision.digits import network, tesseract
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.imaging.patches import Array
from kq_vision.networks.run import softmax
from kq_vision.weigh import clues, questions
from tools.synth import spoil
from tools.synth.glyphs import Pen, stroke_hand
from tools.synth.page import Filling
from tools.synth.photos import throw_digits
from tools.training import cells, sources

SHEETS = 2400
ODD_HANDS = "odd strokes"
ODD_SLOPPINESS = 1.6  # beyond anything in training, so these writers have habits never seen
SPOILED_SHARE = 0.004  # of the cells: about one sheet in seven has one
ANSWERED_CELLS = 2  # the most doubtful of every second sheet, to learn what an answer tells
HARD_HAND_AT_MOST = -0.2  # left free it is near 0; a hard hand should cost trust to be safe
CLUE_PENALTY = 0.05  # keeps a weight small where few errors speak for it


@dataclass(frozen=True)
class HeldOutSheet:
    source: str
    patches: Array
    digits: Array  # what was written, whatever hides it
    labels: Array  # as in training


def draw_sheets(folder: Path, count: int, seed: int) -> list[HeldOutSheet]:
    """One writer a sheet, from each held-out source in turn."""
    rng = np.random.default_rng(seed)
    writers = sources.held_out(folder)
    names, sheets = [*writers, ODD_HANDS], []
    for index in range(count):
        source = names[index % len(names)]
        writer = (
            stroke_hand(rng, ODD_SLOPPINESS)
            if source == ODD_HANDS
            else writers[source][rng.integers(len(writers[source]))].hand(rng)
        )
        chosen = np.flatnonzero(rng.random(36) < SPOILED_SHARE).tolist()
        spoiled = {cell: str(rng.choice(spoil.INKED + spoil.COVERS)) for cell in chosen}
        filling = Filling(throw_digits(rng), writer, Pen.random(rng), spoiled=spoiled)
        page = cells.random_page(filling, rng)
        seen = cells.close_up(page, rng)
        labels = cells.label_cells(filling, page, seen.glare)
        sheets.append(HeldOutSheet(source, seen.patches, np.array(filling.digits), labels))
    return sheets


def _fit_reader(logits: Array, labels: Array) -> dict[str, float]:
    logits, labels = logits[labels != cells.DROPPED], labels[labels != cells.DROPPED]

    def loss(values: Array) -> float:
        return float(
            -np.log(network.calibrated(logits, *values)[np.arange(len(labels)), labels]).sum()
        )

    sharpness, bias = minimize(loss, [1.0, 0.0], method="Nelder-Mead").x.round(3).tolist()
    return {"sharpness": sharpness, "unreadable_bias": bias}


def _fit_hand(sheets: list[HeldOutSheet], readings: list[Reading], earlier: Array | None) -> Array:
    clue_rows, truths = [], []
    for index, (sheet, reading) in enumerate(zip(sheets, readings, strict=True)):
        legible = (sheet.labels >= 0) & (sheet.labels < EMPTY)
        asked = np.argsort(reading.chances.max(axis=1))[: ANSWERED_CELLS * (index % 2)].tolist()
        legible[asked] = False
        answers = {cell: int(sheet.digits[cell]) for cell in asked}
        clue_rows.append(clues.clues(reading, answers, earlier)[legible])
        truths.append(sheet.digits[legible])
    found, truth = np.concatenate(clue_rows), np.eye(10)[np.concatenate(truths)]

    def loss(weights: Array) -> tuple[float, Array]:
        chances = softmax(found @ weights + np.log(clues.DICE))
        slope = np.tensordot(chances - truth, found, 2) + 2 * CLUE_PENALTY * weights
        return -np.log(
            (chances * truth).sum(axis=1)
        ).sum() + CLUE_PENALTY * weights @ weights, slope

    bounds = [(None, HARD_HAND_AT_MOST if name == "hard_hand" else None) for name in clues.CLUES]
    return np.asarray(minimize(loss, np.eye(len(bounds))[0], jac=True, bounds=bounds).x.round(3))


def report(title: str, sheets: list[HeldOutSheet], chances: list[Array], risk: float) -> None:
    rows = []
    for sheet, sheet_chances in zip(sheets, chances, strict=True):
        hidden = sheet.labels == UNREADABLE
        wrong = (sheet_chances.argmax(axis=1) != sheet.digits) | hidden
        asked = questions.doubtful_cells(sheet_chances, risk)
        silent = not set(np.flatnonzero(wrong).tolist()) <= asked
        rows.append((100 - 100 * wrong[~hidden].mean(), len(asked), 100 * silent))
    for source in [*dict.fromkeys(sheet.source for sheet in sheets), "all"]:
        chosen = [source in (sheet.source, "all") for sheet in sheets]
        right, asked_mean, silent_share = np.array(rows)[chosen].mean(axis=0)
        figures = f"cells {right:.2f} asked {asked_mean:.2f} silent {silent_share:.1f}"
        print(f"{title:14} {source:12} {figures}")


def fit_tesseract(sheets: list[HeldOutSheet]) -> None:
    """Prints the value for `tesseract.VOTE_WEIGHT`."""
    tesseract.require_program()
    legible = [(sheet.labels >= 0) & (sheet.labels < EMPTY) for sheet in sheets]
    pairs = list(zip(sheets, legible, strict=True))
    votes = np.concatenate([tesseract.vote(sheet.patches, sent)[sent] for sheet, sent in pairs])
    truth = np.eye(10)[np.concatenate([sheet.digits[sent] for sheet, sent in pairs])]
    best = minimize(lambda w: -np.log((softmax(w * votes) * truth).sum(axis=1)).sum(), [1.0]).x[0]
    right = (votes.argmax(axis=1) == truth.argmax(axis=1)).mean()
    print(f"Tesseract: vote weight {best:.1f}, cells {100 * right:.1f}")


def calibrate(sheets: list[HeldOutSheet]) -> None:
    """Fit on two thirds of the sheets, and print the figures of the last third."""
    fitted = 2 * len(sheets) // 3
    logits, features = zip(*(network.look(sheet.patches) for sheet in sheets), strict=True)
    labels = np.concatenate([sheet.labels for sheet in sheets[:fitted]])
    reader = _fit_reader(np.concatenate(logits[:fitted]), labels)
    readings = [
        Reading(network.calibrated(a, **reader), network.shapes_of(b))
        for a, b in zip(logits, features, strict=True)
    ]
    first_round = _fit_hand(sheets[:fitted], readings[:fitted], None)
    weights = _fit_hand(sheets[:fitted], readings[:fitted], first_round)
    network.CALIBRATION.write_text(json.dumps(reader, indent=2) + "\n")
    clues.WEIGHTS.write_text(
        json.dumps(dict(zip(clues.CLUES, weights.tolist(), strict=True)), indent=2) + "\n"
    )
    for title, used in (("cell by cell", np.eye(len(weights))[0]), ("with the hand", weights)):
        chances = [clues.weigh(reading, {}, used) for reading in readings[fitted:]]
        report(title, sheets[fitted:], chances, questions.SHEET_RISK)
