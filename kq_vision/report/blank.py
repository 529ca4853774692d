"""A blank sheet to print and laminate."""

import io
from dataclasses import asdict

from reportlab.lib import pagesizes
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from kq_rules import Rules
from kq_rules.lines import SIZE
from kq_rules.sheet import COLUMN_NAMES, counted_diagonals
from kq_vision.report import phrases
from kq_vision.words import Words

PAPERS = {"a4": pagesizes.A4, "letter": pagesizes.LETTER}
# A sheet is drawn in hundredths of a cell. x and y start at the field's lower left corner.
CELL = 100
FIELD = SIZE * CELL
# The box that holds all of one sheet, with a margin. It is scaled to fit the paper.
LEFT = -75
BOTTOM = -440
WIDTH = 830
HEIGHT = 1210
PAPER_SHARE = 0.97  # of the paper that the box may fill, since printers can't reach the edge
BAR_COLOUR = (0.86, 0.93, 0.90)


def _draw_bars(canvas: Canvas, rules: Rules) -> None:
    """Draw a result bar for each line that counts. A slanted stroke marks those of diagonals."""
    bars = [(FIELD, row * CELL) for row in range(SIZE)]
    bars += [(column * CELL, -CELL) for column in range(SIZE)]
    corners = {"main": (FIELD, -CELL), "anti": (FIELD, FIELD)}
    diagonals = {name: corners[name] for name in counted_diagonals(rules)}
    canvas.setLineWidth(2)
    canvas.setFillColorRGB(*BAR_COLOUR)
    for x, y in [*bars, *diagonals.values()]:
        canvas.rect(x, y, CELL, CELL, fill=1)
    for name, (x, y) in diagonals.items():
        start, end = (72, 92) if name == "anti" else (92, 72)
        canvas.line(x + 8, y + start, x + 28, y + end)


def _draw_field(canvas: Canvas) -> None:
    """Draw the 6×6 field in its thick frame, with the columns' letters and the rows' numbers."""
    gridlines = list(range(0, FIELD + 1, CELL))
    canvas.setLineWidth(2)
    canvas.grid(gridlines, gridlines)
    canvas.setLineWidth(6)
    canvas.rect(0, 0, FIELD, FIELD)
    canvas.setFillGray(0.35)
    canvas.setFont("Helvetica", 20)
    for index, letter in enumerate(COLUMN_NAMES):
        canvas.drawCentredString(index * CELL + CELL / 2, FIELD + 12, letter)
        canvas.drawRightString(-12, FIELD - index * CELL - 57, str(index + 1))


def _draw_labels(canvas: Canvas, words: Words) -> None:
    """Draw the title, the line for the player's name, and the box for the total."""
    canvas.setFillGray(0)
    canvas.setLineWidth(1.5)
    canvas.setFont("Helvetica-Bold", 42)
    canvas.drawString(0, 712, "Kreuz & Quer")
    canvas.setFont("Helvetica", 24)
    canvas.drawString(0, 655, words("blank.name"))
    canvas.line(80, 651, 560, 651)
    canvas.drawRightString(535, -168, words("column.total"))
    canvas.roundRect(550, -200, 150, 80, 14)


def _draw_rules(canvas: Canvas, rules: Rules, words: Words) -> None:
    """Draw the points of each combination in two columns, and the other rules below them."""
    canvas.setFont("Helvetica", 20)
    for index, (name, points) in enumerate(asdict(rules.points).items()):
        column, row = divmod(index, 4)
        x = 380 * column
        y = -240 - 26 * row
        canvas.drawString(x, y, words(f"combination.{name}", count=1))
        canvas.drawRightString(x + 320, y, str(points))
    canvas.setFont("Helvetica", 15)
    remarks = [words("blank.throws"), words("blank.straights"), phrases.house_rules(rules, words)]
    lines = simpleSplit("\n".join(remarks), "Helvetica", 15, FIELD + CELL)
    for index, line in enumerate(lines):
        canvas.drawString(0, -345 - 17 * index, line)


def _draw_cutting_line(canvas: Canvas, x: float, height: float) -> None:
    """Draw a dashed line down the page. `x` and `height` are in points, as the page is."""
    canvas.saveState()
    canvas.setStrokeGray(0.5)
    canvas.setLineWidth(0.5)
    canvas.setDash(4, 4)
    canvas.line(x, 0, x, height)
    canvas.restoreState()


def blank_pdf(paper: str, per_page: int, rules: Rules, words: Words) -> bytes:
    """Make a PDF of one page with `per_page` blank sheets.

    If there are two, they lie side by side, with a line to cut along.
    """
    width, height = PAPERS[paper] if per_page == 1 else pagesizes.landscape(PAPERS[paper])
    file = io.BytesIO()
    canvas = Canvas(file, (width, height), invariant=True)
    canvas.setTitle("Kreuz & Quer")
    room = width / per_page
    scale = min(room / WIDTH, height / HEIGHT) * PAPER_SHARE
    for index in range(per_page):
        canvas.saveState()
        canvas.translate(room * (index + 0.5), height / 2)
        canvas.scale(scale, scale)
        canvas.translate(-LEFT - WIDTH / 2, -BOTTOM - HEIGHT / 2)
        _draw_bars(canvas, rules)
        _draw_field(canvas)
        _draw_labels(canvas, words)
        _draw_rules(canvas, rules, words)
        canvas.restoreState()
        if index > 0:
            _draw_cutting_line(canvas, room * index, height)
    canvas.save()
    return file.getvalue()
