"""The pictures in the README, made from the samples with the real commands.

python -m tools.screenshots docs
"""

import io
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import typer
from PIL import Image
from playwright.sync_api import Page, sync_playwright

SCRIPTS = Path(sysconfig.get_path("scripts"))
SAMPLES = Path("samples")
GAP_PX = 24


def _side_by_side(pictures: list[Image.Image], height: int) -> Image.Image:
    scaled = [
        p.resize((p.width * height // p.height, height), Image.Resampling.LANCZOS) for p in pictures
    ]
    strip = Image.new("RGB", (sum(p.width + GAP_PX for p in scaled) - GAP_PX, height), "white")
    for index, picture in enumerate(scaled):
        strip.paste(picture, (sum(p.width + GAP_PX for p in scaled[:index]), 0))
    return strip


def _add(tab: Page, name: str) -> None:
    tab.locator("#camera").set_input_files(SAMPLES / "evening" / f"{name}.jpg")
    tab.locator("#player").fill(name.title())
    tab.keyboard.press("Enter")
    tab.wait_for_timeout(800)


def _phone(address: str) -> list[Image.Image]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(
            viewport={"width": 360, "height": 740}, device_scale_factor=2, locale="en"
        )
        tab.goto(address)
        shots = []
        for name in ("oma", "jonas", "anna"):
            _add(tab, name)
            if name == "oma":
                tab.locator("#check").click()
                shots.append(tab.screenshot())
                tab.keyboard.press("Escape")
            if name == "anna":
                tab.locator("#compare").click()
                tab.locator("#board-row-1").click()
                shots.append(tab.screenshot())
            tab.locator("#back").click()
        tab.get_by_role("button", name="That's everyone").click()
        tab.locator("#notice-text").click()
        tab.emulate_media(color_scheme="dark")
        shots.append(tab.screenshot())
    return [Image.open(io.BytesIO(shot)) for shot in shots]


def main(docs: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["KQ_HOME"] = home
        photo = SAMPLES / "sheet.jpg"
        flags = ["--name", "Anna", "--lang", "en", "--json", "--out", home]
        subprocess.run([SCRIPTS / "kq-scan", photo, *flags], check=True, capture_output=True)
        pictures = [Image.open(path).copy() for path in (photo, *Path(home).glob("*.jpg"))]
        _side_by_side(pictures, 520).save(docs / "result.jpg", quality=85)
        with subprocess.Popen(
            [SCRIPTS / "kq-serve", "--port", "0"], stdout=subprocess.PIPE
        ) as server:
            try:
                assert server.stdout
                shots = _phone(server.stdout.readline().decode().strip())
            finally:
                server.terminate()
        _side_by_side(shots, 900).save(docs / "phone.png", optimize=True)


if __name__ == "__main__":
    typer.run(main)
