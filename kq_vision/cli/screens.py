"""What the review shows, as lines of text that fit a terminal of any size."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from rich.console import Console
from rich.text import Text

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.actions.review import questions
from kq_vision.actions.review.session import Review
from kq_vision.errors import ScanError
from kq_vision.pipeline import straighten
from kq_vision.report import notes, phrases, terminal, text_ink
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.text_grid import DOUBT_STYLE, sheet_lines
from kq_vision.sheets import Game, Sheet, digits_by_cell
from kq_vision.words import Words, printable

FRAME_LINES = 5  # around the field: its heading and letters, the question and the keys
CELL_LINES = (5, 4, 3)  # of a cell's handwriting; with fewer, digits can't be made out
PANEL_WIDTH, MAX_ZOOM, MIN_ZOOM = 30, 36, 14  # characters, beside the field
GRID_WIDTH = 36  # characters, of the digits with their bars


@dataclass
class Screen:
    body: list[Text]
    question: list[Text]  # with the keys, it stays in view however small the terminal is
    keys: list[Text]
    focus: int = 0  # the line of the body that must be in view


class Screens:
    def __init__(self, review: Review, console: Console, words: Words, ending: str) -> None:
        self.review, self.console, self.words, self._ending = review, console, words, ending
        self._unicode = not console.options.ascii_only
        self.shows_field = self._unicode  # else the digits with their bars
        self._pictures: dict[str, text_ink.SheetInk | ScanError] = {}

    def _wrapped(self, text: str | Text, style: str = "", width: int = 0) -> list[Text]:
        whole = Text(text, style) if isinstance(text, str) else text
        return list(whole.wrap(self.console, width or self.console.width))

    def _handwriting(self, sheet: Sheet) -> text_ink.SheetInk | ScanError:
        key = f"{sheet.id} {sheet.corners}"
        if key not in self._pictures:
            try:
                photo, seen = self.review.selection.photo(sheet.id)
                self._pictures[key] = text_ink.SheetInk(straighten(photo, seen.crossings))
            except ScanError as error:  # it was typed, or kept by an earlier release
                return error
        return self._pictures[key]

    def _heading(self, sheet: Sheet) -> Text:
        words, several = self.words, len(self.review.selection.result.games) > 1
        about = [
            words("status.dropped") if sheet.dropped else terminal.total_line(sheet, words),
            words("game", number=sheet.game + 1) if several else "",
            sheet.taken.strftime("%H:%M") if sheet.taken else "",
            "" if sheet.unnamed else printable(PurePath(sheet.photo).name),
        ]
        described = "".join(f" · {part}" for part in about if part)
        return Text.assemble((phrases.player(sheet), "bold"), described)

    def _cell_question(self, sheet: Sheet, cell: str) -> str:
        digit = digits_by_cell(sheet)[cell]
        kinds = {
            "twelve": cell in sheet.twelves,
            "unreadable": cell in sheet.unreadable,
            "guess-empty" if digit is None else "guess": cell in sheet.uncertain,
            "answered": cell in sheet.answered,
            "blank" if digit is None else "read": True,
        }
        kind = next(kind for kind, holds in kinds.items() if holds)
        guess = self.words("empty") if digit is None else digit
        return self.words(f"review.{kind}", cell=cell, guess=guess)

    def _numbered(self, entries: Sequence[tuple[int, Text]], width: int) -> list[Text]:
        room = max((self.console.height - FRAME_LINES) // max(len(entries), 1), 1)
        return [
            Text.assemble(("  " if later else f"{number} ", "bold cyan"), line)
            for number, entry in entries
            for later, line in enumerate(self._wrapped(entry, width=width - 2)[:room])
        ]

    def _players(self, sheet: Sheet) -> list[tuple[int, Text]]:
        others = self.review.selection.result.games[sheet.game].counted
        taken = {name_key(each.player) for each in others if each.id != sheet.id}
        entries = []
        for number, name in enumerate(self.review.players(), 1):
            if name in sheet.suggested[:1]:
                entry = Text(f"{printable(name)} ({self.words('review.likely')})", "bold")
            elif name_key(name) in taken:
                entry = Text(f"{printable(name)} ({self.words('review.taken')})", "dim")
            else:
                entry = Text(printable(name))
            entries.append((number, entry))
        if sheet.named_by == "person":
            entries.append((0, Text(self.words("review.unname"))))
        return entries

    def _progress(self) -> list[Text]:
        waiting = self.review.waiting()
        deciding = len(set(waiting) & set(questions.pressing(self.review.selection.result)))
        lines = [self.words("review.left", count=len(waiting))] if waiting else []
        if deciding < len(waiting):
            offer = "review.only-deciding" if deciding else "review.none-deciding"
            lines.append(self.words(offer, count=deciding))
        return [Text(line, "dim") for line in lines]

    def _panel(
        self, sheet: Sheet, written: text_ink.SheetInk | ScanError, width: int
    ) -> list[Text]:
        """Write what stands beside the field: the choices, or the cell at full size."""
        review, words, kind = self.review, self.words, self.review.question.kind
        lines = []
        if kind == "name":
            lines = self._numbered(self._players(sheet), width)
        elif kind in ("doubt", "belongs", "repeats"):
            described = (
                Text(each.describe(review.selection.result, words)) for each in review.choices()
            )
            lines = self._numbered(list(enumerate(described, 1)), width)
        side = min(width, MAX_ZOOM, 2 * (self.console.height - FRAME_LINES - 4))
        if isinstance(written, ScanError):
            lines += self._wrapped(written.message(words.language), "", width)
        elif kind == "cell" and side >= MIN_ZOOM:
            greys = self.console.color_system in ("256", "truecolor") and not self.console.no_color
            lines = written.cell(review.question.cell, side, greys, self._unicode)
        footnote = self._wrapped(notes.recognised([sheet], words), "dim", width)
        return [Text(), *lines, *(footnote if footnote[0] else [Text()]), *self._progress()]

    def _sheet(self) -> Screen:
        question, sheet, words = self.review.question, self.review.sheet, self.words
        cursor = CELL_NAMES[question.cell] if question.kind == "cell" else ""
        written, (columns, rows) = self._handwriting(sheet), self.console.size
        fitting = [
            lines
            for lines in CELL_LINES
            if SIZE * lines + FRAME_LINES <= rows
            and text_ink.field_width(lines) + PANEL_WIDTH <= columns
        ]
        if self.shows_field and fitting and not isinstance(written, ScanError):
            field = written.field(sheet, fitting[0], cursor)
            width = text_ink.field_width(fitting[0])
        else:
            field, width = sheet_lines(sheet, None, cursor), GRID_WIDTH
        body = [self._heading(sheet)]
        panel = self._panel(sheet, written, max(columns - width, MIN_ZOOM // 2))
        for left, right in itertools.zip_longest(field, panel, fillvalue=Text()):
            body.append(Text.assemble(left, " " * (width - left.cell_len), right))

        keys = question.kind if question.kind in ("cell", "name", "field") else "choice"
        keys = "unknown" if cursor in phrases.unknown_cells(sheet) else keys
        if question.doubt:
            sheets = {each.id: each for each in self.review.selection.result.sheets}
            asked = question.doubt.describe(sheets, words)
        elif cursor:
            asked = self._cell_question(sheet, cursor)
        else:
            asked = words(f"review.{question.kind}", player=sheet.player)
        key_lines = self._wrapped(words(f"review.keys.{keys}"), "dim")
        return Screen(body, self._wrapped(asked, "bold"), key_lines)

    def _row(self, game: Game, sheet: Sheet, name_width: int) -> Text:
        rank, chosen = game.rank_of(sheet), sheet.id == self.review.sheet.id
        name = Text(phrases.player(sheet))
        name.truncate(name_width, overflow="ellipsis", pad=True)
        status = "dropped" if sheet.dropped else "incomplete"
        remark = terminal.still_open(sheet, self.words) if rank else self.words(f"status.{status}")
        total = "" if sheet.total is None else sheet.total
        row = Text(f"{'>' if chosen else ' '}{rank or '–':>3}  ", "reverse" if chosen else "")
        return Text.assemble(row + name + f" {total:>4} ", " ", (remark, DOUBT_STYLE))

    def _ranking(self) -> Screen:
        result, words = self.review.selection.result, self.words
        widest = max(Text(phrases.player(sheet)).cell_len for sheet in result.sheets)
        body, focus = list[Text](), 0
        for number, game in enumerate(result.games, 1):
            body.append(terminal.game_title(game, number, len(result.games), words))
            for sheet in notes.in_order(game):
                focus = len(body) if sheet.id == self.review.sheet.id else focus
                body.append(self._row(game, sheet, min(widest, self.console.width // 2)))
            remarks = [*notes.disagreements(game, words), *notes.retakes(game, words)]
            remarks += notes.miscounts(game, words)
            for line in (*terminal.verdict(game, result.sheets, words), *map(Text, remarks)):
                body += self._wrapped(line)
            body.append(Text())
        if overall := evening_winner(result.games, words):
            body += self._wrapped(overall, terminal.WINNER_STYLE)
        if footnote := notes.recognised(result.sheets, words):
            body.append(Text(footnote, "dim"))
        count = len(questions.everything(result))
        state = "open" if questions.pressing(result) else "minor" if count else "settled"
        asked = [Text(), *self._wrapped(words(f"review.{state}", count=count))]
        asked += self._wrapped(words(f"review.{self._ending}"), "bold")
        return Screen(body, asked, self._wrapped(words("review.keys.ranking"), "dim"), focus)

    def current(self) -> Screen:
        return self._ranking() if self.review.question.kind == "ranking" else self._sheet()

    def help(self) -> Screen:
        lines = self._wrapped(self.words("review.help"))
        return Screen(lines, [], self._wrapped(self.words("review.any-key"), "dim"))
