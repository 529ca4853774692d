"""Measure speed and memory, each beside a baseline from the same run.

    python -m tools.benchmark [FOLDER]

It exits with 1 if a figure misses its limit. docs/speed.md has the results.
"""

import compileall
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import cv2
import httpx
import typer

import kq_rules
import kq_vision
from kq_rules import Rules
from kq_rules.dice import DIGIT_CHANCES
from kq_rules.sheet import CELLS, as_rows
from kq_vision.actions.learning import MAX_LESSONS
from kq_vision.actions.photo_job import Job
from kq_vision.digits import network
from kq_vision.digits.cutting import straighten
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.locate.search import find_fields
from kq_vision.photos.photo import SEARCH_PX, Photo
from kq_vision.photos.sources import Source
from tools.fill_scorebook import PLAYERS, fill_scorebook, played_at
from tools.synth import rolls
from tools.timing import Call, command, median_seconds, seconds, watched

KNOWN_PLAYERS = 10  # The most that a game can have.
KEPT_GAMES = 3000  # Three games a week for twenty years.
REQUEST_SECONDS = 120  # To wait for the page, which reads ten uploads two at a time.


class Table:
    """Prints each figure as it comes, and remembers those that miss their limits."""

    def __init__(self) -> None:
        self.missed: list[str] = []

    def row(self, name: str, measured: str, figure: float, limit: float) -> None:
        """Print a figure that must not be above its limit."""
        if figure > limit:
            self.missed.append(name)
        verdict = "SHORT" if figure > limit else "ok"
        print(f"{name:30}{measured:30}{figure:8.2f}  at most {limit:g}: {verdict}", flush=True)

    def ratio(self, name: str, ours: float, baseline: float, unit: str, limit: float) -> None:
        """Print how many times its baseline a measurement is."""
        self.row(name, f"{ours:.3g} {unit} against {baseline:.3g} {unit}", ours / baseline, limit)


def _scan(path: Path, *flags: str, home: Path | None = None) -> Call:
    return command("kq-scan", path, "--json", *flags, home=home)


def _imread(photos: Sequence[Path]) -> Call:
    """Make the baseline for a scan: start Python, import OpenCV, and open the photos."""
    program = "import sys, cv2\nfor photo in sys.argv[1:]: cv2.imread(photo)"
    return Call([sys.executable, "-c", program, *photos])


def _copies(photos: Sequence[Path], folder: Path, count: int) -> list[Path]:
    """Fill a new folder with copies of the photos. Each has other bytes, so it is read anew."""
    folder.mkdir()
    for number in range(count):
        data = photos[number % len(photos)].read_bytes() + number.to_bytes(4)
        (folder / f"{number}.jpg").write_bytes(data)
    return sorted(folder.iterdir())


def _home_with_known_players(scratch: Path) -> Path:
    """Make a home folder in which 60 sheets have just been kept, six for each of ten players."""
    home = scratch / "family"
    folder = scratch / "lessons"
    photos = rolls.games(folder, KNOWN_PLAYERS * MAX_LESSONS, rolls.CHAT_PX, KNOWN_PLAYERS)
    names = [f"--name={photo.stem}=Player {n % KNOWN_PLAYERS}" for n, photo in enumerate(photos)]
    seconds(_scan(folder, "--keep", *names, home=home))
    book = command("kq-book", "--json", home=home)
    shown = subprocess.check_output(book.arguments, env=book.environment)
    assert len(json.loads(shown)["known"]) == KNOWN_PLAYERS
    return home


def single_photos(table: Table, scratch: Path, sheets: list[Path], bare: list[Path]) -> None:
    """Time the scan of one photo, as a whole process."""
    family = _home_with_known_players(scratch)
    times = []
    for photo, bare_table in zip(sheets, bare, strict=True):
        calls = [_imread([photo]), _scan(photo), _scan(photo, home=family), _scan(bare_table)]
        times.append(median_seconds(calls, rounds=5))
    baseline, ours, with_players, no_sheet = map(statistics.mean, zip(*times, strict=True))
    table.ratio("one photo / imread", ours, baseline, "s", 2.1)
    table.ratio("60 sheets just kept / none", with_players, ours, "s", 1.3)
    table.ratio("no sheet / a sheet", no_sheet, ours, "s", 1.1)


