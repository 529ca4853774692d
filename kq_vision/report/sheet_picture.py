"""One sheet as a picture for the family chat: its field, its bars, and why each line scored."""

import cv2
import numpy as np
from PIL import Image

from kq_rules import LineScore
from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.digits.sighting import Sighting
from kq_vision.photos.patches import cell_size, flatten_smoothly
from kq_vision.photos.photo import Photo
from kq_vision.report import notes, phrases
from kq_vision.report.canvas import (
    ACCENT,
    BAR,
    DOUBT,
    EDGE,
    INK,
    MUTED,
    NOTE_PX,
    WIDTH,
    Box,
    Canvas,
    distinct_names,
    wrapped,
)
from kq_vision.report.why_panel import add_why_panel
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words

# The layout, in pixels.
CELL = 128
MARGIN = CELL // 8  # of the photo, around the field
GAP = 8  # between bars
LEFT = 64  # of the field
TOP = 250
BAR_LEFT = LEFT + SIZE * CELL + MARGIN + GAP  # of the rows' bars
BAR_RIGHT = WIDTH - EDGE
BAR_TOP = TOP + SIZE * CELL + MARGIN + GAP  # of the columns' bars
BAR_HEIGHT = 112
PAPER_WHITE = 252  # The grey level to which the photographed paper is brightened.


def field_picture(photo: Photo, sighting: Sighting) -> Image.Image:
    """Straighten a sheet's field, with a `MARGIN`, and remove the shadows and the light's tint.

    Light ink on a dark board comes out dark on light, because the shadows are removed by making
    the brightest background white.
    """
    view = photo.colour(CELL / cell_size(sighting.crossings))
    flat = flatten_smoothly(view.pixels, view.from_photo(sighting.crossings), CELL, MARGIN)
    if sighting.inverted:
        flat = 255 - flat
    # Estimate the bare paper on a small copy. A morphological closing removes everything dark that
    # is narrower than two cells. That includes a thumb or a die, which must not pass for a shadow.
    small = cv2.resize(flat, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    span = 2 * CELL // 8 + 1
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((span, span), np.uint8))
    paper = cv2.resize(cv2.blur(closed, (9, 9)), flat.shape[1::-1])
    return Image.fromarray(cv2.divide(flat, paper, scale=PAPER_WHITE))


def _bar_boxes() -> dict[str, Box]:
    """Return where each line's bar lies, by the line's name."""
    bottom = BAR_TOP + BAR_HEIGHT
    boxes: dict[str, Box] = {
        "main": (BAR_LEFT, BAR_TOP, BAR_RIGHT, bottom),
        "anti": (BAR_LEFT, TOP - BAR_HEIGHT - GAP / 2, BAR_RIGHT, TOP - GAP / 2),
    }
    for index in range(SIZE):
        start = index * CELL + GAP / 2
        end = start + CELL - GAP
        boxes[phrases.ROW_NAMES[index]] = BAR_LEFT, TOP + start, BAR_RIGHT, TOP + end
        boxes[COLUMN_NAMES[index]] = LEFT + start, BAR_TOP, LEFT + end, bottom
    return boxes


def _draw_points(canvas: Canvas, box: Box, line: LineScore, words: Words) -> None:
    """Write a line's points into its bar, above the name of its combination."""
    left, top, right, bottom = box
    room = right - left - 10
    label = wrapped(phrases.combination(line, words), 17, room)
    x = (left + right) / 2
    y = (top + bottom) / 2 - 10 * len(label)
    canvas.text((x, y), str(line.points), 46, ACCENT, bold=True, room=room)
    for number, part in enumerate(label):
        canvas.text((x, y + 38 + 19 * number), part, 17, INK, room=room)


def _draw_miscount(canvas: Canvas, box: Box, written: object) -> None:
    """Frame a bar, and show struck through what the player wrote into it."""
    _, top, right, _ = box
    canvas.draw.rounded_rectangle(box, 14, None, DOUBT, 5)
    canvas.text((right - 22, top + 24), str(written), 26, MUTED)
    canvas.draw.line((right - 37, top + 33, right - 7, top + 15), MUTED, 2)


