"""Lay out the check of a new player's digits: each example's picture, and how it was read."""

from rich.text import Text

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.review.digit_check import DigitCheck
from kq_vision.cli.review.screen import Window
from kq_vision.report.text_grid import ANSWER_STYLE, BAR_STYLE, DOUBT_STYLE
from kq_vision.report.text_ink import SheetInk
from kq_vision.sheets import Sheet

EXAMPLES_IN_A_ROW = 5  # The ten digits then take two rows.
# In characters: the space between two pictures, and the least width at which one can be made out.
GAP = 2
MIN_PICTURE_WIDTH = 8


def _label(cell: str, digit: int, check: DigitCheck, sheet: Sheet) -> Text:
    """Write the digit that an example is taken for, and its cell's name."""
    if cell in check.corrections:
        shown = Text(f"{digit}!", ANSWER_STYLE)
    elif cell in sheet.uncertain:
        shown = Text(f"{digit}?", DOUBT_STYLE)
    else:
        shown = Text(str(digit), BAR_STYLE)
    if cell == check.chosen:
        shown = Text.assemble("[", shown, "]", style="reverse")
    return Text.assemble(shown, (f" ({cell})", "dim"))


def example_lines(
    check: DigitCheck, sheet: Sheet, ink: SheetInk | None, window: Window, height: int
) -> list[Text]:
    """Draw the examples in at most `height` lines, each with its digit below it.

    Without `ink`, or in a tiny window, there are only the digits, to compare with the real sheet.
    """
    digits = check.digits(sheet)
    cells = list(digits)
    rows = [cells[at : at + EXAMPLES_IN_A_ROW] for at in range(0, len(cells), EXAMPLES_IN_A_ROW)]
    column_width = window.console.width // EXAMPLES_IN_A_ROW
    # Each row needs a line for its labels and a blank one. `side` is in characters' widths, and a
    # line is about two of those high.
    side = min(column_width - GAP, 2 * (height // max(len(rows), 1) - 2))
    has_pictures = ink is not None and side >= MIN_PICTURE_WIDTH

    lines = []
    for row in rows:
        columns = []
        for cell in row:
            picture = []
            if ink and has_pictures:
                number = CELL_NAMES.index(cell)
                picture = ink.cell(number, side, window.has_greys, window.has_unicode)
            label = _label(cell, digits[cell], check, sheet)
            label.pad_left(max((side - label.cell_len) // 2, 0))
            columns.append([*picture, label])
        lines.append(Text())
        for parts in zip(*columns, strict=True):
            for part in parts:
                part.truncate(column_width, pad=True)
            lines.append(Text().join(parts))
    return lines
