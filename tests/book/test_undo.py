"""Undo and redo, of the last step and of an older one."""

import random
from contextlib import suppress
from datetime import datetime, timedelta

import pytest

from kq_rules import Rules
from kq_vision.actions import changes
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.step import apply, new_step
from kq_vision.actions.undo import redo
from kq_vision.book import undo_log
from kq_vision.book.backup import write_backup
from kq_vision.errors import ConflictError
from kq_vision.home import home_rules
from kq_vision.words import Words
from tests.family import Family, other, sheets
from tests.helpers import book


def step_of(family, change):
    with new_step(family.book) as step:
        apply(step, change)
    return step.id


def history(family):
    with family.book.read() as db:
        return undo_log.history(db, 10)


def revision(family):
    with family.book.read() as db:
        return undo_log.revision(db)


def test_all_steps_are_undone_and_redone_in_order_and_each_turn_has_its_revision(family):
    states = [family.everything()]
    family.keep(*sheets())
    for change in (
        changes.SetCell("anna1", 0, other("anna", 0)),
        changes.SetCell("anna1", 0, None),
        changes.RenamePlayer("anna", "Oma"),
        changes.RemoveGame(family.game.id),
    ):
        states.append(family.everything())
        family.apply(change)
    states.append(family.everything())
    revisions = [revision(family)]
    for _ in range(2):
        for state in states[-2::-1]:
            family.undo()
            assert family.everything() == state
            revisions.append(revision(family))
        for state in states[1:]:
            redo(family.book)
            assert family.everything() == state
            revisions.append(revision(family))
    assert len(set(revisions)) == len(revisions)


def test_the_flag_puts_a_game_back(family):
    family.keep(*sheets())
    before = family.game
    assert "--redo" in book("--undo")
    assert "keeping scanned games" in book("--redo")
    assert family.game == before
    assert "nothing to redo" in book("--redo", status=1)


def test_a_new_change_ends_the_plain_redo_but_the_history_can_still_redo(family):
    family.keep(*sheets())
    correction = step_of(family, changes.SetCell("anna1", 0, other("anna", 0)))
    family.undo()
    family.apply(changes.DropSheet("ben1"))
    with pytest.raises(ConflictError, match="nothing to redo"):
        redo(family.book)
    assert [(step.describe(Words("en")), step.undone) for step in history(family)] == [
        ("leaving a sheet out (ben's sheet)", False),
        ("correcting A1 (anna's sheet)", True),
        ("keeping scanned games", False),
    ]
    assert abs(history(family)[0].at - datetime.now()) < timedelta(hours=1)
    redo(family.book, correction)
    assert (family.kept("anna1").answered, family.kept("ben1").dropped) == (["A1"], True)


def test_a_redo_never_overrules_what_was_said_since(family):
    family.keep(*sheets())
    correction = step_of(family, changes.SetCell("anna1", 0, 3))
    family.undo()
    family.apply(changes.SetCell("anna1", 0, 4))
    with pytest.raises(ConflictError, match="changed since"):
        redo(family.book, correction)
    assert family.kept("anna1").digits[0][0] == 4


def test_steps_in_any_order_leave_just_the_answers_of_those_that_are_done(family):
    family.keep(*sheets())
    cells = {
        step_of(family, changes.SetCell("anna1", cell, other("anna", cell))): name
        for cell, name in enumerate(["A1", "B1", "C1"])
    }
    removal = step_of(family, changes.RemoveGame(family.game.id))
    chance = random.Random(1)
    for _ in range(40):
        step = chance.choice(history(family)[:4])
        with suppress(ConflictError):
            redo(family.book, step.id) if step.undone else family.undo(step.id)
        done = {step.id for step in history(family) if not step.undone}
        if removal in done:
            assert not family.everything()
        else:
            assert family.kept("anna1").answered == [cells[n] for n in cells if n in done]


@pytest.mark.parametrize(("old", "new"), [("anna", "dirk"), ("dirk", "anna")])
def test_undoing_an_older_merge_leaves_a_later_game_with_its_player(family, old, new):
    family.keep(*sheets(1, ["anna", "ben"]))
    family.keep(*sheets(2, ["dirk", "ben"]))
    merge = step_of(family, changes.RenamePlayer(old, new))
    family.keep(*sheets(3, [new, "ben"]))
    family.apply(changes.SetCell("ben1", 0, other("ben", 0)))
    family.apply(changes.SetCell("ben2", 0, other("ben", 0, 2)))
    family.undo(merge)
    players = [family.kept(sheet).player for sheet in ("anna1", "dirk2", f"{new}3")]
    assert players == ["anna", "dirk", new]


def test_a_change_of_the_house_rules_is_undone_and_redone(family):
    family.apply(changes.SetHouseRules(family.home, Rules(diagonals="main")))
    family.undo()
    assert not (family.home / "rules.toml").exists()
    redo(family.book)
    assert home_rules(family.home) == Rules(diagonals="main")


def test_rules_that_were_edited_by_hand_outlast_an_undo(family):
    step = step_of(family, changes.SetHouseRules(family.home, Rules(diagonals="main")))
    (family.home / "rules.toml").write_text("# Ours\n")
    with pytest.raises(ConflictError, match="edited"):
        family.undo(step)
    family.book = open_scorebook(family.home, (warnings := []).append)
    family.undo()
    assert ((family.home / "rules.toml").read_text(), len(warnings)) == ("# Ours\n", 1)


def test_undoing_a_restore_takes_its_rules_back(family, tmp_path):
    family.keep(*sheets())
    family.apply(changes.SetHouseRules(family.home, Rules(diagonals="main")))
    write_backup(family.book, tmp_path / "saved.kq")
    new = Family(tmp_path / "new")
    new.apply(changes.ImportFile(tmp_path / "saved.kq", new.home, Rules()))
    new.undo()
    assert (new.games, home_rules(new.home)) == ([], Rules())
    redo(new.book)
    assert (new.games, home_rules(new.home)) == (family.games, Rules(diagonals="main"))
