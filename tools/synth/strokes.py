"""Pen strokes for the digit forms that are taught and used in German-speaking countries.

A form is a row of x,y points in a box 100 high, with y down. The pen runs smoothly through them,
turns sharply at `|` and is lifted at `/`.
"""

from functools import cache

import numpy as np

from kq_vision.arrays import Points
from tools.synth.signs import SIGN_FORMS

FORMS = {
    0: [
        "35,0 10,15 0,50 10,88 32,100 55,85 63,48 55,12 33,0",
        "45,3 20,8 2,45 8,88 32,100 56,80 62,40 48,6 25,5 12,18",
        "22,3 4,35 5,80 28,100 54,85 63,45 48,6",
        "30,0 8,25 2,70 18,100 38,75 44,28 30,0",
        "40,0 12,18 2,60 18,98 48,88 62,45 48,5 30,8 38,20 70,14",
        "28,18 10,38 4,75 26,100 56,82 66,40 48,3 20,4 2,22",
        "42,0 15,25 3,68 22,100 55,85 68,45 52,14 26,10",
        "45,0 12,14 0,55 20,95 55,97 82,62 76,18 42,2",
    ],
    1: [
        "0,50 22,28 42,0 | 42,50 42,100",
        "12,25 35,0 | 35,100",
        "0,95 18,48 35,0 | 48,50 60,100",
        "0,75 25,35 42,0 | 44,50 46,100",
        "8,30 35,0 | 35,100 / 8,100 62,100",
        "0,52 25,38 47,0 | 41,50 38,100",
        "20,0 20,50 19,100",
        "0,60 28,30 48,0 | 42,50 42,90 54,98",
        "0,42 24,16 40,0 45,20 44,100",
        "0,66 32,34 60,0 | 50,50 44,100",
        "0,40 38,0 | 36,48 26,100",
    ],
    2: [
        "5,22 20,3 45,3 56,25 38,60 2,98 | 35,97 66,98",
        "6,20 28,0 52,14 48,52 22,92 5,94 6,78 26,80 48,97 70,92",
        "5,12 32,0 52,12 35,52 0,98 | 22,90 45,98 68,90",
        "2,6 30,3 56,4 | 28,52 3,96 | 66,96",
        "20,34 6,22 22,2 48,5 54,32 30,72 4,98 | 24,88 46,98 66,94",
        "10,10 34,0 46,22 28,64 6,88 18,98 72,88",
        "8,16 34,0 54,26 44,72 18,98 2,84 20,66 46,78 68,100",
    ],
    3: [
        "6,14 30,0 52,14 46,36 22,47 | 50,54 58,78 34,99 3,88",
        "5,2 55,2 | 22,42 | 50,48 58,76 32,99 2,88",
        "8,8 36,0 48,18 20,44 | 46,50 52,74 30,94 2,100",
        "4,10 34,0 50,18 32,42 46,56 52,82 28,100 4,92",
        "6,20 26,0 52,10 44,38 18,50 20,42 48,50 56,80 30,100 6,92 8,80",
        "12,4 42,2 42,22 18,42 | 54,44 60,70 30,94 0,98",
    ],
    4: [
        "28,0 16,34 2,66 | 35,66 70,65 / 48,32 47,100",
        "46,0 2,68 | 70,68 / 46,0 46,100",
        "8,0 5,35 10,54 34,55 56,48 / 56,2 54,50 52,100",
        "36,0 14,36 4,62 28,66 72,58 / 48,42 44,72 40,100",
        "46,100 47,50 48,0 | 22,36 0,66 | 70,64",
        "18,0 4,44 14,60 40,50 54,18 | 48,60 46,100",
        "34,0 4,60 | 36,62 58,54 54,38 42,52 38,100",
        "10,0 4,50 | 64,50 / 46,14 46,100",
        "40,0 20,36 0,72 | 64,70 / 40,54 38,100",
    ],
    5: [
        "14,2 10,44 | 34,38 56,54 54,84 28,100 3,88 / 14,2 60,1",
        "14,6 8,46 | 34,40 54,58 46,88 20,100 2,90 / 28,4 72,0",
        "60,2 16,3 | 10,42 | 38,40 56,62 42,92 4,96",
        "58,2 26,4 10,22 24,42 50,58 50,86 24,100 2,90",
        "16,8 14,42 38,50 48,74 30,96 2,94 / 16,14 44,6 76,0",
        "12,0 8,48 | 32,38 52,52 50,82 24,100 6,86 / 20,16 62,10",
        "22,4 14,38 | 40,46 44,74 22,96 0,100 / 30,0 78,2",
        "10,2 8,58 | 36,52 54,70 40,96 10,98 / 8,4 66,0",
    ],
    6: [
        "50,2 24,14 5,52 8,88 32,100 56,82 50,54 26,50 6,68",
        "38,0 14,34 3,74 22,100 50,88 52,62 30,62 16,94",
        "56,12 40,0 14,20 3,62 18,96 46,96 58,70 38,52 6,62",
        "28,0 8,40 6,82 30,100 58,84 56,58 32,62 26,80",
        "52,0 22,36 4,78 16,100 38,90 38,70 10,72",
        "36,0 10,34 4,76 26,98 56,84 60,56 36,56 22,78 24,104",
    ],
    7: [
        "2,3 32,3 62,2 | 42,50 24,100 / 14,52 68,50",
        "2,3 62,2 | 42,50 24,100",
        "4,20 4,3 | 60,3 | 44,50 32,100 / 18,54 66,52",
        "0,10 14,1 34,7 58,0 | 42,48 30,100 / 10,56 72,46",
        "4,6 30,2 48,6 46,40 36,100 / 14,56 70,50",
        "2,8 54,0 | 40,52 28,100 | 20,66 | 40,56 74,50",
        "0,14 26,8 50,0 | 46,50 42,100 / 20,54 72,48",
        "8,2 52,2 | 36,52 22,100 / 0,62 76,44",
    ],
    8: [
        "52,12 30,0 8,16 24,42 52,64 52,90 28,100 5,84 18,56 46,32 52,12",
        "30,0 10,12 12,36 30,44 50,32 48,8 30,0 / 30,44 6,60 8,90 32,100 56,86 52,56 30,44",
        "44,4 20,2 8,22 30,48 46,76 30,100 8,88 22,56 48,24 66,4",
        "36,6 20,0 10,20 26,50 34,82 18,100 6,82 22,48 38,18 36,6",
        "10,6 12,28 38,54 52,82 30,100 6,84 26,52 50,26 52,2",
        "30,46 52,22 36,0 12,14 26,42 56,70 40,98 8,92 8,66 30,46",
        "56,14 34,0 6,16 22,38 42,62 34,94 16,98 16,70 38,38 60,18",
    ],
    9: [
        "54,12 30,0 6,16 8,42 32,48 54,26 | 55,8 | 56,55 50,88 26,100 4,88",
        "52,10 28,0 5,18 10,44 34,44 54,14 | 52,56 50,100",
        "46,2 20,4 4,26 18,44 42,36 54,12 | 54,60 42,94 16,100 0,88",
        "34,0 10,10 4,36 26,44 54,20 | 54,62 44,94 12,98",
        "54,16 34,0 8,12 8,38 32,42 56,20 | 42,60 22,100",
        "50,34 24,46 4,28 18,3 46,4 58,34 50,74 28,98 4,94",
        "50,6 26,0 6,18 16,36 40,28 52,8 | 52,56 44,92 20,100 8,86 30,72 66,62",
        "48,8 28,0 12,14 20,30 40,26 50,10 | 52,52 46,86 22,100 0,96",
        "56,4 26,2 4,22 16,38 48,28 | 52,64 36,94 4,96",
    ],
}
RARE_FORMS = {
    0: [
        "35,0 10,15 0,50 10,88 32,100 55,85 63,48 55,12 33,0 / 66,0 32,50 -2,100",
        "40,0 12,18 2,60 18,98 48,88 62,45 48,5 30,4 / 54,16 32,50 10,84",
        "46,4 20,6 2,46 10,90 34,100 58,76 62,36",
    ],
    1: [
        "0,100 26,52 52,0 | 54,50 58,100",
        "0,34 16,26 30,0 | 26,50 20,100 / 0,100 44,98",
        "0,56 26,36 48,4 38,2 36,50 36,100",
    ],
    2: [
        "4,14 28,0 50,14 34,54 4,94 | 60,96 / 12,50 56,48",
        "14,16 34,0 44,24 22,74 2,96 8,78 34,92 72,86",
    ],
    3: [
        "14,4 40,0 34,22 16,36 44,42 56,68 36,94 0,100",
        "2,4 52,0 | 24,34 | 46,48 46,80 24,100 8,92",
        "10,26 18,6 40,0 50,20 26,48 | 50,52 56,78 32,100 2,88",
    ],
    4: [
        "30,0 2,56 | 26,60 50,50 | 52,30 | 46,100",
        "44,0 18,30 2,58 20,66 66,56 / 46,44 46,100",
        "22,0 2,50 18,58 52,40 | 40,70 30,100",
    ],
    5: [
        "18,10 16,40 40,52 44,80 22,100 4,92 / 24,8 78,0",
        "64,0 24,8 20,34 40,56 38,86 16,100 0,90",
        "10,4 10,36 34,44 46,70 32,96 6,100 / 12,22 64,8",
        # The pen comes down early for the flag, which then crosses the stem.
        "34,6 26,42 | 48,42 58,70 36,98 4,92 / 4,6 40,3 84,4",
        "36,8 28,38 48,54 50,82 26,100 2,88 / 8,14 44,4 82,2",
        "28,0 22,46 | 44,44 54,72 30,98 0,94 / 2,16 70,6",
    ],
    6: [
        "40,0 16,30 4,70 18,98 44,94 50,72 34,66 2,84",
        "30,0 10,40 8,84 30,100 52,82 44,62 24,70",
    ],
    7: [
        "0,22 10,2 30,8 52,0 | 40,50 34,100 / 8,58 74,48",
        "6,4 50,0 | 36,50 26,100 | 12,64 | 70,50",
        "10,8 44,0 40,30 26,100 / 0,52 70,44",
    ],
    8: [
        "46,6 22,0 10,20 34,52 44,82 24,100 8,84 30,48 70,0",
        "8,4 16,30 42,60 44,92 20,98 12,72 40,34 54,0",
    ],
    9: [
        "50,8 26,0 6,18 16,38 44,26 52,6 | 50,50 40,88 18,100 0,84",
        "44,0 16,6 6,26 26,34 50,16 | 36,44 52,66 40,94 4,100",
        "56,10 30,0 8,14 14,34 48,30 | 54,12 | 50,60 56,100",
    ],
}
WRITER_SPREAD = 3.8  # hundredths of the height: how far a writer's habit moves each point
SAMPLE_SPREAD = 1.8  # the same, from one digit to the writer's next
END_SPREAD = 0.22  # of a stroke's last segment
FLICK_SPREAD = 11  # hundredths of the height
HURRY_SHARE = 0.14  # of the corners, lifts and ends
CHILD_SHARE = 0.15  # of writers, whose pen trembles
STEPS_PER_SEGMENT = 6


