"""Draw the labelled cells that the networks learn from.

The sheets here are unlike a real game's on purpose. All digits are about equally common, each comes
from another writer, and rare things such as scribbles and jokers' signs are frequent.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kq_vision.arrays import Floats, Grey, Integers
from kq_vision.digits.network import OTHER_NUMBER, REVERSED, SIGN, TEN
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.digits.reversal import REVERSIBLE
from kq_vision.photos.patches import PATCH_PX
from tools.datasets import digits as digit_sets
from tools.synth import spoil
from tools.synth.filling import Caption, Filling
from tools.synth.glyphs import GlyphSource, Pen, script_handwriting
from tools.synth.page import Page
from tools.synth.players import with_habit
from tools.synth.worn_sheets import worn_filling, worn_page
from tools.training.close_ups import (
    COVERED_READABLE,
    COVERED_UNREADABLE,
    GLARE_READABLE,
    GLARE_UNREADABLE,
    close_up,
    random_page,
)

DROPPED = -1  # the label of a cell whose true label is arguable; nothing is learnt from it
WOBBLE_PX = 3.6  # how far each glyph is bent at random, so that no sample comes twice alike
STRONG_GHOSTS = 0.2  # opacity; alone in a cell, such a ghost can't be told from pencil

# Shares of the sheets.
TIDY_SHARE = 0.25  # with few habits and little blur, so that only the handwriting is hard to read
WORN_TIDY_SHARE = 0.7  # of the worn sheets; more of those are tidy, as they are hard enough already
BLURRED_SHARE = 0.2
DESIGNED_SHARE = 0.45  # of the sheets that aren't tidy
CAPTIONED_SHARE = 0.05
# Each habit is drawn on its own, so that habits come together too.
_HABIT_SHARES = {
    "small": 0.1,
    "large": 0.12,
    "fat": 0.1,
    "marks": 0.15,
    "rewritten": 0.14,
    "two pens": 0.04,
    "lines": 0.17,
    "wiped": 0.15,
}
_TIDY_HABIT_SHARES = {"joker signs": 0.09, "back to front": 0.17}  # these come on tidy sheets too
# Shares of the worn sheets. Digits from another seat are left out: an upturned 6 is a 9, and a
# reader that knew turned digits could no longer tell which way up a sheet lies.
_WEAR_SHARES = {
    "shaken": 0.22,
    "scanner-app": 0.22,
    "trembling": 0.14,
    "sleeve-glints": 0.1,
    "sleeve-slipped": 0.11,
    "stained": 0.09,
    "askew": 0.03,
    "school-script": 0.09,
}

# Shares of the cells.
_SPOIL_SHARES = {"overwritten": 0.025, "scribbled": 0.012, "thumb": 0.002, "die": 0.004}
MORE_OVERWRITTEN_SHARE = 0.04  # a run with worn sheets adds these to its other sheets
# Ones and sevens, fours and nines are mistaken most, so they are drawn more often.
_DIGIT_SHARES = np.array([1, 1.25, 1, 1, 1.1, 1.05, 1, 1.15, 1, 1.25]) / 10.8

_THROWN_NUMBERS = (10, 10, 10, 11, 11, 11, 12, 12)
_PRINTED_WORDS = (*"ABCDEF", "Name", "Summe", "Pkt.", "Mo", "Paar", "Bonus", "=", "%")

CELL = np.dtype(
    [
        ("patch", np.uint8, (2 * PATCH_PX, 2 * PATCH_PX)),
        ("label", np.int64),  # one of the reader's outputs, or DROPPED
        ("ink", np.float32, 3),  # where the ink is, as `framing.find_ink` should give it
        ("framed_ink", np.float32, 3),  # where the trained framer really finds the ink
        ("printed", bool),  # set in type, not written
        ("novel", bool),  # worn or overwritten, so an earlier reader is no guide to it
    ],
    align=True,
)
Cells = np.ndarray  # of CELL


def _random_number(rng: np.random.Generator) -> int:
    """Choose a number of two digits: mostly one that the dice give, and sometimes a higher one."""
    return int(rng.choice(_THROWN_NUMBERS) if rng.random() < 0.68 else rng.integers(13, 70))


def _random_filling(
    handwriting: GlyphSource, typeface: Callable[[str], Grey], rng: np.random.Generator
) -> Filling:
    """Fill a sheet with digits, and with some empty, printed, spoiled and two-digit cells."""
    empty_share = rng.choice([0.02, 0.2, 0.9], p=[0.86, 0.12, 0.02])
    caption = None
    if rng.random() < CAPTIONED_SHARE:  # this sheet's cells stand in for bars, filled in or not
        empty_share = 0.4
        caption = Caption.random(rng, frozenset(range(36)))
    all_digits = rng.choice(10, 36, p=_DIGIT_SHARES)
    digits = [None if rng.random() < empty_share else int(digit) for digit in all_digits]
    printed_share = 0.4 if rng.random() < 0.12 else 0
    printed = {}
    written = []
    for cell, digit in enumerate(digits):
        if digit is None:
            continue
        if rng.random() < printed_share:
            texts = [digit, _random_number(rng), rng.choice(_PRINTED_WORDS)]
            printed[cell] = str(rng.choice(texts, p=[0.6, 0.2, 0.2]))
        else:
            written.append(cell)
    shares = list(_SPOIL_SHARES.values())
    spoil_kinds = rng.choice([*_SPOIL_SHARES, ""], 36, p=[*shares, 1 - sum(shares)])
    unspoiled = [cell for cell in written if not spoil_kinds[cell]]
    pen = Pen.random(rng, WOBBLE_PX)
    return Filling(
        digits=digits,
        handwriting=handwriting,
        pen=pen,
        bars_filled=rng.random() < 0.1,
        ghosts=rng.uniform(0.03, 0.2) * pen.opacity**2 if rng.random() < 0.2 else 0,
        spoiled={cell: str(spoil_kinds[cell]) for cell in written if spoil_kinds[cell]},
        printed=printed,
        typeface=typeface,
        caption=caption,
        numbers={cell: _random_number(rng) for cell in unspoiled if rng.random() < 0.06},
    )


def _with_more_overwritten(filling: Filling, rng: np.random.Generator) -> Filling:
    """Overwrite `MORE_OVERWRITTEN_SHARE` of a filling's handwritten digits."""
    spoiled = {}
    for cell, digit in enumerate(filling.digits):
        is_written = digit is not None and cell not in filling.printed
        if is_written and rng.random() < MORE_OVERWRITTEN_SHARE:
            spoiled[cell] = "overwritten"
    return replace(filling, spoiled={**spoiled, **filling.spoiled})


