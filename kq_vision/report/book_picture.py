"""The standings and records as one picture for the family chat, above a plot of the totals.

The plot spaces the games evenly. On a true time axis, the games of one evening would lie on top of
each other.
"""

import itertools
import math
from collections.abc import Mapping, Sequence

from PIL import Image, ImageDraw

from kq_vision.book.queries import BookView
from kq_vision.report import phrases, standings
from kq_vision.report.canvas import (
    ACCENT,
    BAR,
    EDGE,
    INK,
    INNER_WIDTH,
    MUTED,
    NOTE_PX,
    WIDTH,
    Canvas,
    distinct_names,
)
from kq_vision.words import Words

MAX_ROWS = 20  # Players in the table. More would make the picture too long for a chat.
MAX_JOINED_GAMES = 40  # With more, lines from game to game are a tangle, so only dots are drawn.
MAX_TICKS = 5  # About so many labels stand along each axis.
OVERSAMPLING = 3  # Pillow's lines are jagged, so the plot is drawn this much larger and shrunk.
# The layout, in pixels.
ROW_HEIGHT = 52
COLUMN_ENDS = 500, 610, 750, 890, WIDTH - EDGE  # The right edge of each column of numbers.
AXIS_WIDTH = 70
PLOT_LEFT = EDGE + AXIS_WIDTH
PLOT_WIDTH = INNER_WIDTH - AXIS_WIDTH
PLOT_HEIGHT = 480
INSET = 30  # between the plot's border and its outermost points

# One player's results. Each is a game's position among the plotted games, and the player's total.
Series = list[tuple[int, int]]


def ticks(low: float, high: float) -> range:
    """Pick round numbers for an axis, from `low` or less to more than `high`."""
    steps = (first * 10**power for power in itertools.count() for first in (1, 2, 5))
    step = next(step for step in steps if step * MAX_TICKS >= high - low)
    return range(math.floor(low / step) * step, math.floor(high / step) * step + step + 1, step)


def unbroken_runs(series: Series) -> list[Series]:
    """Split a player's results at each game that the player missed, where the line must break."""
    runs: list[Series] = []
    for position, total in series:
        if not runs or position > runs[-1][-1][0] + 1:
            runs.append([])
        runs[-1].append((position, total))
    return runs


def _series(view: BookView, player: str) -> Series:
    series = []
    for position, game in enumerate(view.games):
        totals = [sheet.total for sheet in game.sheets_of(player)]
        series += [(position, total) for total in totals if total is not None]
    return series


def _x_of(position: int, game_count: int) -> float:
    """Return how far from the plot's left border a game lies."""
    share = position / (game_count - 1) if game_count > 1 else 0.5
    return INSET + share * (PLOT_WIDTH - 2 * INSET)


def _y_of(total: int, axis: range) -> float:
    """Return how far below the plot's upper border a total lies."""
    share = (axis[-1] - total) / (axis[-1] - axis[0])
    return INSET + share * (PLOT_HEIGHT - 2 * INSET)


def _plot(series_by_colour: Mapping[str, Series], game_count: int, axis: range) -> Image.Image:
    """Draw the plot without its labels."""
    image = Image.new("RGB", (PLOT_WIDTH * OVERSAMPLING, PLOT_HEIGHT * OVERSAMPLING), "white")
    draw = ImageDraw.Draw(image)
    for total in axis:
        y = _y_of(total, axis) * OVERSAMPLING
        draw.line([(0, y), (image.width, y)], BAR, 2 * OVERSAMPLING)
    radius = max(2, min(7, 60 / math.sqrt(game_count)))  # Many dots must not hide each other.
    for colour, series in series_by_colour.items():
        for run in unbroken_runs(series):
            points = [
                (_x_of(position, game_count) * OVERSAMPLING, _y_of(total, axis) * OVERSAMPLING)
                for position, total in run
            ]
            if game_count <= MAX_JOINED_GAMES:
                draw.line(points, colour, 3 * OVERSAMPLING, "curve")
            for point in points:
                draw.circle(point, radius * OVERSAMPLING, colour)
    return image.reduce(OVERSAMPLING)


