"""Fill folders with simulated photos for the benchmark, like a phone's camera roll."""

from pathlib import Path

import numpy as np

from tools.synth import camera
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.page import draw_page
from tools.synth.photos import photograph, throw_digits

CAMERA_PX = (4000, 3000)  # a photo as the phone takes it
CHAT_PX = (1600, 1200)  # a photo that was sent through a messenger


def games(folder: Path, count: int, size: tuple[int, int], players: int = 4) -> list[Path]:
    """Write `count` undated photos of the same players' games to a new folder."""
    folder.mkdir()
    rng = np.random.default_rng(count)
    handwritings = [invented_handwriting(rng) for _ in range(players)]
    for number in range(count):
        if number % players == 0:
            throws = throw_digits(rng)
        filling = Filling(
            rng.permutation(throws).tolist(), handwritings[number % players], Pen.random(rng)
        )
        page = draw_page("bars", filling, rng, size[0] // 16)
        shot = photograph([page], rng, size=size, table=camera.TABLES[number % len(camera.TABLES)])
        (folder / f"IMG_{number:04}.jpg").write_bytes(shot.jpeg(90))
    return sorted(folder.iterdir())


def without_sheets(folder: Path, count: int, size: tuple[int, int]) -> list[Path]:
    """Write `count` photos of bare tables, with dice and pens on them, to a new folder."""
    folder.mkdir()
    rng = np.random.default_rng(count)
    for number in range(count):
        scene = camera.draw_table(camera.TABLES[number % len(camera.TABLES)], size, rng)
        jpeg = camera.as_jpeg(camera.expose(scene, [], 0.8, 2, rng), 90)
        (folder / f"IMG_{number:04}.jpg").write_bytes(jpeg)
    return sorted(folder.iterdir())
