"""Speed and memory, each beside its baseline in the same run. Exits with 1 where one falls short.

python -m tools.benchmark [FOLDER]
"""

import compileall
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import cv2
import httpx
import psutil
import typer

import kq_rules
import kq_vision
from kq_rules import Rules
from kq_vision import pipeline
from kq_vision.actions.learning import MAX_LESSONS
from kq_vision.actions.photo_job import Job
from kq_vision.digits import network
from kq_vision.games.scoring.single_sheet import score_alone
from kq_vision.locate.search import find_fields
from kq_vision.photos.photo import SEARCH_PX, Photo
from kq_vision.photos.sources import Source
from tools.fill_scorebook import PLAYERS, fill_scorebook, played_at
from tools.synth import rolls

SCRIPTS = Path(sysconfig.get_path("scripts"))
IMREAD = "import sys, cv2\nfor photo in sys.argv[1:]: cv2.imread(photo)"
SAMPLE_SECONDS = 0.02
KNOWN_PLAYERS, KEPT_GAMES = 10, 3000
Call = Sequence[str | Path]


def _scan(path: Path, *flags: str) -> Call:
    return [SCRIPTS / "kq-scan", path, "--json", *flags]


def _imread(photos: Sequence[Path]) -> Call:
    return [sys.executable, "-c", IMREAD, *photos]


def _environment(home: Path | None) -> dict[str, str]:
    return {**os.environ, "KQ_HOME": str(home)} if home else dict(os.environ)


def _seconds(call: Call, home: Path | None = None) -> float:
    start = time.perf_counter()
    done = subprocess.run(call, capture_output=True, env=_environment(home))
    seconds = time.perf_counter() - start
    # A photo without a sheet ends with 1, but says so in its JSON.
    if done.returncode and b'"version"' not in done.stdout:
        raise RuntimeError(done.stderr.decode())
    return seconds


