"""The few kinds of array that pass between the stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]  # [h, w], ink dark
Colour = NDArray[np.uint8]  # [h, w, 3] as red, green, blue
Patches = NDArray[np.uint8]  # [cells, side, side]: grey cells with their margins
Points = NDArray[np.floating[Any]]  # [..., 2] as x, y in pixels
Chances = NDArray[np.floating[Any]]  # [..., classes]; the last axis adds up to 1
Floats = NDArray[np.floating[Any]]  # weights, log odds, features
Integers = NDArray[np.integer[Any]]  # digits, counts, indices
Flags = NDArray[np.bool_]


def check_shapes(record: object, **shapes: tuple[int | None, ...]) -> None:
    """For a record's `__post_init__`. None stands for any length."""
    for name, wanted in shapes.items():
        found = getattr(record, name).shape
        if len(found) != len(wanted) or any(
            side not in (None, length) for side, length in zip(wanted, found, strict=True)
        ):
            raise ValueError(f"{type(record).__name__}.{name} has the shape {found}, not {wanted}")
