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
# A sheet is drawn in units of a hundredth of a cell, with y up from the field's lower edge.
CELL, FIELD = 100, 600
LEFT, BOTTOM, WIDTH, HEIGHT = -75, -440, 830, 1210
BAR_COLOUR = (0.86, 0.93, 0.90)


def _grid(canvas: Canvas, rules: Rules) -> None:
    bars = [(FIELD, i * CELL) for i in range(SIZE)] + [(i * CELL, -CELL) for i in range(SIZE)]
    corners = {"main": (FIELD, -CELL), "anti": (FIELD, FIELD)}
    diagonals = {name: corners[name] for name in counted_diagonals(rules)}
    canvas.setLineWidth(2)
    canvas.setFillColorRGB(*BAR_COLOUR)
    for x, y in [*bars, *diagonals.values()]:
        canvas.rect(x, y, CELL, CELL, fill=1)
    for name, (x, y) in diagonals.items():
        low, high = (y + 72, y + 92) if name == "anti" else (y + 92, y + 72)
        canvas.line(x + 8, low, x + 28, high)
    rules_at = list(range(0, FIELD + 1, CELL))
    canvas.grid(rules_at, rules_at)
    canvas.setLineWidth(6)
    canvas.rect(0, 0, FIELD, FIELD)
    canvas.setFillGray(0.35)
    canvas.setFont("Helvetica", 20)
    for index, letter in enumerate(COLUMN_NAMES):
        canvas.drawCentredString(index * CELL + CELL / 2, FIELD + 12, letter)
        canvas.drawRightString(-12, FIELD - index * CELL - 57, str(index + 1))


def _texts(canvas: Canvas, rules: Rules, words: Words) -> None:
    canvas.setFillGray(0)
    canvas.setLineWidth(1.5)
    canvas.setFont("Helvetica-Bold", 42)
    canvas.drawString(0, 712, "Kreuz & Quer")
    canvas.setFont("Helvetica", 24)
    canvas.drawString(0, 655, words("blank.name"))
    canvas.line(80, 651, 560, 651)
    canvas.drawRightString(535, -168, words("column.total"))
    canvas.roundRect(550, -200, 150, 80, 14)
    canvas.setFont("Helvetica", 20)
    for index, (name, points) in enumerate(asdict(rules.points).items()):
        x, y = 380 * (index // 4), -245 - 28 * (index % 4)
        canvas.drawString(x, y, words(f"combination.{name}", count=1))
        canvas.drawRightString(x + 320, y, str(points))
    canvas.setFont("Helvetica", 15)
    remarks = f"{words('blank.throws')} {phrases.house_rules(rules, words)}"
    for index, line in enumerate(simpleSplit(remarks, "Helvetica", 15, FIELD + CELL)):
        canvas.drawString(0, -360 - 17 * index, line)


def blank_pdf(paper: str, per_page: int, rules: Rules, words: Words) -> bytes:
    """Make the PDF. Two sheets lie side by side, on the paper turned sideways."""
    width, height = PAPERS[paper] if per_page == 1 else pagesizes.landscape(PAPERS[paper])
    file = io.BytesIO()
    canvas = Canvas(file, (width, height), invariant=True)
    canvas.setTitle("Kreuz & Quer")
    room = width / per_page
    scale = min(room / WIDTH, height / HEIGHT) * 0.97
    for index in range(per_page):
        canvas.saveState()
        canvas.translate(room * (index + 0.5), height / 2)
        canvas.scale(scale, scale)
        canvas.translate(-LEFT - WIDTH / 2, -BOTTOM - HEIGHT / 2)
        _grid(canvas, rules)
        _texts(canvas, rules, words)
        canvas.restoreState()
    canvas.save()
    return file.getvalue()
