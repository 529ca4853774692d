"""The state of a review: which question is up, and what an answer does.

A question is *up* while it is on the screen. This module has no code for the terminal.
"""

import cv2
import numpy as np

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.actions.changes import DropSheet, MoveField, SetCell, SetGuest, SetName
from kq_vision.actions.review import choices, questions
from kq_vision.actions.review.choices import MAX_CHOICES, Choice
from kq_vision.actions.review.digit_check import DigitCheck
from kq_vision.actions.review.questions import Question
from kq_vision.actions.selection import Selection
from kq_vision.actions.step import Change
from kq_vision.book.players import guests, recent_players
from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name
from kq_vision.report.notes import in_order
from kq_vision.report.phrases import has_a_guess
from kq_vision.sheets import EMPTY, Sheet, digits_by_cell

# The corners of a field, measured in cells, clockwise from A1.
_SQUARE = np.array([(0, 0), (SIZE, 0), (SIZE, SIZE), (0, SIZE)], np.float32)


class Review:
    """A walk through the questions about some games.

    Every answer is stored at once. If a method raises a `KqError`, nothing has changed.
    `cells_only` is for sheets that make no games: nobody is asked for their names or their games.
    """

    def __init__(self, selection: Selection, cells_only: bool = False) -> None:
        self.selection = selection
        self.cells_only = cells_only
        self.asks_for_guest = False  # The name that is asked for will be marked as a guest's.
        self._only_deciding = False  # The person wants no questions that can't change a winner.
        self._skipped: set[Question] = set()
        self._filling: set[str] = set()  # The sheets whose empty cells are asked for.
        self._history: list[Question] = []  # The questions that were up, for going back.
        # For undoing: the id of each answer's step, with the question that it answered.
        self._steps: list[tuple[int, Question]] = []
        # All players offered so far, by `name_key`. They stay in order, so each keeps its number.
        self._players: dict[str, str] = {}
        self._digit_checks: dict[str, DigitCheck] = {}  # Keyed by the sheet's id.
        self._return_to: Question | None = None  # The question that waits, if the person left it.
        self._is_first_evening = not selection.read(recent_players)
        first, *others = self._sheets_in_order()
        start = Question("ranking" if others else "cell", first)
        self.question = next(iter(self.waiting()), start)
        # True if the person is looking around, as opposed to being led from question to question.
        self._browsing = self.question is start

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

    @property
    def answer_count(self) -> int:
        """How many answers were given in this review, and not undone."""
        return len(self._steps)

    def is_guest(self, sheet: Sheet) -> bool:
        """Tell whether a sheet's player is left out of the standings."""
        return not sheet.unnamed and name_key(sheet.player) in self.selection.read(guests)

    @property
    def digit_check(self) -> DigitCheck:
        """The examples to look at, while the question is about a new player's digits."""
        sheet_id = self.question.sheet
        if sheet_id not in self._digit_checks:
            cells = questions.cells_to_check(sheet_id, self.selection.result)
            self._digit_checks[sheet_id] = DigitCheck(cells)
        return self._digit_checks[sheet_id]

    def _sheets_in_order(self) -> list[str]:
        """List the ids of the sheets that have digits, game by game and rank by rank."""
        games = self.selection.result.games
        return [sheet.id for game in games for sheet in in_order(game) if sheet.digits]

    def waiting(self) -> list[Question]:
        """List what is still to be asked before the ranking is shown."""
        asked = []
        for sheet in map(self.selection.sheet, self._filling):
            if not sheet.dropped:
                asked += questions.blank_questions(sheet)
        list_questions = questions.pressing if self._only_deciding else questions.everything
        asked += list_questions(self.selection.result, self.cells_only)
        return [question for question in dict.fromkeys(asked) if question not in self._skipped]

    def questions_left(self) -> tuple[int, bool]:
        """Count the questions that will still be asked, and tell whether that count is exact."""
        waiting = self.waiting()
        if self.cells_only:  # Without players, nothing is learned from an answer.
            return len(waiting), True
        count = questions.likely_count(waiting, self.selection.result, self._is_first_evening)
        has_names = any(question.kind == "name" for question in waiting)
        return count, count == len(waiting) and not has_names

    def has_minor_questions(self) -> bool:
        """Tell whether any waiting question can't change who wins a game."""
        pressing = questions.pressing(self.selection.result)
        return not self.cells_only and any(question not in pressing for question in self.waiting())

    def choices(self) -> list[Choice]:
        """List the answers to pick from, for a question that is about where a sheet belongs."""
        result = self.selection.result
        if self.question.doubt:
            return choices.about_doubt(self.question.doubt, self.sheet, result)
        offer = choices.about_sheet if self.question.kind == "belongs" else choices.originals
        return offer(self.sheet, result)

    def players(self) -> list[str]:
        """List the players whom a number's key picks at the name prompt.

        There are only nine such keys. They go first to those whose handwriting the sheet may be in,
        then to the players of these games, and then to those who played last.
        """
        present = [sheet.player for sheet in self.selection.result.sheets if not sheet.unnamed]
        names = [*present, *self.selection.read(recent_players), *self.sheet.suggested]
        self._players |= {name_key(name): name for name in names}
        offered = list(dict.fromkeys(map(name_key, [*self.sheet.suggested, *names])))[:MAX_CHOICES]
        return [name for key, name in self._players.items() if key in offered]

    # Moving between questions

    def _go(self, question: Question, browsing: bool = False) -> None:
        """Put another question up, and remember this one for going back."""
        self._history.append(self.question)
        self.question = question
        self._browsing = browsing
        self._return_to = None
        self.asks_for_guest = False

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
        """Leave this sheet unnamed.

        If the review asked for the name, and the person didn't turn to it, skip all other names
        too.
        """
        if not self._return_to:
            self._skipped |= {question for question in self.waiting() if question.kind == "name"}
        self.go_on()

    def back(self) -> None:
        """Show the question that was up before this one."""
        if self._history:
            self.question = self._history.pop()
            self._browsing = False
            self._return_to = None
            self.asks_for_guest = False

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
        if self.question.kind in ("cell", "digits") and self.question not in self.waiting():
            self.go_on()

    # Answers

    def _apply(self, *changes: Change[None]) -> None:
        """Store one answer, which may take several changes, as a step that can be undone."""
        self._steps.append((self.selection.change(*changes), self.question))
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
        if not has_a_guess(self.sheet, cell):
            raise UsageError("review.no-guess")
        digit = digits_by_cell(self.sheet)[cell]
        if cell in self.sheet.uncertain:
            self.answer(EMPTY if digit is None else digit)
        else:
            self.skip()

    def confirm_digits(self) -> None:
        """Store the digit of each example in the check of a new player's digits."""
        sheet = self.sheet
        check = self.digit_check
        digits = check.digits(sheet)
        self._apply(*(SetCell(sheet.id, CELL_NAMES.index(cell), digits[cell]) for cell in digits))
        check.corrections.clear()
        self.skip()  # A correction may bring up further examples, but one check is enough.

    def name(self, name: str | None) -> None:
        """Say whose sheet it is, or with None take that back."""
        as_guest = [SetGuest(clean_name(name))] if name and self.asks_for_guest else []
        self._apply(SetName(self.sheet.id, name), *as_guest)
        self.go_on()

    def toggle_asking_for_guest(self) -> None:
        """Ask for a guest's name in place of a regular player's, or the other way round."""
        self.asks_for_guest = not self.asks_for_guest

    def toggle_guest(self) -> None:
        """Mark the sheet's player as a guest, or take that back. Without a player, ask for one."""
        sheet = self.sheet
        if sheet.unnamed:
            self.turn_to("name")
            self.asks_for_guest = True
        else:
            # A name that only a file gave is not in the scorebook yet, so store it too.
            naming = [SetName(sheet.id, sheet.player)] if sheet.named_by == "file" else []
            self._apply(*naming, SetGuest(sheet.player, not self.is_guest(sheet)))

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
        # The wanted field's corners, in cells of the present one. Swapping the left corners with
        # the right ones mirrors it, and beginning at another corner turns it.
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
