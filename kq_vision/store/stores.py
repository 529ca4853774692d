"""The home folder's stores, as one."""

from collections.abc import Collection
from pathlib import Path

from kq_vision.errors import KqError
from kq_vision.store.answers import Answers
from kq_vision.store.database import Change, Warn
from kq_vision.store.scorebook import Scorebook


class Stores:
    def __init__(self, home: Path, warn: Warn) -> None:
        self.home, self._warn, self._warned = home, warn, set[str]()
        self.answers, self.scorebook = Answers(home, self.warn), Scorebook(home, self.warn)

    def warn(self, warning: KqError) -> None:
        """Each only once, however many photos run into it."""
        if str(warning) not in self._warned:
            self._warned.add(str(warning))
            self._warn(warning)

    def forget(self, digests: Collection[str]) -> list[Change]:
        """All that is remembered about these photos. Kept games stay."""
        return [change for digest in digests for change in self.answers.forget(digest)]
