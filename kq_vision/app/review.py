"""Where a review stands: which cell is up, and which come next. It knows no terminal."""

from kq_rules.lines import SIZE
from kq_rules.sheet import CELL_NAMES
from kq_vision.app.scorekeeper import Scorekeeper

Place = tuple[str, int]  # a sheet's id and a cell


class Questionnaire:
    def __init__(self, keeper: Scorekeeper) -> None:
        self.keeper = keeper
        self.only_deciding = False
        self._skipped: set[Place] = set()
        self._order: dict[Place, None] = {}
        self._history: list[Place] = []
        self.place: Place | None = None
        self._advance()

    def open_places(self, only_deciding: bool) -> list[Place]:
        """A cell keeps its turn when an answer weighs the sheet anew."""
        games = self.keeper.result.games
        places = [
            (sheet.id, CELL_NAMES.index(name))
            for game in games
            for sheet in game.counted
            for name in sheet.uncertain
            if not only_deciding
            or any(d.sheet == sheet.id and name in d.cells for d in game.doubts)
        ]
        self._order |= dict.fromkeys(places)
        left = set(places) - self._skipped
        return [place for place in self._order if place in left]

    def _advance(self) -> None:
        self._history += [self.place] if self.place else []
        waiting = self.open_places(self.only_deciding)
        same_sheet = [place for place in waiting if self.place and place[0] == self.place[0]]
        self.place = next(iter(same_sheet or waiting), None)

    def answer(self, place: Place, value: int) -> None:
        self.keeper.answer(*place, value)
        self._advance()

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
        sheets = [sheet.id for game in self.keeper.result.games for sheet in game.counted]
        self.place = sheets[(sheets.index(place[0]) + 1) % len(sheets)], 0

    def keep_to_deciding(self) -> None:
        self.only_deciding = True
        if self.place not in self.open_places(True):
            self._advance()
