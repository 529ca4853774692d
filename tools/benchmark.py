"""Speed and memory, each beside its baseline in the same run. Exits with 1 where one falls short.

python -m tools.benchmark DATA/photos/full-size
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import httpx
import psutil
import typer

from kq_rules import Rules
from kq_vision import pipeline
from kq_vision.app.reading import Job
from kq_vision.digits import network
from kq_vision.games.assemble import Settings, assemble
from kq_vision.imaging.photo import Photo
from kq_vision.imaging.sources import Source
from kq_vision.locate.search import SEARCH_PX, find_fields

SCRIPTS = Path(sysconfig.get_path("scripts"))
IMREAD = "import sys, cv2\nfor photo in sys.argv[1:]: cv2.imread(photo)"
SAMPLE_SECONDS = 0.02
Call = Sequence[str | Path]


def _scan(path: Path, *flags: str) -> Call:
    return [SCRIPTS / "kq-scan", path, "--json", *flags]


def _imread(photos: Sequence[Path]) -> Call:
    return [sys.executable, "-c", IMREAD, *photos]


def _seconds(call: Call) -> float:
    start = time.perf_counter()
    subprocess.run(call, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def _medians(calls: Sequence[Call], rounds: int) -> list[float]:
    """In turns, so that a busy moment hits all of them alike."""
    times = [[_seconds(call) for call in calls] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


@contextmanager
def _watched(call: Call) -> Iterator[tuple[subprocess.Popen[bytes], list[float]]]:
    """The process, and samples in MB of its and its workers' resident memory, added up."""
    samples = [0.0]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:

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
        assert len(json.loads(process.communicate()[0])["sheets"]) == len(list(folder.iterdir()))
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
            photo.grey(0.9 * SEARCH_PX / max(photo.size))
        with stage("locate"):
            fields = find_fields(photo)
        with stage("straighten"):
            patches = pipeline.straighten(photo, fields[0].crossings)
        with stage("read"):
            network.read(patches)
        evidence = Job("network")(Source(str(path))).evidence
        with stage("weigh and score"):
            assemble(evidence, Settings(Rules()))
    print(
        "stages, one core:",
        ", ".join(f"{k} {statistics.median(v):.1f} ms" for k, v in times.items()),
    )


def _heavy_imports(call: Call) -> int:
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    log = subprocess.run(
        call, input="7" * 36, capture_output=True, text=True, env=environment, check=True
    ).stderr
    assert "typer" in log
    return sum(line.split()[-1] in ("cv2", "numpy") for line in log.splitlines())


def main(folder: Path) -> None:
    """FOLDER holds 12-megapixel JPEGs with one complete sheet each."""
    photos, short = sorted(folder.glob("*.jpg")), []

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
        copies = {count: _copies(photos, scratch / str(count), count) for count in (24, 48, 240)}
        singles = [_medians([_scan(photo), _imread([photo])], 7) for photo in photos]
        ours, baseline = map(statistics.mean, zip(*singles, strict=True))
        ratio("one photo / imread", ours, baseline, "s", 2)
        ours, baseline = _medians([_scan(scratch / "48"), _imread(copies[48])], 3)
        ratio("48 photos / imread", ours, baseline, "s", 1)
        if shutil.which("tesseract"):
            ratio(
                "48 photos / Tesseract",
                ours,
                _seconds(_scan(scratch / "48", "--engine", "tesseract")),
                "s",
                None,
            )
        many, few = _medians([_scan(scratch / "240"), _scan(scratch / "24")], 3)
        ratio("240 photos / 24, time", many, few, "s", 11)
        many, few = _peak_mb(scratch / "240"), _peak_mb(scratch / "24")
        ratio("240 photos / 24, memory", many, few, "MB", 1.25)
        row("240 photos, memory", "MB, workers included", many, 400)
        succeeded, seconds, peak = _uploads(copies[24][:10])
        row("10 uploads at once, failed", f"all answered in {seconds:.2f} s", 10 - succeeded, 0)
        row("10 uploads at once, memory", "MB", peak, 600)
        light = [SCRIPTS / "kq-scan", "--help"], [SCRIPTS / "kq-score"]
        row("--help and kq-score", "imports of OpenCV or NumPy", sum(map(_heavy_imports, light)), 0)
        _stages(photos)
    raise typer.Exit(bool(short))


if __name__ == "__main__":
    typer.run(main)
