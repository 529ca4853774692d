"""Ask about the uncertain cells, one key for each."""

import itertools

from rich.text import Text

from kq_rules.sheet import CELL_NAMES
from kq_vision.app.parsing import MAX_NAME_LENGTH
from kq_vision.app.review import Place, Questionnaire
from kq_vision.app.scorekeeper import Scorekeeper
from kq_vision.cli import keys, output
from kq_vision.cli.scan import Request
from kq_vision.errors import ScanError
from kq_vision.pipeline import straighten
from kq_vision.report import blocks, terminal
from kq_vision.report.grid import DOUBT_STYLE, grid_lines
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell
from kq_vision.words import Words

MANY_QUESTIONS = 5  # from here on, it offers to ask only those that could change a winner
_MOVES = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class _Screen:
    def __init__(self, questions: Questionnaire, words: Words) -> None:
        self.questions, self.words = questions, words
        self.console = output.console(stderr=True)

    def _picture(self, sheet: str, cell: int) -> list[Text]:
        keeper = self.questions.keeper
        try:
            patches = straighten(keeper.photo(sheet), keeper.evidence(sheet).sighting.crossings)
        except ScanError:  # moved, changed or deleted since it was read
            return []
        colour = self.console.color_system in ("256", "truecolor") and not self.console.no_color
        return blocks.cell_picture(patches[cell], colour, not self.console.options.ascii_only)

    def _question(self, sheet: Sheet, cell: int) -> str:
        name, digit = CELL_NAMES[cell], digits_by_cell(sheet)[CELL_NAMES[cell]]
        kind = "answered" if name in sheet.answered else "guess"
        kind = "unreadable" if name in sheet.unreadable else kind
        return self.words(
            f"review.{kind}", cell=name, guess=self.words("empty") if digit is None else digit
        )

    def _offer(self) -> str:
        every, deciding = (len(self.questions.open_places(only)) for only in (False, True))
        contest = any(len(game.ranking) > 1 for game in self.questions.keeper.result.games)
        if contest and not self.questions.only_deciding and deciding < every >= MANY_QUESTIONS:
            return self.words("review.only-deciding", count=deciding)
        return ""

    def draw(self, place: Place) -> None:
        sheet, cell, words = self.questions.keeper.sheet(place[0]), place[1], self.words
        left = self.questions.open_places(self.questions.only_deciding)
        grid = grid_lines(sheet.digits, sheet.score, None, sheet.uncertain, CELL_NAMES[cell])
        grid += [Text(), Text(f"   {terminal.total_line(sheet, words)}", "bold")]
        grid += [Text(f"   {words('review.left', count=len(left))}")]
        beside = itertools.zip_longest(self._picture(sheet.id, cell), grid, fillvalue=Text())
        with self.console:  # one write, so that it doesn't flicker
            self.console.clear()
            self.console.print(terminal.heading(sheet), no_wrap=True)
            for picture, line in beside:
                self.console.print(Text.assemble(picture, " ", line), no_wrap=True)
            if "place-in-doubt" in sheet.remarks:
                self.console.print(words("note.place-in-doubt"), style=DOUBT_STYLE)
            for hint in filter(
                None, (words("review.keys"), words("review.more-keys"), self._offer())
            ):
                self.console.print(hint, style="dim")
            self.console.print(self._question(sheet, cell), style="bold")

    def ask_name(self, sheet: Sheet) -> bool:
        """False where the person wants no more of these questions."""
        self.console.print(self.words("review.name", player=sheet.player), end=" ", soft_wrap=True)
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
            self.questions.keeper.name(sheet.id, name)
        return key == "enter"

    def obey(self, key: str, place: Place) -> None:
        questions, sheet = self.questions, self.questions.keeper.sheet(place[0])
        if key in tuple("0123456789"):
            questions.answer(place, int(key))
        elif key == "enter" and CELL_NAMES[place[1]] not in sheet.unreadable:
            digit = digits_by_cell(sheet)[CELL_NAMES[place[1]]]
            questions.answer(place, EMPTY if digit is None else digit)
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
            self.ask_name(sheet)


def review(keeper: Scorekeeper, request: Request) -> None:
    questions = Questionnaire(keeper)
    screen = _Screen(questions, request.words)
    with keys.single_keys():
        if questions.place:
            with screen.console.screen(hide_cursor=False):
                while place := questions.place:
                    screen.draw(place)
                    if (key := keys.read_key().lower()) in ("q", "escape"):
                        return
                    screen.obey(key, place)
        for sheet in [sheet for game in keeper.result.games for sheet in game.counted]:
            if sheet.unnamed:
                screen.console.print(
                    terminal.heading(sheet), *grid_lines(sheet.digits, None, None), sep="\n"
                )
                if not screen.ask_name(sheet):
                    return
