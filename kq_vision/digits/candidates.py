"""Choose where a field lies: by what each place reads, and later by what else is known."""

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

# How often a line is worth 0..9 points, roughly: a bar is mostly small numbers, a field is not.
BAR_DIGITS = np.array([0.1, 0.3, 0.17, 0.14, 0.02, 0.14, 0.05, 0.04, 0.02, 0.02])
FIELD_ODDS = np.array(DIGIT_CHANCES) / BAR_DIGITS
EMPTY_ODDS = 0.4  # the survey has counted empty cells, but can take small print for a digit
DICE_TRUST = 0.7  # below 1, as a strip outside the field need not be a bar
# The chance that a written strip holds its lines' points: right of the field or below it, and left.
ADDED_UP, ADDED_UP_LEFT = 0.8, 0.4
BAR_SLIPS = 0.2  # share of those that are miscounted, or follow a house rule
HEADING_WEIGHT = -6.0  # log odds; for print that the survey took for handwriting
UNUSUAL_WEIGHT = -5.0  # log odds; for each side with no room for the family's usual bars
LEGIBILITY_TRUST = 1.5  # turned and mirrored digits read badly
REVERSED_WORTH = 0.6  # of a digit that reads the right way round; else the photo is mirrored
SETTLED = 0.9999  # a chance that no other pen would overturn
SERIOUS = 0.02  # a place's chance, from which the cells that it reads otherwise are asked about
ANSWER_SLACK = 2e-4  # the chance of an answer that the cell doesn't look like at all


def _legibility(reading: Reading) -> float:
    """Log odds from how clearly the cells read, which tells the ways up apart."""
    clearest = reading.chances[:, :UNREADABLE].max(axis=1)
    if reading.back_to_front is not None:
        clearest = clearest * (1 - (1 - REVERSED_WORTH) * reading.back_to_front)
    return float(LEGIBILITY_TRUST * np.log(clearest + 0.1).sum())


def _dice_weight(reading: Reading) -> float:
    """Log odds that the cells hold throws, and not points."""
    chances = reading.chances
    odds = chances[:, :EMPTY] @ FIELD_ODDS + chances[:, EMPTY:] @ (EMPTY_ODDS, 1)
    return float(DICE_TRUST * np.log(odds).sum())


def _heading_weight(photo: Photo, position: FieldPosition, reading: Reading) -> float:
    """Log odds against a position whose first column reads 1 to 6, or first row as letters."""
    numbers = reading.chances[::SIZE, 1 : SIZE + 1].trace()
    in_view = hidden_share(position.crossings, photo.size[::-1])[0] == 0
    letters = reading.chances[:SIZE, UNREADABLE] @ in_view
    return HEADING_WEIGHT if max(numbers, letters) > SIZE - 1 else 0


def _bar_odds(lines: Chances, bar: Chances) -> float:
    """Odds from how well a strip [6, 12] gives the points of the lines [6, 6, 12] beside it."""
    odds = 1.0
    for line, box in zip(lines, bar, strict=True):
        points = score_line(line[:, :EMPTY].argmax(axis=1).tolist()).points
        if points <= 10 and box[:EMPTY].sum() > 0.5:  # the reader gives a "10" as 0
            right = (1 - BAR_SLIPS) * line[:, :EMPTY].max(axis=1).prod()
            odds *= 1 - right + right * box[points % 10] / (box[:EMPTY] @ BAR_DIGITS)
    return odds


def _bars_weight(position: FieldPosition, read: Mapping[int, Chances]) -> float:
    """Log odds from the strips around a position, which hold its lines' points if they are bars.

    Only a rival can have read such a strip. `read` has each cell's chances by its lattice number.
    """
    cells, weight = position.cells, 0.0
    for lines, share in ((cells, ADDED_UP), (cells.T, ADDED_UP), (cells[:, ::-1], ADDED_UP_LEFT)):
        strip = (2 * lines[:, -1] - lines[:, -2]).tolist()  # each line's next cell
        if set(strip) <= read.keys():
            own = np.array([read[cell] for cell in lines.ravel().tolist()]).reshape(SIZE, SIZE, -1)
            odds = _bar_odds(own, np.array([read[cell] for cell in strip]))
            weight += np.log(1 - share + share * odds)
    return weight


