"""The one check of a new player's digits: "this is how I read Oma's digits"."""

from collections.abc import Sequence

from kq_vision.errors import UsageError
from kq_vision.report.phrases import unknown_cells
from kq_vision.sheets import Sheet, digits_by_cell


class DigitCheck:
    """The examples that a person is looking at, with the corrections that aren't stored yet.

    Nothing is stored until all examples are confirmed together, because each answer would make the
    scanner choose other examples.
    """

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = list(cells)
        self.chosen = ""  # The cell that a digit's key corrects. At first there is none.
        self.corrections: dict[str, int] = {}

    def digits(self, sheet: Sheet) -> dict[str, int]:
        """Return each example's digit, keyed by its cell's name."""
        read = digits_by_cell(sheet)
        digits = {}
        for cell in self.cells:
            digit = self.corrections.get(cell, read[cell])
            if digit is not None and cell not in unknown_cells(sheet):
                digits[cell] = digit
        return digits

    def move(self, step: int) -> None:
        """Choose the example that lies `step` places further. The first move chooses the first."""
        index = self.cells.index(self.chosen) + step if self.chosen else 0
        self.chosen = self.cells[index % len(self.cells)]

    def correct(self, digit: int) -> None:
        """Say which digit the chosen example is. Raises `UsageError` if none is chosen."""
        if not self.chosen:
            raise UsageError("review.choose-example")
        self.corrections[self.chosen] = digit