def _add_game_labels(canvas: Canvas, view: BookView, words: Words) -> None:
    """Label a few games below the plot: by their days, or by number if all are of one day."""
    top = canvas.add_space(2 * EDGE)
    is_one_day = view.games[0].day == view.games[-1].day
    previous = ""
    for tick in range(MAX_TICKS):
        position = round(tick * (len(view.games) - 1) / (MAX_TICKS - 1))
        game = view.games[position]
        label = words("game", number=game.number) if is_one_day else phrases.day(game.day, words)
        if label != previous:
            x = PLOT_LEFT + _x_of(position, len(view.games))
            canvas.draw.line([(x, top), (x, top + 8)], MUTED, 2)
            canvas.text((x, top + 28), label, 22, MUTED)
        previous = label


def _add_plot(canvas: Canvas, view: BookView, plotted: Mapping[str, str], words: Words) -> None:
    """Add the plot with its caption and labels. `plotted` gives each colour's player."""
    series_by_colour = {colour: _series(view, player) for colour, player in plotted.items()}
    totals = [total for series in series_by_colour.values() for _, total in series]
    axis = ticks(min(totals), max(totals))
    canvas.add_paragraph(words("book.plot"), NOTE_PX, bold=True)
    top = canvas.add_space(PLOT_HEIGHT + 10) + 10
    canvas.image.paste(_plot(series_by_colour, len(view.games), axis), (PLOT_LEFT, top))
    for total in axis:
        position = PLOT_LEFT - 14, top + _y_of(total, axis)
        canvas.text(position, str(total), 24, MUTED, "rm", room=AXIS_WIDTH)
    _add_game_labels(canvas, view, words)


def _add_row(canvas: Canvas, cells: Sequence[str], size: int, colour: str) -> int:
    """Add a row of the table: a name and five numbers. Returns the y of the row's middle."""
    y = canvas.add_space(ROW_HEIGHT) + ROW_HEIGHT // 2
    name, *numbers = cells
    canvas.text((EDGE + 40, y), name, size, colour, "lm", room=COLUMN_ENDS[0] - 170)
    for end, number in zip(COLUMN_ENDS, numbers, strict=True):
        canvas.text((end, y), number, size, colour, "rm", room=125)
    return y


def _add_table(canvas: Canvas, view: BookView, plotted: Mapping[str, str], words: Words) -> None:
    """Add the standings. A plotted player's colour stands before the name, as the plot's key."""
    _add_row(canvas, [words(f"column.{name}") for name in standings.COLUMNS], 24, MUTED)
    rows = standings.rows(view, words)[:MAX_ROWS]
    for standing, row in zip(view.standings, rows, strict=False):
        y = _add_row(canvas, row, 32, INK)
        rule_y = y - ROW_HEIGHT // 2
        canvas.draw.line([(EDGE, rule_y), (WIDTH - EDGE, rule_y)], BAR, 2)
        colour = standings.colour_of(standing.player, view)
        if plotted[colour] == standing.player:
            canvas.draw.rectangle((EDGE + 2, y - 10, EDGE + 24, y + 12), colour)


def _players_to_plot(view: BookView) -> dict[str, str]:
    """Choose the player to plot in each colour. If two share it, take the one with more games."""
    plotted: dict[str, str] = {}
    for standing in sorted(view.standings[:MAX_ROWS], key=lambda standing: -standing.games):
        plotted.setdefault(standings.colour_of(standing.player, view), standing.player)
    return plotted


def _small_print(view: BookView, words: Words) -> list[str]:
    """Say what the table leaves out, and explain a question mark in it."""
    notes = standings.left_out(view, words)
    best_column = standings.COLUMNS.index("best")
    if any(row[best_column].endswith("?") for row in standings.rows(view, words)[:MAX_ROWS]):
        notes.append(words("picture.unsure"))
    return notes


def book_picture(view: BookView, words: Words) -> Image.Image:
    """Draw the standings, the records and the plot. The view must have at least one player."""
    canvas = Canvas(0, distinct_names((standing.player for standing in view.standings), words))
    days = dict.fromkeys(phrases.day(game.day, words) for game in (view.games[0], view.games[-1]))
    canvas.add_masthead(words("book.games", count=len(view.games)), " – ".join(days))
    canvas.add_paragraph(standings.title(view, words), 54, bold=True)
    canvas.add_paragraph(standings.leader(view, words), 34, ACCENT, bold=True)
    canvas.add_space(10)
    plotted = _players_to_plot(view)
    _add_table(canvas, view, plotted, words)
    canvas.add_space(16)
    for record in standings.records(view, words):
        canvas.add_paragraph(record, NOTE_PX)
    for note in _small_print(view, words):
        canvas.add_paragraph(note, NOTE_PX, MUTED)
    canvas.add_space(24)
    _add_plot(canvas, view, plotted, words)
    return canvas.image
