"""A game's ranking as one picture for the family chat, with a card for each sheet."""

from collections.abc import Mapping, Sequence

from PIL import Image

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES, COLUMN_NAMES
from kq_vision.report import notes, phrases, sheet_picture
from kq_vision.report.canvas import (
    ACCENT,
    BAR,
    DOUBT,
    EDGE,
    INK,
    INNER_WIDTH,
    MUTED,
    NOTE_PX,
    Canvas,
    distinct_names,
)
from kq_vision.sheets import Game, Sheet
from kq_vision.words import Words

GAP = 28  # Pixels between the cards.
NAME_HEIGHT = 76  # Pixels, of a card's heading.
MAX_CARDS = 24  # More would make a strip so long that no chat app shows it.


def _draw_cells(canvas: Canvas, sheet: Sheet, x: float, y: float, cell: float, typed: bool) -> None:
    """Draw the cells from the corner (x, y), each `cell` pixels wide.

    `typed` means that there is no photo, and then all digits are drawn as a table. Over a photo,
    only the frames of uncertain cells and the digits that a person set are drawn.
    """
    for index, name in enumerate(CELL_NAMES):
        row, column = divmod(index, SIZE)
        left = x + column * cell
        top = y + row * cell
        label = phrases.cell_label(sheet, name)
        if typed:
            canvas.draw.rectangle((left, top, left + cell, top + cell), "white", MUTED)
            canvas.text((left + cell / 2, top + cell / 2), label, round(cell / 2), INK)
        elif name in sheet.answered:
            corner = left + 0.8 * cell, top + 0.8 * cell
            canvas.draw.circle(corner, 0.22 * cell, ACCENT)
            canvas.text(corner, label or "–", round(0.32 * cell), "white", bold=True)
        if name in sheet.uncertain:
            frame = left + 2, top + 2, left + cell - 2, top + cell - 2
            canvas.draw.rounded_rectangle(frame, 6, None, DOUBT, 4)


def _draw_points(canvas: Canvas, sheet: Sheet, x: float, y: float, cell: float) -> None:
    """Write each line's points beyond its end. The field's corner is at (x, y)."""
    beyond = SIZE + 0.55
    positions = {"main": (beyond, beyond), "anti": (beyond, -0.3)}  # across and down, in cells
    for index in range(SIZE):
        positions[phrases.ROW_NAMES[index]] = beyond, index + 0.5
        positions[COLUMN_NAMES[index]] = index + 0.5, beyond
    for name, line in phrases.lines_by_name(sheet.score).items():
        across, down = positions[name]
        centre = x + across * cell, y + down * cell
        colour = ACCENT if line.points else MUTED
        canvas.text(centre, str(line.points), round(0.4 * cell), colour, bold=True)


def _draw_card_heading(canvas: Canvas, game: Game, sheet: Sheet, x: int, y: int, side: int) -> None:
    """Draw a card's rank, name and total. The heading of a winner's card is dark."""
    rank = game.rank_of(sheet)
    has_won = rank == 1 and game.decided
    colour = "white" if has_won else INK
    box = x, y, x + side, y + NAME_HEIGHT - 8
    canvas.draw.rounded_rectangle(box, 16, ACCENT if has_won else BAR)
    middle = y + NAME_HEIGHT / 2 - 4
    size = side // 13
    name = f"{rank}. {sheet.player}" if rank else sheet.player
    canvas.text((x + 18, middle), name, size, colour, "lm", True, side - 36 - 3 * size)
    canvas.text((x + side - 18, middle), phrases.points(sheet), size + 6, colour, "rm", True)


def _draw_card_field(
    canvas: Canvas, sheet: Sheet, field: Image.Image | None, x: int, y: int, side: int
) -> None:
    """Draw a sheet's field and its lines' points into the square of `side` pixels at (x, y)."""
    cell = side / (SIZE + 1.5)
    left = x + 0.35 * cell
    top = y + 0.5 * cell
    if field:
        margin = cell * sheet_picture.MARGIN / sheet_picture.CELL
        span = round(SIZE * cell + 2 * margin)
        scaled = field.resize((span, span), Image.Resampling.LANCZOS)
        canvas.image.paste(scaled, (round(left - margin), round(top - margin)))
    _draw_cells(canvas, sheet, left, top, cell, typed=field is None)
    _draw_points(canvas, sheet, left, top, cell)


def _add_cards(
    canvas: Canvas,
    game: Game,
    sheets: Sequence[Sheet],
    fields: Mapping[str, Image.Image],
    words: Words,
) -> None:
    """Add the cards: two to a row for one, two or four sheets, and otherwise three."""
    per_row = 2 if len(sheets) in (1, 2, 4) else 3
    side = (INNER_WIDTH - (per_row - 1) * GAP) // per_row
    for start in range(0, len(sheets), per_row):
        y = canvas.add_space(NAME_HEIGHT + side + GAP)
        for position, sheet in enumerate(sheets[start : start + per_row]):
            x = EDGE + position * (side + GAP)
            card = x, y, x + side, y + NAME_HEIGHT + side
            canvas.draw.rounded_rectangle(card, 16, "white", BAR, 2)
            _draw_card_heading(canvas, game, sheet, x, y, side)
            if sheet.digits:
                _draw_card_field(canvas, sheet, fields.get(sheet.id), x, y + NAME_HEIGHT, side)
            else:
                centre = x + side / 2, y + NAME_HEIGHT + side / 2
                canvas.text(centre, words("note.total-only"), 24, MUTED, room=side - GAP)


def _why_undecided(game: Game, others: Sequence[Sheet], words: Words) -> str:
    """Say why the game is undecided, without naming a command."""
    if game.doubts and game.doubts[0].code == "kept-sheet":
        return words("ranking.more-players", names=words.join(game.doubts[0].names))
    return notes.next_step(game, [*game.sheets, *others], words)


def ranking_picture(
    game: Game,
    fields: Mapping[str, Image.Image],
    words: Words,
    title: str = "",
    others: Sequence[Sheet] = (),
) -> Image.Image:
    """Draw a game's ranking, with a card for each sheet.

    `fields` holds the pictures from `field_picture`, by the sheets' ids. A sheet without one is
    drawn from its digits. `title` is a short text such as "Game 2". `others` are the sheets of
    further games, which a doubt may mention.
    """
    canvas = Canvas(0, distinct_names((sheet.player for sheet in game.sheets), words))
    canvas.add_masthead(title, phrases.day(game.day or game.played, words))
    canvas.add_paragraph(notes.winner(game, words) or words("ranking"), 54, bold=True)
    canvas.add_space(GAP // 2)
    sheets = notes.counted_in_order(game)
    _add_cards(canvas, game, sheets[:MAX_CARDS], fields, words)
    if len(sheets) > MAX_CARDS:
        canvas.add_paragraph(words("more-sheets", count=len(sheets) - MAX_CARDS), NOTE_PX)
    for note in (
        _why_undecided(game, others, words),
        *notes.disagreements(game, words),
        *notes.unranked(game, words),
        phrases.house_rules(game.rules, words),
    ):
        canvas.add_paragraph(note, NOTE_PX)
    if any(sheet.unsure for sheet in sheets):
        canvas.add_paragraph(words("picture.unsure"), NOTE_PX, MUTED)
    canvas.add_space(GAP)
    return canvas.image
