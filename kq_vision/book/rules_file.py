"""Write the house rules to their file, with the family's comments left as they are."""

import os
from collections.abc import Mapping, MutableMapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import tomlkit

from kq_rules import Rules
from kq_rules.house_rules import decode_text
from kq_vision.errors import StoreError, UsageError
from kq_vision.home import read_rules, rules_path


def _present_text(path: Path) -> str:
    """Read the file. A faulty one becomes a comment, so that nothing in it is lost."""
    if not os.path.exists(path):
        return ""
    lines = decode_text(path.read_bytes()).splitlines()
    try:
        read_rules(path)
    except UsageError:
        lines = ["# " + "".join(filter(str.isprintable, line)) for line in lines]
    return "".join(f"{line}\n" for line in lines)


def _update(
    table: MutableMapping[str, Any], wanted: Mapping[str, Any], usual: Mapping[str, Any]
) -> None:
    """Change only the values that differ. A usual one needs no line."""
    for key, value in wanted.items():
        if isinstance(value, dict) and (key in table or value != usual[key]):
            table.setdefault(key, tomlkit.table())
            _update(table[key], value, usual[key])
        elif table.get(key, usual[key]) != value:
            table[key] = value


def write_rules(home: Path, rules: Rules) -> None:
    """Make these the house rules. The file is replaced whole, or not at all."""
    path = Path(os.path.realpath(rules_path(home)))
    partial = path.with_name(f".rules-{os.urandom(4).hex()}.partial")
    try:
        document = tomlkit.parse(_present_text(path))
        _update(document, asdict(rules), asdict(Rules()))
        try:
            partial.write_bytes(tomlkit.dumps(document).encode())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError("error.cannot-write", path=path, reason=error) from error
