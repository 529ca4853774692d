"""Whole simulated photos with their truth.

python -m tools.synth.photos OUT --count 40 [--kind hard] [--digits DATA/digits/train]
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.arrays import Points
from kq_vision.photos.patches import cell_size, corners_of
from tools.datasets.digits import DigitSet, held_out
from tools.synth import camera, edges, handling, wear
from tools.synth.camera import Shot
from tools.synth.designs import Design
from tools.synth.filling import Caption, Filling
from tools.synth.forms import FORM_KINDS, PAD_KINDS, draw_form
from tools.synth.glyphs import GlyphSource, Pen, invented_handwriting
from tools.synth.layouts import LAYOUTS
from tools.synth.page import Page, draw_page
from tools.synth.players import HABITS, with_habit
from tools.synth.worn_sheets import WEAR_KINDS, worn_filling, worn_page, worn_photo

PHOTO_PX = (1600, 1200)
KINDS = ("everyday", "hard", "designs", "habits", "mirrored", "dark", "forms")
KINDS += (*handling.AFTER_THE_SHOT, "stacked", "collage", "printed-bars", "added-up")
KINDS += ("joker-signs", "back-to-front", "pads")
GRID_KINDS = {"inner-lines": "inner", "row-lines": "rows"}  # with the gridlines that each has
EDGE_KINDS = ("covered-edge", "cut-edge", "streaks")
KINDS += (*GRID_KINDS, *EDGE_KINDS, *WEAR_KINDS)


def throw_digits(rng: np.random.Generator) -> list[int]:
    return [int(digit) for digit in rng.choice(10, 36, p=DIGIT_CHANCES)]


def photograph(
    pages: Sequence[Page],
    rng: np.random.Generator,
    *,
    size: tuple[int, int] = PHOTO_PX,
    table: str = "wood",
    turns: Sequence[float] = (4,),
    tilt: float = 12,
    fill: float = 0.95,
    glare: float = 0,
    blur: float = 0.8,
) -> Shot:
    """Pages side by side in reading order. `fill` is how much of its place each takes."""
    scene = camera.draw_table(table, size, rng)
    across = int(np.ceil(np.sqrt(len(pages) * size[0] / size[1]) - 0.2))
    place = np.array(size) / (across, np.ceil(len(pages) / across))
    corners, glares = [], []
    for index, page in enumerate(pages):
        x, y = place * (np.array(divmod(index, across)[::-1]) + 0.5)
        scale = fill * place.min() / max(page.image.shape)
        curl = 0.06 * cell_size(page.crossings) * rng.random()
        pose = camera.Pose(
            (x, y), scale, turns[index % len(turns)], tilt, curl, rng.uniform(1.1, 1.8)
        )
        seen = camera.lay_page(scene, page.image, page.crossings.reshape(-1, 2), pose, rng)
        corners.append(corners_of(seen.reshape(7, 7, 2)))
        if glare:
            radius = cell_size(seen.reshape(7, 7, 2)) * rng.uniform(0.6, 1.4)
            spot = seen[rng.integers(49)]
            glares.append(camera.Glare(spot, (radius, radius * 0.7), rng.uniform(0, 3), glare))
    return Shot(camera.expose(scene, glares, blur, rng.uniform(1, 4), rng), corners)


def _random_sheet(
    hand: GlyphSource, kind: str, rng: np.random.Generator
) -> tuple[Page, Filling, str]:
    layout, pen = str(rng.choice(list(LAYOUTS))), Pen.random(rng)
    ghosts = rng.uniform(0, 0.12) * pen.opacity**2 * (rng.random() < 0.3)
    filling = Filling(throw_digits(rng), hand, pen, bars_filled=rng.random() < 0.3, ghosts=ghosts)
    name = layout + ", bars filled" * filling.bars_filled
    if kind == "habits":
        filling = with_habit(filling, name := str(rng.choice(HABITS)), rng)
    elif kind in ("joker-signs", "back-to-front"):
        filling = with_habit(filling, kind.replace("-", " "), rng)
    elif kind in ("printed-bars", "added-up"):
        layout = name = str(rng.choice(["plain", "bars", "left-bars", "total-box"]))
        caption = Caption.random(rng) if kind == "printed-bars" else None
        added_up = kind == "added-up" or rng.random() < 0.3
        filling = replace(filling, bars_filled=added_up, true_points=True, caption=caption)
    elif kind == "stacked":  # nothing but the field's own margin lies towards the sheet below
        layout = name = str(rng.choice(["bare", "plain", "bars", "apart", "hand-drawn"]))
        filling = replace(filling, true_points=True)
    elif kind in GRID_KINDS:
        layout = name = str(rng.choice(["bare", "bare", "bars", "left-bars", "total-box"]))
        filling = replace(filling, true_points=True)
    elif kind in EDGE_KINDS:
        layout = name = str(rng.choice(["plain", "bars", "hand-drawn", "total-box", "apart"]))
        filling = replace(filling, bars_filled=True, true_points=True)
    filling = worn_filling(filling, kind, rng)
    faint = rng.uniform(0.25, 0.6) if rng.random() < (0.5 if kind == "hard" else 0.2) else 1.0
    design = Design.random(rng) if kind == "designs" else None
    aspect = rng.choice([1, 1, 1, 0.85, 1.3, 2 if design else 1])
    gridlines = GRID_KINDS.get(kind, "all")
    page = draw_page(layout, filling, rng, 100, aspect, 1 if design else faint, design, gridlines)
    page = worn_page(page, kind, filling.pen, rng)
    return page.dark() if kind == "dark" else page, filling, name


def random_photo(
    hand: GlyphSource, kind: str, rng: np.random.Generator
) -> tuple[Shot, list[dict[str, Any]]]:
    """A photo of one of the `KINDS`, and the truth of its sheets."""
    if kind == "collage":
        parts = (random_photo(hand, each, rng) for each in ("everyday",) * 3 + ("hard",))
        shots, truths = zip(*parts, strict=True)
        shot = handling.collage(shots, rng)
        places = ({"corners": corners.round(1).tolist()} for corners in shot.corners)
        return shot, [sheet | place for (sheet,), place in zip(truths, places, strict=True)]
    hard, other_forms = kind == "hard", {"forms": FORM_KINDS, "pads": PAD_KINDS}.get(kind)
    page, filling, name = _random_sheet(hand, kind, rng)
    if other_forms:
        page = draw_form(str(rng.choice(other_forms)), hand, filling.pen, rng)
    elif kind == "stacked":
        page = handling.on_a_pile(page, _random_sheet(hand, kind, rng)[0], rng)
    illegible = {*filling.signs, *filling.spoiled}
    if kind in ("covered-edge", "cut-edge"):
        strip = int(rng.integers(2))
        illegible.update(edges.cells_of(strip))
    if kind == "covered-edge":
        page = edges.covered(page, strip, rng)
    elif kind == "streaks":
        page = edges.streaked(page, rng)
    shot = photograph(
        [page],
        rng,
        table=str(rng.choice(camera.TABLES)),
        turns=[rng.uniform(0, 360) if hard else rng.normal(0, 7) + rng.choice([0, 0, 0, 90, 180])],
        tilt=rng.uniform(0, 45 if hard else 24),
        fill=rng.uniform(0.45, 0.9) if hard else rng.uniform(0.85, 1.1),
        glare=rng.uniform(0.3, 1.2 if hard else 0.7) * (rng.random() < 0.4),
        blur=rng.uniform(0.5, 2 if hard else 1.3),
    )
    shot = shot.mirrored() if kind == "mirrored" else shot
    if kind in handling.AFTER_THE_SHOT:
        shot = handling.AFTER_THE_SHOT[kind](shot, rng)
    cell_px = np.sqrt(cv2.contourArea(shot.corners[0].astype("f"))) / 6
    shot = replace(shot, pixels=worn_photo(shot.pixels, kind, filling.pen, cell_px, rng))
    if kind == "cut-edge":
        shot = edges.cut_off(shot, strip, rng)
    elif kind == "sleeve-glints":
        places = rng.dirichlet(np.full(4, 0.7), 36) @ shot.corners[0]
        glints = wear.sleeve_glints(shot.pixels.shape[:2], places, cell_px, rng)
        shot = replace(shot, pixels=wear.washed_out(shot.pixels, glints))
    digits = ["?" if cell in illegible else digit for cell, digit in enumerate(filling.digits)]
    return shot, [] if other_forms else [truth(digits, shot.corners[0], name)]


def truth(digits: Sequence[int | str | None], corners: Points, layout: str) -> dict[str, Any]:
    rows = [list(digits[start : start + 6]) for start in range(0, 36, 6)]
    return {"digits": rows, "corners": corners.round(1).tolist(), "layout": layout}


def photo_set(
    kind: str, count: int, writers: Sequence[DigitSet], seed: int
) -> Iterator[tuple[bytes, list[dict[str, Any]]]]:
    """JPEGs and their truth, in the writers' hands by turns, or else in generated ones."""
    for index in range(count):
        rng = np.random.default_rng([seed, KINDS.index(kind), index])
        hand = (
            writers[index % len(writers)].handwriting(rng) if writers else invented_handwriting(rng)
        )
        shot, sheets = random_photo(hand, kind, rng)
        yield shot.jpeg(), sheets


def main(
    out: Path, count: int = 40, kind: str = "everyday", digits: Path | None = None, seed: int = 0
) -> None:
    """Write a photo set. With --digits, the hands are writers that training holds out."""
    if kind not in KINDS:
        raise typer.BadParameter(f"--kind is one of {KINDS}")
    sources, truths = held_out(digits).values(), {}
    by_turns = [each[n % len(each)] for n in range(count) for each in sources]
    out.mkdir(parents=True, exist_ok=True)
    for index, (jpeg, sheets) in enumerate(photo_set(kind, count, by_turns, seed)):
        (out / f"{index:03}.jpg").write_bytes(jpeg)
        truths[f"{index:03}.jpg"] = sheets
    (out / "truth.json").write_text(json.dumps(truths))


if __name__ == "__main__":
    typer.run(main)
