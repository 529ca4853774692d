"""Name the kinds of NumPy array that pass between the stages, and give two small helpers."""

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


def middle_value(values: Floats) -> np.floating[Any]:
    """Give the median of all the values. If there are two middle values, give the higher value.

    `np.median` would first import numpy.ma, which would slow down the start of every scan.
    """
    median: np.floating[Any] = np.sort(values, axis=None)[values.size // 2]
    return median


def check_shapes(record: object, **shapes: tuple[int | None, ...]) -> None:
    """Raise `ValueError` unless the named attributes of a record have the given shapes.

    None in a shape stands for any length. Records call this from their `__post_init__`.
    """
    for name, wanted in shapes.items():
        actual = getattr(record, name).shape
        if len(actual) != len(wanted) or any(
            side not in (None, length) for side, length in zip(wanted, actual, strict=True)
        ):
            raise ValueError(f"{type(record).__name__}.{name} has the shape {actual}, not {wanted}")
