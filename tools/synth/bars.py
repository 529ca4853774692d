"""Simulate sheets that their players have added up, with the points written into the bars.

python -m tools.synth.bars OUT --count 40 [--digits DATA/digits/train]
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from kq_rules import score_line
from kq_vision.arrays import Grey, Points
from kq_vision.weigh.bars import LINES
from tools.datasets.digits import DigitSet, held_out_by_turns
from tools.synth import camera, habits
from tools.synth.designs import Design
from tools.synth.filling import Filling
from tools.synth.glyphs import GlyphSource, Pen, invented_handwriting, write
from tools.synth.ink import draw_strokes, stamp, tint
from tools.synth.layouts import LAYOUTS, Box
from tools.synth.page import Page, draw_page
from tools.synth.photos import photograph, save_set, throw_digits, truth

CELL_PX = 100
DASH = "-"
USUAL_POINTS = (0, 1, 2, 3, 5, 6, 7, 10, 20)
# What is written into each line's bar: a number or DASH. A line that is left out has an empty bar.
Entries = Mapping[str, int | str]


def _strips(x: float, y: float, depth: float) -> list[Box]:
    """Make bars for the rows at `x`, and for the columns at `y`. Each is `depth` cells deep."""
    beside = [Box(x, row, "bar", width=depth) for row in range(6)]
    return beside + [Box(column, y, "bar", height=depth) for column in range(6)]


# Bars that `layouts.py` lacks. This module draws them around a bare field.
EXTRA_LAYOUTS = {
    "narrow": _strips(6, 6, 0.65),
    "round": _strips(6.1, 6.1, 1),
    "left-and-above": _strips(-1, -1, 1),
}
BAR_LAYOUTS = [name for name in LAYOUTS | EXTRA_LAYOUTS if name not in ("bare", "headings")]


def boxes_of(layout: str) -> dict[str, Box]:
    """Give the bar of each line that has one in this layout."""
    bars = [box for box in (LAYOUTS | EXTRA_LAYOUTS)[layout] if box.role == "bar"]
    lines = list(LINES) if layout == "diagonal-box" else list(LINES)[:12]
    return dict(zip(lines, bars, strict=False))


def points_of(digits: Sequence[int]) -> dict[str, int]:
    """Give the true points of each line."""
    return {name: score_line(digits[c] for c in cells).points for name, cells in LINES.items()}


def _cell_sides(page: Page) -> Points:
    """Give a cell's width and height in pixels."""
    return np.asarray((page.crossings[-1, -1] - page.crossings[0, 0]) / 6)


def _centre(page: Page, box: Box) -> Points:
    """Give the pixel at the centre of a box."""
    from_middle = np.array([box.x + box.width / 2, box.y + box.height / 2]) - 3
    return np.asarray(page.crossings.mean(axis=(0, 1)) + from_middle * _cell_sides(page))


def _draw_boxes(page: Page, layout: str) -> None:
    """Draw the bars of one of the `EXTRA_LAYOUTS` around a bare field."""
    mask = np.zeros(page.image.shape[:2], np.uint8)
    for box in EXTRA_LAYOUTS[layout]:
        centre = _centre(page, box)
        size = _cell_sides(page) * (box.width, box.height)
        if layout == "round":
            cv2.ellipse(mask, (centre.tolist(), (0.92 * size).tolist(), 0), 255, 2, cv2.LINE_AA)
        else:
            start, end = (np.rint(centre + way * size / 2).astype(int) for way in (-1, 1))
            cv2.rectangle(mask, start.tolist(), end.tolist(), 255, 2)
    tint(page.image, mask, (40, 40, 40))


def _ink(entry: int | str, handwriting: GlyphSource, pen: Pen, rng: np.random.Generator) -> Grey:
    """Write a number or a dash. The result is shaped like that of `write`."""
    if isinstance(entry, str):
        ink = np.zeros((2 * CELL_PX, 2 * CELL_PX), np.uint8)
        half = pen.height * CELL_PX * rng.uniform(0.25, 0.45) * np.array([1, rng.normal(0, 0.1)])
        draw_strokes(ink, [CELL_PX + np.array([-half, half])], pen.width * CELL_PX)
        return ink
    if entry >= 10:
        return habits.number(entry, handwriting, pen, CELL_PX, rng)
    return write(handwriting(entry), pen, CELL_PX, rng)