def _draw_bars(canvas: Canvas, sheet: Sheet, words: Words) -> None:
    """Draw the bars of the rows and columns, and of the diagonals that count."""
    lines = phrases.lines_by_name(sheet.score)
    written = {miscount["line"]: miscount["written"] for miscount in sheet.miscounted}
    for name, box in _bar_boxes().items():
        slope = {"main": 1, "anti": -1}.get(name)
        if slope and name not in lines:
            continue
        canvas.draw.rounded_rectangle(box, 14, BAR)
        if slope:  # A short stroke shows which diagonal this is.
            x = box[0] + 26
            y = box[1] + 28
            canvas.draw.line((x - 12, y - 12 * slope, x + 12, y + 12 * slope), ACCENT, 4)
        if name in written:
            _draw_miscount(canvas, box, written[name])
        if name in lines:
            _draw_points(canvas, box, lines[name], words)


def _draw_badge(canvas: Canvas, label: str, right: int, bottom: int, uncertain: bool) -> None:
    """Show what was read, in the corner of a photographed cell."""
    left = right - 14 - 15 * len(label)
    canvas.draw.rounded_rectangle(
        (left, bottom - 31, right, bottom), 9, DOUBT if uncertain else ACCENT
    )
    colour = INK if uncertain else "white"
    canvas.text(((left + right) / 2, bottom - 15), label, 22, colour, bold=True)


def _draw_field(canvas: Canvas, sheet: Sheet, field: Image.Image | None) -> None:
    """Draw the photo of the field with what was read, or else a table of the digits."""
    if field:
        canvas.image.paste(field, (LEFT - MARGIN, TOP - MARGIN))
    for index in range(SIZE):
        middle = (index + 0.5) * CELL
        canvas.text((LEFT + middle, TOP - MARGIN - 18), COLUMN_NAMES[index], 22, MUTED)
        canvas.text((LEFT - MARGIN - 18, TOP + middle), phrases.ROW_NAMES[index], 22, MUTED)
    for cell, name in enumerate(CELL_NAMES):
        row, column = divmod(cell, SIZE)
        x = LEFT + column * CELL
        y = TOP + row * CELL
        label = phrases.cell_label(sheet, name)
        uncertain = name in sheet.uncertain
        if not field:
            canvas.draw.rectangle((x, y, x + CELL, y + CELL), "white", MUTED)
            canvas.text((x + CELL / 2, y + CELL / 2), label, CELL // 2, INK)
        if uncertain:
            frame = x + 2, y + 2, x + CELL - 2, y + CELL - 2
            canvas.draw.rounded_rectangle(frame, 10, None, DOUBT, 6)
        if field and label:
            _draw_badge(canvas, label, x + CELL - 5, y + CELL - 5, uncertain)


def _draw_heading(canvas: Canvas, sheet: Sheet, game: Game, words: Words) -> None:
    """Draw the day, the rank, the player's name and the total."""
    rank = game.rank_of(sheet) if len(game.ranking) > 1 else None
    key = "place" if game.decided else "place.so-far"
    place = words(key, rank=rank, players=len(game.ranking)) if rank else ""
    canvas.add_masthead(phrases.day(game.day or sheet.taken, words), place)
    canvas.add_space(100)
    canvas.text((EDGE, 130), sheet.player, 64, INK, "lm", True, BAR_LEFT - EDGE - MARGIN)
    if sheet.total is not None:
        canvas.draw.rounded_rectangle((BAR_LEFT, 22, BAR_RIGHT, 126), 14, ACCENT)
        middle = (BAR_LEFT + BAR_RIGHT) / 2
        room = BAR_RIGHT - BAR_LEFT - 16
        canvas.text((middle, 62), phrases.points(sheet), 58, "white", bold=True, room=room)
        canvas.text((middle, 106), words("points"), 20, "white")


def result_picture(
    field: Image.Image | None, sheet: Sheet, game: Game, words: Words
) -> Image.Image:
    """Draw a sheet of a game. `field` is from `field_picture`, or None if there is no photo."""
    canvas = Canvas(0, distinct_names((other.player for other in game.sheets), words))
    _draw_heading(canvas, sheet, game, words)
    if sheet.digits:
        canvas.add_space(BAR_TOP + BAR_HEIGHT + 20 - canvas.image.height)
        _draw_bars(canvas, sheet, words)
        _draw_field(canvas, sheet, field)
    for note in [*notes.picture_notes(sheet, words), phrases.house_rules(game.rules, words)]:
        canvas.add_paragraph(note, NOTE_PX)
    add_why_panel(canvas, sheet, game.rules, words)
    canvas.add_space(EDGE - GAP)
    return canvas.image
