"""Read photos, each sheet on its own, and hold the result against their truth."""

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
from kq_vision.weigh.questions import SHEET_RISK, doubtful_cells

NOBODY_CAN_READ = -1
Truth = dict[str, Any]  # of one sheet: "digits" as six rows, and "corners" from A1 on


@dataclass(frozen=True)
class Compared:
    photo: str
    chances: Chances  # [36, 11]
    truth: Integers  # [36]
    forced: Flags  # asked about whatever its chances
    sighting: Sighting

    @staticmethod
    def of(photo: str, sighting: Sighting, truth: Truth | None) -> "Compared":
        written = [digit for row in truth["digits"] for digit in row] if truth else ["?"] * 36
        values = [{None: EMPTY, "?": NOBODY_CAN_READ}.get(digit, digit) for digit in written]
        forced = sighting.contested | sighting.cut | sighting.twelves
        return Compared(photo, weigh(sighting.reading, {}), np.array(values), forced, sighting)

    @property
    def wrong(self) -> Flags:
        return np.asarray(self.chances.argmax(axis=1) != self.truth)

    def asked(self, risk: float = SHEET_RISK) -> Flags:
        return self.forced | np.isin(np.arange(36), list(doubtful_cells(self.chances, risk)))


@dataclass
class Outcome:
    found: list[Compared] = field(default_factory=list)
    misplaced: list[Compared] = field(default_factory=list)  # against the nearest true sheet
    missed: list[str] = field(default_factory=list)  # a photo's name for each sheet, and why
    sheets: int = 0  # a photo with none counts as one

    @property
    def chances(self) -> Chances:
        return np.array([each.chances for each in self.found]).reshape(-1, 36, EMPTY + 1)

    @property
    def truth(self) -> Integers:
        return np.array([each.truth for each in self.found], int).reshape(-1, 36)

    @property
    def wrong(self) -> Flags:
        return np.asarray(self.chances.argmax(axis=2) != self.truth)

    def asked_and_silent(self, risk: float = SHEET_RISK) -> tuple[float, float]:
        asked = sum(each.asked(risk).sum() for each in self.found) / max(len(self.found), 1)
        silent = sum((each.wrong & ~each.asked(risk)).any() for each in self.found + self.misplaced)
        return float(asked), float(100 * silent / self.sheets)

    def figures(self, risk: float = SHEET_RISK) -> dict[str, float]:
        asked, silent = self.asked_and_silent(risk)
        return {
            "found": 100 * len(self.found) / self.sheets,
            "cells": float(100 * (~self.wrong).sum() / max(self.wrong.size, 1)),
            "exact": float(100 * (~self.wrong.any(axis=1)).sum() / self.sheets),
            "asked": asked,
            "silent": silent,
        }


def _distance(sighting: Sighting, truth: Truth) -> float:
    """In cells, of the corner that is furthest off."""
    apart = np.linalg.norm(corners_of(sighting.crossings) - truth["corners"], axis=1)
    return float(apart.max() / cell_size(sighting.crossings))


def measure(photos: Iterable[tuple[str, bytes, list[Truth]]], read: Reader) -> Outcome:
    outcome = Outcome()
    for name, data, truths in photos:
        try:
            sightings, why = read_photo(Photo(data), read), "not found"
        except ScanError as error:
            sightings, why = [], str(error)
        outcome.sheets += max(len(truths), 1)
        left = list(truths)
        for sighting in sightings:
            nearest = min(truths, key=lambda truth: _distance(sighting, truth), default=None)
            if nearest and nearest in left and _distance(sighting, nearest) < 1 / 3:
                left.remove(nearest)
                outcome.found.append(Compared.of(name, sighting, nearest))
            else:
                outcome.misplaced.append(Compared.of(name, sighting, nearest))
        outcome.missed += [f"{name}: {why}"] * len(left)
    return outcome
