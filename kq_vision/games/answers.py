"""What a person said about a sheet, tied to a point in its photo.

An answer is tied to a point and not to a cell's name, because a later release may find the sheet
turned another way, or find a second sheet beside it. The point still lies on the same ink.

In this file, `crossings` [7, 7, 2] are the points of a photo at which a field's lines cross.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from kq_vision.arrays import Points
from kq_vision.photos.patches import cell_centres, cell_size

# How far an answer may lie from a cell's centre, in cells. Below a half, only one cell can match.
CELL_REACH = 0.4
# How far an answer may lie from a field's centre, in cells. Two fields lie at least six apart.
FIELD_REACH = 2.0

# What an answer is about: a cell's number from 0 to 35, or else the answer's kind, such as "name".
Topic = int | str


class Answer(NamedTuple):
    """One thing that a person said. docs/storage.md lists the kinds and their values."""

    photo: str  # the photo's digest
    x: float
    y: float
    kind: str
    value: Any
    at: float  # when it was said; of two answers on one topic, the later one holds


Answers = Mapping[Topic, Answer]


def centre_of(crossings: Points, topic: Topic = "") -> tuple[float, float]:
    """Find the point to tie an answer to: the centre of its cell, or else of the whole field."""
    x, y = crossings[3, 3]
    if isinstance(topic, int):
        x, y = cell_centres(crossings).reshape(-1, 2)[topic]
    return round(float(x), 1), round(float(y), 1)


def lies_at(crossings: Points, x: float, y: float) -> bool:
    """Tell whether the field's centre lies near the point (x, y)."""
    return bool(np.linalg.norm(crossings[3, 3] - (x, y)) < FIELD_REACH * cell_size(crossings))


def topic_of(answer: Answer, crossings: Points) -> Topic | None:
    """Find what an answer is about on this field. Returns None if it lies somewhere else."""
    if answer.kind != "cell":
        return answer.kind if lies_at(crossings, answer.x, answer.y) else None
    centres = cell_centres(crossings).reshape(-1, 2)
    distances = np.linalg.norm(centres - (answer.x, answer.y), axis=1)
    return int(distances.argmin()) if distances.min() < CELL_REACH * cell_size(crossings) else None


def answers_on(crossings: Points, answers: Iterable[Answer]) -> Answers:
    """Pick those of a photo's answers that are about this field, the latest on each topic."""
    latest = {}
    for answer in sorted(answers, key=lambda answer: answer.at):
        if (topic := topic_of(answer, crossings)) is not None:
            latest[topic] = answer
    return latest
