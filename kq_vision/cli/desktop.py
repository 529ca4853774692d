"""What kq-serve does on a desktop: open the browser, stay awake, and leave a shortcut."""

import os
import re
import shlex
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

TITLE = "Kreuz & Quer"
FILE_STEM = "Kreuz und Quer"  # Windows' shell would trip over the &


def has_person() -> bool:
    """Whether a person started this at a desktop, and no script, service or remote login."""
    has_screen = sys.platform in ("win32", "darwin") or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))
    )
    return has_screen and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ


def open_browser(address: str) -> threading.Thread:
    """Open the page in a thread, as some browsers return only when they are closed."""

    def attempt() -> None:
        with suppress(webbrowser.Error, OSError):  # the address is on the screen too
            webbrowser.open(address)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return thread


@contextmanager
def awake() -> Iterator[None]:
    """Keep the laptop from falling asleep, where its system allows that."""
    with ExitStack() as stack:
        with suppress(Exception):  # whatever its system's services do, the game goes on
            stack.enter_context(wakepy.keep.running(on_fail="pass"))
        yield


def _in_desktop_entry(argument: str) -> str:
    """Quote an argument as the Desktop Entry Specification asks: once as such, once as a value."""
    quoted = re.sub(r'(["`$\\])', r"\\\1", argument)
    return '"' + quoted.replace("\\", "\\\\").replace("%", "%%") + '"'


def shortcut_file(call: Sequence[str], home: Path, system: str) -> tuple[str, str]:
    """Give the ending and the text of a file that runs the call in a window of its own."""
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


def make_shortcut(flags: Sequence[str], home: Path) -> Path:
    """Put a shortcut on the desktop that starts kq-serve with these flags, and return its path."""
    call = [sys.executable, "-m", "kq_vision", "serve", *flags]
    ending, text = shortcut_file(call, home.absolute(), sys.platform)
    path = platformdirs.user_desktop_path() / f"{FILE_STEM}{ending}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        path.chmod(0o755)
    except OSError as error:
        raise KqError("error.cannot-write", path=path, reason=error) from error
    return path
