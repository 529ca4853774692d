"""Where the home folder lies, and how it moves out of the Microsoft Store's private folder."""

import sys

import pytest

from kq_vision.errors import StoreError
from kq_vision.home import home_folder


@pytest.fixture
def usual(tmp_path, monkeypatch):
    """The usual home folder of a new user, with a file in it."""
    folder = tmp_path / "AppData" / "kreuz-und-quer"
    folder.mkdir(parents=True)
    (folder / "rules.toml").write_text("diagonals = 'none'")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: folder)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.delenv("KQ_HOME")
    return folder


def use_python_from(monkeypatch, folder):
    monkeypatch.setattr(sys, "base_prefix", f"/Program Files/{folder}/Python.3.12")


def test_an_ordinary_python_uses_the_usual_folder(usual):
    assert home_folder() == usual


def test_the_stores_python_moves_the_home_to_where_every_python_finds_it(
    usual, tmp_path, monkeypatch
):
    use_python_from(monkeypatch, "WindowsApps")
    lasting = home_folder()
    assert lasting == tmp_path / ".kreuz-und-quer"
    assert (lasting / "rules.toml").read_text() == "diagonals = 'none'"
    assert not usual.exists()
    use_python_from(monkeypatch, "Python")
    assert home_folder() == lasting


def test_a_shortcut_that_names_the_usual_folder_follows_the_move(usual, tmp_path, monkeypatch):
    use_python_from(monkeypatch, "WindowsApps")
    monkeypatch.setenv("KQ_HOME", str(usual))
    assert home_folder() == tmp_path / ".kreuz-und-quer"


def test_a_folder_that_a_person_chose_is_used(usual, tmp_path, monkeypatch):
    use_python_from(monkeypatch, "WindowsApps")
    monkeypatch.setenv("KQ_HOME", str(tmp_path / "Spiele"))
    assert home_folder() == tmp_path / "Spiele"
    assert usual.exists()


def test_a_move_that_fails_loses_nothing(usual, tmp_path, monkeypatch):
    use_python_from(monkeypatch, "WindowsApps")
    (tmp_path / ".kreuz-und-quer.unfinished").write_text("A file is in the way.")
    with pytest.raises(StoreError, match="Nothing is lost"):
        home_folder()
    assert (usual / "rules.toml").exists()
    assert not (tmp_path / ".kreuz-und-quer").exists()
