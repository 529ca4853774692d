"""What kq-serve does on a desktop: open the browser, stay awake, and leave a shortcut."""

import logging
import os
import re
import shlex
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
import wakepy

from kq_vision.errors import KqError
from kq_vision.web.app import STATIC

log = logging.getLogger(__name__)

TITLE = "Kreuz & Quer"
FILE_STEM = "Kreuz und Quer"  # Windows' shell would take the & for the end of a command.
TRUST_SECONDS = 5  # gio answers at once, unless the desktop's services hang.


def has_person() -> bool:
    """Tell whether a person at a desktop started this, and not a script or a remote login."""
    has_screen = sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    )
    return has_screen and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ


def open_browser(address: str) -> threading.Thread:
    """Open the page in a thread, as some browsers return only when they are closed."""

    def attempt() -> None:
        with suppress(webbrowser.Error, OSError):  # The address is printed too.
            webbrowser.open(address)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return thread


@contextmanager
def awake() -> Iterator[None]:
    """Keep the laptop from falling asleep, where its system allows that.

    The screen stays on too. Newer Windows laptops go to sleep soon after their screen goes dark,
    even if a program asks to keep running.
    """
    with ExitStack() as stack:
        with suppress(Exception):  # The game goes on, whatever the system's services do.
            stack.enter_context(wakepy.keep.presenting(on_fail="pass"))
        yield


def _in_desktop_entry(argument: str) -> str:
    """Quote an argument for the Exec line of a .desktop file.

    The Desktop Entry Specification asks for two rounds: as an argument, and then as a value.
    """
    quoted = re.sub(r'(["`$\\])', r"\\\1", argument)
    return '"' + quoted.replace("\\", "\\\\").replace("%", "%%") + '"'


def shortcut_file(call: Sequence[str], home: Path, system: str) -> tuple[str, str]:
    """Return the ending and the text of a file that runs `call` in a window of its own.

    `system` is a value of `sys.platform`.
    """
    if system == "win32":
        command = " ".join(f'"{part}"' for part in call)
        lines = ["@echo off", "chcp 65001 >nul", f'set "KQ_HOME={home}"', f"{command} || pause"]
        return ".cmd", "".join(f"{line}\r\n" for line in lines).replace("%", "%%")
    call = ["env", f"KQ_HOME={home}", *call]
    if system == "darwin":
        return ".command", f"#!/bin/sh\nexec {shlex.join(call)}\n"
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={TITLE}",
        f"Exec=env {' '.join(map(_in_desktop_entry, call[1:]))}",
        f"Icon={STATIC / 'icon.svg'}",
        "Terminal=true",
    ]
    return ".desktop", "".join(f"{line}\n" for line in lines)


def _mark_as_trusted(path: Path) -> None:
    """Tell Ubuntu's desktop that a shortcut may be started. Other desktops don't need it."""
    call = ["gio", "set", str(path), "metadata::trusted", "true"]
    try:
        subprocess.run(call, check=True, capture_output=True, timeout=TRUST_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        log.info("The shortcut is not marked as trusted: %s", error)


def make_shortcut(flags: Sequence[str], home: Path) -> Path:
    """Put a shortcut on the desktop that starts kq-serve with these flags, and return its path."""
    call = [sys.executable, "-m", "kq_vision", "serve", *flags]
    ending, text = shortcut_file(call, home.absolute(), sys.platform)
    path = platformdirs.user_desktop_path() / f"{FILE_STEM}{ending}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        if ending == ".desktop":
            _mark_as_trusted(path)
        path.chmod(0o755)  # Last, as this makes the desktop look at the file again.
    except OSError as error:
        raise KqError("error.cannot-write", path=path, reason=error) from error
    return path
