"""Sheets that their players have added up: bars of many designs, with the points written in.

python -m tools.synth.bars OUT --count 40 [--digits DATA/digits/train]
"""

import json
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
from tools.datasets.digits import DigitSet, held_out
from tools.synth import camera, habits
from tools.synth.designs import Design
from tools.synth.filling import Filling
from tools.synth.glyphs import GlyphSource, Pen, invented_handwriting, write
from tools.synth.ink import draw_strokes, stamp, tint
from tools.synth.layouts import LAYOUTS, Box
from tools.synth.page import Page, draw_page
from tools.synth.photos import photograph, throw_digits, truth

CELL_PX = 100
DASH = "-"
USUAL_POINTS = (0, 1, 2, 3, 5, 6, 7, 10, 20)
Entries = Mapping[str, int | str]  # by line: a number or DASH; other lines' bars stay empty


def _strips(x: float, y: float, depth: float) -> list[Box]:
    """Bars for the rows at `x`, and for the columns at `y`."""
    beside = [Box(x, row, "bar", width=depth) for row in range(6)]
    return beside + [Box(column, y, "bar", height=depth) for column in range(6)]


# These are drawn here, around a bare field.
OWN_LAYOUTS = {
    "narrow": _strips(6, 6, 0.65),
    "round": _strips(6.1, 6.1, 1),
    "left-and-above": _strips(-1, -1, 1),
}
BAR_LAYOUTS = [name for name in LAYOUTS | OWN_LAYOUTS if name not in ("bare", "headings")]


def boxes_of(layout: str) -> dict[str, Box]:
    """The bar of each line that has one in this layout."""
    bars = [box for box in (LAYOUTS | OWN_LAYOUTS)[layout] if box.role == "bar"]
    lines = list(LINES) if layout == "diagonal-box" else list(LINES)[:12]
    return dict(zip(lines, bars, strict=False))


def points_of(digits: Sequence[int]) -> dict[str, int]:
    """The true points of each line."""
    return {name: score_line(digits[c] for c in cells).points for name, cells in LINES.items()}


def _unit(page: Page) -> Points:
    """A cell's width and height in pixels."""
    return np.asarray((page.crossings[-1, -1] - page.crossings[0, 0]) / 6)


def _centre(page: Page, box: Box) -> Points:
    from_middle = np.array([box.x + box.width / 2, box.y + box.height / 2]) - 3
    return np.asarray(page.crossings.mean(axis=(0, 1)) + from_middle * _unit(page))


def _draw_boxes(page: Page, layout: str) -> None:
    mask = np.zeros(page.image.shape[:2], np.uint8)
    for box in OWN_LAYOUTS[layout]:
        centre, size = _centre(page, box), _unit(page) * (box.width, box.height)
        if layout == "round":
            cv2.ellipse(mask, (centre.tolist(), (0.92 * size).tolist(), 0), 255, 2, cv2.LINE_AA)
        else:
            start, end = (np.rint(centre + way * size / 2).astype(int) for way in (-1, 1))
            cv2.rectangle(mask, start.tolist(), end.tolist(), 255, 2)
    tint(page.image, mask, (40, 40, 40))


def _ink(entry: int | str, hand: GlyphSource, pen: Pen, rng: np.random.Generator) -> Grey:
    if isinstance(entry, str):
        ink = np.zeros((2 * CELL_PX, 2 * CELL_PX), np.uint8)
        half = pen.height * CELL_PX * rng.uniform(0.25, 0.45) * np.array([1, rng.normal(0, 0.1)])
        draw_strokes(ink, [CELL_PX + np.array([-half, half])], pen.width * CELL_PX)
        return ink
    if entry >= 10:
        return habits.number(entry, hand, pen, CELL_PX, rng)
    return write(hand(entry), pen, CELL_PX, rng)


