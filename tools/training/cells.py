"""Labelled cells, cut from simulated close-ups by the code that cuts them from real photos."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from kq_vision.arrays import Floats, Grey, Integers, Patches, Points
from kq_vision.digits.network import OTHER_NUMBER, REVERSED, SIGN, TEN
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.digits.reversal import REVERSIBLE
from kq_vision.photos.patches import PATCH_PX, cell_centres, cell_size, cut_patches, ink_grey
from tools.datasets import digits as digit_sets
from tools.synth import camera, spoil, wear
from tools.synth.designs import Design
from tools.synth.filling import Caption, Filling
from tools.synth.glyphs import GlyphSource, Pen, script_handwriting
from tools.synth.layouts import LAYOUTS
from tools.synth.page import Page, draw_page
from tools.synth.players import with_habit
from tools.synth.worn_sheets import worn_filling, worn_page, worn_photo

DROPPED = -1
PAGE_CELL_PX = 64
WOBBLE_PX = 3.6
DIGIT_PX = 13  # the least for a legible one
# Shares of a digit's ink or contrast. Between each pair a label is arguable, so none is given.
COVERED_READABLE, COVERED_UNREADABLE = 0.1, 0.3
GLARE_READABLE, GLARE_UNREADABLE = 0.8, 0.94
# Shares of the sheets. On a tidy one, without habits or much blur, only the hand is hard to read.
TIDY_SHARE, BLURRED_SHARE, DESIGNED_SHARE = 0.25, 0.2, 0.45
CAPTIONED_SHARE = 0.05
WORN_TIDY_SHARE = 0.7
STRONG_GHOSTS = 0.2  # opacity; alone in a cell, such a ghost can't be told from pencil
_SPOIL_SHARES = {"overwritten": 0.025, "scribbled": 0.012, "thumb": 0.002, "die": 0.004}
# Shares of the sheets, each drawn on its own, so that habits come together too.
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
_TIDY_HABIT_SHARES = {"joker signs": 0.09, "back to front": 0.17}  # on tidy sheets too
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
MORE_OVERWRITTEN_SHARE = 0.04  # of the cells on sheets without wear, in a run that has worn ones
_NUMBERS = (10, 10, 10, 11, 11, 11, 12, 12)  # what the dice give; a third of the numbers are higher
_WORDS = (*"ABCDEF", "Name", "Summe", "Pkt.", "Mo", "Paar", "Bonus", "=", "%")
# Ones and sevens, fours and nines are mistaken most, so they are drawn more often.
_DIGIT_SHARES = np.array([1, 1.25, 1, 1, 1.1, 1.05, 1, 1.15, 1, 1.25]) / 10.8


CELL = np.dtype(
    [
        ("patch", np.uint8, (2 * PATCH_PX, 2 * PATCH_PX)),
        ("label", np.int64),  # one of the reader's outputs, or DROPPED
        ("ink", np.float32, 3),  # as `framing.find_ink` should give it
        ("found", np.float32, 3),  # as it does give it, once there is a framer
        ("printed", bool),  # set in type, not written
        ("novel", bool),  # worn or overwritten, so an earlier reader is no guide to it
    ],
    align=True,
)
Cells = np.ndarray  # of CELL


@dataclass(frozen=True)
class CloseUp:
    patches: Patches  # [36, 96, 96]
    glare: Floats  # the share of contrast that it took from each cell
    inks: Floats


def _random_number(rng: np.random.Generator) -> int:
    return int(rng.choice(_NUMBERS) if rng.random() < 0.68 else rng.integers(13, 70))


def _random_filling(
    hand: GlyphSource, typeface: Callable[[str], Grey], rng: np.random.Generator
) -> Filling:
    empty_share, caption = rng.choice([0.02, 0.2, 0.9], p=[0.86, 0.12, 0.02]), None
    if rng.random() < CAPTIONED_SHARE:  # its cells stand in for bars, filled in or not
        empty_share, caption = 0.4, Caption.random(rng, frozenset(range(36)))
    drawn = rng.choice(10, 36, p=_DIGIT_SHARES)
    digits = [None if rng.random() < empty_share else int(digit) for digit in drawn]
    filled = [index for index in range(36) if digits[index] is not None]
    print_share = 0.4 if rng.random() < 0.12 else 0
    printed = {
        index: str(
            rng.choice([digits[index], _random_number(rng), rng.choice(_WORDS)], p=[0.6, 0.2, 0.2])
        )
        for index in filled
        if rng.random() < print_share
    }
    shares = list(_SPOIL_SHARES.values())
    kinds = rng.choice([*_SPOIL_SHARES, ""], 36, p=[*shares, 1 - sum(shares)])
    written = [index for index in filled if index not in printed]
    pen = Pen.random(rng, WOBBLE_PX)
    return Filling(
        digits=digits,
        handwriting=hand,
        pen=pen,
        bars_filled=rng.random() < 0.1,
        ghosts=rng.uniform(0.03, 0.2) * pen.opacity**2 if rng.random() < 0.2 else 0,
        spoiled={i: str(kinds[i]) for i in written if kinds[i]},
        printed=printed,
        typeface=typeface,
        caption=caption,
        numbers={i: _random_number(rng) for i in written if not kinds[i] and rng.random() < 0.06},
    )


def _random_glare(centres: Points, cell: float, rng: np.random.Generator) -> camera.Glare:
    burnt = rng.random() < 0.45
    radius = cell * (rng.uniform(0.45, 0.9) if burnt else rng.uniform(0.5, 1.8))
    return camera.Glare(
        centre=centres[rng.integers(36)] + rng.normal(0, cell * (0.12 if burnt else 0.5), 2),
        radii=(radius, radius * rng.uniform(0.55, 1.2)),
        angle=rng.uniform(0, np.pi),
        strength=rng.uniform(1, 2.2) if burnt else rng.uniform(0.3, 1.1),
        edge=rng.uniform(1, 3) if burnt else 1,
    )


def _flash_spot(centres: Points, cell: float, rng: np.random.Generator) -> camera.Glare:
    """Too small to hide a digit, but it may take a stroke."""
    radius, place = cell * rng.uniform(0.08, 0.2), rng.normal(0, 0.25 * cell, 2)
    return camera.Glare(centres[rng.integers(36)] + place, (radius, radius), 0, 1.6, 1.5)


def close_up(
    page: Page,
    rng: np.random.Generator,
    crowded: bool = False,
    blur: float = 1,
    wear_kind: str = "",
    pen: Pen | None = None,
) -> CloseUp:
    """No coarser than leaves the digits legible, which are smaller where cells are `crowded`."""
    digit = max(np.nanmedian([*page.ink_sizes, 0.6]) * (0.6 if crowded else 1), 0.25)  # cells
    cell = max(
        rng.uniform(20, 40) if rng.random() < 0.16 else rng.uniform(40, 72), DIGIT_PX / digit
    )
    scale = cell / cell_size(page.crossings)
    width, height = (np.ptp(page.crossings, axis=(0, 1)) * scale * 1.4).astype(int)
    pose = camera.Pose(
        centre=(0.56 * width, 0.54 * height),
        scale=scale,
        turn=rng.normal(0, 2),
        tilt=rng.uniform(0, 25),
        curl=rng.uniform(0, 5),
    )
    scene, dark = np.full((height, width, 3), 230, np.uint8), rng.random() < 0.04
    points = np.vstack([page.crossings.reshape(-1, 2), page.ink_centres])
    laid = camera.lay_page(scene, (page.dark() if dark else page).image, points, pose, rng)
    crossings, centres = np.split(laid, [49])
    glares = [_random_glare(centres, cell, rng) for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))]
    spots = [_flash_spot(centres, cell, rng) for _ in range(3 * (rng.random() < 0.08))]
    blur *= cell * min(1.6 * digit, 1) * (0.005 + 0.035 * rng.random() ** 2.5)
    photo = camera.expose(scene, glares + spots, blur, 0.5 + 5 * rng.random() ** 2, rng)
    if pen:
        photo = worn_photo(photo, wear_kind, pen, cell, rng)
    if wear_kind == "sleeve-glints":
        photo = wear.washed_out(photo, wear.sleeve_glints(photo.shape[:2], centres, cell, rng))
    data = np.frombuffer(camera.as_jpeg(photo, int(rng.integers(45, 96))), np.uint8)
    grey = ink_grey(np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))[..., ::-1])
    # The finder is rarely exact, and now and then it is off by a sixth of a cell.
    sides = np.array([width, height]) / 8.4
    miss = sides * (0.07 if rng.random() < 0.1 else 0.018)
    crossings = crossings + rng.normal(0, miss, (49, 2)) + rng.normal(0, miss / 2, 2)
    kept = np.prod([np.ones(36), *(1 - glare.at(centres) for glare in glares)], axis=0)
    crossings = crossings.reshape(7, 7, 2)
    inks = np.column_stack(
        [(centres - cell_centres(crossings).reshape(36, 2)) / sides, page.ink_sizes]
    )
    # Where there is no ink to see, the reader should get the whole cell.
    unseen = (page.covered > COVERED_READABLE) | (1 - kept > GLARE_UNREADABLE)
    inks[np.isnan(page.ink_sizes) | unseen] = 0, 0, 1
    patches = cut_patches(~grey if dark else grey, crossings, large=True)
    return CloseUp(patches, 1 - kept, inks.astype(np.float32))


def _label_of(text: str) -> int:
    if not text.isdecimal():
        return UNREADABLE
    return int(text) if len(text) == 1 else min(TEN + int(text) - 10, OTHER_NUMBER)


def label_cells(filling: Filling, page: Page, glare: Floats) -> Integers:
    empty = DROPPED if filling.ghosts > STRONG_GHOSTS else EMPTY
    labels = np.array([empty if digit is None else digit for digit in filling.digits])
    for cell, text in [*filling.numbers.items(), *filling.printed.items()]:
        labels[cell] = _label_of(str(text))
    labels[list(filling.signs)] = SIGN
    for cell in filling.back_to_front:
        labels[cell] = REVERSED + REVERSIBLE.index(labels[cell])
    labels[(page.covered > COVERED_READABLE) | (glare > GLARE_READABLE)] = DROPPED
    labels[(page.covered > COVERED_UNREADABLE) | (glare > GLARE_UNREADABLE)] = UNREADABLE
    labels[[i for i, kind in filling.spoiled.items() if kind in spoil.INKED]] = UNREADABLE
    return labels


def random_page(
    filling: Filling, rng: np.random.Generator, designed: float = DESIGNED_SHARE
) -> Page:
    """`designed` is the share of sheets with a random design."""
    design = Design.random(rng) if rng.random() < designed else None
    layout = str(rng.choice(list(LAYOUTS)))
    layout = "hand-drawn" if not design and rng.random() < 0.2 else layout
    aspect = float(np.exp(rng.triangular(-0.3, 0.1, 1.1))) if rng.random() < 0.3 else 1.0
    if aspect > 1.3:  # in a wide cell, people don't keep to the middle
        filling = replace(filling, pen=replace(filling.pen, roam=max(filling.pen.roam, 0.3)))
    return draw_page(layout, filling, rng, PAGE_CELL_PX, aspect, design=design)


def _with_more_overwritten(filling: Filling, rng: np.random.Generator) -> Filling:
    more = {
        cell: "overwritten"
        for cell, digit in enumerate(filling.digits)
        if digit is not None
        and cell not in filling.printed
        and rng.random() < MORE_OVERWRITTEN_SHARE
    }
    return replace(filling, spoiled={**more, **filling.spoiled})


def draw_cells(
    folder: Path | None, sheets: int, seed: int, worn_share: float = 0
) -> Iterator[Cells]:
    """Those of one sheet at a time."""
    rng = np.random.default_rng(seed)
    hand, typefaces = digit_sets.training_handwriting(folder, rng), digit_sets.typefaces()
    for _ in range(sheets):
        filling = _random_filling(hand, typefaces[rng.integers(len(typefaces))], rng)
        wear_kind = ""
        if worn_share and rng.random() < worn_share:
            wear_kind = str(rng.choice(list(_WEAR_SHARES), p=list(_WEAR_SHARES.values())))
        elif worn_share:
            filling = _with_more_overwritten(filling, rng)
        if (
            wear_kind == "school-script"
        ):  # each digit by another writer, as in `training_handwriting`
            filling = replace(
                filling,
                handwriting=lambda digit: script_handwriting(rng, rng.uniform(0.5, 1.3))(digit),
            )
        else:
            filling = worn_filling(filling, wear_kind, rng)
        tidy = rng.random() < (WORN_TIDY_SHARE if wear_kind else TIDY_SHARE)
        shares = _TIDY_HABIT_SHARES if tidy else _HABIT_SHARES | _TIDY_HABIT_SHARES
        for habit, share in shares.items():
            if rng.random() < share:
                filling = with_habit(filling, habit, rng, often=True)
        page = random_page(filling, rng, DESIGNED_SHARE * (not tidy))
        page = worn_page(page, wear_kind, filling.pen, rng)
        blurred = not (filling.marks or filling.lines or wear_kind) and rng.random() < BLURRED_SHARE
        blur = 0.5 if tidy else rng.uniform(1.5, 2.2) if blurred else 0.9
        seen = close_up(
            page, rng, "rewritten" in filling.marks.values(), blur, wear_kind, filling.pen
        )
        labels = label_cells(filling, page, seen.glare)
        printed = np.isin(np.arange(36), list(filling.printed))
        novel = [
            bool(wear_kind) or filling.spoiled.get(cell) == "overwritten" for cell in range(36)
        ]
        yield np.array(
            list(zip(seen.patches, labels, seen.inks, seen.inks, printed, novel, strict=True)), CELL
        )