def _with_wear(filling: Filling, wear_kind: str, rng: np.random.Generator) -> Filling:
    """Give a filling a kind of wear. In school script, each digit is by another writer."""
    if wear_kind != "school-script":
        return worn_filling(filling, wear_kind, rng)

    def by_another_writer(digit: int) -> Grey:
        return script_handwriting(rng, rng.uniform(0.5, 1.3))(digit)

    return replace(filling, handwriting=by_another_writer)


def _label_of(text: str) -> int:
    """Give the reader's output for a digit, a number or a word."""
    if not text.isdecimal():
        return UNREADABLE
    return int(text) if len(text) == 1 else min(TEN + int(text) - 10, OTHER_NUMBER)


def label_cells(filling: Filling, page: Page, glare: Floats) -> Integers:
    """Give the output that the reader should have for each cell, or DROPPED.

    `glare` is the share of contrast that each cell lost in its photo.
    """
    empty = DROPPED if filling.ghosts > STRONG_GHOSTS else EMPTY
    labels = np.array([empty if digit is None else digit for digit in filling.digits])
    for cell, text in [*filling.numbers.items(), *filling.printed.items()]:
        labels[cell] = _label_of(str(text))
    labels[list(filling.signs)] = SIGN
    for cell in filling.back_to_front:
        labels[cell] = REVERSED + REVERSIBLE.index(labels[cell])
    labels[(page.covered > COVERED_READABLE) | (glare > GLARE_READABLE)] = DROPPED
    labels[(page.covered > COVERED_UNREADABLE) | (glare > GLARE_UNREADABLE)] = UNREADABLE
    labels[[cell for cell, kind in filling.spoiled.items() if kind in spoil.INKED]] = UNREADABLE
    return labels


def _cells_of(filling: Filling, wear_kind: str, rng: np.random.Generator) -> Cells:
    """Add random habits to a filling, draw and photograph it, and label its 36 cells."""
    is_tidy = rng.random() < (WORN_TIDY_SHARE if wear_kind else TIDY_SHARE)
    habit_shares = _TIDY_HABIT_SHARES if is_tidy else _HABIT_SHARES | _TIDY_HABIT_SHARES
    for habit, share in habit_shares.items():
        if rng.random() < share:
            filling = with_habit(filling, habit, rng, often=True)
    page = random_page(filling, rng, 0 if is_tidy else DESIGNED_SHARE)
    page = worn_page(page, wear_kind, filling.pen, rng)
    # Strong blur on top of marks, lines or wear would leave nothing to learn from.
    is_blurred = not (filling.marks or filling.lines or wear_kind) and rng.random() < BLURRED_SHARE
    if is_tidy:
        blur = 0.5
    elif is_blurred:
        blur = rng.uniform(1.5, 2.2)
    else:
        blur = 0.9
    crowded = "rewritten" in filling.marks.values()
    photographed = close_up(page, rng, crowded, blur, wear_kind, filling.pen)
    cells = np.zeros(36, CELL)
    cells["patch"] = photographed.patches
    cells["label"] = label_cells(filling, page, photographed.glare)
    cells["ink"] = photographed.inks
    cells["framed_ink"] = photographed.inks
    cells["printed"][list(filling.printed)] = True
    cells["novel"] = [
        wear_kind != "" or filling.spoiled.get(cell) == "overwritten" for cell in range(36)
    ]
    return cells


def draw_cells(
    folder: Path | None, sheets: int, seed: int, worn_share: float = 0
) -> Iterator[Cells]:
    """Draw sheets with the digit sets in `folder`, and give the cells of one sheet at a time.

    `worn_share` of the sheets have one of the kinds of wear in `tools.synth.worn_sheets`.
    """
    rng = np.random.default_rng(seed)
    handwriting = digit_sets.training_handwriting(folder, rng)
    typefaces = digit_sets.typefaces()
    for _ in range(sheets):
        filling = _random_filling(handwriting, typefaces[rng.integers(len(typefaces))], rng)
        wear_kind = ""
        if worn_share and rng.random() < worn_share:
            wear_kind = str(rng.choice(list(_WEAR_SHARES), p=list(_WEAR_SHARES.values())))
            filling = _with_wear(filling, wear_kind, rng)
        elif worn_share:
            filling = _with_more_overwritten(filling, rng)
        yield _cells_of(filling, wear_kind, rng)
