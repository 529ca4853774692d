"""The standings above a plot of the totals, as one picture.

The games are evenly spaced: on a true time axis, an evening's would lie on top of each other.
"""

import itertools
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from kq_vision.book.queries import BookView
from kq_vision.report import phrases, standings
from kq_vision.report.canvas import ACCENT, BAR, INK, MUTED, WIDTH, Canvas
from kq_vision.words import Words

MAX_ROWS = 20  # of the standings
EDGE, HEAD, ROW, RECORD, AXIS, PLOT_HEIGHT = 40, 210, 52, 40, 70, 480  # pixels
PLOT_WIDTH, INSET = WIDTH - 2 * EDGE - AXIS, 30
COLUMN_ENDS = 520, 630, 750, 890, WIDTH - EDGE
MAX_JOINED_GAMES = 40  # with more, lines from game to game are a tangle, so only dots are drawn
MAX_TICKS, OVERSAMPLING = 5, 3  # Pillow's lines are jagged, so they are drawn that much larger

Series = list[tuple[int, float]]  # a game's place in the order, and a total


def ticks(low: float, high: float) -> range:
    """Pick round numbers from below `low` to above `high`."""
    steps = (first * 10**power for power in itertools.count() for first in (1, 2, 5))
    step = next(step for step in steps if step * MAX_TICKS >= high - low)
    return range(math.floor(low / step) * step, math.floor(high / step) * step + step + 1, step)


def _plot(
    canvas: Canvas, view: BookView, series: dict[str, Series], top: int, words: Words
) -> None:
    count = len(view.games)
    radius = max(2, min(7, 60 / math.sqrt(count)))  # pixels; many dots must not hide each other
    totals = [total for own in series.values() for _, total in own]
    scale, left = ticks(min(totals), max(totals)), EDGE + AXIS

    def place(at: int, total: float) -> tuple[float, float]:
        across = at / (count - 1) if count > 1 else 0.5
        down = (scale[-1] - total) / (scale[-1] - scale[0])
        return INSET + across * (PLOT_WIDTH - 2 * INSET), INSET + down * (PLOT_HEIGHT - 2 * INSET)

    def fine(points: Series) -> list[tuple[float, float]]:
        return [(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in itertools.starmap(place, points)]

    image = Image.new("RGB", (PLOT_WIDTH * OVERSAMPLING, PLOT_HEIGHT * OVERSAMPLING), "white")
    draw = ImageDraw.Draw(image)
    for total in scale:
        y = place(0, total)[1]
        draw.line([(0, y * OVERSAMPLING), (image.width, y * OVERSAMPLING)], BAR, 2 * OVERSAMPLING)
        canvas.text((left - 14, top + y), str(total), 24, MUTED, "rm", room=AXIS)
    for colour, own in series.items():
        if count <= MAX_JOINED_GAMES:
            draw.line(fine(own), colour, 3 * OVERSAMPLING, "curve")
        for centre in fine(own):
            draw.circle(centre, radius * OVERSAMPLING, colour)
    canvas.image.paste(image.reduce(OVERSAMPLING), (left, top))

    one_day = view.games[0].day == view.games[-1].day
    shown = ""
    for at in (round(tick * (count - 1) / (MAX_TICKS - 1)) for tick in range(MAX_TICKS)):
        game = view.games[at]
        day = words("game", number=game.number) if one_day else phrases.day(game.day, words)
        x, bottom = left + place(at, 0)[0], top + PLOT_HEIGHT
        if day != shown:
            canvas.draw.line([(x, bottom), (x, bottom + 8)], MUTED, 2)
            canvas.text((x, bottom + 28), day, 22, MUTED)
        shown = day
    caption = words("book.plot")
    canvas.text((EDGE, top - 30), caption, 26, INK, "lm", True, WIDTH - 2 * EDGE)


def _row(canvas: Canvas, y: int, cells: Sequence[str], size: int, colour: str) -> None:
    canvas.text((EDGE + 40, y), cells[0], size, colour, "lm", room=COLUMN_ENDS[0] - 170)
    for end, cell in zip(COLUMN_ENDS, cells[1:], strict=True):
        canvas.text((end, y), cell, size, colour, "rm", room=125)


def _totals(view: BookView, player: str) -> Series:
    own = ((at, sheet) for at, game in enumerate(view.games) for sheet in game.sheets_of(player))
    return [(at, sheet.total) for at, sheet in own if sheet.total is not None]


def book_picture(view: BookView, words: Words) -> Image.Image:
    """Draw the standings and records, and plot those who played most, as far as the colours go."""
    rows, records = standings.rows(view, words)[:MAX_ROWS], standings.records(view, words)
    plotted: dict[str, str] = {}  # by colour
    for each in sorted(view.standings[:MAX_ROWS], key=lambda each: -each.games):
        plotted.setdefault(standings.colour_of(each.player, view), each.player)
    below = HEAD + ROW * (len(rows) + 1) + 30
    top = below + RECORD * len(records) + 60
    canvas = Canvas(top + PLOT_HEIGHT + 80)
    days = (phrases.day(game.day, words) for game in (view.games[0], view.games[-1]))
    games = words("book.games", count=len(view.games))
    about = f"Kreuz & Quer  ·  {games}  ·  {' – '.join(dict.fromkeys(days))}"
    room = WIDTH - 2 * EDGE
    canvas.text((EDGE, 50), about, 26, MUTED, "lm", room=room)
    canvas.text((EDGE, 112), standings.title(view, words), 58, INK, "lm", True, room)
    canvas.text((EDGE, 176), standings.leader(view, words), 34, ACCENT, "lm", True, room)
    _row(
        canvas, HEAD + ROW // 2, [words(f"column.{name}") for name in standings.COLUMNS], 24, MUTED
    )
    for number, (each, row) in enumerate(zip(view.standings, rows, strict=False), 1):
        y, colour = HEAD + ROW * number + ROW // 2, standings.colour_of(each.player, view)
        canvas.draw.line([(EDGE, y - ROW // 2), (WIDTH - EDGE, y - ROW // 2)], BAR, 2)
        _row(canvas, y, row, 32, INK)
        if plotted[colour] == each.player:
            canvas.draw.rectangle((EDGE + 2, y - 10, EDGE + 24, y + 12), colour)
    for number, record in enumerate(records):
        canvas.text((EDGE, below + RECORD * number), record, 26, INK, "lm", room=room)
    _plot(
        canvas, view, {colour: _totals(view, each) for colour, each in plotted.items()}, top, words
    )
    return canvas.image
