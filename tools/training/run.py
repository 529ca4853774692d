"""One run of the training: its folder, the cells that it draws, and its stages."""

import json
from dataclasses import asdict, dataclass
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import typer

from kq_vision.digits.framing import find_ink
from kq_vision.networks.models import Models
from tools.datasets.digits import described
from tools.training import calibrate, handwriting, likeness, manifest
from tools.training.cells import CELL, Cells, draw_cells

SHEETS_PER_ROUND = 500  # between two checkpoints
FITTING_SHEETS = 3300  # the most that a stage after the networks draws, as it fits few weights
WORN_SHARE = 0.5  # of the sheets, when a reader is adapted
NETWORKS = ("framer", "survey", "reader")
# The stages in order, each with the entry that it makes in the manifest.
STAGES = {
    **{name: f"{name}.onnx" for name in NETWORKS},
    "likeness": "likeness.npy",
    "calibration": "calibration",
    "handwriting": "handwriting.npy",
}


@dataclass(frozen=True)
class Run:
    """The settings of one run. `__main__.py` describes them."""

    out: Path
    digits: Path | None
    start_from: Path | None
    sheets: int
    passes: float
    seed: int
    distil: bool = False
    adapt: bool = False

    @property
    def work(self) -> Path:
        """The folder for the drawn cells and the checkpoints."""
        return self.out / "work"

    def claim_folder(self) -> None:
        """Prepare a new folder, or accept that of a stopped run with the same settings."""
        settings = json.dumps(asdict(self), default=str)
        path = self.work / "settings.json"
        if any(self.out.glob("*")) and not (path.exists() and path.read_text() == settings):
            raise typer.BadParameter(f"{self.out} holds something else; name a new folder")
        if not path.exists():
            self.work.mkdir(parents=True)
            np.lib.format.open_memmap(self.work / "cells.npy", "w+", CELL, (36 * self.sheets,))
            path.write_text(settings)
            manifest.record(self.out, "data", **described(self.digits))

    def is_done(self, stage: str) -> bool:
        """Tell whether a stage has left its result in the folder."""
        return STAGES[stage] in manifest.read(self.out)

    def carry_out(self, stage: str) -> None:
        """Train or fit one of the `STAGES`. An adapted reader keeps most of what its parent had."""
        models = Models(self.out)
        sheets = min(self.sheets // 4 + 16, FITTING_SHEETS)
        if stage == "calibration":
            parent = Models(self.start_from) if self.adapt else None
            calibrate.calibrate(models, self.digits, sheets, self.seed + 2, weighing_of=parent)
        elif self.adapt and stage == "handwriting":
            fitted_for = models.manifest["calibration"]["fitted_for"]
            manifest.take_over_fit(self.start_from, self.out, STAGES[stage], fitted_for=fitted_for)
        elif self.adapt and stage == "likeness":
            manifest.take_over_fit(self.start_from, self.out, STAGES[stage])
        elif self.adapt and stage != "reader":
            self.keep(stage)
        elif stage == "likeness":
            likeness.fit_likeness(models, self.digits, sheets // 2, self.seed + 1)
        elif stage == "handwriting":
            handwriting.fit_handwriting(models, self.digits, sheets, self.seed + 3)
        else:
            self._train(stage)

    def keep(self, stage: str) -> None:
        """Take a network over from the parent, with its entry in the manifest."""
        manifest.take_over(self.start_from, self.out, STAGES[stage])

    def _cells(self) -> Cells:
        return np.lib.format.open_memmap(self.work / "cells.npy")

    def _draw(self, first_sheet: int) -> range:
        """Draw one round's sheets, unless that was done before. Give the indices of their cells."""
        sheets = range(first_sheet, min(first_sheet + SHEETS_PER_ROUND, self.sheets))
        done = self.work / f"drawn-{first_sheet}"
        if not done.exists():
            cells = self._cells()
            seed = 10**6 * self.seed + first_sheet
            drawn = draw_cells(self.digits, len(sheets), seed, WORN_SHARE if self.adapt else 0)
            for sheet, sheet_cells in zip(sheets, drawn, strict=True):
                cells[36 * sheet : 36 * sheet + 36] = sheet_cells
            done.touch()
        return range(36 * sheets.start, 36 * sheets.stop)

    def _draw_and_frame(self, first_sheet: int) -> range:
        """Draw one round's sheets, and let this run's framer find their ink, as in a real scan."""
        stretch = self._draw(first_sheet)
        models = Models(self.out)
        for sheet in self._cells()[stretch.start : stretch.stop].reshape(-1, 36):
            sheet["framed_ink"] = find_ink(sheet["patch"], models)
        return stretch

    def _train(self, name: str) -> None:
        """Train a network, while a second process draws the sheets for the rounds to come."""
        from tools.training import fit, networks  # the process that draws needs no PyTorch

        file = STAGES[name]
        parent = self.start_from / file if self.start_from else None
        entry = {"seed": self.seed, "sheets": self.sheets, "passes": self.passes}
        plan = fit.PLANS[name]
        if self.adapt:
            plan = fit.adapting(parent)
            entry["adapted"] = True
        elif self.distil and name == "reader":
            plan = fit.distilling(parent)
            entry["distilled"] = True
        draw = self._draw_and_frame if name == "reader" else self._draw
        checkpoint = self.work / f"{name}.pt"
        with get_context("spawn").Pool(1, cv2.setNumThreads, (1,)) as pool:
            rounds = pool.imap(draw, range(0, self.sheets, SHEETS_PER_ROUND))
            rounds = chain([next(rounds)], rounds)  # loading a parent needs the first cells
            cells = self._cells()
            network = fit.train(plan, cells, rounds, self.passes, self.seed, parent, checkpoint)
        networks.export(network, self.out / file)
        older = manifest.read(self.start_from) if self.start_from else {}
        lineage = {"data": older["data"], **older[file]} if older else None
        manifest.record(self.out, file, **entry, parent=lineage)
