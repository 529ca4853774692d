"""Make the models and their calibration from the digit sets, in a folder of their own.

python -m tools.training OUT --digits DATA/digits/train [--start-from kq_vision/networks]

Run it again to go on where it was stopped. To ship the result, copy the files that lie directly in
OUT to kq_vision/networks.
"""

from pathlib import Path
from typing import Annotated

import cv2
import typer
from typer import Argument, Option

from tools.datasets.digits import described
from tools.training.run import NETWORKS, STAGES, Run


def main(
    out: Annotated[Path, Argument(help="A new folder, or that of a stopped run.")],
    digits: Annotated[
        Path | None, Option(help="The digit sets. Without them, all writers are invented.")
    ] = None,
    start_from: Annotated[Path | None, Option(help="A folder of models: the parents.")] = None,
    only: Annotated[list[str] | None, Option(help=f"Do only these of {list(STAGES)}.")] = None,
    keep: Annotated[list[str] | None, Option(help="Take these networks over untrained.")] = None,
    sheets: Annotated[int, Option(min=8, help="How many simulated sheets to learn from.")] = 46_000,
    passes: Annotated[float, Option(min=1, help="How often a cell is seen, on average.")] = 1.4,
    seed: int = 0,
    distil: Annotated[bool, Option(help="Make a slim reader, which its parent teaches.")] = False,
    adapt: Annotated[
        bool,
        Option(help="Teach a slim parent worn sheets and calibrate it anew. Keep all other files."),
    ] = False,
) -> None:
    """Train the networks, and fit everything that depends on them."""
    if (distil or adapt or keep) and not start_from:
        raise typer.BadParameter("--distil, --adapt and --keep need --start-from")
    if distil and adapt:
        raise typer.BadParameter("first --distil, and then --adapt in a second run")
    if unknown := (set(only or ()) - set(STAGES)) | (set(keep or ()) - set(NETWORKS)):
        raise typer.BadParameter(f"no such stage: {unknown}")
    if digits and not described(digits):
        raise typer.BadParameter(f"{digits} holds no digit set")
    run = Run(out, digits, start_from, sheets, passes, seed, distil, adapt)
    run.claim_folder()
    cv2.setNumThreads(1)
    for stage in STAGES:
        if (only and stage not in only) or run.is_done(stage):
            continue
        print(stage, flush=True)
        if stage in (keep or ()):
            run.keep(stage)
        else:
            run.carry_out(stage)


if __name__ == "__main__":
    typer.run(main)
