"""A game's ranking with its sheets, as one picture."""

import math
from collections.abc import Mapping, Sequence

from PIL import Image

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_vision.report import notes, phrases
from kq_vision.report.canvas import ACCENT, BAR, DOUBT, INK, MUTED, WIDTH, Canvas, wrapped
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words

EDGE, GAP, HEAD = 40, 28, 170  # pixels: around the picture, between cards, above them
NAME_PX, NOTE_PX, NOTE_STEP = 76, 24, 36  # a card's heading, a remark's letters and its line
MAX_CARDS = 24  # more make a strip that no chat shows
FIELD_MARGIN = 1 / 8  # cells, around a field's picture


def _cells(canvas: Canvas, sheet: Sheet, x: float, y: float, cell: float, typed: bool) -> None:
    """Draw the cells. Over a photo, only its doubts and the cells that a person set."""
    for index, name in enumerate(CELL_NAMES):
        left, top = x + index % SIZE * cell, y + index // SIZE * cell
        box, label = (left, top, left + cell, top + cell), phrases.cell_label(sheet, name)
        if typed:
            canvas.draw.rectangle(box, "white", MUTED)
            canvas.text((left + cell / 2, top + cell / 2), label, round(cell / 2), INK)
        elif name in sheet.answered:
            corner = left + 0.8 * cell, top + 0.8 * cell
            canvas.draw.circle(corner, 0.22 * cell, ACCENT)
            canvas.text(corner, label or "–", round(0.32 * cell), "white", bold=True)
        if name in sheet.uncertain:
            inner = left + 2, top + 2, left + cell - 2, top + cell - 2
            canvas.draw.rounded_rectangle(inner, 6, None, DOUBT, 4)


def _points(canvas: Canvas, sheet: Sheet, x: float, y: float, cell: float) -> None:
    """Draw each line's points at its end."""
    if score := sheet.score:
        beyond = SIZE + 0.55
        places = [(beyond, row + 0.5) for row in range(SIZE)]
        places += [(column + 0.5, beyond) for column in range(SIZE)]
        places += [(beyond, beyond), (beyond, -0.3)]
        lines = *score.rows, *score.columns, score.main, score.anti
        for (across, down), line in zip(places, lines, strict=True):
            if line:
                place = x + across * cell, y + down * cell
                colour = ACCENT if line.points else MUTED
                canvas.text(place, str(line.points), round(0.4 * cell), colour, bold=True)


def _card(
    canvas: Canvas, game: Game, sheet: Sheet, field: Image.Image | None, x: int, y: int, side: int
) -> None:
    rank = game.rank_of(sheet)
    fill, colour = (ACCENT, "white") if rank == 1 and game.decided else (BAR, INK)
    canvas.draw.rounded_rectangle((x, y, x + side, y + NAME_PX + side), 16, "white", BAR, 2)
    canvas.draw.rounded_rectangle((x, y, x + side, y + NAME_PX - 8), 16, fill)
    middle, size = y + NAME_PX / 2 - 4, side // 13
    name = f"{rank}. {phrases.player(sheet)}" if rank else phrases.player(sheet)
    canvas.text((x + 18, middle), name, size, colour, "lm", True, side - 36 - 3 * size)
    canvas.text((x + side - 18, middle), phrases.points(sheet), size + 6, colour, "rm", True)
    cell = side / (SIZE + 1.5)
    left, top = x + 0.35 * cell, y + NAME_PX + 0.5 * cell
    if field:
        margin, span = FIELD_MARGIN * cell, round((SIZE + 2 * FIELD_MARGIN) * cell)
        scaled = field.resize((span, span), Image.Resampling.LANCZOS)
        canvas.image.paste(scaled, (round(left - margin), round(top - margin)))
    if sheet.digits:
        _cells(canvas, sheet, left, top, cell, typed=field is None)
    _points(canvas, sheet, left, top, cell)


def ranking_picture(
    game: Game,
    fields: Mapping[str, Image.Image],
    words: Words,
    title: str = "",
    others: Sequence[Sheet] = (),
) -> Image.Image:
    """Draw a game's ranking, with a card for each sheet.

    `fields` are from `field_picture`, by sheet; one without is drawn from its digits.
    `others` are the sheets of further games, which a doubt may mention.
    """
    sheets = [sheet for sheet in notes.in_order(game) if not sheet.dropped]
    shown, more = sheets[:MAX_CARDS], len(sheets[MAX_CARDS:])
    remarks = [
        words("more-sheets", count=more) if more else "",
        notes.next_step(game, [*game.sheets, *others], words),
        *notes.game_remarks(game, words),
        notes.recognised(shown, words),
        phrases.house_rules(game.rules, words),
    ]
    lines = [line for remark in remarks for line in wrapped(remark, NOTE_PX, WIDTH - 2 * EDGE)]
    across = 2 if len(shown) in (1, 2, 4) else 3
    side = (WIDTH - 2 * EDGE - (across - 1) * GAP) // across
    step = NAME_PX + side + GAP
    bottom = HEAD + math.ceil(len(shown) / across) * step
    canvas = Canvas(bottom + NOTE_STEP * len(lines) + EDGE - GAP // 2)

    day = phrases.day(game.day or game.played, words)
    about = "  ·  ".join(filter(None, ["Kreuz & Quer", title, day]))
    headline = notes.winner(game, words) or words("ranking")
    canvas.text((EDGE, 50), about, 26, MUTED, "lm", room=WIDTH - 2 * EDGE)
    canvas.text((EDGE, 112), headline, 58, INK, "lm", True, WIDTH - 2 * EDGE)
    for number, sheet in enumerate(shown):
        x, y = EDGE + number % across * (side + GAP), HEAD + number // across * step
        _card(canvas, game, sheet, fields.get(sheet.id), x, y, side)
    for number, line in enumerate(lines):
        place = EDGE, bottom + NOTE_STEP * number + 10
        canvas.text(place, line, NOTE_PX, INK, "lm", room=WIDTH - 2 * EDGE)
    return canvas.image
