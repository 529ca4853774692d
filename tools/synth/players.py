"""Give a filling one of a player's habits, in cells that are chosen at random."""

from dataclasses import replace

import numpy as np

from kq_vision.digits.reversal import REVERSIBLE
from tools.synth.designs import DIAGONALS, Line
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen
from tools.synth.signs import SIGN_SHARES

HABITS = ("marks", "rewritten", "in full", "lines", "small", "large", "fat", "two pens", "wiped")
_MARK_SHARES = {
    "ring": 0.42,
    "box": 0.08,
    "underline": 0.2,
    "tick": 0.14,
    "dot": 0.08,
    "star": 0.08,
}


def _lines(often: bool, rng: np.random.Generator) -> list[Line]:
    """Choose the lines that a player draws through the cells while adding up."""
    if rng.random() < 0.15:
        middles = rng.permutation(6)[:3] + 0.5
        return [(0.1, at, 5.9, at) if rng.random() < 0.5 else (at, 0.1, at, 5.9) for at in middles]
    if not often:
        return list(DIAGONALS)
    # Five parallel diagonals cross half of all cells.
    lines = [(max(k, 0), max(-k, 0), min(6 + k, 6), min(6 - k, 6)) for k in (-4, -2, 0, 2, 4)]
    return [(6 - x, y, 6 - u, v) for x, y, u, v in lines] if rng.random() < 0.5 else [*lines]


def slipped_in_sleeve(filling: Filling, rng: np.random.Generator) -> Filling:
    """Shift all the ink against the grid, as when the paper slips in the sleeve that bears it."""
    angle = rng.uniform(0, 2 * np.pi)
    distance = rng.uniform(0.12, 0.36)
    return replace(filling, ink_shift=(distance * np.cos(angle), distance * np.sin(angle)))


def written_askew(filling: Filling, rng: np.random.Generator) -> Filling:
    """Tilt all digits, as when the sheet lies at an angle to its player."""
    degrees = rng.choice([-1, 1]) * rng.uniform(10, 30)
    return replace(filling, turned=dict(enumerate(rng.normal(degrees, 5, 36).tolist())))


def written_from_another_seat(filling: Filling, rng: np.random.Generator) -> Filling:
    """Turn a few digits sideways or upside down, as when a neighbour fills them in."""
    degrees = rng.choice([90, 180, 180, 270])
    cells = rng.permutation(36)[: rng.integers(1, 7)].tolist()
    return replace(filling, turned={cell: rng.normal(degrees, 8) for cell in cells})


def _plain_cells(filling: Filling, rng: np.random.Generator) -> list[int]:
    """List, in random order, the cells that so far hold nothing but a plain digit."""
    taken = {*filling.spoiled, *filling.printed, *filling.marks, *filling.numbers, *filling.signs}
    taken |= filling.back_to_front
    cells = rng.permutation(36).tolist()
    return [cell for cell in cells if filling.digits[cell] is not None and cell not in taken]


def _another_pen(pen: Pen, rng: np.random.Generator) -> Pen:
    """Choose a second pen for the same player, who holds it in the same way."""
    other = replace(Pen.random(rng), height=pen.height, slant=pen.slant, aspect=pen.aspect)
    return replace(other, width=pen.width * rng.uniform(0.6, 1.3), wobble=pen.wobble)


def _resized(pen: Pen, habit: str, rng: np.random.Generator) -> Pen:
    """Make a pen write "small", "large" or "fat"."""
    if habit == "small":
        height = rng.uniform(0.22, 0.42)
        width = height * rng.uniform(0.06, 0.16)
        return replace(pen, height=height, width=width, roam=rng.uniform(0.2, 0.9))
    if habit == "large":
        return replace(pen, height=rng.uniform(0.85, 1.15), scatter=rng.uniform(0.04, 0.1))
    return replace(pen, width=pen.height * rng.uniform(0.15, 0.23))


def _badly_wiped(filling: Filling, other_pen: Pen, rng: np.random.Generator) -> Filling:
    """Leave strong ghosts of the last game, but always paler than this game's ink."""
    pen = filling.pen
    ghosts = rng.uniform(0.15, 0.45) * pen.opacity**2 * (1 - min(pen.colour) / 255)
    last_pen = other_pen if rng.random() < 0.7 else None
    return replace(filling, ghosts=ghosts, second_pen=last_pen, specks=int(rng.choice([0, 15, 50])))


def with_habit(
    filling: Filling, habit: str, rng: np.random.Generator, often: bool = False
) -> Filling:
    """Add one of the `HABITS`, or "joker signs" or "back to front", to a filling.

    With `often`, the habit shows in far more cells than it would in a game. That is for training.
    """
    digits = filling.digits
    plain = _plain_cells(filling, rng)
    chosen = plain[: 14 if often else rng.integers(1, 4)]
    other_pen = _another_pen(filling.pen, rng)
    match habit:
        case "marks":
            kinds = rng.choice(list(_MARK_SHARES), len(chosen), p=list(_MARK_SHARES.values()))
            marks = dict(zip(chosen, kinds.tolist(), strict=True))
            return replace(filling, marks={**filling.marks, **marks})
        case "rewritten":
            return replace(filling, marks={**filling.marks, **dict.fromkeys(chosen, habit)})
        case "in full":  # a throw of 10 or 11 is written out, and not as 0 or 1
            numbers = {cell: 10 + digit for cell in plain if (digit := digits[cell]) in (0, 1)}
            return replace(filling, numbers={**filling.numbers, **numbers})
        case "joker signs":
            names = rng.choice(list(SIGN_SHARES), len(chosen), p=list(SIGN_SHARES.values()))
            return replace(filling, signs=dict(zip(chosen, names.tolist(), strict=True)))
        case "back to front":
            mirrored = REVERSIBLE if often else rng.choice(REVERSIBLE, rng.integers(1, 4), False)
            share = 0.4 if often else rng.choice([0.5, 1, 1])  # a child may not do it every time
            cells = [cell for cell in plain if digits[cell] in mirrored and rng.random() < share]
            return replace(filling, back_to_front=frozenset(cells))
        case "lines":
            second_pen = other_pen if rng.random() < 0.6 else None
            return replace(filling, lines=_lines(often, rng), second_pen=second_pen)
        case "small" | "large" | "fat":
            return replace(filling, pen=_resized(filling.pen, habit, rng))
        case "two pens":
            cells = plain[: rng.integers(4, 19)]
            return replace(filling, second_pen=other_pen, second_pen_cells=frozenset(cells))
        case "wiped":
            return _badly_wiped(filling, other_pen, rng)
    raise ValueError(f"There is no habit called {habit!r}.")
