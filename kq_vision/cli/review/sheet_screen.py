"""The screen for a question about one sheet: its field, with the choices or one cell beside it."""

import itertools
from collections.abc import Sequence
from pathlib import PurePath

from rich.text import Text

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.actions.review.session import Review
from kq_vision.cli.review.digit_examples import example_lines
from kq_vision.cli.review.screen import Screen, Window
from kq_vision.errors import ScanError
from kq_vision.report import notes, phrases, terminal, text_ink
from kq_vision.report.text_grid import sheet_lines
from kq_vision.report.text_ink import SheetInk
from kq_vision.sheets import Sheet, digits_by_cell
from kq_vision.words import printable

# How many lines high a cell's handwriting may be drawn. With fewer, a digit can't be made out.
CELL_HEIGHTS = (5, 4, 3)
# Widths, in characters. The panel stands to the right of the field.
MIN_PANEL_WIDTH = 30
GRID_WIDTH = 36  # The plain digits with their bars, shown in place of the handwriting.
MIN_ZOOM = 14  # The enlarged cell in the panel is at least this wide, and at most MAX_ZOOM.
MAX_ZOOM = 36


class SheetScreen:
    """Writes the screens for the questions about a cell, a name, a field and a game."""

    def __init__(self, review: Review, window: Window) -> None:
        self._review = review
        self._window = window
        self._words = window.words
        # If this is False, the field is shown as plain digits with their bars.
        self.shows_handwriting = window.has_unicode
        self._inks: dict[str, SheetInk] = {}  # Opening a photo is too slow to do for each key.

    def _ink_of(self, sheet: Sheet) -> SheetInk | ScanError:
        """Return a sheet's ink, or the error that says why there is no picture of it."""
        key = f"{sheet.id} {sheet.corners}"
        if key not in self._inks:
            try:
                self._inks[key] = SheetInk(*self._review.selection.photo(sheet.id))
            except ScanError as error:  # The sheet was typed, or kept by an earlier release.
                return error
        return self._inks[key]

    def write(self, notice: str = "", typed_key: str = "") -> Screen:
        """Write the screen for the question that is up.

        `typed_key` is set while the name prompt holds just one letter that is also a key.
        """
        window = self._window
        sheet = self._review.sheet
        question = window.wrap(self._question(sheet), "bold")
        screen = window.new_screen(notice, question, self._keys(sheet, typed_key))
        screen.body.append(self._heading(sheet))

        height = window.room(screen)
        ink = self._ink_of(sheet)
        if self._review.question.kind == "digits":
            known_ink = ink if isinstance(ink, SheetInk) else None
            progress = window.wrap(self._progress(), "dim")
            check = self._review.digit_check
            screen.body += example_lines(check, sheet, known_ink, window, height - len(progress))
            screen.body += progress
            return screen

        field, field_width = self._field(sheet, ink, height)
        panel_width = max(window.console.width - field_width, MIN_ZOOM // 2)
        panel = self._panel(sheet, ink, panel_width, height)
        for left, right in itertools.zip_longest(field, panel, fillvalue=Text()):
            screen.body.append(Text.assemble(left, " " * (field_width - left.cell_len), right))
        return screen

    def _heading(self, sheet: Sheet) -> Text:
        """Write the top line: the player, the total, the game, the time and the file."""
        words = self._words
        has_other_games = len(self._review.selection.result.games) > 1
        shows_game = has_other_games and not self._review.cells_only
        details = [
            words("review.guest") if self._review.is_guest(sheet) else "",
            words("status.dropped") if sheet.dropped else terminal.total_line(sheet, words),
            words("game", number=sheet.game + 1) if shows_game else "",
            sheet.taken.strftime("%H:%M") if sheet.taken else "",
            "" if sheet.unnamed else printable(PurePath(sheet.photo).name),
        ]
        described = "".join(f" · {detail}" for detail in details if detail)
        return self._window.one_line(Text.assemble((phrases.player(sheet), "bold"), described))

    # The question and its keys

    @property
    def _cursor(self) -> str:
        """The name of the cell that is asked about. It is empty at any other question."""
        question = self._review.question
        return CELL_NAMES[question.cell] if question.kind == "cell" else ""

    def _question(self, sheet: Sheet) -> str:
        """Put the question that is up into words."""
        question = self._review.question
        if question.doubt:
            sheets = {other.id: other for other in self._review.selection.result.sheets}
            return question.doubt.describe(sheets, self._words)
        if self._cursor:
            return self._cell_question(sheet, self._cursor)
        if question.kind == "name" and self._review.asks_for_guest:
            return self._words("review.guest-name")
        return self._words(f"review.{question.kind}", player=sheet.player)

    def _cell_question(self, sheet: Sheet, cell: str) -> str:
        """Ask about a cell, or say what it holds if the person is only looking at it."""
        digit = digits_by_cell(sheet)[cell]
        other = phrases.disputed_digit(sheet, cell)
        if other is not None:
            key = "review.disputed"
        elif cell in sheet.twelves:
            key = "review.twelve"
        elif cell in sheet.unreadable:
            key = "review.unreadable"
        elif cell in sheet.uncertain:
            key = "review.guess-empty" if digit is None else "review.guess"
        elif cell in sheet.answered:
            key = "review.answered"
        else:
            key = "review.blank" if digit is None else "review.read"
        guess = self._words("empty") if digit is None else digit
        return self._words(key, cell=cell, guess=guess, other=other)

    def _keys(self, sheet: Sheet, typed_key: str) -> list[Text]:
        """List the keys that matter most at this question."""
        words = self._words
        kind = self._review.question.kind
        if typed_key:
            return self._window.key_lines(words("review.keys.typed-key", key=typed_key))
        if kind != "cell":
            topic = kind if kind in ("name", "field", "digits") else "choice"
            return self._window.key_lines(words(f"review.keys.{topic}"))
        has_guess = phrases.has_a_guess(sheet, self._cursor)
        return self._window.key_lines(
            words("review.keys.cell" if has_guess else "review.keys.unknown"),
            words("review.keys.more"),
            words("review.keys.only-deciding") if self._review.has_minor_questions() else "",
        )

    # The field and the panel beside it

    def _field(
        self, sheet: Sheet, ink: SheetInk | ScanError, height: int
    ) -> tuple[list[Text], int]:
        """Draw the field as large as fits into `height` lines. Returns its lines and its width."""
        if self.shows_handwriting and isinstance(ink, SheetInk):
            for cell_height in CELL_HEIGHTS:
                width = text_ink.field_width(cell_height)
                leaves_panel = width + MIN_PANEL_WIDTH <= self._window.console.width
                if leaves_panel and SIZE * cell_height + 1 <= height:  # One line has the letters.
                    return ink.field(sheet, cell_height, self._cursor), width
        return sheet_lines(sheet, None, self._cursor), GRID_WIDTH

    def _panel(
        self, sheet: Sheet, ink: SheetInk | ScanError, width: int, height: int
    ) -> list[Text]:
        """Write what stands beside the field: the answers to pick from, or the enlarged cell."""
        remarks = self._window.wrap(notes.recognised([sheet], self._words), "dim", width)
        remarks += self._window.wrap(self._progress(), "dim", width)
        if isinstance(ink, ScanError):
            remarks = self._window.wrap(ink.message(self._words.language), "", width) + remarks
        room = height - len(remarks) - 1  # A blank line stands before the remarks.

        kind = self._review.question.kind
        if kind == "cell":
            lines = self._enlarged_cell(ink, width, room) if isinstance(ink, SheetInk) else []
        elif kind == "name":
            lines = self._numbered(self._players(sheet), width, room)
        elif kind == "field":
            lines = []
        else:
            lines = self._numbered(self._choices(), width, room)
        top_margin = [Text()] if len(lines) < room else []
        return [*top_margin, *lines, Text(), *remarks]

    def _progress(self) -> str:
        """Say how many questions are left. The text is empty if there are none."""
        count, is_exact = self._review.questions_left()
        key = "review.left" if is_exact else "review.left-about"
        return self._words(key, count=count) if count else ""

    def _enlarged_cell(self, ink: SheetInk, width: int, height: int) -> list[Text]:
        """Draw the cell that is asked about as large as fits, or not at all if that is tiny."""
        window = self._window
        side = min(width, MAX_ZOOM, 2 * height)  # A character is twice as high as it is wide.
        if side < MIN_ZOOM:
            return []
        return ink.cell(self._review.question.cell, side, window.has_greys, window.has_unicode)

    def _players(self, sheet: Sheet) -> list[tuple[int, Text]]:
        """List the players whom a digit's key picks, each with that digit."""
        game = self._review.selection.result.games[sheet.game]
        in_this_game = {name_key(other.player) for other in game.counted if other.id != sheet.id}
        entries = []
        for number, name in enumerate(self._review.players(), 1):
            if name in sheet.suggested[:1]:
                entry = Text(f"{printable(name)} ({self._words('review.likely')})", "bold")
            elif name_key(name) in in_this_game:
                entry = Text(f"{printable(name)} ({self._words('review.taken')})", "dim")
            else:
                entry = Text(printable(name))
            entries.append((number, entry))
        if sheet.named_by == "person":
            entries.append((0, Text(self._words("review.unname"))))
        return entries

    def _choices(self) -> list[tuple[int, Text]]:
        """List the answers about where a sheet belongs, each with the digit that picks it."""
        result = self._review.selection.result
        texts = [Text(choice.describe(result, self._words)) for choice in self._review.choices()]
        return list(enumerate(texts, 1))

    def _numbered(self, entries: Sequence[tuple[int, Text]], width: int, height: int) -> list[Text]:
        """Lay out a numbered list. If it is too high, the longest entries end with an ellipsis."""
        blocks = [self._window.wrap(entry, width=width - 2) for _, entry in entries]
        while sum(map(len, blocks)) > max(height, len(blocks)):
            longest = max(blocks, key=len)
            longest[-2:] = [longest[-2] + " " + longest[-1]]
            longest[-1].truncate(width - 2, overflow="ellipsis")
        lines = []
        for (number, _), (first, *rest) in zip(entries, blocks, strict=True):
            lines.append(Text.assemble((f"{number} ", "bold cyan"), first))
            lines += [Text.assemble("  ", line) for line in rest]
        return lines
