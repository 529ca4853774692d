"""Invent writers, who turn the forms of `digit_forms.py` into a pen's strokes."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from kq_vision.arrays import Points
from tools.synth.digit_forms import FORMS
from tools.synth.signs import SIGN_FORMS

# A spread is a standard deviation. Lengths are in hundredths of a digit's height.
WRITER_SPREAD = 3.8  # how far a writer's habit moves each point of a form
SAMPLE_SPREAD = 1.8  # how far each point moves from one digit to the same writer's next
FLICK_SPREAD = 11  # how far the pen flicks at the start or the end
END_SPREAD = 0.22  # how far a stroke stops short or overshoots, as a share of its last segment
HURRY_SHARE = 0.14  # of the corners, lifts and ends, which a writer is too quick to make properly
CHILD_SHARE = 0.15  # of the writers, whose pen trembles
STEPS_PER_SEGMENT = 6  # points on a smooth curve, from one given point to the next

# A form's points [n, 2], and for each stretch without a corner the indices of its points.
Form = tuple[Points, list[list[int]]]


@cache
def _parse(text: str) -> Form:
    points: list[list[float]] = []
    runs: list[list[int]] = [[]]
    for token in text.split():
        if token == "|":
            runs.append([runs[-1][-1]])
        elif token == "/":
            runs.append([])
        else:
            runs[-1].append(len(points))
            points.append([float(part) for part in token.split(",")])
    return np.array(points), runs


def smooth(points: Points) -> Points:
    """Give a smooth curve (a Catmull-Rom spline) through points [n, 2], as many more points."""
    padded = np.vstack([2 * points[0] - points[1], points, 2 * points[-1] - points[-2]])
    a, b, c, d = (padded[i : len(padded) - 3 + i, None] for i in range(4))
    t = np.linspace(0, 1, STEPS_PER_SEGMENT, endpoint=False)[:, None]
    curve = (
        2 * b + (c - a) * t + (2 * a - 5 * b + 4 * c - d) * t**2 + (3 * (b - c) + d - a) * t**3
    ) / 2
    return np.vstack([curve.reshape(-1, 2), points[-1]])


class StrokeWriter:
    """An invented writer, who keeps to one personal form of each digit."""

    def __init__(
        self,
        rng: np.random.Generator,
        sloppiness: float = 1.0,
        forms: Mapping[int, list[str]] = FORMS,
    ) -> None:
        """`sloppiness` scales all departures from the `forms`; 1 is an ordinary writer."""
        self._rng = rng
        self._forms: dict[int | str, list[str]] = {**forms, **SIGN_FORMS}
        self._sloppiness = sloppiness
        self._tremor = 1.2 * sloppiness if rng.random() < CHILD_SHARE else 0.0
        self._personal_forms: dict[int | str, Form] = {}

    def write(self, symbol: int | str) -> list[Points]:
        """Write a digit or a joker's sign once. Give its strokes, each [n, 2] as x, y."""
        if symbol not in self._personal_forms:
            self._personal_forms[symbol] = self._personal_form(symbol)
        points, runs = self._personal_forms[symbol]
        points = points + self._rng.normal(0, SAMPLE_SPREAD * self._sloppiness, points.shape)
        strokes = [smooth(points[run]) for run in runs]
        return [stroke + self._rng.normal(0, self._tremor, stroke.shape) for stroke in strokes]

    def _personal_form(self, symbol: int | str) -> Form:
        """Pick one of a symbol's forms, and bend it as this writer always will."""
        rng = self._rng
        forms = self._forms[symbol]
        points, runs = _parse(forms[rng.integers(len(forms))])
        points = points + rng.normal(0, WRITER_SPREAD * self._sloppiness, points.shape)
        # Moving the waist up or down makes heads and bellies of every size.
        waist = 50 + rng.normal(0, 6 * self._sloppiness)
        points[:, 1] = np.interp(points[:, 1], [-50, 0, 50, 100, 150], [-50, 0, waist, 100, 150])
        return self._hurried(points, runs)

    def _hurried(self, points: Points, runs: list[list[int]]) -> Form:
        """Write a form quickly: round its corners, keep the pen down, and flick in and out."""
        rng = self._rng
        hurried = [list(runs[0])]
        for run in runs[1:]:
            is_corner = run[0] == hurried[-1][-1]
            if rng.random() > HURRY_SHARE * self._sloppiness:
                hurried.append(list(run))
            elif is_corner:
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
