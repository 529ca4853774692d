"""What a person can change in the scorebook without a photo. Each edit is stored whole, or not.

What is said of a photographed sheet is also noted at its places in the photos, so that a later
scan of them agrees.
"""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kq_rules.sheet import CELL_NAMES
from kq_rules.standings import name_key
from kq_vision.app.book import find_player
from kq_vision.app.kept_games import free_id, revised
from kq_vision.app.kept_sheets import twins
from kq_vision.errors import KqError
from kq_vision.store.answers import Note
from kq_vision.store.database import Change, write
from kq_vision.store.scorebook import KeptGame, KeptSheet
from kq_vision.store.stores import Stores


class Editor:
    def __init__(self, stores: Stores) -> None:
        self._book, self._answers, self._hands = stores.scorebook, stores.answers, stores.hands
        self._home, self.games = stores.home, self._book.everything()
        self._notes = self._answers.of_kinds("name", "dropped")
        latest = max((note.at for note in self._notes), default=0)
        self._now = max(time.time(), latest + 0.001)  # clocks are set back

    def _saying(self, sheet: KeptSheet, kind: str, holds: bool = True) -> KeptSheet:
        said = {key: origin for key, origin in sheet.said.items() if key != kind}
        return replace(
            sheet, said=said | {kind: (self._now, sorted(sheet.photos))} if holds else said
        )

    def _named(self, sheet: KeptSheet, name: str) -> KeptSheet:
        return replace(self._saying(sheet, "name"), player=name, named_by="person")

    def _noting(self, sheets: Sequence[KeptSheet], kind: str, value: object) -> Iterator[Change]:
        """In place of what was noted of this kind. None only takes that back."""
        places = {place for sheet in sheets for place in sheet.photos.values()}
        yield from (
            self._answers.erase(n) for n in self._notes if n.kind == kind and n[:3] in places
        )
        if value is not None:
            yield from (self._answers.put(Note(*at, kind, value, self._now)) for at in places)

    def _with(self, game: KeptGame, *new: KeptSheet) -> KeptGame:
        """Each in the place of the sheet with its id, or else after the others."""
        return revised(game, {sheet.id: sheet for sheet in (*game.all_sheets, *new)}.values())

    def _refuse_second(self, game: KeptGame, name: str, own: KeptSheet) -> None:
        for other in game.sheets_of(name):
            if other.id != own.id and "dropped" not in own.said:
                raise KqError("book.second-sheet", player=name, game=game.id, sheet=other.id)

    def _unlearning(self, sheet: KeptSheet) -> list[Change]:
        return self._hands.erase(sheet.photos) if self._hands.players() else []

    # Players

    def _find(self, text: str) -> tuple[str, list[KeptSheet], list[Note]]:
        """The name as it is stored, with its kept sheets and its notes."""
        notes = [note for note in self._notes if note.kind == "name"]
        names = [*self._book.players(), *self._hands.players(), *(str(n.value) for n in notes)]
        name = find_player(text, names)
        sheets = [s for game in self.games for s in game.sheets_of(name, with_dropped=True)]
        return name, sheets, [n for n in notes if name_key(str(n.value)) == name_key(name)]

    def _changing(self, player: str, change: Callable[[KeptSheet], KeptSheet]) -> list[Change]:
        own = ((game, game.sheets_of(player, with_dropped=True)) for game in self.games)
        return self._book.put(*(self._with(game, *map(change, its)) for game, its in own if its))

    def rename(self, text: str, new: str) -> tuple[str, int]:
        """Two players may become one. Returns the old name, and how many kept sheets had it."""
        old, sheets, notes = self._find(text)
        for game in self.games if name_key(old) != name_key(new) else ():
            if game.sheets_of(old) and game.sheets_of(new):
                raise KqError("book.both-played", old=old, new=new, game=game.id)
        places = {place for sheet in sheets for place in sheet.photos.values()}
        elsewhere = [note for note in notes if note[:3] not in places]
        write(
            [
                *self._changing(old, lambda sheet: self._named(sheet, new)),
                *self._noting(sheets, "name", new),
                *map(self._answers.erase, elsewhere),
                *(self._answers.put(note._replace(value=new)) for note in elsewhere),
                *self._hands.rename(old, new),
            ]
        )
        return old, len(sheets)

    def forget(self, text: str) -> tuple[str, int]:
        """The sheets stay without a player, so that the others' ranks hold. Returns as `rename`."""
        name, sheets, notes = self._find(text)

        def nameless(sheet: KeptSheet) -> KeptSheet:
            return replace(self._saying(sheet, "name", False), player=sheet.id, named_by="")

        erased = map(self._answers.erase, notes)
        write([*self._changing(name, nameless), *erased, *self._hands.forget_player(name)])
        return name, len(sheets)

    def copies(self) -> list[Path]:
        """Of stores, set aside before an update or after damage. No edit reaches them."""
        return sorted([*self._home.glob("*.version-*"), *self._home.glob("*.damaged-*")])

    # Sheets

    def _naming(self, sheet: KeptSheet, name: str) -> list[Change]:
        another = name_key(name) != name_key(sheet.player)
        return [*self._noting([sheet], "name", name), *self._unlearning(sheet) * another]

    def name(self, game: KeptGame, sheet: KeptSheet, name: str) -> None:
        self._refuse_second(game, name, sheet)
        named = self._with(game, self._named(sheet, name))
        write([*self._book.put(named), *self._naming(sheet, name)])

    def drop(self, game: KeptGame, sheet: KeptSheet, dropped: bool = True) -> None:
        """A typed sheet goes for good."""
        new = self._with(game, self._saying(sheet, "dropped", dropped))
        if dropped and not sheet.photos:
            new = revised(game, [each for each in game.all_sheets if each != sheet])
        notes = self._noting([sheet], "dropped", 1 if dropped else None)
        write([*self._book.put(new), *notes, *self._unlearning(sheet) * dropped])

    def _replaced_by(self, typed: KeptSheet, game: KeptGame) -> KeptSheet | None:
        """The player's own sheet, if it was typed too, or shows much the same digits."""
        alike = {twin: home for _, home, twin in twins(self._book, [typed])}
        here = [sheet for sheet in game.all_sheets if sheet.id in alike]
        for own in game.sheets_of(typed.player):
            if own in here or not (own.photos or alike):
                return own
        for sheet in here:
            if not sheet.named_by or name_key(sheet.player) == name_key(typed.player):
                return sheet
        for twin, home in alike.items():
            raise KqError("book.typed-twice", sheet=twin, game=home)
        return None

    def join(
        self, game: KeptGame, rows: Sequence[Sequence[int]], name: str
    ) -> tuple[KeptGame, bool]:
        """With a typed sheet. Returns the game, and whether a sheet of it was replaced."""
        digits = "".join(str(digit) for row in rows for digit in row)
        taken = {sheet.id for each in self.games for sheet in each.all_sheets}
        key = free_id(hashlib.sha256(digits.encode()).hexdigest()[:8], taken.__contains__)
        typed = KeptSheet(key, name, "person", digits, None)
        old = self._replaced_by(typed, game)
        sheet = self._saying(self._named(old or typed, name), "dropped", False)
        said = sheet.said | dict.fromkeys(CELL_NAMES, (self._now, list[str]()))
        sheet = replace(sheet, digits=digits, options={}, said=said)
        self._refuse_second(game, name, sheet)
        joined = self._with(game, sheet)
        notes = [*self._naming(old, name), *self._noting([old], "dropped", None)] if old else []
        write([*self._book.put(joined), *notes])
        return joined, old is not None

    # Games

    def accept(self, game: KeptGame, stands: bool = True) -> None:
        if stands and not game.ranking:
            raise KqError("book.no-ranking", game=game.id)
        write(self._book.put(replace(game, stands=stands)))

    def remove(self, game: KeptGame) -> None:
        """What was said about its photos stays, so that keeping them again brings it back."""
        write(self._book.remove(game.id))
