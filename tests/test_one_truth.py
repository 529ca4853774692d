"""Random edits through the terminal, the book and the page, against a plain model."""

import contextlib
import copy
import io
import itertools
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from kq_rules import score_sheet
from kq_rules.sheet import CELL_NAMES, as_rows
from kq_vision.actions.opening import open_scorebook
from kq_vision.book.sheet_rows import games_holding
from kq_vision.book.verdicts import load_games
from kq_vision.cli.book import book
from kq_vision.cli.scan import scan
from kq_vision.home import home_folder
from tests.helpers import SAMPLES, flat, scan_json

PHOTOS = [str(SAMPLES / "two-games")]
SHEETS, PROGRAMS = st.integers(0, 3), st.sampled_from(["scan", "book", "page"])


def printed(command, *arguments, **flags):
    """Call a command as typer does once it has parsed the flags, which saves starting Python."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        command(*arguments, as_json=True, **flags)
    return json.loads(output.getvalue())


def verdict(game, ranking):
    return game["decided"], [d["code"] for d in game["doubts"]], sorted(ranking)


def ranked(game):
    return [(p["sheet"], p["player"], p["total"], p["rank"]) for p in game["ranking"]]


def stored_games(sheet_ids):
    """All that is stored of these sheets' games, but for their numbers within the day."""
    with open_scorebook(home_folder()).read() as db:
        games = load_games(db, games_holding(db, sheet_ids))
    return sorted(repr(replace(game, number=0)) for game in games)


class Evening(RuleBasedStateMachine):
    def __init__(self, server, sheets):
        super().__init__()
        self.server, self.model, self.history = server, copy.deepcopy(sheets), []
        self.ids, self.numbers = list(sheets), itertools.count(2)

    def change(self, program, index, scan_flags, book_flags, body, **model):
        key = self.ids[index]
        self.history.append(copy.deepcopy(self.model))
        named = {self.model[key]["game"], model.get("game")}
        others = [other for other, sheet in self.model.items() if sheet["game"] not in named]
        before = stored_games(others)
        self.model[key] |= model
        if program == "scan" and scan_flags:
            printed(scan, PHOTOS, **scan_flags)
        elif program == "page":
            self.server.client.patch(f"/api/sheets/{key}", json=body).raise_for_status()
        else:
            printed(book, **book_flags)
        # Every game that the change doesn't name is exactly as it was. A renaming names a player.
        assert stored_games(others) == before or "rename" in book_flags

    @rule(program=PROGRAMS, index=SHEETS, cell=st.integers(0, 35), digit=st.integers(0, 9))
    def fix(self, program, index, cell, digit):
        digits = list(self.model[self.ids[index]]["digits"])
        digits[cell], text = digit, [f"{self.ids[index]}:{CELL_NAMES[cell]}={digit}"]
        body = {"cells": {CELL_NAMES[cell]: digit}}
        self.change(program, index, {"fixes": text}, {"fix": text}, body, digits=digits)

    @rule(program=PROGRAMS, index=SHEETS)
    def name(self, program, index):
        name = f"Enkel {next(self.numbers)}"
        text = [f"{self.ids[index]}={name}"]
        self.change(program, index, {"names": text}, {"name": text}, {"name": name}, player=name)

    @rule(program=PROGRAMS, index=SHEETS)
    def drop_or_restore(self, program, index):
        text, dropped = [self.ids[index]], not self.model[self.ids[index]]["dropped"]
        flag = "drop" if dropped else "restore"
        flags = {f"{flag}s": text}, {flag: text}
        self.change(program, index, *flags, {"dropped": dropped}, dropped=dropped)

    @rule(program=PROGRAMS, index=SHEETS, to=SHEETS)
    def move(self, program, index, to):
        other = None if to == index else self.ids[to]
        game = self.model[other]["game"] if other else next(self.numbers)
        text, body = [f"{self.ids[index]}={other or 'new'}"], {"move": other or "own"}
        self.change(program, index, {"moves": text}, {"move": text}, body, game=game, dropped=False)

    @rule(index=SHEETS)
    def rename(self, index):
        old, new = self.model[self.ids[index]]["player"], f"Gast {next(self.numbers)}"
        self.change("book", index, None, {"rename": [f"{old}={new}"]}, None)
        for sheet in self.model.values():
            sheet["player"] = new if sheet["player"] == old else sheet["player"]

    @precondition(lambda self: self.history)
    @rule(on_page=st.booleans())
    def undo(self, on_page):
        self.model = self.history.pop()
        if on_page:
            step = self.server.game()["last_step"]["id"]
            self.server.client.post(f"/api/undo/{step}").raise_for_status()
        else:
            printed(book, undo=True)

    @precondition(lambda self: len(self.history) % 4 == 3)
    @rule()
    def restart(self):
        self.server.restart()

    @invariant()
    def all_show_the_model(self):
        games = {}
        for key, sheet in self.model.items():
            if not sheet["dropped"]:
                total = score_sheet(as_rows(sheet["digits"])).total
                games.setdefault(sheet["game"], set()).add((key, sheet["player"], total))
        kept = {game["id"]: verdict(game, ranked(game)) for game in printed(book)["games"]}
        shown = [sorted(row[:3] for row in ranking) for *_, ranking in kept.values()]
        assert sorted(shown) == sorted(map(sorted, games.values()))
        scanned = [game for game in printed(scan, PHOTOS)["games"] if game["ranking"]]
        assert {game["id"]: verdict(game, ranked(game)) for game in scanned} == kept
        for key, expected in kept.items():
            game = self.server.client.get(f"/api/book/{key}").json()
            counted = [s for s in game["sheets"] if not s["duplicate_of"] and not s["dropped"]]
            ranking = [(s["id"], s["player"], s["total"], s["rank"]) for s in counted]
            assert verdict(game, ranking) == expected


@pytest.mark.slow
def test_all_three_programs_show_the_same(home, server, tmp_path):
    sheets = {
        each["id"]: {**each, "digits": flat(each["digits"])}
        for each in scan_json(*PHOTOS, "--keep")["sheets"]
        if not each["duplicate_of"]
    }
    start = shutil.copy(home / "scorebook.sqlite3", tmp_path)

    def begin():
        shutil.copy(start, home)
        return Evening(server, sheets)

    run_state_machine_as_test(begin, settings=settings(max_examples=8, stateful_step_count=14))