def _medians(calls: Sequence[Call], rounds: int, homes: Sequence[Path | None] = ()) -> list[float]:
    """Time the calls in turns, so that a busy moment hits all of them alike."""
    times = [[_seconds(*each) for each in zip_longest(calls, homes)] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def _teach(home: Path, folder: Path) -> None:
    """Teach as much as is ever held of each player."""
    count = KNOWN_PLAYERS * MAX_LESSONS
    photos = rolls.games(folder, count, rolls.CHAT_PX, KNOWN_PLAYERS)
    names = [f"--name={photo.stem}=Player {n % KNOWN_PLAYERS}" for n, photo in enumerate(photos)]
    _seconds(_scan(folder, "--keep", *names), home)
    shown = subprocess.check_output([SCRIPTS / "kq-book", "--json"], env=_environment(home))
    assert len(json.loads(shown)["known"]) == KNOWN_PLAYERS


@contextmanager
def _watched(
    call: Call, home: Path | None = None
) -> Iterator[tuple[subprocess.Popen[bytes], list[float]]]:
    """The process, and samples in MB of its and its workers' resident memory, added up."""
    samples = [0.0]
    with subprocess.Popen(
        call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=_environment(home)
    ) as process:

        def sample() -> None:
            parent = psutil.Process(process.pid)
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = [parent, *parent.children(recursive=True)]
                    samples.append(sum(each.memory_info().rss for each in family) / 1e6)
                time.sleep(SAMPLE_SECONDS)

        threading.Thread(target=sample, daemon=True).start()
        try:
            yield process, samples
        finally:
            process.terminate()


def _peak_mb(folder: Path) -> float:
    with _watched(_scan(folder)) as (process, samples):
        sheets = json.loads(process.communicate()[0])["sheets"]
        assert len(sheets) > 0.95 * len(list(folder.iterdir()))
    return max(samples)


def _copies(photos: Sequence[Path], folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    for number in range(count):
        data = photos[number % len(photos)].read_bytes() + number.to_bytes(4)
        (folder / f"{number}.jpg").write_bytes(data)
    return sorted(folder.iterdir())


def _uploads(photos: Sequence[Path]) -> tuple[int, float, float]:
    """How many succeeded, the seconds for all, and the server's peak in MB."""
    with _watched([SCRIPTS / "kq-serve", "--port", "0"]) as (server, samples):
        assert server.stdout
        address = server.stdout.readline().decode().strip().replace("/?", "/api/photos?")

        with (
            httpx.Client(timeout=120, trust_env=False) as client,
            ThreadPoolExecutor(len(photos)) as pool,
        ):
            start = time.perf_counter()
            answers = list(
                pool.map(lambda photo: client.post(address, content=photo.read_bytes()), photos)
            )
            return sum(a.is_success for a in answers), time.perf_counter() - start, max(samples)


def _stages(photos: Sequence[Path]) -> None:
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
            patches = pipeline.straighten(photo, fields[0].crossings)
        with stage("read"):
            network.read(patches)
        evidence = Job(Source(str(path))).run().sheet_photos
        with stage("weigh and score"):
            score_alone(evidence[0], Rules())
    print(
        "stages, one core:",
        ", ".join(f"{k} {statistics.median(v):.1f} ms" for k, v in times.items()),
    )


def _evening(home: Path, photos: Path) -> float:
    """Time keeping an evening's photos, which is then undone."""
    seconds = _seconds(_scan(photos, "--keep"), home)
    _seconds([SCRIPTS / "kq-book", "--undo"], home)
    return seconds


def _polling(home: Path, photo: Path) -> float:
    """Time the request that every phone makes each second, in ms."""
    with _watched([SCRIPTS / "kq-serve", "--port", "0"], home) as (server, _):
        assert server.stdout
        address = server.stdout.readline().decode().strip()
        with httpx.Client(timeout=120, trust_env=False) as client:
            client.post(address.replace("/?", "/api/photos?"), content=photo.read_bytes())
            answers = [client.get(address.replace("/?", "/api/game?")) for _ in range(50)]
    return 1000 * statistics.median(a.raise_for_status().elapsed.total_seconds() for a in answers)


def _importing(scratch: Path, games: int) -> float:
    """Time the import of an old list into an empty scorebook."""
    rng, path = random.Random(0), scratch / f"{games}.csv"
    rows = [
        [f"{played_at(number, games):%d.%m.%Y}", *(str(rng.randint(20, 70)) for _ in PLAYERS)]
        for number in range(games)
    ]
    path.write_text("\n".join(map(";".join, [["Datum", *PLAYERS], *rows])), "utf-8")
    return _seconds([SCRIPTS / "kq-book", "--import", path], scratch / f"imported {games}")


def _years(scratch: Path, ratio: Callable[[str, float, float, str, float], None]) -> None:
    """Hold a scorebook of twenty years against one of ten evenings."""
    many, few = scratch / "years", scratch / "weeks"
    fill_scorebook(many, KEPT_GAMES)
    fill_scorebook(few, 30)
    photos = rolls.games(scratch / "evening", 12, rolls.CHAT_PX)
    rounds = [[_evening(home, photos[0].parent) for home in (many, few)] for _ in range(5)]
    late, early = map(statistics.median, zip(*rounds, strict=True))
    ratio("an evening, 3000 games / 30", late, early, "s", 1.25)
    full, empty = _medians([[SCRIPTS / "kq-book"]] * 2, 5, [many])
    ratio("kq-book, 3000 games / none", full, empty, "s", 4)
    ratio("import 3000 games / 300", _importing(scratch, 3000), _importing(scratch, 300), "s", 12)
    ratio(
        "/api/game, 3000 games / 30",
        _polling(many, photos[0]),
        _polling(few, photos[0]),
        "ms",
        1.25,
    )


def main(folder: Annotated[Path | None, typer.Argument()] = None) -> None:
    """FOLDER holds 12-megapixel JPEGs with a sheet each. Without it, six are simulated."""
    short: list[str] = []
    for package in (kq_rules, kq_vision):  # as an installation from a wheel has it
        compileall.compile_dir(package.__path__[0], quiet=1)

    def row(name: str, measured: str, figure: float, limit: float | None) -> None:
        holds = limit is None or figure <= limit
        short.extend([name] * (not holds))
        verdict = "" if limit is None else f"at most {limit:g}: {'ok' if holds else 'SHORT'}"
        print(f"{name:28}{measured:30}{figure:8.2f}  {verdict}", flush=True)

    def ratio(name: str, ours: float, baseline: float, unit: str, limit: float | None) -> None:
        row(name, f"{ours:.3g} {unit} against {baseline:.3g} {unit}", ours / baseline, limit)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["KQ_HOME"] = str(scratch / "home")
        large = sorted(folder.glob("*.jpg")) if folder else []
        large = large or rolls.games(scratch / "large", 6, rolls.CAMERA_PX)
        bare = rolls.without_sheets(scratch / "bare", len(large), rolls.CAMERA_PX)
        copies, chat = _copies(large, scratch / "48", 48), scratch / "300"
        (scratch / "30").mkdir()
        for photo in rolls.games(chat, 300, rolls.CHAT_PX)[:30]:
            shutil.copy(photo, scratch / "30")
        _teach(family := scratch / "family", scratch / "lessons")

        singles = [
            _medians([_imread([photo]), *[_scan(photo)] * 2, _scan(other)], 7, [None, None, family])
            for photo, other in zip(large, bare, strict=True)
        ]
        baseline, ours, knowing, in_vain = map(statistics.mean, zip(*singles, strict=True))
        ratio("one photo / imread", ours, baseline, "s", 2.0)
        ratio("ten known players / none", knowing, ours, "s", 1.1)
        ratio("no sheet / a sheet", in_vain, ours, "s", 1.5)
        _copies(bare, scratch / "48 bare", 48)
        calls = _scan(scratch / "48"), _imread(copies), _scan(scratch / "48 bare")
        ours, baseline, in_vain = _medians(calls, 3)
        ratio("48 photos / imread", ours, baseline, "s", 0.7)
        ratio("48 with no sheet / with one", in_vain, ours, "s", 1.0)
        _seconds(_scan(scratch / "48", "--keep"), kept := scratch / "kept")
        again, first = _medians([_scan(scratch / "48")] * 2, 3, [kept])
        ratio("48 kept again / first time", again, first, "s", 0.3)
        many, few = _medians([_scan(chat), _scan(scratch / "30")], 3)
        ratio("300 sheets / 30, time", many, few, "s", 11)
        many, few = _peak_mb(chat), _peak_mb(scratch / "30")
        ratio("300 sheets / 30, memory", many, few, "MB", 1.08)
        row("300 sheets, memory", "MB, workers included", many, 400)
        _years(scratch, ratio)
        succeeded, seconds, peak = _uploads(copies[:10])
        row("10 uploads at once, failed", f"all answered in {seconds:.2f} s", 10 - succeeded, 0)
        row("10 uploads at once, memory", "MB", peak, 600)
        _stages(large)
    raise typer.Exit(bool(short))


if __name__ == "__main__":
    typer.run(main)
