import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.helpers import SHEET, need, program

COUNT = 30


@pytest.fixture
def scanning(tmp_path):
    """`kq-scan` in the middle of a folder, and its workers."""
    need(os.name == "posix", "needs POSIX signals")
    for number in range(COUNT):
        (tmp_path / f"{number}.jpg").write_bytes(SHEET.read_bytes() + bytes(number))
    call = [program("kq-scan"), tmp_path, "--json"]
    with subprocess.Popen(
        call,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell has its background jobs ignore Ctrl-C, and their children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not psutil.Process(process.pid).children():
            time.sleep(0.01)
        time.sleep(0.1)
        yield process, psutil.Process(process.pid).children()


def test_a_worker_that_dies_loses_no_photo(scanning):
    process, workers = scanning
    workers[-1].kill()
    assert len(json.loads(process.communicate(timeout=120)[0])["sheets"]) == COUNT


def test_ctrl_c_ends_quietly(scanning):
    process, _ = scanning
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=120), process.returncode) == ((b"", b""), 130)


def test_no_worker_outlives_a_killed_run(scanning):
    process, workers = scanning
    process.kill()
    # The pipes close only when every worker has let go of them.
    assert process.communicate(timeout=120)[0] == b""
    assert workers
