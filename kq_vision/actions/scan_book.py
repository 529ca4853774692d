"""Let a scan go on when the scorebook can't be used."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from kq_vision.actions.step import Step, new_step
from kq_vision.book.database import Database
from kq_vision.book.scorebook import Scorebook
from kq_vision.errors import StoreError
from kq_vision.photos.sources import Source

Result = TypeVar("Result")


class ScanBook:
    """The scorebook, as one scan uses it.

    A full disk, a read-only folder or a damaged file must not stop a family from getting its
    totals. So after the first failure, the person is warned, and the scan goes on with a copy in
    memory. Answers then last only until the command ends, and keeping is refused.

    Each method takes its work as a function, so that it can run the work again on that copy.
    """

    def __init__(self, book: Scorebook) -> None:
        self.book = book
        self.failure: StoreError | None = None  # Why `book` is only a copy, if it is one.
        self.last_step: int | None = None

    def _attempt(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        except StoreError as error:
            self.book.warn(error)
            self.book = self.book.in_memory()
            self.failure = error
            return work()

    def read(self, work: Callable[[Database], Result]) -> Result:
        """Do work that only reads."""

        def in_transaction() -> Result:
            with self.book.read() as db:
                return work(db)

        return self._attempt(in_transaction)

    def trial(self, work: Callable[[Database], Result]) -> Result:
        """Do work that writes, and then take it all back."""

        def in_transaction() -> Result:
            with self.book.trial() as db:
                return work(db)

        return self._attempt(in_transaction)

    def write(self, work: Callable[[Database], None]) -> None:
        """Store something that no person asked for, and which therefore is no step to undo."""

        def in_transaction() -> None:
            with self.book.write() as db:
                work(db)

        self._attempt(in_transaction)

    def step(
        self,
        work: Callable[[Step], object],
        continues: bool,
        files: Mapping[str, Source] | None = None,
    ) -> int:
        """Do work as a step, and return its id. It may continue the last step of this scan."""

        def in_step() -> int:
            with new_step(self.book, self.last_step if continues else None, files=files) as step:
                work(step)
            return step.id

        self.last_step = self._attempt(in_step)
        return self.last_step
