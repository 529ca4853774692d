"""Fit what tells players' hands apart, and what a known hand is worth for a cell.

Each writer fills several simulated sheets, each with another pen, sheet and light, and with no
sample twice while they last. Some of the sheets teach, and the others are held against them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from kq_vision.arrays import Flags, Floats, Integers
from kq_vision.digits import network
from kq_vision.digits.reader import Reading
from kq_vision.games.grouping.recognition import STATED
from kq_vision.networks.handwriting_model import FILE_NAME, HandwritingModel
from kq_vision.networks.models import Models
from kq_vision.weigh import clues, questions
from kq_vision.weigh.handwriting import (
    Handwriting,
    Lesson,
    Portrait,
    labels_of,
    shares_of,
    with_clues,
)
from tools.datasets.digits import DigitSet, held_out, training_writers
from tools.synth import glyphs, spoil
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.photos import throw_digits
from tools.training import cells, manifest
from tools.training.calibrate import DESIGNED_SHARE, ODD_HANDS, ODD_SLOPPINESS, SPOILED_SHARE

SHEETS_EACH, TEACHING = 6, (1, 2, 3)  # for each writer; and how many of them teach
MAX_WRITERS = 40  # from each source
# The sources that tell who wrote each digit. MNIST's American forms would all count as one hand.
REAL_WRITERS = ("swiss", "pendigits")
MIXED_HANDS = "semeion"  # the held-out source that counts all its writers as one
OWN_SCATTER, SHRINKAGE = 0.5, 0.1  # a digit's own share in its scatter; of the mean variance
CHANGED_HANDS, CHANGED_DIGITS = 0.25, 2  # share of trials in which so many digits took a new form
HIDDEN_WEIGHT = 0.3  # of a hidden cell in the fit, as these close-ups have far more than a game
MISTYPED = 0.05  # of the answers
PENALTY = 0.02  # keeps a weight small where few errors speak for it


@dataclass(frozen=True)
class Written:
    digits: Integers
    hidden: Flags  # under glare, a cover or a scribble
    reading: Reading


@dataclass(frozen=True)
class Writer:
    source: str
    sheets: list[Written]


def _written(hand: glyphs.GlyphSource, models: Models, rng: np.random.Generator) -> Written:
    chosen = np.flatnonzero(rng.random(36) < SPOILED_SHARE).tolist()
    spoiled = {cell: str(rng.choice(spoil.INKED + spoil.COVERS)) for cell in chosen}
    filling = Filling(throw_digits(rng), hand, Pen.random(rng), spoiled=spoiled)
    page = cells.random_page(filling, rng, DESIGNED_SHARE)
    seen = cells.close_up(page, rng)
    hidden = cells.label_cells(filling, page, seen.glare) != filling.digits
    return Written(np.array(filling.digits), hidden, network.read(seen.patches, models))


def _writers(
    sources: Mapping[str, Iterable[DigitSet]], count: int, models: Models, rng: np.random.Generator
) -> list[Writer]:
    """Draw and read the sheets of `count` generated writers, and of as many from each source."""
    hands = [
        (ODD_HANDS, invented_handwriting(rng, ODD_SLOPPINESS, rare=True)) for _ in range(count)
    ]
    for source, writers in sources.items():
        hands += [(source, writer.handwriting(rng)) for writer in islice(writers, count)]
    return [
        Writer(source, [_written(hand, models, rng) for _ in range(SHEETS_EACH)])
        for source, hand in hands
    ]


def fit_whitening(writers: list[Writer]) -> Floats:
    """[10, 1 + m, m]: each digit's mean, over its whitening."""
    sums, counts, deviations = [], [], []
    for writer in writers:
        shares = np.array([np.eye(10)[sheet.digits] for sheet in writer.sheets])
        shapes = np.array([sheet.reading.shapes for sheet in writer.sheets], np.float32)
        own, count = shares.transpose(0, 2, 1) @ shapes, shares.sum(axis=1)[..., None]
        habit = own.sum(axis=0) / count.sum(axis=0).clip(1)
        deviations.append((own - count * habit) / np.sqrt(count.clip(1)))
        sums.append(own.sum(axis=0))
        counts.append(count.sum(axis=0))
    within = np.concatenate(deviations)
    shared = np.cov(within.reshape(-1, within.shape[2]).T)
    ridge = SHRINKAGE * np.trace(shared) / len(shared) * np.eye(len(shared))
    parts = []
    for digit, mean in enumerate(np.sum(sums, axis=0) / np.sum(counts, axis=0).clip(1)):
        own_scatter = OWN_SCATTER * np.cov(within[:, digit].T)
        variances, directions = eigh(own_scatter + (1 - OWN_SCATTER) * shared + ridge)
        parts.append(np.vstack([mean, directions / np.sqrt(variances)]))
    return np.array(parts, np.float16)


