"""Read photos, each sheet on its own, and compare the result with their truth."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kq_vision.arrays import Chances, Flags, Integers
from kq_vision.digits.reader import EMPTY, Reader
from kq_vision.digits.sighting import Sighting
from kq_vision.errors import ScanError
from kq_vision.photos.patches import cell_size, corners_of
from kq_vision.photos.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.clues import weigh
from kq_vision.weigh.questions import SHEET_RISK, uncertain_cells

NOBODY_CAN_READ = -1  # stands for "?" in the truth, and equals no guess
MAX_CORNER_ERROR = 1 / 3  # in cells; a sheet with a corner further off is misplaced
Truth = dict[str, Any]  # of one sheet: "digits" as six rows, and "corners" from A1 on


@dataclass(frozen=True)
class Compared:
    """One sheet as it was read, beside what is really written on it."""

    photo: str
    chances: Chances  # [36, 11]
    truth: Integers  # [36]
    forced: Flags  # [36]: the cells that are asked about, whatever their chances
    sighting: Sighting

    @staticmethod
    def of(photo: str, sighting: Sighting, truth: Truth | None) -> "Compared":
        """Weigh a sighting. With no `truth`, there is no sheet, so every cell counts as wrong."""
        written = [digit for row in truth["digits"] for digit in row] if truth else ["?"] * 36
        values = [{None: EMPTY, "?": NOBODY_CAN_READ}.get(digit, digit) for digit in written]
        forced = sighting.contested | sighting.cut | sighting.twelves
        return Compared(photo, weigh(sighting.reading, {}), np.array(values), forced, sighting)

    @property
    def wrong(self) -> Flags:
        """For each cell, whether its best guess is wrong."""
        return np.asarray(self.chances.argmax(axis=1) != self.truth)

    def asked(self, risk: float = SHEET_RISK) -> Flags:
        """Tell for each cell whether the scanner would ask about it."""
        uncertain = uncertain_cells(self.sighting.reading, self.chances, risk)
        return self.forced | np.isin(np.arange(36), list(uncertain))


@dataclass
class Outcome:
    """The results for a whole set of photos."""

    found: list[Compared] = field(default_factory=list)
    misplaced: list[Compared] = field(default_factory=list)  # compared with the nearest true sheet
    missed: list[str] = field(default_factory=list)  # each missed sheet's photo, and the reason
    sheets: int = 0  # a photo with none counts as one

    @property
    def chances(self) -> Chances:
        """The chances [sheets, 36, 11] of the sheets that were found."""
        return np.array([sheet.chances for sheet in self.found]).reshape(-1, 36, EMPTY + 1)

    @property
    def truth(self) -> Integers:
        """The true digits [sheets, 36] of the sheets that were found."""
        return np.array([sheet.truth for sheet in self.found], int).reshape(-1, 36)

    @property
    def wrong(self) -> Flags:
        """For each cell [sheets, 36] of the sheets that were found, whether it was misread."""
        return np.asarray(self.chances.argmax(axis=2) != self.truth)

    def asked_and_silent(self, risk: float = SHEET_RISK) -> tuple[float, float]:
        """Give the questions for each sheet, and the percentage of sheets with a silent error."""
        asked = sum(sheet.asked(risk).sum() for sheet in self.found) / max(len(self.found), 1)
        silent = sum(
            (sheet.wrong & ~sheet.asked(risk)).any() for sheet in self.found + self.misplaced
        )
        return float(asked), float(100 * silent / self.sheets)

    def figures(self, risk: float = SHEET_RISK) -> dict[str, float]:
        """Give the five figures that docs/accuracy.md explains."""
        asked, silent = self.asked_and_silent(risk)
        return {
            "found": 100 * len(self.found) / self.sheets,
            "cells": float(100 * (~self.wrong).sum() / max(self.wrong.size, 1)),
            "exact": float(100 * (~self.wrong.any(axis=1)).sum() / self.sheets),
            "asked": asked,
            "silent": silent,
        }


def _distance(sighting: Sighting, truth: Truth) -> float:
    """Give how far the sighting's worst corner is from the true one, in cells."""
    apart = np.linalg.norm(corners_of(sighting.crossings) - truth["corners"], axis=1)
    return float(apart.max() / cell_size(sighting.crossings))


def measure(photos: Iterable[tuple[str, bytes, list[Truth]]], read: Reader) -> Outcome:
    """Read photos, each given as its name, its file and the truth of its sheets, and compare."""
    outcome = Outcome()
    for name, data, truths in photos:
        try:
            sightings = read_photo(Photo(data), read)
            reason = "not found"
        except ScanError as error:
            sightings = []
            reason = str(error)
        outcome.sheets += max(len(truths), 1)
        unmatched = list(truths)
        for sighting in sightings:
            nearest = min(truths, key=lambda truth: _distance(sighting, truth), default=None)
            if nearest and nearest in unmatched and _distance(sighting, nearest) < MAX_CORNER_ERROR:
                unmatched.remove(nearest)
                outcome.found.append(Compared.of(name, sighting, nearest))
            else:
                outcome.misplaced.append(Compared.of(name, sighting, nearest))
        outcome.missed += [f"{name}: {reason}"] * len(unmatched)
    return outcome
