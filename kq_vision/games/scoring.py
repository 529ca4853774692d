"""From evidence to scored sheets: a game's sheets weighed together, and the rules applied."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kq_rules import Rules, score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_vision.arrays import Chances, Flags, Integers
from kq_vision.digits.reader import EMPTY, UNREADABLE
from kq_vision.games.evidence import Evidence
from kq_vision.games.grouping import sharing_throws
from kq_vision.games.throws import count_digits, cross_check
from kq_vision.games.winner import deciding_cells
from kq_vision.imaging.patches import corners_of
from kq_vision.sheets import MAX_SLIPS, Disagreement, Sheet
from kq_vision.weigh import questions

MAX_READ_CONFIDENCE = 0.9999  # 1 is kept for what a person has set
WORTH_OFFERING = 0.5  # chance; for an unreadable cell, a guess with less is only the dice's
NOTHING_SEEN = 0.9  # chance of being unreadable; below it, a guess is twice as good as the dice's
MAX_BLIND_CELLS = 5  # with more, as with a whole row, no total is given
MAX_SUSPECTS = 3  # cells asked about before a player is said to have miswritten
SUSPECT_SHARE = 0.1  # of the likeliest suspect's odds


class Scores(NamedTuple):
    sheets: list[Sheet]
    cross_checked: bool
    disagreements: list[Disagreement]
    deciding: dict[str, list[str]]  # by sheet, the open cells that could change who wins


def _cells(flags: Flags) -> set[int]:
    return set(np.flatnonzero(flags).tolist())


def _names(cells: Collection[int]) -> list[str]:
    return [CELL_NAMES[cell] for cell in sorted(cells)]


def _open_cells(evidence: Evidence, chances: Chances) -> set[int]:
    seen = evidence.sighting
    forced = _cells(seen.contested | seen.cut | seen.twelves)
    return (questions.doubtful_cells(chances) | forced) - set(evidence.answers) | evidence.disputed


def _guesses(evidence: Evidence, chances: Chances, rules: Rules) -> tuple[list[int], set[int]]:
    """The digits, and the cells with no guess to offer.

    Where nothing of a digit was seen, it is unknown, or adds the fewest points.
    """
    seen, guesses = evidence.sighting, chances.argmax(axis=1).tolist()
    blind = _cells((seen.unreadable | seen.twelves) & (chances.max(axis=1) < WORTH_OFFERING))
    unknown = blind if len(blind) > MAX_BLIND_CELLS else blind & _cells(seen.cut)
    guesses = [EMPTY if cell in unknown else guess for cell, guess in enumerate(guesses)]
    unseen = _cells((seen.reading.chances[:, UNREADABLE] > NOTHING_SEEN) | seen.twelves)
    for cell in sorted(blind & unseen) if EMPTY not in guesses else ():
        likely = questions.likely_digits(chances[cell])
        guesses[cell] = min(
            likely, key=lambda digit: questions.points_with(guesses, cell, digit, rules)
        )
    return guesses, blind


def score_alone(
    evidence: Evidence, rules: Rules, chances: Chances | None = None, ask: Collection[int] = ()
) -> Sheet:
    """With `chances` [36, 11] in place of its own, and further cells to `ask` about first."""
    seen, chances = evidence.sighting, evidence.chances if chances is None else chances
    guesses, blind = _guesses(evidence, chances, rules)
    sure = np.minimum(chances[range(len(guesses)), guesses], MAX_READ_CONFIDENCE)
    sure[list(evidence.answers)] = 1
    open_cells = _open_cells(evidence, chances) | blind | set(ask)
    changed = _cells(evidence.guesses != chances.argmax(axis=1))
    ordered = sorted(
        open_cells, key=lambda c: (c not in ask, -questions.stake(c, chances, rules), sure[c], c)
    )
    options = {
        cell: questions.likely_digits(
            (evidence.seen if cell in evidence.disputed else chances)[cell]
        )
        for cell in ordered
    }
    options |= {cell: [guesses[cell], options[cell][0]] for cell in evidence.disputed}
    complete = EMPTY not in guesses
    remarks = {
        "place-in-doubt": open_cells & _cells(seen.contested),
        "cut": open_cells & _cells(seen.cut),
        "beside-cut-sheet": seen.beside_cut_sheet,
    }
    return Sheet(
        id=evidence.id,
        index=seen.index,
        taken=evidence.taken,
        digits=as_rows([None if guess == EMPTY else guess for guess in guesses]),
        confidence=as_rows(sure.round(4).tolist()),
        uncertain=[CELL_NAMES[cell] for cell in ordered],
        settled=_names((_open_cells(evidence, evidence.chances) | changed) - open_cells),
        corners=corners_of(seen.crossings).round(1).tolist(),
        score=score_sheet(as_rows(guesses), rules) if complete else None,
        total_range=questions.total_range(guesses, options, rules) if complete else None,
        photo=evidence.source.label,
        page=evidence.source.page,
        dropped=bool(evidence.told("dropped")),
        answered=_names(evidence.answers),
        unreadable=_names(blind),
        twelves=_names(open_cells & _cells(seen.twelves)),
        options={CELL_NAMES[cell]: digits for cell, digits in options.items()},
        remarks=[remark for remark, holds in remarks.items() if holds],
    )


def _disagreement(evidence: Evidence, chances: Chances, throws: Integers) -> Disagreement | None:
    guesses = chances.argmax(axis=1)
    surplus = count_digits(guesses) - throws
    extra, missing = (np.repeat(np.arange(10), s.clip(0)).tolist() for s in (surplus, -surplus))
    suspects = _cells(np.isin(guesses, extra))
    hard = suspects & _open_cells(evidence, evidence.chances) & _open_cells(evidence, chances)
    if len(missing) <= len(hard):  # cells that are asked about anyway can explain it
        return None
    # By the photo alone, so that an answer doesn't put the next suspect in its place.
    odds = {cell: evidence.seen[cell, missing].max() for cell in suspects - hard}
    likeliest = sorted(odds, key=lambda cell: (-odds[cell], cell))[:MAX_SUSPECTS]
    asked = {cell for cell in likeliest if odds[cell] >= SUSPECT_SHARE * odds[likeliest[0]]}
    asked = asked - set(evidence.answers) if len(missing) <= MAX_SLIPS else set()
    return Disagreement(evidence.id, extra, missing, _names(asked))


def _weigh_together(
    sheets: Sequence[Evidence], prior: float
) -> tuple[dict[Evidence, Chances], list[Disagreement]]:
    complete = [sheet for sheet in sheets if sheet.complete]
    chances, throws = dict[Evidence, Chances](), dict[Evidence, Integers]()
    for part in sorted(sharing_throws(complete, prior), key=len):
        check = cross_check([sheet.chances for sheet in part], prior)
        chances.update(zip(part, check.chances, strict=True))
        throws.update(dict.fromkeys(part, check.throws))
    # A sheet that shares nobody's throws is held against those that most sheets share.
    found = (
        _disagreement(sheet, chances.get(sheet, sheet.chances), throws.get(sheet, check.throws))
        for sheet in (complete if throws else ())
    )
    return chances, list(filter(None, found))


@lru_cache(maxsize=256)  # an answer changes one game of many
def score_together(evidence: tuple[Evidence, ...], rules: Rules, prior: float | None) -> Scores:
    """One game's sheets. `prior` is the log odds that they share their throws; None leaves each
    to itself."""
    checked, disagreements = ({}, []) if prior is None else _weigh_together(evidence, prior)
    chances = [checked.get(each, each.chances) for each in evidence]
    ask = {found.sheet: found.cells for found in disagreements}

    def score(each: Evidence, own: Chances) -> Sheet:
        return score_alone(each, rules, own, list(map(CELL_NAMES.index, ask.get(each.id, ()))))

    sheets = list(map(score, evidence, chances))
    deciding = deciding_cells(sheets, chances, rules)
    for index, sheet in enumerate(sheets if prior is not None else ()):
        # A doubt too small for a question becomes one where the winner hangs on it.
        if more := [cell for cell in deciding.get(sheet.id, ()) if cell not in sheet.uncertain]:
            ask[sheet.id] = [*ask.get(sheet.id, ()), *more]
            sheets[index] = score(evidence[index], chances[index])
    for found in disagreements:  # a suspect could be any of the missing digits
        if found.cells:
            deciding[found.sheet] = list(dict.fromkeys(found.cells + deciding.get(found.sheet, [])))
    return Scores(sheets, bool(checked), disagreements, deciding)
