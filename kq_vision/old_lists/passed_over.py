"""Collect what an import leaves out, so that the user is told of all of it."""

import logging

from kq_vision.errors import KqError

log = logging.getLogger(__name__)

MAX_NAMED = 12  # One remark names at most so many rows, columns or worksheets.
MAX_QUOTED = 40  # A message quotes at most so many characters of a cell.


class PassedOver:
    """The rows, columns and worksheets that were not taken, by the reason for it."""

    def __init__(self) -> None:
        # The inner dictionaries serve as sets that keep their order.
        self._names_by_key: dict[str, dict[str, None]] = {}

    def add(self, key: str, name: str) -> None:
        """Note one row, column or worksheet. `key` names the text that says why it is left out."""
        log.info("Passing over %r (%s).", name, key)
        self._names_by_key.setdefault(key, {})[name[:MAX_QUOTED]] = None

    def remarks(self) -> list[KqError]:
        """Return one remark for each reason."""
        remarks = []
        for key, names in self._names_by_key.items():
            shown = ", ".join(list(names)[:MAX_NAMED])
            if len(names) > MAX_NAMED:
                shown += ", …"
            remarks.append(KqError(key, names=shown, count=len(names)))
        return remarks
