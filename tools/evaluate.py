"""Measure the scanner on folders of photos, each with a truth.json. See docs/accuracy.md.

python -m tools.evaluate FOLDER... [--misses] [--risk 0.02 --risk 0.04] [--picture accuracy.png]

truth.json gives, for each photo's name, a list of sheets with `digits` (six rows; null for empty,
"?" for illegible) and `corners` (from A1 on). Each sheet is read on its own, and every cell's best
guess counts, so `cells` can be a little higher than from kq-scan.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from kq_rules.sheet import CELL_NAMES
from kq_vision.pipeline import reader_for
from kq_vision.weigh.questions import SHEET_RISK
from tools.measure import Outcome, Truth, measure

_SIGNS = "0123456789-?"  # the digits, an empty cell, and one that nobody can read


def _photos(folder: Path) -> Iterator[tuple[str, bytes, list[Truth]]]:
    """Give each photo of a set as its name, its file and the truth of its sheets."""
    for name, truths in json.loads((folder / "truth.json").read_bytes()).items():
        yield name, (folder / name).read_bytes(), truths


def _misses(outcome: Outcome) -> Iterator[str]:
    """Describe each sheet that was missed or misplaced, and each cell that was misread."""
    yield from outcome.missed
    yield from (f"{sheet.photo}: a sheet in the wrong position" for sheet in outcome.misplaced)
    for sheet in outcome.found:
        for cell in np.flatnonzero(sheet.wrong):
            true = _SIGNS[sheet.truth[cell]]
            guess = _SIGNS[sheet.chances[cell].argmax()]
            note = "" if sheet.asked()[cell] else ", SILENT"
            yield f"{sheet.photo}: {CELL_NAMES[cell]} is {true}, read {guess}{note}"


def main(
    folders: list[Path],
    engine: str = "network",
    misses: Annotated[bool, typer.Option(help="List what went wrong.")] = False,
    risk: Annotated[
        list[float] | None, typer.Option(help="Use this in place of SHEET_RISK.")
    ] = None,
    picture: Annotated[Path | None, typer.Option(help="Draw the plots into this file.")] = None,
) -> None:
    """Print the figures for each folder of photos."""
    if lacking := [str(folder) for folder in folders if not (folder / "truth.json").is_file()]:
        raise typer.BadParameter(f"no truth.json in {', '.join(lacking)}")
    sets = {}
    for folder in folders:
        outcome = measure(_photos(folder), reader_for(engine))
        sets[folder.name] = outcome
        if misses:
            print(*_misses(outcome), sep="\n")
        for limit in risk or [SHEET_RISK]:
            figures = " ".join(f"{k} {value:.2f}" for k, value in outcome.figures(limit).items())
            print(f"{folder.name} ({outcome.sheets}), risk {limit}: {figures}", flush=True)
    if picture:
        from tools import plots  # only this needs Matplotlib

        plots.draw(sets, picture)


if __name__ == "__main__":
    typer.run(main)
