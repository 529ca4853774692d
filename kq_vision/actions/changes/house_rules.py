"""The change to the family's house rules."""

from dataclasses import dataclass
from pathlib import Path

from kq_rules import Rules
from kq_vision.actions.step import Step
from kq_vision.book.rules_file import write_rules
from kq_vision.errors import ConflictError, UsageError
from kq_vision.home import home_rules


@dataclass(frozen=True)
class SetHouseRules:
    """Write the rules for new games. Kept games keep theirs until they are rescored.

    The rules are in a file, which the undo log doesn't cover. To take this change back, apply it
    again with `rules` and `seen` exchanged.
    """

    home: Path
    rules: Rules
    seen: Rules | None = None  # If given, the change is refused unless these rules still hold.

    def carry_out(self, step: Step) -> None:
        """Write the file. The step holds the scorebook's lock, so two changes can't overlap."""
        if self.seen is not None and self.seen != self._rules_in_file():
            raise ConflictError("web.rules-changed")
        write_rules(self.home, self.rules)

    def _rules_in_file(self) -> Rules:
        try:
            return home_rules(self.home)
        except UsageError:
            return Rules()  # The form of the house rules shows these for a faulty file.
