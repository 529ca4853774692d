"""The home folder's stores, as one."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from kq_vision.errors import KqError
from kq_vision.store.answers import Answers
from kq_vision.store.database import StoreError, Warn
from kq_vision.store.hands import Hands
from kq_vision.store.scorebook import Scorebook

T = TypeVar("T")


class Stores:
    def __init__(self, home: Path, warn: Warn) -> None:
        self.home, self._warn, self._warned = home, warn, set[str]()
        self.answers, self.scorebook = Answers(home, self.warn), Scorebook(home, self.warn)
        self.hands = Hands(home, self.warn)

    def warn(self, warning: KqError) -> None:
        """Each only once, however many photos run into it."""
        if str(warning) not in self._warned:
            self._warned.add(str(warning))
            self._warn(warning)

    def recalled(self, read: Callable[[], list[T]]) -> list[T]:
        """A store that can't be read never stops the scoring."""
        try:
            return read()
        except StoreError as error:
            self.warn(error)
            return []