def added_up_page(
    layout: str,
    filling: Filling,
    entries: Entries,
    rng: np.random.Generator,
    aspect: float = 1.0,
    design: Design | None = None,
) -> Page:
    """Draw a sheet in one of the `BAR_LAYOUTS`, and write the entries into its bars."""
    is_extra = layout in EXTRA_LAYOUTS
    if is_extra and design:  # its boxes for a name and a total would lie on the bars
        design = replace(design, surround=())
    page = draw_page("bare" if is_extra else layout, filling, rng, CELL_PX, aspect, design=design)
    if is_extra:
        _draw_boxes(page, layout)
    mask = np.zeros(page.image.shape[:2], np.uint8)
    size = rng.uniform(0.8, 1)
    for line, box in boxes_of(layout).items():
        if line in entries:
            height = size * min(filling.pen.height, 0.75 * min(box.width, box.height))
            width = min(filling.pen.width, 0.15 * height)
            pen = replace(filling.pen, height=height, width=width, scatter=0.04)
            roam = (box.width - 1) * rng.normal(0, 0.12) * _cell_sides(page) * (1, 0)
            stamp(
                mask, _ink(entries[line], filling.handwriting, pen, rng), _centre(page, box) + roam
            )
    tint(page.image, mask, filling.pen.colour, filling.pen.opacity)
    return page


def _played_digits(rng: np.random.Generator) -> list[int]:
    """Throw the dice, and arrange the digits with some care, so that lines score as in a game."""
    digits = throw_digits(rng)
    for first, second in rng.integers(36, size=(rng.integers(150), 2)):
        swapped = digits.copy()
        swapped[first] = digits[second]
        swapped[second] = digits[first]
        if sum(points_of(swapped).values()) > sum(points_of(digits).values()):
            digits = swapped
    return digits


def _slip(points: int, rng: np.random.Generator) -> int:
    """Miscount a line: give other points than the true ones, but close to them."""
    index = USUAL_POINTS.index(points)
    near = USUAL_POINTS[max(index - 3, 0) : index + 3]
    return int(rng.choice([other for other in near if other != points]))


def added_up_photo(
    handwriting: GlyphSource, layout: str, slips: int, rng: np.random.Generator
) -> tuple[bytes, dict[str, Any]]:
    """Make a JPEG of a sheet on which `slips` lines are miscounted, and give its truth."""
    digits = _played_digits(rng)
    lines = list(boxes_of(layout))
    points = points_of(digits)
    wrong = {line: _slip(points[line], rng) for line in rng.permutation(lines)[:slips].tolist()}
    zero = DASH if rng.random() < 0.5 else 0
    left_out_share = 0.3 if rng.random() < 0.15 else 0
    entries = {
        line: wrong.get(line, points[line]) or zero
        for line in lines
        if line in wrong or rng.random() >= left_out_share
    }
    design = Design.random(rng) if layout != "hand-drawn" and rng.random() < 0.4 else None
    filling = Filling(digits, handwriting, Pen.random(rng))
    page = added_up_page(layout, filling, entries, rng, rng.choice([1, 1, 1, 1.4]), design)
    shot = photograph(
        [page],
        rng,
        table=str(rng.choice(camera.TABLES)),
        turns=[rng.normal(0, 7) + rng.choice([0, 0, 0, 90, 180])],
        tilt=rng.uniform(0, 24),
        fill=rng.uniform(0.85, 1.05),
        glare=rng.uniform(0.3, 0.7) * (rng.random() < 0.4),
        blur=rng.uniform(0.5, 1.3),
    )
    sheet = truth(digits, shot.corners[0], layout)
    return shot.jpeg(), sheet | {"miscounted": wrong, "entries": entries}


def added_up_set(
    count: int, writers: Sequence[DigitSet], seed: int
) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """Make photos in every layout by turns. About every other sheet has one or two lines wrong."""
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        handwriting = (
            writers[int(rng.integers(len(writers)))].handwriting(rng)
            if writers
            else invented_handwriting(rng)
        )
        layout = BAR_LAYOUTS[index % len(BAR_LAYOUTS)]
        yield added_up_photo(handwriting, layout, int(rng.choice([0, 0, 1, 2])), rng)


def main(out: Path, count: int = 40, digits: Path | None = None, seed: int = 0) -> None:
    """Write a set of photos. With --digits, it is filled in by writers that training holds out."""
    photos = added_up_set(count, held_out_by_turns(digits, count), seed)
    save_set(out, ((jpeg, [sheet]) for jpeg, sheet in photos))


if __name__ == "__main__":
    typer.run(main)
