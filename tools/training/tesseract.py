"""Train and calibrate the model for `--engine tesseract`, with Tesseract's own training programs.

python -m tools.training.tesseract OUT --digits DATA/digits/train

It needs Tesseract's training programs and its English data, and takes some 20 minutes on one core.
If OUT already holds a model, it only calibrates. Do that again whenever the weighing has been
refitted. To ship the result, copy the two files in OUT to kq_vision/digits/tessdata.
"""

import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from scipy.optimize import minimize

from kq_vision.arrays import Chances, Floats
from kq_vision.digits import tesseract
from kq_vision.digits.network import COUNTS_AS
from kq_vision.digits.tesseract import LANGUAGE, PAGE_PX, SYMBOLS
from kq_vision.weigh.clues import weigh
from tools.training import cells
from tools.training.held_out_sheets import draw_sheets, report

# Convolutions and one full layer: for a lone symbol, they learn far faster than an LSTM.
NETWORK = f"[1,{PAGE_PX},{PAGE_PX},1 Cr5,5,24 Mp2,2 Cr3,3,48 Mp3,3 Ft128 O1s1]"
# The learning rate falls by the same factor from round to round.
FIRST_RATE = 3e-4
LAST_RATE = 1.5e-5
# A round must stay under 10,000 cells. After so many cells without a new best result,
# lstmtraining 5.3 tries other learning rates, and crashes on this network.
SHEETS_PER_ROUND = 275
WEIGHT_RANGE = "0.05"  # the largest random weight that a new network starts with
SHEETS_PER_FILE = 25  # their cells make one column, and Tesseract takes 32,767 pixels at most
PADDING_PX = 4  # Tesseract widens a line's box by so much
STARTER = f"{LANGUAGE}/{LANGUAGE}.traineddata"  # the symbols, without a network


def _run(work: Path, command: str, *more: str) -> None:
    """Run one of Tesseract's programs in `work`. `more` are arguments that may hold spaces."""
    done = subprocess.run([*command.split(), *more], cwd=work, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr[-2000:]}")


def _write_starter(work: Path) -> None:
    """Write the `STARTER`, from which Tesseract learns what symbols there are."""
    # Tesseract's list of choices never names the last symbol, so that one is a spare.
    (work / "symbols.txt").write_text("\n".join(SYMBOLS + "Z") + "\n")
    # A table for Chinese signs. It is never used, but must not be empty.
    (work / "radical-stroke.txt").write_text("19968 1\n")
    _run(work, "unicharset_extractor --output_unicharset symbols symbols.txt")
    _run(
        work,
        "combine_lang_model --input_unicharset symbols --script_dir . --output_dir ."
        f" --lang {LANGUAGE}",
    )


def _write_lines(work: Path, name: str, file_cells: cells.Cells) -> None:
    """Write `name`.lstmf, in which each cell is a line of one symbol."""
    Path(work, f"{name}.png").write_bytes(
        cv2.imencode(".png", np.concatenate(tesseract.as_pages(file_cells["patch"])))[1].tobytes()
    )
    boxes = []
    for row, label in enumerate(file_cells["label"][::-1]):  # boxes count from the bottom
        bottom = row * PAGE_PX + PADDING_PX
        top = (row + 1) * PAGE_PX - PADDING_PX
        box = f"{PADDING_PX} {bottom} {PAGE_PX - PADDING_PX} {top} 0"
        symbol = SYMBOLS[label if label < len(SYMBOLS) else COUNTS_AS[label]]
        boxes.append(f"{symbol} {box}\n\t {box}\n")  # a tab ends the line
    (work / f"{name}.box").write_text("".join(boxes))
    _run(work, f"tesseract {name}.png {name} --psm 13 lstm.train")


def _write_round(work: Path, drawn: Iterator[cells.Cells]) -> int:
    """Write these sheets' cells and the list of their files. Give the number of cells."""
    names: list[str] = []
    count = 0
    while sheets := list(itertools.islice(drawn, SHEETS_PER_FILE)):
        file_cells = np.concatenate(sheets)
        file_cells = file_cells[file_cells["label"] != cells.DROPPED]
        names.append(f"cells-{len(names)}")
        _write_lines(work, names[-1], file_cells)
        count += len(file_cells)
    (work / "files.txt").write_text("".join(f"{name}.lstmf\n" for name in names))
    return count


