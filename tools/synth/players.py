"""A player's habits, drawn at random: every kind that `habits.py` and `page.Filling` know."""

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
    if rng.random() < 0.15:
        places = rng.permutation(6)[:3] + 0.5
        return [(0.1, at, 5.9, at) if rng.random() < 0.5 else (at, 0.1, at, 5.9) for at in places]
    if not often:
        return list(DIAGONALS)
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


def with_habit(
    filling: Filling, habit: str, rng: np.random.Generator, often: bool = False
) -> Filling:
    """`often` shows the habit in far more cells than a game would, for training."""
    pen, digits = filling.pen, filling.digits
    free = [
        cell
        for cell in rng.permutation(36).tolist()
        if digits[cell] is not None
        and not any(cell in used for used in (filling.spoiled, filling.printed, filling.marks))
        and not any(
            cell in used for used in (filling.numbers, filling.signs, filling.back_to_front)
        )
    ]
    some = free[: 14 if often else rng.integers(1, 4)]
    other = replace(Pen.random(rng), height=pen.height, slant=pen.slant, aspect=pen.aspect)
    other = replace(other, width=pen.width * rng.uniform(0.6, 1.3), wobble=pen.wobble)
    match habit:
        case "marks":
            kinds = rng.choice(list(_MARK_SHARES), len(some), p=list(_MARK_SHARES.values()))
            return replace(
                filling, marks={**filling.marks, **dict(zip(some, kinds.tolist(), strict=True))}
            )
        case "rewritten":
            return replace(filling, marks={**filling.marks, **dict.fromkeys(some, habit)})
        case "in full":
            numbers = {cell: 10 + digit for cell in free if (digit := digits[cell]) in (0, 1)}
            return replace(filling, numbers={**filling.numbers, **numbers})
        case "joker signs":
            names = rng.choice(list(SIGN_SHARES), len(some), p=list(SIGN_SHARES.values()))
            return replace(filling, signs=dict(zip(some, names.tolist(), strict=True)))
        case "back to front":
            turned = REVERSIBLE if often else rng.choice(REVERSIBLE, rng.integers(1, 4), False)
            share = 0.4 if often else rng.choice([0.5, 1, 1])  # a child may not keep to it
            cells = [cell for cell in free if digits[cell] in turned and rng.random() < share]
            return replace(filling, back_to_front=frozenset(cells))
        case "lines":
            second = other if rng.random() < 0.6 else None
            return replace(filling, lines=_lines(often, rng), second_pen=second)
        case "small":
            height = rng.uniform(0.22, 0.42)
            width = height * rng.uniform(0.06, 0.16)
            return replace(
                filling, pen=replace(pen, height=height, width=width, roam=rng.uniform(0.2, 0.9))
            )
        case "large":
            height, scatter = rng.uniform(0.85, 1.15), rng.uniform(0.04, 0.1)
            return replace(filling, pen=replace(pen, height=height, scatter=scatter))
        case "fat":
            return replace(filling, pen=replace(pen, width=pen.height * rng.uniform(0.15, 0.23)))
        case "two pens":
            cells = frozenset(free[: rng.integers(4, 19)])
            return replace(filling, second_pen=other, second_pen_cells=cells)
    faintness = 1 - min(pen.colour) / 255
    ghosts = rng.uniform(0.15, 0.45) * pen.opacity**2 * faintness
    second = other if rng.random() < 0.7 else None
    return replace(filling, ghosts=ghosts, second_pen=second, specks=int(rng.choice([0, 15, 50])))
