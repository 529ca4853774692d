"""The change to the family's house rules."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kq_rules import Rules
from kq_vision.actions.step import Step
from kq_vision.book import undo_log
from kq_vision.book.rules_file import read_rules_text, text_with_rules, write_rules_text
from kq_vision.errors import ConflictError, UsageError
from kq_vision.home import home_rules


@dataclass(frozen=True)
class SetHouseRules:
    """Write the rules for new games. Kept games keep theirs until they are rescored."""

    home: Path
    rules: Rules
    seen: Rules | None = None  # If given, the change is refused unless these rules still hold.

    def carry_out(self, step: Step) -> None:
        """Write the file. The step holds the scorebook's lock, so two changes can't overlap."""
        if self.seen is not None and self.seen != self._rules_in_file():
            raise ConflictError("web.rules-changed")
        step.describe("step.rules")
        replace_rules_file(step, self.home, text_with_rules(self.home, self.rules))

    def _rules_in_file(self) -> Rules:
        try:
            return home_rules(self.home)
        except UsageError:
            return Rules()  # The form of the house rules shows these for a faulty file.


def replace_rules_file(step: Step, home: Path, text: str) -> None:
    """Have the rules file written as part of a step, so that undoing the step takes it back."""
    text_before = read_rules_text(home)
    if text != (text_before or ""):
        undo_log.log_rules(step.db, step.id, text_before, text)
        # Wait for the step's end, because a later change in it may still be refused.
        step.file_writes.append(partial(write_rules_text, home, text))
