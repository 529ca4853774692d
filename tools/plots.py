"""Draw the confusion matrix and the two plots of docs/accuracy.md."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kq_vision.weigh.questions import SHEET_RISK
from tools.measure import Outcome

RISKS = np.geomspace(0.002, 0.9, 40)
DOUBT_BINS = np.array([0, 1e-4, 1e-3, 1e-2, 0.05, 0.2, 0.4, 1])


def _trade_off(axes: Axes, sets: dict[str, Outcome]) -> None:
    """Plot how silent errors fall as more questions are asked, for each set."""
    for name, outcome in sets.items():
        (line,) = axes.plot(*zip(*map(outcome.asked_and_silent, RISKS), strict=True), label=name)
        axes.plot(*outcome.asked_and_silent(SHEET_RISK), "o", color=line.get_color())
    axes.set(
        xlabel="asked (cells a sheet)", ylabel="silent (% of sheets)", xlim=(0, 8), ylim=(-0.5, 25)
    )
    axes.set_title("Silent against asked (dot: as shipped)")
    axes.legend()


def _reliability(axes: Axes, all_sets: Outcome) -> None:
    """Plot how often cells are wrong, against the chance of an error that was stated for them."""
    doubt = 1 - all_sets.chances.max(axis=2).ravel()
    wrong = all_sets.wrong.ravel()
    bins = np.digitize(doubt, DOUBT_BINS)
    floor = 1e-5  # a logarithmic axis has no 0
    axes.plot([floor, 1], [floor, 1], color="0.7")
    for number in np.unique(bins):
        chosen = bins == number
        point = max(doubt[chosen].mean(), floor), max(wrong[chosen].mean(), floor)
        axes.plot(*point, "o", color="C0")
        # The labels lie above and below their dots in turn, so that close ones don't overlap.
        offset = (0, 7) if number % 2 else (0, -13)
        label = f"{wrong[chosen].sum()}/{chosen.sum()}"
        axes.annotate(label, point, offset, textcoords="offset points", ha="center", size=8)
    axes.set(xscale="log", yscale="log", xlabel="stated chance of an error", ylabel="share wrong")
    axes.set_title("Reliability (wrong/cells; 0 is drawn at 1e-5)")


def _confusion(axes: Axes, all_sets: Outcome) -> None:
    """Show how often each digit was read as another."""
    counts = np.zeros((11, 11), int)
    known = all_sets.truth >= 0
    np.add.at(counts, (all_sets.truth[known], all_sets.chances.argmax(axis=2)[known]), 1)
    axes.imshow(counts * (1 - np.eye(11)), cmap="Reds", vmax=12)
    for (row, column), count in np.ndenumerate(counts):
        axes.text(column, row, str(count or ""), ha="center", va="center", size=7)
    labels = [*"0123456789", "empty"]
    axes.set_xticks(range(11), labels)
    axes.set_yticks(range(11), labels)
    axes.set(xlabel="read as", ylabel="written", title="Confusion (cells)")


def draw(sets: dict[str, Outcome], picture: Path) -> None:
    """Draw all three side by side into a picture file."""
    all_sets = Outcome([sheet for outcome in sets.values() for sheet in outcome.found])
    figure = Figure((14, 4.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    _confusion(left, all_sets)
    _trade_off(middle, sets)
    _reliability(right, all_sets)
    figure.savefig(picture, dpi=100)
