"""An evening's games and its winner, as one picture for the family chat."""

from PIL import Image

from kq_vision.book.queries import BookView
from kq_vision.report import notes, phrases
from kq_vision.report.canvas import ACCENT, BAR, INK, MUTED, WIDTH, Canvas, wrapped
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.standings import colour_of
from kq_vision.sheets import Game
from kq_vision.words import Words

EDGE, HEAD, HEADLINE_STEP, TITLE, ROW, GAP = 40, 100, 66, 64, 52, 24  # pixels
NAME_END, BAR_END = 440, WIDTH - 170  # where a row's bar may begin and end
MAX_GAMES = 12  # the last ones; more make a strip that no chat shows


def _game(canvas: Canvas, game: Game, view: BookView, top: int, highest: int, words: Words) -> None:
    bottom = top + TITLE + ROW * len(game.counted) + 12
    canvas.draw.rounded_rectangle((EDGE, top, WIDTH - EDGE, bottom), 16, "white", BAR, 2)
    canvas.text((EDGE + 20, top + 36), words("game", number=game.number), 28, MUTED, "lm", True)
    verdict = notes.winner(game, words) if game.decided else words("book.undecided")
    canvas.text((WIDTH - EDGE - 20, top + 36), verdict, 28, ACCENT, "rm", True, WIDTH - 320)
    for number, sheet in enumerate(s for s in notes.in_order(game) if not s.dropped):
        y, won = top + TITLE + ROW * number + ROW // 2, sheet.id in game.winners
        canvas.text((EDGE + 20, y), sheet.player, 32, INK, "lm", won, NAME_END - EDGE - 40)
        end = NAME_END + (BAR_END - NAME_END) * (sheet.total or 0) / highest
        colour = MUTED if sheet.unnamed else colour_of(sheet.player, view)
        canvas.draw.rounded_rectangle((NAME_END, y - 14, end + 1, y + 14), 6, colour)
        canvas.text((WIDTH - EDGE - 20, y), phrases.points(sheet), 34, INK, "rm", won, 100)


def evening_picture(view: BookView, words: Words) -> Image.Image:
    """Draw the games of one day, each with a bar for each total."""
    games = view.games[-MAX_GAMES:]
    only = notes.winner(games[0], words) if len(games) == 1 else ""
    headline = wrapped(
        evening_winner(view.games, words) or only or words("ranking"), 48, WIDTH - 200
    )
    heights = [TITLE + ROW * len(game.counted) + 12 + GAP for game in games]
    rules = dict.fromkeys(phrases.house_rules(game.rules, words) for game in games)
    remarks = [line for text in rules for line in wrapped(text, 24, WIDTH - 2 * EDGE)]
    top = HEAD + HEADLINE_STEP * len(headline)
    canvas = Canvas(top + sum(heights) + 36 * len(remarks) + EDGE - GAP)
    day = phrases.day(games[0].day, words)
    about = f"Kreuz & Quer  ·  {day}  ·  {words('book.games', count=len(view.games))}"
    canvas.text((EDGE, 50), about, 26, MUTED, "lm")
    for number, line in enumerate(headline):
        canvas.text(
            (EDGE, HEAD + 12 + HEADLINE_STEP * number), line, 48, INK, "lm", True, WIDTH - 2 * EDGE
        )
    highest = max(sheet.total or 1 for game in games for sheet in game.counted)
    for game, height in zip(games, heights, strict=True):
        _game(canvas, game, view, top, highest, words)
        top += height
    for number, line in enumerate(remarks):
        canvas.text((EDGE, top + 8 + 36 * number), line, 24, INK, "lm")
    return canvas.image
