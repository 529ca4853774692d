"""Score one sheet: its digits, its open cells and its points."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_vision.arrays import Chances, Flags
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos.patches import corners_of
from kq_vision.sheets import Sheet
from kq_vision.weigh import questions
from kq_vision.weigh.bars import check_bars, weigh_with_bars

MAX_READ_CONFIDENCE = 0.9999  # 1 is kept for what a person has set
WORTH_OFFERING = 0.5  # chance; for an unreadable cell, a guess with less is only the dice's
NOTHING_SEEN = 0.9  # chance of being unreadable; below it, a guess is twice as good as the dice's
MAX_BLIND_CELLS = 5  # with more, as with a whole row, no total is given


def cells_in(flags: Flags) -> set[int]:
    """The numbers of the cells whose flag [36] is set."""
    return set(np.flatnonzero(flags).tolist())


def names_of(cells: Collection[int]) -> list[str]:
    return [CELL_NAMES[cell] for cell in sorted(cells)]


@lru_cache(maxsize=256)  # scoring a game needs them several times
def own_chances(evidence: SheetPhoto, rules: Rules) -> Chances:
    """The cells' chances [36, 11] from all that is on the sheet, its written bars included."""
    return weigh_with_bars(evidence.chances, evidence.sighting.bars, rules, evidence.answered_cells)


def open_cells(evidence: SheetPhoto, chances: Chances) -> set[int]:
    """The cells to ask about, where the sheet has these chances."""
    seen = evidence.sighting
    forced = cells_in(evidence.contested | seen.cut | seen.twelves)
    unanswered = (questions.doubtful_cells(chances) | forced) - set(evidence.answered_cells)
    return unanswered | set(evidence.disputed)


def _guesses(evidence: SheetPhoto, chances: Chances, rules: Rules) -> tuple[list[int], set[int]]:
    """Choose the digits, and find the cells with no guess to offer.

    Where nothing of a digit was seen, it is unknown, or adds the fewest points.
    """
    seen, guesses = evidence.sighting, chances.argmax(axis=1).tolist()
    blind = cells_in((seen.unreadable | seen.twelves) & (chances.max(axis=1) < WORTH_OFFERING))
    unknown = blind if len(blind) > MAX_BLIND_CELLS else blind & cells_in(seen.cut)
    guesses = [EMPTY if cell in unknown else guess for cell, guess in enumerate(guesses)]
    unseen = cells_in((seen.reading.chances[:, UNREADABLE] > NOTHING_SEEN) | seen.twelves)
    if EMPTY in guesses:
        return guesses, blind
    for cell in sorted(blind & unseen):
        likely = questions.likely_digits(chances[cell])
        guesses[cell] = min(
            likely, key=lambda digit: questions.points_with(guesses, cell, digit, rules)
        )
    return guesses, blind


def score_alone(
    evidence: SheetPhoto, rules: Rules, chances: Chances | None = None, ask: Collection[int] = ()
) -> Sheet:
    """Score a sheet, with `chances` [36, 11] in place of its own and cells to `ask` about first."""
    seen = evidence.sighting
    if chances is None:
        chances = own_chances(evidence, rules)
    guesses, blind = _guesses(evidence, chances, rules)
    sure = np.minimum(chances[range(len(guesses)), guesses], MAX_READ_CONFIDENCE)
    sure[list(evidence.answered_cells)] = 1
    asked = open_cells(evidence, chances) | blind | set(ask)
    changed = cells_in(evidence.guesses != chances.argmax(axis=1))
    ordered = sorted(
        asked, key=lambda c: (c not in ask, -questions.stake(c, chances, rules), sure[c], c)
    )
    options = {cell: questions.likely_digits(chances[cell]) for cell in ordered}
    for cell in evidence.disputed.keys() & evidence.answered_cells.keys():
        options[cell] = [guesses[cell], evidence.disputed[cell]]
    complete = EMPTY not in guesses
    bars = check_bars(seen.bars if complete else None, guesses, asked, rules)
    remarks = {
        "place-in-doubt": asked & cells_in(evidence.contested),
        "cut": asked & cells_in(seen.cut),
        "beside-cut-sheet": seen.beside_cut_sheet,
    }
    return Sheet(
        id=evidence.id,
        index=seen.index,
        taken=evidence.taken,
        digits=as_rows([None if guess == EMPTY else guess for guess in guesses]),
        confidence=as_rows(sure.round(4).tolist()),
        uncertain=[CELL_NAMES[cell] for cell in ordered],
        settled=names_of((open_cells(evidence, evidence.chances) | changed) - asked),
        corners=corners_of(seen.crossings).round(1).tolist(),
        score=score_sheet(as_rows(guesses), rules) if complete else None,
        total_range=questions.total_range(guesses, options, rules) if complete else None,
        photo=evidence.source.label,
        page=evidence.source.page,
        dropped=evidence.dropped,
        answered=names_of(evidence.answered_cells),
        unreadable=names_of(blind),
        twelves=names_of(asked & cells_in(seen.twelves)),
        options={CELL_NAMES[cell]: digits for cell, digits in options.items()},
        remarks=[remark for remark, holds in remarks.items() if holds],
        bars=bars.kind,
        miscounted=[each._asdict() for each in bars.miscounted],
    )