def folders(table: Table, scratch: Path, sheets: list[Path], bare: list[Path]) -> None:
    """Time the scan of 48 photos: new ones, ones without a sheet, and ones that are kept."""
    folder = scratch / "48"
    photos = _copies(sheets, folder, 48)
    _copies(bare, scratch / "48 bare", 48)
    seconds(_scan(folder, "--keep", home=scratch / "kept"))
    calls = [
        _imread(photos),
        _scan(folder),
        _scan(scratch / "48 bare"),
        _scan(folder, home=scratch / "kept"),
    ]
    baseline, ours, no_sheet, again = median_seconds(calls, rounds=3)
    table.ratio("48 photos / imread", ours, baseline, "s", 0.75)
    table.ratio("48 with no sheet / with one", no_sheet, ours, "s", 1.0)
    table.ratio("48 kept again / first time", again, ours, "s", 0.3)


def _peak_mb(folder: Path) -> float:
    with watched(_scan(folder)) as (process, samples):
        sheets = json.loads(process.communicate()[0])["sheets"]
        assert len(sheets) > 0.95 * len(list(folder.iterdir()))
    return max(samples)


def many_sheets(table: Table, scratch: Path) -> None:
    """See how time and memory grow from 30 to 300 sheets that have no times to group them by."""
    many = scratch / "300"
    few = scratch / "30"
    few.mkdir()
    for photo in rolls.games(many, 300, rolls.CHAT_PX)[:30]:
        shutil.copy(photo, few)
    many_seconds, few_seconds = median_seconds([_scan(many), _scan(few)], rounds=3)
    table.ratio("300 sheets / 30, time", many_seconds, few_seconds, "s", 11)
    many_mb = _peak_mb(many)
    table.ratio("300 sheets / 30, memory", many_mb, _peak_mb(few), "MB", 1.08)
    table.row("300 sheets, memory", "MB, workers included", many_mb, 400)


def _keeping_seconds(home: Path, evening: Path) -> float:
    """Time keeping an evening's photos, and then undo it for the next round."""
    elapsed = seconds(_scan(evening, "--keep", home=home))
    seconds(command("kq-book", "--undo", home=home))
    return elapsed


@contextmanager
def _page(home: Path | None = None) -> Iterator[tuple[httpx.Client, list[float]]]:
    """Start the page, and yield a client for it with the samples of the server's memory."""
    with watched(command("kq-serve", "--port", "0", home=home)) as (server, samples):
        assert server.stdout
        address = httpx.URL(server.stdout.readline().decode().strip())
        with httpx.Client(
            base_url=address.copy_with(query=None),
            params=address.params,
            timeout=REQUEST_SECONDS,
            trust_env=False,
        ) as client:
            yield client, samples


def _polling_ms(home: Path, photo: Path) -> float:
    """Time the request that every phone makes once a second."""
    with _page(home) as (client, _):
        client.post("/api/photos", content=photo.read_bytes())
        responses = [client.get("/api/game").raise_for_status() for _ in range(50)]
    return 1000 * statistics.median(response.elapsed.total_seconds() for response in responses)


def _import_seconds(scratch: Path, games: int) -> float:
    """Time the import of an old list into an empty scorebook."""
    rng = random.Random(0)
    rows = [["Datum", *PLAYERS]]
    for number in range(games):
        totals = [str(rng.randint(20, 70)) for _ in PLAYERS]
        rows.append([f"{played_at(number, games):%d.%m.%Y}", *totals])
    path = scratch / f"{games}.csv"
    path.write_text("\n".join(map(";".join, rows)), "utf-8")
    return seconds(command("kq-book", "--import", path, home=scratch / f"imported {games}"))


