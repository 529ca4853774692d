"""Simulated sheets, made-up readings, and the installed commands."""

import importlib
import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from datetime import datetime
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from kq_rules import Rules
from kq_vision.actions import changes
from kq_vision.actions.opening import open_scorebook
from kq_vision.actions.photo_job import Outcome
from kq_vision.actions.scan import ScanOptions, scan_photos, sheet_photos_in, unread_pages
from kq_vision.actions.scan_book import ScanBook
from kq_vision.actions.scanned_games import Scan
from kq_vision.book import pictures
from kq_vision.book.answers import next_answer_time, set_answer
from kq_vision.digits.reader import Reading
from kq_vision.digits.sighting import Sighting
from kq_vision.games.answers import Answer
from kq_vision.games.grouping.group_photos import Settings
from kq_vision.games.sheet_photo import SheetPhoto
from kq_vision.locate.lattice import from_corners
from kq_vision.photos.folders import find_photos
from kq_vision.photos.sources import Source
from kq_vision.photos.times import PhotoTime
from tools.synth.filling import Filling
from tools.synth.glyphs import Pen, invented_handwriting
from tools.synth.page import draw_page
from tools.synth.photos import photograph, throw_digits

ROOT = Path(__file__).parent.parent
SAMPLES, FIXTURES = ROOT / "samples", ROOT / "tests/fixtures"
TRUTH = {
    name: sheets[0] for name, sheets in json.loads((SAMPLES / "truth.json").read_text()).items()
}
PICTURE = pictures.encode(np.full((576, 576), 255, np.uint8))  # of a made-up sheet
SHEET, SCRIBBLED = SAMPLES / "sheet.jpg", SAMPLES / "scribbled.jpg"


