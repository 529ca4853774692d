"""One run of the training: its folder, its cells and its networks."""

import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
import typer

from kq_vision.digits.framing import find_ink
from kq_vision.networks.models import Models
from tools.datasets.digits import described
from tools.training import manifest
from tools.training.cells import Cells, draw_cells

SHEETS_PER_JOB = 500
WORKERS = 2
STAGES = ("cells", "framer", "survey", "reader", "likeness", "calibration", "hands")
MADE = {name: f"{name}.onnx" for name in ("framer", "survey", "reader")}
MADE |= {name: f"{name}.npy" for name in ("likeness", "hands")}


@dataclass(frozen=True)
class Run:
    out: Path
    digits: Path | None
    start_from: Path | None
    sheets: int
    passes: int
    seed: int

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
            path.write_text(settings)
            manifest.record(self.out, "data", **described(self.digits))

    def draw(self, start: int) -> Path:
        path = self.work / f"cells-{start}.npz"
        if not path.exists():
            count = min(SHEETS_PER_JOB, self.sheets - start)
            cells = draw_cells(self.digits, count, 10**6 * self.seed + start)
            np.savez(unfinished := path.with_suffix(".part.npz"), **vars(cells))
            unfinished.replace(path)
        return path

    def cells(self) -> Cells:
        with ProcessPoolExecutor(WORKERS, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
            paths = pool.map(self.draw, range(0, self.sheets, SHEETS_PER_JOB))
            return Cells.joined(Cells(**np.load(path)) for path in paths)

    def train(self, name: str) -> None:
        from tools.training import fit  # late: the workers that draw don't need PyTorch

        cells, file = self.cells(), MADE[name]
        if name == "reader":  # it gets its cells as this run's framer frames them
            parts = np.array_split(cells.patches, 1 + len(cells.labels) // 256)
            models = Models(self.out)
            cells = replace(cells, inks=np.concatenate([find_ink(part, models) for part in parts]))
        parent = self.start_from / file if self.start_from else None
        passes = max(1, round(self.passes * fit.PLANS[name].passes))
        fit.train(name, cells, passes, self.seed, parent, self.work / f"{name}.pt", self.out / file)
        older = manifest.read(self.start_from) if self.start_from else {}
        lineage = {"data": older["data"], **older[file]} if older else None
        made = {"seed": self.seed, "sheets": self.sheets, "passes": passes}
        manifest.record(self.out, file, **made, parent=lineage)
