"""Play simulated families' evenings in order, answering only what is asked.

python -m tools.season DATA/digits/train [--families 12] [--shared-throws] [--odd-form]

The sheets are written by the writers that training holds out. They are drawn as close-ups, so no
field has to be found, and the figures say how well reading, learning and asking work together.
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
MAX_ROUNDS = 6  # of questions and answers on one evening
BLUR = 0.7  # as a share of the blur that training draws
BLANK = pictures.encode(np.full((576, 576), 255, np.uint8))  # stands in for a sheet's picture
ODD_FORMS = ((7, 4), (3, 2), (9, 4), (5, 6))  # a digit, and the one that it is written like


class Written(NamedTuple):
    """One simulated sheet: its true digits, and what the network read."""

    digits: list[int]
    reading: Reading


Season = Sequence[Sequence[Written]]  # the sheets, by game and then by player


def with_odd_form(writer: GlyphSource, other: GlyphSource, digit: int, like: int) -> GlyphSource:
    """Make a writer whose `digit` looks like the `other` writer's digit `like`."""
    return lambda wanted: other(like) if wanted == digit else writer(wanted)


def draw_season(
    writers: Sequence[GlyphSource], games: int, shared: bool, seed: int, skilled: bool = False
) -> Season:
    """Draw and read each player's sheet for each game.

    The throws are `shared`, or else each player has their own. `skilled` players put their throws
    where they score, and others put them anywhere.
    """
    rng = np.random.default_rng(seed)

    def write(writer: GlyphSource, throws: list[int]) -> Written:
        digits = rng.permutation(throws if shared else throw_digits(rng)).tolist()
        if skilled:
            digits = played(digits, rng)
        page = draw_page("bars", Filling(digits, writer, Pen.random(rng)), rng, PAGE_CELL_PX)
        return Written(digits, network.read(close_up(page, rng, blur=BLUR).patches))

    throws_by_game = [throw_digits(rng) for _ in range(games)]
    return [[write(writer, throws) for writer in writers] for throws in throws_by_game]


def photo_of(reading: Reading, game: int, player: int) -> SheetPhoto:
    """Make a photo that shows this reading. Its id is "GAME.PLAYER", such as "3.0"."""
    evening, number = divmod(game, GAMES_AN_EVENING)
    time = PhotoTime(FIRST_EVENING + timedelta(weeks=evening, minutes=30 * number + player / 4))
    photo_id = f"{game}.{player}"
    source = Source(f"IMG_{game:02}{player:02}.jpg")
    sighting = Sighting(0, pictures.CROSSINGS, reading)
    return SheetPhoto(photo_id, photo_id, source, time, sighting, picture=BLANK)


def _game_and_player(sheet_id: str) -> tuple[int, int]:
    game, player = sheet_id.split(".")
    return int(game), int(player)


def _answers(games: Sequence[Game], season: Season) -> Iterator[tuple[str, Change[None]]]:
    """Yield the true answer to everything that is asked, each with its sheet's id.

    While a sheet has no name, only names are given, as they may settle the other questions.
    """
    nameless = [sheet.id for game in games for sheet in game.counted if sheet.unnamed]
    for sheet_id in nameless:
        yield sheet_id, changes.SetName(sheet_id, PLAYERS[_game_and_player(sheet_id)[1]])
    if nameless:
        return
    for game in games:
        asked = []
        for doubt in game.doubts:
            if doubt.sheet and doubt.code in WHICH_GAME:
                number, player = _game_and_player(doubt.sheet)
                yield doubt.sheet, changes.MoveSheet(doubt.sheet, f"{number}.{0 if player else 1}")
            asked += [(doubt.sheet or "", name) for name in doubt.cells]
        for question in (*game.questions, *game.digit_checks):
            asked += [(question.sheet, name) for name in question.cells]
        for sheet_id, name in dict.fromkeys(asked):
            number, player = _game_and_player(sheet_id)
            cell = CELL_NAMES.index(name)
            yield sheet_id, changes.SetCell(sheet_id, cell, season[number][player].digits[cell])


