"""Which key does what in the review."""

from collections.abc import Callable
from functools import partial

from kq_vision.actions.review.session import Review
from kq_vision.sheets import EMPTY

Commands = dict[str, Callable[[], None]]  # by a character, or prompt_toolkit's name for the key
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def _anywhere(review: Review) -> Commands:
    matters = {"n": "name", "m": "belongs", "f": "field", "r": "ranking"}
    return {
        **{key: partial(review.turn_to, kind) for key, kind in matters.items()},
        **dict.fromkeys(("s", " "), review.skip),
        **dict.fromkeys(("b", "z", "backspace"), review.back),  # back, zurück
        **dict.fromkeys(("u", "c-z"), review.undo),
        "tab": partial(review.other_sheet, 1),
        "s-tab": partial(review.other_sheet, -1),
        "d": review.toggle_dropped,
        "a": review.ask_all,
        "w": review.ask_only_deciding,
    }


def _cell(review: Review) -> Commands:
    return {
        **{str(digit): partial(review.answer, digit) for digit in range(10)},
        **dict.fromkeys(("e", "l", "-"), partial(review.answer, EMPTY)),  # empty, leer
        **dict.fromkeys(("x", "delete"), partial(review.answer, None)),
        **{key: partial(review.move_cursor, *way) for key, way in ARROWS.items()},
        "enter": review.accept,
    }


def _field(review: Review) -> Commands:
    return {
        **{key: partial(review.move_field, *way) for key, way in ARROWS.items()},
        "t": partial(review.move_field, turns=1),
        "i": partial(review.move_field, flip=True),
        "x": review.reset_field,
        "enter": review.accept_field,
    }


def _ranking(review: Review) -> Commands:
    return {
        **{key: partial(review.other_sheet, sum(way)) for key, way in ARROWS.items()},
        **dict.fromkeys(("enter", "tab"), partial(review.turn_to, "cell")),
    }


def _choice(review: Review) -> Commands:
    return {str(n): partial(review.choose, each) for n, each in enumerate(review.choices(), 1)}


def commands(review: Review) -> Commands:
    """List the keys for the question that is up. In a name, letters are no commands."""
    if review.question.kind == "name":
        picks = {str(n): partial(review.name, each) for n, each in enumerate(review.players(), 1)}
        unname = {"0": partial(review.name, None)} if review.sheet.named_by == "person" else {}
        return {**picks, **unname, "c-z": review.undo, "escape": review.skip_names}
    own = {"cell": _cell, "field": _field, "ranking": _ranking}.get(review.question.kind, _choice)
    return _anywhere(review) | own(review)
