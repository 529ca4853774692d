"""Write the house rules to their file, with the family's comments left as they are."""

import os
from collections.abc import Mapping, MutableMapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kq_rules import Rules
from kq_rules.house_rules import decode_text
from kq_vision.errors import StoreError, UsageError
from kq_vision.home import home_rules, rules_path


def _text_to_edit(home: Path) -> str:
    """Read the rules file. If it is faulty, turn its lines into comments, so that none is lost."""
    lines = (read_rules_text(home) or "").splitlines()
    try:
        home_rules(home)
    except UsageError:
        lines = ["# " + "".join(filter(str.isprintable, line)) for line in lines]
    return "".join(f"{line}\n" for line in lines)


def _update(
    table: MutableMapping[str, Any], wanted: Mapping[str, Any], usual: Mapping[str, Any]
) -> None:
    """Set the `wanted` values in a TOML table. A value that is the `usual` one gets no new line."""
    for key, value in wanted.items():
        if isinstance(value, dict) and (key in table or value != usual[key]):
            table.setdefault(key, {})
            _update(table[key], value, usual[key])
        elif table.get(key, usual[key]) != value:
            table[key] = value


def read_rules_text(home: Path) -> str | None:
    """Return the text of the rules file, or None if there is no such file."""
    path = rules_path(home)
    try:
        return decode_text(path.read_bytes()) if os.path.exists(path) else None
    except OSError as error:
        raise StoreError("rules.cannot-open", path=path, reason=error) from error


def write_rules_text(home: Path, text: str | None) -> None:
    """Replace the rules file wholly, or not at all. None deletes it."""
    path = Path(os.path.realpath(rules_path(home)))
    partial = path.with_name(f".rules-{os.urandom(4).hex()}.partial")
    try:
        try:
            if text is None:
                path.unlink(missing_ok=True)
            else:
                partial.write_bytes(text.encode())
                partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError("error.cannot-write", path=path, reason=error) from error


def text_with_rules(home: Path, rules: Rules) -> str:
    """Return the rules file's text, with only the lines changed that these rules require."""
    import tomlkit  # It is slow to import, and a scan never writes the rules.

    document = tomlkit.parse(_text_to_edit(home))
    _update(document, asdict(rules), asdict(Rules()))
    return tomlkit.dumps(document)
