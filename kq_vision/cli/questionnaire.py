"""Where a review stands: which cell is up, and which come next. It knows no terminal."""

from kq_rules import Rules
from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_vision.games.entry import Entry
from kq_vision.games.grouping import group_into_games
from kq_vision.games.scoring import Game, Result, score_game
from kq_vision.store.answers import Corrections

Place = tuple[str, int]  # a sheet's id and a cell


class Questionnaire:
    """Answers go into `entries` and the store at once."""

    def __init__(
        self, entries: dict[str, Entry], store: Corrections, rules: Rules, game: bool | None
    ) -> None:
        self._entries, self._store, self._rules = entries, store, rules
        self._together = game is not False
        self._groups = group_into_games(list(entries.values()), one_game=game is True)
        self.games: list[Game] = [
            score_game(g, entries, rules, self._together) for g in self._groups
        ]
        self.only_deciding = False
        self._skipped: set[Place] = set()
        self._order: dict[Place, None] = {}
        self._history: list[Place] = []
        self.place: Place | None = None
        self._advance()

    def result(self, sheet: str) -> Result:
        return next(r for game in self.games for r in game.results if r.sheet.id == sheet)

    def open_places(self, only_deciding: bool) -> list[Place]:
        """A cell keeps its turn when an answer weighs the sheet anew."""
        games = (game.deciding if only_deciding else game.distinct for game in self.games)
        places = [
            (result.sheet.id, CELL_NAMES.index(name))
            for results in games
            for result in results
            for name in result.sheet.uncertain
        ]
        self._order |= dict.fromkeys(places)
        left = set(places) - self._skipped
        return [place for place in self._order if place in left]

    def _advance(self) -> None:
        self._history += [self.place] if self.place else []
        waiting = self.open_places(self.only_deciding)
        same_sheet = [place for place in waiting if self.place and place[0] == self.place[0]]
        self.place = next(iter(same_sheet or waiting), None)

    def _replace(self, entry: Entry) -> None:
        self._entries[entry.id] = entry
        for index, group in enumerate(self._groups):
            if entry.id in group.members:
                self.games[index] = score_game(group, self._entries, self._rules, self._together)

    def answer(self, place: Place, value: int) -> None:
        self._replace(self._store.set_cell(self._entries[place[0]], place[1], value))
        self._advance()

    def name(self, sheet: str, name: str) -> None:
        self._replace(self._store.set_name(self._entries[sheet], name))

    def skip(self, place: Place) -> None:
        self._skipped.add(place)
        self._advance()

    def back(self) -> None:
        if self._history:
            self.place = self._history.pop()

    def move(self, place: Place, right: int, down: int) -> None:
        row, column = divmod(place[1], SIZE)
        self.place = place[0], (row + down) % SIZE * SIZE + (column + right) % SIZE

    def next_sheet(self, place: Place) -> None:
        sheets = [r.sheet.id for game in self.games for r in game.distinct]
        self.place = sheets[(sheets.index(place[0]) + 1) % len(sheets)], 0

    def keep_to_deciding(self) -> None:
        self.only_deciding = True
        if self.place not in self.open_places(True):
            self._advance()