def years_of_games(table: Table, scratch: Path) -> None:
    """Compare a scorebook of twenty years with one of ten evenings."""
    years = scratch / "years"
    weeks = scratch / "weeks"
    fill_scorebook(years, KEPT_GAMES)
    fill_scorebook(weeks, 30)
    evening = scratch / "evening"
    photo, *_ = rolls.games(evening, 12, rolls.CHAT_PX)
    rounds = [[_keeping_seconds(home, evening) for home in (years, weeks)] for _ in range(5)]
    late, early = map(statistics.median, zip(*rounds, strict=True))
    table.ratio("an evening, 3000 games / 30", late, early, "s", 1.25)
    full, empty = median_seconds([command("kq-book", home=years), command("kq-book")], rounds=5)
    table.ratio("kq-book, 3000 games / none", full, empty, "s", 4)
    long_list = _import_seconds(scratch, 3000)
    table.ratio("import 3000 games / 300", long_list, _import_seconds(scratch, 300), "s", 12)
    late = _polling_ms(years, photo)
    table.ratio("/api/game, 3000 games / 30", late, _polling_ms(weeks, photo), "ms", 1.25)


def uploads(table: Table, scratch: Path, sheets: list[Path]) -> None:
    """Send ten photos to the page at the same moment."""
    photos = _copies(sheets, scratch / "uploads", 10)
    with _page(scratch / "page") as (client, samples), ThreadPoolExecutor(len(photos)) as pool:
        start = time.perf_counter()
        sent = pool.map(
            lambda photo: client.post("/api/photos", content=photo.read_bytes()), photos
        )
        failed = sum(not response.is_success for response in sent)
        elapsed = time.perf_counter() - start
    table.row("10 uploads at once, failed", f"all answered in {elapsed:.2f} s", failed, 0)
    table.row("10 uploads at once, memory", "MB", max(samples), 600)


def stages(photos: Sequence[Path]) -> None:
    """Print the time of each stage of reading a photo, on one core. These have no limits."""
    cv2.setNumThreads(0)
    times: defaultdict[str, list[float]] = defaultdict(list)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[name].append(1000 * (time.perf_counter() - start))

    for path in [*photos] * 5:
        with stage("decode"):
            photo = Photo(path.read_bytes())
            photo.grey_of_about(SEARCH_PX)
        with stage("locate"):
            fields = find_fields(photo)
        with stage("straighten"):
            patches = straighten(photo, fields[0].crossings)
        with stage("read"):
            network.read(patches)
        sheet_photo, *_ = Job(Source(str(path))).run().sheet_photos
        with stage("weigh and score"):
            score_alone(sheet_photo, Rules())
    medians = [f"{name} {statistics.median(values):.1f} ms" for name, values in times.items()]
    print("stages, one core:", ", ".join(medians))


def analysis(table: Table) -> None:
    """Time the analysis of ten sheets of random throws."""
    generator = random.Random(0)
    times = []
    for _ in range(10):
        rows = as_rows(generator.choices(range(10), DIGIT_CHANCES, k=CELLS))
        start = time.perf_counter()
        kq_rules.analyse(rows)
        times.append(time.perf_counter() - start)
    table.row("analysing a sheet", "s, the slowest of ten", max(times), 1.0)


def main(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Run the benchmark. FOLDER may hold 12-megapixel JPEGs to use, each with one sheet."""
    for package in (kq_rules, kq_vision):  # An installation from a wheel has its bytecode too.
        compileall.compile_dir(package.__path__[0], quiet=1)
    table = Table()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["KQ_HOME"] = str(scratch / "empty home")
        sheets = sorted(folder.glob("*.jpg")) if folder else []
        sheets = sheets or rolls.games(scratch / "large", 6, rolls.CAMERA_PX)
        bare = rolls.without_sheets(scratch / "bare", len(sheets), rolls.CAMERA_PX)
        single_photos(table, scratch, sheets, bare)
        folders(table, scratch, sheets, bare)
        many_sheets(table, scratch)
        years_of_games(table, scratch)
        uploads(table, scratch, sheets)
        analysis(table)
        stages(sheets)
    raise typer.Exit(bool(table.missed))


if __name__ == "__main__":
    typer.run(main)
