"""The figures by which new models are chosen."""

import numpy as np
import pytest
import typer

from kq_vision.digits.reader import UNREADABLE
from tools.training import compare
from tools.training.held_out_sheets import Figures, HeldOutSheet, figures


def test_an_overwritten_cell_that_is_not_asked_about_is_overlooked_and_silent():
    digits = np.full(36, 7)
    labels = np.array([UNREADABLE, UNREADABLE, *digits[2:]])
    overwritten = HeldOutSheet("invented", np.zeros(0), digits, labels)
    clean = HeldOutSheet("invented", np.zeros(0), digits, digits)
    sure = np.eye(11)[digits]
    first_in_doubt = sure.copy()
    first_in_doubt[0] = 1 / 11
    result = figures([overwritten, clean], [first_in_doubt, sure])
    assert result == Figures(cells=100, asked=0.5, silent=50, overlooked=50)


def test_a_folder_without_models_is_named(tmp_path):
    with pytest.raises(typer.BadParameter, match=tmp_path.name):
        compare.main([tmp_path])
