"""Folders of simulated photos for the benchmark: large ones, a chat's export, bare tables."""

from pathlib import Path

import numpy as np

from tools.synth import camera
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.page import draw_page
from tools.synth.photos import photograph, throw_digits

CAMERA_PX, CHAT_PX = (4000, 3000), (1600, 1200)


def games(folder: Path, count: int, size: tuple[int, int], players: int = 4) -> list[Path]:
    """`count` different sheets without times, of games that the same players play."""
    folder.mkdir()
    rng = np.random.default_rng(count)
    hands = [invented_handwriting(rng) for _ in range(players)]
    for number in range(count):
        if number % players == 0:
            throws = throw_digits(rng)
        filling = Filling(
            rng.permutation(throws).tolist(), hands[number % players], Pen.random(rng)
        )
        page = draw_page("bars", filling, rng, size[0] // 16)
        shot = photograph([page], rng, size=size, table=camera.TABLES[number % len(camera.TABLES)])
        (folder / f"IMG_{number:04}.jpg").write_bytes(shot.jpeg(90))
    return sorted(folder.iterdir())


def without_sheets(folder: Path, count: int, size: tuple[int, int]) -> list[Path]:
    """Wood, cloth and a white table, with dice and pens on them."""
    folder.mkdir()
    rng = np.random.default_rng(count)
    for number in range(count):
        scene = camera.draw_table(camera.TABLES[number % len(camera.TABLES)], size, rng)
        jpeg = camera.as_jpeg(camera.expose(scene, [], 0.8, 2, rng), 90)
        (folder / f"IMG_{number:04}.jpg").write_bytes(jpeg)
    return sorted(folder.iterdir())
