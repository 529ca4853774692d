"""Pack a `Sighting` into the bytes that the scorebook stores, and unpack it again.

The bytes are a compressed NumPy archive (.npz). Its keys are spelled out here, because families'
scorebooks hold them: a key never changes, even when the attribute that it fills is renamed. A key
that an older release didn't write is left to the attribute's default.

    index, crossings, contested, ...      the sighting's arrays and flags
    reading.chances, reading.shapes, ...  its reading
    places.0.crossings, places.0.reading.chances, ...   its first candidate, and so on
"""

import io
import zlib
from collections.abc import Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np

from kq_vision.digits.reader import Reading
from kq_vision.digits.sighting import FieldCandidate, Sighting

# What `unpack_sighting` raises for damaged bytes.
UNPACKING_ERRORS = (ValueError, TypeError, KeyError, EOFError, BadZipFile, zlib.error)

# Each table maps a stored key to the attribute that it fills.
_SIGHTING_KEYS = {
    "index": "index",
    "crossings": "crossings",
    "contested": "contested",
    "cut": "cut",
    "twelves": "twelves",
    "inverted": "inverted",
    "beside_cut_sheet": "beside_unread_sheet",  # The key is older than the attribute's name.
    "foreign": "foreign",
    "margins": "margins",
    "bars": "bars",
    "shaken": "shaken",
}
_CANDIDATE_KEYS = {"crossings": "crossings", "cut": "cut", "chance": "chance"}
_READING_KEYS = {
    "reading.chances": "chances",
    "reading.shapes": "shapes",
    "reading.numbers": "numbers",
    "reading.signs": "signs",
    "reading.back_to_front": "back_to_front",
}


def _candidate_prefix(number: int) -> str:
    return f"places.{number}."


def _packed(
    part: Sighting | FieldCandidate, keys: Mapping[str, str], prefix: str
) -> dict[str, Any]:
    """Give the values of a sighting or candidate, and of its reading, by their stored keys."""
    values = {key: getattr(part, name) for key, name in keys.items()}
    values |= {key: getattr(part.reading, name) for key, name in _READING_KEYS.items()}
    return {prefix + key: value for key, value in values.items() if value is not None}


def _unpacked(stored: Mapping[str, Any], keys: Mapping[str, str], prefix: str) -> dict[str, Any]:
    """Give the arguments that build a sighting or candidate, including its reading."""

    def attributes(table: Mapping[str, str]) -> dict[str, Any]:
        return {name: stored[prefix + key] for key, name in table.items() if prefix + key in stored}

    return {**attributes(keys), "reading": Reading(**attributes(_READING_KEYS))}


def pack_sighting(sighting: Sighting) -> bytes:
    """Turn a sighting into the bytes that are stored."""
    values = _packed(sighting, _SIGHTING_KEYS, "")
    for number, candidate in enumerate(sighting.candidates):
        values |= _packed(candidate, _CANDIDATE_KEYS, _candidate_prefix(number))
    file = io.BytesIO()
    np.savez_compressed(file, **values)
    return file.getvalue()


def unpack_sighting(data: bytes) -> Sighting:
    """Rebuild a sighting from stored bytes. Damaged bytes raise one of `UNPACKING_ERRORS`."""
    with np.load(io.BytesIO(data)) as file:
        stored = {key: array if array.ndim else array.item() for key, array in file.items()}
    candidates: list[FieldCandidate] = []
    while (prefix := _candidate_prefix(len(candidates))) + "crossings" in stored:
        candidates.append(FieldCandidate(**_unpacked(stored, _CANDIDATE_KEYS, prefix)))
    return Sighting(**_unpacked(stored, _SIGHTING_KEYS, ""), candidates=tuple(candidates))


def unpack_margins(data: bytes) -> list[str] | None:
    """Read only a sighting's margins, which is much quicker than unpacking all of it.

    Returns None if the field's position was in doubt, as its margins then prove nothing.
    """
    with np.load(io.BytesIO(data)) as file:
        if np.any(file.get("contested", False)):
            return None
        return str(file.get("margins", "")).split()
