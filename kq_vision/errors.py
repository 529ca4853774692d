"""The errors that a user may meet.

An error holds the key of its message and the values for the blanks, and not a finished text. The
program that catches it can then word it in the user's language.
"""

from collections.abc import Callable

from kq_vision.words import Words


class KqError(Exception):
    """The base of all errors that are shown to a person as a message, without a traceback.

    `key` names a text in `kq_vision/words`, and `values` fill its blanks. A command that ends with
    the error exits with `exit_status`.
    """

    exit_status = 1

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self._key = key
        self._values = values

    def message(self, language: str = "en") -> str:
        """Say what went wrong and what to do about it, in "en" or "de"."""
        return Words(language)(self._key, **self._values)

    def __str__(self) -> str:
        return self.message()


# A function that shows a problem to the person, after which the work goes on.
Warn = Callable[[KqError], None]


class UsageError(KqError):
    """A command's arguments, or a file of house rules, can't be understood or don't fit."""

    exit_status = 2


class GoneError(KqError):
    """The sheet or game that a change was meant for is no longer in the scorebook."""


class ConflictError(KqError):
    """A change doesn't fit the scorebook as it now stands."""


class StoreError(KqError):
    """The scorebook can't be read or written."""


class DamagedError(StoreError):
    """The scorebook's file is damaged or lost. It stays so until a person has it repaired."""

    code = "damaged"


class EngineError(KqError):
    """The chosen digit reader is unknown, is not installed, or has failed."""

    exit_status = 2


class ScanError(KqError):
    """The base of the reasons why a photo can't be scored.

    `code` names the reason in the "errors" of the JSON. `may_hold_sheet` is False if the photo
    plainly shows something else, so that no game needs to wait for it.
    """

    code: str
    may_hold_sheet = True

    @property
    def may_be_missed(self) -> bool:
        """Whether a game from the photo's time may be missing a sheet because of this error.

        This differs from `may_hold_sheet` only for an `OtherGridError`.
        """
        return self.may_hold_sheet


class NotFoundError(ScanError):
    """The file doesn't exist, or the folder holds no photos."""

    code = "not-found"


class UnreadableError(ScanError):
    """The file can't be opened, is damaged, or is not a picture of a known kind."""

    code = "unreadable"


class TooLargeError(ScanError):
    """The file has more bytes or pixels than can safely be read."""

    code = "too-large"


class NoSheetError(ScanError):
    """The photo was opened, but no legible sheet was found in it."""

    code = "no-sheet"

    def __init__(self, key: str, *, may_hold_sheet: bool = False, **values: object) -> None:
        super().__init__(key, **values)
        self.may_hold_sheet = may_hold_sheet


class OtherGridError(NoSheetError):
    """The photo shows a filled-in grid that seems to be no sheet, such as a sudoku or a calendar.

    That judgement can be wrong, so a game from the same time may be missing this sheet.
    """

    @property
    def may_be_missed(self) -> bool:
        """Always true, as the grid may be a sheet after all."""
        return True


class CutOffError(ScanError):
    """The photo shows a sheet, but its edge cuts off too much of the field."""

    code = "cut-off"
