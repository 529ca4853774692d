"""Play simulated families' evenings in order, answering only what is asked.

python -m tools.season DATA/digits/train [--families 12]

The sheets are close-ups in the hands of writers that training holds out, so no field is searched.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_vision.actions import changes
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.scan_book import ScanBook
from kq_vision.actions.scanned_games import Scan
from kq_vision.actions.step import Change
from kq_vision.book import pictures
from kq_vision.book.scorebook import Scorebook
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.verdicts import load_games
from kq_vision.digits import network
from kq_vision.digits.reader import Reading
from kq_vision.digits.sighting import Sighting
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.scoring.doubts import WHICH_GAME
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from kq_vision.sheets import Game
from tools.datasets.digits import held_out
from tools.synth.filling import Filling
from tools.synth.glyphs import GlyphSource, Pen
from tools.synth.page import draw_page
from tools.synth.photos import throw_digits
from tools.synth.play import played
from tools.training.close_ups import PAGE_CELL_PX, close_up

PLAYERS = ("Anna", "Jonas", "Oma", "Paul")
FIRST_EVENING = datetime(2025, 1, 4, 19)
GAMES_AN_EVENING = 2
MAX_ROUNDS = 6  # of answers on one evening
BLUR = 0.7  # of what training draws
BLANK = pictures.encode(np.full((576, 576), 255, np.uint8))  # stands in for a sheet's picture
ODD_FORMS = ((7, 4), (3, 2), (9, 4), (5, 6))  # a digit, and the one that it is written like


class Written(NamedTuple):
    digits: list[int]
    reading: Reading


Season = Sequence[Sequence[Written]]  # by game and player


def with_odd_form(own: GlyphSource, other: GlyphSource, digit: int, like: int) -> GlyphSource:
    """A hand that writes `digit` as the `other` writer writes the digit `like`."""
    return lambda wanted: other(like) if wanted == digit else own(wanted)


def draw_season(
    hands: Sequence[GlyphSource], games: int, shared: bool, seed: int, skilled: bool = False
) -> Season:
    """Draw and read each player's sheets. Their throws are `shared`, or each player's own.

    Players who aren't `skilled` put them anywhere.
    """
    rng = np.random.default_rng(seed)

    def write(hand: GlyphSource, throws: list[int]) -> Written:
        digits = rng.permutation(throws if shared else throw_digits(rng)).tolist()
        if skilled:
            digits = played(digits, rng)
        page = draw_page("bars", Filling(digits, hand, Pen.random(rng)), rng, PAGE_CELL_PX)
        return Written(digits, network.read(close_up(page, rng, blur=BLUR).patches))

    every_throws = [throw_digits(rng) for _ in range(games)]
    return [[write(hand, throws) for hand in hands] for throws in every_throws]


def photo_of(reading: Reading, game: int, player: int) -> SheetPhoto:
    """A photo that shows this reading. Its id is "GAME.PLAYER"."""
    evening, number = divmod(game, GAMES_AN_EVENING)
    time = PhotoTime(FIRST_EVENING + timedelta(weeks=evening, minutes=30 * number + player / 4))
    key, source = f"{game}.{player}", Source(f"IMG_{game:02}{player:02}.jpg")
    sighting = Sighting(0, pictures.CROSSINGS, reading)
    return SheetPhoto(key, key, source, time, sighting, picture=BLANK)


def _place(sheet: str) -> tuple[int, int]:
    game, player = sheet.split(".")
    return int(game), int(player)


def _answers(games: Sequence[Game], season: Season) -> Iterator[tuple[str, Change[None]]]:
    """The true answer to all that is asked, each with its sheet. Names come first, on their own."""

    def name(sheet: str) -> Change[None]:
        return changes.SetName(sheet, PLAYERS[_place(sheet)[1]])

    def move(sheet: str) -> Change[None]:
        game, player = _place(sheet)
        return changes.MoveSheet(sheet, f"{game}.{0 if player else 1}")

    def fix(sheet: str, cell: int) -> Change[None]:
        game, player = _place(sheet)
        return changes.SetCell(sheet, cell, season[game][player].digits[cell])

    if unnamed := [sheet.id for game in games for sheet in game.counted if sheet.unnamed]:
        yield from ((sheet, name(sheet)) for sheet in unnamed)
        return
    for game in games:
        for doubt in game.doubts:
            if doubt.sheet and doubt.code in WHICH_GAME:
                yield doubt.sheet, move(doubt.sheet)
        asked = [(doubt.sheet or "", cell) for doubt in game.doubts for cell in doubt.cells]
        asked += [(each.sheet, cell) for each in game.questions for cell in each.cells]
        for sheet, cell in asked:
            yield sheet, fix(sheet, CELL_NAMES.index(cell))


def _kept_games(book: Scorebook, season: Season, number: int) -> list[Game]:
    sheets = [f"{number}.{player}" for player in range(len(season[number]))]
    with book.read() as db:
        return load_games(db, games_holding(db, sheets))


def play(season: Season) -> Counter[str]:
    """Count, for the evenings after the first, what was asked and what the scorebook got right."""
    book, asked, count = open_scorebook(None), Counter[int](), Counter[str]()
    for first in range(0, len(season), GAMES_AN_EVENING):
        photos = []
        for number, sheets in list(enumerate(season))[first : first + GAMES_AN_EVENING]:
            photos += [photo_of(each.reading, number, n) for n, each in enumerate(sheets)]
        scan = Scan(ScanBook(book), photos, [], Settings(Rules(), datetime.now()))
        for _ in range(MAX_ROUNDS):
            for sheet, answer in list(_answers(scan.result.games, season)):
                asked[_place(sheet)[0]] += 1
                scan.change(answer)
        scan.keep()
    for number in range(GAMES_AN_EVENING, len(season)):
        true = [score_sheet(as_rows(each.digits)).total for each in season[number]]
        winners = {f"{number}.{n}" for n, total in enumerate(true) if total == max(true)}
        kept = _kept_games(book, season, number)
        totals = {(sheet.id, sheet.player, sheet.total) for game in kept for sheet in game.counted}
        count.update(
            games=1,
            sheets=len(true),
            answers=asked[number],
            unasked=int(not asked[number]),
            misled=int(any(game.decided and game.winners != winners for game in kept)),
            open=int(not all(game.decided for game in kept)),
            totals=sum((f"{number}.{n}", PLAYERS[n], t) in totals for n, t in enumerate(true)),
        )
    return count


def figures(count: Counter[str]) -> str:
    shares = [f"{key} {count[key] / count['games']:.1%}" for key in ("unasked", "misled", "open")]
    answers, totals = count["answers"] / count["games"], count["totals"] / count["sheets"]
    return f"{count['games']} games: answers {answers:.2f} {' '.join(shares)} totals {totals:.1%}"


def main(digits: Path, families: int = 12, games: int = 8, seed: int = 0) -> None:
    """Print the figures with and without shared throws, and with and without an odd form."""
    rng, sources = np.random.default_rng(seed), held_out(digits)
    writers = [*sources["swiss"], *sources["pendigits"]]
    for odd, shared in ((False, True), (False, False), (True, True), (True, False)):
        count = Counter[str]()
        for family in range(families):
            *hands, other = (writers[n].handwriting(rng) for n in rng.permutation(len(writers))[:5])
            if odd:
                hands[0] = with_odd_form(hands[0], other, *ODD_FORMS[family % len(ODD_FORMS)])
            count.update(play(draw_season(hands, games, shared, seed + family, skilled=True)))
        print(f"odd form {odd}, shared throws {shared}, {figures(count)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
