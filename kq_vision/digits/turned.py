"""Read digits that lie sideways or upside down, because someone wrote them from another seat.

The reader knows only upright digits, but the survey can tell how a digit lies. It is often unsure,
and can't tell a 6 from an upside-down 9. So nothing is changed until one cell of the sheet is
plainly turned. After that, any cell may be turned the same way, and is read both ways.
"""

import logging
from dataclasses import replace

import numpy as np

from kq_vision.arrays import Chances, Floats, Patches
from kq_vision.digits.reader import EMPTY, Reader, Reading
from kq_vision.locate.survey import PRINTED, TURNS
from kq_vision.networks.models import SHIPPED
from kq_vision.networks.run import softmax
from kq_vision.photos.patches import halve

log = logging.getLogger(__name__)

HALF_TURN = 2  # In quarters.
DIGIT_SHARE = 0.05  # A cell with a lower chance of a digit in any turn is blank or a scribble.
SURVEY_FLOOR = 0.001  # The survey is never believed to be surer than this.
# A cell's *evidence* is how much likelier its look is if it is turned than if it is upright.
WORTH_READING = 0.1  # A cell with less evidence from the survey isn't read again.
SIX_OR_NINE = 1.5  # Every 6 or 9 gets at least this much evidence of being upside down.
SUSPICIOUS = 15  # Cells are read again only if the survey gives some cell more evidence than this.
# The reading is changed only if some cell has more evidence than this, from the survey and from its
# upright and turned readings together.
PLAINLY_TURNED = 150
LEGIBILITY_FLOOR = 0.02  # Added to a reading's best chance, so that two poor readings are alike.
LEGIBILITY_POWER = 3  # A turned digit often passes for some digit, so only a clear one counts much.
TURNED_ODDS = 0.06  # The odds that another cell is turned the same way, before it is looked at.
CLEARLY_READ = 0.98  # A plainly turned cell must also read as a digit with this chance.
# It must be less sure than this when it is read upright, as some people's 8 looks upside down.
CLEAR_UPRIGHT = 0.99
# The odds of a turned reading are capped at this, unless the cell is one of several that are
# plainly turned. The turned digit can then be the guess, but the cell stays a question.
STILL_ASKED = 4
MOST_TURNED = 12  # With more suspicious cells, it is the whole field that lies another way.


def _legibility(chances: Chances) -> Floats:
    """Rate how clearly each cell reads as a digit, as a likelihood [n]."""
    return np.asarray((chances[:, :EMPTY].max(axis=1) + LEGIBILITY_FLOOR) ** LEGIBILITY_POWER)


def _rotation_chances(patches: Patches) -> Chances:
    """Give the survey's chance that each large patch holds a digit at each rotation, [n, TURNS]."""
    return softmax(SHIPPED.survey(halve(patches))[0][:, :PRINTED])[:, :TURNS] + SURVEY_FLOOR


def _is_any_suspicious(patches: Patches) -> bool:
    """Tell whether the survey suspects the digit in any of these large patches to be turned."""
    if not len(patches):
        return False
    ways = _rotation_chances(patches)
    return bool((ways / ways[:, :1] > SUSPICIOUS).any())


def with_turned_digits(reading: Reading, patches: Patches, read: Reader) -> Reading:
    """Read again the cells that seem to be turned, and mix the results into a sheet's reading.

    The likelier a cell is to be turned, the more its new result counts. `patches` are the large
    patches from which `read` made the reading.
    """
    # A digit counts as plainly turned only if its cell is hard to read upright. Most sheets have
    # few such cells, so it saves time to look at those cells first.
    is_unclear = reading.chances[:, :EMPTY].max(axis=1) < CLEAR_UPRIGHT
    if not _is_any_suspicious(patches[is_unclear]):
        return reading
    ways = _rotation_chances(patches)
    evidence = ways / ways[:, :1]
    six_or_nine = np.isin(reading.chances.argmax(axis=1), (6, 9))
    evidence[six_or_nine, HALF_TURN] = evidence[six_or_nine, HALF_TURN].clip(SIX_OR_NINE)
    mixed = reading.chances.copy()
    total_odds = np.ones(len(patches))
    for quarters in range(1, TURNS):
        if not 0 < (evidence[:, quarters] > SUSPICIOUS).sum() <= MOST_TURNED:
            continue
        is_digit = (ways.sum(axis=1) > DIGIT_SHARE) & ~reading.twelves
        cells = np.flatnonzero(is_digit & (evidence[:, quarters] > WORTH_READING))
        if not (evidence[cells, quarters] > SUSPICIOUS).any():
            continue
        turned = read(np.ascontiguousarray(np.rot90(patches[cells], quarters, (1, 2)))).chances
        odds = evidence[cells, quarters] * _legibility(turned) / _legibility(reading.chances[cells])
        is_clear = is_unclear[cells] & (turned[:, :EMPTY].max(axis=1) > CLEARLY_READ)
        plain = is_clear & (evidence[cells, quarters] > SUSPICIOUS) & (odds > PLAINLY_TURNED)
        if plain.any():
            log.info("%d digit(s) are plainly turned by %d degrees", plain.sum(), 90 * quarters)
            odds = TURNED_ODDS * odds
            # A scribble may read as a digit when turned, so only several plain cells are believed.
            odds = np.where(plain & (plain.sum() > 1), odds, np.minimum(odds, STILL_ASKED))
            mixed[cells] += odds[:, None] * turned
            total_odds[cells] += odds
    # A digit that may be turned is no sample of its writer's shapes. An upside-down 6 would
    # otherwise be settled as a 9, because it looks like the other 9s.
    is_upright = total_odds < 1 + TURNED_ODDS
    shapes = reading.shapes * is_upright[:, None]
    return replace(reading, chances=mixed / total_odds[:, None], shapes=shapes)