def train(
    model: Path, digits: Path | None, rates: Floats, start_from: Path | None, seed: int
) -> None:
    """Train one round at each learning rate, on fresh cells, and write the model."""
    drawn = cells.draw_cells(digits, len(rates) * SHEETS_PER_ROUND, seed)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        _write_starter(work)
        start = ["--net_spec", NETWORK, "--weight_range", WEIGHT_RANGE]
        if start_from:
            _run(work, "combine_tessdata -e", str(start_from.resolve()), "start.lstm")
            start = ["--continue_from", "start.lstm"]
        for number, rate in enumerate(rates, 1):
            count = _write_round(work, itertools.islice(drawn, SHEETS_PER_ROUND))
            print(f"round {number} of {len(rates)}", flush=True)
            _run(
                work,
                f"lstmtraining --traineddata {STARTER} --train_listfile files.txt"
                f" --model_output round-{number} --max_iterations {count}"
                f" --learning_rate {rate} --reset_learning_rate",
                *start,
            )
            start = ["--continue_from", f"round-{number}_checkpoint"]
        command = f"lstmtraining --stop_training --traineddata {STARTER}"
        _run(work, command, *start, "--model_output", str(model.resolve()))


def calibrate(out: Path, digits: Path | None, count: int, seed: int) -> None:
    """Fit on two thirds of some held-out writers' sheets, and print the figures of the rest.

    The fit looks at the chances after weighing, because the questions follow from those.
    """
    sheets = list(draw_sheets(digits, count, seed))
    split = 2 * count // 3
    confidences = [tesseract.confidences(sheet.patches, out) for sheet in sheets]

    def weighed(values: Floats, of_sheets: Sequence[Floats]) -> list[Chances]:
        return [weigh(tesseract.calibrated(sheet, *values), {}) for sheet in of_sheets]

    def surprise(values: Floats) -> float:
        total = 0.0
        for sheet, chances in zip(
            sheets[:split], weighed(values, confidences[:split]), strict=True
        ):
            right = chances[range(len(chances)), sheet.digits]
            total -= np.log(right[sheet.labels != cells.DROPPED]).sum()
        return total

    bounds = [(0.3, 4), (1e-5, 0.01), (-5, 0)]
    best = minimize(surprise, [2, 2e-3, -2], method="Nelder-Mead", bounds=bounds, tol=0.05)
    values = best.x.round(5)
    calibration = dict(zip(("sharpness", "floor", "rare_bias"), values.tolist(), strict=True))
    (out / tesseract.CALIBRATION).write_text(json.dumps(calibration) + "\n")
    report("tesseract", sheets[split:], weighed(values, confidences[split:]))


def main(
    out: Annotated[Path, typer.Argument(help="The folder for the model and its calibration.")],
    digits: Annotated[
        Path | None, typer.Option(help="The digit sets. Without them, all writers are invented.")
    ] = None,
    start_from: Annotated[Path | None, typer.Option(help="An earlier model to go on from.")] = None,
    rounds: Annotated[
        int, typer.Option(min=1, help=f"How many rounds of {SHEETS_PER_ROUND} sheets to train.")
    ] = 25,
    rate: Annotated[float, typer.Option(help="The learning rate in the first round.")] = FIRST_RATE,
    calibration_sheets: Annotated[int, typer.Option(min=3)] = 450,
    seed: int = 0,
) -> None:
    """Train a model for Tesseract, unless OUT has one, and calibrate it."""
    tesseract.require_program()
    cv2.setNumThreads(1)
    out.mkdir(parents=True, exist_ok=True)
    model = out / f"{LANGUAGE}.traineddata"
    if not model.exists():
        train(model, digits, np.geomspace(rate, LAST_RATE, rounds), start_from, seed)
    calibrate(out, digits, calibration_sheets, seed + 1)


if __name__ == "__main__":
    typer.run(main)
