"""Draw sheets as a game would fill them, by writers whom no network has seen."""

from collections.abc import Iterator
from dataclasses import dataclass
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
from tools.training.cells import DROPPED, label_cells
from tools.training.close_ups import close_up, random_page

INVENTED = "invented"  # the name of the source of `odd_handwriting`
ODD_SLOPPINESS = 1.6  # beyond anything in training, so these writers have habits never seen
SPOILED_SHARE = 0.004  # of the cells: about one sheet in seven has one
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
    cells = spoiled_cells(rng)
    pen = Pen.random(rng)
    spoiled = ways_to_spoil(cells, rng)
    ghosts = rng.uniform(0, 0.15) * pen.opacity**2 * (rng.random() < GHOST_SHARE)
    filling = Filling(throw_digits(rng), handwriting, pen, ghosts=ghosts, spoiled=spoiled)
    if rng.random() < HABIT_SHARE:
        filling = with_habit(filling, str(rng.choice(HABITS)), rng)
    for habit, share in RARE_HABIT_SHARES.items():
        if rng.random() < share:
            filling = with_habit(filling, habit, rng)
    return filling


def draw_sheets(folder: Path | None, count: int, seed: int) -> Iterator[HeldOutSheet]:
    """Draw sheets by one writer each. The held-out sources and the invented writers take turns."""
    rng = np.random.default_rng(seed)
    writers = held_out(folder)
    sources = [*writers, INVENTED]
    for index in range(count):
        source = sources[index % len(sources)]
        if source == INVENTED:
            handwriting = odd_handwriting(rng)
        else:
            handwriting = writers[source][rng.integers(len(writers[source]))].handwriting(rng)
        filling = _random_filling(handwriting, rng)
        page = random_page(filling, rng, DESIGNED_SHARE)
        photographed = close_up(page, rng)
        labels = label_cells(filling, page, photographed.glare)
        yield HeldOutSheet(source, photographed.patches, np.array(filling.digits), labels)


def report(title: str, sheets: list[HeldOutSheet], chances: list[Chances]) -> None:
    """Print `cells`, `asked` and `silent` for each source, as docs/accuracy.md defines them."""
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
        print(f"{title:16} {source:12} {figures}")
