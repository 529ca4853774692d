"""Print the value for `tesseract.VOTE_WEIGHT`.

python -m tools.training.tesseract DATA/digits/train
"""

from pathlib import Path

import numpy as np
import typer
from scipy.optimize import minimize

from kq_vision.digits import tesseract
from kq_vision.networks.run import softmax
from tools.training.calibrate import draw_sheets


def main(digits: Path, sheets: int = 80, seed: int = 998) -> None:
    tesseract.require_program()
    drawn = list(draw_sheets(digits, sheets, seed))
    votes = np.concatenate([tesseract.vote(s.patches, s.legible)[s.legible] for s in drawn])
    truth = np.eye(10)[np.concatenate([sheet.digits[sheet.legible] for sheet in drawn])]
    best = minimize(lambda w: -np.log((softmax(w * votes) * truth).sum(axis=1)).sum(), [1.0]).x[0]
    right = (votes.argmax(axis=1) == truth.argmax(axis=1)).mean()
    print(f"vote weight {best:.1f}, cells {100 * right:.1f}")


if __name__ == "__main__":
    typer.run(main)
