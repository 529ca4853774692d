"""The home folder, which holds the scorebook and the family's rules."""

import os
from pathlib import Path

import platformdirs

from kq_rules import Rules, RulesError, load_rules
from kq_vision.errors import UsageError

RULES_FILE = "rules.toml"
# Notepad adds ".txt" when it saves the file, and Windows hides that ending, so this name works too.
FROM_NOTEPAD = "rules.toml.txt"


def home_folder() -> Path:
    """Return the folder that `KQ_HOME` names, or else the system's usual one for user data."""
    if chosen := os.environ.get("KQ_HOME"):
        return Path(chosen).expanduser()
    return platformdirs.user_data_path("kreuz-und-quer", appauthor=False)


def rules_path(home: Path) -> Path:
    """Return the path of the family's house rules. The file need not exist."""
    if os.path.exists(home / FROM_NOTEPAD) and not os.path.exists(home / RULES_FILE):
        return home / FROM_NOTEPAD
    return home / RULES_FILE


def unused_rules_files(home: Path) -> list[Path]:
    """Find files such as rules.toml.rtf, which were meant as house rules but are not read."""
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
    """Load the family's house rules, or the default rules if the family has no such file."""
    return read_rules(rules_path(home)) if os.path.exists(rules_path(home)) else Rules()
