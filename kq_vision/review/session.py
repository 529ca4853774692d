"""Where a review stands: which question is up, and what an answer does. It knows no terminal."""

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.book import edits
from kq_vision.book.selection import Change, Selection
from kq_vision.errors import UsageError
from kq_vision.report.notes import in_order
from kq_vision.report.phrases import unknown_cells
from kq_vision.review import choices, questions
from kq_vision.review.choices import MAX_CHOICES, Choice
from kq_vision.review.questions import Question
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell

_SQUARE = np.array([(0, 0), (SIZE, 0), (SIZE, SIZE), (0, SIZE)], np.float32)  # a field, in cells


class Review:
    """A walk through the questions about some games.

    Every answer is stored at once. Where a method raises a `KqError`, nothing has changed.
    """

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self._only_deciding = False
        self._passed: set[Question] = set()
        self._filling: set[str] = set()  # sheets whose empty cells are asked for
        self._trail: list[Question] = []
        self._done: list[tuple[int, Question]] = []  # the steps that it can undo
        self._players: dict[str, str] = {}  # in a lasting order, so that each keeps a key
        self._browsing = False  # the person went to this cell, and was not asked about it
        self._return_to: Question | None = None
        first, *others = self._listed()
        start = Question("ranking" if others else "cell", first)
        self.question = next(iter(self.waiting()), start)
        self._browsing = self.question is start

    # What is up

    @property
    def sheet(self) -> Sheet:
        """The sheet that is up, in the photo that is ranked."""
        sheet = self.selection.sheet(self.question.sheet)
        return self.selection.sheet(sheet.duplicate_of) if sheet.duplicate_of else sheet

    @property
    def is_aside(self) -> bool:
        """The person turned to this matter from another, which waits."""
        return self._return_to is not None

    def _listed(self) -> list[str]:
        games = self.selection.result.games
        return [sheet.id for game in games for sheet in in_order(game) if sheet.digits]

    def waiting(self) -> list[Question]:
        """What is still to be asked before the ranking."""
        result = self.selection.result
        blanks = [
            question
            for sheet in map(self.selection.sheet, self._filling)
            for question in questions.blank_questions(sheet)
            if not sheet.dropped
        ]
        listed = questions.pressing if self._only_deciding else questions.everything
        return [each for each in dict.fromkeys(blanks + listed(result)) if each not in self._passed]

    def choices(self) -> list[Choice]:
        question, result = self.question, self.selection.result
        if question.doubt:
            return choices.about_doubt(question.doubt, self.sheet, result)
        offer = choices.about_sheet if question.kind == "belongs" else choices.originals
        return offer(self.sheet, result)

    def players(self) -> list[str]:
        """List the players who get a key. The likely ones are always among them."""
        here = [sheet.player for sheet in self.selection.result.sheets if not sheet.unnamed]
        names = [*here, *self.selection.known_players(), *self.sheet.suggested]
        self._players |= {name_key(name): name for name in names}
        chosen = list(dict.fromkeys(map(name_key, [*self.sheet.suggested, *names])))[:MAX_CHOICES]
        return [name for key, name in self._players.items() if key in chosen]

    # Going about

    def _go(self, question: Question, browsing: bool = False) -> None:
        self._trail.append(self.question)
        self.question, self._browsing, self._return_to = question, browsing, None

    def turn_to(self, kind: str) -> None:
        """Turn to another matter of the same sheet. Afterwards it goes on where it was."""
        origin, browsing = self._return_to or self.question, self._browsing
        if kind == "cell":
            self._go(Question(kind, self.sheet.id), browsing=True)
        elif kind != self.question.kind:
            self._go(Question(kind, self.sheet.id), browsing)
            self._return_to = origin if kind != "ranking" else None

    def go_on(self) -> None:
        """Go to the next question, else to the ranking."""
        origin, waiting = self._return_to, self.waiting()
        if origin and (origin in waiting or origin.kind == "ranking" or self._browsing):
            self._go(origin, self._browsing)
        else:
            self._go(waiting[0] if waiting else Question("ranking", self.question.sheet))

    def skip(self) -> None:
        self._passed.add(self.question)
        self.go_on()

    def skip_names(self) -> None:
        if not self._return_to:
            self._passed |= {each for each in self.waiting() if each.kind == "name"}
        self.go_on()

    def back(self) -> None:
        if self._trail:
            self.question, self._browsing, self._return_to = self._trail.pop(), False, None

    def step(self, right: int, down: int) -> None:
        row, column = divmod(self.question.cell, SIZE)
        cell = (row + down) % SIZE * SIZE + (column + right) % SIZE
        self.question, self._browsing = Question("cell", self.sheet.id, cell), True

    def other_sheet(self, by: int) -> None:
        """Go to another sheet in the ranking's order. Unless the ranking is up, its cells show."""
        listed = self._listed()
        sheet = listed[(listed.index(self.sheet.id) + by) % len(listed)]
        if self.question.kind == "ranking":
            self.question = Question("ranking", sheet)
        else:
            self._go(Question("cell", sheet), browsing=True)

    def ask_all(self) -> None:
        """Ask everything, also what was skipped."""
        self._only_deciding, self._passed = False, set()
        self.go_on()

    def ask_only_deciding(self) -> None:
        self._only_deciding = True
        if self.question.kind == "cell" and self.question not in self.waiting():
            self.go_on()

    # Answers

    def _change(self, make: Change) -> None:
        self._done.append((self.selection.change(make), self.question))
        if self.question.sheet not in (sheet.id for sheet in self.selection.result.sheets):
            self._trail, self._return_to = [], None  # it was only typed, and is gone with a drop
            self.question = Question("ranking", next(iter(self._listed()), ""))

    def undo(self) -> None:
        if not self._done:
            raise UsageError("review.nothing-to-undo")
        step, question = self._done[-1]
        self.selection.undo(step)
        self._done.pop()
        self._passed.discard(question)
        self._go(question)

    def answer(self, value: int | None) -> None:
        """Set the cell to 0..9 or EMPTY, or with None back to the scanner's own reading."""
        was_open = CELL_NAMES[self.question.cell] in self.sheet.uncertain
        sheet, cell = self.sheet.id, self.question.cell
        self._change(lambda edit: edits.set_cell(edit, sheet, cell, value))
        if value == EMPTY:  # a person who says so isn't asked to fill it in
            self._passed.add(self.question)
        if value is not None and (was_open or not self._browsing):
            self.go_on()

    def accept(self) -> None:
        """Accept the guess, where there is one."""
        sheet, cell = self.sheet, CELL_NAMES[self.question.cell]
        if cell in unknown_cells(sheet):
            raise UsageError("review.no-guess")
        digit = digits_by_cell(sheet)[cell]
        if cell in sheet.uncertain:
            self.answer(EMPTY if digit is None else digit)
        else:
            self.skip()

    def name(self, name: str | None) -> None:
        sheet = self.sheet.id
        self._change(lambda edit: edits.set_name(edit, sheet, name))
        self.go_on()

    def toggle_dropped(self) -> None:
        sheet = self.sheet
        self._change(lambda edit: edits.drop(edit, sheet.id, not sheet.dropped))
        if self.question.kind != "ranking":
            self._return_to = None
            self.go_on()

    def choose(self, choice: Choice) -> None:
        if choice.kind in ("name", "repeats"):
            self.turn_to(choice.kind)
            return
        if choice.kind == "fill":
            self._filling.add(choice.sheet)
            self._passed -= set(questions.blank_questions(self.sheet))
        else:
            result = self.selection.result
            self._change(lambda edit: choices.apply(edit, choice, result))
        self.skip()  # even a doubt that outlasts its answer is asked about once

    # The field

    def place_field(
        self, right: int = 0, down: int = 0, turns: int = 0, flip: bool = False
    ) -> None:
        """Read it again: so many cells further, turned clockwise by quarters, or mirrored."""
        to_photo = cv2.getPerspectiveTransform(_SQUARE, np.array(self.sheet.corners, np.float32))
        wanted = np.roll(_SQUARE[[1, 0, 3, 2]] if flip else _SQUARE, turns, axis=0)
        corners = cv2.perspectiveTransform(wanted[None] + (right, down), to_photo)
        sheet = self.sheet.id
        self._change(lambda edit: edits.place(edit, sheet, corners.ravel().tolist(), as_given=True))

    def reset_field(self) -> None:
        sheet = self.sheet.id
        self._change(lambda edit: edits.place(edit, sheet, None))

    def accept_field(self) -> None:
        if "place-in-doubt" in self.sheet.remarks:
            self.place_field()
        self.skip()
