"""What a person said, tied to a place in a photo.

It is a place and not a cell's name, as a later finder may turn the sheet or find another beside it.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from kq_vision.arrays import Points
from kq_vision.photos.patches import cell_centres, cell_size

CELL_REACH = 0.4  # cells from an answer to a cell's centre; below half, so one cell at most
FIELD_REACH = 2.0  # cells from an answer to a field's centre; two fields lie six apart

Topic = int | str  # what an answer is about: a cell by its number, or else its kind


class Answer(NamedTuple):
    """One thing that a person said. docs/architecture.md lists the kinds and their values."""

    photo: str  # its digest
    x: float
    y: float
    kind: str
    value: Any
    at: float  # of two for one place, the later holds


Answers = Mapping[Topic, Answer]


def centre_of(crossings: Points, topic: Topic = "") -> tuple[float, float]:
    """The centre of a cell, or else of the field."""
    x, y = crossings[3, 3]
    if isinstance(topic, int):
        x, y = cell_centres(crossings).reshape(-1, 2)[topic]
    return round(float(x), 1), round(float(y), 1)


def lies_at(crossings: Points, x: float, y: float) -> bool:
    """Whether the field has its centre about there."""
    return bool(np.linalg.norm(crossings[3, 3] - (x, y)) < FIELD_REACH * cell_size(crossings))


def topic_of(answer: Answer, crossings: Points) -> Topic | None:
    """What the answer is about on this field; None where it lies elsewhere."""
    if answer.kind != "cell":
        return answer.kind if lies_at(crossings, answer.x, answer.y) else None
    centres = cell_centres(crossings).reshape(-1, 2)
    distances = np.linalg.norm(centres - (answer.x, answer.y), axis=1)
    return int(distances.argmin()) if distances.min() < CELL_REACH * cell_size(crossings) else None


def answers_on(crossings: Points, answers: Iterable[Answer]) -> Answers:
    """Pick, of a photo's answers, the latest on each topic of this field."""
    found = {}
    for answer in sorted(answers, key=lambda answer: answer.at):
        if (topic := topic_of(answer, crossings)) is not None:
            found[topic] = answer
    return found
