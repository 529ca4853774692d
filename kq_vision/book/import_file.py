"""Import a file of any kind that the scorebook takes: a back-up, an old list or its own CSV."""

from pathlib import Path

from kq_rules import Rules
from kq_vision.book import backup, restoring
from kq_vision.book.editing import Edit
from kq_vision.book.importing import Imported, import_list
from kq_vision.errors import KqError
from kq_vision.old_lists import MAX_MB, read_list


def import_file(edit: Edit, path: Path, home: Path, rules: Rules) -> Imported:
    """Add the file's games that the scorebook lacks. Nothing that it has is overwritten."""
    edit.describe("step.import", file=path.name)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_MB * 2**20 + 1)
    except OSError as error:
        raise KqError("typed.cannot-open", path=path, reason=error) from error
    if not backup.is_database(data):
        return import_list(edit, read_list(data, rules), rules)
    done, text = restoring.restore(edit, path)
    if remark := restoring.restore_rules(home, text):
        done.remarks.append(remark)
    return done