def added_up_page(
    layout: str,
    filling: Filling,
    entries: Entries,
    rng: np.random.Generator,
    aspect: float = 1.0,
    design: Design | None = None,
) -> Page:
    """Draw a sheet in one of the `BAR_LAYOUTS`, and write the entries into its bars."""
    own = layout in OWN_LAYOUTS
    if own and design:  # its boxes for a name and a total would lie on the bars
        design = replace(design, surround=())
    page = draw_page("bare" if own else layout, filling, rng, CELL_PX, aspect, design=design)
    if own:
        _draw_boxes(page, layout)
    mask = np.zeros(page.image.shape[:2], np.uint8)
    size = rng.uniform(0.8, 1)
    for line, box in boxes_of(layout).items():
        if line in entries:
            height = size * min(filling.pen.height, 0.75 * min(box.width, box.height))
            width = min(filling.pen.width, 0.15 * height)
            pen = replace(filling.pen, height=height, width=width, scatter=0.04)
            roam = (box.width - 1) * rng.normal(0, 0.12) * _unit(page) * (1, 0)
            stamp(
                mask, _ink(entries[line], filling.handwriting, pen, rng), _centre(page, box) + roam
            )
    tint(page.image, mask, filling.pen.colour, filling.pen.opacity)
    return page


def _played_digits(rng: np.random.Generator) -> list[int]:
    """Throws placed with some care, so that lines score as they do on a real sheet."""
    digits = throw_digits(rng)
    for first, second in rng.integers(36, size=(rng.integers(150), 2)):
        swapped = digits.copy()
        swapped[first], swapped[second] = digits[second], digits[first]
        if sum(points_of(swapped).values()) > sum(points_of(digits).values()):
            digits = swapped
    return digits


def _slip(points: int, rng: np.random.Generator) -> int:
    """Other points than the true ones, and close to them."""
    place = USUAL_POINTS.index(points)
    near = USUAL_POINTS[max(place - 3, 0) : place + 3]
    return int(rng.choice([other for other in near if other != points]))


def added_up_photo(
    hand: GlyphSource, layout: str, slips: int, rng: np.random.Generator
) -> tuple[bytes, dict[str, Any]]:
    """A JPEG of a sheet with so many miscounted lines, and its truth."""
    digits, lines = _played_digits(rng), list(boxes_of(layout))
    points = points_of(digits)
    wrong = {line: _slip(points[line], rng) for line in rng.permutation(lines)[:slips].tolist()}
    zero = DASH if rng.random() < 0.5 else 0
    left_out = 0.3 if rng.random() < 0.15 else 0
    entries = {
        line: wrong.get(line, points[line]) or zero
        for line in lines
        if line in wrong or rng.random() >= left_out
    }
    design = Design.random(rng) if layout != "hand-drawn" and rng.random() < 0.4 else None
    filling = Filling(digits, hand, Pen.random(rng))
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
    """Photos in every layout by turns. About every other sheet has one or two lines wrong."""
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        hand = (
            writers[int(rng.integers(len(writers)))].handwriting(rng)
            if writers
            else invented_handwriting(rng)
        )
        layout = BAR_LAYOUTS[index % len(BAR_LAYOUTS)]
        yield added_up_photo(hand, layout, int(rng.choice([0, 0, 1, 2])), rng)


def main(out: Path, count: int = 40, digits: Path | None = None, seed: int = 0) -> None:
    """Write a photo set. With --digits, the hands are writers that training holds out."""
    sources = held_out(digits).values()
    writers = [each[n % len(each)] for n in range(count) for each in sources]
    out.mkdir(parents=True, exist_ok=True)
    truths = {}
    for index, (jpeg, sheet) in enumerate(added_up_set(count, writers, seed)):
        (out / f"{index:03}.jpg").write_bytes(jpeg)
        truths[f"{index:03}.jpg"] = [sheet]
    (out / "truth.json").write_text(json.dumps(truths))


if __name__ == "__main__":
    typer.run(main)
