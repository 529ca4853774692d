"""Whole simulated photos with their truth.

python -m tools.synth.photos OUT --count 40 [--hard] [--digits DATA/digits/train]
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import typer

from kq_rules.dice import DIGIT_CHANCES
from kq_vision.imaging.patches import Array, cell_size, corners_of
from tools.synth import camera
from tools.synth.glyphs import Hand, Pen, stroke_hand
from tools.synth.layouts import LAYOUTS
from tools.synth.page import Filling, Page, draw_page

SIZE = (1600, 1200)


@dataclass(frozen=True)
class Shot:
    pixels: Array  # uint8 [h, w, 3] RGB
    corners: list[Array]  # of each page's field, [4, 2]

    def jpeg(self, quality: int = 85) -> bytes:
        return camera.as_jpeg(self.pixels, quality)


def throw_digits(rng: np.random.Generator) -> list[int]:
    return [int(digit) for digit in rng.choice(10, 36, p=DIGIT_CHANCES)]


def photograph(
    pages: Sequence[Page],
    rng: np.random.Generator,
    *,
    size: tuple[int, int] = SIZE,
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


def random_photo(hand: Hand, hard: bool, rng: np.random.Generator) -> tuple[Shot, dict[str, Any]]:
    layout, pen, digits = str(rng.choice(list(LAYOUTS))), Pen.random(rng), throw_digits(rng)
    ghosts = rng.uniform(0, 0.12) * pen.opacity**2 * (rng.random() < 0.3)
    filling = Filling(digits, hand, pen, bars_filled=rng.random() < 0.3, ghosts=ghosts)
    faint = rng.uniform(0.25, 0.6) if rng.random() < (0.5 if hard else 0.2) else 1.0
    page = draw_page(layout, filling, rng, 100, rng.choice([1, 1, 1, 0.85, 1.3]), faint)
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
    return shot, truth(digits, shot.corners[0], layout + ", bars filled" * filling.bars_filled)


def truth(digits: Sequence[int | None], corners: Array, layout: str) -> dict[str, Any]:
    rows = [list(digits[start : start + 6]) for start in range(0, 36, 6)]
    return {"digits": rows, "corners": corners.round(1).tolist(), "layout": layout}


def _hands(digits: Path | None, rng: np.random.Generator) -> Callable[[], Hand]:
    if digits is None:
        return lambda: stroke_hand(rng)
    from tools.training.sources import held_out  # late: it needs the training extras

    writers = [writer for source in held_out(digits).values() for writer in source]
    return lambda: writers[rng.integers(len(writers))].hand(rng)


def main(
    out: Path, count: int = 40, hard: bool = False, digits: Path | None = None, seed: int = 0
) -> None:
    """Write a photo set. With --digits, the hands are writers that training holds out."""
    rng = np.random.default_rng(seed)
    next_hand, truths = _hands(digits, rng), {}
    out.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        shot, sheet = random_photo(next_hand(), hard, rng)
        (out / f"{index:03}.jpg").write_bytes(shot.jpeg())
        truths[f"{index:03}.jpg"] = [sheet]
    (out / "truth.json").write_text(json.dumps(truths))


if __name__ == "__main__":
    typer.run(main)
