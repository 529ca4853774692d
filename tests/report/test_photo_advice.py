"""Notes that say what the scanner couldn't make out on a sheet."""

import numpy as np
import pytest

from kq_rules import Rules
from kq_vision.digits.bars import ENTRIES, UNCLEAR
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.report.notes import sheet_notes
from kq_vision.words import Words
from tests.helpers import made_up_photo, throws
from tools.synth.bars import points_of


def notes_on(photo):
    return " ".join(sheet_notes(score_alone(photo, Rules()), Words("en")))


@pytest.mark.parametrize(("doubtful", "advised"), [(1, False), (8, True)])
def test_a_shaken_photo_with_many_questions_gets_the_advice_to_hold_still(doubtful, advised):
    doubts = {cell: {5: 0.5, 9: 0.5} for cell in range(doubtful)}
    photo = made_up_photo(throws(1), doubts=doubts, shaken=True)
    assert ("Hold the phone still" in notes_on(photo)) == advised


def test_a_list_of_miscounted_bars_names_those_that_could_not_be_read():
    entries = points_of(throws(1)) | {"1": 7, "C": UNCLEAR}
    photo = made_up_photo(throws(1), bars=np.eye(ENTRIES)[list(entries.values())])
    assert "could not be checked: Column C." in notes_on(photo)
