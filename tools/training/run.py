"""One run of the training: its folder, its cells and its networks."""

import json
import shutil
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
from tools.training import manifest
from tools.training.cells import CELL, Cells, draw_cells

SHEETS_PER_ROUND = 500
NETWORKS = ("framer", "survey", "reader")
STAGES = (*NETWORKS, "likeness", "calibration", "hands")
MADE = {name: f"{name}.onnx" for name in NETWORKS}
MADE |= {name: f"{name}.npy" for name in ("likeness", "hands")}


@dataclass(frozen=True)
class Run:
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
        return self.out / "work"

    def claim_folder(self) -> None:
        """Goes on only with a run of the same settings, and overwrites no other models."""
        settings, path = json.dumps(asdict(self), default=str), self.work / "settings.json"
        if any(self.out.glob("*")) and not (path.exists() and path.read_text() == settings):
            raise typer.BadParameter(f"{self.out} holds something else; name a new folder")
        if not path.exists():
            self.work.mkdir(parents=True)
            np.lib.format.open_memmap(self.work / "cells.npy", "w+", CELL, (36 * self.sheets,))
            path.write_text(settings)
            manifest.record(self.out, "data", **described(self.digits))

    def _cells(self) -> Cells:
        return np.lib.format.open_memmap(self.work / "cells.npy")

    def _draw(self, first_sheet: int) -> range:
        sheets = range(first_sheet, min(first_sheet + SHEETS_PER_ROUND, self.sheets))
        if not (done := self.work / f"drawn-{first_sheet}").exists():
            cells = self._cells()
            drawn = draw_cells(
                self.digits, len(sheets), 10**6 * self.seed + first_sheet, 0.5 * self.adapt
            )
            for sheet, its_cells in zip(sheets, drawn, strict=True):
                cells[36 * sheet : 36 * sheet + 36] = its_cells
            done.touch()
        return range(36 * sheets.start, 36 * sheets.stop)

    def _frame(self, first_sheet: int) -> range:
        """The reader gets its cells as this run's framer frames them."""
        stretch, models = self._draw(first_sheet), Models(self.out)
        for sheet in self._cells()[stretch.start : stretch.stop].reshape(-1, 36):
            sheet["found"] = find_ink(sheet["patch"], models)
        return stretch

    def train(self, name: str) -> None:
        """A second process draws the sheets while this one learns from those that are there."""
        from tools.training import fit, networks  # late: drawing needs no PyTorch

        plan, file = fit.PLANS[name], MADE[name]
        prepare = self._frame if name == "reader" else self._draw
        parent = self.start_from / file if self.start_from else None
        if parent and name == "reader" and self.distil:
            plan = fit.distilling(parent)
        if self.adapt:
            plan = fit.adapting(parent)
        saved = self.work / f"{name}.pt"
        with get_context("spawn").Pool(1, cv2.setNumThreads, (1,)) as pool:
            rounds = pool.imap(prepare, range(0, self.sheets, SHEETS_PER_ROUND))
            rounds = chain([next(rounds)], rounds)
            network = fit.train(plan, self._cells(), rounds, self.passes, self.seed, parent, saved)
        networks.export(network, self.out / file)
        older = manifest.read(self.start_from) if self.start_from else {}
        lineage = {"data": older["data"], **older[file]} if older else None
        made = {"seed": self.seed, "sheets": self.sheets, "passes": self.passes}
        if self.adapt:
            made["adapted"] = True
        elif plan is not fit.PLANS[name]:
            made["distilled"] = True
        manifest.record(self.out, file, **made, parent=lineage)

    def keep(self, name: str) -> None:
        """Take a network over as it is."""
        if self.start_from is None:
            raise typer.BadParameter("--keep needs --start-from")
        shutil.copy(self.start_from / MADE[name], self.out)
        manifest.record(self.out, MADE[name], **manifest.read(self.start_from)[MADE[name]])
