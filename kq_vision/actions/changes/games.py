"""The changes to a game as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kq_rules import Rules
from kq_vision.actions.changes.sheets import MoveSheet, RemoveSheet
from kq_vision.actions.step import Step, apply
from kq_vision.book.queries import rescorable
from kq_vision.book.sheet_rows import game_holding, sheets_in
from kq_vision.book.verdicts import load_summaries, set_accepted
from kq_vision.errors import ConflictError
from kq_vision.sheets import GameSummary


@dataclass(frozen=True)
class CompleteGame:
    """Say that no sheet is missing from the game that holds this sheet: "That's everyone"."""

    sheet: str

    def carry_out(self, step: Step) -> None:
        """Stop the game from waiting for more sheets, and store that as an answer on its photos.

        The answer makes it hold in a later scan too, even if the game isn't kept.
        """
        step.update_games()  # The sheet may just have been moved.
        step.describe("step.complete")
        game_id = game_holding(step.db, self.sheet)
        step.touch([game_id])
        step.pending.completed.add(game_id)
        for sheet_id in sheets_in(step.db, game_id):
            step.answer(step.photos_of(sheet_id), "complete", 1)


@dataclass(frozen=True)
class ConfirmSheets:
    """Say that all sheets which a game holds do belong to that game."""

    game: str

    def carry_out(self, step: Step) -> None:
        """Store on each further sheet that it is in the game of the first sheet."""
        sheet_ids = sheets_in(step.db, self.game)
        for sheet_id in sheet_ids[1:]:
            apply(step, MoveSheet(sheet_id, sheet_ids[0]))


@dataclass(frozen=True)
class AcceptGame:
    """Accept an undecided game's ranking in spite of its doubts, or take that back.

    The acceptance ends by itself when one of the game's digits or totals changes.
    """

    game: str
    accepted: bool = True

    def carry_out(self, step: Step) -> None:
        """Store the acceptance. A game in which no sheet has a total is refused."""
        game = step.game(self.game)
        if self.accepted and not game.ranking:
            raise ConflictError("book.no-ranking", game=game.label)
        set_accepted(step.db, game.id, self.accepted)
        step.describe("step.accept" if self.accepted else "step.reopen", game=game.label)


@dataclass(frozen=True)
class RemoveGame:
    """Take a game out of the scorebook."""

    game: str

    def carry_out(self, step: Step) -> None:
        """Remove all its sheets. A game without sheets is deleted when the games are updated."""
        label = step.game(self.game).label
        for sheet_id in sheets_in(step.db, self.game):
            apply(step, RemoveSheet(sheet_id))
        step.describe("step.remove-game", game=label)


@dataclass(frozen=True)
class Rescore:
    """Score games by other house rules. A game with a known total keeps its rules."""

    games: Sequence[str] = field(repr=False)
    rules: Rules

    def carry_out(self, step: Step) -> list[tuple[GameSummary, GameSummary]]:
        """Score the games, and return each one that got new rules as it was and as it is now."""
        step.update_games()
        step.describe("step.rescore")
        game_ids = set(self.games) & set(rescorable(step.db, self.rules))
        before = load_summaries(step.db, game_ids)
        for game in before:  # One at a time, as the readings of thousands wouldn't fit in memory.
            step.touch([game.id])
            step.pending.rules = self.rules
            step.update_games()
        return list(zip(before, load_summaries(step.db, game_ids), strict=True))
