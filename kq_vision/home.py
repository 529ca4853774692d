"""The home folder, which holds the scorebook and the family's rules."""

import os
import shutil
import sys
from pathlib import Path

import platformdirs

from kq_rules import Rules, RulesError, load_rules
from kq_vision.errors import StoreError, UsageError

RULES_FILE = "rules.toml"
# Notepad adds ".txt" when it saves the file, and Windows hides that ending, so this name works too.
FROM_NOTEPAD = "rules.toml.txt"
# The home folder under the Microsoft Store's Python. It lies directly in the user's own folder.
LASTING_FOLDER = ".kreuz-und-quer"


def home_folder() -> Path:
    """Return the folder that `KQ_HOME` names, or else the system's usual one for user data.

    Windows diverts what the Microsoft Store's Python writes to the usual folder, and deletes it
    when that Python is removed. So under that Python, the home moves to a folder that lasts. Once
    that folder exists, every Python uses it.
    """
    usual = platformdirs.user_data_path("kreuz-und-quer", appauthor=False)
    chosen = Path(os.environ.get("KQ_HOME") or usual).expanduser()
    # A shortcut on the desktop sets KQ_HOME even to the usual folder, and must follow the move.
    if chosen != usual:
        return chosen
    lasting = Path.home() / LASTING_FOLDER
    is_from_store = "WindowsApps" in Path(sys.base_prefix).parts
    if is_from_store and usual.exists() and not lasting.exists():
        _move_home(usual, lasting)
    return lasting if is_from_store or lasting.exists() else usual


def _move_home(old: Path, new: Path) -> None:
    """Move the home folder, so that it is whole in one of the two places at every moment."""
    unfinished = new.with_name(f"{new.name}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)  # An earlier move may have been cut off.
    try:
        shutil.copytree(old, unfinished)
        unfinished.rename(new)
    except OSError as error:
        raise StoreError("store.cannot-move", old=old, new=new, reason=error) from error
    shutil.rmtree(old, ignore_errors=True)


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
