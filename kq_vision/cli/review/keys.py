"""The keys that answer the review's questions and move between them.

A key is named by its character, or as prompt_toolkit names it, such as "enter" or "c-z" for Ctrl-Z.
The keys that only concern the screen, or that leave the review, are in `controls`.
"""

from collections.abc import Callable
from functools import partial

from kq_vision.actions.review.session import Review
from kq_vision.cli.review.digit_examples import EXAMPLES_IN_A_ROW
from kq_vision.sheets import EMPTY

Commands = dict[str, Callable[[], None]]  # What each key does.
# How far each arrow key moves, to the right and down.
ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def _at_any_question(review: Review) -> Commands:
    """List the keys that move between questions and sheets, and that undo."""
    return {
        "n": partial(review.turn_to, "name"),
        "m": partial(review.turn_to, "belongs"),
        "f": partial(review.turn_to, "field"),
        "r": partial(review.turn_to, "ranking"),
        "s": review.skip,
        " ": review.skip,
        "b": review.back,
        "z": review.back,  # for the German "zurück"
        "backspace": review.back,
        "u": review.undo,
        "c-z": review.undo,
        "tab": partial(review.other_sheet, 1),
        "s-tab": partial(review.other_sheet, -1),
        "d": review.toggle_dropped,
        "g": review.toggle_guest,
        "a": review.ask_all,
    }


def _at_a_cell(review: Review) -> Commands:
    """List the keys that set a cell, or go to another."""
    return {
        **{str(digit): partial(review.answer, digit) for digit in range(10)},
        **dict.fromkeys(("e", "l", "-"), partial(review.answer, EMPTY)),  # "empty" or "leer"
        **dict.fromkeys(("x", "delete"), partial(review.answer, None)),
        **{key: partial(review.move_cursor, *step) for key, step in ARROWS.items()},
        "enter": review.accept,
    }


def _at_the_field(review: Review) -> Commands:
    """List the keys that shift, turn and mirror the field."""
    return {
        **{key: partial(review.move_field, *step) for key, step in ARROWS.items()},
        "t": partial(review.move_field, turns=1),
        "i": partial(review.move_field, flip=True),
        "x": review.reset_field,
        "enter": review.accept_field,
    }


def _at_the_ranking(review: Review) -> Commands:
    """List the keys that pick a sheet in the ranking, and open it."""
    return {
        **{key: partial(review.other_sheet, right + down) for key, (right, down) in ARROWS.items()},
        "tab": partial(review.turn_to, "cell"),
    }


def _at_a_name(review: Review) -> Commands:
    """List the keys that pick a known player, or ask for a guest."""
    players = enumerate(review.players(), 1)
    keys: Commands = {str(number): partial(review.name, player) for number, player in players}
    if review.sheet.named_by == "person":
        keys["0"] = partial(review.name, None)
    return keys | {"g": review.toggle_asking_for_guest, "escape": review.skip_names}


def _at_the_digit_check(review: Review) -> Commands:
    """List the keys that pick an example of a new player's digits, and correct it."""
    check = review.digit_check
    steps = {key: right + down * EXAMPLES_IN_A_ROW for key, (right, down) in ARROWS.items()}
    return {
        **{str(digit): partial(check.correct, digit) for digit in range(10)},
        **{key: partial(check.move, step) for key, step in steps.items()},
        "enter": review.confirm_digits,
    }


def _at_a_choice(review: Review) -> Commands:
    """List the keys that pick one of the numbered answers."""
    choices = enumerate(review.choices(), 1)
    return {str(number): partial(review.choose, choice) for number, choice in choices}


def commands(review: Review) -> Commands:
    """List the keys that work at the question that is up."""
    by_kind = {
        "cell": _at_a_cell,
        "field": _at_the_field,
        "ranking": _at_the_ranking,
        "name": _at_a_name,
        "digits": _at_the_digit_check,
    }
    return _at_any_question(review) | by_kind.get(review.question.kind, _at_a_choice)(review)
