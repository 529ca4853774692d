"""Draw the simulated photos in `samples`, in the handwriting of held-out CC0 writers.

python -m tools.synth.samples DATA/digits/train
"""

import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import typer
from PIL import ExifTags, Image

from kq_rules import score_sheet
from tools.datasets.digits import DigitSet, held_out
from tools.synth.bars import DASH, added_up_page, points_of
from tools.synth.camera import Shot
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen
from tools.synth.page import draw_page
from tools.synth.photos import photograph, throw_digits, truth

FOLDER = Path("samples")
# The rows of sheet.jpg. The digits are placed with some care, as on a real sheet.
SINGLE_SHEET = "777322 456789 858858 664966 730107 598413"
# Path, layout, ink, table, turn in degrees, and what spoils a cell.
PHOTOS = [
    ("sheet.jpg", "diagonal-box", (25, 45, 160), "wood", -6, {}),
    ("scribbled.jpg", "apart", (20, 110, 60), "white", 5, {8: "scribbled"}),
    ("evening/anna.jpg", "bars", (180, 30, 35), "cloth", 8, {}),
    ("evening/jonas.jpg", "hand-drawn", (25, 25, 30), "wood", 86, {}),
    ("evening/oma.jpg", "bars", (25, 45, 160), "wood", -4, {15: "die"}),
]
# Two games, and a blurred photo that was taken again: file, minute, writer, ink, blur in pixels.
TWO_GAMES = [
    ("Anna 1", 0, 0, (180, 30, 35), 0.7),
    ("Oma 1", 1, 2, (25, 45, 160), 0.7),
    ("Anna 2", 25, 0, (25, 25, 30), 0.7),
    ("IMG_2043", 26, 2, (20, 110, 60), 2.4),
    ("Oma 2", 27, 2, (20, 110, 60), 0.7),
]
ADDED_UP = "964588 767727 555995 345678 884608 173617"  # the rows of added-up.jpg
SLIP = {"5": 1}  # the player took the three eights in row 5 for a pair, and wrote 1 point
EVENING = datetime(2026, 11, 7, 19, 30)


def _truth(digits: list[int], shot: Shot, layout: str) -> list[dict[str, object]]:
    sheet = truth(digits, shot.corners[0], layout)
    return [{**sheet, "total": score_sheet(sheet["digits"]).total}]


def _two_games(writers: list[DigitSet], rng: np.random.Generator) -> dict[str, object]:
    """Write the photos of `TWO_GAMES`, each with its time, and give their truth."""
    throws = [throw_digits(rng), throw_digits(rng)]
    pages = {}
    truths = {}
    (FOLDER / "two-games").mkdir(exist_ok=True)
    for name, minute, writer, colour, blur in TWO_GAMES:
        game = minute // 20
        if (game, writer) not in pages:
            written = rng.permutation(throws[game]).tolist()
            filling = Filling(written, writers[writer].handwriting(rng), Pen(colour=colour))
            pages[game, writer] = written, draw_page("bars", filling, rng, 100)
        written, page = pages[game, writer]
        shot = photograph([page], rng, size=(1000, 750), turns=[rng.normal(0, 6)], blur=blur)
        exif = Image.Exif()
        taken = EVENING + timedelta(minutes=minute)
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = (
            f"{taken:%Y:%m:%d %H:%M:%S}"
        )
        Image.fromarray(shot.pixels).save(FOLDER / f"two-games/{name}.jpg", quality=70, exif=exif)
        truths[f"two-games/{name}.jpg"] = _truth(written, shot, "bars")
    return truths


def _added_up(writer: DigitSet, rng: np.random.Generator) -> dict[str, object]:
    """Write the photo of a sheet whose bars are filled in, one of them wrongly. Give its truth."""
    written = [int(digit) for digit in ADDED_UP if digit != " "]
    layout = "diagonal-box"
    entries = {line: points or DASH for line, points in (points_of(written) | SLIP).items()}
    filling = Filling(written, writer.handwriting(rng), Pen(colour=(25, 45, 160)))
    shot = photograph([added_up_page(layout, filling, entries, rng)], rng, size=(1200, 900))
    (FOLDER / "added-up.jpg").write_bytes(shot.jpeg(78))
    (sheet,) = _truth(written, shot, layout)
    return {"added-up.jpg": [sheet | {"miscounted": SLIP}]}


def main(digits: Path, seed: int = 10) -> None:
    """Write all the sample photos anew, with truth.json and the typed sheet."""
    rng = np.random.default_rng(seed)
    writers = held_out(digits)["swiss"]
    throws = throw_digits(rng)  # the sheets in the folder "evening" share them
    truths = {}
    for index, (name, layout, colour, table, turn, spoiled) in enumerate(PHOTOS):
        written = rng.permutation(throws if "/" in name else throw_digits(rng)).tolist()
        if name == "sheet.jpg":
            written = [int(digit) for digit in SINGLE_SHEET if digit != " "]
        handwriting = writers[(index + 2) % len(writers)].handwriting(rng)
        page = draw_page(
            layout, Filling(written, handwriting, Pen(colour=colour), spoiled=spoiled), rng, 100
        )
        shot = photograph([page], rng, size=(1200, 900), table=table, turns=[turn], glare=0.4)
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_bytes(shot.jpeg(78))
        truths[name] = _truth(written, shot, layout)
    truths |= _two_games(writers, rng)
    truths |= _added_up(writers[2], np.random.default_rng(seed))
    lines = (f"  {json.dumps(name)}: {json.dumps(sheets)}" for name, sheets in truths.items())
    (FOLDER / "truth.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (FOLDER / "typed.txt").write_text("".join(" ".join(row) + "\n" for row in SINGLE_SHEET.split()))


if __name__ == "__main__":
    typer.run(main)
