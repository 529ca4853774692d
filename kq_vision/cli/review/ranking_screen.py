"""The review's last screen: the rankings, and the question whether to keep them."""

from rich.text import Text

from kq_vision.actions.review import questions
from kq_vision.actions.review.newcomers import new_players
from kq_vision.actions.review.session import Review
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.review.screen import Screen, Window
from kq_vision.report import notes, phrases, terminal
from kq_vision.report.overall_winner import evening_winner
from kq_vision.report.sheet_table import sheet_labels
from kq_vision.report.text_grid import DOUBT_STYLE
from kq_vision.sheets import Game, Sheet

CURSOR = ">"  # Marks the sheet that the keys apply to.
_CURSOR_STYLE = "reverse"


class RankingScreen:
    """Writes the ranking screen. Sheets that make no games are listed by their files instead."""

    def __init__(self, review: Review, window: Window, ending: Ending) -> None:
        self._review = review
        self._window = window
        self._words = window.words
        self._ending = ending

    def write(self, notice: str = "") -> Screen:
        """Write the screen. The overall winner and the question stay in view below the games."""
        window = self._window
        keys = window.key_lines(self._words("review.keys.ranking"))
        screen = window.new_screen(notice, self._question(), keys)
        if self._review.cells_only:
            screen.body = self._scrolled_to_cursor(self._sheet_list(), window.room(screen))
            return screen
        result = self._review.selection.result
        screen.body = window.wrap(notes.recognised(result.sheets, self._words), "dim")
        screen.body += window.wrap(evening_winner(result.games, self._words), terminal.WINNER_STYLE)
        screen.body[:0] = self._games(window.room(screen))
        return screen

    def _question(self) -> list[Text]:
        """Say what is still open and who is new, and then how to leave."""
        words = self._words
        result = self._review.selection.result
        open_questions = questions.everything(result, self._review.cells_only)
        if self._review.cells_only or questions.pressing(result):
            state = "review.open"
        else:
            state = "review.minor"
        state = state if open_questions else "review.settled"
        lines = self._window.wrap(words(state, count=len(open_questions)))
        if newcomers := new_players(self._review.selection):
            names = phrases.some_names(newcomers, words)
            lines += self._window.wrap(words("review.new-players", names=names), DOUBT_STYLE)
        ending = words(f"review.ending.{self._ending.value}", count=len(result.games))
        return lines + self._window.wrap(ending, "bold")

    def _games(self, room: int) -> list[Text]:
        """Lay out all games in `room` lines.

        If they don't fit, only the game with the cursor has a line for each sheet, and the others
        are shortened. If that is still too long, the list scrolls with the cursor.
        """
        games = self._review.selection.result.games
        in_full = [self._in_full(game, number) for number, game in enumerate(games, 1)]
        shortened = [self._shortened(game, number) for number, game in enumerate(games, 1)]
        chosen = self._review.sheet.game
        shortened[chosen] = in_full[chosen]
        for blocks in (in_full, shortened):
            for gap in ([Text()], []):
                lines = [line for block in blocks for line in block + gap]
                if len(lines) <= room:
                    return lines
        return self._scrolled_to_cursor(lines, room)

    def _scrolled_to_cursor(self, lines: list[Text], room: int) -> list[Text]:
        """Pick the `room` lines around the one that has the cursor."""
        cursor = (index for index, line in enumerate(lines) if line.style == _CURSOR_STYLE)
        return self._window.scrolled(lines, room, next(cursor, 0))

    def _title(self, game: Game, number: int) -> Text:
        """Write a game's heading."""
        games = self._review.selection.result.games
        return terminal.game_title(game, number, len(games), self._words)

    def _in_full(self, game: Game, number: int) -> list[Text]:
        """Show a game with a line for each sheet, its winner, and all remarks."""
        words = self._words
        sheets = self._review.selection.result.sheets
        widest_name = max(Text(phrases.player(sheet)).cell_len for sheet in sheets)
        lines = [self._title(game, number)]
        for sheet in notes.in_order(game):
            label = self._padded(phrases.player(sheet), widest_name)
            lines.append(self._row(sheet, Text(f"{game.rank_of(sheet) or '–':>3}  ") + label))
        remarks = notes.disagreements(game, words) + notes.retakes(game, words)
        remarks += notes.miscounts(game, words)
        for text in (*terminal.verdict(game, sheets, words), *map(Text, remarks)):
            lines += self._window.wrap(text)
        return lines

    def _shortened(self, game: Game, number: int) -> list[Text]:
        """Show a game in about two lines: its title with its winner, and then all totals."""
        title = Text("  ").join(
            [self._title(game, number), *terminal.winner_line(game, self._words)]
        )
        sheets = notes.counted_in_order(game)
        totals = ", ".join(f"{phrases.player(sheet)} {phrases.points(sheet)}" for sheet in sheets)
        return self._window.wrap(title) + self._window.wrap(f"   {totals}")

    def _sheet_list(self) -> list[Text]:
        """List unrelated sheets by their files, with no ranks."""
        result = self._review.selection.result
        sheets = [sheet for game in result.games for sheet in notes.in_order(game)]
        labels = sheet_labels(result)
        widest = max(Text(label).cell_len for label in labels.values())
        return [self._row(s, Text(" ") + self._padded(labels[s.id], widest)) for s in sheets]

    def _padded(self, name: str, widest: int) -> Text:
        """Bring a name to the width of its column, which takes at most a third of the window."""
        text = Text(name)
        text.truncate(min(widest, self._window.console.width // 3), overflow="ellipsis", pad=True)
        return text

    def _row(self, sheet: Sheet, label: Text) -> Text:
        """Write a sheet's line: the cursor, the `label`, the total, and what is open about it."""
        words = self._words
        if sheet.dropped:
            remarks = [words("status.dropped")]
        elif sheet.total is None:
            remarks = [words("status.incomplete")]
        else:
            remarks = [terminal.still_open(sheet, words)]
        if self._review.is_guest(sheet):
            remarks.append(words("review.guest"))
        has_cursor = sheet.id == self._review.sheet.id
        total = "" if sheet.total is None else sheet.total
        row = Text(CURSOR if has_cursor else " ", _CURSOR_STYLE if has_cursor else "")
        row += label + f" {total:>4} "
        row.append(" " + ", ".join(filter(None, remarks)), f"not reverse {DOUBT_STYLE}")
        return self._window.one_line(row)
