"""What each key does in the review, and which screen shows then. This needs no real terminal."""

from collections.abc import Callable, Sequence

from kq_rules.sheet import CELL_NAMES
from kq_vision.actions.review.session import Review
from kq_vision.cli.review import keys
from kq_vision.cli.review.ending import Ending
from kq_vision.cli.review.photo_viewer import show_photo
from kq_vision.cli.review.ranking_screen import RankingScreen
from kq_vision.cli.review.screen import Screen, Window
from kq_vision.cli.review.sheet_screen import SheetScreen
from kq_vision.errors import KqError
from kq_vision.report import corrections
from kq_vision.sheets import ScanResult, digits_by_cell


class Controls:
    """Takes a person's keys, and writes the screen to show after each.

    `warnings` is a list to which the scorebook adds its warnings. Each new one is shown.
    """

    def __init__(
        self, review: Review, window: Window, ending: Ending, warnings: Sequence[KqError] = ()
    ) -> None:
        self._review = review
        self._window = window
        self._ending = ending
        self._warnings = warnings
        self.sheet_screen = SheetScreen(review, window)
        self._ranking_screen = RankingScreen(review, window, ending)
        self._notice = ""  # What the last key did, or why it couldn't. The next key clears it.
        self._shows_help = False
        self.has_ended = False
        self.wants_keeping = ending is Ending.KEEP

    @property
    def asks_for_name(self) -> bool:
        """True while the screen has a line to type a name into."""
        return self._review.question.kind == "name" and not self._shows_help

    def screen(self, typed: str = "") -> Screen:
        """Write the screen as it is now. `typed` is what stands at the name prompt."""
        window = self._window
        if self._shows_help:
            any_key = window.key_lines(window.words("review.any-key"))
            return Screen(body=window.wrap(window.words("review.help")), keys=any_key)
        if self._review.question.kind == "ranking":
            return self._ranking_screen.write(self._notice)
        return self.sheet_screen.write(self._notice, typed if self._is_letter_key(typed) else "")

    def press(self, key: str) -> None:
        """Do what a key does, anywhere but at the name prompt. Capitals count as small letters."""
        self._notice = ""
        if self._shows_help:
            self._shows_help = False
        elif command := self._commands().get(key.lower()):
            self._carry_out(command)

    def press_at_name(self, key: str, typed: str) -> str | None:
        """Handle a key at the name prompt. `typed` is the text that has been typed so far.

        Any letter may begin a name. So a letter works as a command only if it stands alone and
        Enter follows it. A digit or "?" works as a command only on an empty line.

        Returns None if the key is a part of the name, and otherwise the prompt's new text.
        """
        self._notice = ""
        commands = self._commands()
        is_character = len(key) == 1
        name = typed.strip()
        if key == "enter" and self._is_letter_key(name):
            self._carry_out(commands[name])
        elif key == "enter" and len(name) == 1 and name.islower():
            self._notice = self._window.words("review.no-such-key", key=name)
        elif key == "enter" and name:
            if not self._carry_out(lambda: self._review.name(name)):
                return typed  # The name was refused, and can be mended.
        elif key == "enter":
            self._carry_out(self._review.skip)
        elif is_character and (typed or key not in commands or key.isalpha() or key == " "):
            return None
        elif key in commands:
            self._carry_out(commands[key])
        return ""

    def _is_letter_key(self, typed: str) -> bool:
        """Tell whether a text is one small letter that has a command. A capital may be a name."""
        return len(typed) == 1 and typed.isalpha() and typed in self._commands()

    def _commands(self) -> keys.Commands:
        """List all keys that work now."""
        commands: keys.Commands = {
            "q": self._quit,
            "escape": self._review.go_on if self._review.is_aside else self._quit,
            "k": self._keep,
            "?": self._show_help,
            "h": self._show_help,
            "v": self._toggle_handwriting,
            "p": self._open_photo,
            "w": self._ask_only_deciding,
        }
        if self._review.question.kind == "ranking":
            commands["enter"] = self._keep if self._ending.keeps_by_default else self._quit
            if self._ending.keeps_by_default:
                commands |= dict.fromkeys(("y", "j"), self._keep)  # "yes" or "ja"
        return commands | keys.commands(self._review)

    def _carry_out(self, command: Callable[[], None]) -> bool:
        """Run a key's command, and set the notice. Returns False if the command was refused."""
        review = self._review
        language = self._window.words.language
        warning_count = len(self._warnings)
        answer_count = review.answer_count
        question = review.question
        sheet_id = review.sheet.id
        before = review.selection.result
        try:
            command()
        except KqError as error:
            self._notice = error.message(language)
            return False

        after = review.selection.result
        if after is not before:
            words = self._window.words
            sentences = corrections.moved_wins(before.games, after.games, words)
            if review.answer_count > answer_count:  # It was an answer, and not an undo.
                if question.kind == "cell":
                    sentences[:0] = self._overwrite_notice(
                        before, sheet_id, CELL_NAMES[question.cell]
                    )
                if sentences and not self.asks_for_name:
                    sentences.append(words("review.undo-hint"))
            self._notice = " ".join(sentences)
        for warning in self._warnings[warning_count:]:
            self._notice = warning.message(language)
        return True

    def _overwrite_notice(self, before: ScanResult, sheet_id: str, cell: str) -> list[str]:
        """Return a notice if an answer replaced a sure digit, as the key may have been a slip."""
        old = next(sheet for sheet in before.sheets if sheet.id == sheet_id)
        new = self._review.selection.sheet(sheet_id)
        if cell in old.uncertain or digits_by_cell(old)[cell] == digits_by_cell(new)[cell]:
            return []
        return [corrections.changed_cells(old, new, [cell], self._window.words)]

    def _quit(self) -> None:
        """Leave the review. Games that could be kept are shown first, so that none is lost."""
        if self._ending.keeps_by_default and self._review.question.kind != "ranking":
            self._review.turn_to("ranking")
        else:
            self.has_ended = True

    def _keep(self) -> None:
        """Leave the review and keep the games. Away from the ranking, show the ranking first."""
        if self._review.question.kind == "ranking":
            self.has_ended = True
            self.wants_keeping = self._ending is not Ending.LEAVE
        else:
            self._review.turn_to("ranking")

    def _ask_only_deciding(self) -> None:
        """Leave out the minor questions, and say so, as the screen may not change otherwise."""
        self._review.ask_only_deciding()
        self._notice = self._window.words("review.only-deciding")

    def _show_help(self) -> None:
        """Show all keys, until any key is pressed."""
        self._shows_help = True

    def _toggle_handwriting(self) -> None:
        """Switch between the handwriting and the plain digits with their bars."""
        self.sheet_screen.shows_handwriting = not self.sheet_screen.shows_handwriting

    def _open_photo(self) -> None:
        """Open the photo of the sheet that is up in the system's viewer."""
        show_photo(*self._review.selection.photo(self._review.sheet.id))
        self._notice = self._window.words("review.photo-opened")
