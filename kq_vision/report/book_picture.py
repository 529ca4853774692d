"""The standings above a plot of the totals, as one picture. Loads neither OpenCV nor NumPy.

The games are evenly spaced: on a true time axis, an evening's would lie on top of each other.
"""

import itertools
import math
import statistics
from collections.abc import Sequence

from PIL import Image, ImageDraw

from kq_rules.standings import Standing
from kq_vision.report.book_view import BookView, average
from kq_vision.report.canvas import BAR, INK, MUTED, WIDTH, Canvas
from kq_vision.words import Words

# Okabe and Ito's colours, which the colour-blind tell apart too. Their yellow is too pale here.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
MAX_ROWS = 20  # of the standings
EDGE, HEAD, ROW, AXIS, PLOT_HEIGHT = 40, 170, 52, 70, 480  # pixels
PLOT_WIDTH, INSET = WIDTH - 2 * EDGE - AXIS, 30
COLUMN_ENDS = 580, 720, 880, WIDTH - EDGE
MAX_SINGLE_GAMES = 24  # with more, lines from game to game are a tangle, so averages are drawn
AVERAGED_SHARE = 1 / 10  # of the games, to either side
MAX_TICKS, SMOOTHING = 5, 3  # Pillow's lines are jagged, so they are drawn that much larger

Series = list[tuple[int, float]]  # a game's place in the order, and a total


def averaged(totals: Series, reach: int) -> Series:
    """Each over the games up to `reach` before and after it, the nearer ones counting more."""

    def around(centre: int) -> float:
        near = [(total, reach + 1 - abs(at - centre)) for at, total in totals]
        return statistics.fmean(*zip(*(each for each in near if each[1] > 0), strict=True))

    step = max(1, reach // 8)  # finer would not show
    return [(at, around(at)) for at, _ in (*totals[:-1:step], totals[-1])]


def ticks(low: float, high: float) -> range:
    """Round numbers from below `low` to above `high`."""
    steps = (first * 10**power for power in itertools.count() for first in (1, 2, 5))
    step = next(step for step in steps if step * MAX_TICKS >= high - low)
    return range(math.floor(low / step) * step, math.floor(high / step) * step + step + 1, step)


def _plot(
    canvas: Canvas, view: BookView, series: dict[str, Series], top: int, words: Words
) -> None:
    count = len(view.games)
    if many := count > MAX_SINGLE_GAMES:
        reach = math.ceil(count * AVERAGED_SHARE)
        series = {colour: averaged(own, reach) for colour, own in series.items()}
    totals = [total for own in series.values() for _, total in own]
    scale, left = ticks(min(totals), max(totals)), EDGE + AXIS

    def place(at: int, total: float) -> tuple[float, float]:
        across = at / (count - 1) if count > 1 else 0.5
        down = (scale[-1] - total) / (scale[-1] - scale[0])
        return INSET + across * (PLOT_WIDTH - 2 * INSET), INSET + down * (PLOT_HEIGHT - 2 * INSET)

    def fine(points: Series) -> list[tuple[float, float]]:
        return [(x * SMOOTHING, y * SMOOTHING) for x, y in itertools.starmap(place, points)]

    image = Image.new("RGB", (PLOT_WIDTH * SMOOTHING, PLOT_HEIGHT * SMOOTHING), "white")
    draw = ImageDraw.Draw(image)
    for total in scale:
        y = place(0, total)[1]
        draw.line([(0, y * SMOOTHING), (image.width, y * SMOOTHING)], BAR, 2 * SMOOTHING)
        canvas.text((left - 14, top + y), str(total), 24, MUTED, "rm", room=AXIS)
    for colour, own in series.items():
        draw.line(fine(own), colour, 4 * SMOOTHING, "curve")
        for centre in fine([own[0], own[-1]] if many else own):
            draw.circle(centre, 7 * SMOOTHING, colour)
    canvas.image.paste(image.reduce(SMOOTHING), (left, top))

    one_day = view.games[0].played.date() == view.games[-1].played.date()
    shown = ""
    for at in (round(tick * (count - 1) / (MAX_TICKS - 1)) for tick in range(MAX_TICKS)):
        day = view.games[at].played.strftime("%H:%M" if one_day else words("format.date"))
        x, bottom = left + place(at, 0)[0], top + PLOT_HEIGHT
        if day != shown:
            canvas.draw.line([(x, bottom), (x, bottom + 8)], MUTED, 2)
            canvas.text((x, bottom + 28), day, 22, MUTED)
        shown = day
    caption = words("book.plot-averaged" if many else "book.plot")
    canvas.text((EDGE, top - 30), caption, 26, INK, "lm", True, WIDTH - 2 * EDGE)


def _row(canvas: Canvas, y: int, cells: Sequence[object], size: int, colour: str) -> None:
    canvas.text((EDGE + 40, y), str(cells[0]), size, colour, "lm", room=COLUMN_ENDS[0] - 180)
    for end, cell in zip(COLUMN_ENDS, cells[1:], strict=True):
        canvas.text((end, y), str(cell), size, colour, "rm", room=145)


def _totals(view: BookView, standing: Standing) -> Series:
    own = ((at, s) for at, game in enumerate(view.games) for s in game.sheets_of(standing.player))
    return [(at, sheet.total) for at, sheet in own if sheet.total is not None]


def book_picture(view: BookView, words: Words) -> Image.Image:
    """The view has standings. Those who played most are plotted, as far as the colours go."""
    rows = view.standings[:MAX_ROWS]
    plotted = set(sorted(rows, key=lambda each: -each.games)[: len(COLOURS)])
    colours = dict(zip((each for each in rows if each in plotted), COLOURS, strict=False))
    top = HEAD + ROW * (len(rows) + 1) + 70
    canvas = Canvas(top + PLOT_HEIGHT + 80)
    days = (view.games[end].played.strftime(words("format.date")) for end in (0, -1))
    games = words("book.games", count=len(view.games))
    about = f"Kreuz & Quer  ·  {games}  ·  {' – '.join(dict.fromkeys(days))}"
    canvas.text((EDGE, 50), about, 26, MUTED, "lm", room=WIDTH - 2 * EDGE)
    canvas.text((EDGE, 112), view.title(words), 58, INK, "lm", True, WIDTH - 2 * EDGE)
    columns = "player", "games", "wins", "best", "average"
    _row(canvas, HEAD + ROW // 2, [words(f"column.{name}") for name in columns], 24, MUTED)
    for number, each in enumerate(rows, 1):
        y = HEAD + ROW * number + ROW // 2
        canvas.draw.line([(EDGE, y - ROW // 2), (WIDTH - EDGE, y - ROW // 2)], BAR, 2)
        _row(
            canvas,
            y,
            (each.player, each.games, each.wins, each.best, average(each, words)),
            32,
            INK,
        )
        if each in colours:
            canvas.draw.rectangle((EDGE + 2, y - 10, EDGE + 24, y + 12), colours[each])
    _plot(
        canvas, view, {colour: _totals(view, each) for each, colour in colours.items()}, top, words
    )
    return canvas.image
