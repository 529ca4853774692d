"""What can go wrong. Each error holds the key of its message, so it can be told in any language."""

from kq_vision.words import Words


class KqError(Exception):
    exit_status = 1

    def __init__(self, key: str, **values: object) -> None:
        super().__init__(key)
        self._key, self._values = key, values

    def message(self, language: str = "en") -> str:
        """The cause and what to do about it, in "en" or "de"."""
        return Words(language)(self._key, **self._values)

    def __str__(self) -> str:
        return self.message()


class UsageError(KqError):
    exit_status = 2


class GoneError(KqError):
    """The sheet or game that an edit was meant for is not there."""


class ConflictError(KqError):
    """An edit doesn't fit the scorebook as it now stands."""


class StoreError(KqError):
    """The scorebook can't be read or written."""


class BegunAnewError(StoreError):
    """The scorebook was damaged and is set aside. A second try goes into a new one."""


class EngineError(KqError):
    """The chosen digit reader is unknown, not installed, or failed."""

    exit_status = 2


class ScanError(KqError):
    """A photo that can't be scored. `code` is the one in the JSON's "errors"."""

    code: str
    may_hold_sheet = True  # False where the photo is plainly of something else


class NotFoundError(ScanError):
    code = "not-found"


class UnreadableError(ScanError):
    code = "unreadable"


class TooLargeError(ScanError):
    code = "too-large"


class NoSheetError(ScanError):
    code = "no-sheet"

    def __init__(self, key: str, *, may_hold_sheet: bool = False, **values: object) -> None:
        super().__init__(key, **values)
        self.may_hold_sheet = may_hold_sheet


class CutOffError(ScanError):
    code = "cut-off"
