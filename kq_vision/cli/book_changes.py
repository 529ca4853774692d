"""The flags that change the scorebook. Each makes its edit, and says what it did."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.book import edits, game_edits, players
from kq_vision.book.editing import Edit
from kq_vision.book.import_file import import_file
from kq_vision.book.queries import Filter, chosen_games, find_game, find_sheet
from kq_vision.book.verdicts import load_games
from kq_vision.cli.corrections import NEW_GAME, parse_fix, parse_pair
from kq_vision.errors import UsageError
from kq_vision.parsing import clean_name, parse_total
from kq_vision.report import notes
from kq_vision.report.book_terminal import game_line
from kq_vision.sheets import OWN, Game, Sheet
from kq_vision.words import Words


def _split(flag: str, text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not equals or not left.strip():
        raise UsageError(f"book.form.{flag}", value=text)
    return left, right


@dataclass
class Changes:
    """One command's changes. Each method takes its flag's values, and yields what it did."""

    edit: Edit
    chosen: Filter  # its game becomes an id, which lasts through the changes
    home: Path
    rules: Rules  # today's
    words: Words
    new_day: date | None = None  # of a game that is made of totals

    def __post_init__(self) -> None:
        self.games: list[str] = []  # whose sheets were changed
        if self.chosen.game is not None and self.chosen.game.lower() not in NEW_GAME:
            self.chosen = replace(self.chosen, game=find_game(self.edit.db, self.chosen.game).id)

    def _game(self) -> Game | None:
        return None if self.chosen.game is None else find_game(self.edit.db, self.chosen.game)

    def _sheet(self, text: str) -> tuple[Game, Sheet]:
        game, sheet = find_sheet(self.edit.db, text, self._game())
        self.games.append(game.id)
        return game, sheet

    def _done(self, flag: str, game: Game, sheet: Sheet, **more: object) -> str:
        return self.words(
            f"book.done.{flag}", game=game.label, player=sheet.player, sheet=sheet.id, **more
        )

    def import_(self, files: Sequence[str]) -> Iterator[str]:
        for file in files:
            done = import_file(self.edit, Path(file), self.home, self.rules)
            yield from (remark.message(self.words.language) for remark in done.remarks)
            yield from done.summary(self.words)

    def total(self, texts: Sequence[str]) -> Iterator[str]:
        pairs = [_split("total", text) for text in texts]
        totals = [(clean_name(name), parse_total(points)) for name, points in pairs]
        if self.chosen.game is None:
            raise UsageError("book.total-needs-game")
        if self.chosen.game.lower() in NEW_GAME:
            key = game_edits.add_game(self.edit, self.new_day, self.rules, *totals[0])
            self.chosen = replace(self.chosen, game=key)
        for player, points in totals:
            game = find_game(self.edit.db, str(self.chosen.game))
            game_edits.set_total(self.edit, game, player, points)
            self.games.append(game.id)
            yield self.words("book.done.total", player=player, total=points, game=game.label)

    def name(self, texts: Sequence[str]) -> Iterator[str]:
        pairs = [_split("name", text) for text in texts]
        named = [(*self._sheet(sheet), clean_name(name)) for sheet, name in pairs]
        renamed = {sheet.id for _, sheet, _ in named}
        for game, sheet, name in named:
            # Two names may be swapped, and one that only the handwriting gave makes way.
            staying = [
                s for s in game.sheets if s.id not in renamed and s.named_by != "handwriting"
            ]
            staying += [replace(s, player=n, unnamed=False) for g, s, n in named if g.id == game.id]
            if not sheet.dropped:
                game_edits.refuse_second_sheet(replace(game, sheets=staying), name, sheet.id)
            edits.set_name(self.edit, sheet.id, name)
            yield self._done("name", game, replace(sheet, player=name))

    def fix(self, texts: Sequence[str]) -> Iterator[str]:
        for text, cell, value in map(parse_fix, texts):
            game, sheet = self._sheet(text)
            edits.set_cell(self.edit, sheet.id, cell, value)
            yield self._done("fix", game, sheet, cell=CELL_NAMES[cell])

    def move(self, texts: Sequence[str]) -> Iterator[str]:
        for text, other in (parse_pair("--move", text, NEW_GAME) for text in texts):
            game, sheet = self._sheet(text)
            edits.move(self.edit, sheet.id, OWN if other is None else self._target(other))
            self.edit.settle()
            game, sheet = self._sheet(sheet.id)
            yield self._done("move", game, sheet)

    def _target(self, text: str) -> str:
        """Find the sheet to move another to: by its id or name, or as any of a game."""
        try:
            return find_game(self.edit.db, text).counted[0].id
        except (UsageError, IndexError):
            pass
        try:
            return find_sheet(self.edit.db, text, None)[1].id
        except UsageError:
            return self._sheet(text)[1].id

    def drop(self, texts: Sequence[str]) -> Iterator[str]:
        for game, sheet in [self._sheet(text) for text in texts]:
            edits.drop(self.edit, sheet.id)
            is_there = self.edit.db.value("SELECT 1 FROM sheets WHERE id = ?", sheet.id)
            yield self._done("drop" if is_there else "drop-typed", game, sheet)

    def restore(self, texts: Sequence[str]) -> Iterator[str]:
        for game, sheet in map(self._sheet, texts):
            edits.drop(self.edit, sheet.id, False)
            yield self._done("restore", game, sheet)

    def accept(self, texts: Sequence[str], accepted: bool = True) -> Iterator[str]:
        for game in [find_game(self.edit.db, text) for text in texts]:
            game_edits.accept(self.edit, game, accepted)
            yield self.words(
                "book.done.accept" if accepted else "book.done.reopen", game=game.label
            )

    def reopen(self, texts: Sequence[str]) -> Iterator[str]:
        return self.accept(texts, False)

    def remove(self, texts: Sequence[str]) -> Iterator[str]:
        # A day's numbers shift with each removal, but "last" is meant anew each time.
        ids = [text if text.isalpha() else find_game(self.edit.db, text).id for text in texts]
        for key in ids:
            game = find_game(self.edit.db, key)
            game_edits.remove_game(self.edit, game)
            yield self.words("book.done.remove", line=game_line(game, self.words).plain)

    def rename(self, texts: Sequence[str]) -> Iterator[str]:
        for text, name in (_split("rename", text) for text in texts):
            new, old = clean_name(name), players.find_player(self.edit.db, text)
            count = game_edits.rename_player(self.edit, old, new)
            yield self.words("book.done.rename", old=old, new=new, count=count)

    def guest(self, texts: Sequence[str], guest: bool = True) -> Iterator[str]:
        for name in [players.find_player(self.edit.db, text) for text in texts]:
            game_edits.set_guest(self.edit, name, guest)
            yield self.words("book.done.guest" if guest else "book.done.regular", player=name)

    def regular(self, texts: Sequence[str]) -> Iterator[str]:
        return self.guest(texts, False)

    def rescore(self, _: Sequence[str]) -> Iterator[str]:
        games = [
            game for game in chosen_games(self.edit.db, self.chosen) if game.rules != self.rules
        ]
        changed = game_edits.rescore(self.edit, games, self.rules)
        yield self.words("book.done.rescore", count=len(changed))
        yield from notes.changed_winners(changed, self.words)
        if left := len(games) - len(changed):
            yield self.words("book.rescore-left", count=left)

    def forget_player(self, texts: Sequence[str]) -> Iterator[str]:
        for text in texts:
            name = players.find_player(self.edit.db, text)
            count = players.forget(self.edit.db, name)
            yield self.words("book.done.forget-player", player=name, count=count)
        # No edit reaches the copies that were set aside before an update or after damage.
        for path in sorted([*self.home.glob("*.version-*"), *self.home.glob("*.damaged-*")]):
            yield self.words("book.copy-left", path=path)

    def make(self, wanted: Mapping[str, Sequence[str]]) -> list[str]:
        """Make the changes, given by their methods' names, and show the games that they left."""
        lines: list[str] = []
        for method, texts in wanted.items():
            lines += getattr(self, method)(texts)
            self.edit.settle()
        games = load_games(self.edit.db, self.games, digits=False)
        return lines + [game_line(game, self.words).plain for game in games if game.counted]
