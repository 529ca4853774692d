"""Score one game: weigh its sheets together, apply the rules, and rank them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from kq_rules import Rules, rank, score_sheet
from kq_rules.sheet import CELL_NAMES, ROWS
from kq_vision.digits.reader import EMPTY
from kq_vision.games.entry import Entry
from kq_vision.games.grouping import Group, sharing_throws
from kq_vision.games.throws import count_digits, cross_check
from kq_vision.imaging.patches import Array, corners_of
from kq_vision.sheets import Sheet, digits_by_cell
from kq_vision.weigh import questions

MAX_READ_CONFIDENCE = 0.9999  # 1 is kept for what a person has set
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Result:
    entry: Entry
    sheet: Sheet
    chances: Array  # [36, 11], with all the evidence
    duplicate_of: str | None

    @property
    def status(self) -> str:
        return "duplicate" if self.duplicate_of else self.sheet.status

    @property
    def place_in_doubt(self) -> bool:
        return any(self.entry.contested[CELL_NAMES.index(name)] for name in self.sheet.uncertain)


@dataclass(frozen=True)
class Standing:
    rank: int
    total: int
    result: Result


@dataclass(frozen=True)
class Disagreement:
    """Against the throws that the sheets share. `extra` includes the sheet's jokers."""

    result: Result
    extra: list[int]
    missing: list[int]


@dataclass(frozen=True)
class Game:
    results: list[Result]
    ranking: list[Standing]
    cross_checked: bool
    disagreements: list[Disagreement]

    @property
    def distinct(self) -> list[Result]:
        """Each sheet once, without its further photos."""
        return [result for result in self.results if not result.duplicate_of]

    def rank_of(self, result: Result) -> int | None:
        return next((each.rank for each in self.ranking if each.result is result), None)

    @property
    def deciding(self) -> list[Result]:
        """The sheets whose open cells could change who wins."""
        ranges = {s.result: s.result.sheet.total_range or (s.total, s.total) for s in self.ranking}
        floor = max((low for low, _ in ranges.values()), default=0)
        contenders = [result for result, (_, high) in ranges.items() if high >= floor]
        moving = (
            [r for r in contenders if ranges[r][0] < ranges[r][1]] if len(contenders) > 1 else []
        )
        may_join = [r for r in self.distinct if _may_be_complete(r.sheet)]
        return moving + (may_join if ranges or len(may_join) > 1 else [])


def _may_be_complete(sheet: Sheet) -> bool:
    empty = {name for name, digit in digits_by_cell(sheet).items() if digit is None}
    return bool(empty) and empty <= set(sheet.uncertain)


def _rows(values: Sequence[T]) -> list[list[T]]:
    return [[values[cell] for cell in row] for row in ROWS]


def _open_cells(entry: Entry, chances: Array) -> set[int]:
    forced = np.flatnonzero(entry.contested | entry.cut).tolist()
    return (questions.doubtful_cells(chances) | set(forced)) - set(entry.answers)


def _sheet(entry: Entry, chances: Array, rules: Rules) -> Sheet:
    guesses: list[int] = chances.argmax(axis=1).tolist()
    sure = np.minimum(chances.max(axis=1), MAX_READ_CONFIDENCE)
    sure[list(entry.answers)] = 1
    open_cells = _open_cells(entry, chances)
    changed = set(np.flatnonzero(entry.guesses != guesses).tolist())
    settled = (_open_cells(entry, entry.chances) | changed) - open_cells
    ordered = sorted(open_cells, key=lambda c: (-questions.stake(c, chances, rules), sure[c], c))
    options = {cell: questions.likely_digits(chances[cell]) for cell in ordered}
    complete = EMPTY not in guesses
    return Sheet(
        id=entry.id,
        index=entry.index,
        taken=entry.taken,
        digits=_rows([None if guess == EMPTY else guess for guess in guesses]),
        confidence=_rows(sure.round(4).tolist()),
        uncertain=[CELL_NAMES[cell] for cell in ordered],
        settled=[CELL_NAMES[cell] for cell in sorted(settled)],
        corners=corners_of(entry.crossings).round(1).tolist(),
        score=score_sheet(_rows(guesses), rules) if complete else None,
        total_range=questions.total_range(guesses, options, rules) if complete else None,
    )


def _disagreement(result: Result, throws: Array) -> Disagreement:
    surplus = count_digits(result.chances.argmax(axis=1)) - throws
    extra, missing = (np.repeat(np.arange(10), s.clip(0)).tolist() for s in (surplus, -surplus))
    return Disagreement(result, extra, missing)


def _maybe_misread(found: Disagreement) -> int:
    """How many of the extra digits stand in cells that were hard to read."""
    entry, result = found.result.entry, found.result
    hard = _open_cells(entry, entry.chances) & _open_cells(entry, result.chances)
    return sum(result.chances[cell].argmax() in found.extra for cell in hard)


def score_game(group: Group, entries: Mapping[str, Entry], rules: Rules, together: bool) -> Game:
    """With `together`, sheets that share their throws are evidence for each other."""
    members = [entries[member] for member in group.members]
    chances = {entry: entry.chances for entry in members}
    ranked = [entry for entry in members if entry.id not in group.duplicate_of]
    shared = sharing_throws(ranked, group.prior) if together else []
    throws: dict[Entry, Array] = {}
    for part in sorted(shared, key=len):
        check = cross_check([entry.chances for entry in part], group.prior)
        chances.update(zip(part, check.chances, strict=True))
        throws.update(dict.fromkeys(part, check.throws))
    results = [
        Result(
            entry,
            _sheet(entry, chances[entry], rules),
            chances[entry],
            group.duplicate_of.get(entry.id),
        )
        for entry in members
    ]
    totals = {r: r.sheet.score.total for r in results if r.sheet.score and not r.duplicate_of}
    ranks = zip(rank(totals.values()), totals.items(), strict=True)
    ranking = sorted((Standing(n, total, r) for n, (r, total) in ranks), key=lambda s: s.rank)
    # A sheet that shares nobody's throws is held against those that most sheets share.
    found = [_disagreement(r, throws.get(r.entry, check.throws)) for r in totals] if shared else []
    found = [each for each in found if len(each.missing) > _maybe_misread(each)]
    return Game(results, ranking, bool(shared), found)
