"""The confusion matrix and the two plots of docs/accuracy.md, from photo sets with truth.

python -m tools.accuracy docs/accuracy.png DATA/photos/{everyday,hard,real}
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kq_vision import ScanError
from kq_vision.digits import network
from kq_vision.digits.reader import EMPTY
from kq_vision.imaging.patches import Array
from kq_vision.imaging.photo import Photo
from kq_vision.pipeline import read_photo
from kq_vision.weigh.clues import weigh
from kq_vision.weigh.questions import SHEET_RISK, doubtful_cells

RISKS = np.geomspace(0.002, 0.9, 40)
DOUBT_BINS = np.array([0, 1e-4, 1e-3, 1e-2, 0.05, 0.2, 0.4, 1])


@dataclass(frozen=True)
class Read:
    chances: Array  # [sheets, 36, 11]
    truth: Array  # [sheets, 36]; -1 where nobody could read the cell

    @property
    def wrong(self) -> Array:
        return np.asarray(self.chances.argmax(axis=2) != self.truth)

    def asked_and_silent(self, risk: float) -> tuple[float, float]:
        asked = [doubtful_cells(sheet, risk) for sheet in self.chances]
        silent = [not set(np.flatnonzero(w)) <= a for w, a in zip(self.wrong, asked, strict=True)]
        return float(np.mean([len(cells) for cells in asked])), 100 * float(np.mean(silent))


def _read(folder: Path) -> Read:
    chances, truths = [], []
    for name, sheets in json.loads((folder / "truth.json").read_text()).items():
        try:
            entries = read_photo(Photo((folder / name).read_bytes()), network.read)
        except ScanError:
            continue
        for entry in entries:
            true = min(
                sheets,
                key=lambda s: np.linalg.norm(np.mean(s["corners"], axis=0) - entry.crossings[3, 3]),
            )
            chances.append(weigh(entry.reading, {}))
            truths.append([{None: EMPTY, "?": -1}.get(d, d) for row in true["digits"] for d in row])
    return Read(np.array(chances), np.array(truths))


def _trade_off(axes: Axes, sets: dict[str, Read]) -> None:
    for name, read in sets.items():
        (line,) = axes.plot(*zip(*map(read.asked_and_silent, RISKS), strict=True), label=name)
        axes.plot(*read.asked_and_silent(SHEET_RISK), "o", color=line.get_color())
    axes.set(
        xlabel="asked (cells a sheet)", ylabel="silent (% of sheets)", xlim=(0, 8), ylim=(-0.5, 25)
    )
    axes.set_title("Silent against asked (dot: as shipped)")
    axes.legend()


def _reliability(axes: Axes, every: Read) -> None:
    doubt, wrong = 1 - every.chances.max(axis=2).ravel(), every.wrong.ravel()
    bins, floor = np.digitize(doubt, DOUBT_BINS), 1e-5
    axes.plot([floor, 1], [floor, 1], color="0.7")
    for chosen in (bins == number for number in np.unique(bins)):
        point = max(doubt[chosen].mean(), floor), max(wrong[chosen].mean(), floor)
        axes.plot(*point, "o", color="C0")
        axes.annotate(
            f"{wrong[chosen].sum()}/{chosen.sum()}",
            point,
            (4, -10),
            textcoords="offset points",
            size=8,
        )
    axes.set(xscale="log", yscale="log", xlabel="stated chance of an error", ylabel="share wrong")
    axes.set_title("Reliability (wrong/cells; none is drawn at 1e-5)")


def _confusion(axes: Axes, every: Read) -> None:
    counts, known = np.zeros((11, 11), int), every.truth >= 0
    np.add.at(counts, (every.truth[known], every.chances.argmax(axis=2)[known]), 1)
    axes.imshow(counts * (1 - np.eye(11)), cmap="Reds", vmax=12)
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, str(count or ""), ha="center", va="center", size=7)
    labels = [*"0123456789", "empty"]
    axes.set_xticks(range(11), labels)
    axes.set_yticks(range(11), labels)
    axes.set(xlabel="read as", ylabel="written", title="Confusion (cells)")


def main(picture: Path, folders: list[Path]) -> None:
    sets = {folder.name: _read(folder) for folder in folders}
    every = Read(
        *(
            np.concatenate(part)
            for part in zip(*((r.chances, r.truth) for r in sets.values()), strict=True)
        )
    )
    figure = Figure((14, 4.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    _confusion(left, every)
    _trade_off(middle, sets)
    _reliability(right, every)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    typer.run(main)
