"""Make whole simulated photos of many kinds, together with their truth.

python -m tools.synth.photos OUT --count 40 [--kind hard] [--digits DATA/digits/train]
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.arrays import Points
from kq_vision.photos.patches import cell_size, corners_of
from tools.datasets.digits import DigitSet, held_out_by_turns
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
CELL_PX = 100  # on the flat page
GRID_KINDS = {"inner-lines": "inner", "row-lines": "rows"}  # with the gridlines that each has
EDGE_KINDS = ("covered-edge", "cut-edge", "streaks")
NO_SHEET_KINDS = {"forms": FORM_KINDS, "pads": PAD_KINDS}  # with what each shows instead
# A kind's index is part of its seed, so add new kinds at the end.
KINDS = (
    *("everyday", "hard", "designs", "habits", "mirrored", "dark", "forms"),
    *handling.AFTER_THE_SHOT,
    *("stacked", "collage", "printed-bars", "added-up", "joker-signs", "back-to-front", "pads"),
    *GRID_KINDS,
    *EDGE_KINDS,
    *WEAR_KINDS,
)

Truth = dict[str, Any]  # of one sheet, as `truth` makes it


def throw_digits(rng: np.random.Generator) -> list[int]:
    """Throw the dice for a whole sheet, and give the 36 digits."""
    return [int(digit) for digit in rng.choice(10, 36, p=DIGIT_CHANCES)]


def truth(digits: Sequence[int | str | None], corners: Points, layout: str) -> Truth:
    """Describe one sheet for a truth.json. A digit is "?" where nobody could read it."""
    rows = [list(digits[start : start + 6]) for start in range(0, 36, 6)]
    return {"digits": rows, "corners": corners.round(1).tolist(), "layout": layout}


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
    """Lay pages side by side on a table, in reading order, and photograph them.

    `turns` gives the degrees by which each page is turned, and starts again if it is too short.
    `tilt` is in degrees too. `fill` is how much of its share of the photo each page takes up.
    `glare` is the strength of a reflection on each page, and `blur` is in pixels.
    """
    scene = camera.draw_table(table, size, rng)
    columns = int(np.ceil(np.sqrt(len(pages) * size[0] / size[1]) - 0.2))
    room = np.array(size) / (columns, np.ceil(len(pages) / columns))
    corners = []
    glares = []
    for index, page in enumerate(pages):
        row, column = divmod(index, columns)
        x, y = room * (column + 0.5, row + 0.5)
        pose = camera.Pose(
            centre=(x, y),
            scale=fill * room.min() / max(page.image.shape),
            turn=turns[index % len(turns)],
            tilt=tilt,
            curl=0.06 * cell_size(page.crossings) * rng.random(),
            distance=rng.uniform(1.1, 1.8),
        )
        points = camera.lay_page(scene, page.image, page.crossings.reshape(-1, 2), pose, rng)
        crossings = points.reshape(7, 7, 2)
        corners.append(corners_of(crossings))
        if glare:
            radius = cell_size(crossings) * rng.uniform(0.6, 1.4)
            spot = points[rng.integers(len(points))]
            glares.append(camera.Glare(spot, (radius, radius * 0.7), rng.uniform(0, 3), glare))
    return Shot(camera.expose(scene, glares, blur, rng.uniform(1, 4), rng), corners)


def photograph_casually(page: Page, rng: np.random.Generator, hard: bool = False) -> Shot:
    """Photograph a page as people do. A `hard` photo is steeper, smaller and more blurred."""
    return photograph(
        [page],
        rng,
        table=str(rng.choice(camera.TABLES)),
        turns=[rng.uniform(0, 360) if hard else rng.normal(0, 7) + rng.choice([0, 0, 0, 90, 180])],
        tilt=rng.uniform(0, 45 if hard else 24),
        fill=rng.uniform(0.45, 0.9) if hard else rng.uniform(0.85, 1.1),
        glare=rng.uniform(0.3, 1.2 if hard else 0.7) * (rng.random() < 0.4),
        blur=rng.uniform(0.5, 2 if hard else 1.3),
    )


def _random_sheet(
    handwriting: GlyphSource, kind: str, rng: np.random.Generator
) -> tuple[Page, Filling, str]:
    """Draw a sheet that suits a kind of photo. Give its page, its filling and a description."""
    layout = str(rng.choice(list(LAYOUTS)))
    pen = Pen.random(rng)
    ghosts = rng.uniform(0, 0.12) * pen.opacity**2 * (rng.random() < 0.3)
    digits = throw_digits(rng)
    filling = Filling(digits, handwriting, pen, bars_filled=rng.random() < 0.3, ghosts=ghosts)
    description = ""
    if kind == "habits":
        description = str(rng.choice(HABITS))
        filling = with_habit(filling, description, rng)
    elif kind in ("printed-bars", "added-up"):
        layout = str(rng.choice(["plain", "bars", "left-bars", "total-box"]))
        caption = Caption.random(rng) if kind == "printed-bars" else None
        added_up = kind == "added-up" or rng.random() < 0.3
        filling = replace(filling, bars_filled=added_up, true_points=True, caption=caption)
    elif kind == "stacked":  # these layouts have nothing above or left of the field
        layout = str(rng.choice(["bare", "plain", "bars", "apart", "hand-drawn"]))
        filling = replace(filling, true_points=True)
    elif kind in GRID_KINDS:
        layout = str(rng.choice(["bare", "bare", "bars", "left-bars", "total-box"]))
        filling = replace(filling, true_points=True)
    elif kind in EDGE_KINDS:
        layout = str(rng.choice(["plain", "bars", "hand-drawn", "total-box", "apart"]))
        filling = replace(filling, bars_filled=True, true_points=True)
    else:
        description = f"{layout}, bars filled" if filling.bars_filled else layout
    if kind in ("joker-signs", "back-to-front"):
        filling = with_habit(filling, kind.replace("-", " "), rng)
    filling = worn_filling(filling, kind, rng)
    return _random_page(layout, filling, kind, rng), filling, description or layout


def _random_page(layout: str, filling: Filling, kind: str, rng: np.random.Generator) -> Page:
    """Draw a filling on a sheet whose gridlines may be faint, and whose cells may be oblong."""
    is_faint = rng.random() < (0.5 if kind == "hard" else 0.2)
    contrast = rng.uniform(0.25, 0.6) if is_faint else 1.0
    design = Design.random(rng) if kind == "designs" else None
    page = draw_page(
        layout,
        filling,
        rng,
        CELL_PX,
        aspect=rng.choice([1, 1, 1, 0.85, 1.3, 2 if design else 1]),
        gridline_contrast=1 if design else contrast,
        design=design,
        gridlines=GRID_KINDS.get(kind, "all"),
    )
    return page.dark() if kind == "dark" else worn_page(page, kind, filling.pen, rng)


def _after_the_shot(shot: Shot, kind: str, pen: Pen, rng: np.random.Generator) -> Shot:
    """Change an ordinary photo, if this kind of photo is made that way."""
    if kind == "mirrored":
        return shot.mirrored()
    if kind in handling.AFTER_THE_SHOT:
        return handling.AFTER_THE_SHOT[kind](shot, rng)
    cell_px = np.sqrt(cv2.contourArea(shot.corners[0].astype("f"))) / 6
    if kind == "sleeve-glints":
        points_in_field = rng.dirichlet(np.full(4, 0.7), 36) @ shot.corners[0]
        glints = wear.sleeve_glints(shot.pixels.shape[:2], points_in_field, cell_px, rng)
        return replace(shot, pixels=wear.washed_out(shot.pixels, glints))
    return replace(shot, pixels=worn_photo(shot.pixels, kind, pen, cell_px, rng))


def _random_collage(handwriting: GlyphSource, rng: np.random.Generator) -> tuple[Shot, list[Truth]]:
    """Join four photos into one, and give the truth of each sheet in it."""
    kinds = ("everyday", "everyday", "everyday", "hard")
    parts = [random_photo(handwriting, kind, rng) for kind in kinds]
    collage = handling.collage([shot for shot, _ in parts], rng)
    truths = []
    for (_, (sheet,)), corners in zip(parts, collage.corners, strict=True):
        truths.append(sheet | {"corners": corners.round(1).tolist()})
    return collage, truths


def random_photo(
    handwriting: GlyphSource, kind: str, rng: np.random.Generator
) -> tuple[Shot, list[Truth]]:
    """Make a photo of one of the `KINDS`, and give the truth of each sheet in it."""
    if kind == "collage":
        return _random_collage(handwriting, rng)
    page, filling, description = _random_sheet(handwriting, kind, rng)
    if kind in NO_SHEET_KINDS:
        form = draw_form(str(rng.choice(NO_SHEET_KINDS[kind])), handwriting, filling.pen, rng)
        return photograph_casually(form, rng), []
    illegible = {*filling.signs, *filling.spoiled}
    if kind in ("covered-edge", "cut-edge"):
        strip = int(rng.integers(2))
        illegible.update(edges.cells_of(strip))
    if kind == "covered-edge":
        page = edges.covered(page, strip, rng)
    elif kind == "streaks":
        page = edges.streaked(page, rng)
    elif kind == "stacked":
        page = handling.on_a_pile(page, _random_sheet(handwriting, kind, rng)[0], rng)
    shot = photograph_casually(page, rng, hard=kind == "hard")
    shot = _after_the_shot(shot, kind, filling.pen, rng)
    if kind == "cut-edge":
        shot = edges.cut_off(shot, strip, rng)
    digits = ["?" if cell in illegible else digit for cell, digit in enumerate(filling.digits)]
    return shot, [truth(digits, shot.corners[0], description)]


def photo_set(
    kind: str, count: int, writers: Sequence[DigitSet], seed: int
) -> Iterator[tuple[bytes, list[Truth]]]:
    """Make JPEGs with their truth. The `writers` take turns; with none, writers are invented."""
    for index in range(count):
        rng = np.random.default_rng([seed, KINDS.index(kind), index])
        if writers:
            handwriting = writers[index % len(writers)].handwriting(rng)
        else:
            handwriting = invented_handwriting(rng)
        shot, sheets = random_photo(handwriting, kind, rng)
        yield shot.jpeg(), sheets


def save_set(folder: Path, photos: Iterable[tuple[bytes, list[Truth]]]) -> None:
    """Write JPEGs to a folder, with the truth.json that `tools.evaluate` reads."""
    folder.mkdir(parents=True, exist_ok=True)
    truths = {}
    for index, (jpeg, sheets) in enumerate(photos):
        name = f"{index:03}.jpg"
        (folder / name).write_bytes(jpeg)
        truths[name] = sheets
    (folder / "truth.json").write_text(json.dumps(truths))


def main(
    out: Path, count: int = 40, kind: str = "everyday", digits: Path | None = None, seed: int = 0
) -> None:
    """Write a set of photos. With --digits, it is filled in by writers that training holds out."""
    if kind not in KINDS:
        raise typer.BadParameter(f"--kind is one of {KINDS}")
    save_set(out, photo_set(kind, count, held_out_by_turns(digits, count), seed))


if __name__ == "__main__":
    typer.run(main)