def _lesson(sheet: Written, weights: clues.Weights, rng: np.random.Generator) -> Lesson:
    """As a person would leave it, who answers every question, and now and then mistypes."""
    seen = clues.weigh(sheet.reading, {}, weights)
    answers = {
        cell: int(rng.integers(10) if rng.random() < MISTYPED else sheet.digits[cell])
        for cell in questions.doubtful_cells(seen)
    }
    sure = dict(enumerate(seen.argmax(axis=1).tolist())) | answers
    return Lesson("", "", labels_of(sheet.reading, sure), sheet.reading.shapes)


def _trials(
    writers: list[Writer], weights: clues.Weights, rng: np.random.Generator
) -> Iterator[tuple[Writer, Handwriting, list[Written]]]:
    """A writer, a hand that some of their sheets teach, and their other sheets."""
    lessons = [[_lesson(sheet, weights, rng) for sheet in each.sheets] for each in writers]
    for writer, own in zip(writers, lessons, strict=True):
        for count in TEACHING:
            order = rng.permutation(len(own))
            taught = [own[index] for index in order[:count]]
            if rng.random() < CHANGED_HANDS:
                changed = rng.choice(10, CHANGED_DIGITS, replace=False)
                earlier = lessons[rng.integers(len(lessons))][:count]
                taught = [
                    replace(
                        each, labels=np.where(np.isin(each.labels, changed) == old, each.labels, -1)
                    )
                    for old, part in ((False, taught), (True, earlier))
                    for each in part
                ]
            yield (
                writer,
                Handwriting(tuple(taught)),
                [writer.sheets[index] for index in order[count:]],
            )