def position_chances(
    photo: Photo,
    positions: Sequence[FieldPosition],
    readings: Sequence[Reading],
    usual_margins: Collection[str] = (),
) -> Chances:
    """The chance of each of a field's positions, now that each has been read.

    `usual_margins` are the sides on which this family's sheets have bars or headings.
    """
    first = positions[0]
    read: dict[int, Chances] = {}
    for position, reading in zip(positions, readings, strict=True):
        if position.way == first.way:
            read |= dict(zip(position.cells.ravel().tolist(), reading.chances, strict=True))
    usual = _dice_weight(readings[0]) + _bars_weight(first, read)
    weights = []
    for position, reading in zip(positions, readings, strict=True):
        if position.way == first.way:
            gain = _dice_weight(reading) + _bars_weight(position, read) - usual
        else:
            gain = _legibility(reading) - _legibility(readings[0])
        gain += UNUSUAL_WEIGHT * len(set(usual_margins) - set(position.margins))
        weights.append(position.weight + gain + _heading_weight(photo, position, reading))
    chances = softmax(np.array(weights))
    if chances.max() < SETTLED:  # only then is it worth a look at the colours
        pens = one_pen_weights(photo, [position.crossings for position in positions])
        chances = softmax(np.add(weights, pens))
    return chances


def at_likeliest_candidate(sighting: Sighting, places: Sequence[FieldCandidate]) -> Sighting:
    """The sighting at the likeliest of these places, with the doubt that the others leave."""
    serious = sorted((p for p in places if p.chance > SERIOUS), key=lambda place: -place.chance)
    best, shares = serious[0], [place.chance for place in serious]
    chances = np.array([place.reading.chances for place in serious])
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
    """[places, 36, 11]: how likely each answer is for each cell, if the field lies there."""
    chances = np.array([place.reading.chances for place in sighting.candidates])
    unseen = chances[..., UNREADABLE:] * (*DIGIT_CHANCES, 0)
    return np.asarray(chances[..., :UNREADABLE] + unseen + ANSWER_SLACK)


def settle_position(
    sighting: Sighting, answers: Mapping[int, int], log_odds: Sequence[float] | None = None
) -> Sighting:
    """The sighting once its `places` are weighed by answers, and by further log odds for each.

    `answers` are by the cells of the real sheet, wherever it lies in the photo. Always pass the
    sighting as it was read: on a settled one, the same evidence would count twice.
    """
    if not sighting.candidates:
        return sighting
    weights = np.log([place.chance for place in sighting.candidates])
    weights += np.log(_answer_chances(sighting)[:, list(answers), list(answers.values())]).sum(1)
    if log_odds is not None:
        weights += log_odds
    weighed = zip(sighting.candidates, softmax(weights).tolist(), strict=True)
    return at_likeliest_candidate(
        sighting, [replace(place, chance=chance) for place, chance in weighed]
    )


def position_after_answer(sighting: Sighting, cell: int, value: int) -> Points | None:
    """Find the crossings of the place that this answer settles on, unless it is the one read."""
    settled = settle_position(sighting, {cell: value})
    if settled.candidates or np.array_equal(settled.crossings, sighting.crossings):
        return None
    return settled.crossings


def telling_cell(sighting: Sighting) -> int | None:
    """The cell whose answer is likeliest to point to the true place, if that is in doubt."""
    if not sighting.candidates:
        return None
    prior = np.array([place.chance for place in sighting.candidates])
    joint = prior[:, None, None] * _answer_chances(sighting)
    return int(joint.max(axis=0).sum(axis=1).argmax())
