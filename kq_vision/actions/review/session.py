"""Where a review stands: which question is up, and what an answer does. It knows no terminal."""

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.actions.changes import DropSheet, MoveField, SetCell, SetName
from kq_vision.actions.review import choices, questions
from kq_vision.actions.review.choices import MAX_CHOICES, Choice
from kq_vision.actions.review.questions import Question
from kq_vision.actions.selection import Selection
from kq_vision.actions.step import Change
from kq_vision.errors import UsageError
from kq_vision.report.notes import in_order
from kq_vision.report.phrases import unknown_cells
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell

# The corners of a field, measured in cells, clockwise from A1.
_SQUARE = np.array([(0, 0), (SIZE, 0), (SIZE, SIZE), (0, SIZE)], np.float32)


class Review:
    """A walk through the questions about some games.

    Every answer is stored at once. If a method raises a `KqError`, nothing has changed.
    """

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self._only_deciding = False  # The person wants no questions that can't change a winner.
        self._skipped: set[Question] = set()
        self._filling: set[str] = set()  # The sheets whose empty cells are asked for.
        self._history: list[Question] = []  # The questions that were up, for going back.
        self._steps: list[tuple[int, Question]] = []  # What can be undone, and where it was done.
        self._players: dict[str, str] = {}  # Their order never changes, so each keeps its key.
        self._return_to: Question | None = None  # The question that waits, if the person left it.
        first, *others = self._sheets_in_order()
        start = Question("ranking" if others else "cell", first)
        self.question = next(iter(self.waiting()), start)
        self._browsing = self.question is start  # The person went here, and was not asked.

    # What is up

    @property
    def sheet(self) -> Sheet:
        """The sheet that the question is about, as its best photo shows it."""
        sheet = self.selection.sheet(self.question.sheet)
        return self.selection.sheet(sheet.duplicate_of) if sheet.duplicate_of else sheet

    @property
    def is_aside(self) -> bool:
        """True if the person has turned away from another question, which waits."""
        return self._return_to is not None

    def _sheets_in_order(self) -> list[str]:
        games = self.selection.result.games
        return [sheet.id for game in games for sheet in in_order(game) if sheet.digits]

    def waiting(self) -> list[Question]:
        """List what is still to be asked before the ranking is shown."""
        asked = []
        for sheet in map(self.selection.sheet, self._filling):
            if not sheet.dropped:
                asked += questions.blank_questions(sheet)
        list_questions = questions.pressing if self._only_deciding else questions.everything
        asked += list_questions(self.selection.result)
        return [question for question in dict.fromkeys(asked) if question not in self._skipped]

    def choices(self) -> list[Choice]:
        """List the answers to pick from, for a question that is about where a sheet belongs."""
        result = self.selection.result
        if self.question.doubt:
            return choices.about_doubt(self.question.doubt, self.sheet, result)
        offer = choices.about_sheet if self.question.kind == "belongs" else choices.originals
        return offer(self.sheet, result)

    def players(self) -> list[str]:
        """List the players who get a key. Those whose handwriting it may be are always there."""
        here = [sheet.player for sheet in self.selection.result.sheets if not sheet.unnamed]
        names = [*here, *self.selection.known_players(), *self.sheet.suggested]
        self._players |= {name_key(name): name for name in names}
        offered = list(dict.fromkeys(map(name_key, [*self.sheet.suggested, *names])))[:MAX_CHOICES]
        return [name for key, name in self._players.items() if key in offered]

    # Moving between questions

    def _go(self, question: Question, browsing: bool = False) -> None:
        self._history.append(self.question)
        self.question = question
        self._browsing = browsing
        self._return_to = None

    def turn_to(self, kind: str) -> None:
        """Turn to another kind of question about this sheet. Afterwards, go on where we were."""
        origin = self._return_to or self.question
        if kind == "cell":
            self._go(Question(kind, self.sheet.id), browsing=True)
        elif kind != self.question.kind:
            self._go(Question(kind, self.sheet.id), self._browsing)
            self._return_to = origin if kind != "ranking" else None

    def go_on(self) -> None:
        """Go back to the question that waits, or to the next one, or else to the ranking."""
        origin = self._return_to
        waiting = self.waiting()
        if origin and (origin in waiting or origin.kind == "ranking" or self._browsing):
            self._go(origin, self._browsing)
        else:
            self._go(waiting[0] if waiting else Question("ranking", self.question.sheet))

    def skip(self) -> None:
        """Leave this question unanswered, and don't ask it again."""
        self._skipped.add(self.question)
        self.go_on()

    def skip_names(self) -> None:
        """Leave the name. If the review asked for it, ask for no further names either."""
        if not self._return_to:
            self._skipped |= {question for question in self.waiting() if question.kind == "name"}
        self.go_on()

    def back(self) -> None:
        """Show the question that was up before this one."""
        if self._history:
            self.question = self._history.pop()
            self._browsing = False
            self._return_to = None

    def move_cursor(self, right: int, down: int) -> None:
        """Go to another cell of this sheet. At an edge, go on at the opposite edge."""
        row, column = divmod(self.question.cell, SIZE)
        cell = (row + down) % SIZE * SIZE + (column + right) % SIZE
        self.question = Question("cell", self.sheet.id, cell)
        self._browsing = True

    def other_sheet(self, by: int) -> None:
        """Go `by` sheets further in the ranking. Unless the ranking is up, show that sheet."""
        sheet_ids = self._sheets_in_order()
        sheet_id = sheet_ids[(sheet_ids.index(self.sheet.id) + by) % len(sheet_ids)]
        if self.question.kind == "ranking":
            self.question = Question("ranking", sheet_id)
        else:
            self._go(Question("cell", sheet_id), browsing=True)

    def ask_all(self) -> None:
        """Ask every question, also those that were skipped."""
        self._only_deciding = False
        self._skipped = set()
        self.go_on()

    def ask_only_deciding(self) -> None:
        """From now on, ask only what could change a winner."""
        self._only_deciding = True
        if self.question.kind == "cell" and self.question not in self.waiting():
            self.go_on()

    # Answers

    def _apply(self, change: Change[None]) -> None:
        self._steps.append((self.selection.change(change), self.question))
        if self.question.sheet not in (sheet.id for sheet in self.selection.result.sheets):
            # The sheet was only typed, so dropping it has removed it.
            self._history = []
            self._return_to = None
            self.question = Question("ranking", next(iter(self._sheets_in_order()), ""))

    def undo(self) -> None:
        """Take back this review's last answer, and show its question again."""
        if not self._steps:
            raise UsageError("review.nothing-to-undo")
        step_id, question = self._steps[-1]
        self.selection.undo(step_id)
        self._steps.pop()
        self._skipped.discard(question)
        self._go(question)

    def answer(self, value: int | None) -> None:
        """Set the cell to a digit or to EMPTY, or with None back to the scanner's own reading."""
        was_uncertain = CELL_NAMES[self.question.cell] in self.sheet.uncertain
        self._apply(SetCell(self.sheet.id, self.question.cell, value))
        if value == EMPTY:  # A person who says that a cell is empty isn't asked to fill it in.
            self._skipped.add(self.question)
        if value is not None and (was_uncertain or not self._browsing):
            self.go_on()

    def accept(self) -> None:
        """Confirm the scanner's guess for the cell. Raises `UsageError` if it has none."""
        cell = CELL_NAMES[self.question.cell]
        if cell in unknown_cells(self.sheet):
            raise UsageError("review.no-guess")
        digit = digits_by_cell(self.sheet)[cell]
        if cell in self.sheet.uncertain:
            self.answer(EMPTY if digit is None else digit)
        else:
            self.skip()

    def name(self, name: str | None) -> None:
        """Say whose sheet it is, or with None take that back."""
        self._apply(SetName(self.sheet.id, name))
        self.go_on()

    def toggle_dropped(self) -> None:
        """Leave the sheet out of its game, or count it again."""
        self._apply(DropSheet(self.sheet.id, not self.sheet.dropped))
        if self.question.kind != "ranking":
            self._return_to = None
            self.go_on()

    def choose(self, choice: Choice) -> None:
        """Pick one of `choices`."""
        if choice.change:
            self._apply(choice.change)
        elif choice.kind == "fill":
            self._filling.add(choice.sheet)
            self._skipped -= set(questions.blank_questions(self.sheet))
        else:
            self.turn_to(choice.kind)
            return
        self.skip()  # Even if the doubt outlasts its answer, it is asked about only once.

    # The field

    def move_field(self, right: int = 0, down: int = 0, turns: int = 0, flip: bool = False) -> None:
        """Read the field again: some cells further, turned clockwise by quarters, or mirrored."""
        to_photo = cv2.getPerspectiveTransform(_SQUARE, np.array(self.sheet.corners, np.float32))
        wanted = np.roll(_SQUARE[[1, 0, 3, 2]] if flip else _SQUARE, turns, axis=0)
        corners = cv2.perspectiveTransform(wanted[None] + (right, down), to_photo)
        self._apply(MoveField(self.sheet.id, corners.ravel().tolist(), as_given=True))

    def reset_field(self) -> None:
        """Put the field back to where the scanner finds it."""
        self._apply(MoveField(self.sheet.id, None))

    def accept_field(self) -> None:
        """Confirm that the field lies where it is shown."""
        if "place-in-doubt" in self.sheet.remarks:
            self.move_field()
        self.skip()
