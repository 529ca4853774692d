"""Draw sheets as a game would fill them, by writers whom no network has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from kq_vision.arrays import Chances, Flags, Integers, Patches
from kq_vision.digits import network
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.weigh import questions
from tools.datasets.digits import held_out
from tools.synth import spoil
from tools.synth.filling import Filling
from tools.synth.glyphs import GlyphSource, Pen, invented_handwriting
from tools.synth.photos import throw_digits
from tools.synth.players import HABITS, with_habit
from tools.synth.worn_sheets import worn_filling, worn_page
from tools.training.cells import DROPPED, label_cells
from tools.training.close_ups import close_up, random_page

INVENTED = "invented"  # the name of the source of `odd_handwriting`
NO_WEAR = ""  # the kind of wear of an ordinary sheet
ODD_SLOPPINESS = 1.6  # beyond anything in training, so these writers have habits never seen
SPOILED_SHARE = 0.004  # of the cells: about one sheet in seven has one
# The share of cells that are overwritten, on top of `SPOILED_SHARE`. Such a cell can look just like
# a digit. A higher share makes the calibrated scanner miss fewer of these cells, but ask more.
OVERWRITTEN_SHARE = 0.0005
# Shares of the sheets.
HABIT_SHARE = 0.3
GHOST_SHARE = 0.25
DESIGNED_SHARE = 0.3
RARE_HABIT_SHARES = {"joker signs": 0.06, "back to front": 0.03}


@dataclass(frozen=True)
class HeldOutSheet:
    """The photographed cells of one sheet, with their truth."""

    source: str  # the digit set that its writer is from
    patches: Patches
    digits: Integers  # what was written, whatever hides it
    labels: Integers  # what the reader should say, as in training

    @property
    def legible(self) -> Flags:
        """For each cell, whether a digit can be read in it."""
        return (self.labels != DROPPED) & (network.COUNTS_AS[self.labels] < EMPTY)


def odd_handwriting(rng: np.random.Generator) -> GlyphSource:
    """Invent a writer who is sloppier than any in training."""
    return invented_handwriting(rng, ODD_SLOPPINESS, rare=True)


def spoiled_cells(rng: np.random.Generator) -> list[int]:
    """Choose the cells of a sheet that get spoiled. Mostly there are none."""
    return np.flatnonzero(rng.random(36) < SPOILED_SHARE).tolist()


def ways_to_spoil(cells: list[int], rng: np.random.Generator) -> dict[int, str]:
    """Choose how each of these cells is spoiled."""
    return {cell: str(rng.choice(spoil.INKED + spoil.COVERS)) for cell in cells}


def _random_filling(handwriting: GlyphSource, rng: np.random.Generator) -> Filling:
    """Fill a sheet with thrown digits. Habits and spoiled cells are about as rare as in a game."""
    cells = spoiled_cells(rng)
    pen = Pen.random(rng)
    overwritten = np.flatnonzero(rng.random(36) < OVERWRITTEN_SHARE).tolist()
    spoiled = dict.fromkeys(overwritten, "overwritten") | ways_to_spoil(cells, rng)
    ghosts = rng.uniform(0, 0.15) * pen.opacity**2 * (rng.random() < GHOST_SHARE)
    filling = Filling(throw_digits(rng), handwriting, pen, ghosts=ghosts, spoiled=spoiled)
    if rng.random() < HABIT_SHARE:
        filling = with_habit(filling, str(rng.choice(HABITS)), rng)
    for habit, share in RARE_HABIT_SHARES.items():
        if rng.random() < share:
            filling = with_habit(filling, habit, rng)
    return filling


def draw_sheets(
    folder: Path | None, count: int, seed: int, wear_kinds: Sequence[str] = (NO_WEAR,)
) -> Iterator[HeldOutSheet]:
    """Draw sheets by one writer each. The held-out sources and the invented writers take turns.

    Each sheet gets one of the `wear_kinds` at random. Each kind is `NO_WEAR`, or one of the
    `worn_sheets.WEAR_KINDS`.
    """
    rng = np.random.default_rng(seed)
    writers = held_out(folder)
    sources = [*writers, INVENTED]
    for index in range(count):
        source = sources[index % len(sources)]
        if source == INVENTED:
            handwriting = odd_handwriting(rng)
        else:
            handwriting = writers[source][rng.integers(len(writers[source]))].handwriting(rng)
        wear_kind = wear_kinds[rng.integers(len(wear_kinds))]
        filling = worn_filling(_random_filling(handwriting, rng), wear_kind, rng)
        page = worn_page(random_page(filling, rng, DESIGNED_SHARE), wear_kind, filling.pen, rng)
        photographed = close_up(page, rng, wear_kind=wear_kind, pen=filling.pen)
        labels = label_cells(filling, page, photographed.glare)
        yield HeldOutSheet(source, photographed.patches, np.array(filling.digits), labels)


@dataclass(frozen=True)
class Figures:
    """How well some sheets were read. docs/accuracy.md explains the first three figures."""

    cells: float
    asked: float
    silent: float
    overlooked: float  # the percentage of the illegible cells that are not asked about

    def __str__(self) -> str:
        """Give the figures on one line, in columns of a fixed width."""
        return " ".join(f"{name} {value:6.2f}" for name, value in asdict(self).items())


def figures(sheets: Sequence[HeldOutSheet], chances: Sequence[Chances]) -> Figures:
    """Compare the weighed `chances` of each sheet with its truth."""
    illegible = np.isin([sheet.labels for sheet in sheets], (UNREADABLE, network.SIGN))
    wrong = (np.argmax(chances, axis=2) != [sheet.digits for sheet in sheets]) | illegible
    asked = np.zeros_like(wrong)
    for index, sheet_chances in enumerate(chances):
        asked[index, list(questions.doubtful_cells(sheet_chances))] = True
    return Figures(
        cells=100 - 100 * wrong[~illegible].mean(),
        asked=asked.sum() / len(sheets),
        silent=100 * (wrong & ~asked).any(axis=1).mean(),
        overlooked=100 * (illegible & ~asked).sum() / max(illegible.sum(), 1),
    )


def report(title: str, sheets: Sequence[HeldOutSheet], chances: Sequence[Chances]) -> None:
    """Print the `Figures` for the writers of each source, and for all together."""
    for source in [*dict.fromkeys(sheet.source for sheet in sheets), "all"]:
        chosen = [index for index, sheet in enumerate(sheets) if source in (sheet.source, "all")]
        result = figures([sheets[index] for index in chosen], [chances[index] for index in chosen])
        print(f"{title:16} {source:12} {result}")