def _pairs(
    writers: list[Writer], model: HandwritingModel, weights: clues.Weights, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """`Portrait.clues` for a writer's own sheets, and for others' from the same source."""

    def portrait(sheet: Written) -> Portrait:
        seen = clues.weigh(sheet.reading, {}, weights)
        return Portrait.of(sheet.reading.shapes, shares_of(sheet.reading, seen), model)

    portraits = {id(sheet): portrait(sheet) for writer in writers for sheet in writer.sheets}

    def as_asked(sheets: list[Written]) -> list[Portrait]:
        """Each sheet alone, and the first few together, as on an evening of several games."""
        alone = [portraits[id(sheet)] for sheet in sheets]
        return [*alone, Portrait.pooled(alone[:3])]

    same, different = [], []
    for writer, hand, others in _trials(writers, weights, rng):
        shares = ((each.shapes, each.shares) for each in hand.lessons)
        known = Portrait.pooled([Portrait.of(*each, model) for each in shares])
        same += [known.clues(each) for each in as_asked(others)]
        for guest in writers:
            if guest.source == writer.source and guest is not writer:
                different += [known.clues(each) for each in as_asked(guest.sheets[:3])]
    return np.array(same), np.array(different)


def fit_same_hand(
    writers: list[Writer], weights: clues.Weights, rng: np.random.Generator
) -> Floats:
    """Each half of the writers is seen through the other half's whitening, as strangers are."""
    found = []
    for half in range(2):
        model = HandwritingModel(fit_whitening(writers[1 - half :: 2]))
        real = [each for each in writers[half::2] if each.source != ODD_HANDS] or writers[half::2]
        found.append(_pairs(real, model, weights, rng))
    same, different = map(np.concatenate, zip(*found, strict=True))

    def loss(values: Floats) -> float:
        misses = np.logaddexp(0, -same @ values).mean() + np.logaddexp(0, different @ values).mean()
        return float(misses + PENALTY / len(same) * values @ values)

    fitted = minimize(loss, np.zeros(same.shape[1])).x.round(3)
    named, misnamed = (
        100 * (s @ fitted > np.log(STATED / (1 - STATED))).mean() for s in (same, different)
    )
    print(f"against one player: {named:.1f}% of own sheets named, {misnamed:.2f}% of others'")
    return np.asarray(fitted)


def fit_digits(
    writers: list[Writer], model: HandwritingModel, weights: clues.Weights, rng: np.random.Generator
) -> Floats:
    """Fit on writers whom the reader has not seen, as it is too sure of the others."""
    trials = [
        (sheet, hand.clues(sheet.reading, model), weights._replace(usual=hand.usual(model)))
        for _, hand, others in _trials(writers, weights, rng)
        for sheet in others[:2]
    ]

    def weighed(values: Floats) -> Iterator[tuple[Written, Floats]]:
        for sheet, found, in_hand in trials:
            helped = with_clues(sheet.reading, found, values)
            yield sheet, clues.weigh(helped, {}, in_hand if values.any() else weights)

    def loss(values: Floats) -> float:
        misses = sum(
            -np.log(chances[range(36), sheet.digits] + 1e-9)
            @ np.where(sheet.hidden, HIDDEN_WEIGHT, 1)
            for sheet, chances in weighed(values)
        )
        return float(misses + PENALTY * values @ values) / len(trials)

    # Each step weighs every sheet five times. From near the usual result, a few are enough.
    fitted = minimize(loss, [11, -7, -0.2, 0.5], options={"maxiter": 8, "eps": 1e-4}).x
    for title, values in (("as a stranger's", 0 * fitted), ("as a known hand", fitted)):
        rows = []
        for sheet, chances in weighed(values):
            wrong = set(np.flatnonzero(chances.argmax(axis=1) != sheet.digits))
            asked = questions.doubtful_cells(chances)
            rows.append((len(wrong), len(asked), 100 * bool(wrong - asked)))
        print(title, "wrong {:.2f} asked {:.2f} silent {:.1f}".format(*np.mean(rows, axis=0)))
    return np.asarray(fitted.round(3))


def fit_hands(models: Models, folder: Path | None, sheets: int, seed: int) -> None:
    count = min(max(sheets // (2 * SHEETS_EACH), 4), MAX_WRITERS)
    rng, weights = np.random.default_rng(seed), clues.Weights.of(models)
    seen, unseen = training_writers(folder), held_out(folder)
    real = {source: unseen[source] + seen[source] for source in REAL_WRITERS if source in seen}
    writers = _writers(real, count, models, rng)
    np.save(models.folder / FILE_NAME, table := fit_whitening(writers))
    # The few real writers come again and again. Generated ones are steadier than any person, and
    # if they were the many, a known hand would be trusted too far.
    again = {source: cycle(each) for source, each in unseen.items() if source != MIXED_HANDS}
    strangers = _writers(again, count, models, rng)
    manifest.record(
        models.folder,
        FILE_NAME,
        fitted_for=models.manifest["calibration"]["fitted_for"],
        seed=seed,
        writers=len(writers),
        same_writer=fit_same_hand(writers, weights, rng).tolist(),
        digits=fit_digits(
            strangers, HandwritingModel(table.astype(np.float32)), weights, rng
        ).tolist(),
    )
