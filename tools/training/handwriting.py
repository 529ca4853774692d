"""Fit how to tell players apart by their handwriting, and how far a known one helps to read.

Each writer fills several simulated sheets, each with another pen, paper and light. In a trial, some
of a writer's sheets are learnt as lessons, and the others are compared with what was learnt.
`kq_vision.weigh.handwriting` explains the shapes, portraits and clues.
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
    NO_LABEL,
    Handwriting,
    Lesson,
    Portrait,
    labels_of,
    shares_of,
    with_clues,
)
from tools.datasets.digits import DigitSet, held_out, training_writers
from tools.synth.filling import Filling
from tools.synth.glyphs import GlyphSource, Pen
from tools.synth.photos import throw_digits
from tools.training import manifest
from tools.training.cells import label_cells
from tools.training.close_ups import close_up, random_page
from tools.training.held_out_sheets import (
    DESIGNED_SHARE,
    INVENTED,
    odd_handwriting,
    spoiled_cells,
    ways_to_spoil,
)

SHEETS_EACH = 6  # for each writer
LESSON_COUNTS = (1, 2, 3)  # each writer has one trial with each number of lessons
MAX_WRITERS = 40  # from each source
# The sources that tell who wrote each digit. MNIST's American forms would all pass for one writer.
NAMED_SOURCES = ("swiss", "pendigits")
MIXED_SOURCE = "semeion"  # the held-out source that counts all its writers as one
DIGIT_SCATTER_SHARE = 0.5  # how far a digit's whitening rests on that digit's samples alone
SHRINKAGE = 0.1  # of the mean variance, added so that no direction looks steady by mere chance
CHANGED_SHARE = 0.25  # of the trials, in which the writer has since changed the form of some digits
CHANGED_DIGITS = 2  # in such a trial
HIDDEN_WEIGHT = 0.3  # a hidden cell counts less in the fit, as a game has far fewer of them
MISTYPED_SHARE = 0.05  # of the answers
PENALTY = 0.02  # on a weight's square; it keeps a weight small where few errors speak for it


@dataclass(frozen=True)
class ReadSheet:
    """A simulated sheet's true digits, and what the reader made of it."""

    digits: Integers
    hidden: Flags  # under glare, a cover or a scribble
    reading: Reading


@dataclass(frozen=True)
class Writer:
    """The sheets of one writer, and the name of the digit set that the writer is from."""

    source: str
    sheets: list[ReadSheet]


def _read_sheet(handwriting: GlyphSource, models: Models, rng: np.random.Generator) -> ReadSheet:
    """Draw a sheet in this handwriting, and read it."""
    spoiled = ways_to_spoil(spoiled_cells(rng), rng)
    filling = Filling(throw_digits(rng), handwriting, Pen.random(rng), spoiled=spoiled)
    page = random_page(filling, rng, DESIGNED_SHARE)
    photographed = close_up(page, rng)
    hidden = label_cells(filling, page, photographed.glare) != filling.digits
    return ReadSheet(np.array(filling.digits), hidden, network.read(photographed.patches, models))


def _writers(
    sources: Mapping[str, Iterable[DigitSet]], count: int, models: Models, rng: np.random.Generator
) -> list[Writer]:
    """Draw and read the sheets of `count` invented writers, and of as many from each source."""
    handwritings = [(INVENTED, odd_handwriting(rng)) for _ in range(count)]
    for source, writers in sources.items():
        handwritings += [(source, writer.handwriting(rng)) for writer in islice(writers, count)]
    return [
        Writer(source, [_read_sheet(handwriting, models, rng) for _ in range(SHEETS_EACH)])
        for source, handwriting in handwritings
    ]


