"""Make the pictures for the manual from the samples, with the real commands.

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
from playwright.sync_api import Browser, Page, sync_playwright

from tools.terminal_picture import save_screen

SCRIPTS = Path(sysconfig.get_path("scripts"))
SAMPLES = Path("samples")
GAP_PX = 24


def _side_by_side(pictures: list[Image.Image], height: int) -> Image.Image:
    """Scale pictures to one height, and join them from left to right."""
    scaled = [
        p.resize((p.width * height // p.height, height), Image.Resampling.LANCZOS) for p in pictures
    ]
    strip = Image.new("RGB", (sum(p.width + GAP_PX for p in scaled) - GAP_PX, height), "white")
    for index, picture in enumerate(scaled):
        strip.paste(picture, (sum(p.width + GAP_PX for p in scaled[:index]), 0))
    return strip


def _add(tab: Page, name: str) -> None:
    """Send a player's sample photo to the page, and enter the player's name."""
    tab.locator("#camera").set_input_files(SAMPLES / "evening" / f"{name}.jpg")
    tab.locator("#total").wait_for()
    tab.wait_for_timeout(800)
    tab.keyboard.press("Escape")  # a recognised sheet's questions come at once
    tab.locator("#player").fill(name.title())
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Yes, add the name").click()
    tab.locator("#notice-close").click()
    tab.wait_for_timeout(800)


def _phone(browser: Browser, address: str) -> list[Image.Image]:
    """Play one game on a phone's screen. Give pictures of a question, a sheet and the winner."""
    size = {"width": 360, "height": 740}
    tab = browser.new_page(viewport=size, device_scale_factor=2, locale="en", has_touch=True)
    tab.goto(address)
    shots = []
    for name in ("oma", "jonas", "anna"):
        _add(tab, name)
        if name == "oma":
            tab.locator("#check").click()
            tab.wait_for_timeout(800)
            shots.append(tab.screenshot())
            tab.keyboard.press("Escape")
        if name == "anna":
            tab.locator("#compare").click()
            tab.locator("#board-row-1").click()
            tab.evaluate("scrollTo(0, 0)")
            shots.append(tab.screenshot())
        tab.locator("#back").click()
    tab.get_by_role("button", name="That's everyone").click()
    tab.locator("#winner.decided").wait_for()
    while tab.locator("#questions li").count():  # Put off the check of the players' digits.
        tab.get_by_role("button", name="Skip").click()
    tab.locator("#notice-close").click()
    tab.locator("#confetti i").first.wait_for(state="detached")
    tab.emulate_media(color_scheme="dark")
    shots.append(tab.screenshot())
    return [Image.open(io.BytesIO(shot)) for shot in shots]


def _laptop(browser: Browser, address: str, path: Path) -> None:
    """Save a picture of Anna's sheet on a laptop's screen."""
    tab = browser.new_page(viewport={"width": 1280, "height": 800}, locale="en")
    tab.goto(address)
    tab.get_by_role("button", name="Anna").click()
    tab.locator("#board-row-1").click()
    tab.locator("#handwriting img").wait_for()
    tab.evaluate("scrollTo(0, 0)")
    tab.screenshot(path=path)


def main(docs: Path) -> None:
    """Write the pictures into the folder DOCS."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["KQ_HOME"] = home
        photo = SAMPLES / "sheet.jpg"
        flags = ["--name", "Anna", "--lang", "en", "--json", "--out", home]
        subprocess.run([SCRIPTS / "kq-scan", photo, *flags], check=True, capture_output=True)
        pictures = [Image.open(path).copy() for path in (photo, *Path(home).glob("*.jpg"))]
        _side_by_side(pictures, 520).save(docs / "result.jpg", quality=85)
        os.environ["KQ_HOME"] = str(Path(home, "page"))  # Here, all players are new.
        serve = [SCRIPTS / "kq-serve", "--port", "0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server, sync_playwright() as driver:
            try:
                assert server.stdout
                address = server.stdout.readline().decode().strip()
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
                shots = _phone(browser, address)
                _laptop(browser, address, docs / "laptop.png")
                review = [SCRIPTS / "kq-scan", SAMPLES / "scribbled.jpg", "--lang", "en"]
                save_screen(browser, review, "all keys", docs / "review.png")
            finally:
                server.terminate()
        _side_by_side(shots, 900).save(docs / "phone.png", optimize=True)


if __name__ == "__main__":
    typer.run(main)