@cache
def _parse(form: str) -> tuple[Points, list[list[int]]]:
    """The form's points, and for each smooth run the indices of its points."""
    points: list[list[float]] = []
    runs: list[list[int]] = [[]]
    for token in form.split():
        if token in "|/":
            runs.append([runs[-1][-1]] if token == "|" else [])
        else:
            runs[-1].append(len(points))
            points.append([float(part) for part in token.split(",")])
    return np.array(points), runs


def smooth(points: Points) -> Points:
    """A Catmull-Rom curve through points [n, 2]."""
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    a, b, c, d = (padded[i : len(padded) - 3 + i, None] for i in range(4))
    t = np.linspace(0, 1, STEPS_PER_SEGMENT, endpoint=False)[:, None]
    curve = (
        2 * b + (c - a) * t + (2 * a - 5 * b + 4 * c - d) * t**2 + (3 * (b - c) + d - a) * t**3
    ) / 2
    return np.vstack([curve.reshape(-1, 2), points[-1]])


class StrokeWriter:
    """An imagined writer, who keeps to one form of each digit."""

    def __init__(
        self, rng: np.random.Generator, sloppiness: float = 1.0, rare: bool = False
    ) -> None:
        self._rng = rng
        self._forms: dict[int | str, list[str]] = {**FORMS, **SIGN_FORMS}
        if rare:
            self._forms |= {digit: FORMS[digit] + RARE_FORMS[digit] for digit in FORMS}
        self._sloppiness = sloppiness
        self._tremor = 1.2 * sloppiness if rng.random() < CHILD_SHARE else 0.0
        self._habits: dict[int | str, tuple[Points, list[list[int]]]] = {}

    def _hurry(self, points: Points, runs: list[list[int]]) -> tuple[Points, list[list[int]]]:
        """A quick pen stays down between strokes, rounds corners, and flicks in and out."""
        rng, hurried = self._rng, [list(runs[0])]
        for run in runs[1:]:
            corner = run[0] == hurried[-1][-1]
            if rng.random() > HURRY_SHARE * self._sloppiness:
                hurried.append(list(run))
            elif corner:
                hurried[-1] += run[1:]
            else:
                hurried += [[hurried[-1][-1], run[0]], list(run)]
        for run, end, inner in ((hurried[0], 0, 1), (hurried[-1], -1, -2)):
            # Strokes stop short or overshoot.
            points[run[end]] += (points[run[end]] - points[run[inner]]) * rng.normal(0, END_SPREAD)
            if rng.random() < HURRY_SHARE * self._sloppiness:
                points = np.vstack([points, points[run[end]] + rng.normal(0, FLICK_SPREAD, 2)])
                run.insert(len(run) if end else 0, len(points) - 1)
        return points, hurried

    def write(self, digit: int | str) -> list[Points]:
        """The strokes of one digit or joker's sign, each [n, 2] as x, y."""
        rng = self._rng
        if digit not in self._habits:
            forms = self._forms[digit]
            points, runs = _parse(forms[rng.integers(len(forms))])
            points = points + rng.normal(0, WRITER_SPREAD * self._sloppiness, points.shape)
            # Moving the waist up or down makes heads and bellies of every size.
            waist = 50 + rng.normal(0, 6 * self._sloppiness)
            points[:, 1] = np.interp(
                points[:, 1], [-50, 0, 50, 100, 150], [-50, 0, waist, 100, 150]
            )
            self._habits[digit] = self._hurry(points, runs)
        points, runs = self._habits[digit]
        points = points + rng.normal(0, SAMPLE_SPREAD * self._sloppiness, points.shape)
        strokes = [smooth(points[run]) for run in runs]
        return [stroke + rng.normal(0, self._tremor, stroke.shape) for stroke in strokes]