def fit_whitening(writers: list[Writer]) -> Floats:
    """Fit the table [10, 1 + m, m] of a `HandwritingModel`.

    For each digit, the first row is its mean shape over all writers. The other rows are a matrix
    that evens out how much one writer's digit varies from sheet to sheet in each direction.
    """
    sums = []
    counts = []
    deviations = []
    for writer in writers:
        shares = np.array([np.eye(10)[sheet.digits] for sheet in writer.sheets])
        shapes = np.array([sheet.reading.shapes for sheet in writer.sheets], np.float32)
        sheet_sums = shares.transpose(0, 2, 1) @ shapes  # [sheets, 10, m]
        sheet_counts = shares.sum(axis=1)[..., None]
        usual = sheet_sums.sum(axis=0) / sheet_counts.sum(axis=0).clip(1)
        deviations.append((sheet_sums - sheet_counts * usual) / np.sqrt(sheet_counts.clip(1)))
        sums.append(sheet_sums.sum(axis=0))
        counts.append(sheet_counts.sum(axis=0))
    within = np.concatenate(deviations)
    pooled = np.cov(within.reshape(-1, within.shape[2]).T)
    ridge = SHRINKAGE * np.trace(pooled) / len(pooled) * np.eye(len(pooled))
    table = []
    for digit, mean in enumerate(np.sum(sums, axis=0) / np.sum(counts, axis=0).clip(1)):
        scatter = DIGIT_SCATTER_SHARE * np.cov(within[:, digit].T)
        variances, directions = eigh(scatter + (1 - DIGIT_SCATTER_SHARE) * pooled + ridge)
        table.append(np.vstack([mean, directions / np.sqrt(variances)]))
    return np.array(table, np.float16)


def _lesson(sheet: ReadSheet, weights: clues.Weights, rng: np.random.Generator) -> Lesson:
    """Make a sheet's lesson, as if a person answered every question, and sometimes mistyped."""
    chances = clues.weigh(sheet.reading, {}, weights)
    answers = {
        cell: int(rng.integers(10) if rng.random() < MISTYPED_SHARE else sheet.digits[cell])
        for cell in questions.doubtful_cells(chances)
    }
    digits = dict(enumerate(chances.argmax(axis=1).tolist())) | answers
    return Lesson("", "", labels_of(sheet.reading, digits), sheet.reading.shapes)


def _only_digits(lesson: Lesson, digits: Integers) -> Lesson:
    """Make a lesson teach nothing but these digits."""
    return replace(lesson, labels=np.where(np.isin(lesson.labels, digits), lesson.labels, NO_LABEL))


def _trials(
    writers: list[Writer], weights: clues.Weights, rng: np.random.Generator
) -> Iterator[tuple[Writer, Handwriting, list[ReadSheet]]]:
    """Give a writer, the handwriting that some of their sheets teach, and their other sheets."""
    all_lessons = [[_lesson(sheet, weights, rng) for sheet in writer.sheets] for writer in writers]
    for writer, lessons in zip(writers, all_lessons, strict=True):
        for count in LESSON_COUNTS:
            order = rng.permutation(len(lessons))
            learnt = [lessons[index] for index in order[:count]]
            if rng.random() < CHANGED_SHARE:
                # Somebody else's digits stand in for the forms that the writer has given up.
                changed = rng.choice(10, CHANGED_DIGITS, replace=False)
                unchanged = np.setdiff1d(range(10), changed)
                borrowed = all_lessons[rng.integers(len(all_lessons))][:count]
                learnt = [_only_digits(lesson, unchanged) for lesson in learnt]
                learnt += [_only_digits(lesson, changed) for lesson in borrowed]
            other_sheets = [writer.sheets[index] for index in order[count:]]
            yield writer, Handwriting(tuple(learnt)), other_sheets


