"""From the digit sets to the shipped models and their calibration.

python -m tools.training DATA/digits/train
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import cv2
import torch
import typer

from kq_vision.digits import framing, network
from kq_vision.locate import survey
from tools.training import calibrate, fit, likeness, networks, questions
from tools.training.cells import Cells, draw_cells

SHEETS_PER_JOB = 1000
WORKERS = 2
SMALL_SHEETS, SURVEY_EPOCHS, FRAMER_EPOCHS = 10_000, 8, 3
STAGES = ("framer", "survey", "reader", "likeness", "calibration", "questions", "tesseract")
TESSERACT_SHEETS = 80


def _draw(digits: Path, sheets: int, seed: int, framer: Path | None, strokes: bool) -> Cells:
    job = partial(draw_cells, digits, SHEETS_PER_JOB, framer=framer, strokes=strokes)
    with ProcessPoolExecutor(WORKERS, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        return Cells.joined(pool.map(job, range(seed, seed + sheets // SHEETS_PER_JOB)))


def main(
    digits: Annotated[Path, typer.Argument(help="the folder digits/train")],
    only: Annotated[list[str] | None, typer.Option(help=f"some of {STAGES}")] = None,
    sheets: Annotated[int, typer.Option(help="simulated sheets for the reader")] = 36_000,
    epochs: int = 4,
    strokes: Annotated[bool, typer.Option(help="use the generated German forms")] = True,
    seed: int = 0,
) -> None:
    """Train the networks and write them into the package. Each stage has a seed of its own."""
    if unknown := set(only or ()) - set(STAGES):
        raise typer.BadParameter(f"no such stage: {unknown}")
    stages, base = only or STAGES, 1000 * seed
    torch.set_num_threads(1)  # the result then doesn't depend on the number of cores
    plans = {
        "framer": (networks.framer, fit.framer_loss, FRAMER_EPOCHS, framing.MODEL),
        "survey": (networks.survey, fit.survey_loss, SURVEY_EPOCHS, survey.MODEL),
        "reader": (networks.reader, fit.reader_loss, epochs, network.MODEL),
    }
    cells = None
    for stage, (build, loss, passes, path) in plans.items():
        if stage not in stages:
            continue
        print(stage, flush=True)
        if stage == "reader":
            cells = _draw(digits, sheets, base + 100, framing.MODEL, strokes)
        cells = cells or _draw(digits, SMALL_SHEETS, base, None, strokes)
        torch.manual_seed(seed)
        trained = build()
        fit.fit(trained, loss, cells, passes, seed)
        networks.export(trained, path)
    if "likeness" in stages:
        likeness.fit_likeness(digits, base + 997)
    if "calibration" in stages:
        calibrate.calibrate(calibrate.draw_sheets(digits, calibrate.SHEETS, base + 999))
    if "questions" in stages:
        questions.print_trade_off(digits, base + 996)
    if "tesseract" in stages:
        calibrate.fit_tesseract(calibrate.draw_sheets(digits, TESSERACT_SHEETS, base + 998))


if __name__ == "__main__":
    typer.run(main)
