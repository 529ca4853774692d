"""From the digit sets to the models and their calibration, in a folder of their own.

python -m tools.training OUT --digits DATA/digits/train [--start-from kq_vision/networks]

Run it again to go on where it was stopped. To ship the result, copy the files directly in OUT to
kq_vision/networks.
"""

from pathlib import Path
from typing import Annotated

import cv2
import typer

from kq_vision.networks.models import Models
from tools.datasets.digits import described
from tools.training import calibrate, hands, likeness, manifest
from tools.training.run import MADE, NETWORKS, STAGES, Run

FITTING_SHEETS = 3300  # for the stages after the networks, which fit few weights


def main(
    out: Annotated[Path, typer.Argument(help="a new folder, or that of a stopped run")],
    digits: Annotated[Path | None, typer.Option(help="without it, generated hands only")] = None,
    start_from: Annotated[Path | None, typer.Option(help="a folder of models")] = None,
    only: Annotated[list[str] | None, typer.Option(help=f"some of {STAGES}")] = None,
    keep: Annotated[list[str] | None, typer.Option(help="networks not to train")] = None,
    sheets: Annotated[int, typer.Option(min=8, help="simulated, to learn from")] = 46_000,
    passes: Annotated[
        float, typer.Option(min=1, help="of the reader over a cell, on average")
    ] = 1.4,
    seed: int = 0,
    distil: Annotated[
        bool, typer.Option(help="make a slim reader, which that of --start-from teaches")
    ] = False,
    adapt: bool = False,
) -> None:
    if distil and not start_from:
        raise typer.BadParameter("--distil needs --start-from")
    if unknown := set(only or ()) - set(STAGES) | set(keep or ()) - set(NETWORKS):
        raise typer.BadParameter(f"no such stage: {unknown}")
    if digits and not described(digits):
        raise typer.BadParameter(f"{digits} holds no digit set")
    run = Run(out, digits, start_from, sheets, passes, seed, distil, adapt)
    run.claim_folder()
    fitting = min(sheets // 4 + 16, FITTING_SHEETS)
    cv2.setNumThreads(1)
    for stage in STAGES:
        if stage not in (only or STAGES) or MADE.get(stage, stage) in manifest.read(out):
            continue
        print(stage, flush=True)
        if stage in (keep or ()):
            run.keep(stage)
        elif stage == "likeness":
            likeness.fit_likeness(Models(out), digits, fitting // 2, seed + 1)
        elif stage == "calibration":
            calibrate.calibrate(Models(out), digits, fitting, seed + 2)
        elif stage == "hands":
            hands.fit_hands(Models(out), digits, fitting, seed + 3)
        else:
            run.train(stage)


if __name__ == "__main__":
    typer.run(main)
