"""Choose between the positions that a field may have.

Where a lattice has more than 6×6 cells, the field could be one of several windows. Each likely
window is read, and `position_chances` compares the readings. If doubt remains, the sighting keeps
the rival positions as its `candidates`. Later, `settle_position` chooses between them with the help
of answers and of the game's other sheets.

A *weight* is always in log odds.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from kq_rules.dice import DIGIT_CHANCES
from kq_rules.lines import SIZE, score_line
from kq_vision.arrays import Chances, Floats, Points
from kq_vision.digits.pens import one_pen_weights
from kq_vision.digits.reader import EMPTY, UNREADABLE, Reading
from kq_vision.digits.sighting import FieldCandidate, Sighting
from kq_vision.locate.field import FieldPosition
from kq_vision.locate.survey import hidden_share
from kq_vision.networks.run import softmax
from kq_vision.photos.photo import Photo

# Roughly how often a line is worth 0 to 9 points. Bars hold mostly small numbers, and fields don't.
BAR_DIGITS = np.array([0.1, 0.3, 0.17, 0.14, 0.02, 0.14, 0.05, 0.04, 0.02, 0.02])
FIELD_ODDS = np.array(DIGIT_CHANCES) / BAR_DIGITS  # How much each digit speaks for a field's cell.
# The same odds for an empty cell. The survey has already weighed empty cells, but it can take small
# print for a digit.
EMPTY_ODDS = 0.4
# How much a written-out "10" speaks for a field's cell, and not for a bar. A line often earns ten
# points, but only some players write a thrown 10 out in full.
TEN_ODDS = 0.3
DICE_TRUST = 0.7  # This is below 1, as a strip outside the field need not be a bar.
# The chance that a written strip holds its lines' points, if it is right of the field or below it.
ADDED_UP = 0.8
ADDED_UP_LEFT = 0.4  # The same for a strip on the left.
BAR_SLIPS = 0.2  # The share of written points that are miscounted, or follow a house rule.
HEADING_WEIGHT = -6.0  # For a position that includes headings which the survey saw as handwriting.
UNUSUAL_WEIGHT = -5.0  # For each side on which a position leaves no room for the family's bars.
LEGIBILITY_TRUST = 1.5  # How much legibility counts. Turned and mirrored digits read badly.
# A digit that is back to front counts as this share of a legible one. Otherwise a mirrored photo
# would read as well as the true one.
REVERSED_WORTH = 0.6
SETTLED = 0.9999  # If a position has this chance, the colours of the pens aren't compared.
SERIOUS = 0.02  # A position with a higher chance stays a candidate, and raises questions.
ANSWER_SLACK = 2e-4  # The chance of an answer that the cell doesn't look like at all.


def _legibility(reading: Reading) -> float:
    """Weigh a reading by how clear its cells are, which tells the orientations apart."""
    clarity = reading.clarity
    if reading.back_to_front is not None:
        clarity = clarity * (1 - (1 - REVERSED_WORTH) * reading.back_to_front)
    return float(LEGIBILITY_TRUST * np.log(clarity + 0.1).sum())


def _dice_weight(reading: Reading) -> float:
    """Weigh a reading by how much its digits look like throws, and not like points."""
    chances = reading.chances
    odds = chances[:, :EMPTY] @ FIELD_ODDS + chances[:, EMPTY:] @ (EMPTY_ODDS, 1)
    if reading.numbers is not None:
        # `chances` counts a written "10" as the digit 0, so the line above gave it a 0's odds.
        # Give a written "10" the `TEN_ODDS` instead.
        odds += reading.numbers[:, 0] * (TEN_ODDS - FIELD_ODDS[0])
    return float(DICE_TRUST * np.log(odds).sum())


def _heading_weight(photo: Photo, position: FieldPosition, reading: Reading) -> float:
    """Weigh against a position whose first column reads 1 to 6, or whose first row is letters."""
    numbers = reading.chances[::SIZE, 1 : SIZE + 1].trace()
    in_view = hidden_share(position.crossings, photo.size[::-1])[0] == 0
    letters = reading.chances[:SIZE, UNREADABLE] @ in_view
    return HEADING_WEIGHT if max(numbers, letters) > SIZE - 1 else 0


def _bar_odds(lines: Chances, bar: Chances) -> float:
    """Give the odds that a strip holds the points of the six lines beside it.

    `lines` has the chances of the lines' cells, [6, 6, 12], and `bar` those of the strip, [6, 12].
    """
    odds = 1.0
    for line, box in zip(lines, bar, strict=True):
        points = score_line(line[:, :EMPTY].argmax(axis=1).tolist()).points
        if points <= 10 and box[:EMPTY].sum() > 0.5:  # The reader gives a "10" as 0.
            right = (1 - BAR_SLIPS) * line[:, :EMPTY].max(axis=1).prod()
            odds *= 1 - right + right * box[points % 10] / (box[:EMPTY] @ BAR_DIGITS)
    return odds


def _bars_weight(position: FieldPosition, read: Mapping[int, Chances]) -> float:
    """Weigh a position by whether the strips around it hold the points of its lines.

    Such a strip has been read only if it is part of a rival position. `read` has the chances of
    every cell that was read, by the cell's number in the lattice.
    """
    cells = position.cells
    weight = 0.0
    for side, lines, share in (
        ("right", cells, ADDED_UP),
        ("bottom", cells.T, ADDED_UP),
        ("left", cells[:, ::-1], ADDED_UP_LEFT),
    ):
        strip = (2 * lines[:, -1] - lines[:, -2]).tolist()  # The cell after each line's end.
        # Where the lattice ends, those numbers would belong to cells at its other end.
        if side in position.margins and set(strip) <= read.keys():
            in_field = np.array([read[cell] for cell in lines.ravel().tolist()]).reshape(
                SIZE, SIZE, -1
            )
            odds = _bar_odds(in_field, np.array([read[cell] for cell in strip]))
            weight += np.log(1 - share + share * odds)
    return weight


def position_chances(
    photo: Photo,
    positions: Sequence[FieldPosition],
    readings: Sequence[Reading],
    usual_margins: Collection[str] = (),
) -> Chances:
    """Give the chance of each position of a field, from the reading at each.

    `usual_margins` are the sides on which this family's sheets have bars or headings.
    """
    first = positions[0]
    read: dict[int, Chances] = {}
    for position, reading in zip(positions, readings, strict=True):
        if position.way == first.way:
            read |= dict(zip(position.cells.ravel().tolist(), reading.chances, strict=True))
    first_weight = _dice_weight(readings[0]) + _bars_weight(first, read)
    weights = []
    for position, reading in zip(positions, readings, strict=True):
        if position.way == first.way:
            gain = _dice_weight(reading) + _bars_weight(position, read) - first_weight
        else:
            gain = _legibility(reading) - _legibility(readings[0])
        gain += UNUSUAL_WEIGHT * len(set(usual_margins) - set(position.margins))
        weights.append(position.weight + gain + _heading_weight(photo, position, reading))
    chances = softmax(np.array(weights))
    if chances.max() < SETTLED:  # Decoding the colours takes time, so do it only if needed.
        pens = one_pen_weights(photo, [position.crossings for position in positions])
        chances = softmax(np.add(weights, pens))
    return chances


def at_likeliest_candidate(sighting: Sighting, candidates: Sequence[FieldCandidate]) -> Sighting:
    """Move a sighting to its likeliest candidate.

    The cells' chances become an average over all serious candidates, so a cell on which the
    candidates disagree stays in doubt.
    """
    serious = sorted(
        (candidate for candidate in candidates if candidate.chance > SERIOUS),
        key=lambda candidate: -candidate.chance,
    )
    best = serious[0]
    shares = [candidate.chance for candidate in serious]
    chances = np.array([candidate.reading.chances for candidate in serious])
    contested = (chances.argmax(axis=2) != chances[0].argmax(axis=1)).any(axis=0)
    return replace(
        sighting,
        crossings=best.crossings,
        reading=replace(best.reading, chances=np.average(chances, axis=0, weights=shares)),
        contested=contested,
        cut=best.cut,
        twelves=best.reading.twelves,
        candidates=tuple(serious) if contested.any() else (),
    )


def _answer_chances(sighting: Sighting) -> Floats:
    """Give the chance of each answer for each cell at each candidate, [candidates, 36, 11]."""
    chances = np.array([candidate.reading.chances for candidate in sighting.candidates])
    unseen = chances[..., UNREADABLE:] * (*DIGIT_CHANCES, 0)
    return np.asarray(chances[..., :UNREADABLE] + unseen + ANSWER_SLACK)


def settle_position(
    sighting: Sighting, answers: Mapping[int, int], log_odds: Sequence[float] | None = None
) -> Sighting:
    """Weigh a sighting's candidates by answers, and by further log odds for each candidate.

    `answers` maps cells to their values. The cells are those of the real sheet, whichever candidate
    turns out to be right. Always pass the sighting as it was read. If you pass a result of this
    function, the same evidence counts twice.
    """
    if not sighting.candidates:
        return sighting
    weights = np.log([candidate.chance for candidate in sighting.candidates])
    weights += np.log(_answer_chances(sighting)[:, list(answers), list(answers.values())]).sum(1)
    if log_odds is not None:
        weights += log_odds
    weighed = zip(sighting.candidates, softmax(weights).tolist(), strict=True)
    return at_likeliest_candidate(
        sighting, [replace(candidate, chance=chance) for candidate, chance in weighed]
    )


def position_after_answer(sighting: Sighting, cell: int, value: int) -> Points | None:
    """Give the crossings to which this answer moves the field.

    Returns None if the field stays where it was read, or if its position is still in doubt.
    """
    settled = settle_position(sighting, {cell: value})
    if settled.candidates or np.array_equal(settled.crossings, sighting.crossings):
        return None
    return settled.crossings


def telling_cell(sighting: Sighting) -> int | None:
    """Find the cell whose answer would best tell the field's candidates apart.

    Returns None if the field's position isn't in doubt.
    """
    if not sighting.candidates:
        return None
    prior = np.array([candidate.chance for candidate in sighting.candidates])
    joint = prior[:, None, None] * _answer_chances(sighting)
    return int(joint.max(axis=0).sum(axis=1).argmax())
