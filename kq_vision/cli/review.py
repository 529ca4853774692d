"""Ask about the uncertain cells, one key for each."""

import itertools
import re
from functools import lru_cache

import numpy as np
from rich.text import Text

from kq_rules.sheet import CELL_NAMES
from kq_vision.cli import keys, output
from kq_vision.cli.questionnaire import Place, Questionnaire
from kq_vision.cli.request import Request
from kq_vision.digits.reader import EMPTY
from kq_vision.errors import ScanError
from kq_vision.games.entry import Entry
from kq_vision.games.scoring import Result
from kq_vision.imaging.patches import Array
from kq_vision.imaging.photo import Photo, read_file
from kq_vision.pipeline import straighten
from kq_vision.report import blocks, terminal
from kq_vision.report.grid import DOUBT_STYLE, grid_lines
from kq_vision.store.answers import MAX_NAME_LENGTH, Corrections
from kq_vision.words import Words

MANY_QUESTIONS = 5  # from here on, it offers to ask only those that could change a winner
_MOVES = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_CAMERA_NAME = re.compile(r"(?i)\d{4}|^(img|dsc|pxl|image|photo|foto|bild|scan)[\W_]*\d")


@lru_cache(maxsize=4)
def _patches(path: str, crossings: bytes) -> Array | None:
    try:
        return straighten(Photo(read_file(path)), np.frombuffer(crossings).reshape(7, 7, 2))
    except ScanError:  # moved or deleted since it was read
        return None


class _Screen:
    def __init__(self, questions: Questionnaire, words: Words) -> None:
        self.questions, self.words = questions, words
        self.console = output.console(stderr=True)

    def _picture(self, entry: Entry, cell: int) -> list[Text]:
        patches = _patches(entry.photo, entry.crossings.astype(float).tobytes())
        if patches is None:
            return []
        colour = self.console.color_system in ("256", "truecolor") and not self.console.no_color
        return blocks.cell_picture(patches[cell], colour, not self.console.options.ascii_only)

    def _question(self, result: Result, cell: int) -> str:
        words, chances = self.words, result.chances[cell]
        first, second = np.argsort(-chances, kind="stable")[:2].tolist()
        guess, other = (words("empty") if v == EMPTY else v for v in (first, second))
        if cell in result.entry.answers:
            return words("review.answered", cell=CELL_NAMES[cell], guess=guess)
        key = "review.unreadable" if result.entry.is_unreadable(cell) else "review.guess"
        share, other_share = (min(99, round(100 * chances[value])) for value in (first, second))
        return words(
            key,
            cell=CELL_NAMES[cell],
            guess=guess,
            share=share,
            other=other,
            other_share=other_share,
        )

    def _offer(self) -> str:
        every, deciding = (len(self.questions.open_places(only)) for only in (False, True))
        contest = any(len(game.ranking) > 1 for game in self.questions.games)
        if contest and not self.questions.only_deciding and deciding < every >= MANY_QUESTIONS:
            return self.words("review.only-deciding", count=deciding)
        return ""

    def draw(self, place: Place) -> None:
        result, cell, words = self.questions.result(place[0]), place[1], self.words
        sheet, left = result.sheet, self.questions.open_places(self.questions.only_deciding)
        grid = grid_lines(sheet.digits, sheet.score, None, sheet.uncertain, CELL_NAMES[cell])
        grid += [Text(), Text(f"   {terminal.total_line(result, words)}", "bold")]
        grid += [Text(f"   {words('review.left', count=len(left))}")]
        beside = itertools.zip_longest(self._picture(result.entry, cell), grid, fillvalue=Text())
        with self.console:  # one write, so that it doesn't flicker
            self.console.clear()
            self.console.print(terminal.heading(result), no_wrap=True)
            for picture, line in beside:
                self.console.print(Text.assemble(picture, " ", line), no_wrap=True)
            if result.place_in_doubt:
                self.console.print(words("note.place-in-doubt"), style=DOUBT_STYLE)
            for hint in filter(
                None, (words("review.keys"), words("review.more-keys"), self._offer())
            ):
                self.console.print(hint, style="dim")
            self.console.print(self._question(result, cell), style="bold")

    def ask_name(self, result: Result) -> bool:
        """False where the person wants no more of these questions."""
        self.console.print(
            self.words("review.name", player=result.entry.player), end=" ", soft_wrap=True
        )
        name = ""
        while (key := keys.read_key()) not in ("enter", "escape"):
            if key == "backspace" and name:
                name = name[:-1]
                print("\b \b", end="", file=self.console.file, flush=True)
            elif len(key) == 1 and key.isprintable() and len(name) < MAX_NAME_LENGTH:
                name += key
                self.console.print(key, end="")
        self.console.print()
        if name.strip() and key == "enter":
            self.questions.name(result.sheet.id, name)
        return key == "enter"

    def obey(self, key: str, place: Place) -> None:
        questions, result = self.questions, self.questions.result(place[0])
        if key in tuple("0123456789"):
            questions.answer(place, int(key))
        elif key == "enter":
            questions.answer(place, int(result.chances[place[1]].argmax()))
        elif key in ("e", "l", "-"):  # empty, leer
            questions.answer(place, EMPTY)
        elif key in ("s", " "):
            questions.skip(place)
        elif key in ("b", "z", "backspace"):  # back, zurück
            questions.back()
        elif key in _MOVES:
            questions.move(place, *_MOVES[key])
        elif key == "tab":
            questions.next_sheet(place)
        elif key == "w":
            questions.keep_to_deciding()
        elif key == "n":
            self.ask_name(result)


def review(entries: dict[str, Entry], store: Corrections, request: Request) -> None:
    """Puts the answers into `entries`, and into the store as each is given."""
    questions = Questionnaire(entries, store, request.rules, request.game)
    screen = _Screen(questions, request.words)
    with keys.single_keys():
        if questions.place:
            with screen.console.screen(hide_cursor=False):
                while place := questions.place:
                    screen.draw(place)
                    if (key := keys.read_key().lower()) in ("q", "escape"):
                        return
                    screen.obey(key, place)
        shared = {entry.digest for entry in entries.values() if entry.index}
        for result in [r for game in questions.games for r in game.distinct]:
            entry = result.entry
            if not entry.name and (entry.digest in shared or _CAMERA_NAME.search(entry.player)):
                screen.console.print(
                    terminal.heading(result), *grid_lines(result.sheet.digits, None, None), sep="\n"
                )
                if not screen.ask_name(result):
                    return
