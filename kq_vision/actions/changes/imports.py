"""The change that imports a file: an old list, the scorebook's own CSV, or a back-up."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from kq_rules import Rules
from kq_vision.actions.step import Step
from kq_vision.book.backup_format import is_database
from kq_vision.errors import KqError
from kq_vision.report.imported import Imported


@dataclass(frozen=True)
class ImportFile:
    """Add the games and sheets of a file that the scorebook lacks. No result is overwritten.

    A game that is only similar to a kept one is left out, and both versions are reported.
    """

    path: Path
    home: Path  # A back-up's house rules go into this folder, if it has none.
    rules: Rules  # The games of an old list count as played by these.
    also: Collection[str] = ()  # The ids of similar games that a person says are other games.

    def carry_out(self, step: Step) -> Imported:
        """Import the games, and return what there is to say about that."""
        # These are imported late, because they would make every scan start more slowly.
        from kq_vision.actions.importing.from_backup import import_backup
        from kq_vision.actions.importing.from_list import import_list
        from kq_vision.old_lists import MAX_MB, read_list

        step.update_games()
        step.describe("step.import", file=self.path.name)
        try:
            with self.path.open("rb") as file:
                data = file.read(MAX_MB * 2**20 + 1)
        except OSError as error:
            raise KqError("typed.cannot-open", path=self.path, reason=error) from error
        if is_database(data):
            return import_backup(step, self.path, self.home, self.also)
        return import_list(step, read_list(data, self.rules), self.rules, self.also)
