"""An evening as one picture for the family chat: its winner, what is new, and each game."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from kq_vision.book.queries import BookView
from kq_vision.report import notes, phrases
from kq_vision.report.canvas import (
    ACCENT,
    BAR,
    EDGE,
    INK,
    MUTED,
    NOTE_PX,
    WIDTH,
    Canvas,
    distinct_names,
)
from kq_vision.report.overall_winner import verdict_sentences
from kq_vision.report.standings import colour_of
from kq_vision.sheets import GameSummary
from kq_vision.words import Words

# The layout of a game's card, in pixels.
TITLE_HEIGHT = 64
ROW_HEIGHT = 52
GAP = 24
TEXT_LEFT = EDGE + 20
TEXT_RIGHT = WIDTH - EDGE - 20
NAME_PX = 32
MAX_NAME_WIDTH = 360
BARS_RIGHT = 910  # The longest bar ends here.
MAX_GAMES = 12  # More would make a strip so long that no chat app shows it.


class _Scale(NamedTuple):
    """What makes the bars of all games comparable."""

    name_width: float  # In pixels. The bars begin beside the longest name.
    highest_total: int  # This total gets the longest bar.


def _add_game(
    canvas: Canvas, game: GameSummary, view: BookView, scale: _Scale, words: Words
) -> None:
    """Add a card with a bar for each player's total."""
    bar_left = TEXT_LEFT + scale.name_width + GAP
    pixels_per_point = (BARS_RIGHT - bar_left) / scale.highest_total
    sheets = notes.counted_in_order(game)
    height = TITLE_HEIGHT + ROW_HEIGHT * len(sheets) + 12
    top = canvas.add_space(height + GAP)
    canvas.draw.rounded_rectangle((EDGE, top, WIDTH - EDGE, top + height), 16, "white", BAR, 2)
    canvas.text((TEXT_LEFT, top + 36), words("game", number=game.number), 28, MUTED, "lm", True)
    verdict = notes.winner(game, words) if game.decided else words("book.undecided")
    canvas.text((TEXT_RIGHT, top + 36), verdict, 28, ACCENT, "rm", True, WIDTH - 320)
    for position, sheet in enumerate(sheets):
        y = top + TITLE_HEIGHT + ROW_HEIGHT * (position + 0.5)
        has_won = sheet.id in game.winners
        canvas.text((TEXT_LEFT, y), sheet.player, NAME_PX, INK, "lm", has_won, scale.name_width)
        bar_right = bar_left + pixels_per_point * (sheet.total or 0) + 1
        colour = MUTED if sheet.unnamed else colour_of(sheet.player, view)
        canvas.draw.rounded_rectangle((bar_left, y - 14, bar_right, y + 14), 6, colour)
        canvas.text((TEXT_RIGHT, y), phrases.points(sheet), 34, INK, "rm", has_won, 100)


def _verdict(games: Sequence[GameSummary], words: Words) -> list[str]:
    """Return the picture's headline, and then any sentence that explains it."""
    if len(games) == 1 and (winner := notes.winner(games[0], words)):
        return [winner]
    return verdict_sentences(games, words) or [words("ranking")]


def evening_picture(view: BookView, words: Words, news: Sequence[str] = ()) -> Image.Image:
    """Draw the games of one day. `news` holds the sentences from `news.what_is_new`."""
    sheets = [sheet for game in view.games for sheet in game.counted]
    canvas = Canvas(0, distinct_names((sheet.player for sheet in sheets), words))
    day = phrases.day(view.games[0].day, words)
    canvas.add_masthead(day, words("book.games", count=len(view.games)))
    headline, *explanation = _verdict(view.games, words)
    canvas.add_paragraph(headline, 48, bold=True)
    canvas.add_paragraph(" ".join(explanation), 24, MUTED)
    canvas.add_space(GAP // 2)
    for sentence in news:
        canvas.add_paragraph(sentence, 34, ACCENT, bold=True)
    canvas.add_space(GAP)

    name_width = max(canvas.width_of(sheet.player, NAME_PX, bold=True) for sheet in sheets)
    scale = _Scale(min(name_width, MAX_NAME_WIDTH), max(sheet.total or 1 for sheet in sheets))
    for game in view.games[-MAX_GAMES:]:
        _add_game(canvas, game, view, scale, words)
    if earlier := view.games[:-MAX_GAMES]:
        canvas.add_paragraph(words("evening.earlier-games", count=len(earlier)), NOTE_PX)
    for rules in dict.fromkeys(game.rules for game in view.games):
        canvas.add_paragraph(phrases.house_rules(rules, words), NOTE_PX)
    if any(sheet.unsure for sheet in sheets):
        canvas.add_paragraph(words("picture.unsure"), NOTE_PX, MUTED)
    canvas.add_space(EDGE - GAP)
    return canvas.image
