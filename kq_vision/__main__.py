"""Start a command: `python -m kq_vision PHOTO`, or with book, score, sheet or serve in front."""

import gc
import importlib
import os
import sys
from functools import partial
from types import ModuleType
from typing import NoReturn

from kq_vision.words import Words, system_language

INTERRUPTED = 130  # The exit status that shells give a program that Ctrl-C has ended.
COMMANDS = ("scan", "book", "score", "sheet", "serve")


def _import_quickly(name: str) -> ModuleType:
    """Import a module, and keep the garbage collector away from all that the import creates.

    Those objects live until the command ends. Searching them again and again for garbage would
    take about a tenth of a single scan's time.
    """
    gc.disable()
    module = importlib.import_module(name)
    gc.freeze()
    gc.enable()
    return module


def start(command: str) -> NoReturn:
    """Import a command and run it. Ctrl-C or a broken OpenCV gives no traceback."""
    # Keep NumPy to one thread. Its matrices here are tiny, and a folder is read by worker processes
    # that already use every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = _import_quickly(f"kq_vision.cli.{command}").main()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except ImportError as error:
        # OpenCV's loader imports the binary, which on Windows needs the system's media libraries.
        if "cv2" not in f"{error.name} {error.path}":
            raise
        key = "error.opencv-windows" if sys.platform == "win32" else "error.opencv"
        status = f"kq-{command}: {Words(system_language())(key, reason=error)}"
    sys.exit(status)


# These are the entry points that pyproject.toml names.
scan = partial(start, "scan")
book = partial(start, "book")
score = partial(start, "score")
sheet = partial(start, "sheet")
serve = partial(start, "serve")

if __name__ == "__main__":
    names_a_command = len(sys.argv) > 1 and sys.argv[1] in COMMANDS
    start(sys.argv.pop(1) if names_a_command else "scan")