def _comparisons(
    writers: list[Writer], model: HandwritingModel, weights: clues.Weights, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Compare learnt handwriting with its writer's sheets, and with others' from the same source.

    The first result holds the `Portrait.clues` for the same writer, and the second for others.
    """

    def portrait(sheet: ReadSheet) -> Portrait:
        chances = clues.weigh(sheet.reading, {}, weights)
        return Portrait.of(sheet.reading.shapes, shares_of(sheet.reading, chances), model)

    portraits = {id(sheet): portrait(sheet) for writer in writers for sheet in writer.sheets}

    def portraits_of(sheets: list[ReadSheet]) -> list[Portrait]:
        """Take each sheet alone, and the first few together, as on an evening of several games."""
        alone = [portraits[id(sheet)] for sheet in sheets]
        return [*alone, Portrait.pooled(alone[:3])]

    same = []
    different = []
    for writer, handwriting, other_sheets in _trials(writers, weights, rng):
        lessons = handwriting.lessons
        known = Portrait.pooled(
            [Portrait.of(lesson.shapes, lesson.shares, model) for lesson in lessons]
        )
        same += map(known.clues, portraits_of(other_sheets))
        for guest in writers:
            if guest.source == writer.source and guest is not writer:
                different += map(known.clues, portraits_of(guest.sheets[:3]))
    return np.array(same), np.array(different)


def fit_same_writer(
    writers: list[Writer], weights: clues.Weights, rng: np.random.Generator
) -> Floats:
    """Fit the weights that turn `Portrait.clues` into the log odds of one writer against two.

    Each half of the writers is measured with a whitening fitted on the other half, because real
    players weren't part of the fit either.
    """
    halves = []
    for half in range(2):
        model = HandwritingModel(fit_whitening(writers[1 - half :: 2]))
        real_writers = [writer for writer in writers[half::2] if writer.source != INVENTED]
        halves.append(_comparisons(real_writers or writers[half::2], model, weights, rng))
    same, different = map(np.concatenate, zip(*halves, strict=True))

    def loss(values: Floats) -> float:
        misses = np.logaddexp(0, -same @ values).mean() + np.logaddexp(0, different @ values).mean()
        return float(misses + PENALTY / len(same) * values @ values)

    fitted = minimize(loss, np.zeros(same.shape[1])).x.round(3)
    threshold = np.log(STATED / (1 - STATED))
    named = (same @ fitted > threshold).mean()
    misnamed = (different @ fitted > threshold).mean()
    print(f"a known player is named on {named:.1%} of their sheets, and {misnamed:.2%} of others'")
    return np.asarray(fitted)


def fit_digits(
    writers: list[Writer], model: HandwritingModel, weights: clues.Weights, rng: np.random.Generator
) -> Floats:
    """Fit the weights with which `Handwriting.clues` adjust a cell's chances.

    The `writers` must be held-out ones, because the reader is too sure of those that it has seen.
    """
    cases = []
    for _, handwriting, other_sheets in _trials(writers, weights, rng):
        personal_weights = weights._replace(usual=handwriting.usual(model))
        for sheet in other_sheets[:2]:
            cases.append((sheet, handwriting.clues(sheet.reading, model), personal_weights))

    def weighed(values: Floats) -> Iterator[tuple[ReadSheet, Floats]]:
        """Give each sheet with its chances. If all `values` are 0, its writer is a stranger."""
        for sheet, sheet_clues, personal_weights in cases:
            adjusted = with_clues(sheet.reading, sheet_clues, values)
            yield sheet, clues.weigh(adjusted, {}, personal_weights if values.any() else weights)

    def loss(values: Floats) -> float:
        surprise = 0.0
        for sheet, chances in weighed(values):
            right = chances[range(36), sheet.digits]
            surprise += -np.log(right + 1e-9) @ np.where(sheet.hidden, HIDDEN_WEIGHT, 1)
        return float(surprise + PENALTY * values @ values) / len(cases)

    # Each step weighs every sheet six times. From near the usual result, a few steps are enough.
    fitted = minimize(loss, [4, -7, 8, -0.1, 0.5], options={"maxiter": 8, "eps": 1e-4}).x
    for title, values in (("by a stranger", 0 * fitted), ("by a known player", fitted)):
        rows = []
        for sheet, chances in weighed(values):
            wrong = set(np.flatnonzero(chances.argmax(axis=1) != sheet.digits))
            asked = questions.doubtful_cells(chances)
            rows.append((len(wrong), len(asked), 100 * bool(wrong - asked)))
        print(title, "wrong {:.2f} asked {:.2f} silent {:.1f}".format(*np.mean(rows, axis=0)))
    return np.asarray(fitted.round(3))


def fit_handwriting(models: Models, folder: Path | None, sheets: int, seed: int) -> None:
    """Fit the whole `HandwritingModel` on simulated sheets, and save it beside the `models`."""
    count = min(max(sheets // (2 * SHEETS_EACH), 4), MAX_WRITERS)
    rng = np.random.default_rng(seed)
    weights = clues.Weights.of(models)
    seen = training_writers(folder)
    unseen = held_out(folder)
    named = {source: unseen[source] + seen[source] for source in NAMED_SOURCES if source in seen}
    writers = _writers(named, count, models, rng)
    table = fit_whitening(writers)
    np.save(models.folder / FILE_NAME, table)
    # The few real held-out writers come again and again. Invented ones are steadier than any
    # person, and if they were the majority, a known handwriting would be trusted too far.
    repeated = {source: cycle(unseen[source]) for source in unseen if source != MIXED_SOURCE}
    strangers = _writers(repeated, count, models, rng)
    model = HandwritingModel(table.astype(np.float32))
    manifest.record(
        models.folder,
        FILE_NAME,
        fitted_for=models.manifest["calibration"]["fitted_for"],
        seed=seed,
        writers=len(writers),
        same_writer=fit_same_writer(writers, weights, rng).tolist(),
        digits=fit_digits(strangers, model, weights, rng).tolist(),
    )
