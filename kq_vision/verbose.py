"""The log that --verbose shows: what each step decides, and at what time."""

import logging

_PACKAGE_LOG = logging.getLogger("kq_vision")


def start_logging() -> None:
    """Show the log on standard error, with the time since this process began."""
    logging.basicConfig(format="{relativeCreated:6.0f} ms  {name}: {message}", style="{")
    _PACKAGE_LOG.setLevel(logging.INFO)


def is_logging() -> bool:
    """Tell whether this process shows the log."""
    return _PACKAGE_LOG.isEnabledFor(logging.INFO)
