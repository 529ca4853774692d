"""Draw the simulated photos in `samples`, in the hands of CC0 writers that training holds out.

python -m tools.synth.samples DATA/digits/train
"""

import json
from pathlib import Path

import numpy as np
import typer

from kq_rules import score_sheet
from tools.datasets.digits import held_out
from tools.synth.glyphs import Pen
from tools.synth.page import Filling, draw_page
from tools.synth.photos import photograph, throw_digits, truth

FOLDER = Path("samples")
SINGLE = "777322 456789 858858 664966 730107 598413"  # played with some care, as a real sheet is
# Path, layout, ink, table, turn in degrees, and what spoils a cell.
PHOTOS = [
    ("sheet.jpg", "diagonal-box", (25, 45, 160), "wood", -6, {}),
    ("scribbled.jpg", "apart", (20, 110, 60), "white", 5, {8: "scribbled"}),
    ("evening/anna.jpg", "bars", (180, 30, 35), "cloth", 8, {}),
    ("evening/jonas.jpg", "hand-drawn", (25, 25, 30), "wood", 86, {}),
    ("evening/oma.jpg", "bars", (25, 45, 160), "wood", -4, {15: "die"}),
]


def main(digits: Path, seed: int = 10) -> None:
    rng = np.random.default_rng(seed)
    writers, throws, truths = held_out(digits)["swiss"], throw_digits(rng), {}
    for index, (name, layout, colour, table, turn, spoiled) in enumerate(PHOTOS):
        written = rng.permutation(throws if "/" in name else throw_digits(rng)).tolist()
        if name == "sheet.jpg":
            written = [int(digit) for digit in SINGLE if digit != " "]
        hand = writers[(index + 2) % len(writers)].hand(rng)
        page = draw_page(
            layout, Filling(written, hand, Pen(colour=colour), spoiled=spoiled), rng, 100
        )
        shot = photograph([page], rng, size=(1200, 900), table=table, turns=[turn], glare=0.4)
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_bytes(shot.jpeg(78))
        sheet = truth(written, shot.corners[0], layout)
        truths[name] = [{**sheet, "total": score_sheet(sheet["digits"]).total}]
    lines = (f"  {json.dumps(name)}: {json.dumps(sheets)}" for name, sheets in truths.items())
    (FOLDER / "truth.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (FOLDER / "typed.txt").write_text("".join(" ".join(row) + "\n" for row in SINGLE.split()))


if __name__ == "__main__":
    typer.run(main)