def need(found, reason):
    """Skips a test that can't run here. In CI nothing may skip."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found


def program(name):
    return shutil.which(name, path=sysconfig.get_path("scripts"))


def run(name, *arguments, stdin=b"", encoding="utf-8", **environment):
    """Run an installed command as a process of its own."""
    done = subprocess.run(
        [program(name), *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, "PYTHONIOENCODING": encoding, **environment},
        timeout=120,
    )
    done.stdout, done.stderr = (
        s.decode(encoding).replace("\r\n", "\n") for s in (done.stdout, done.stderr)
    )
    assert "Traceback" not in done.stderr
    return done


def run_in_process(name, *arguments):
    """Run a command inside the test's process, which saves the time that Python takes to start.

    Use `run` where the process matters, as it does for streams, encodings and the environment.
    """
    command = importlib.import_module(f"kq_vision.cli.{name.removeprefix('kq-')}")
    with (
        patch.object(sys, "argv", [name, *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as stdout,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        status = command.main()
    assert "Traceback" not in stderr.getvalue()
    return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())


def scan_json(*arguments, status=0):
    done = run_in_process("kq-scan", "--json", *arguments)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def book(*arguments, status=0):
    """Run `kq-book`, and give what it shows, or the message of its failure."""
    done = run_in_process("kq-book", *arguments)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def book_json(*arguments):
    return json.loads(book("--json", *arguments))


def flat(rows):
    return [value for row in rows for value in row]


def throws(seed):
    return throw_digits(np.random.default_rng(seed))


def shuffled(digits, seed):
    return np.random.default_rng(seed).permutation(digits).tolist()


def page(digits, layout="bars", seed=0, aspect=1.0, pen=None, **filling):
    rng = np.random.default_rng(seed)
    return draw_page(
        layout,
        Filling(digits, invented_handwriting(rng, 0.4), pen or Pen(), **filling),
        rng,
        80,
        aspect,
    )


def shoot(*pages, seed=0, size=(1200, 900), **camera):
    return photograph(pages, np.random.default_rng(seed), size=size, **camera)


def encode(image, kind="JPEG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def seven_columns(digits):
    """A JPEG whose field may lie in two places, as column C stands once more beside it."""
    image = page(digits, "bare").image[150:650]
    columns = np.hstack([image[:, :608], image[:, 288:368], image[:, 608:]])
    return encode(np.pad(columns, ((150, 150), (0, 0), (0, 0)), "edge"))


def lies_on(corners, true_corners):
    cell = np.linalg.norm(np.diff(true_corners, axis=0), axis=1).mean() / 6
    return np.linalg.norm(np.subtract(corners, true_corners), axis=1).max() < cell / 4


def made_up_photo(digits, name="anna", doubts=None, shapes=None, corners=None, **more):
    """A sheet as if it had been read: clearly, but for `doubts`, {cell: {class: chance}}.

    `answers` are by cell, `said` by kind; `taken`, `photo` and the fields of `Sighting` may be set.
    """
    chances = np.eye(12)[digits] + 1e-9
    for cell, shares in (doubts or {}).items():
        chances[cell] = [shares.get(value, 1e-9) for value in range(12)]
    shapes = np.zeros((36, 1)) if shapes is None else shapes
    corners = [[0, 0], [600, 0], [600, 600], [0, 600]] if corners is None else corners
    said = {**more.pop("answers", {}), **more.pop("said", {})}
    time = more.pop("taken", None)
    return SheetPhoto(
        id=name,
        digest=more.pop("digest", name),
        source=Source(more.pop("photo", f"{name}.jpg")),
        time=PhotoTime(time) if isinstance(time, datetime) else time,
        answers={
            topic: Answer(name, 0, 0, "cell" if isinstance(topic, int) else topic, value, 0)
            for topic, value in said.items()
        },
        sheets_in_photo=more.pop("sheets_in_photo", 1),
        picture=PICTURE,
        sighting=Sighting(
            index=more.pop("index", 0),
            crossings=from_corners(np.array(corners), 6),
            reading=Reading(chances / chances.sum(axis=1, keepdims=True), shapes),
            **more,
        ),
    )


class Scanned:
    """A scan with a short method for each change to a sheet. Each returns its step's id."""

    def __init__(self, scan, book):
        self._scan, self.book = scan, book

    def __getattr__(self, name):
        return getattr(self._scan, name)

    def _apply(self, kind, *values):
        return self._scan.change(kind(*values))

    answer = partialmethod(_apply, changes.SetCell)
    name = partialmethod(_apply, changes.SetName)
    move = partialmethod(_apply, changes.MoveSheet)
    drop = partialmethod(_apply, changes.DropSheet)
    retake = partialmethod(_apply, changes.MarkRetake)
    restore = partialmethod(_apply, changes.RestoreSheet)
    complete = partialmethod(_apply, changes.CompleteGame)
    move_field = partialmethod(_apply, changes.MoveField)


def scan_files(home, *paths, warn=pytest.fail, **options):
    """Scan real photos and folders. `options` are those of `ScanOptions`."""
    book = open_scorebook(home, warn)
    options = ScanOptions(Settings(Rules(), datetime.now()), **options)
    return Scanned(scan_photos(book, find_photos(list(map(str, paths))), options), book)


def scan_of(
    *photos, home=None, warn=pytest.fail, rules=None, force_rules=False, unread=(), **settings
):
    """Scan made-up photos, as if they had just been read. Their answers are stored first."""
    book = open_scorebook(home, warn)
    for photo in photos:
        for topic, answer in photo.answers.items():
            with book.write() as db:
                set_answer(db, photo, topic, answer.value, next_answer_time(db))
    scan_book = ScanBook(book)
    outcomes = [Outcome(p.source, p.digest, p.time, [replace(p, answers={})]) for p in photos]
    scan = Scan(
        scan_book,
        sheet_photos_in(scan_book, outcomes),
        unread_pages(unread, outcomes),
        Settings(rules or Rules(), datetime.now(), **settings),
        force_rules,
    )
    scan.pass_answers_on()
    return Scanned(scan, book)
