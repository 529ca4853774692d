"""What `kq-scan` was asked to do, checked before any photo is opened."""

import re
from dataclasses import dataclass
from pathlib import Path

from kq_rules import Rules
from kq_rules.sheet import CELL_NAMES
from kq_vision.errors import UsageError
from kq_vision.words import Words


@dataclass(frozen=True)
class Fix:
    sheet: str
    cell: int
    digit: int | None


@dataclass(frozen=True)
class Naming:
    sheet: str
    name: str


@dataclass(frozen=True)
class Request:
    paths: list[str]
    words: Words
    rules: Rules
    as_json: bool
    csv: Path | None
    out: Path | None
    debug: Path | None
    review: bool | None
    fixes: list[Fix]
    names: list[Naming]
    corners: list[float] | None
    forget: bool
    game: bool | None
    engine: str


def parse_fix(text: str) -> Fix:
    found = re.fullmatch(r"(?i)(?:(.*):)?\s*([A-F][1-6])\s*=\s*([0-9]|10|11|empty|leer|-)\s*", text)
    if not found:
        raise UsageError("error.fix", value=text)
    sheet, cell, value = found.groups("")
    return Fix(sheet, CELL_NAMES.index(cell.upper()), int(value) % 10 if value.isdigit() else None)


def parse_name(text: str) -> Naming:
    sheet, equals, name = text.partition("=")
    return Naming(sheet, name) if sheet and equals else Naming("", text)
