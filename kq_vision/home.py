"""The home folder, which holds the scorebook and the family's rules."""

import os
from pathlib import Path

import platformdirs

from kq_rules import Rules, RulesError, load_rules
from kq_vision.errors import UsageError

RULES_FILE = "rules.toml"
FROM_NOTEPAD = "rules.toml.txt"  # Notepad adds the ending, and Windows then hides it


def home_folder() -> Path:
    if chosen := os.environ.get("KQ_HOME"):
        return Path(chosen).expanduser()
    return platformdirs.user_data_path("kreuz-und-quer", False)


def rules_path(home: Path) -> Path:
    """The file with the house rules, or where it would be."""
    if os.path.exists(home / FROM_NOTEPAD) and not os.path.exists(home / RULES_FILE):
        return home / FROM_NOTEPAD
    return home / RULES_FILE


def unused_rules_files(home: Path) -> list[Path]:
    """Find the files that were meant as house rules, but which an editor saved otherwise."""
    return sorted(set(home.glob(f"{RULES_FILE}.*")) - {rules_path(home)})


def read_rules(path: Path) -> Rules:
    """Load a rules file. Raises a `UsageError` that says what is wrong with it."""
    try:
        return load_rules(path)
    except OSError as error:
        raise UsageError("rules.cannot-open", path=path, reason=error) from error
    except RulesError as error:
        problem, name, detail = error.args
        raise UsageError(f"rules.{problem}", path=path, name=name, detail=detail) from error


def home_rules(home: Path) -> Rules:
    """Load today's house rules."""
    return read_rules(rules_path(home)) if os.path.exists(rules_path(home)) else Rules()