def _play_evening(book: Scorebook, season: Season, first_game: int) -> Counter[int]:
    """Scan an evening's photos, answer the questions, and keep it. Returns the answers by game."""
    photos = []
    for number, sheets in list(enumerate(season))[first_game : first_game + GAMES_AN_EVENING]:
        photos += [photo_of(sheet.reading, number, player) for player, sheet in enumerate(sheets)]
    scan = Scan(ScanBook(book), photos, [], Settings(Rules(), datetime.now()))
    answer_counts: Counter[int] = Counter()
    for _ in range(MAX_ROUNDS):
        answers = list(_answers(scan.result.games, season))
        if not answers:
            break
        answer_counts.update(_game_and_player(sheet_id)[0] for sheet_id, _ in answers)
        scan.change(*(answer for _, answer in answers))
    scan.keep()
    return answer_counts


def _kept_games(book: Scorebook, season: Season, number: int) -> list[Game]:
    """Load the kept games that hold the sheets of one true game."""
    sheet_ids = [f"{number}.{player}" for player in range(len(season[number]))]
    with book.read() as db:
        return load_games(db, games_holding(db, sheet_ids))


def play(season: Season) -> Counter[str]:
    """Play a season, and count what was asked and what the scorebook got right.

    The first evening is not counted, as the scanner is only meeting the players then. The counts
    are of games, sheets, answers, games that needed no answer ("unasked"), games decided for the
    wrong winners ("misled"), undecided games ("open"), and right totals.
    """
    book = open_scorebook(None)
    answer_counts: Counter[int] = Counter()
    for first_game in range(0, len(season), GAMES_AN_EVENING):
        answer_counts += _play_evening(book, season, first_game)

    count: Counter[str] = Counter()
    for number in range(GAMES_AN_EVENING, len(season)):
        totals = [score_sheet(as_rows(sheet.digits)).total for sheet in season[number]]
        truth = {(f"{number}.{n}", PLAYERS[n], total) for n, total in enumerate(totals)}
        winners = {sheet_id for sheet_id, _, total in truth if total == max(totals)}
        games = _kept_games(book, season, number)
        kept = {(sheet.id, sheet.player, sheet.total) for game in games for sheet in game.counted}
        count.update(
            games=1,
            sheets=len(totals),
            answers=answer_counts[number],
            unasked=int(not answer_counts[number]),
            misled=int(any(game.decided and game.winners != winners for game in games)),
            open=int(not all(game.decided for game in games)),
            totals=len(truth & kept),
        )
    return count


def figures(count: Counter[str]) -> str:
    """Put the counts from `play` into one line: answers for each game, and the rest as shares."""
    shares = [f"{key} {count[key] / count['games']:.1%}" for key in ("unasked", "misled", "open")]
    answers = count["answers"] / count["games"]
    totals = count["totals"] / count["sheets"]
    return f"{count['games']} games: answers {answers:.2f} {' '.join(shares)} totals {totals:.1%}"


def main(
    digits: Path,
    families: int = 12,
    games: int = 8,
    shared_throws: bool = False,
    odd_form: bool = False,
    seed: int = 0,
) -> None:
    """Play one season for each family, and print the figures of all together.

    With --odd-form, one player of each family writes a digit as another writer writes another.
    """
    sources = held_out(digits)
    everybody = [*sources["swiss"], *sources["pendigits"]]
    count: Counter[str] = Counter()
    for family in range(families):
        rng = np.random.default_rng([seed, family])
        chosen = rng.permutation(len(everybody))[: len(PLAYERS) + 1]
        *writers, other = (everybody[index].handwriting(rng) for index in chosen)
        if odd_form:
            writers[0] = with_odd_form(writers[0], other, *ODD_FORMS[family % len(ODD_FORMS)])
        count += play(draw_season(writers, games, shared_throws, seed + family, skilled=True))
    print(figures(count))


if __name__ == "__main__":
    typer.run(main)
