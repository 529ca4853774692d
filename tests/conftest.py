import compileall
import os

import pytest
from hypothesis import settings

from tests.family import Family
from tests.helpers import ROOT
from tests.server import Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")


def pytest_configure():
    """Give each worker one thread. The workers fill all cores, so more threads would only wait."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")


def pytest_sessionstart():
    """Compile the source once. Where Python writes no bytecode, each command would do it anew."""
    for package in ("kq_rules", "kq_vision"):
        compileall.compile_dir(ROOT / package, quiet=1)


def pytest_collection_modifyitems(items):
    """Mark the accuracy measurements and all tests that drive a browser as slow."""
    for item in items:
        if item.path.parent.name == "accuracy" or {"browser", "webkit"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has a home folder of its own, and speaks English."""
    monkeypatch.setenv("KQ_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LANGUAGE", "en")
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def family(home):
    return Family(home)


@pytest.fixture
def server(home):
    running = Server()
    yield running
    running.stop()
