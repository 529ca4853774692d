import os
import shlex
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import numpy as np
import pexpect
import pyte
import pytest
import segno
import wakepy

from kq_vision.cli.desktop import awake, shortcut_file
from kq_vision.cli.network import likeliest_first, own_addresses
from tests.helpers import need, program, run


def test_a_home_network_comes_first_and_a_vpn_or_container_last():
    adapters = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "tun0": "10.8.0.2"}
    adapters |= {"eth1": "192.168.5.2", "en0": "10.0.0.7", "en1": "169.254.3.3"}
    adapters |= {"VirtualBox Host-Only Ethernet Adapter": "192.168.56.1"}
    ranked = likeliest_first(adapters.items())
    assert ranked == ["192.168.5.2", "10.0.0.7", "192.168.56.1", "10.8.0.2", "172.17.0.1"]


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_lan_prints_the_address_and_then_its_qr_code_in_fixed_colours(encoding):
    hosts = own_addresses()
    with subprocess.Popen(
        [program("kq-serve"), "--port", "0", *(["--address", hosts[-1]] if hosts else ["--lan"])],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONIOENCODING": encoding, "FORCE_COLOR": "1", "TERM": "xterm"},
    ) as process:
        advice = process.stderr.readline().decode()
        process.kill()
        address, *code = process.stdout.read().decode().splitlines()
    if not hosts:
        assert (address.startswith("http://127.0.0.1:"), code) == (True, [])
        assert "no home network" in advice
        return
    assert address.startswith(f"http://{hosts[-1]}:")
    need(os.name == "posix", "Windows gets no colours through a pipe")
    expected = np.array(list(segno.make_qr(address).matrix_iter()), bool)
    screen = pyte.Screen(200, len(code))
    pyte.Stream(screen).feed("\r\n".join(code))
    # Half blocks hold two rows to a line; without them, a module is two letters wide.
    inked, step = (("█▀", "█▄"), 1) if encoding == "utf-8" else (("",), 2)
    lines = [[screen.buffer[y][x * step] for x in range(len(expected))] for y in range(len(code))]
    seen = np.array(
        [
            [c.fg if c.data in ink or c.reverse else c.bg for c in row]
            for row in lines
            for ink in inked
        ]
    )
    assert np.array_equal(seen[: len(expected)], np.where(expected, "black", "brightwhite"))


def test_an_address_of_another_computer_is_refused():
    done = run("kq-serve", "--address", "no-such-address")
    assert (done.returncode, "this computer's addresses" in done.stderr) == (2, True)


def test_a_taken_port_is_explained(server, tmp_path):
    done = run("kq-serve", "--port", server.port, KQ_HOME=str(tmp_path / "another"))
    assert (done.returncode, "--port" in done.stderr) == (1, True)


def test_only_a_person_at_a_desktop_gets_a_browser(server, tmp_path):
    need(sys.platform == "linux", "only here does a variable choose the browser")
    opened = tmp_path / "opened"
    desktop = {"DISPLAY": ":0", "BROWSER": f"sh -c 'echo $0 >> {opened}' %s"}
    local = {name: value for name, value in os.environ.items() if name != "SSH_CONNECTION"}
    assert run("kq-serve", **desktop).returncode == 0  # from a script
    for flag in ("--no-browser", ""):
        pexpect.run(f"{program('kq-serve')} {flag}", env=local | desktop, timeout=60)
    assert opened.read_text().split() == [server.address]


def test_the_shortcut_starts_the_page_of_this_home_folder(server, tmp_path):
    need(sys.platform == "linux", "only here can the desktop be put elsewhere")
    done = run("kq-serve", "--shortcut", "--lang", "de", HOME=str(tmp_path), XDG_CONFIG_HOME="")
    (file,) = (tmp_path / "Desktop").iterdir()
    assert str(file) in done.stdout
    entry = dict(line.split("=", 1) for line in file.read_text().splitlines()[1:])
    call = shlex.split(entry["Exec"])
    assert ("--lan" in call, Path(entry["Icon"]).exists()) == (True, True)
    call.remove("--lan")
    elsewhere = {**os.environ, "KQ_HOME": str(tmp_path / "another")}
    started = subprocess.run(call, capture_output=True, text=True, env=elsewhere, timeout=60)
    assert (started.stdout.strip(), "läuft schon" in started.stderr) == (server.address, True)


def test_the_shortcut_is_marked_as_trusted_for_ubuntus_desktop(tmp_path):
    need(sys.platform == "linux", "only here can the desktop be put elsewhere")
    # The real gio needs a running desktop, so this one only notes what it is asked.
    gio = tmp_path / "gio"
    gio.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {tmp_path}/asked\n')
    gio.chmod(0o755)
    run("kq-serve", "--shortcut", HOME=str(tmp_path), XDG_CONFIG_HOME="", PATH=str(tmp_path))
    (file,) = (tmp_path / "Desktop").iterdir()
    asked = (tmp_path / "asked").read_text().splitlines()
    assert asked == ["set", str(file), "metadata::trusted", "true"]
    assert os.access(file, os.X_OK)


def test_staying_awake_keeps_the_screen_on(monkeypatch):
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")  # wakepy then asks nothing of the system.
    with awake():
        assert wakepy.current_mode().name == "keep.presenting"


def test_a_shortcut_quotes_its_paths_for_each_system():
    home = PureWindowsPath(r"C:\Müller & Söhne\100%")
    ending, text = shortcut_file([r"C:\My Python\python.exe", "-m"], home, "win32")
    assert (ending, text.splitlines()[2:]) == (
        ".cmd",
        [r'set "KQ_HOME=C:\Müller & Söhne\100%%"', r'"C:\My Python\python.exe" "-m" || pause'],
    )
    _, text = shortcut_file(["/Oma's/python"], Path("$home"), "darwin")
    assert shlex.split(text.splitlines()[1]) == ["exec", "env", "KQ_HOME=$home", "/Oma's/python"]
    _, text = shortcut_file(["/100%/python"], Path("$home"), "linux")
    assert r'Exec=env "KQ_HOME=\\$home" "/100%%/python"' in text
