"""Score one sheet: its digits, its open cells and its points."""

from collections.abc import Collection

import numpy as np

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_vision.arrays import Chances, Flags
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.photos.patches import corners_of
from kq_vision.sheets import Sheet
from kq_vision.total_range import total_range
from kq_vision.weigh import questions
from kq_vision.weigh.bars import check_bars, weigh_with_bars

MAX_READ_CONFIDENCE = 0.9999  # a confidence of 1 means that a person set the cell
# An unreadable cell is blind if no digit has this chance. Its guess then comes only from the dice,
# and isn't worth offering to a person.
WORTH_OFFERING = 0.5
# A cell counts as not seen at all if its chance of being unreadable is above this. Below it, a
# guess is right twice as often as a guess from the dice alone.
NOTHING_SEEN = 0.9
WORTH_A_RETAKE = 4  # With fewer questions, answering them is quicker than a new photo.
MAX_BLIND_CELLS = 5  # a sheet with more blind cells, such as a whole row, gets no total


def cells_in(flags: Flags) -> set[int]:
    """Return the numbers of the cells whose flag [36] is set."""
    return set(np.flatnonzero(flags).tolist())


def names_of(cells: Collection[int]) -> list[str]:
    """Return the names of these cells, such as "C2", in reading order."""
    return [CELL_NAMES[cell] for cell in sorted(cells)]


def chances_with_bars(photo: SheetPhoto, rules: Rules) -> Chances:
    """Give the cells' chances [36, 11] from all that is on the sheet, with its written bars."""
    return weigh_with_bars(photo.chances, photo.sighting.bars, rules, photo.answered_cells)


def open_cells(photo: SheetPhoto, chances: Chances) -> set[int]:
    """Find the cells that are uncertain if the sheet has these `chances` [36, 11]."""
    sighting = photo.sighting
    always_open = cells_in(photo.contested | sighting.cut | sighting.twelves)
    uncertain = questions.uncertain_cells(sighting.reading, chances)
    unanswered = (uncertain | always_open) - set(photo.answered_cells)
    return unanswered | set(photo.disputed)


def _guesses(photo: SheetPhoto, chances: Chances, rules: Rules) -> tuple[list[int], set[int]]:
    """Choose each cell's digit, and find the blind cells, which have no guess worth offering.

    A cell that nobody saw must earn no points. A blind cell becomes `EMPTY` if it is cut off, or if
    the sheet has more than MAX_BLIND_CELLS. The sheet then has no total. Otherwise a blind cell
    that wasn't seen at all gets the likely digit that adds the fewest points.
    """
    sighting = photo.sighting
    guesses = chances.argmax(axis=1).tolist()
    blind = cells_in(
        (sighting.unreadable | sighting.twelves) & (chances.max(axis=1) < WORTH_OFFERING)
    )
    unknown = blind if len(blind) > MAX_BLIND_CELLS else blind & cells_in(sighting.cut)
    guesses = [EMPTY if cell in unknown else guess for cell, guess in enumerate(guesses)]
    unseen = cells_in((sighting.reading.chances[:, UNREADABLE] > NOTHING_SEEN) | sighting.twelves)
    if EMPTY in guesses:
        return guesses, blind
    for cell in sorted(blind & unseen):
        likely = questions.likely_digits(chances[cell])
        guesses[cell] = min(
            likely, key=lambda digit: questions.points_with(guesses, cell, digit, rules)
        )
    return guesses, blind


def score_alone(
    photo: SheetPhoto, rules: Rules, chances: Chances | None = None, ask: Collection[int] = ()
) -> Sheet:
    """Score one sheet. The result has no player yet.

    `chances` [36, 11] replace the sheet's own, once its game has weighed them. The cells in `ask`
    are listed first among the uncertain ones, however clear they are.
    """
    sighting = photo.sighting
    from_sheet = chances_with_bars(photo, rules)
    if chances is None:
        chances = from_sheet
    guesses, blind = _guesses(photo, chances, rules)
    confidence = np.minimum(chances[range(len(guesses)), guesses], MAX_READ_CONFIDENCE)
    confidence[list(photo.answered_cells)] = 1
    uncertain = open_cells(photo, chances) | blind | set(ask)
    changed = cells_in(photo.guesses != chances.argmax(axis=1))
    complete = EMPTY not in guesses
    # A cell that is in `ask` or is disputed may hold any digit, whatever its chances say.
    possible = chances.copy()
    possible[[*ask, *photo.disputed]] = 1
    bars = check_bars(sighting.bars if complete else None, guesses, uncertain, rules, possible)
    by_importance = sorted(
        uncertain,
        key=lambda cell: (
            cell not in ask,
            cell not in bars.suspects,
            -questions.stake(cell, chances, rules),
            confidence[cell],
            cell,
        ),
    )
    options = {cell: questions.likely_digits(chances[cell]) for cell in by_importance}
    for cell in photo.disputed_answers:
        options[cell] = [guesses[cell], photo.disputed[cell]]
    settled = (open_cells(photo, photo.chances) | changed) - uncertain
    # Did the written bars settle a cell by themselves, or did that take the game's other sheets?
    by_bars = cells_in(from_sheet.argmax(axis=1) == guesses) - open_cells(photo, from_sheet)
    remarks = {
        "place-in-doubt": uncertain & cells_in(photo.contested),
        "cut": uncertain & cells_in(sighting.cut),
        "beside-cut-sheet": sighting.beside_unread_sheet,
        "shaken": sighting.shaken and len(uncertain) >= WORTH_A_RETAKE,
    }
    return Sheet(
        id=photo.id,
        index=sighting.index,
        taken=photo.taken,
        digits=as_rows([None if guess == EMPTY else guess for guess in guesses]),
        confidence=as_rows(confidence.round(4).tolist()),
        uncertain=[CELL_NAMES[cell] for cell in by_importance],
        settled=names_of(settled),
        settled_hidden=names_of(settled & cells_in(sighting.unreadable | sighting.cut)),
        settled_by_bars=names_of(settled & by_bars),
        corners=corners_of(sighting.crossings).round(1).tolist(),
        score=score_sheet(as_rows(guesses), rules) if complete else None,
        rules=rules,
        total_range=total_range(guesses, options, rules) if complete else None,
        photo=photo.source.label,
        page=photo.source.page,
        dropped=photo.dropped,
        answered=names_of(photo.answered_cells),
        unreadable=names_of(blind),
        twelves=names_of(uncertain & cells_in(sighting.twelves)),
        options={CELL_NAMES[cell]: digits for cell, digits in options.items()},
        remarks=[remark for remark, holds in remarks.items() if holds],
        bars=bars.kind,
        miscounted=[bar._asdict() for bar in bars.miscounted],
        unchecked_bars=list(bars.unchecked),
    )
