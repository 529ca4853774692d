"""The lower part of a sheet's picture, which shows where each line's points come from.

Fourteen lines drawn over one field would be a tangle, as every cell lies in two or three of them.
So each line gets a strip of its own: a small map of where it lies, its six digits, and its points.
The digits of one combination share a colour and a shape, so the colour-blind can follow it too.
"""

from kq_rules import Rules
from kq_rules.explain import ExplainedLine
from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, CELLS, COLUMN_NAMES, COLUMNS, DIAGONALS, ROWS
from kq_vision.report import phrases, why
from kq_vision.report.canvas import ACCENT, BAR, EDGE, INK, INNER_WIDTH, MUTED, Canvas
from kq_vision.sheets import Sheet
from kq_vision.words import Words

# The colours of a line's first, second and third combination. White digits are legible on each.
MARK_COLOURS = (ACCENT, "#b8480a", "#5b3fa8")
# Sizes in pixels.
GAP = 12
STRIP_WIDTH = (INNER_WIDTH - GAP) // 2
STRIP_HEIGHT = 96
MAP_CELL = 12
TILE = 46  # the distance from one digit to the next
_CELLS_OF_LINE = dict(zip(phrases.LINE_NAMES, (*ROWS, *COLUMNS, *DIAGONALS.values()), strict=True))
# Rows stand in the left half of the panel and columns in the right, each above one diagonal.
_HALVES = ((*phrases.ROW_NAMES, "main"), (*COLUMN_NAMES, "anti"))


def _draw_map(canvas: Canvas, name: str, marks: dict[int, int], left: int, top: int) -> None:
    """Draw the whole field in small, with one line darker and its scoring cells in colour."""
    for cell in range(CELLS):
        row, column = divmod(cell, SIZE)
        x = left + column * MAP_CELL
        y = top + row * MAP_CELL
        colour = "#a9b8b3" if cell in _CELLS_OF_LINE[name] else "#edf2f0"
        if cell in marks:
            colour = MARK_COLOURS[marks[cell]]
        canvas.draw.rectangle((x, y, x + MAP_CELL - 2, y + MAP_CELL - 2), colour)


def _draw_digit(canvas: Canvas, label: str, mark: int | None, x: float, y: float) -> None:
    """Draw a digit around the point (x, y): plain, or on a square, a circle or a diamond."""
    if mark is None:
        canvas.text((x, y), label, 28, MUTED, room=TILE)
        return
    colour = MARK_COLOURS[mark]
    radius = TILE / 2 - 2
    if mark == 0:
        canvas.draw.rectangle((x - radius, y - radius, x + radius, y + radius), colour)
    elif mark == 1:
        canvas.draw.circle((x, y), radius, colour)
    else:
        canvas.draw.regular_polygon((x, y, radius + 3), 4, 45, colour)
    canvas.text((x, y - 1), label, 28, "white", bold=True, room=TILE - 8)


def _draw_strip(
    canvas: Canvas,
    sheet: Sheet,
    name: str,
    line: ExplainedLine | None,
    corner: tuple[int, int],
    words: Words,
) -> None:
    """Draw one line's strip from its top left `corner`. `line` is None if a digit is unknown."""
    left, top = corner
    right = left + STRIP_WIDTH
    canvas.draw.rounded_rectangle((left, top, right, top + STRIP_HEIGHT), 12, "white", BAR, 2)
    marks = why.marks(line) if line else {}
    _draw_map(canvas, name, marks, left + GAP, top + GAP + 1)

    text_left = left + 2 * GAP + SIZE * MAP_CELL
    if line:
        score = phrases.lines_by_name(sheet.score)[name]
        reason = phrases.combination(score, words) or words("why.nothing")
    else:
        reason = words("why.open")
    caption = f"{phrases.line_name(name, words)}: {reason}"
    canvas.text((text_left, top + 21), caption, 22, INK, "lm", room=right - GAP - text_left)

    middle = top + 64
    for position, cell in enumerate(_CELLS_OF_LINE[name]):
        label = phrases.cell_label(sheet, CELL_NAMES[cell])
        _draw_digit(canvas, label, marks.get(cell), text_left + (position + 0.5) * TILE - 2, middle)
    points = why.as_sum(line) if line else "?"
    room = right - GAP - text_left - SIZE * TILE
    canvas.text((right - GAP, middle), points, 36, ACCENT if marks else MUTED, "rm", True, room)


def add_why_panel(canvas: Canvas, sheet: Sheet, rules: Rules, words: Words) -> None:
    """Add a strip for each line that counts. A sheet without a score gets no panel."""
    counted = phrases.lines_by_name(sheet.score)
    if not counted:
        return
    explained = why.explained_lines(sheet, rules)
    canvas.add_space(GAP)
    canvas.add_paragraph(words("why.title"), 34, bold=True)
    canvas.add_space(GAP)
    for pair in zip(*_HALVES, strict=True):
        if names := [name for name in pair if name in counted]:
            top = canvas.add_space(STRIP_HEIGHT + GAP)
            for half, name in enumerate(names):
                corner = EDGE + half * (STRIP_WIDTH + GAP), top
                _draw_strip(canvas, sheet, name, explained.get(name), corner, words)
