"""The straightened sheet with its bars filled in: a picture for the family chat."""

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
from kq_vision.report.canvas import ACCENT, BAR, DOUBT, INK, MUTED, WIDTH, Box, Canvas, wrapped
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words

CELL, MARGIN, GAP = 128, 16, 8  # pixels
LEFT, TOP = 64, 250
BAR_LEFT, BAR_TOP = LEFT + SIZE * CELL + MARGIN + GAP, TOP + SIZE * CELL + MARGIN + GAP
BAR_WIDTH, BAR_HEIGHT = WIDTH - BAR_LEFT - 40, 112


def field_picture(photo: Photo, sighting: Sighting) -> Image.Image:
    """The field with a margin of an eighth of a cell, its shadows and tint lifted.

    Light ink on dark comes out dark on light, which is what lifting the shadows needs.
    """
    crossings = sighting.crossings
    view = photo.colour(CELL / cell_size(crossings))
    flat = flatten_smoothly(view.pixels, view.from_photo(crossings), CELL, MARGIN)
    flat = 255 - flat if sighting.inverted else flat
    small = cv2.resize(flat, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    span = 2 * CELL // 8 + 1  # wider than a thumb or a die, which must not be taken for shadow
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((span, span), "B")), (9, 9))
    return Image.fromarray(cv2.divide(flat, cv2.resize(paper, flat.shape[1::-1]), scale=252))


class _SheetCanvas(Canvas):
    def __init__(self, height: int, words: Words) -> None:
        super().__init__(height)
        self.words = words

    def bar(self, box: Box, line: LineScore | None, written: object = None, slope: int = 0) -> None:
        left, top, right, bottom = box
        self.draw.rounded_rectangle(box, 14, BAR)
        if written is not None:  # what the player wrote instead, struck through
            self.draw.rounded_rectangle(box, 14, None, DOUBT, 5)
            self.text((right - 22, top + 24), str(written), 26, MUTED)
            self.draw.line((right - 37, top + 33, right - 7, top + 15), MUTED, 2)
        if slope:
            self.draw.line(
                (left + 14, top + 28 - 12 * slope, left + 38, top + 28 + 12 * slope), ACCENT, 4
            )
        if line:
            x, y = (left + right) / 2, (top + bottom) / 2
            parts = phrases.combination(line, self.words).replace(" + ", "\n+ ").splitlines()
            self.text(
                (x, y - 4 - 9 * len(parts) if parts else y), str(line.points), 46, ACCENT, bold=True
            )
            for number, part in enumerate(parts):
                self.text(
                    (x, y + 36 - 9 * len(parts) + 19 * number),
                    part,
                    17,
                    INK,
                    room=right - left - 10,
                )

    def bars(self, sheet: Sheet) -> None:
        score, written = sheet.score, {each["line"]: each["written"] for each in sheet.miscounted}
        right, bottom = BAR_LEFT + BAR_WIDTH, BAR_TOP + BAR_HEIGHT
        for index in range(SIZE):
            x, y = LEFT + index * CELL, TOP + index * CELL
            self.bar(
                (BAR_LEFT, y + GAP / 2, right, y + CELL - GAP / 2),
                score.rows[index] if score else None,
                written.get(str(index + 1)),
            )
            self.bar(
                (x + GAP / 2, BAR_TOP, x + CELL - GAP / 2, bottom),
                score.columns[index] if score else None,
                written.get(COLUMN_NAMES[index]),
            )
            self.text((x + CELL / 2, TOP - MARGIN - 18), COLUMN_NAMES[index], 22, MUTED)
            self.text((LEFT - MARGIN - 18, y + CELL / 2), str(index + 1), 22, MUTED)
        if score and score.main:
            self.bar((BAR_LEFT, BAR_TOP, right, bottom), score.main, written.get("main"), 1)
        if score and score.anti:
            box = BAR_LEFT, TOP - BAR_HEIGHT - GAP / 2, right, TOP - GAP / 2
            self.bar(box, score.anti, written.get("anti"), -1)

    def digits(self, sheet: Sheet, over_photo: bool) -> None:
        for cell, name in enumerate(CELL_NAMES):
            row, column = divmod(cell, SIZE)
            x, y = LEFT + column * CELL, TOP + row * CELL
            label, doubtful = phrases.cell_label(sheet, name), name in sheet.uncertain
            if not over_photo:
                self.draw.rectangle((x, y, x + CELL, y + CELL), "white", MUTED)
                self.text((x + CELL / 2, y + CELL / 2), label, CELL // 2, INK)
            if doubtful:
                self.draw.rounded_rectangle(
                    (x + 2, y + 2, x + CELL - 2, y + CELL - 2), 10, None, DOUBT, 6
                )
            if label and over_photo:
                badge = x + CELL - 19 - 15 * len(label), y + CELL - 36, x + CELL - 5, y + CELL - 5
                self.draw.rounded_rectangle(badge, 9, DOUBT if doubtful else ACCENT)
                self.text(
                    ((badge[0] + badge[2]) / 2, y + CELL - 20),
                    label,
                    22,
                    INK if doubtful else "white",
                    bold=True,
                )


def result_picture(
    field: Image.Image | None, sheet: Sheet, game: Game, words: Words
) -> Image.Image:
    """Draw a sheet with its bars, its total and what is noted about it."""
    remarks = []
    if sheet.uncertain:
        remarks.append(words("note.uncertain", cells=", ".join(sheet.uncertain)))
    if sheet.score and sheet.unsure:
        remarks.append(phrases.total(sheet.score.total, sheet.total_range, words))
    remarks += [
        *notes.sheet_notes(sheet, words),
        *filter(None, [phrases.house_rules(game.rules, words)]),
    ]
    remarks = [line for remark in remarks for line in wrapped(remark, 23, WIDTH - 88)]
    canvas = _SheetCanvas(BAR_TOP + BAR_HEIGHT + 44 + 34 * len(remarks), words)
    if field:
        canvas.image.paste(field, (LEFT - MARGIN, TOP - MARGIN))
    canvas.bars(sheet)
    canvas.digits(sheet, over_photo=field is not None)

    about = ["Kreuz & Quer", *([sheet.taken.strftime(words("format.date"))] if sheet.taken else [])]
    if len(game.ranking) > 1 and (rank := game.rank_of(sheet)):
        key = "place" if game.decided else "place.so-far"
        about.append(words(key, rank=rank, players=len(game.ranking)))
    canvas.text((LEFT - MARGIN, 56), "  ·  ".join(about), 26, MUTED, "lm")
    canvas.text((LEFT - MARGIN, 130), sheet.player, 64, INK, "lm", True, 780)
    if sheet.total is not None:
        canvas.draw.rounded_rectangle((BAR_LEFT, 22, BAR_LEFT + BAR_WIDTH, 126), 14, ACCENT)
        middle, total = BAR_LEFT + BAR_WIDTH / 2, phrases.points(sheet)
        canvas.text((middle, 62), total, 58, "white", bold=True, room=BAR_WIDTH - 16)
        canvas.text((middle, 106), words("points"), 20, "white")
    for number, remark in enumerate(remarks):
        canvas.text(
            (LEFT - MARGIN, BAR_TOP + BAR_HEIGHT + 38 + 34 * number),
            remark,
            23,
            INK,
            "lm",
            room=WIDTH - 88,
        )
    return canvas.image
